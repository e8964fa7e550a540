import pytest
from communities import tags
from hypothesis import given
from hypothesis import strategies as st

from tagsmith import InputError, Post
from tagsmith.text.platforms import PLATFORMS, appended

FAMILY = "👩\u200d👩\u200d👧"


@pytest.mark.parametrize(
    ("text", "lengths"),
    [
        ("tea", (3, 3, 3)),
        ("cafe\u0301", (4, 4, 4)),
        ("東京", (4, 2, 2)),
        (f"{FAMILY}🇨🇦1\ufe0f\u20e3", (6, 3, 3)),
        ("a…“b”©", (7, 6, 6)),
        ("see https://a.org/b.", (28, 28, 20)),
        ("example.com", (23, 11, 11)),
        ("@ana@mail.example", (17, 4, 17)),
    ],
)
def test_lengths(text, lengths):
    assert tuple(platform.length(text) for platform in PLATFORMS.values()) == lengths


@pytest.mark.parametrize(
    ("tag", "valid_on"),
    [
        ("#Tea", "x mastodon bluesky"),
        ("#हिन्दी", "x mastodon bluesky"),
        ("#2024", ""),
        ("#1_2", "mastodon"),
        ("#tea-time", "bluesky"),
        ("#tea🍵", "bluesky"),
        ("#tea_", "x mastodon"),
        ("#a\u200cb", "x mastodon"),
        ("#" + "a" * 65, "x mastodon"),
    ],
)
def test_valid_tags(tag, valid_on):
    assert [name for name, each in PLATFORMS.items() if each.accepts(tag)] == valid_on.split()


def test_bluesky_also_counts_bytes():
    assert PLATFORMS["bluesky"].left(FAMILY * 166) == 3000 - 166 * 18


def test_suggestions_are_valid_and_all_fit(model):
    model.learn(Post("heron nest", f"a{i}", tags=["heron-watch"]) for i in range(9))
    assert "#heron-watch" in tags(model.suggest("heron nest", platform="bluesky"))
    assert "#heron-watch" not in tags(model.suggest("heron nest", platform="x"))
    assert tags(model.suggest("heron nest".ljust(271, "!"), platform="x")) == ["#Birding"]

    @given(st.sampled_from(list(PLATFORMS)), st.integers(0, 60), st.text(max_size=9))
    def check(name, words, rest):
        platform, draft = PLATFORMS[name], "heron 東京 " * words + rest
        found = tags(model.suggest(draft, k=9, expand=2, expansion="local", platform=name))
        assert not found or platform.left(appended(draft, found)) >= 0

    check()
    with pytest.raises(InputError, match="choose from x, mastodon, bluesky"):
        model.suggest("heron", platform="myspace")
