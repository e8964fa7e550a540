"""Links from terms to tags, laid out so that sixteen are read at once.

Every tag is given one of `LANES` lanes, and a term links to one tag at most in each. So all
terms keep a tag in the same place, and summing over terms needs no lookup. A term starts with one
row of places, which all lanes share, and doubles its rows as it grows common.
"""

from typing import Any

import numpy as np

from tagsmith.jit import Float, inline, prefetch, viewed
from tagsmith.jit.simd import CODES, FLOATS, WIDTH, Vector, load, spread, store, where
from tagsmith.support.arrays import Array, Record, record

LANE_BITS = 7
LANES = 1 << LANE_BITS
ROWS = LANES // WIDTH
POSTS_A_ROW = 12  # a term needs so many before it doubles
FIRM = 1.2  # a link whose share is under so many newcomers' gives way to one
AHEAD = 10  # terms whose links are being loaded while one's are read
LANE_NUMBERS = np.arange(LANES, dtype=np.uint32).reshape(ROWS, WIDTH)

# A code is a tag's number plus one, and then its lane. An empty place is all zeros, as row 0 is.
# Shares are kept as their square roots, since sums need both and squaring is the quicker.
ROW = record(codes=CODES, weights=FLOATS, roots=FLOATS)
INPUT = record(
    slot="u4",  # its term's, in the hash table
    first_row="u4",
    row_mask="u4",
    posts="f4",
    x="f4",  # what the linear model multiplies its weights by
    rarity="f4",
    trust="f4",  # in its shares
    telling="f4",  # that, times the square of its rarity in the language at large
    step="f4",
    lasting="f4",  # what `sum_links` weighs its shares by, for the sums of these names
    centroid="f4",
    cosine="f4",
)
# The tag that leads in each lane, and its sums over a post's terms.
LEADERS = record(
    codes=CODES,
    leads=FLOATS,
    errors=FLOATS,  # its odds, and while learning its error
    linear=FLOATS,
    lasting_share=FLOATS,  # each term weighed by its rarity
    root_share=FLOATS,  # the same of square roots, so that many weak links add up
    linked=FLOATS,  # the same of ones
    best_lasting_share=FLOATS,
    telling_share=FLOATS,  # each term weighed by its rarity in the language at large
    best_telling_share=FLOATS,
    fit=FLOATS,  # the same of square roots
    centroid=FLOATS,  # of posts with both the term and the tag, weighed by rarity
    cosine=FLOATS,  # the same, with common terms counting for less
)


@inline
def code_of(tag: Any, lane: Any) -> Any:
    """Of numbers, or of arrays."""
    return tag + 1 << LANE_BITS | lane


@inline
def tag_in(code: int) -> int:
    """Negative for an empty place."""
    return int(np.int64(code) >> LANE_BITS) - 1


@inline
def place_of(code: int, rows: int) -> tuple[int, int]:
    """The row and column of a tag, among so many rows."""
    return code // WIDTH & rows - 1, code % WIDTH


@inline
def choose_leaders(links: Array, inputs: Array, by_share: float, leaders: Array) -> None:
    """Guess each lane's best tag: a leader gathers votes, until one for a rival outweighs them."""
    for row in range(ROWS):
        store(leaders[row].codes, 0, spread(np.uint32(0)))
        store(leaders[row].leads, 0, spread(np.float32(0)))
    for at, term in enumerate(inputs):
        first, mask, x = term.first_row, term.row_mask, term.x
        share, coming = (
            np.float32(by_share) * term.lasting,
            inputs[min(at + AHEAD, len(inputs) - 1)],
        )
        coming_first, coming_mask = coming.first_row, coming.row_mask
        for row in range(ROWS):
            _prefetch_row(links, coming_first + (row & coming_mask))
            own, best = links[first + (row & mask)], leaders[row]
            codes, leader, lead = load(own.codes), load(best.codes), load(best.leads)
            votes = load(own.weights) * x
            if by_share:
                votes += load(own.roots) * load(own.roots) * share
            wins = (votes > lead) & ((codes & (LANES - 1)) == load(LANE_NUMBERS[row]))
            store(best.leads, 0, where(codes == leader, lead + votes, where(wins, votes, lead)))
            store(best.codes, 0, where(wins, codes, leader))


@inline
def _prefetch_row(links: Array, row: int) -> None:
    numbers = viewed(links[row], np.float32)
    for at in range(0, len(numbers), WIDTH):
        prefetch(numbers, at)


@inline
def sum_weights(links: Array, inputs: Array, row: int, codes: Vector) -> Vector:
    """The linear model's scores for these tags, whose lanes are in this row."""
    total = spread(np.float32(0))
    for term in inputs:
        own = links[term.first_row + (row & term.row_mask)]
        total += where(load(own.codes) == codes, load(own.weights), 0) * term.x
    return total


