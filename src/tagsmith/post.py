"""The one shape that every source produces and every method reads."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import islice
from numbers import Integral
from typing import Any, NamedTuple

from tagsmith.errors import InputError
from tagsmith.text.keys import tag_key
from tagsmith.text.normal_forms import normalized

LONGEST_POST = 100_000  # characters; four times the longest post that X allows
Names = str | int | Iterable[str | int]
_from_iso = datetime.fromisoformat  # a class method is bound anew at each look-up


class RowNumber(str):
    """An id that only counts a file's rows, so that the next file has it too."""

    __slots__ = ()


class ArrivalTime(datetime):
    """When a server got a post that had no time. It is no part of the post's identity."""


class Engagement(NamedTuple):
    """How people took a post, as far as its source says. No model learns or keeps this."""

    likes: int | None = None
    reposts: int | None = None
    replies: int | None = None
    views: int | None = None


class Post:
    """A published post, or a draft. Only the text is needed.

    A time without a zone is UTC. Give `tags` where a platform or a column lists a post's tags:
    they then stand in for the hashtags of the text.
    """

    __slots__ = (
        "author", "created_at", "engagement", "given_tags", "id", "is_repost", "lang", "text",
    )  # fmt: skip

    def __init__(
        self,
        text: str,
        author: str | int | None = None,
        created_at: datetime | str | None = None,
        id: str | int | None = None,
        lang: str | None = None,
        is_repost: bool = False,
        tags: Iterable[str] | None = None,
        engagement: Engagement | None = None,
    ) -> None:
        if not isinstance(text, str):
            raise InputError(f"a post's text must be a string, not {type(text).__name__}")
        if len(text) > LONGEST_POST:
            raise InputError(f"a post has {len(text):,} characters; the limit is {LONGEST_POST:,}")
        self.text = text
        self.author = (author or None) if isinstance(author, str) else as_name(author)
        self.created_at = None if created_at is None else _as_moment(created_at)
        self.id = None if id is None else as_name(id)
        self.lang = lang
        self.is_repost = is_repost
        self.given_tags = None if tags is None else _as_spellings(tags)
        self.engagement = engagement

    @property
    def tags(self) -> tuple[str, ...]:
        """The keys of the post's tags, in order, each once."""
        return tuple(dict.fromkeys(map(tag_key, spellings_of([self])[0])))

    def with_text(self, text: str) -> "Post":
        """The same post in other words."""
        return self.but(text=text)

    def but(self, **changes: Any) -> "Post":
        """A copy with some fields replaced."""
        fields = self._fields() | changes
        return Post(**fields, engagement=self.engagement)

    def _fields(self) -> dict[str, Any]:
        names = ("text", "author", "created_at", "id", "lang", "is_repost")
        return {name: getattr(self, name) for name in names} | {"tags": self.given_tags}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Post) and self._fields() == other._fields()

    def __hash__(self) -> int:
        return hash(tuple(self._fields().values()))

    def __repr__(self) -> str:
        given = (f"{k}={v!r}" for k, v in self._fields().items() if v not in (None, False))
        return f"Post({', '.join(given)})"


def spellings_of(posts: Sequence[Post]) -> list[Sequence[str]]:
    """Each post's tags as written, without the sign. Many posts at once cost far less each."""
    from tagsmith.text.hashtags import find_hashtags  # loads the compiler

    written = iter(find_hashtags([post.text for post in posts if post.given_tags is None]))
    return [next(written) if post.given_tags is None else post.given_tags for post in posts]


def oldest_first(posts: Iterable[Post]) -> list[Post]:
    """If all are dated. Exports often list the newest first, and "recent" means learned last."""
    listed = list(posts)
    if all(post.created_at for post in listed):
        listed.sort(key=lambda post: post.created_at or 0)
    return listed


def in_chunks(posts: Iterable[Post], size: int) -> Iterator[list[Post]]:
    """Lists of `size` posts, and then of the rest."""
    remaining = iter(posts)
    while chunk := list(islice(remaining, size)):
        yield chunk


def as_name(value: object) -> str | None:
    """An author or an id as text, so that 7 and "7" are the same one."""
    if value is None or isinstance(value, str):
        return value or None
    if isinstance(value, Integral):
        return str(value)
    raise InputError(f"an author or an id must be a string or a whole number, not {value!r}")


def as_names(names: Names) -> list[str]:
    """One name or many: a lone string is never taken for its letters."""
    listed = names if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    return [name for name in map(as_name, listed) if name]


def account_key(name: str) -> str:
    """What all the ways to write one account's name share: `Ana`, `ana` and `@ana`."""
    return normalized("NFC", name).strip().lstrip("@").casefold()


def _as_moment(value: datetime | str) -> datetime | None:
    if value != value:  # pandas' NaT
        return None
    if not isinstance(value, datetime):
        try:
            value = _from_iso(value)
        except (TypeError, ValueError):
            raise InputError(f"{value!r} is not a time such as 2026-03-01T09:30:00Z") from None
    return value if value.tzinfo else value.replace(tzinfo=UTC)


def _as_spellings(tags: Iterable[str]) -> tuple[str, ...]:
    listed = tags.replace(",", " ").split() if isinstance(tags, str) else list(tags)
    if not all(isinstance(tag, str) for tag in listed):
        raise InputError(f"a post's tags must be strings, not {listed!r}")
    return tuple(filter(None, (" ".join(tag.split()).lstrip("#＃ ") for tag in listed)))
