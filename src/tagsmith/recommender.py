"""The model that users hold: a table of posts, a method over it, and the house rules."""

import os
import re
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import Any, Self

from tagsmith.compiled import cores
from tagsmith.errors import InputError, ModelFileError
from tagsmith.identity import Tally
from tagsmith.locks import ReadWriteLock, uninterrupted
from tagsmith.methods import DEFAULT_METHOD, METHODS, method_named
from tagsmith.methods.protocol import (
    Explains,
    Forgets,
    Learns,
    Method,
    Progress,
    Relates,
    Settings,
    able,
)
from tagsmith.model_file import reading_model, write_model
from tagsmith.post import Post, as_name, in_chunks
from tagsmith.ranking import Expansion, Ranking, Request
from tagsmith.sources import as_posts
from tagsmith.state import State
from tagsmith.suggestion import Suggestion
from tagsmith.table import PostTable
from tagsmith.text.hashtags import find_hashtags
from tagsmith.text.keys import tag_key

DRAFTS_AT_ONCE = 128  # their signals fit a core's cache
POSTS_AT_ONCE = 500  # learned under one lock, so that suggestions never wait long
KEPT_WHEN_FULL = 0.9  # dropping the oldest posts rebuilds the index, so it is done in strides
MOST_COMPLETIONS = 2000  # the most used tags with a prefix; only these are weighed

Posts = Any  # Posts, strings or dicts in any iterable, or a pandas or polars frame
Names = str | int | Iterable[str | int]


