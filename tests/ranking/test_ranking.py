"""Expansion and decay, on tags that lie on a circle so that each answer can be worked out on paper.

The draft points at 0 degrees. By their angle from it, the tags are a, b, c, e, d, f.
"""

import math

import numpy as np
import pytest
from communities import hour

from tagsmith import InputError, Post, UnsupportedError
from tagsmith.methods.hashet.trending import Trending
from tagsmith.methods.protocol import Scores
from tagsmith.posts.changes import table_of
from tagsmith.ranking import Ranking, Request
from tagsmith.ranking.cells import DEEPEST_INSERTION, best_places
from tagsmith.rules import Policy, Rules

ANGLES = {"a": 10, "b": -20, "c": 25, "d": -45, "e": 33, "f": 170}


def nearness(degrees):
    return (1 + math.cos(math.radians(degrees))) / 2


class Circle:
    def __init__(self, table):
        self.trending = Trending(table, threshold=2)

    def date(self, tag):
        return self.trending.date(tag)

    def around(self, centre):
        values = [nearness(angle - centre) for angle in ANGLES.values()]
        return Scores(np.arange(len(ANGLES))[None], np.array([values]))

    def related(self, tag):
        return self.around(list(ANGLES.values())[tag])


def ranked(draft="text", when=None, blocked=(), **request):
    """Every tag is first seen on day 0. Only b trends, on day 8. The last post is on day 10."""
    days = {"#a #b #c #d #e #f": 0, "x #b": 7.5, "y #b": 8, "#a": 10}
    table, _ = table_of(Post(text, created_at=hour(24 * day)) for text, day in days.items())
    method = Circle(table)
    ranking = Ranking(Request(**request), Policy(Rules(blocked=blocked), table), method)
    found = ranking.ranked([Post(draft, None, when)], method.around(0))
    return {tag[1:]: score for tag, score in zip(found.tags, found.scores, strict=True)}


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ({"k": 2}, "ab"),
        ({"k": 2, "expand": 2}, "abce"),
        # a's nearest is c, 15 degrees off; b's is d, at 25. So k + kn tags.
        ({"k": 2, "expand": 1, "expansion": "local"}, "abcd"),
        # a brings c, c brings e, b brings d: c counts once.
        ({"k": 3, "expand": 1, "expansion": "local"}, "abced"),
        ({"k": 1, "expand": 2, "expansion": "local"}, "ace"),
        ({"k": 2, "expand": 1, "expansion": "local", "blocked": {"c"}}, "abed"),
        ({"k": 1, "expand": 1, "expansion": "local", "draft": "#c"}, "ae"),
    ],
)
def test_expansion(request_, expected):
    scores = ranked(**request_)
    assert "".join(scores) == expected
    assert scores == pytest.approx({tag: nearness(ANGLES[tag]) for tag in expected})


def test_decay_reweights_after_expansion():
    scores = ranked(k=1, expand=1, decay=0.1)
    assert list(scores) == ["b", "a"]
    assert scores == pytest.approx(
        {"b": 0.96985 * math.exp(-0.2), "a": 0.99240 * math.exp(-1)}, 1e-4
    )
    assert list(ranked(k=1, decay=0.1)) == ["a"]


def test_decay_counts_from_the_drafts_own_time():
    assert ranked(k=1, when=hour(24 * 20), decay=0.1) == pytest.approx(
        {"a": 0.99240 * math.exp(-2)}, 1e-4
    )
    assert list(ranked(k=2, when=hour(24 * 9000), decay=1.0)) == ["b", "a"]


def test_the_best_of_many_tags_are_found_past_the_blocked_ones():
    table, _ = table_of([Post(f"#t{i}") for i in range(1000)])
    scores = Scores(np.arange(1000)[None], np.linspace(0.1, 0.9, 1000)[None])
    ranking = Ranking(Request(2), Policy(Rules(blocked=["t999", "t997"]), table), None)
    assert list(ranking.ranked([Post("#t998")], scores).tags) == ["#t996", "#t995"]


@pytest.mark.parametrize("depth", [1, 7, DEEPEST_INSERTION, DEEPEST_INSERTION + 1, 10**9])
def test_the_best_places_are_those_of_a_stable_sort(depth):
    values = np.random.default_rng(0).integers(-1, 9, (4, 1500)) / 8
    values[2, 3:] = 0
    expected = [
        (row, column)
        for row in (0, 2, 3)
        for column in sorted(range(1500), key=lambda column: -values[row, column])[:depth]
        if values[row, column] > 0
    ]
    assert list(zip(*best_places(values, np.array([0, 2, 3]), depth), strict=True)) == expected


def test_suggestions_are_a_view_of_the_columns(model):
    drafts = [Post("heron on the weir"), " ", "Quokkas in Zzyzx #Birding"]
    columns = model.rank(drafts)
    for name in ("tags", "scores", "is_new", "is_confident"):
        viewed = [[getattr(s, name.removesuffix("s")) for s in model.suggest(d)] for d in drafts]
        assert columns.by_draft(getattr(columns, name).tolist()) == viewed
    assert [bool(own) for own in viewed] == [True, False, True]


@pytest.mark.parametrize("wrong", [{"expand": -1}, {"expansion": "wide"}, {"decay": -0.1}])
def test_bad_requests(wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        Request(5, **wrong)


def test_a_method_without_dates_refuses_decay(model):
    with pytest.raises(UnsupportedError, match="decay"):
        model.suggest("heron", decay=0.1)


def test_no_drafts_give_empty_columns(model):
    ranked = model.rank([])
    assert ranked.bounds.tolist() == [0] and not len(ranked.tags)
