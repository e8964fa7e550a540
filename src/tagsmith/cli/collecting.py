"""`collect`."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from tagsmith.cli.options import AsJson
from tagsmith.cli.output import show_json, tell
from tagsmith.errors import InputError

if TYPE_CHECKING:
    from tagsmith.sources.live import Totals

_NOT_STORES = (".csv", ".tsv", ".json", ".jsonl", ".parquet", ".xlsx", ".txt", ".tagsmith")


def collect(
    source: Annotated[
        str,
        Argument(
            metavar="SOURCE",
            help="bluesky, bluesky:author/NAME, mastodon:SERVER, mastodon:SERVER/tag/TAG or "
            "x:QUERY; or the web address of a profile, list, feed or tag.",
        ),
    ],
    output: Annotated[
        str,
        Option(
            "-o", "--output", "--store", metavar="STORE", help="A SQLite file or PostgreSQL URL."
        ),
    ],
    max_posts: Annotated[
        int | None, Option(metavar="N", min=1, help="End after N posts. X demands this.")
    ] = None,
    once: Annotated[bool, Option("--once", help="End when there is no more for now.")] = False,
    untagged: Annotated[bool, Option("--untagged", help="Keep posts with no hashtag too.")] = False,
    as_json: AsJson = False,
) -> None:
    """Add a platform's public posts to a store, until Ctrl-C. Run it again to resume."""
    from tagsmith.sources import live
    from tagsmith.store import Store, is_store

    if output == "-" or (output.lower().endswith(_NOT_STORES) and not is_store(output)):
        raise InputError("posts go into a store; give -o a name like posts.db, or a PostgreSQL URL")
    name, totals = live.check_source(source, max_posts), live.Totals()
    with Store(output) as store, _stopped_by_signal() as stop, _counter() as counter:

        def stored(so_far: "Totals") -> None:
            nonlocal totals
            counter(str(totals := so_far))

        store.create()
        tell(f"{'Resuming' if store.cursor(name) else 'Collecting'} {name}. Ctrl-C stops.")
        try:
            live.collect(
                source,
                store,
                max_posts=max_posts,
                once=once,
                untagged=untagged,
                stop=stop,
                notify=tell,
                stored=stored,
            )
        finally:
            tell(f"Stored {totals} in {store.name}.")
    if as_json:
        show_json({"source": name, **asdict(totals)})


@contextmanager
def _stopped_by_signal() -> Iterator[threading.Event]:
    """Ctrl-C is how collecting ends, so the batch in hand is stored first. Twice is at once."""
    stop, endings = threading.Event(), (signal.SIGINT, signal.SIGTERM)
    usual = {ending: signal.getsignal(ending) for ending in endings}

    def restore() -> None:
        for ending, handler in usual.items():
            signal.signal(ending, handler)

    def ask_to_stop(*_: object) -> None:
        restore()
        # From another thread, as the interrupted one may hold the event's lock.
        threading.Thread(target=stop.set).start()

    for ending in endings:
        signal.signal(ending, ask_to_stop)
    try:
        yield stop
    finally:
        restore()


@contextmanager
def _counter() -> Iterator[Callable[[str], None]]:
    """A line that keeps changing. Drawn on a terminal only."""
    from rich.console import Console

    if not sys.stderr.isatty():
        yield lambda line: None
        return
    with Console(stderr=True).status("Waiting for posts") as status:
        yield status.update
