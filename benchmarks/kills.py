"""Kill a server at random moments under writes, and count the acknowledged writes that are lost.

python benchmarks/kills.py [KILLS] [STORE]
"""

import os
import random
import re
import secrets
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

from tagsmith import Recommender, demo, read_posts
from tagsmith.store import Store

TOKEN = secrets.token_hex(8)
WRITERS = 3


def launch(*arguments: object) -> subprocess.Popen:
    command = [sys.executable, "-m", "tagsmith", "serve", *map(str, arguments), "--port", "0"]
    environment = os.environ | {"TAGSMITH_TOKEN": TOKEN}
    return subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True)


def client_of(server: subprocess.Popen) -> httpx.Client:
    told = []
    for line in server.stderr:
        if url := re.search(r"Serving .* at (http\S+)", line):
            headers = {"Authorization": f"Bearer {TOKEN}"}
            return httpx.Client(base_url=url[1], headers=headers, timeout=120, trust_env=False)
        told.append(line)
    raise SystemExit("the server didn't start:\n" + "".join(told))


def write_until_killed(client: httpx.Client, name: str, kept: set, erased: set) -> None:
    chance = random.Random(name)
    try:
        for number in range(2000):
            texts = [f"{name} {number} {i} #Tag{i}" for i in range(chance.randint(1, 4))]
            posts = [{"text": text, "id": text, "author": name} for text in texts]
            client.post("/v1/posts", json={"posts": posts}).raise_for_status()
            kept.update(texts)
            if chance.random() < 0.1:
                kept.remove(texts[0])  # until the answer, it may be there or not
                client.post("/v1/forget", json={"ids": texts[:1]}).raise_for_status()
                erased.add(texts[0])
            time.sleep(0.02)
    except httpx.TransportError:
        pass


def main(kills: int, location: str | None, folder: Path) -> int:
    path, chance, kept, erased = folder / "model.tagsmith", random.Random(0), set(), set()
    Recommender.train(read_posts(demo.POSTS), examples=200).save(path)
    location = location or str(folder / "store.db")
    # Training at every chance, so that kills also fall in snapshots, publishing and reloads.
    arguments, refreshes = (path, "--store", location, "--refresh", 0.003), 0
    for kill in range(kills):
        with launch(*arguments) as server, ThreadPoolExecutor(WRITERS) as pool:
            try:
                client = client_of(server)
                client.get("/healthz")
                names = (f"kill{kill}writer{writer}" for writer in range(WRITERS))
                writers = [pool.submit(write_until_killed, client, n, kept, erased) for n in names]
                time.sleep(chance.uniform(0, 15 if kill % 10 == 9 else 0.6))
            finally:
                server.kill()
            refreshes += server.stderr.read().count("Refreshed")
        for writer in writers:
            writer.result()
    with launch(*arguments) as server:
        client_of(server).get("/healthz")
        server.terminate()  # which saves what it has replayed

    print(f"{kills} kills; {len(kept):,} posts and {len(erased):,} deletions acknowledged")
    print(f"{refreshes} refreshes of the ranker along the way")
    faults = 0
    with Store(location) as store:
        for name, holder in (("store", store), ("model", Recommender.load(path))):
            texts = [post.text for post in holder.posts() if post.text.startswith("kill")]
            lost, back = len(kept.difference(texts)), len(erased.intersection(texts))
            twice = len(texts) - len(set(texts))
            print(f"{name}: {lost} lost, {back} deleted and back, {twice} held twice")
            faults += lost + back + twice
    return int(faults > 0 or not kept)


if __name__ == "__main__":
    count, store_location = [*sys.argv[1:], None, None][:2]
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(int(count or 100), store_location, Path(scratch)))
