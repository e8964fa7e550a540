"""`learn` and `forget`, and how a command changes a model file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Option

import tagsmith
from tagsmith.atomic import sweep
from tagsmith.cli.options import AsJson, Files, Model, Reading, reads_posts
from tagsmith.cli.output import progress_bar, show, show_json
from tagsmith.cli.training import report_learning
from tagsmith.errors import InputError, ModelFileError
from tagsmith.text.wording import counted


@reads_posts
def learn(path: Model, files: Files, reading: Reading, as_json: AsJson = False) -> None:
    """Add posts to a model."""
    from tagsmith.sources import posts_of

    sources = [reading.open(file) for file in files]
    with progress_bar() as progress, editing(path) as model:
        # Exports often list the newest first, and "recent" means learned last.
        posts = list(posts_of(sources, progress))
        if all(post.created_at for post in posts):
            posts.sort(key=lambda post: post.created_at or 0)
        progress("Learning posts", None)
        tally = model.learn(posts)
    report_learning(sources, tally, model, path, as_json)


def forget(
    path: Model,
    ids: Annotated[list[str] | None, Option("--id", metavar="ID", help="A post's id.")] = None,
    authors: Annotated[
        list[str] | None, Option("--author", metavar="NAME", help="Every post by this author.")
    ] = None,
    refit: Annotated[
        bool, Option("--refit", help="Also train afresh, so that no weight keeps a trace.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Remove posts or authors from a model. Flags may be repeated."""
    from tagsmith.model_file import note_for_server
    from tagsmith.sources.selection import account_meant

    if not (ids or authors or refit):
        raise InputError("say what to forget, with --id or --author")
    with progress_bar() as progress, editing(path) as model:
        known = model.authors()
        authors = [account_meant(name, known) for name in authors or ()]
        count = model.forget(ids or (), authors)
        note_for_server(model.notes, authors=authors)
        if refit:
            model.refit(progress)
    if as_json:
        show_json({"forgotten": count, "posts": model.post_count, "tags": model.tag_count})
    else:
        show(f"Forgot {counted(count, 'post')}; {path} holds {model.post_count:,}")


@contextmanager
def editing(path: Path) -> Iterator["tagsmith.Recommender"]:
    """Load, then save if all went well. Commands take turns, so none undoes another's change."""
    from tagsmith.model_file import editing_lock

    if not path.is_file():
        raise ModelFileError(f"can't open the model {path}: there is no such file")
    with editing_lock(path):
        model = tagsmith.Recommender.load(path)
        yield model
        sweep(path)
        model.save(path)
