import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagsmith import InputError
from tagsmith.topics import AMBIGUOUS, NEUTRAL, Topics

CLEAN = Topics({"Cafés": "#Café #Tea", "Bikes": "#Cycling"})


@pytest.mark.parametrize(
    "text",
    [
        "Cafés: #Café #Tea\nBikes: #Cycling",
        "# My topics: a note\n\nCafés :Café, Tea\r\n\r\n// another\r\nBikes: Cycling;\r\n",
        "Cafés:\n  #Café\n#Tea #café\nBikes:\n\t#Cycling",
        "Cafés:\n  - '#Café'\n  - '#Tea'\nBikes: [\"#Cycling\"]",
        "Cafés: #Café#Tea  # a note: with a colon\nBikes： ＃Cycling",
        json.dumps(CLEAN.as_dict(), indent=2),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_people_type_them(tmp_path, text, encoding):
    (tmp_path / "topics").write_bytes(text.encode(encoding))
    assert Topics.load(tmp_path / "topics") == CLEAN


def test_a_file_from_an_old_notepad(tmp_path):
    text = "Fußball: #Fußball #München #Köln\r\nGrüne: #Grüne #Wärmepumpe"
    (tmp_path / "topics").write_bytes(text.encode("cp1252"))
    assert Topics.load(tmp_path / "topics") == Topics.parse(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "there is no topic"),
        ("A: #a\nB #b", "line 2 needs a name and a colon"),
        ("PK\x03\x04" + "\x00\x01:a" * 50, "not a text file"),
        ("A: #a\nB:", "'B' has no tags"),
        ("A: #a\nA: #b", "two topics are named 'A'"),
        ("A: #Tea\nB: #TEA", "#TEA is in both 'A' and 'B'"),
        ("Neutral: #a", "can't be named"),
        ('{"topics": [{"name": 1, "tags": []}]}', "JSON must be"),
        ('{"topics": [{"name": "A", "tags": [1]}]}', "must be strings"),
        ('{"topics": ' + "[" * 100_000, "JSON must be"),
        ("A: " + "#a " * 4_000_000, "10,000,000 bytes at most"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_names_its_cause(tmp_path, text, cause):
    (tmp_path / "bad.txt").write_text(text)
    with pytest.raises(InputError, match=f"bad.txt: .*{cause}"):
        Topics.load(tmp_path / "bad.txt")


@given(st.text(st.sampled_from(list('ab#＃: \n\t,{}["/-\ufeff\x85')), max_size=30))
def test_any_text_is_refused_or_saved_as_it_was_read(text):
    try:
        topics = Topics.parse(text)
    except InputError:
        return
    assert Topics.parse(str(topics)) == topics


@given(st.text(max_size=8), st.lists(st.text(max_size=5), max_size=3))
def test_any_topics_are_read_as_they_were_saved(name, tags):
    try:
        topics = Topics({name: tags})
    except InputError:
        return
    assert Topics.parse(str(topics)) == topics


def test_the_topic_of_a_posts_tags():
    assert CLEAN.of_tags(["CAFÉ", "#tea", "other"]) == "Cafés"
    assert CLEAN.of_tags(["tea", "cycling"]) == AMBIGUOUS
    assert CLEAN.of_tags(["cafe"]) == CLEAN.of_tags([]) == NEUTRAL
