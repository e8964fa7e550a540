"""Tags for the platforms that each row names, and posts that are ready to publish there."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

import numpy as np
import polars as pl

from tagsmith.post import Post
from tagsmith.ranking import Ranked
from tagsmith.tagging.columns import as_frame
from tagsmith.text.keys import camel_case
from tagsmith.text.platforms import PLATFORM_NAME, Platform, appended, platform_named

# Takes drafts, and a platform's name as the keyword `platform`.
Rank = Callable[..., Ranked]

_OTHER_NAMES = {"twitter": "x", "bsky": "bluesky", "ig": "instagram", "insta": "instagram"}


@lru_cache(maxsize=1024)
def platforms_in(cell: str) -> dict[str, Platform]:
    """The known platforms that a cell names, as in `X (Twitter), mastodon:5000`."""
    words = (_OTHER_NAMES.get(word, word) for word in re.findall(r"\w+(?::\d+)?", cell.casefold()))
    return {word: platform_named(word) for word in words if re.fullmatch(PLATFORM_NAME, word)}


def ranked_for_platforms(rank: Rank, drafts: Sequence[Post], cells: Sequence[str]) -> pl.DataFrame:
    """Each draft's tags, valid and within the limit on every platform that its cell names."""
    groups, parts = defaultdict[str | None, list[int]](list), []
    for n, (draft, cell) in enumerate(zip(drafts, cells, strict=True)):
        groups[_tightest(draft.text, cell)].append(n)
    for platform, places in groups.items():
        part = as_frame(rank([drafts[n] for n in places], platform=platform))
        parts.append(part.with_columns(draft=np.array(places)[part["draft"].to_numpy()]))
    found = pl.concat(parts).sort("draft", maintain_order=True)
    if all(len(platforms_in(cell)) < 2 for cell in set(cells)):
        return found
    fit: list[bool] = []
    for n, rows in groupby(found.select("draft", "tag").rows(), itemgetter(0)):
        fit += _which_fit([tag for _, tag in rows], drafts[n], cells[n])
    return found.filter(pl.Series(fit, dtype=pl.Boolean))


def finished(draft: Post, tags: list[str]) -> str:
    """The post with its confident tags."""
    hashtags = ("#" + camel_case(tag[1:].split()) if " " in tag else tag for tag in tags)
    return appended(draft.text.rstrip(), hashtags)


def notes(
    rank: Rank, drafts: Sequence[Post], cells: Sequence[str], tags: list[list[str]]
) -> list[str]:
    """For each draft: why it has no confident `tags`, and whether its limit is unknown."""
    limited = [n for n, cell in enumerate(cells) if not tags[n] and platforms_in(cell)]
    unlimited = defaultdict[int, list[str]](list)  # the confident tags, were there no platform
    if limited:
        found = as_frame(rank([drafts[n] for n in limited])).filter("is_confident")
        for place, tag in found.select("draft", "tag").rows():
            unlimited[limited[place]].append(tag)
    written = []
    for n, (draft, cell) in enumerate(zip(drafts, cells, strict=True)):
        own = [] if tags[n] else [_why_none(draft.text.rstrip(), cell, unlimited[n])]
        if cell and not platforms_in(cell):
            own.append(f"the limits of {cell} are not known")
        written.append("; ".join(own))
    return written


def _why_none(text: str, cell: str, unlimited: list[str]) -> str:
    platform = platforms_in(cell).get(_tightest(text, cell) or "")
    if platform and (left := platform.left(text)) < 0:
        return f"no room: {-left:,} over the limit of {platform.name}"
    if platform and any(map(platform.accepts, unlimited)):
        return f"no room on {platform.name}"
    return "nothing fits: no tag is likely enough"


def _tightest(text: str, cell: str) -> str | None:
    if len(platforms := platforms_in(cell)) < 2:
        return next(iter(platforms), None)
    return min(platforms, key=lambda name: platforms[name].left(text))


def _which_fit(tags: list[str], draft: Post, cell: str) -> list[bool]:
    """Of those that suit the tightest platform: whether each suits the others too."""
    if len(platforms := platforms_in(cell).values()) < 2:
        return [True] * len(tags)
    kept, typed = list[str](), len(draft.tags)
    for tag in tags:
        post, bare, count = appended(draft.text, [*kept, tag]), tag.rstrip("#"), typed + len(kept)
        if all(p.accepts(bare) and p.left(post) >= 0 and count < p.most_tags for p in platforms):
            kept.append(tag)
    return [tag in kept for tag in tags]