class Recommender:
    """Suggests hashtags. Get one from `train` or `load`; any number of threads may share it."""

    def __init__(
        self,
        method: str,
        settings: Settings,
        table: PostTable,
        scorer: Method,
        blocked: Iterable[str] = (),
    ) -> None:
        self.method = method
        self.settings = settings
        self.training_tally = Tally()  # what `train` made of its input; not saved
        self._table = table
        self._scorer = scorer
        self._blocked = frozenset(blocked)
        self._lock = ReadWriteLock()
        self._one_writer = threading.Lock()  # held through slow work that readers needn't wait for

    @classmethod
    def train(
        cls,
        posts: Posts,
        method: str = DEFAULT_METHOD,
        *,
        progress: Progress | None = None,
        **settings: Any,
    ) -> Self:
        """Learn from posts in any order. Reposts, repeats and posts with no tag are left out."""
        scorer_type = method_named(method)
        chosen = scorer_type.Settings.checked(settings)
        table, tally = PostTable(), Tally()
        for chunk in in_chunks(as_posts(posts), POSTS_AT_ONCE):
            table.add(chunk, tally)
            if len(table.alive) > 2 * chosen.max_posts:
                table = table.newest(chosen.max_posts)
        if not len(table):
            raise InputError(f"there is no hashtag to learn from: {tally}")
        table = table.newest(chosen.max_posts)
        model = cls(method, chosen, table, scorer_type.train(table, chosen, progress or _quiet))
        model.training_tally = tally
        return model

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        with reading_model(path) as parts:
            model = parts["model"].values
            if model["method"] not in METHODS:
                raise ModelFileError(
                    f"{path} needs the method {model['method']!r}; upgrade tagsmith"
                )
            scorer_type = method_named(model["method"])
            settings = scorer_type.Settings.checked(model["settings"])
            table = PostTable.from_state(parts["posts"])
            scorer = scorer_type.restore(table, settings, parts["method"])
            return cls(model["method"], settings, table, scorer, model["blocked"])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as one file, whole or not at all."""
        with self._one_writer:
            model = {
                "method": self.method,
                "settings": self.settings.model_dump(mode="json"),
                "blocked": sorted(self._blocked),
            }
            posts, method = self._table.state(), self._scorer.state()
            write_model(path, {"model": State(values=model), "posts": posts, "method": method})

    @property
    def post_count(self) -> int:
        return len(self._table)

    @property
    def tag_count(self) -> int:
        return len(self._table.vocabulary)

    @property
    def gives_probabilities(self) -> bool:
        """If not, scores are only an order."""
        return getattr(self._scorer, "IS_CALIBRATED", False)

    def posts(self) -> list[Post]:
        """The posts held, in the order learned. Ids are kept only as hashes, so these have none."""
        with self._lock.reading():
            return list(self._table)

    def suggest(
        self,
        draft: Post | str,
        k: int = 5,
        min_score: float = 0.0,
        *,
        expand: int = 0,
        expansion: Expansion = "global",
        decay: float | None = None,
    ) -> list[Suggestion]:
        """Up to `k` tags for a draft, best first. Tags that it already has are not repeated.

        `expand=n` adds the next n tags (global), or the n nearest to each of the k (local).
        `decay` lowers the scores of tags by how many days ago they began to trend.
        """
        request = self._request(k, min_score, expand, expansion, decay)
        return self._suggest(request, [_as_draft(draft)])[0]

    def suggest_many(
        self,
        drafts: Posts,
        k: int = 5,
        min_score: float = 0.0,
        *,
        expand: int = 0,
        expansion: Expansion = "global",
        decay: float | None = None,
    ) -> list[list[Suggestion]]:
        """What `suggest` gives for each draft, worked out on every core."""
        suggest = partial(self._suggest, self._request(k, min_score, expand, expansion, decay))
        chunks = list(in_chunks(as_posts(drafts), DRAFTS_AT_ONCE))
        if len(chunks) < 2:
            return list(chain.from_iterable(map(suggest, chunks)))
        with ThreadPoolExecutor(cores()) as pool:
            return list(chain.from_iterable(pool.map(suggest, chunks)))

    def complete(
        self, draft: Post | str, prefix: str, k: int = 5, min_score: float = 0.0
    ) -> list[Suggestion]:
        """Tags that start with `prefix`, by how well they suit the draft, which may end in it."""
        post, request = _as_draft(draft), Request(k, min_score, prefix=tag_key(prefix))
        last = "".join(find_hashtags([post.text])[0][-1:])
        if last and tag_key(last) == request.prefix and post.text.endswith(last):
            post = post.with_text(post.text[: -len(last) - 1])  # it isn't a typed tag yet
        return self._suggest(request, [post])[0]

    def related(self, tag: str, k: int = 10) -> list[Suggestion]:
        """The tags that go with one. An unknown tag has none."""
        request = Request(k)
        with self._lock.reading():
            relater, vocabulary = (
                able(self._scorer, Relates, "name related tags"),
                self._table.vocabulary,
            )
            if (number := vocabulary.numbers.get(tag_key(tag))) is None:
                return []
            drafts, scores = [Post("", tags=[tag])], relater.related(number)
            return self._ranking(request).suggestions(drafts, scores)[0]

    def learn(self, posts: Posts) -> Tally:
        """Learn posts in the order given. A known id with new text is an edit."""
        able(self._scorer, Learns, "learn new posts")
        tally = Tally()
        for chunk in in_chunks(as_posts(posts), POSTS_AT_ONCE):
            with self._one_writer:
                with self._changing():
                    change = self._table.add(chunk, tally)
                    if change.removed:
                        able(self._scorer, Forgets, "learn edits").forget(change.removed)
                    able(self._scorer, Learns, "learn new posts").learn(change.added)
                if len(self._table.alive) > self.settings.max_posts:
                    self._swap(*self._rebuilt(int(KEPT_WHEN_FULL * self.settings.max_posts)))
        return tally

    def forget(self, ids: Names = (), authors: Names = ()) -> int:
        """Remove posts, and return how many. Learning them again does not bring them back."""
        ids, authors = _names(ids), _names(authors)
        with self._one_writer:
            forgetter = able(self._scorer, Forgets, "forget posts")
            with self._changing():
                rows = self._table.forget(ids, authors)
                forgetter.forget(rows)
        return len(rows)

    def refit(self, progress: Progress | None = None) -> None:
        """Train afresh on the posts held. No weight then has a trace of a forgotten post."""
        with self._one_writer:
            table = self._table.newest(self.settings.max_posts)
            self._swap(table, self._scorer.train(table, self.settings, progress or _quiet))

    @property
    def blocked(self) -> frozenset[str]:
        """The keys of the tags that are never suggested."""
        return self._blocked

    def block(self, tags: Names) -> None:
        with self._one_writer:
            self._blocked |= _keys(tags)

    def unblock(self, tags: Names) -> None:
        with self._one_writer:
            self._blocked -= _keys(tags)

    def _request(
        self, k: int, min_score: float, expand: int, expansion: Expansion, decay: float | None
    ) -> Request:
        usual_decay = getattr(self.settings, "decay", 0.0)
        return Request(k, min_score, expand, expansion, usual_decay if decay is None else decay)

    def _ranking(self, request: Request) -> Ranking:
        return Ranking(request, self._table, self._scorer, self._blocked, self._reasons)

    def _suggest(self, request: Request, drafts: list[Post]) -> list[list[Suggestion]]:
        with self._lock.reading():
            vocabulary, among = self._table.vocabulary, None
            if request.prefix:
                among = vocabulary.starting_with(request.prefix)
                among = sorted(among, key=vocabulary.uses, reverse=True)[:MOST_COMPLETIONS]
            scores = self._scorer.score(drafts, among)
            return self._ranking(request).suggestions(drafts, scores)

    def _reasons(self, draft: Post, tag: str) -> list[str]:
        with self._lock.reading():
            scorer = self._scorer
            return scorer.reasons(draft, tag_key(tag)) if isinstance(scorer, Explains) else []

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """A method that fell out of step with the table would read out of bounds."""
        with self._lock.writing(), uninterrupted():
            try:
                yield
            except Exception:
                self._table, self._scorer = self._rebuilt(self.settings.max_posts)
                raise

    def _rebuilt(self, posts: int) -> tuple[PostTable, Method]:
        table = self._table.newest(posts)
        return table, self._scorer.restore(table, self.settings, self._scorer.state())

    def _swap(self, table: PostTable, scorer: Method) -> None:
        with self._lock.writing():
            self._table, self._scorer = table, scorer


def _as_draft(draft: Post | str) -> Post:
    return draft if isinstance(draft, Post) else Post(draft)


def _names(names: Names) -> list[str]:
    """One name or many: a lone string is never taken for its letters."""
    listed = names if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    return [name for name in map(as_name, listed) if name]


def _keys(tags: Names) -> set[str]:
    """A sign or a comma parts two tags. A space does not: Clean Energy is one."""
    return set(Post("", tags=re.split("[#＃,]", ",".join(_names(tags)))).tags)


def _quiet(stage: str, share: float) -> None:
    pass
