import shutil
import threading
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import pytest
import uvicorn
from postgres import postgres  # noqa: F401

from tagsmith.server.api import make_api
from tagsmith.server.guard import Access
from tagsmith.server.running import listen, url_of
from tagsmith.server.service import Service

TOKEN = "a-token-for-tests"


class Server(httpx.Client):
    """A client of a real server that runs in this process."""

    def ask(self, text, **fields):
        reply = self.post("/v1/suggest", json={"text": text, **fields})
        return reply.raise_for_status().json()["suggestions"]

    def tags(self, text, **fields):
        return [each["tag"] for each in self.ask(text, **fields) if not each["is_new"]]

    def write(self, route, **body):
        return self.post(f"/v1/{route}", json=body, headers={"Authorization": f"Bearer {TOKEN}"})

    def teach(self, text, authors=5):
        posts = [{"text": text, "author": f"a{n}", "id": f"{text} {n}"} for n in range(authors)]
        return self.write("posts", posts=posts).raise_for_status().json()

    def health(self):
        return self.get("/healthz").raise_for_status().json()


@contextmanager
def running(path, store=None, refresh=0, token=TOKEN, **access):
    service = Service(path, store, refresh)
    service.start(takes_writes=bool(token) and service.model.can_learn)
    api = make_api(service, Access(token, **access))
    server = uvicorn.Server(uvicorn.Config(api, lifespan="off", log_config=None, access_log=False))
    with listen("127.0.0.1", 0) as listener:
        client = Server(base_url=url_of(listener), timeout=60, verify=False, trust_env=False)
        client.service, client.token = service, token
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with client:
                yield client
        finally:
            server.should_exit = True
            thread.join()
            service.stop()


@pytest.fixture
def path(model_path, tmp_path):
    """A copy of the model, which a server may write to."""
    return Path(shutil.copy(model_path, tmp_path / "my.tagsmith"))


@pytest.fixture
def serving():
    return running


@pytest.fixture
def serve(path):
    with ExitStack() as stack:
        yield lambda model=path, **options: stack.enter_context(running(model, **options))


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def eventually():
    def wait(condition):
        deadline = time.monotonic() + 180
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.1)

    return wait
