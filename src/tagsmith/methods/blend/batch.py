"""Posts and drafts in the form that compiled code reads."""

import math
from collections.abc import Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from tagsmith.compiled import Array, record
from tagsmith.post import Post, spellings_of
from tagsmith.table import NOBODY, PostTable
from tagsmith.text.keys import has_sign, tag_key
from tagsmith.text.scanner import scan

STRANGER = -2  # an author with no post in the table
MOST_TAGS = 40  # of a post. More is stuffing, and would slow every draft that resembles it.

HEAD = record(time="f8", clock="f8", row="i4", author="i4")


class Batch(NamedTuple):
    """Post i has `tags[tag_bounds[i] : tag_bounds[i + 1]]`; a draft's are those already typed."""

    heads: Array
    tags: Array
    tag_bounds: Array
    tokens: Array
    token_bounds: Array
    letters: Array


def batch_of_rows(table: PostTable, rows: Sequence[int]) -> Batch:
    return _batch(
        [_with_its_tags(table, row) for row in rows],
        [(table.times[row], table.clock[row], row, table.authors[row]) for row in rows],
        [table.tags_of(row) for row in rows],
    )


def batch_of_drafts(table: PostTable, drafts: Sequence[Post]) -> Batch:
    heads = []
    for draft in drafts:
        time = draft.created_at.timestamp() if draft.created_at else math.nan
        author = table.author_numbers.get(draft.author, STRANGER) if draft.author else NOBODY
        heads.append((time, time - table.origin, -1, author))
    numbers = table.vocabulary.numbers
    typed = [
        [numbers[key] for key in map(tag_key, spellings) if key in numbers] if spellings else ()
        for spellings in spellings_of(drafts)
    ]
    return _batch([draft.text for draft in drafts], heads, typed)


def _batch(
    texts: list[str], heads: list[tuple[float, float, int, int]], tags: Sequence[Sequence[int]]
) -> Batch:
    tags = [own[:MOST_TAGS] for own in tags]
    return Batch(
        np.array(heads, HEAD),
        np.array(list(chain.from_iterable(tags)), np.int32),
        np.array([0, *accumulate(map(len, tags))], np.int64),
        *scan(texts),
    )


def _with_its_tags(table: PostTable, row: int) -> str:
    """Tags that came beside the text have words to teach too."""
    text = table.text(row)
    return text if has_sign(text) else " #".join([text, *table.spellings(row)])
