"""Saving the whole index, so that loading need not build it again."""

import unicodedata

import numpy as np

from tagsmith.jit.decorators import CHECKSUM
from tagsmith.methods.blend.index.checking import checked
from tagsmith.methods.blend.index.indexer import Indexer
from tagsmith.methods.blend.index.packing import old_numbers, pack
from tagsmith.methods.blend.index.weights import (
    links_of,
    restore_weights,
    weights_but_links,
    weights_of,
)
from tagsmith.methods.protocol import INDEX
from tagsmith.posts.saved import renumbering_of
from tagsmith.support.state import State


def state_with_index(indexer: Indexer) -> State:
    """The links are in the index alone. Where there can be no index, it is `weights_of`."""
    if not len(indexer.table) or (new := renumbering_of(indexer.table)) is None:
        return weights_of(indexer)
    state, packed = weights_but_links(indexer, old_numbers(new.tags)), pack(indexer.index, new)
    state.arrays |= {INDEX + name: array for name, array in packed.arrays.items()}
    state.pieces |= {INDEX + name: pieces for name, pieces in packed.pieces.items()}
    state.values["built_with"] = _built_with(indexer)
    return state


def restore_index(indexer: Indexer, state: State) -> bool:
    """From either kind of state. Return whether the index is the state's, and so is packed."""
    if "built_with" not in state.values:
        restore_weights(indexer, state)
        return False
    table, tags = indexer.table, state.values["tags"]
    saved = {n.removeprefix(INDEX): a for n, a in state.arrays.items() if n.startswith(INDEX)}
    if (
        state.values["built_with"] == _built_with(indexer)
        and tags == table.vocabulary.keys
        and np.array_equal(saved["posts"]["author"], table.authors)
    ):
        indexer.take(checked(saved, table, len(indexer.lexicon.tables.entries)))
        indexer.since_profiles = int(state.values["since_profiles"])
        return True
    links = links_of(saved["terms"], saved["links"], np.arange(-1, len(tags), dtype=np.int32))
    restore_weights(indexer, State(state.arrays | links, state.values))
    return False


def _built_with(indexer: Indexer) -> str:
    """All but the table that decides which terms a post has, and how they lie."""
    lexicon, unicode = indexer.lexicon.checksum, unicodedata.unidata_version
    return f"code {CHECKSUM:08x}, lexicon {lexicon:08x}, Unicode {unicode}"
