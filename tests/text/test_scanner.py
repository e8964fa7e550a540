import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagsmith.text.scanner import EMOJI, HASHTAG, LINK, MENTION, TAG_WORD, WORD, scan


def tokens(text):
    found, _, letters = scan([text])
    folded = (letters[token["first_letter"] : token["last_letter"]] for token in found)
    return [(t["kind"], "".join(map(chr, f))) for t, f in zip(found, folded, strict=True)]


def words(text):
    return [word for kind, word in tokens(text) if kind == WORD]


def test_every_kind_of_token():
    assert tokens("Hi @Ana@a.social 🍵 #TeaTime https://Example.org/x?y=z") == [
        (WORD, "hi"),
        (MENTION, "ana@a.social"),
        (EMOJI, "🍵"),
        (HASHTAG, ""),
        (TAG_WORD, "tea"),
        (TAG_WORD, "time"),
        (LINK, "example.org"),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Straße CAFÉ cafe\u0301 ＴＯＫＹＯ 𝐛𝐨𝐥𝐝", ["strasse", "cafe", "cafe", "tokyo", "bold"]),
        ("no\u00a0break hy\u00adphen", ["no", "break", "hyphen"]),
        ("tea &amp; cake", ["tea", "cake"]),
        ("mail first.last+x@mail.example.org now", ["mail", "now"]),
        ("see www.example.org/path or example.com?q=word", ["see", "or"]),
        ("ask @山田太郎 or 田中@example.jp", ["ask", "or"]),
        ("はい@ana", ["は", "い"]),
        ("to sean.o'brien@example.com", ["to"]),
        ("a https://example.org/Bose–Einstein/it’s-secret b", ["a", "b"]),
        ("www.example.org#top 192.168.0.1/admin localhost:8080/admin пример.рф/новости", []),
        (
            "Great day.Lovely at 12:30 and/or",
            ["great", "day", "lovely", "at", "12", "30", "and", "or"],
        ),
        ("wait...what 3.50 U.S.", ["wait", "what", "3", "50", "u", "s"]),
        ("東京でcafe", ["東", "京", "て\u3099", "cafe"]),
        ("น้ำดี", ["น้", "\u0e4d\u0e32", "ดี"]),
        ("हिंदी दिवस", ["हिंदी", "दिवस"]),
    ],
)
def test_words(text, expected):
    assert words(text) == expected


AWKWARD = st.sampled_from([*"#@&;:/.-_'+ \na1Zﷺ한東\u200d\ud800", "http", "://", ".com"])


@settings(max_examples=500)
@given(st.lists(st.lists(AWKWARD | st.characters(), max_size=20).map("".join), max_size=4))
def test_any_text_gives_tokens_inside_it_whatever_stands_beside_it(texts):
    found, bounds, _ = scan(texts)
    for i, text in enumerate(texts):
        spans = found[bounds[i] : bounds[i + 1]][["kind", "start", "end"]].tolist()
        assert all(0 <= start <= end <= len(text) for _, start, end in spans)
        assert spans == scan([text]).tokens[["kind", "start", "end"]].tolist()
