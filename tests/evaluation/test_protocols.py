"""What is trained on, what is tested, and what a model is shown."""

import pytest
from communities import community, hour
from hypothesis import given
from hypothesis import strategies as st

from tagsmith import InputError, Post
from tagsmith.evaluation.copies import near_copies
from tagsmith.evaluation.corpus import Corpus
from tagsmith.evaluation.protocols import tasks_of
from tagsmith.evaluation.rewording import as_drafts, cut_out, without_signs, words_of
from tagsmith.post import LONGEST_POST


def tasks(posts, *names, test=None, max_posts=1000, max_tests=1000, seed=0, text_only=False):
    return tasks_of(Corpus(posts, test, max_posts, max_tests, seed), names, text_only)


def distinct(count, tags="#a", dated=True):
    return [Post(f"w{i} x{i} y{i} {tags}", "ana", hour(i) if dated else None) for i in range(count)]


def posts_of(examples):
    return [example.post for example in examples]


def test_the_newest_tenth_is_the_test_whatever_the_order_of_the_file():
    posts = distinct(50)
    [task] = tasks(posts[::-1], "time")
    assert (posts_of(task.split.training), posts_of(task.examples)) == (posts[:45], posts[45:])
    assert task.drafts[0] == Post("w45 x45 y45", "ana", hour(45))


def test_the_limits():
    posts = distinct(100)
    [task] = tasks(posts, "time", max_posts=60, max_tests=4)
    assert (posts_of(task.split.training), posts_of(task.examples)) == (posts[40:96], posts[96:])
    assert task.split.left_out == {"over the limit on posts": 40}


def test_what_is_left_out_is_counted():
    long = "one two three four five six seven eight nine"
    posts = [
        Post(f"{long} #a", created_at=hour(-1)),
        *distinct(28),
        Post("a post passed on #a", created_at=hour(1), is_repost=True),
        Post("a post with no tag", created_at=hour(1)),
        Post("too short https://t.co/x #a", created_at=hour(1)),
        Post("W3, X3: y3! https://t.co/y #b", created_at=hour(40)),
        Post("when was this written #a"),
        Post(f"{long} ten #a", created_at=hour(50)),
    ]
    [task] = tasks(posts, "time")
    assert task.split.left_out == {
        "reposted": 1,
        "with no hashtag": 1,
        "with under three other words": 1,
        "repeated": 1,
        "undated": 1,
        "near-copies in the test": 1,
    }
    assert posts_of(task.examples) == distinct(28)[26:]


def test_posts_without_times_are_split_at_random_by_the_seed():
    posts = distinct(50, "#a", dated=False) + distinct(100, "#b", dated=False)[50:]
    time, random = tasks(posts, "time", "random")
    assert time.split is random.split and time.split.how == "at random"
    assert {example.tags for example in time.examples} == {("a",), ("b",)}
    assert "no times" in time.protocol.warning
    assert tasks(posts, "time")[0].fingerprint == time.fingerprint
    assert tasks(posts, "time", seed=1)[0].fingerprint != time.fingerprint


def test_a_random_split_of_dated_posts_trains_on_the_future():
    [task] = tasks(distinct(100), "random")
    newest = max(post.created_at for post in posts_of(task.split.training))
    assert len(task.examples) == 10 and min(draft.created_at for draft in task.drafts) < newest


def test_tags_from_a_column_do_not_reach_the_draft():
    posts = [Post(f"w{i} x{i} y{i} #Tea", created_at=hour(i), tags=["Tea"]) for i in range(20)]
    [task] = tasks(posts, "time")
    assert [example.tags for example in task.examples] == [("tea",), ("tea",)]
    assert [draft.tags for draft in task.drafts] == [(), ()]


def test_author_and_time_can_be_hidden():
    [by_name], [by_flag] = tasks(distinct(10), "text"), tasks(distinct(10), "time", text_only=True)
    assert by_name.drafts == by_flag.drafts == [Post("w9 x9 y9")]


