"""The lexicon in use. Its tables are built once, kept in the user's cache, and then only mapped."""

import math
import zlib
from bisect import bisect_left
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from tagsmith.lexicon.embeddings import embedding_files
from tagsmith.lexicon.entries import FOLDER, PLATFORMS, entries_in, shipped_entries, shipped_files
from tagsmith.lexicon.frequencies import list_files
from tagsmith.lexicon.tables import NO_ENTRY, RECORDS, Tables
from tagsmith.support.arrays import Array
from tagsmith.support.atomic import replacing
from tagsmith.support.folders import cache_folder, keep_newest
from tagsmith.support.locks import uncollected
from tagsmith.text.keys import tag_key

CACHED = 4  # builds; the others are removed


class Lexicon:
    """Entries go by number."""

    def __init__(self, tables: Tables, spellings: list[str], checksum: int) -> None:
        self.tables, self.spellings, self.checksum = tables, spellings, checksum
        self.for_platform = lru_cache(None)(self._for_platform)

    def numbers_of(self, letter_hashes: Array) -> Array:
        """Of the entries that have these letters, or `NO_ENTRY`."""
        known = self._letter_hashes
        places = known.searchsorted(letter_hashes).clip(max=len(known) - 1)
        return np.where(known[places] == letter_hashes, places, NO_ENTRY)

    def named(self, keys: Collection[str] | None, prefix: str | None) -> list[int]:
        """The entries that have one of the keys and start with the prefix, if those are given."""
        listed, start = self._sorted_keys, prefix or ""
        spans = [(key, key + "\0") for key in keys or () if key.startswith(start)]
        return [
            number
            for first, end in (spans if keys else [(start, start + "\U0010ffff")])
            for _, number in listed[bisect_left(listed, (first,)) : bisect_left(listed, (end,))]
        ]

    def _for_platform(self, name: str | None) -> Array:
        """By entry: whether it belongs to no platform, or to this one."""
        platforms = self.tables.entries["platform"]
        return (platforms < 0) | (platforms == (PLATFORMS.index(name) if name in PLATFORMS else -1))

    @cached_property
    def _letter_hashes(self) -> Array:
        return self.tables.entries["letter_hash"].copy()

    @cached_property
    def _sorted_keys(self) -> list[tuple[str, int]]:
        return sorted((tag_key(spelling), n) for n, spelling in enumerate(self.spellings))


@lru_cache(CACHED)
def load_lexicon(own: str = "") -> Lexicon:
    """The shipped one, with the entries in the text of a user's `own` file."""
    folder, checksum = cache_folder(), _checksum(own)
    path = folder and folder / f"lexicon-{checksum:08x}.bin"
    if path:
        with suppress(OSError, ValueError, EOFError):
            return Lexicon(*_mapped(path), checksum)
    from tagsmith.lexicon.building import build

    with uncollected():
        tables, spellings = build(shipped_entries() + entries_in(own, "file"))
    if path:
        with suppress(OSError):
            _save(path, [*tables, np.frombuffer("\n".join(spellings).encode(), np.uint8)])
    return Lexicon(tables, spellings, checksum)


def _checksum(own: str) -> int:
    """Of all that the tables are made from, and by."""
    code = [*sorted(FOLDER.glob("*.py")), *sorted(FOLDER.with_name("text").glob("*.py"))]
    checksum = zlib.crc32(own.encode("utf-8", "replace"))
    for path in (*shipped_files(), *code):
        checksum = zlib.crc32(path.read_bytes(), checksum)
    sizes = [path.stat().st_size for path in (*list_files(), *embedding_files())]
    return zlib.crc32(str(sizes).encode(), checksum)


def _save(path: Path, arrays: list[Array]) -> None:
    """One .npy after another, each on a cache line."""
    with replacing(path) as file:
        for array in arrays:
            np.save(file, array)
            file.write(bytes(-file.tell() % 64))
    keep_newest(path.parent, "lexicon-*.bin", CACHED)


def _mapped(path: Path) -> tuple[Tables, list[str]]:
    whole, arrays = np.memmap(path, mode="c"), []
    with path.open("rb") as file:
        for _ in range(len(Tables._fields) + 1):
            np.lib.format.read_magic(file)
            shape, _, kind = np.lib.format.read_array_header_1_0(file)
            kind = next((own for own in RECORDS if own == kind), kind)  # numba minds its alignment
            arrays.append(np.frombuffer(whole, kind, math.prod(shape), file.tell()).reshape(shape))
            file.seek(-(-(file.tell() + arrays[-1].nbytes) // 64) * 64)
    *tables, spellings = arrays
    return Tables(*tables), spellings.tobytes().decode().split("\n")
