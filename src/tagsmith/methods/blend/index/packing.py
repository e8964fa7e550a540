"""The index as a file holds it: with no room to spare, and no trace of what was removed.

Compiled code reads a packed index as it does any other, but only an unpacked one can change.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

import numpy as np

from tagsmith.jit import kernel
from tagsmith.jit.simd import WIDTH
from tagsmith.methods.blend.index.encoding import MOST_TERMS
from tagsmith.methods.blend.index.indexer import BY_TAG, FULLEST, LINKS_A_POST
from tagsmith.methods.blend.index.layout import Index, listed, tags_of
from tagsmith.methods.blend.index.letters import letter_table
from tagsmith.methods.blend.index.links import LANES, ROW, code_of, tag_in
from tagsmith.methods.blend.index.postings import rehash
from tagsmith.methods.blend.index.terms import (
    AUTHOR,
    KIND_MASK,
    ROOMS,
    TAG,
    TERM,
    USE,
    key_of,
    use_key,
)
from tagsmith.posts.saved import GONE, Renumbering
from tagsmith.support.arrays import Array, aligned_zeros, grown, runs
from tagsmith.support.state import Pieces, State, in_pieces

BY_ROW = ("posts", "inverse_lengths", "days")
GROWING = (*BY_ROW, *BY_TAG, "post_tags", "author_profiles", "tag_grams")  # beside the terms' own
FIXED = tuple(
    name
    for name in Index._fields
    if name not in (*GROWING, "terms", "postings", "links", "by_letters")
)


def pack(index: Index, new: Renumbering) -> State:
    """Each of its fields. The largest come in pieces, for which it must stay as it is."""
    packed = State({name: _rows_of(getattr(index, name)) for name in FIXED})
    _pack_posts(index, new, packed)
    _pack_tags(index, new, packed.arrays)
    is_used = index.tags["uses"][: len(new.tags)] > 0
    _pack_terms(index, new._replace(tags=np.where(is_used, new.tags, GONE)), packed)
    return packed


def unpacked(index: Index) -> Index:
    """A copy with room to grow. Untouched room costs nothing, and spares `learn` a long copy."""
    arrays = {name: grown(getattr(index, name), len(getattr(index, name)) + 1) for name in GROWING}
    arrays |= {name: _rows_of(getattr(index, name)) for name in (*FIXED, "by_letters")}
    old = _rows_of(index.terms, np.flatnonzero(index.terms["count"]))
    terms = _rows_of(old)
    terms["room"] = ROOMS.searchsorted(terms["count"])
    sizes = ROOMS[terms["room"]]
    postings, links = _lay_out(terms, sizes, arrays["totals"])
    arrays["totals"]["post_tags"] = len(index.post_tags) - WIDTH
    arrays["terms"] = _hashed(terms)
    arrays["postings"] = aligned_zeros((2 * postings,), np.uint32)
    arrays["links"] = aligned_zeros((2 * (links + LINKS_A_POST),), ROW)
    rows, tags = (np.arange(len(each), dtype=np.int32) for each in (index.posts, index.tags))
    same = Renumbering(rows, tags, rows[:0], 0)
    _copy_lists(index.postings, old, _starts(sizes), same, arrays["postings"][1:])
    _copy_links(index.links, old, _starts(terms["rows"]), same, arrays["links"][1:])
    return Index(**arrays)


def old_numbers(new: Array) -> Array:
    """Of the things that are not `GONE`, in their new order."""
    kept = np.flatnonzero(new != GONE)
    return kept[np.argsort(new[kept])]


def _pack_posts(index: Index, new: Renumbering, packed: State) -> None:
    """And their authors."""
    rows, authors = (np.flatnonzero(n != GONE).astype(np.int32) for n in (new.rows, new.authors))
    counts = index.posts["tag_count"][rows]
    first_tags = _starts(counts).astype(np.uint32)

    def posts_in(some: Array) -> Array:
        posts = _rows_of(index.posts, some)
        posts["first_tag"], posts["author"] = (
            first_tags[new.rows[some]],
            new.authors[posts["author"]],
        )
        return posts

    def tags_in(some: Array) -> Array:
        cells = runs(index.posts["first_tag"][some], index.posts["tag_count"][some])
        return new.tags[index.post_tags[cells]].clip(0).view(np.uint32)

    for name in BY_ROW:
        pick = posts_in if name == "posts" else partial(_rows_of, getattr(index, name))
        packed.pieces[name] = Pieces.of(rows, pick)
    cells = chain(map(tags_in, in_pieces(rows)), [np.zeros(WIDTH, np.uint32)])
    packed.pieces["post_tags"] = Pieces(index.post_tags.dtype, (int(counts.sum()) + WIDTH,), cells)
    packed.arrays["author_profiles"] = profiles = np.zeros((new.author_count, WIDTH), np.float32)
    profiles[new.authors[authors]] = index.author_profiles[authors]


def _pack_tags(index: Index, new: Renumbering, arrays: dict[str, Array]) -> None:
    tags = old_numbers(new.tags)
    arrays |= {name: _rows_of(getattr(index, name), tags) for name in BY_TAG}
    counts, names, learned = arrays["tags"], arrays["names"], arrays["learned"]
    arrays["tag_grams"] = index.tag_grams[runs(names["first_gram"], names["letters"])]
    names["first_gram"] = _starts(names["letters"])
    counts["first_row"] = new.rows[counts["first_row"]].clip(0)
    learned["code"] = code_of(np.arange(len(tags)), learned["code"] % LANES)
    is_unused = counts["uses"] == 0  # posts have it only past their `MOST_TAGS`
    for name in set(BY_TAG) - {"names", "numbered"}:
        arrays[name].view(np.uint8).reshape(len(tags), -1)[is_unused] = 0
    arrays["tag_filter"] = np.zeros_like(index.tag_filter)
    arrays["by_letters"] = letter_table(names, arrays["tag_filter"])


def _pack_terms(index: Index, new: Renumbering, packed: State) -> None:
    slots = np.flatnonzero(index.terms["count"]).astype(np.uint32)
    terms = _rows_of(index.terms, slots)
    _renumber_terms(index.postings, index.posts, index.post_tags, new, terms)
    if not terms["count"].all():
        slots, terms = (_rows_of(each, np.flatnonzero(terms["count"])) for each in (slots, terms))
    terms["room"] = 0
    postings, links = _lay_out(terms, terms["count"], packed.arrays["totals"])

    def copied(source: Array, field: str, copy: Callable[..., None]) -> Iterator[Array]:
        yield np.zeros(1, source.dtype)
        for some, sizes in zip(in_pieces(slots), in_pieces(terms[field]), strict=True):
            piece = np.zeros(sizes.sum(dtype=np.int64), source.dtype)
            copy(source, _rows_of(index.terms, some), _starts(sizes), new, piece)
            yield piece

    lists = copied(index.postings, "count", _copy_lists)
    packed.pieces["terms"] = Pieces(TERM, (_slots_for(terms),), map(_hashed, [terms]))
    packed.pieces["postings"] = Pieces(index.postings.dtype, (postings,), lists)
    packed.pieces["links"] = Pieces(ROW, (links,), copied(index.links, "rows", _copy_links))


def _rows_of(array: Array, rows: Array | None = None) -> Array:
    """A copy, of all by default. Indexing would fill the gaps in records from stale memory."""
    return array.take(np.arange(len(array)) if rows is None else rows, axis=0)


def _starts(sizes: Array) -> Array:
    return sizes.cumsum(dtype=np.int64) - sizes


def _lay_out(terms: Array, sizes: Array, totals: Array) -> tuple[int, int]:
    """Place lists of these sizes, and links, after a 0 that means none. Return where they end."""
    terms["start"] = 1 + _starts(sizes)
    terms["first_row"] = (1 + _starts(terms["rows"])) * (terms["rows"] > 0)
    ends = 1 + int(sizes.sum(dtype=np.int64)), 1 + int(terms["rows"].sum(dtype=np.int64))
    totals["terms"], totals["postings"], totals["links"] = len(terms), *ends
    totals["wanted_postings"] = totals["vacant_postings"] = totals["vacant_links"] = 0
    return ends


def _slots_for(terms: Array) -> int:
    return 1 << int((len(terms) + 2 * MOST_TERMS) / FULLEST).bit_length()


def _hashed(terms: Array) -> Array:
    table = np.zeros(_slots_for(terms), TERM)
    rehash(terms, table)
    return table


@kernel
def _renumber_terms(
    postings: Array, posts: Array, post_tags: Array, new: Renumbering, terms: Array
) -> None:
    """Count what is left of each list. A key made of numbers finds them in its first post."""
    for term in terms:
        key, rows, count = term.key, listed(postings, term), 0
        kind = key & KIND_MASK
        for row in rows:
            count += new.rows[row] != GONE
        term.count = count
        if kind in (AUTHOR, TAG, USE):
            post = posts[rows[0]]
            author = new.authors[max(post.author, 0)]
            if kind == AUTHOR:
                term.key = key_of(AUTHOR, author)
            for tag in tags_of(post_tags, post):
                if key == key_of(TAG, tag):
                    term.key = key_of(TAG, new.tags[tag])
                elif key == use_key(post.author, tag):
                    term.key = use_key(author, new.tags[tag])


@kernel
def _copy_lists(postings: Array, terms: Array, starts: Array, new: Renumbering, out: Array) -> None:
    for i, term in enumerate(terms):
        at = starts[i]
        for row in listed(postings, term):
            if new.rows[row] != GONE:
                out[at] = new.rows[row]
                at += 1


@kernel
def _copy_links(links: Array, terms: Array, starts: Array, new: Renumbering, out: Array) -> None:
    for i, term in enumerate(terms):
        for row in range(term.rows):
            old, own = links[term.first_row + row], out[starts[i] + row]
            for column in range(WIDTH):
                code = old.codes[column]
                tag = new.tags[max(tag_in(code), 0)]
                is_kept = (code >= LANES) & (tag != GONE)
                own.codes[column] = code_of(tag, code % LANES) * is_kept
                own.weights[column] = old.weights[column] if is_kept else np.float32(0)
                own.roots[column] = old.roots[column] if is_kept else np.float32(0)
