"""`tag`."""

import sys
from typing import Annotated, Literal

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
    reads_posts,
)
from tagsmith.cli.output import progress_bar, show_json, tell
from tagsmith.cli.topics import By, Sample, Shares, TopicsFile, check_outputs, save_findings
from tagsmith.errors import InputError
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
    platform: Annotated[
        str | None, Option(metavar="NAME", help="Only tags that fit on x, mastodon or bluesky.")
    ] = None,
    topics_file: TopicsFile = None,
    rule: Annotated[
        Literal["confidence", "paper"], Option(help="How suggested tags decide a topic.")
    ] = "confidence",
    min_confidence: Annotated[
        float, Option(min=0, max=1, help="Below this, the confidence rule says neutral.")
    ] = 0.05,
    by: By = None,
    shares: Shares = None,
    sample: Sample = None,
    as_json: AsJson = False,
) -> None:
    """Copy a file of posts, with suggestions added to every row, and a topic if asked."""
    from tagsmith.topics import Findings, Tagging, Topics

    if not topics_file and (by or shares or sample):
        raise InputError("--by, --shares and --sample need --topics")
    if by and not shares:
        raise InputError("--by needs --shares, the file to write the shares to")
    check_outputs([None if output == "-" else output, shares, sample], [path, topics_file])
    check_outputs([shares, sample], [file])
    topics = Topics.load(topics_file) if topics_file else None
    findings = Findings(topics, by or "week") if topics and (shares or sample) else None
    tagging = Tagging(
        k, min_score, expand, expansion, decay, platform, topics, rule, min_confidence
    )
    source, model = reading.open(file), tagsmith.Recommender.load(path)
    with progress_bar(hidden=output == "-" and sys.stdout.isatty()) as progress:
        tagged = tagging.of_file(
            model, source, output, format, findings=findings, progress=progress
        )
    if findings:
        save_findings(findings, shares, sample)
    if as_json and output != "-":
        show_json({"output": output, "tagged": tagged, "file": source.report.as_dict()})
    else:
        tell(source.report.summary())
        tell(f"Suggested tags for {tagged:,} of {counted(source.report.rows, 'row')}")
