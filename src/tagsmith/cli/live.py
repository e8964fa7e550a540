"""`trending` and `collect`."""

import math
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import tagsmith
from tagsmith.cli.options import AsJson, Reading, reads_posts
from tagsmith.cli.output import progress_bar, show, show_json, tell
from tagsmith.errors import InputError
from tagsmith.post import Post
from tagsmith.text.wording import counted

if TYPE_CHECKING:
    from tagsmith.sources.live import Totals
    from tagsmith.trends import Trend

BARS = "▁▂▃▄▅▆▇█"
_NOT_STORES = (".csv", ".tsv", ".json", ".jsonl", ".parquet", ".xlsx", ".txt", ".tagsmith")


@reads_posts
def trending(
    reading: Reading,
    paths: Annotated[
        list[str] | None,
        Argument(metavar="[FILE...]", help="A model, or files of posts, or a store."),
    ] = None,
    k: Annotated[int, Option("-k", min=1, help="The most trends to list.")] = 10,
    at: Annotated[
        str | None,
        Option(metavar="ISO", help="The end of the 24 hours. By default, the newest post."),
    ] = None,
    platform: Annotated[
        str | None,
        Option(metavar="NAME", help="That platform's own list: bluesky, mastodon:SERVER or x."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the tags that more authors use than usual."""
    if platform and (paths or at):
        raise InputError(
            "--platform gives that platform's list as of now; it takes no file or --at"
        )
    if platform:
        return _show_trend_list(platform, k, as_json)
    if not paths:
        raise InputError("give a model, a file of posts or a store, or --platform")
    trends = _trends_of(paths, reading, k, at)
    if as_json:
        return show_json({"trends": list(map(asdict, trends))})
    if not trends:
        return tell(f"No tag is rising in the 24 hours up to {at or 'the newest post'}.")
    rows = [(t.tag, f"{t.authors:,}", f"{t.usual:,.1f}", _sparkline(t.history)) for t in trends]
    return _show_table([("tag", "authors", "usual", f"{len(trends[0].history)} days"), *rows])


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


def _trends_of(paths: list[str], reading: Reading, k: int, at: str | None) -> list["Trend"]:
    from tagsmith import trends
    from tagsmith.model_file import is_model
    from tagsmith.sources import posts_of

    moment = Post("", created_at=at).created_at
    if any(Path(path).is_file() and is_model(path) for path in paths):
        if len(paths) > 1:
            raise InputError("give one model, or only files of posts")
        return tagsmith.Recommender.load(paths[0]).trending(k, moment)
    with progress_bar() as progress:
        posts = posts_of(map(reading.open, paths), progress)
        return trends.trending(_dated(posts, moment), k, moment)


def _dated(posts: Iterable[Post], at: datetime | None) -> Iterator[Post]:
    """An undated post would pass for one of today. A day with no posts isn't a calm one."""
    undated, latest = 0, None
    for post in posts:
        if (when := post.created_at) is None:
            undated += 1
        elif at is None or when <= at:
            latest = max(latest or when, when)
            yield post
    if undated and not latest:
        raise InputError("trends need each post's time; name its column with --time-column")
    if undated:
        tell(f"Left out {counted(undated, 'post')} with no time.")
    if at and not latest:
        tell("No post is as old as --at.")
    if at and latest and at - latest >= timedelta(days=1):
        tell(f"The last post before --at is from {latest.date()}.")


def _show_trend_list(platform: str, k: int, as_json: bool) -> None:
    from tagsmith.sources.live import trend_list

    trends = trend_list(platform, k)
    if as_json:
        show_json({"trends": list(map(asdict, trends))})
    elif not trends:
        tell(f"{platform} lists no trends.")
    elif all(trend.history for trend in trends):
        rows = [(t.name, f"{t.history[-1]:,}", _sparkline(t.history)) for t in trends]
        _show_table([("tag", "authors", f"{len(trends[0].history)} days"), *rows])
    else:
        for trend in trends:
            show(trend.name)


def _sparkline(counts: Sequence[int]) -> str:
    """The lowest bar is for none at all."""
    steps, peak = len(BARS) - 1, max(*counts, 1)
    return "".join(BARS[math.ceil(steps * count / peak)] for count in counts)


def _show_table(rows: Sequence[Sequence[str]]) -> None:
    """Each row is a name, numbers, and a picture."""
    from rich.cells import cell_len, set_cell_size

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for name, *numbers, picture in rows:
        aligned = map(str.rjust, numbers, widths[1:])
        show("  ".join([set_cell_size(name, widths[0]), *aligned, picture]))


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
