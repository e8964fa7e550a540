"""The one rule for when two posts are the same, which models and stores both follow."""

import re
import struct
from collections.abc import Container, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from hashlib import blake2b
from typing import Literal, NamedTuple

from tagsmith.post import ArrivalTime, Post, RowNumber, account_key

NO_ID = 0
MOST_ALIKE = 10  # posts with one author, text and time that a new one is compared with
LAST_TIME = datetime(9999, 1, 1, tzinfo=UTC).timestamp()
OPENING = 100  # characters of a text that even a shortened repost has
REPOST = re.compile(r"RT @([^\s:]+):? ")
Outcome = Literal["new", "edit", "repeat", "forgotten"]


class Keyed(NamedTuple):
    """A post, and the hashes by which its other versions are found."""

    post: Post
    id: int  # or NO_ID
    is_numbered: bool  # the id is only a row's number
    content: int  # of its author, text and time, as it was sent
    undated: int  # the same without the time

    @property
    def has_own_id(self) -> bool:
        return self.id != NO_ID and not self.is_numbered


class Batch(NamedTuple):
    """Posts and their keys as columns, which cost far less than a `Keyed` for each."""

    posts: Sequence[Post]
    ids: Sequence[int]
    are_numbered: Sequence[bool]
    contents: Sequence[int]
    undated: Sequence[int]
    utf8: Sequence[bytes]  # of the texts
    times: Sequence[float | None]  # as `seconds_of` gives them

    @classmethod
    def of(cls, posts: Sequence[Post]) -> "Batch":
        """Work out the posts' keys."""
        utf8 = [post.text.encode("utf-8", "surrogatepass") for post in posts]
        said = utf8 if all(utf8) else [text or _tags_of(posts[at]) for at, text in enumerate(utf8)]
        hashes = b"".join(map(_hash, [_signed(post.author) for post in posts], said))
        undated = struct.unpack(f"<{len(posts)}q", hashes)
        times = [seconds_of(post.created_at) for post in posts]
        contents = [
            undated[at] if type(post.created_at) is ArrivalTime else _dated(undated[at], times[at])
            for at, post in enumerate(posts)
        ]
        ids = [NO_ID if post.id is None else digest(post.id) for post in posts]
        are_numbered = [type(post.id) is RowNumber for post in posts]
        return cls(posts, ids, are_numbered, contents, undated, utf8, times)

    def at(self, place: int) -> Keyed:
        """One post with its keys."""
        posts, ids, are_numbered, contents, undated, _, _ = self
        return Keyed(posts[place], ids[place], are_numbered[place], contents[place], undated[place])

    def keyed(self) -> list[Keyed]:
        """Each post with its keys."""
        return list(map(self.at, range(len(self.posts))))

    def only(self, places: Sequence[int]) -> "Batch":
        """The posts at these places, which ascend."""
        if len(places) == len(self.posts):
            return self
        return Batch._make([column[place] for place in places] for column in self)


class Verdict(NamedTuple):
    """What becomes of a post."""

    outcome: Outcome
    place: int | None = None  # among the held posts, of the one that it is a version of
    kept: Keyed | None = None  # in that one's stead. For a repeat, it only adds an id.


def keyed(post: Post) -> Keyed:
    """Work out one post's keys."""
    return Batch.of([post]).at(0)


def judge(new: Keyed, held: Sequence[Keyed], is_deleted: bool) -> Verdict:
    """`held` are the posts whose id or content is one of the new post's three keys."""
    by_id = (place for place, old in enumerate(held) if _shares_id(new, old))
    by_content = (place for place, old in enumerate(held) if _shares_content(new, old))
    if (place := next(by_id, None)) is None and (place := next(by_content, None)) is None:
        return Verdict("forgotten") if is_deleted else Verdict("new", kept=new)
    old = held[place]
    post, time, old_time = new.post, _stated_time(new.post), _stated_time(old.post)
    if time and old_time and time < old_time:  # an earlier version, sent again
        return Verdict("repeat", place)
    id = new if new.has_own_id or old.id == NO_ID else old
    if post.text == old.post.text and not _brings_tags(post, old.post):
        if id.id == old.id and id.is_numbered == old.is_numbered:
            return Verdict("repeat", place)
        named = old._replace(post=old.post.but(id=post.id), id=id.id, is_numbered=id.is_numbered)
        return Verdict("repeat", place, named)
    if is_deleted:
        return Verdict("forgotten")
    edit = post.but(  # it needn't say again who wrote it, or when
        author=post.author or old.post.author,
        created_at=post.created_at if time else old.post.created_at or post.created_at,
        id=id.post.id,
        lang=post.lang or old.post.lang,
    )
    return Verdict("edit", place, keyed(edit)._replace(id=id.id, is_numbered=id.is_numbered))


