"""Whether a packed index is safe for compiled code, which checks no bounds.

Every number that something is indexed with must be in range, and every search must end. A wrong
count or weight only makes for poor suggestions.
"""

import numpy as np

from tagsmith.jit import kernel
from tagsmith.jit.simd import WIDTH
from tagsmith.lexicon.tables import NO_ENTRY
from tagsmith.methods.blend.index.encoding import MOST_TAGS
from tagsmith.methods.blend.index.indexer import BY_TAG
from tagsmith.methods.blend.index.layout import Index, empty_index, listed
from tagsmith.methods.blend.index.links import LANE_BITS, ROWS
from tagsmith.methods.blend.index.names import GRAM_BITS, LARGEST_NUMBER
from tagsmith.methods.blend.index.packing import BY_ROW, FIXED
from tagsmith.posts.table import PostTable
from tagsmith.support.arrays import Array
from tagsmith.support.state import require

LONGEST_RUN = 10_000  # of taken slots. Chance gives some hundreds.


def checked(arrays: dict[str, Array], table: PostTable, entries: int) -> Index:
    """The index of a table that has these posts' authors, for a lexicon of so many entries."""
    rows, tags = len(table), len(table.vocabulary)
    lengths = dict.fromkeys(BY_ROW, rows) | dict.fromkeys(BY_TAG, tags)
    lengths |= {"author_profiles": len(table.author_names)}
    fields = []
    for name, empty in empty_index()._asdict().items():
        array = arrays[name]
        shape = lengths.get(name, len(empty if name in FIXED else array)), *empty.shape[1:]
        is_alike = array.dtype == empty.dtype and array.shape == shape
        require(is_alike and array.flags.c_contiguous, "index's arrays")
        fields.append(array.view(empty.dtype))  # a file doesn't say that a record is aligned
    index = Index._make(fields)

    counts = np.minimum(np.diff(table.tag_bounds), MOST_TAGS)
    require(index.totals["posts"] == rows and counts.sum() + WIDTH == len(index.post_tags), "posts")
    require((index.posts["tag_count"] == counts).all(), "posts")
    require((index.posts["first_tag"] == counts.cumsum() - counts).all(), "posts")
    letters = index.names["letters"]
    for numbers, least, stop in (
        (index.post_tags, 0, tags),
        (index.tags["first_row"], 0, rows),
        (index.tags["uses"], 0, rows + 1),
        (index.learned["code"] >> LANE_BITS, 0, tags + 1),
        (index.names["entry"], NO_ENTRY, entries),
        (index.names["first_gram"].astype(np.int64) + letters, 0, len(index.tag_grams) + 1),
        (letters, 0, 2**15),
        (index.numbered["number"], 0, LARGEST_NUMBER + 1),
        (index.by_letters, 0, tags + 1),
        (index.tag_grams, 0, 1 << GRAM_BITS),
    ):
        require(least <= numbers.min(initial=0) and numbers.max(initial=0) < stop, "tags")
    gaps = np.diff(np.flatnonzero(np.r_[True, index.by_letters == 0, True]))
    require(
        len(index.by_letters).bit_count() == 1 < len(gaps) and gaps.max() <= LONGEST_RUN, "tags"
    )
    require(len(index.terms).bit_count() == 1, "terms")
    require(_are_terms_sound(index.terms, index.postings, len(index.links), rows), "terms")
    require(_highest_code(index.links) >> LANE_BITS <= tags, "links")
    return index


@kernel
def _are_terms_sound(terms: Array, postings: Array, links: int, rows: int) -> bool:
    mask, empty, run, posted, linked = len(terms) - 1, 0, 0, 0, 0
    while empty < len(terms) and terms[empty].key:
        empty += 1
    for slot in range(empty, empty + len(terms)):
        term = terms[slot & mask]
        run, posted, linked = (run + 1) * (term.key != 0), posted + term.count, linked + term.rows
        is_found = ((slot - (term.key >> 4)) & mask < run) | (term.count == 0)
        is_listed = (term.count >= 0) & (term.start + max(term.count, 1) <= len(postings))
        is_linked = (term.rows & term.rows - 1 == 0) & (term.rows <= ROWS)
        is_linked &= term.first_row + max(term.rows, 1) <= links
        is_small = (run <= LONGEST_RUN) & (posted < len(postings)) & (linked < links)
        if not (is_found & is_listed & is_linked & is_small):
            return False
        own, is_wrong = listed(postings, term), False
        if len(own):
            is_wrong, later = own[-1] >= rows, own[1:]
            for at in range(len(later)):
                is_wrong |= later[at] <= own[at]
        if is_wrong:
            return False
    return empty < len(terms)


@kernel
def _highest_code(links: Array) -> int:
    highest = np.uint32(0)
    for row in links:
        for column in range(WIDTH):
            highest = max(highest, row.codes[column])
    return int(highest)
