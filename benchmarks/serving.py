"""Load a server on loopback with wrk, while it learns. Then watch its memory at a model's bound.

python benchmarks/serving.py TRAIN TEST [--model FILE] [--seconds N] [--only load|fresh|memory]
"""

import argparse
import json
import re
import shutil
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path

from kills import client_of, launch

from tagsmith import Recommender, read_posts
from tagsmith.text.hashtags import without_hashtags

CONNECTIONS, POSTS_A_SECOND, BOUND = 16, 200, 20_000
SCRIPT = """
local requests, at = {}, 0
function init(arguments)
  if not arguments[1] then requests[1] = wrk.format() return end
  for line in io.lines(arguments[1]) do
    requests[#requests + 1] = wrk.format("POST", nil, {["Content-Type"] = "application/json"}, line)
  end
end
function request() at = at % #requests + 1 return requests[at] end
function done(all, latency)
  local e = all.errors
  print("RESULT", all.requests, all.duration, latency:percentile(50), latency:percentile(99),
        e.connect + e.read + e.write + e.status + e.timeout)
end
"""


@contextmanager
def serving(model, folder, *flags):
    """A copy of the model, with a new store."""
    path = shutil.copy(model, tempfile.mkdtemp(dir=folder))
    with launch(path, *flags) as server:
        try:
            with client_of(server) as client:
                client.get("/healthz")
                yield client
        finally:
            server.kill()


def metric(client, name):
    return float(re.search(rf"^{name} (\S+)", client.get("/metrics").text, re.MULTILINE)[1])


def as_new(posts):
    """The posts without end, each with an id of its own."""
    for id, post in enumerate(cycle(posts)):
        when = post.created_at and post.created_at.isoformat()
        yield {"text": post.text, "author": post.author, "created_at": when, "id": f"new{id}"}


def teach(client, posts, seconds, at_once):
    start = time.perf_counter()

    def send(due, batch):
        time.sleep(max(0, start + due - time.perf_counter()))
        client.post("/v1/posts", json={"posts": batch}).raise_for_status()

    dues = [n / POSTS_A_SECOND for n in range(0, seconds * POSTS_A_SECOND, at_once)]
    with ThreadPoolExecutor(32) as pool:
        list(pool.map(send, dues, [list(islice(posts, at_once)) for _ in dues]))
    return time.perf_counter() - start


def load(model, posts, seconds, folder):
    texts = without_hashtags([post.text for post in posts])
    drafts = ({"text": text, "author": p.author} for text, p in zip(texts, posts, strict=True))
    (folder / "drafts").write_text("\n".join(map(json.dumps, drafts)))
    (folder / "script.lua").write_text(SCRIPT)
    wrk = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "-s", folder / "script.lua"]
    news = as_new(posts[::-1])  # not the very drafts that are being asked about
    print(f"{'':36} requests/s  p50 ms  p99 ms  CPU ms  errors  learned/s")
    with serving(model, folder) as client, ThreadPoolExecutor(1) as pool:
        for name, route, at_once in (
            ("/healthz, an empty route", "/healthz", 0),
            ("/v1/suggest", "/v1/suggest", 0),
            ("  learning, 10 posts a request", "/v1/suggest", 10),
            ("  learning, 1 post a request", "/v1/suggest", 1),
        ):
            cpu, held = (metric(client, n) for n in ("process_cpu_seconds_total", "tagsmith_posts"))
            teaching = at_once and pool.submit(teach, client, news, seconds, at_once)
            bodies = [] if route == "/healthz" else ["--", folder / "drafts"]
            told = subprocess.check_output([*wrk, str(client.base_url.join(route)), *bodies])
            count, micros, p50, p99, errors = map(float, told.split(b"RESULT")[1].split())
            took = teaching.result() if teaching else seconds
            cpu = metric(client, "process_cpu_seconds_total") - cpu
            learned = (metric(client, "tagsmith_posts") - held) / took
            print(
                f"{name:36} {count / micros * 1e6:10,.0f} {p50 / 1e3:7.1f} {p99 / 1e3:7.1f} "
                f"{cpu / count * 1e3:7.3f} {errors:7.0f} {learned:10.0f}"
            )


def fresh(model, posts, folder, trials=50):
    """Five authors post a new tag, each with two thirds of a post's words. A draft has others."""
    texts = [text.split() for text in without_hashtags([post.text for post in posts])]
    texts, waits = [words for words in texts if len(words) >= 18], []
    with serving(model, folder) as client:
        for trial, words in enumerate(texts[:: max(len(texts) // trials, 1)][:trials]):
            tag, start = f"#Xq{trial}Zv", time.perf_counter()
            *said, draft = (
                " ".join(w for i, w in enumerate(words) if (i + n) % 6 > 1) for n in range(6)
            )
            news = [{"text": f"{text} {tag}", "author": f"new{n}"} for n, text in enumerate(said)]
            client.post("/v1/posts", json={"posts": news}).raise_for_status()
            found = client.post("/v1/suggest", json={"text": draft}).json()["suggestions"]
            if tag in [each["tag"] for each in found]:
                waits.append(time.perf_counter() - start)
    print(
        f"A new tag was in the top five for {len(waits)} of {trial + 1} similar drafts, "
        f"{max(waits) * 1e3:.0f} ms at most after its posts were sent"
    )


def memory(posts, folder, rounds=10):
    Recommender.train(posts[:BOUND], max_posts=BOUND, examples=2000).save(folder / "bounded")
    news, sizes = as_new(posts[BOUND:] or posts), []
    with serving(folder / "bounded", folder, "--refresh", 0) as client:
        for _ in range(rounds):
            for _ in range(BOUND // 1000):
                sent = client.post("/v1/posts", json={"posts": list(islice(news, 1000))}).json()
            while metric(client, "tagsmith_log_position") < sent["position"]:
                time.sleep(0.1)
            sizes.append(f"{metric(client, 'process_resident_memory_bytes') / 2**20:.0f}")
    print(f"MiB resident at a bound of {BOUND:,} posts, after each {BOUND:,} more:", *sizes)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train")
    parser.add_argument("test")
    parser.add_argument("--model", help="one trained on TRAIN already")
    parser.add_argument("--seconds", type=int, default=20, help="of each load")
    parser.add_argument("--only", choices=["load", "fresh", "memory"])
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work, later = Path(scratch), list(read_posts(given.test))
        if not given.model and given.only != "memory":
            Recommender.train(read_posts(given.train)).save(work / "model")
        if given.only in (None, "load"):
            load(given.model or work / "model", later, given.seconds, work)
        if given.only in (None, "fresh"):
            fresh(given.model or work / "model", later, work)
        if given.only in (None, "memory"):
            memory(list(read_posts(given.train)), work)