def tombstones_of(post: Keyed) -> set[int]:
    """What is remembered of a forgotten post, so that it is known with or without its id."""
    as_held = _dated(post.undated, seconds_of(post.post.created_at))
    if not post.has_own_id:
        return {post.content, as_held}
    # With no time to tell, the same words under another id are another post.
    by_content = (key ^ _WITHOUT_ID * (key == post.undated) for key in (post.content, as_held))
    return {*by_content, tombstone_of_id(post.id, post.post.author)}


def tombstone_of_id(id: int, author: str | None = None) -> int:
    """With no author, it holds for all."""
    return id ^ author_key(author) ^ _TOMBSTONE


def tombstones_against(new: Keyed, spellings: Sequence[str]) -> list[int]:
    """Any of these says that a post was forgotten."""
    post, released = new.post, released_identity(new.post, spellings)
    keys = [new.content, released, released ^ digest(post.author or "")]
    if new.has_own_id:
        return [*keys, tombstone_of_id(new.id), tombstone_of_id(new.id, post.author)]
    return [*keys, new.content ^ _WITHOUT_ID]


def opening_of(text: str) -> int:
    """A hash that a post shares with its reposts."""
    named = REPOST.match(text)
    return digest(text[named.end() if named else 0 :][:OPENING])


def is_among(keys: Sequence[int], tombstones: Container[int]) -> bool:
    """Whether any of the keys is."""
    return any(key in tombstones for key in keys)


def released_identity(post: Post, spellings: Sequence[str]) -> int:
    """As model format 3 and store schema 1 hashed a post. Their deletions are kept only so."""
    if post.id is not None:
        return digest(post.id)
    is_stated = post.created_at and not isinstance(post.created_at, ArrivalTime)
    seconds = post.created_at.timestamp() if post.created_at and is_stated else None
    return digest("\0".join(["", post.author or "", str(seconds), post.text, *spellings]))


@lru_cache(maxsize=100_000)
def author_key(name: str | None) -> int:
    """A hash that all spellings of a name share."""
    return digest(account_key(name or ""))


def seconds_of(time: datetime | None) -> float | None:
    """Since 1970. The calendar's ends are how programs say "unknown"."""
    return seconds if time and 0 < (seconds := time.timestamp()) < LAST_TIME else None


def digest(text: str) -> int:
    """A 64-bit hash that is the same on every machine."""
    raw = _hash(_BLANK, text.encode("utf-8", "surrogatepass"))
    return int.from_bytes(raw, "little", signed=True)


def _hash(start: blake2b, utf8: bytes) -> bytes:
    state = start.copy()  # quicker than a new one
    state.update(utf8)
    return state.digest()


_BLANK = blake2b(digest_size=8)
_TOMBSTONE, _WITHOUT_ID = digest("tombstone"), digest("without an id")


@lru_cache(maxsize=10_000)
def _signed(author: str | None) -> blake2b:
    """A hash that has begun with an author, and waits for their text."""
    state = _BLANK.copy()
    state.update(b"%d\0" % author_key(author))
    return state


def _tags_of(post: Post) -> bytes:
    """What stands for the text of a picture."""
    return " ".join(sorted(post.tags)).encode("utf-8", "surrogatepass")


def _stated_time(post: Post) -> float | None:
    return None if isinstance(post.created_at, ArrivalTime) else seconds_of(post.created_at)


def _dated(undated: int, seconds: float | None) -> int:
    return undated ^ (round(seconds * 1e6) * 0x9E3779B97F4A7C15 & 2**63 - 1 if seconds else 0)


def _shares_id(new: Keyed, old: Keyed) -> bool:
    """Nobody edits another's post, and a repost doesn't edit its original."""
    a, b = new.post, old.post
    if new.id == NO_ID or new.id != old.id or bool(a.is_repost) != bool(b.is_repost):
        return False
    if a.author and b.author and author_key(a.author) != author_key(b.author):
        return False
    if not (new.is_numbered or old.is_numbered):
        return True
    # The next file has the same numbers, so only a correction of this very row counts.
    time, is_one_own = _stated_time(a), new.has_own_id or old.has_own_id
    is_same_time = time == _stated_time(b) if time else is_one_own
    return is_same_time and _share_most_words(a.text, b.text)


def _shares_content(new: Keyed, old: Keyed) -> bool:
    a, b = new.post, old.post
    if (new.has_own_id and old.has_own_id) or bool(a.is_repost) != bool(b.is_repost):
        return False
    is_as_dated = new.undated == old.content and a.created_at == b.created_at
    if new.content != old.content and not is_as_dated:
        return False
    return not (_brings_tags(a, b) and _brings_tags(b, a))


def _brings_tags(post: Post, other: Post) -> bool:
    """Whether a post lists tags that are neither its text's nor the other's."""
    if post.given_tags is None or post.given_tags == other.given_tags:
        return False
    return set(post.tags) not in (set(other.tags), set(Post(post.text).tags))


def _share_most_words(text: str, other: str) -> bool:
    a, b = (set(re.findall(r"\w+", each.casefold())) for each in (text, other))
    return 2 * len(a & b) > max(len(a), len(b))
