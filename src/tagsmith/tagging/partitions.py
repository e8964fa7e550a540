"""Tagging many files into a folder, one output for each, here or on a Dask cluster."""

import hashlib
import json
import re
import threading
import zipfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from tagsmith.errors import InputError, ModelFileError, TagsmithError
from tagsmith.export import FORMATS
from tagsmith.methods.protocol import Progress, quiet
from tagsmith.model_file import is_model
from tagsmith.recommender import Recommender
from tagsmith.sources import PostFile
from tagsmith.sources.files import markdown, wordpress
from tagsmith.sources.files.downloads import files_read_in
from tagsmith.sources.files.stream import HEAD_BYTES
from tagsmith.support.atomic import replacing, sweep
from tagsmith.support.extras import require_extra
from tagsmith.tagging.rows import Tagging

JOB = ".job.json"  # in the folder: what its outputs were made with
DIGESTS = ".job.inputs"  # and for each output, a hash of what it was made from
_TABLE = re.compile(r"\.(csv|tsv|jsonl|ndjson|parquet)(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)
_loading = threading.Lock()


@dataclass
class TaggedFolder:
    """What became of each file of a job."""

    written: list[Path] = field(default_factory=list)
    kept: list[Path] = field(default_factory=list)  # finished by an earlier run
    rows: int = 0  # of those written
    notes: list[str] = field(default_factory=list)  # on files that were not read whole
    failures: list[TagsmithError] = field(default_factory=list)


@dataclass(frozen=True)
class _Job:
    model: Path
    digest: str  # of the model
    tagging: Tagging
    reading: dict[str, Any]


def tag_files(
    model: str | Path,
    files: Iterable[str | Path],
    folder: str | Path,
    tagging: Tagging | None = None,
    *,
    format: str = "jsonl",
    cluster: str | None = None,
    progress: Progress = quiet,
    **reading: Any,
) -> TaggedFolder:
    """Tag each file that is new or has changed. Workers must see the same paths as the caller.

    `cluster` is a Dask scheduler's address, and `reading` takes the keywords of `PostFile`.
    """
    if format not in FORMATS:
        raise InputError(f"there is no format {format!r}; choose from {', '.join(FORMATS)}")
    if _TABLE.search(Path(folder).name) and not Path(folder).is_dir():
        raise InputError(f"each input gets its own output, so name a folder, not {folder}")
    model, folder, outcome = Path(model).resolve(), Path(folder).resolve(), TaggedFolder()
    job = _Job(model, _digest_of_model(model), tagging or Tagging(), reading)
    outputs = {file: folder / _output_name(file, format) for file in _partitions(files, folder)}
    folder.mkdir(0o700, exist_ok=True)
    try:
        lock = FileLock(folder / ".job.lock").acquire(timeout=0)
    except Timeout:
        raise InputError(f"another job is writing to {folder}") from None
    with lock:
        _record_job(folder, job)
        run = partial(_on_cluster, cluster) if cluster else map
        for done, part in enumerate(run(partial(_tag, job), outputs, outputs.values()), 1):
            outcome.written += part.written
            outcome.kept += part.kept
            outcome.rows += part.rows
            outcome.notes += part.notes
            outcome.failures += part.failures
            progress("Tagging files", done / len(outputs))
    return outcome


def _partitions(paths: Iterable[str | Path], output: Path) -> Iterator[Path]:
    """A folder of tables is its files. Any other, such as an account's archive, is one whole."""
    for given in paths:
        if not (path := Path(given).resolve()).exists():
            raise InputError(f"{PostFile(given).report.name} is no file or folder")
        if output.is_relative_to(path) or path.parent == output:
            raise InputError(f"{output} would mix inputs and outputs; choose another folder")
        files = list(filter(_may_hold_posts, files_read_in(path))) if path.is_dir() else []
        yield from files if files and all(_TABLE.search(each.name) for each in files) else [path]


def _may_hold_posts(file: Path) -> bool:
    """Most Markdown and XML beside tables only describes them."""
    if file.suffix.lower() not in (*markdown.SUFFIXES, ".xml"):
        return True
    with file.open("rb") as opened:
        head = opened.read(HEAD_BYTES)
    return markdown.recognises(head) or wordpress.recognises(head)


def _output_name(file: Path, format: str) -> str:
    """Files of one name, in different folders, stay apart."""
    place = hashlib.sha256(bytes(file)).hexdigest()[:10]
    return f"{_TABLE.sub('', file.name)}-{place}.{format}"


def _record_job(folder: Path, job: _Job) -> None:
    """A folder must not mix the results of two models, or of two sets of options."""
    topics = job.tagging.topics and {name: list(tags) for name, tags in job.tagging.topics.items()}
    options = vars(job.tagging) | {"topics": topics} | job.reading
    wanted = json.dumps({"model": job.digest} | options, default=str, sort_keys=True)
    has_outputs = (folder / JOB).exists() and any(folder.glob("[!.]*"))
    recorded = json.loads((folder / JOB).read_text()) if has_outputs else {}
    if not recorded.items() <= json.loads(wanted).items():
        raise InputError(f"{folder} was tagged with another model or options; choose another")
    with replacing(folder / JOB) as file:
        file.write(wanted.encode())
    (folder / DIGESTS).mkdir(exist_ok=True)


def _on_cluster(
    address: str, tag: Callable[[Path, Path], TaggedFolder], *paths: Iterable[Path]
) -> Iterator[TaggedFolder]:
    """The scheduler gives a dead worker's files to another."""
    require_extra("cluster", "a cluster")
    from distributed import Client, KilledWorker, as_completed

    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"can't reach a Dask scheduler at {address}: {error}") from None
    with client:
        files, outputs = map(list, paths)
        due = dict(zip(client.map(tag, files, outputs, pure=False), files, strict=True))
        for future in as_completed(list(due), loop=client.loop):
            try:
                yield future.result()
            except KilledWorker:
                death = TagsmithError(f"{due[future]}: one worker after another died on it")
                yield TaggedFolder(failures=[death])
            except CancelledError:
                raise InputError("the scheduler was lost; the same command resumes") from None
            future.release()  # or a worker's death would have its finished files tagged again


