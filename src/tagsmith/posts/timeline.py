"""Where a table's rows stand in time."""

import math
import time
from array import array
from collections.abc import Sequence

import numpy as np

from tagsmith.posts.columns import extend

UNDATED_STEP = 60.0  # seconds on the clock between posts, until one comes with a date
CLOCK_SKEW = 600.0  # a date further ahead than this is wrong, and must not move "now"
BLOCK = 8192  # rows whose newest is remembered, so that finding `now` again reads few


class Timeline:
    """`clock` gives every row a place in time, in seconds.

    An undated post stands with the newest post before it; a dated one at its date less `origin`.
    """

    def __init__(self) -> None:
        self.times = array("d")  # since 1970, or NaN
        self.clock = array("d")
        self.origin = math.nan
        self.now = 0.0  # the clock of the newest living post
        self._newest: dict[int, float] = {}  # by block, for those that haven't changed since

    def extend(self, times: Sequence[float | None], is_first: bool) -> None:
        """Add rows. They are the first if no other is alive."""
        latest, clocks = time.time() + CLOCK_SKEW, []
        now, origin, has_origin = self.now, self.origin, not math.isnan(self.origin)
        for seconds in times:
            clock = now if has_origin else now + UNDATED_STEP
            if seconds and seconds <= latest:
                if not has_origin:
                    origin, has_origin = 0.0 if is_first else seconds - clock, True
                clock = seconds - origin
            if is_first or clock > now:
                now, is_first = clock, False
            clocks.append(clock)
        self.now, self.origin = now, origin
        self._newest.pop(len(self.clock) // BLOCK, None)
        extend(self.times, [seconds or math.nan for seconds in times])
        extend(self.clock, clocks)

    def remove(self, rows: Sequence[int], alive: bytearray) -> None:
        """Move `now` back, if one of these rows, which have died, was the newest."""
        for row in rows:
            self._newest.pop(row // BLOCK, None)
        if any(self.clock[row] == self.now for row in rows):
            for block in range(math.ceil(len(alive) / BLOCK)) - self._newest.keys():
                span = slice(block * BLOCK, (block + 1) * BLOCK)
                living = np.asarray(self.clock[span])[np.frombuffer(alive[span], np.bool_)]
                self._newest[block] = float(living.max(initial=-math.inf))
            if (newest := max(self._newest.values())) > -math.inf:
                self.now = newest
