"""The kinds of compression that tagsmith reads and writes."""

import bz2
import gzip
import lzma
import re
from collections.abc import Callable
from typing import IO, Any, NamedTuple


class Compression(NamedTuple):
    name: str
    suffix: str
    signature: re.Pattern[bytes]
    open: Callable[..., Any]


def _open_gzip(file: IO[bytes], mode: str) -> gzip.GzipFile:
    # With no name or time in the header, the same rows give the same bytes.
    return gzip.GzipFile("", mode, compresslevel=6, fileobj=file, mtime=0)


COMPRESSIONS = (
    Compression("gzip", ".gz", re.compile(rb"\x1f\x8b"), _open_gzip),
    Compression("bzip2", ".bz2", re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P)"), bz2.open),
    Compression("xz", ".xz", re.compile(rb"\xfd7zXZ\x00"), lzma.open),
)