def _tag(job: _Job, file: Path, output: Path) -> TaggedFolder:
    record = output.parent / DIGESTS / output.name
    try:
        digest = _digest_of_posts(file)
        if output.exists() and record.exists() and record.read_text() == digest:
            return TaggedFolder(kept=[output])
        record.unlink(missing_ok=True)
        sweep(output)  # a worker may have died on it
        with _loading:
            model = _loaded(job.model, job.digest)
        source = PostFile(file, **job.reading)
        job.tagging.of_file(model, source, output)
        record.write_text(digest)
    except (TagsmithError, OSError) as error:
        return TaggedFolder(
            failures=[error if isinstance(error, TagsmithError) else InputError(error)]
        )
    report = source.report
    is_whole = report.posts == report.rows and not report.incomplete
    return TaggedFolder([output], rows=report.rows, notes=[] if is_whole else [report.summary()])


@lru_cache(1)
def _loaded(path: Path, digest: str) -> Recommender:
    """Once in each process, for all its threads."""
    model = Recommender.load(path)
    if _digest_of_model(path) != digest:
        raise InputError(f"{path} has changed since the job began")
    return model


def _digest_of_model(path: Path) -> str:
    """Of the checksums that the file lists, so that only its last page is read."""
    if not (path.is_file() and is_model(path)):  # or every file would fail on it in turn
        raise ModelFileError(f"{path} is not a tagsmith model")
    try:
        with zipfile.ZipFile(path) as archive:
            entries = [(each.filename, each.file_size, each.CRC) for each in archive.infolist()]
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise ModelFileError(f"{path} is damaged: {error}") from error
    return hashlib.sha256(json.dumps(entries).encode()).hexdigest()


def _digest_of_posts(partition: Path) -> str:
    files = files_read_in(partition) if partition.is_dir() else [partition]
    return hashlib.sha256(" ".join(map(_digest, files)).encode()).hexdigest()


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
