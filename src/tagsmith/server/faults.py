"""The server's log, which never holds a draft or a post."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from tagsmith.errors import TagsmithError

log = logging.getLogger("tagsmith.server")


def log_fault(what: str, error: BaseException) -> None:
    """An unforeseen error's message may quote its input, so only its type and place are told."""
    frames = "".join(traceback.format_tb(error.__traceback__)).rstrip()
    log.error("%s: %s\n%s", what, type(error).__name__, frames)


class Troubles:
    """The background jobs that are failing. Each is logged as it starts and stops to."""

    def __init__(self) -> None:
        self._causes: dict[str, str] = {}

    @contextmanager
    def of(self, job: str) -> Iterator[None]:
        """An error in the block goes no further."""
        try:
            yield
        except Exception as error:
            is_foreseen = isinstance(error, TagsmithError | OSError)
            cause = str(error) if is_foreseen else type(error).__name__
            if self._causes.get(job) != cause:
                if is_foreseen:
                    log.warning("Can't %s: %s", job, cause)
                else:
                    log_fault(f"Can't {job}", error)
            self._causes[job] = cause
        else:
            self.clear(job)

    def clear(self, job: str) -> None:
        if self._causes.pop(job, None) is not None:
            log.info("Able to %s again", job)

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._causes.copy()))
