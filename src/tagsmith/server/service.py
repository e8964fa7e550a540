"""The model in service, and the threads that keep it up to date.

A write only appends to the log. The model changes by reading the log, here as on every other
server, so what it suggests never rests on anything that a crash could lose.
"""

import threading
import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from tagsmith.events import Event
from tagsmith.recommender import Recommender
from tagsmith.server.faults import Troubles, log
from tagsmith.server.refreshing import Refresher
from tagsmith.server.replica import Replica
from tagsmith.store import Note, Receipt, Store, StoreError
from tagsmith.text.wording import counted

POLL = 0.1  # seconds between looks at the log, for what others wrote
RETRY = 1.0  # and after a failure
LEARNING_WAIT = 1.0  # a write is acknowledged when it is learned, or after this long
SNAPSHOT_EVERY = 300.0
READ_STORE = "read the store"


class Service:
    def __init__(self, path: Path, location: str | None, refresh_every: float) -> None:
        """With no location, the store is a file beside the model."""
        self._expects_store, location = bool(location), location or f"{path}.db"
        self.store = Store(location)
        self.replica = Replica(path, self.store)
        self.troubles = Troubles()
        self.stopping = threading.Event()
        self._refresher = Refresher(path, location, refresh_every)
        self._changing = threading.Lock()  # the replica, or which one it is
        self._written = threading.Event()
        self._learned = threading.Condition()
        self._saved_at = time.monotonic()
        self._threads: list[threading.Thread] = []
        self._takes_writes = False

    @property
    def model(self) -> Recommender:
        return self.replica.model

    def start(self, takes_writes: bool) -> None:
        """Returns once the log is replayed, or has proved out of reach."""
        self._takes_writes = takes_writes
        if self.store.is_file:  # which, unlike a database server, won't come right by waiting
            self._open_store()
        self._catch_up(adopt=True)
        # From the start, so that commands know to leave word of their changes.
        if self.model.can_learn and takes_writes and "served" not in self.model.notes:
            self._save()
        self.replica.warm_up()
        self.run(self._learn)
        self.run(self._keep)

    def run(self, job: Callable[[], None]) -> None:
        """In the background. The job must end soon after `stopping` is set."""
        self._threads.append(threading.Thread(target=job, daemon=True))
        self._threads[-1].start()

    def stop(self, patience: float = 10.0) -> None:
        self.stopping.set()
        self.wake()
        deadline = time.monotonic() + patience
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))
        self._refresher.stop()
        if not self._changing.locked():  # or the database hangs; the log has it all in any case
            self._catch_up()
            if self.replica.is_outdated:
                self._reload()
            if not self.replica.is_saved:
                self._save()
        self.store.close()

    def write(self, events: Sequence[Event | Note]) -> Receipt:
        receipt = self.store.append(events, now=datetime.now(UTC))
        self.wake()
        with self._learned:
            self._learned.wait_for(lambda: self.replica.position >= receipt.position, LEARNING_WAIT)
        return receipt

    def wake(self) -> None:
        """Read the log now."""
        self._written.set()

    def status(self) -> dict[str, Any]:
        failing, replica = list(self.troubles), self.replica
        return {
            "status": "degraded" if failing else "ok",
            "failing": failing,
            "method": replica.model.method,
            "posts": replica.model.post_count,
            "tags": replica.model.tag_count,
            "position": replica.position,
            "trained_on": replica.mark.trained_on,
        }

    def _open_store(self) -> None:
        if self._takes_writes:
            self.store.create()
        elif not self.store.exists() and self._expects_store:
            raise StoreError(f"there is no store at {self.store.name}")

    def _learn(self) -> None:
        while not self.stopping.is_set():
            self._written.clear()
            self._catch_up()
            self._written.wait(RETRY if READ_STORE in self.troubles else POLL)

    def _catch_up(self, adopt: bool = False) -> None:
        with self._changing, self.troubles.of(READ_STORE):
            self._open_store()
            self.replica.catch_up(adopt)
        with self._learned:
            self._learned.notify_all()

    def _keep(self) -> None:
        """The slow jobs: new weights, a changed model file, snapshots and training."""
        while not self.stopping.wait(RETRY if any(self.troubles) else 2 * POLL):
            if self._refresher.has_ended():
                with self.troubles.of("refresh the ranker"):
                    self._refresher.collect()
            if READ_STORE in self.troubles:
                continue
            if self.replica.is_outdated:
                self._reload()
                continue
            must_train = self.replica.position > 0 and self._refresher.is_due(self.replica.mark)
            is_time = time.monotonic() > self._saved_at + SNAPSHOT_EVERY
            if (must_train or is_time) and not self.replica.is_saved:
                self._save()
            if must_train and self.model.post_count:
                with self.troubles.of("start training"):
                    self._refresher.start()

    def _reload(self) -> None:
        """The old replica suggests and learns until its successor has caught up."""
        with self.troubles.of("reload the model"):
            old, successor = self.replica, Replica(self.replica.path, self.store)
            successor.catch_up(adopt=True)
            if old.has_missed_weights:
                self._refresher.count_as_done()
            # Now: later weights erase these, and commands leave word only in a bookmarked file.
            is_new = old.has_missed_weights or "served" not in successor.model.notes
            if is_new and not successor.is_saved:
                with self.troubles.of("save the model"):
                    successor.save()
            successor.warm_up()
            with self._changing:
                successor.catch_up()
                self.replica = successor
            what = "Refreshed the ranker" if old.has_missed_weights else "Reloaded the model"
            log.info("%s: %s", what, counted(successor.model.post_count, "post"))

    def _save(self) -> None:
        self._saved_at = time.monotonic()
        with self.troubles.of("save the model"), self._changing:
            self.replica.save()
