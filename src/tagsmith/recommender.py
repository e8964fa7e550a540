"""The model that users hold: a table of posts, a method over it, and the house rules."""

import math
import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from itertools import chain
from typing import Any, Self, TypedDict, TypeVar, Unpack, cast

from tagsmith.counts import TagCount, count_tags
from tagsmith.errors import InputError, NothingToLearnError
from tagsmith.events import Erasure
from tagsmith.methods import DEFAULT_METHOD, method_named, name_of
from tagsmith.methods.protocol import (
    Explains,
    Forgets,
    KnowsTags,
    Learns,
    Method,
    NewTags,
    Progress,
    Relates,
    Settings,
    able,
    quiet,
)
from tagsmith.model_file.contents import Contents
from tagsmith.post import Names, Post, as_names, in_chunks
from tagsmith.posts.changes import (
    POSTS_AT_ONCE,
    erasure_of,
    rows_named,
    table_of,
)
from tagsmith.posts.identity import author_key
from tagsmith.posts.table import PostTable
from tagsmith.posts.tally import Tally
from tagsmith.posts.tombstones import Tombstones
from tagsmith.ranking import Expansion, Ranked, Ranking, Request
from tagsmith.rules import Policy, Rules
from tagsmith.rules.rules import keys_in
from tagsmith.sharing import SharedModel
from tagsmith.sources import as_posts
from tagsmith.suggestion import Suggestion
from tagsmith.support.locks import uncollected
from tagsmith.support.state import State
from tagsmith.support.threads import cores, shared_out
from tagsmith.text.hashtags import find_hashtags
from tagsmith.text.keys import tag_key
from tagsmith.text.platforms import platform_named
from tagsmith.trends import Day, Trend, history_of, trends_in

DRAFTS_AT_ONCE = 128  # unless a method takes more; each may have a score for every tag
MOST_COMPLETIONS = 2000  # the most used tags with a prefix; only these are weighed

T = TypeVar("T")
Posts = Any  # Posts, strings or dicts in any iterable, or a pandas or polars frame


class Options(TypedDict, total=False):
    expand: int  # add the next n tags (global), or the n nearest to each of the k (local)
    expansion: Expansion
    decay: float | None  # lower a tag's score by how many days ago it began to trend
    platform: str | None  # only tags that are valid on x, mastodon or bluesky, and that all fit
    as_is: bool  # keep offensive and near-identical tags, and add no campaign


