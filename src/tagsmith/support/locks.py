"""Keeping a change whole, against other threads, signals and the garbage collector."""

import _signal as signal  # type: ignore[import-not-found]  # `signal` takes ten times as long
import gc
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

_SIGNALS = tuple(signal.valid_signals())


class ReadWriteLock:
    """Everyone enters through one turnstile, where a writer stays until it is done.

    So readers that keep overlapping can't hold a writer off. It is not re-entrant.
    """

    def __init__(self) -> None:
        self._turnstile = threading.Lock()
        self._emptied = threading.Condition(threading.Lock())
        self._readers = 0

    @contextmanager
    def reading(self) -> Iterator[None]:
        with self._turnstile, self._emptied:
            self._readers += 1
        try:
            yield
        finally:
            with self._emptied:
                self._readers -= 1
                self._emptied.notify()

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._turnstile:
            with self._emptied:
                self._emptied.wait_for(lambda: not self._readers)
            yield


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Signal handlers, Ctrl-C's among them, run when the block ends. Any of them may raise."""
    if threading.current_thread() is not threading.main_thread():  # where handlers run
        yield
        return
    handlers = zip(_SIGNALS, map(signal.getsignal, _SIGNALS), strict=True)
    usual = {number: handler for number, handler in handlers if callable(handler)}
    caught: list[tuple[int, object]] = []
    is_deferring = False

    def defer(number: int, frame: object) -> None:
        """It passes signals on outside the block, in case one came while handlers were swapped."""
        if is_deferring:
            caught.append((number, frame))
        else:
            usual[number](number, frame)

    try:
        for number in usual:
            signal.signal(number, defer)
        is_deferring = True
        yield
    finally:
        try:
            for number, handler in usual.items():
                signal.signal(number, handler)
        finally:
            is_deferring = False
        for number, frame in caught:
            usual[number](number, frame)


@contextmanager
def uncollected() -> Iterator[Callable[[], object]]:
    """For making many objects and no cycles. They would set off sweeps of the whole heap.

    It gives a way to sweep the new ones alone, which costs least while they are in the cache.
    """
    if not gc.isenabled():
        yield lambda: None
        return
    gc.disable()
    try:
        yield partial(gc.collect, 1)
    finally:
        gc.enable()
