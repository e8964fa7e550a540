"""Compares a signal with its reference, which is in `references/` under its source's name.

A reference has `of_draft(case)`, `of_candidate(case, tag)` or both; `plain.py` says what those
hold. Each returns values by signal name. One that is left out must be zero, and a pair
`(least, most)` stands for a value that rounding or a tie leaves open.
"""

import pkgutil
from functools import cache
from importlib import import_module

import numpy as np
from methods.blend.evidence.examples import DRAFTS, FORGOTTEN, MINE, POSTS
from methods.blend.evidence.plain import Case, Tag, Text, fields

from tagsmith.methods.blend import evidence
from tagsmith.methods.blend.evidence import sources
from tagsmith.methods.blend.method import Blend, BlendSettings
from tagsmith.posts.changes import TableChange
from tagsmith.posts.saved import state_of, table_from
from tagsmith.posts.table import PostTable

TOLERANCE = 0.003  # in the logarithm that the ranker reads, which has steps of 0.0005
MODULES = {
    module.name: import_module(f"{evidence.__name__}.{module.name}")
    for module in pkgutil.iter_modules(evidence.__path__)
}
SOURCES = {
    next(name for name, module in MODULES.items() if vars(module).get("SOURCE") is source): source
    for source in sources.SOURCES
}


class Model:
    """A `Blend`, and beside it the list of the posts that it should hold."""

    def __init__(self):
        self.table, self.rows = PostTable([MINE]), {}
        self.blend = Blend(self.table, BlendSettings())

    def learn(self, posts):
        change = TableChange(self.table)
        change.add(posts)
        self.blend.learn(change.added)
        for post, row in zip(posts, change.added, strict=True):
            text = Text(post)
            text.clock = text.time or max(other.clock for _, other in self.rows.values())
            text.weight = float(self.blend._indexer.index.posts["weight"][row])
            self.rows[post.id] = row, text
        return self

    def forget(self, posts):
        rows = [self.rows.pop(post.id)[0] for post in posts]
        self.table.remove(rows)
        self.blend.forget(rows)
        return self

    def reload(self):
        self.table = table_from(state_of(self.table), [MINE])
        self.blend = Blend.restore(self.table, BlendSettings(), self.blend.state())
        self.rows = {id: (row, text) for row, (id, (_, text)) in enumerate(self.rows.items())}
        return self

    def cases(self):
        posts = [text for _, text in self.rows.values()]
        return [Case(draft, posts, MINE, self.blend._indexer) for draft in DRAFTS]


STAGES = {
    "empty": Model,
    "learned": lambda: Model().learn(POSTS[:1]).learn(POSTS[1:200]).learn(POSTS[200:]),
    "forgotten": lambda: Model().learn(POSTS).forget(FORGOTTEN),
    "reloaded": lambda: Model().learn(POSTS).forget(FORGOTTEN),
    "learned_again": lambda: Model().learn(POSTS).forget(FORGOTTEN).reload().learn(FORGOTTEN[-20:]),
}


@cache
def observed(stage):
    """The candidates with their signals, and for each draft its case and its tags."""
    model = STAGES[stage]()
    cases = model.cases()
    if stage == "reloaded":  # the cases go on reading the first model, so nothing may be lost
        model.reload()
    _, out = model.blend.candidates(DRAFTS)
    keys = model.table.vocabulary.keys
    for case, found, count in zip(cases, out.found, out.counts, strict=True):
        case.candidates = [Tag(case, fields(one), keys) for one in found[:count]]
    return out, [(case, case.candidates) for case in cases]


@cache
def expected(name, stage):
    """A source's reference values, by draft and by (draft, candidate)."""
    reference = vars(import_module(f"methods.blend.evidence.references.{name}"))
    of_draft, of_candidate = {}, {}
    for row, (case, tags) in enumerate(observed(stage)[1]):
        if "of_draft" in reference:
            of_draft[row] = reference["of_draft"](case)
        for column, tag in enumerate(tags if "of_candidate" in reference else ()):
            of_candidate[row, column] = reference["of_candidate"](case, tag)
    return of_draft, of_candidate


def declared(source):
    return source.of_draft | source.gathered | source.of_candidate


def check_names(name, source):
    values = [one for stage in STAGES for part in expected(name, stage) for one in part.values()]
    given = set().union(*values)
    assert not (names := declared(source).keys() - given), f"no reference gives {names}"
    assert not (names := given - declared(source).keys()), f"{name} does not declare {names}"


def check_signal(name, signal, stage, out):
    source, found = SOURCES[name], out.signal(signal)
    values = expected(name, stage)[signal not in source.of_draft]

    def squashed(numbers):
        numbers = np.array(numbers, float)
        return np.sign(numbers) * np.log1p(np.abs(numbers) * declared(source)[signal].scale)

    wanted = [one.get(signal, 0) for one in values.values()]
    least, most = squashed([w if isinstance(w, tuple) else (w, w) for w in wanted]).T
    actual = squashed([found[place] for place in values])
    is_right = (least - TOLERANCE <= actual) & (actual <= most + TOLERANCE)
    for place, value, ok in zip(values, wanted, is_right, strict=True):
        assert ok, f"{signal} is {found[place]:.5g}, not {value}, for {_described(stage, place)}"


def _described(stage, place):
    if isinstance(place, int):
        return DRAFTS[place]
    return f"#{observed(stage)[1][place[0]][1][place[1]].letters} in {DRAFTS[place[0]]}"
