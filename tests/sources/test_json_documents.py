"""JSON that is read a piece at a time."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagsmith.errors import InputError
from tagsmith.sources import PostFile
from tagsmith.sources.files import json_document

RECORDS = [{"text": f'post {n} "}}, {{" é', "seen": [{"ok": False}, 1.5e3]} for n in range(40)]
TEXTS = [record["text"] for record in RECORDS]


@pytest.fixture(autouse=True, scope="module")
def small_pieces():
    def blocks(text):
        whole = "".join(usual(text))
        return (whole[at : at + 7] for at in range(0, len(whole), 7))

    usual = json_document.Text.blocks
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_document.Text, "blocks", blocks)
        patch.setattr(json_document, "_AHEAD", 160)
        patch.setattr(json_document, "LONGEST_LINE", 500)
        yield


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize(
    "value",
    [RECORDS, {"user": "ana", "mine": RECORDS, "n": 1}, {"a": 1, "result": {"items": RECORDS}}],
)
def test_a_list_of_any_length_wherever_it_is(saved, value, indent):
    assert [post.text for post in PostFile(saved(json.dumps(value, indent=indent)))] == TEXTS


@pytest.mark.parametrize("bad", ['{"text": "a",}', "{'text': 'a'}", '{"text": "\\x"}', "oops", "7"])
def test_a_broken_item_costs_only_itself(saved, bad):
    file = PostFile(saved(f'[{{"text": "one"}}, {bad}, {{"text": "two"}},]'))
    assert [post.text for post in file] == ["one", "two"]
    assert file.report.summary().endswith("(item 2)")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(200, 2_500), st.sampled_from([RECORDS, {"posts": RECORDS}]))
def test_a_file_cut_anywhere_gives_its_whole_posts_and_says_so(tmp_path_factory, end, value):
    start = json.dumps(value)[:end]
    path = tmp_path_factory.getbasetemp() / "cut"
    path.write_text(start)
    file = PostFile(path)
    assert [post.text for post in file] == TEXTS[: start.count("1500.0]}")]
    assert list(file.report.broken) == ["the file is cut off"]


@pytest.mark.parametrize("column", [TEXTS, dict(enumerate(TEXTS))])
def test_a_table_by_columns_that_is_too_long_to_hold(saved, column):
    with pytest.raises(InputError, match="no list of posts"):
        list(PostFile(saved(json.dumps({"text": column, "author": column}))))
