import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from communities import community

from tagsmith import InputError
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
    assert "empty.csv" in first.failures[0]
    whole = contents(out)
    first.written[0].unlink()
    os.utime(parts / "part-01.jsonl", (time.time() + 9,) * 2)
    again = tag_files(model_path, [parts], out)
    assert (again.written, again.kept) == (first.written[:2], first.written[2:])
    assert contents(out) == whole
    with pytest.raises(InputError, match="another model or options"):
        tag_files(model_path, [parts], out, Tagging(k=2))
    with pytest.raises(InputError, match="mix inputs and outputs"):
        tag_files(model_path, [parts], parts / "out")


@pytest.fixture
def cluster():
    """A scheduler in this process, and two worker processes that nothing restarts."""
    from distributed import Client, LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=0, **options) as scheduler, Client(scheduler) as client:
        command = [sys.executable, "-m", "dask", "worker", scheduler.scheduler_address]
        command += ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard"]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            client.wait_for_workers(2, timeout=120)
            yield scheduler.scheduler_address, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_cluster_that_loses_a_worker_gives_what_one_process_does(model_path, cluster, tmp_path):
    address, workers = cluster
    parts, out = write_parts(tmp_path / "in", 12, 2000), tmp_path / "out"
    command = [sys.executable, "-m", "tagsmith", "tag", model_path, parts, "-o", out]
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(subprocess.run, [*command, "--cluster", address], timeout=200)
        # Both are in the middle of a file, and some files are done.
        while not job.done() and not (len(list(out.glob("*.tmp"))) == 2 and any(out.glob("p*"))):
            time.sleep(0.002)
        assert not job.done()
        workers[0].kill()
        assert job.result().returncode == 0
    tag_files(model_path, [parts], tmp_path / "alone")
    assert contents(out) == contents(tmp_path / "alone")
    assert len(contents(out)) == 12
