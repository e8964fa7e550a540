import json
import os
import signal
import subprocess
import sys
import time

import pytest
from communities import community

from tagsmith import InputError, ModelFileError, Recommender
from tagsmith.tagging import Tagging, tag_files


def write_parts(folder, files, rows):
    folder.mkdir()
    for n in range(files):
        lines = (json.dumps({"text": post.text.split(" #")[0]}) for post in community(rows, n))
        (folder / f"part-{n:02}.jsonl").write_text("\n".join(lines))
    (folder / "_SUCCESS").touch()
    return folder


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name[:4] != ".job"}


def test_a_job_resumes_and_goes_on_past_a_bad_file(model_path, tmp_path):
    parts, out = write_parts(tmp_path / "in", 3, 10), tmp_path / "out"
    (parts / "empty.csv").touch()
    first = tag_files(model_path, [parts], out)
    assert (len(first.written), first.rows, len(first.failures)) == (3, 30, 1)
    assert "empty.csv" in str(first.failures[0])
    whole = contents(out)
    first.written[0].unlink()
    with (parts / "part-01.jsonl").open("a") as file:
        file.write("\n")
    os.utime(parts / "part-01.jsonl", (0, 0))  # as if an older file had been moved there
    os.utime(parts / "part-02.jsonl", (time.time() + 9,) * 2)
    again = tag_files(model_path, [parts], out)
    assert (again.written, again.kept) == (first.written[:2], first.written[2:])
    assert contents(out) == whole
    with pytest.raises(InputError, match="another model or options"):
        tag_files(model_path, [parts], out, Tagging(k=2))
    with pytest.raises(InputError, match="mix inputs and outputs"):
        tag_files(model_path, [parts], parts / "out")


def test_a_folder_belongs_to_a_models_content(model_path, tmp_path):
    parts, out, other = write_parts(tmp_path / "in", 1, 2), tmp_path / "out", tmp_path / "other"
    first = tag_files(model_path, [parts], out)
    other.write_bytes(model_path.read_bytes())
    assert tag_files(other, [parts], out).kept == first.written
    model = Recommender.load(model_path)
    model.block("Birding")
    model.save(other)
    with pytest.raises(InputError, match="another model"):
        tag_files(other, [parts], out)
    (cut := tmp_path / "cut").write_bytes(model_path.read_bytes()[:-30])
    with pytest.raises(ModelFileError, match="damaged"):
        tag_files(cut, [parts], out)


def test_a_folder_is_split_into_the_files_that_reading_it_would_open(model_path, tmp_path):
    parts = write_parts(tmp_path / "in", 1, 2)
    write_parts(parts / ".ipynb_checkpoints", 1, 2)
    (parts / "README.md").write_text("About these posts")
    (parts / "_late.csv").write_text("text,visibility\ntea,public\nsecret,direct\n")
    outcome = tag_files(model_path, [parts], tmp_path / "out")
    assert [path.name[:5] for path in outcome.written] == ["_late", "part-"]
    [note] = outcome.notes
    assert note.endswith("1 left out: direct (line 3)")


def test_a_whole_folder_is_tagged_again_when_a_file_in_it_changes(model_path, tmp_path):
    parts, out = write_parts(tmp_path / "in", 1, 2), tmp_path / "out"
    (parts / "more.txt").write_text("a heron")
    [output] = tag_files(model_path, [parts], out).written
    assert tag_files(model_path, [parts], out).kept == [output]
    (parts / "more.txt").write_text("a crane")
    os.utime(parts / "more.txt", (0, 0))
    assert tag_files(model_path, [parts], out).written == [output]


def test_a_slip_is_refused_once_and_before_anything_is_written(model_path, tmp_path):
    parts, out = write_parts(tmp_path / "in", 2, 2), tmp_path / "out"
    with pytest.raises(InputError, match="name a folder"):
        tag_files(model_path, [parts], tmp_path / "all.csv")
    with pytest.raises(ModelFileError, match="not a tagsmith model"):
        tag_files(parts / "part-00.jsonl", [parts], out)
    with pytest.raises(InputError, match=r"^postgresql://127.0.0.1/posts is no file"):
        tag_files(model_path, ["postgresql://ana:secret@127.0.0.1/posts"], out)
    assert list(tmp_path.iterdir()) == [parts]


# Whichever worker first writes rows, before the output is whole, dies as in a power cut.
DYING = """
import os, signal
from tagsmith.export.json_lines import JsonLines

def add(*arguments, whole=JsonLines.add):
    whole(*arguments)
    try:
        os.mkdir("died")
    except FileExistsError:
        return
    os.kill(os.getpid(), signal.SIGKILL)

JsonLines.add = add
"""


@pytest.fixture
def cluster(tmp_path):
    """A scheduler in this process, and two worker processes that nothing restarts."""
    from distributed import Client, LocalCluster

    (tmp_path / "dying.py").write_text(DYING)
    options = {"host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=0, **options) as scheduler, Client(scheduler) as client:
        command = [sys.executable, "-m", "dask", "worker", scheduler.scheduler_address]
        command += ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard"]
        command += ["--preload", tmp_path / "dying.py"]
        workers = [
            subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) for _ in range(2)
        ]
        try:
            client.wait_for_workers(2, timeout=300)
            yield scheduler.scheduler_address, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_cluster_that_loses_a_worker_gives_what_one_process_does(model_path, cluster, tmp_path):
    address, workers = cluster
    parts, out = write_parts(tmp_path / "in", 6, 50), tmp_path / "out"
    tag_files(model_path, [parts], tmp_path / "alone")  # first, so that no worker has to compile
    command = [sys.executable, "-m", "tagsmith", "tag", model_path, parts, "-o", out]
    subprocess.run([*command, "--cluster", address], check=True, timeout=300)
    assert {worker.poll() for worker in workers} == {None, -signal.SIGKILL}
    assert contents(out) == contents(tmp_path / "alone")
    assert len(contents(out)) == 6
