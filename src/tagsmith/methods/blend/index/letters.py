"""Finding tags by the hash of their folded letters, which #café and #Cafe share.

The table is apart from the terms', and has a filter, so that both stay in the cache.
"""

import numpy as np

from tagsmith.jit import inline, kernel
from tagsmith.methods.blend.index.layout import FILTER_BITS, Index
from tagsmith.support.arrays import Array

SLOTS_A_TAG = 3  # at least
MOST_ALIKE = 32  # tags with the same letters. Later ones are not listed, or searches would be long.


def letter_table(names: Array, tag_filter: Array) -> Array:
    """For `Index.by_letters`. The tags are added to the filter too."""
    table = np.zeros(1 << (SLOTS_A_TAG * len(names)).bit_length(), np.uint32)
    add_letters(names, 0, table, tag_filter)
    return table


@kernel
def add_letters(names: Array, first: int, table: Array, tag_filter: Array) -> None:
    """Those of the tags from `first` on. A slot has a tag's number plus one."""
    for tag in range(first, len(names)):
        spread = _spread(names[tag].letter_hash)
        slot, bit = spread & len(table) - 1, spread & (1 << FILTER_BITS) - 1
        alike = 0
        while table[slot]:
            alike += names[table[slot] - 1].letter_hash == names[tag].letter_hash
            slot = slot + 1 & len(table) - 1
        table[slot] = (tag + 1) * (alike < MOST_ALIKE)
        tag_filter[bit >> 3] |= 1 << (bit & 7)


@inline
def may_be_tag(index: Index, letter_hash: int) -> bool:
    """False if no tag has these letters."""
    bit = _spread(letter_hash) & (1 << FILTER_BITS) - 1
    return index.tag_filter[bit >> 3] >> (bit & 7) & 1 != 0


@inline
def tags_spelled(index: Index, letter_hash: int, room: Array) -> Array:
    """Those in use that have these letters, in the start of `room`."""
    table, count = index.by_letters, 0
    slot = _spread(letter_hash) & len(table) - 1
    while table[slot] and count < len(room):
        room[count] = tag = table[slot] - 1
        count += (index.names[tag].letter_hash == letter_hash) & (index.tags[tag].uses > 0)
        slot = slot + 1 & len(table) - 1
    return room[:count]


@inline
def _spread(letter_hash: int) -> int:
    return letter_hash * 0x5851F42D4C957F2D >> 32 & 0xFFFFFFFF
