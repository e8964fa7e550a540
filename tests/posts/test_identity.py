"""When two posts are the same, in a model and in a store alike."""

import pytest
from communities import hour

from tagsmith import InputError, Post, Recommender
from tagsmith.events import Deletion
from tagsmith.post import RowNumber
from tagsmith.posts.identity import Batch
from tagsmith.store import Store

ONE = RowNumber(1)
CASES = {
    "row numbers": ([Post("a #A", id=ONE), Post("b #A", id=ONE)], ["a #A", "b #A"]),
    "row numbers of one author, and like texts": (
        [Post(f"our news for {m} #A", "ana", hour(n), ONE) for n, m in enumerate(["May", "June"])],
        ["our news for May #A", "our news for June #A"],
    ),
    "a row number and an id": ([Post("a #A", id=ONE), Post("b #B", id=1)], ["a #A", "b #B"]),
    "a row corrected": (
        [Post(f"the red {word} #A", "ana", hour(1), ONE) for word in ("comit", "comet")],
        ["the red comet #A"],
    ),
    "rows numbered anew": ([Post("a #A", id=ONE), Post("a #A", id=RowNumber(2))], ["a #A"]),
    "an old version": (
        [Post(text, None, hour(n), 7) for n, text in ((1, "old #A"), (2, "new #A"), (1, "old #A"))],
        ["new #A"],
    ),
    "with and without tags": ([Post("a #A"), Post("a #A", tags=["a"]), Post("a #A")], ["a #A"]),
    "with more tags": ([Post("a #A", tags=["A", "B"]), Post("a #A")], ["a #A"]),
    "tags alone": ([Post("", tags=[tag]) for tag in "ABA"], ["", ""]),
    "with and without an id": ([Post("a #A"), Post("a #A", id=7), Post("b #A", id=7)], ["b #A"]),
    "two ids": ([Post("a #A", id=7), Post("a #A", id=8), Post("a #A")], ["a #A", "a #A"]),
    "spellings of a name": ([Post("a #A", name) for name in ("Ana", "ana", "@ana")], ["a #A"]),
    "forgotten, then with an id": (
        [Post("a #A", "ana"), Deletion(authors=("@Ana",)), Post("a #A", "ana", id=7)],
        [],
    ),
    "forgotten, then without": ([Post("a #A", id=7), Deletion(("7",)), Post("a #A")], []),
    "forgotten, then said again": (
        [Post("a #A", id=7), Deletion(("7",)), Post("a #A", id=8)],
        ["a #A"],
    ),
    "a forgotten row's number": (
        [Post("a #A", id=ONE), Deletion(("1",)), Post("a #A", id=ONE), Post("b #A", id=ONE)],
        ["b #A"],
    ),
}


@pytest.mark.parametrize(("events", "texts"), CASES.values(), ids=CASES)
def test_which_posts_stand(events, texts, tmp_path):
    model = Recommender.empty("popular")
    with Store(tmp_path / "s.db") as store:
        store.append(events)
        assert [post.text for post in store.posts()] == texts
    for event in events:
        model = model.copy()
        if isinstance(event, Post):
            model.learn(event)
        else:
            model.forget(event.ids, event.authors)
    assert [post.text for post in model.posts()] == texts


def test_an_old_version_does_not_undo_an_edit_that_took_the_tags_away():
    model, old = Recommender.empty("popular"), Post("old #A", None, hour(1), 7)
    model.learn([old, Post("new", None, hour(2), 7), old])
    assert model.post_count == 0


def test_a_models_own_posts_are_repeats_though_they_have_no_ids(model):
    assert model.learn(model.posts()).repeats == 400


def test_a_name_is_matched_in_one_way():
    names = ["Ana", "@ana", "bo@a.example", "cy@a.example", "cy@b.example"]
    model = Recommender.train([Post(f"{n} #T{n}", name) for n, name in enumerate(names)], "habit")
    assert model.authors()["Ana"] == 2
    assert model.suggest(Post("x", "@BO"))[0].tag == "#T2"
    with pytest.raises(InputError, match=r"cy@a\.example or cy@b\.example"):
        model.forget(authors="cy")
    assert model.forget(authors=["ANA", "bo"]) == 3


def test_keys_are_those_that_files_and_stores_hold():
    posts = [Post("héron #A", "@Ana", "2026-01-01T10:00:00.5", 7), Post("", tags=["B", "a"])]
    assert [key[1:] for key in Batch.of(posts).keyed()] == [
        (-9038873097560174361, False, 3193550031749588715, 400646082764364107),
        (0, False, 267214037254407169, 267214037254407169),
    ]
