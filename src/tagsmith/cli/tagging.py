"""`tag`."""

import sys
from typing import Annotated

from typer import Argument, Option

import tagsmith
from tagsmith.cli.options import (
    AsJson,
    Decay,
    Expand,
    Expansion,
    K,
    MinScore,
    Model,
    Reading,
    check_output,
    reads_posts,
)
from tagsmith.cli.output import progress_bar, show_json, tell
from tagsmith.post import Post
from tagsmith.text.wording import counted


@reads_posts
def tag(
    path: Model,
    file: Annotated[str, Argument(metavar="FILE", help="Posts to tag; - is standard input.")],
    reading: Reading,
    output: Annotated[
        str,
        Option("-o", "--output", metavar="OUT", help="The file to write; - is standard output."),
    ] = "-",
    format: Annotated[
        str | None, Option(metavar="NAME", help="jsonl, csv, tsv or parquet, if OUT doesn't say.")
    ] = None,
    k: K = 5,
    min_score: MinScore = 0.0,
    expand: Expand = 0,
    expansion: Expansion = "global",
    decay: Decay = None,
    as_json: AsJson = False,
) -> None:
    """Copy a file of posts, with suggestions added to every row."""
    from tagsmith.export import open_writer

    if output != "-":
        check_output(output, [path])
    source, blank, tagged = reading.open(file), Post(""), 0
    rows_on_screen = output == "-" and sys.stdout.isatty()
    with progress_bar(hidden=rows_on_screen) as progress, open_writer(output, format) as writer:
        model = tagsmith.Recommender.load(path)
        for batch in source.batches():
            drafts = [post or blank for post in batch.posts]
            results = model.suggest_many(
                drafts, k, min_score, expand=expand, expansion=expansion, decay=decay
            )
            tags = [[suggestion.tag for suggestion in result] for result in results]
            scores = [[round(suggestion.score, 4) for suggestion in result] for result in results]
            writer.write(batch.rows, tags, scores)
            tagged += sum(map(bool, results))
            progress("Tagging", source.progress)
    if as_json and output != "-":
        show_json({"output": output, "tagged": tagged, "file": source.report.as_dict()})
    else:
        tell(source.report.summary())
        tell(f"Suggested tags for {tagged:,} of {counted(source.report.rows, 'row')}")