@inline
def sum_links(links: Array, inputs: Array, row: int, out: Record) -> None:
    """Fill in the sums of the tags in `out.codes`, whose lanes are in this row."""
    codes = load(out.codes)
    linear = lasting = root = linked = best = centroid = cosine = spread(np.float32(0))
    telling = best_telling = fit = spread(np.float32(0))
    for term in inputs:
        own = links[term.first_row + (row & term.row_mask)]
        is_linked, weight = load(own.codes) == codes, term.lasting
        roots = where(is_linked, load(own.roots), 0)
        shares = roots * roots
        linear += where(is_linked, load(own.weights), 0) * term.x
        lasting += shares * weight
        centroid += shares * term.centroid
        cosine += shares * term.cosine
        root += roots * weight
        linked = where(is_linked, linked + term.rarity, linked)
        best = where(shares * term.trust > best, shares * term.trust, best)
        tells, fit = shares * term.telling, fit + roots * term.telling
        telling, best_telling = telling + tells, where(tells > best_telling, tells, best_telling)
    store(out.fit, 0, fit)
    store(out.telling_share, 0, telling)
    store(out.best_telling_share, 0, best_telling)
    store(out.linear, 0, linear)
    store(out.lasting_share, 0, lasting)
    store(out.root_share, 0, root)
    store(out.centroid, 0, centroid)
    store(out.cosine, 0, cosine)
    store(out.linked, 0, linked)
    store(out.best_lasting_share, 0, best)


@inline
def add_weights(links: Array, inputs: Array, row: int, codes: Vector, gradient: Vector) -> None:
    """One step for the weights that `sum_weights` reads."""
    for term in inputs:
        own = links[term.first_row + (row & term.row_mask)]
        change = where(load(own.codes) == codes, gradient, 0)
        store(own.weights, 0, load(own.weights) + change * term.step)


@inline
def decay_shares(links: Array, term: Record, rate: Float) -> None:
    """For one more post. The rows take turns, each decaying for all the posts since its last."""
    own = links[term.first_row + (term.count & max(term.rows, 1) - 1)]
    kept = max(np.float32(1) - rate * np.float32(term.rows), np.float32(0.5))
    store(own.roots, 0, load(own.roots) * np.sqrt(kept))


@inline
def link(totals: Record, links: Array, term: Record, code: int, share: Float, claim: Float) -> None:
    """Add to a link's share. Another tag may keep the place, if its share is above this `claim`."""
    row, column = place_of(code, max(term.rows, 1))
    own = links[term.first_row + row]
    if own.codes[column] != code:
        can_double = term.rows < ROWS and term.count >= POSTS_A_ROW * term.rows
        if not term.rows or (own.codes[column] and can_double):
            _double(totals, links, term)
            own = links[term.first_row + place_of(code, term.rows)[0]]
        held = own.roots[column] * own.roots[column]
        if held >= np.float32(FIRM) * claim:
            own.roots[column] = np.sqrt(held - share)
            return
        own.codes[column], own.weights[column], own.roots[column] = code, 0, 0
    if share:
        own.roots[column] = np.sqrt(own.roots[column] * own.roots[column] + share)


@inline
def has_link(links: Array, term: Record, code: int) -> bool:
    """Whether a term links to the tag with this code."""
    row, column = place_of(code, max(term.rows, 1))
    return bool(links[term.first_row + row].codes[column] == code)


@inline
def root_of(links: Array, term: Record, code: int) -> Float:
    """The square root of an input's share for a tag."""
    row, column = place_of(code, term.row_mask + 1)
    own = links[term.first_row + row]
    return own.roots[column] * np.float32(own.codes[column] == code)


@inline
def unlink(links: Array, term: Record, code: int) -> None:
    """Remove a link that the term has."""
    row, column = place_of(code, term.rows)
    own = links[term.first_row + row]
    own.codes[column] = own.weights[column] = own.roots[column] = 0


@inline
def clear_links(links: Array, term: Record) -> None:
    """Remove all of a term's links. It keeps its rows."""
    for own in links[term.first_row : term.first_row + term.rows]:
        store(own.codes, 0, spread(np.uint32(0)))
        store(own.weights, 0, spread(np.float32(0)))
        store(own.roots, 0, spread(np.float32(0)))


@inline
def _double(totals: Record, links: Array, term: Record) -> None:
    rows = max(2 * term.rows, 1)
    first = totals.vacant_links[rows]
    if first:
        totals.vacant_links[rows] = links[first].codes[0]
    else:
        first = np.uint32(totals.links)
        totals.links += rows
    for row in range(rows):
        old, new = links[term.first_row + row % max(term.rows, 1)], links[first + row]
        stays = (load(old.codes) & ((rows - 1) * WIDTH)) == row * WIDTH
        store(new.codes, 0, where(stays, load(old.codes), 0))
        store(new.weights, 0, where(stays, load(old.weights), 0))
        store(new.roots, 0, where(stays, load(old.roots), 0))
    if term.rows:
        links[term.first_row].codes[0] = totals.vacant_links[term.rows]
        totals.vacant_links[term.rows] = term.first_row
    term.first_row, term.rows = first, rows