class Recommender:
    """Suggests hashtags. Get one from `train` or `load`; any number of threads may share it."""

    def __init__(
        self,
        method: str,
        settings: Settings,
        table: PostTable,
        scorer: Method,
        rules: Rules,
    ) -> None:
        self.method = method
        self.settings = settings
        self.training_tally = Tally()  # what `train` made of its input; not saved
        self.bookmark: dict[str, Any] | None = None  # saved: a served model's place in its log
        self._shared = SharedModel(settings, table, scorer, rules)

    @classmethod
    def train(
        cls,
        posts: Posts,
        method: str | type = DEFAULT_METHOD,
        *,
        progress: Progress | None = None,
        tombstones: Iterable[int] = (),
        **settings: Any,
    ) -> Self:
        """Learn from posts in any order. Reposts, repeats and posts with no tag are left out.

        So are the posts that another model has forgotten, given its `tombstones`.
        """
        scorer_type = method_named(method)
        chosen = scorer_type.Settings.checked(settings)
        table, tally = table_of(as_posts(posts), chosen.max_posts, tombstones)
        if not len(table):
            raise NothingToLearnError(f"there is no hashtag to learn from: {tally}")
        scorer = scorer_type.train(table, chosen, progress or quiet)
        model = cls(name_of(method), chosen, table, scorer, Rules())
        model.training_tally = tally
        return model

    @classmethod
    def empty(cls, method: str | type = DEFAULT_METHOD, **settings: Any) -> Self:
        """A model with no posts, which learns as any other does."""
        scorer_type, table = method_named(method), PostTable()
        chosen = scorer_type.Settings.checked(settings)
        return cls(name_of(method), chosen, table, scorer_type.train(table, chosen, quiet), Rules())

    @classmethod
    def load(cls, path: str | os.PathLike[str], method: str | type | None = None) -> Self:
        """A model of your own `method` needs it named again: a file never makes code run."""
        return cls._of(Contents.load(path, method_named(method) if method else None))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as one file, whole or not at all."""
        with self._shared.one_writer:
            self._contents().save(path)

    def copy(self) -> Self:
        """An independent model, as saving and loading would give."""
        with self._shared.one_writer:
            return self._of(self._contents().copy())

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

    @property
    def can_learn(self) -> bool:
        """Whether the method takes new posts, edits and deletions."""
        return isinstance(self._scorer, Learns) and isinstance(self._scorer, Forgets)

    def posts(self, tag: str | None = None) -> list[Post]:
        """The posts held, or those with a tag, in the order learned. They have no ids."""
        with self._shared.reading():
            if tag is None:
                return list(self._table)
            rows = self._table.rows_with(self._policy.numbers(tag_key(tag)))
            return list(map(self._table.post, rows.tolist()))

    def tags(self) -> list[TagCount]:
        """Every tag, the most used first."""
        with self._shared.one_writer:
            return count_tags(self._policy)

    def authors(self) -> dict[str, int]:
        """How many posts each has, the busiest first."""
        with self._shared.reading():
            return self._table.posts_by_account()

    def accounts_named(self, name: str) -> list[str]:
        """Those that a name may mean. Case and a leading @ don't matter, nor a lone server."""
        with self._shared.reading():
            return self._table.author_numbers.meant(name)

    @property
    def tombstones(self) -> Tombstones:
        """Hashes of the forgotten posts."""
        return self._table.tombstones

    @property
    def latest(self) -> datetime | None:
        """When the newest post was written, if any has a time."""
        seconds = self._table.origin + self._table.now
        return None if math.isnan(seconds) else datetime.fromtimestamp(seconds, UTC)

    def history(self, tag: str) -> list[Day]:
        with self._shared.one_writer:
            return history_of(self._policy, tag)

    def trending(
        self, k: int = 10, at: datetime | str | None = None, *, as_is: bool = False
    ) -> list[Trend]:
        """The tags that most outdo their usual number of authors, in the 24 hours up to `at`."""
        with self._shared.one_writer:
            return trends_in(self._policy, Request(k).k, at, as_is)

    def suggest(
        self, draft: Post | str, k: int = 5, min_score: float = 0.0, **options: Unpack[Options]
    ) -> list[Suggestion]:
        """Up to `k` tags for a draft, best first. Tags that it already has are not repeated."""
        return self._suggest(self._request(k, min_score, **options), [_as_draft(draft)])[0]

    def suggest_many(
        self, drafts: Posts, k: int = 5, min_score: float = 0.0, **options: Unpack[Options]
    ) -> list[list[Suggestion]]:
        """What `suggest` gives for each draft, worked out on every core."""
        suggest = partial(self._suggest, self._request(k, min_score, **options))
        chunks = self.shared_out(list(as_posts(drafts)))
        if len(chunks) < 2:
            return list(chain.from_iterable(map(suggest, chunks)))
        results: list[list[Suggestion]] = []
        with uncollected() as sweep_new, ThreadPoolExecutor(cores()) as pool:
            for some in pool.map(suggest, chunks):
                results += some
                sweep_new()
        return results

    def rank(
        self, drafts: Posts, k: int = 5, min_score: float = 0.0, **options: Unpack[Options]
    ) -> Ranked:
        """What `suggest_many` gives, as columns. It uses one core, so call it on `shared_out`."""
        request = self._request(k, min_score, **options)
        return self._rank(request, self._as_scored(request, list(as_posts(drafts))))

    def shared_out(self, drafts: list[T]) -> list[list[T]]:
        """Lists for the cores to take in turn. Longer ones cost less for each draft."""
        most = getattr(self._scorer, "DRAFTS_AT_ONCE", DRAFTS_AT_ONCE)
        return shared_out(drafts, DRAFTS_AT_ONCE, most)

    def complete(
        self,
        draft: Post | str,
        prefix: str,
        k: int = 5,
        min_score: float = 0.0,
        **options: Unpack[Options],
    ) -> list[Suggestion]:
        """Tags that start with `prefix`, by how well they suit the draft, which may end in it."""
        post, key = _as_draft(draft), tag_key(prefix)
        last = "".join(find_hashtags([post.text])[0][-1:])
        if last and tag_key(last) == key and post.text.endswith(last):
            post = post.with_text(post.text[: -len(last) - 1])  # it isn't a typed tag yet
        return self._suggest(replace(self._request(k, min_score, **options), prefix=key), [post])[0]

    def related(self, tag: str, k: int = 10, *, as_is: bool = False) -> list[Suggestion]:
        """The tags that go with one. An unknown tag has none."""
        request, key = Request(k, as_is=as_is), tag_key(tag)
        with self._shared.reading():
            relater = able(self._scorer, Relates, "name related tags")
            if (number := self._policy.most_used(key)) is None:
                return []
            ranked = self._ranking(request).related(key, relater.related(number))
        return ranked.suggestions([Post("", tags=[key])], self._reasons, self._authors)[0]

    def learn(self, posts: Posts) -> Tally:
        """Learn posts in the order given. A known id with new text is an edit."""
        able(self._scorer, Learns, "learn new posts")
        tally = Tally()
        for chunk in in_chunks(as_posts(posts), POSTS_AT_ONCE):
            self._shared.learn(chunk, tally)
        return tally

    def forget(self, ids: Names = (), authors: Names = (), *, for_good: bool = True) -> int:
        """Remove posts, and return how many. If `for_good`, learning can't bring them back."""
        return self.erase(self.erasure(ids, authors, for_good=for_good))

    def erasure(self, ids: Names = (), authors: Names = (), *, for_good: bool = True) -> Erasure:
        """What `forget` would do, as an event for a log."""
        able(self._scorer, Forgets, "forget posts")
        with self._shared.one_writer:
            return erasure_of(self._table, as_names(ids), as_names(authors), for_good)

    def count_named(self, erasure: Erasure) -> int:
        """How many posts an erasure would remove."""
        with self._shared.one_writer:
            return len(rows_named(self._table, erasure))

    def erase(self, erasure: Erasure) -> int:
        """Remove the posts that an erasure names, and return how many."""
        meant = self._table.author_numbers.meant  # first, as a retrained table has lost the names
        mine = self.rules.mine if erasure.for_good else ()
        gone = [name for name in mine if any(author_key(a) in erasure.authors for a in meant(name))]
        count = self._shared.erase(erasure)
        if gone:
            self._shared.edit_rules(lambda r: r.but(mine=[n for n in r.mine if n not in gone]))
        return count

    def refit(self, progress: Progress | None = None) -> None:
        """Train afresh on the posts held."""
        self._shared.refit(progress or quiet)

    def weights(self) -> State:
        """What the method has learned, for a replica to `adopt`."""
        with self._shared.one_writer:
            return self._scorer.state()

    def adopt(self, weights: State) -> None:
        """Take the weights of a model with the same method, settings and posts."""
        self._shared.adopt(weights)

    @property
    def rules(self) -> Rules:
        """The house rules. Assign to change them: `model.rules = model.rules.but(...)`."""
        return self._policy.rules

    @rules.setter
    def rules(self, rules: Rules) -> None:
        if not isinstance(rules, Rules):
            raise InputError(f"rules must be tagsmith.Rules, not {type(rules).__name__}")
        self._shared.edit_rules(lambda _: rules)

    @property
    def blocked(self) -> frozenset[str]:
        """The keys, or patterns, of the tags that are never suggested."""
        return self.rules.blocked

    def block(self, tags: Names) -> None:
        self._shared.edit_rules(lambda rules: rules.but(blocked=rules.blocked | keys_in(tags)))

    def unblock(self, tags: Names) -> None:
        self._shared.edit_rules(lambda rules: rules.but(blocked=rules.blocked - keys_in(tags)))

    @property
    def _table(self) -> PostTable:
        return self._shared.policy.table

    @property
    def _policy(self) -> Policy:
        return self._shared.policy

    @property
    def _scorer(self) -> Method:
        return self._shared.scorer

    def _contents(self) -> Contents:
        made_of = self.method, self.settings, self._table, self._scorer, self.rules
        return Contents(*made_of, self.bookmark, self._shared.forgotten)

    @classmethod
    def _of(cls, saved: Contents) -> Self:
        model = cls(saved.method, saved.settings, saved.table, saved.scorer, saved.rules)
        model.bookmark, model._shared.forgotten = saved.bookmark, saved.forgotten
        return model

    def _request(
        self,
        k: int,
        min_score: float,
        expand: int = 0,
        expansion: Expansion = "global",
        decay: float | None = None,
        platform: str | None = None,
        as_is: bool = False,
    ) -> Request:
        decay = vars(self.settings).get("decay", 0.0) if decay is None else decay
        limits = None if platform is None else platform_named(platform)
        return Request(k, min_score, expand, expansion, decay, None, limits, as_is)

    def _ranking(self, request: Request) -> Ranking:
        return Ranking(request, self._policy, self._scorer)

    def _suggest(self, request: Request, drafts: list[Post]) -> list[list[Suggestion]]:
        drafts = self._as_scored(request, drafts)
        return self._rank(request, drafts).suggestions(drafts, self._reasons, self._authors)

    def _as_scored(self, request: Request, drafts: list[Post]) -> list[Post]:
        mine = () if request.as_is else self.rules.mine
        return [_signed(draft, mine[0]) for draft in drafts] if mine else drafts

    def _rank(self, request: Request, drafts: list[Post]) -> Ranked:
        with self._shared.reading():
            policy, prefix = self._policy, request.prefix
            among = policy.starting_with(prefix)[:MOST_COMPLETIONS] if prefix else policy.approved()
            if getattr(self._scorer, "KNOWS_TAGS", False):
                platform = request.platform.name.lower() if request.platform else None
                new = NewTags(platform, prefix, policy.approved_keys or None)
                scores = cast(KnowsTags, self._scorer).score(drafts, among, new)
            else:
                scores = self._scorer.score(drafts, among)
            return self._ranking(request).ranked(drafts, scores)

    def _reasons(self, draft: Post, tag: str) -> list[str]:
        with self._shared.reading():
            policy, scorer, key = self._policy, self._scorer, tag_key(tag)
            if reasons := policy.reasons(draft, key):
                return reasons
            if (number := policy.most_used(key)) is not None:
                key = self._table.vocabulary.keys[number]
            return scorer.reasons(draft, key) if isinstance(scorer, Explains) else []

    def _authors(self, tag: str) -> int:
        with self._shared.reading():
            return self._policy.authors(tag_key(tag))


def _as_draft(draft: Post | str) -> Post:
    return draft if isinstance(draft, Post) else Post(draft)


def _signed(draft: Post, author: str) -> Post:
    """Where the rules name the user's own accounts, a draft that names nobody is theirs."""
    return Post(draft.text, draft.author or author, draft.created_at, tags=draft.given_tags)