def test_a_test_of_ones_own_trains_on_everything_else():
    training = [*distinct(5), Post("short #a", created_at=hour(9))]
    [task] = tasks(training, "time", test=["a new text #b", "w1 x1 y1 #a"])
    assert posts_of(task.split.training) == training
    assert task.drafts == [Post("a new text")]


def test_hashets_protocol_keeps_the_words_of_tags_and_drops_rare_labels():
    posts = [Post(f"w{i} x{i} y{i} #Often #once{i}") for i in range(40)]
    posts += [Post(f"v{i} x{i} y{i} #a #b #c #d #e #f") for i in range(40)]
    [task] = tasks(posts, "hashet")
    assert (len(task.split.training), len(task.split.test)) == (60, 20)
    assert {example.tags for example in task.examples} == {("often",)}
    assert all(" Often once" in draft.text and not draft.tags for draft in task.drafts)
    assert not any("#" in post.text for post in posts_of(task.split.training))


@pytest.mark.parametrize(("uses", "is_label"), [(10, False), (11, True)])
def test_a_label_of_hashets_protocol_has_over_ten_uses(uses, is_label):
    [task] = tasks(distinct(uses, "#a #b") + distinct(40)[uses:], "hashet")
    assert ("b" in task.split.uses) == is_label


def test_poudels_protocol_shares_the_model_and_wants_three_tags():
    posts = distinct(38, "#a #b") + distinct(40, "#a #b #c")[38:]
    time, poudel = tasks(posts, "time", "poudel")
    assert poudel.split is time.split and posts_of(poudel.examples) == posts[38:]
    with pytest.raises(InputError, match="protocol poudel"):
        tasks(community(), "poudel")


@pytest.mark.parametrize("posts", [[], distinct(9), ["no tags in here"] * 50])
def test_too_few_posts(posts):
    with pytest.raises(InputError, match="too few posts"):
        tasks(posts, "time")


@pytest.mark.parametrize(
    ("text", "draft"),
    [
        ("#CleanEnergy Jobs\nare here #Now", "clean energy jobs are here"),
        ("Read this #Now https://t.co/aB", "read this https://t.co/ab"),
        ("Thanks #NHSHeroes @ana #End", "thanks nhs heroes @ana"),
        ("Read #Now cbc.ca/news #End", "read now cbc.ca/news"),
        ("#Only #Tags", ""),
    ],
)
def test_drafts(text, draft):
    assert as_drafts([text]) == [draft]


def test_words():
    texts = ["Café @Ana #Tea https://t.co/x pic.twitter.com/y cbc.ca/a", "", "東京の"]
    assert words_of(texts) == [["cafe", "ana", "cbc", "ca", "a"], [], ["東", "京", "の"]]


PIECES = [
    "#Tea",
    "#",
    "＃",
    " ",
    "\n",
    "@ana",
    "word",
    "é",
    "東",
    ".",
    "/",
    "https://",
    "x",
    "\ud83d",
]


@given(st.lists(st.lists(st.sampled_from(PIECES)).map("".join), min_size=1, max_size=4))
def test_a_text_is_reworded_alike_alone_and_among_others(texts):
    for reword in (cut_out, as_drafts, without_signs, words_of):
        assert reword(texts) == [reword([text])[0] for text in texts]


BAGS = st.sets(st.sampled_from("abcdefghijk"), min_size=1)
LARGE_BAGS = BAGS.map(set("abcdefghijklm").difference)


@given(st.lists(BAGS | LARGE_BAGS, max_size=25))
def test_near_copies_are_those_that_comparing_every_pair_finds(bags):
    expected = [
        any(5 * len(bag & other) >= 4 * len(bag | other) for other in bags[:i])
        for i, bag in enumerate(bags)
    ]
    assert near_copies([" ".join(sorted(bag)) for bag in bags], 2) == expected[2:]


def test_a_post_that_outgrows_the_limit_as_a_draft_is_cut():
    longest = Post("#TheOldMill at dawn ".ljust(LONGEST_POST, "x"), "ana", hour(99))
    (task,) = tasks(distinct(20), "draft", test=[longest])
    assert len(task.drafts[0].text) == LONGEST_POST
