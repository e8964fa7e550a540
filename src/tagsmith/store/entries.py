"""What the log holds, and the JSON that stands for it."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from tagsmith.events import Deletion, Event
from tagsmith.post import Post

# "forgotten" is a post that was deleted before; "noted" is whatever isn't a post.
Outcome = Literal["new", "edit", "repeat", "forgotten", "noted"]


@dataclass(frozen=True)
class Note:
    """What servers tell each other through the log. It holds no post's text."""

    topic: str
    values: dict[str, Any] = field(default_factory=dict)
    data: bytes | None = field(default=None, repr=False)  # erases earlier data on its topic


class Entry(NamedTuple):
    position: int
    event: Event | Note


@dataclass
class Receipt:
    position: int  # the end of the log after the append
    outcomes: list[Outcome] = field(default_factory=list)  # one for each event
    erased: int = 0  # posts that the deletions removed


def as_json(value: object) -> str:
    """Neither database takes half a surrogate pair, so those become JSON's escapes."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.encode("utf-8", "backslashreplace").decode()


def post_json(post: Post) -> str:
    fields = {
        "text": post.text,
        "author": post.author,
        "created_at": post.created_at and post.created_at.isoformat(),
        "id": post.id,
        "lang": post.lang,
        "is_repost": bool(post.is_repost) or None,
        "tags": post.given_tags,
    }
    return as_json({name: value for name, value in fields.items() if value is not None})


def event_of(kind: str, body: str) -> Event | Note:
    values = json.loads(body)
    if kind == "post":
        return Post(**values)
    if kind == "deletion":
        return Deletion(tuple(values["ids"]), tuple(values["authors"]))
    return Note(kind, values)
