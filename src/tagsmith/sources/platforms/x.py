"""X: posts of API v1.1 and v2, of the account archive, and of snscrape.

A post's id is that of its first version, so that an edit replaces it. Its author is the username,
or the account's id where the JSON has no username.
"""

from collections.abc import Iterator
from typing import Any

from tagsmith.post import Post
from tagsmith.sources.cells import as_text
from tagsmith.sources.platforms.common import Json, LeftOut, dig, first_time, make_post, reads
from tagsmith.sources.truncation import drop_cut_tags

PROTECTED = LeftOut("from a protected account")
SUPERSEDED = LeftOut("replaced by an edit")

_SHORTEST_CUT = 110  # characters: 140, less the link that follows the cut


@reads("X reply")
def posts_in(reply: Json) -> list[Json]:
    """The posts of a v2 page or stream event, each joined with what `includes` says of it."""
    data, includes = reply.get("data") or [], reply.get("includes") or {}
    users = {user["id"]: user for user in includes.get("users", ())}
    media = {item["media_key"]: item for item in includes.get("media", ())}
    others = {post["id"]: post for post in includes.get("tweets") or includes.get("posts") or ()}

    def joined(post: Json) -> Json:
        post = dict(post)
        if post.get("author_id") in users:
            post["author"] = users[post["author_id"]]
        if keys := dig(post, "attachments", "media_keys"):
            attached = [media[key] for key in keys if key in media]
            post["attachments"] = post["attachments"] | {"media": attached}
        return post

    posts = [joined(post) for post in (data if isinstance(data, list) else [data])]
    for post in posts:
        if (reference := _reference(post)) and reference.get("id") in others:
            post["retweeted_status"] = joined(others[reference["id"]])
    return posts


@reads("X post")
def read_post(post: Json) -> Post | LeftOut:
    """One post. For v2, take it from `posts_in`, or from a file that twarc flattened."""
    original = post.get("retweeted_status") or post.get("retweetedTweet") or _reference(post)
    if is_protected(post) or is_protected(original):
        return PROTECTED
    id = post.get("id_str") or post.get("id")
    versions = _versions(post) or [id]
    if id is not None and str(id) in map(str, versions[:-1]):
        return SUPERSEDED
    # A retweet's own text is cut short.
    source = original if original and _text(original) else post
    whole = _long_form(source) or source
    text = _text(whole)
    is_repost = bool(original) or text.startswith("RT @")
    user = post.get("user") or post.get("author") or {}
    read = make_post(
        as_text(text),
        beside=_beside(source, whole),
        tags=_tags(whole),
        author=dig(user, "screen_name") or dig(user, "username") or _author_id(post, user),
        created_at=first_time(post.get("created_at"), post.get("date")),
        id=versions[0],
        lang=post.get("lang"),
        is_repost=is_repost,
    )
    may_be_cut = is_repost or source.get("truncated") is True or len(text) >= _SHORTEST_CUT
    if isinstance(read, Post) and whole is source and (may_be_cut or read.given_tags is None):
        drop_cut_tags([read])
    return read


def is_protected(post: Any) -> bool:
    return bool(dig(post, "user", "protected") or dig(post, "author", "protected"))


def _author_id(post: Json, user: Any) -> object:
    if isinstance(user, str):
        return user
    return user.get("id_str") or user.get("id") or post.get("author_id")


def _reference(post: Json) -> Json | None:
    """What a v2 retweet says of its original."""
    references = post.get("referenced_tweets") or post.get("referenced_posts") or ()
    return next((r for r in references if r["type"] in ("retweeted", "reposted")), None)


def _versions(post: Json) -> list[str] | None:
    return (
        post.get("edit_history_tweet_ids")
        or post.get("edit_history_post_ids")
        or dig(post, "edit_history", "edit_tweet_ids")
        or dig(post, "edit_info", "initial", "editTweetIds")
        or dig(post, "edit_info", "edit", "editControlInitial", "editTweetIds")
    )


def _long_form(post: Json) -> Json | None:
    forms = (post.get(name) for name in ("note_tweet", "note_post", "extended_tweet"))
    return next((form for form in forms if form and _text(form)), None)


def _text(post: Json) -> str:
    names = ("full_text", "rawContent", "text", "content")
    return next(filter(None, map(post.get, names)), "")


def _tags(post: Json) -> list[str] | None:
    """None where the JSON has no list, as when `entities` wasn't asked for."""
    listed = dig(post, "entities", "hashtags")
    listed = post.get("hashtags") if listed is None else listed
    if not isinstance(listed, list):
        return None
    return [tag if isinstance(tag, str) else tag.get("text") or tag["tag"] for tag in listed]


def _beside(post: Json, whole: Json) -> Iterator[str | None]:
    yield dig(post, "card", "title")
    for part in (post, whole):
        for link in dig(part, "entities", "urls") or ():
            yield dig(link, "title") or dig(link, "unwound", "title")
        media = dig(part, "extended_entities", "media") or dig(part, "attachments", "media")
        for item in media or part.get("media") or ():
            yield dig(item, "ext_alt_text") or dig(item, "alt_text") or dig(item, "altText")
