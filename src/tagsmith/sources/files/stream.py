"""The bytes of a file or a pipe, decompressed, with their beginning open to view."""

import io
import lzma
import os
import stat
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any

from tagsmith.errors import InputError
from tagsmith.sources.compression import COMPRESSIONS

HEAD_BYTES = 200_000


class Previewed(io.RawIOBase):
    """A stream whose first bytes can be looked at and still be read, though a pipe can't seek."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.head = stream.read(HEAD_BYTES)
        self.position = 0
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = len(buffer)
        data = self.head[self.position : self.position + size] or self._stream.read(size)
        buffer[: len(data)] = data
        self.position += len(data)
        return len(data)


class Stream:
    """An open input: `content` is what it holds once decompressed."""

    def __init__(self, file: IO[bytes], size: int | None, closing: ExitStack) -> None:
        self.file = file
        self.size = size  # None for a pipe
        self.content = self._stored = Previewed(file)
        self.compression = None
        self.fraction: float | None = None  # set by a format that doesn't read front to back
        for kind in COMPRESSIONS:
            if kind.signature.match(self._stored.head):
                self.compression = kind.name
                self.content = Previewed(closing.enter_context(kind.open(self._stored, "rb")))

    @property
    def progress(self) -> float | None:
        if not self.size:
            return None
        return min(self._stored.position / self.size, 1) if self.fraction is None else self.fraction


@contextmanager
def open_stream(path: str) -> Iterator[Stream]:
    """Open a file, or standard input for "-". A failure to read it becomes an InputError."""
    try:
        with ExitStack() as closing:
            if path == "-":
                yield Stream(sys.stdin.buffer, None, closing)
            else:
                file = closing.enter_context(open(path, "rb"))  # noqa: PTH123
                status = os.fstat(file.fileno())
                yield Stream(
                    file, status.st_size if stat.S_ISREG(status.st_mode) else None, closing
                )
    except EOFError:
        raise InputError("the compressed file is truncated") from None
    except (OSError, UnicodeError, zlib.error, lzma.LZMAError) as error:
        reason = getattr(error, "strerror", None) or f"the file is damaged ({error})"
        raise InputError(reason) from None
