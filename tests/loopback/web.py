"""HTTP and WebSocket servers, and the faults that any service has."""

import json
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

from websockets.sync.server import serve

HANG_UP, CUT_SHORT, SILENCE = "hang up", "cut short", "silence"


@dataclass
class Request:
    path: str
    lists: dict
    headers: dict
    body: bytes = b""

    @classmethod
    def of(cls, target, headers, body=b""):
        parts = urlsplit(target)
        headers = {name.lower(): value for name, value in headers}
        return cls(unquote(parts.path), parse_qs(parts.query), headers, body)

    def get(self, name, default=None):
        return self.lists.get(name, [default])[0]

    @property
    def token(self):
        return self.headers.get("authorization", "").removeprefix("Bearer ")


@dataclass
class Reply:
    status: int
    body: object = b""
    headers: dict = field(default_factory=dict)


class WebServer:
    """The next requests get the `faults` in turn. None among them is an ordinary answer."""

    def __init__(self):
        self.requests, self.faults, self._closing = [], deque(), threading.Event()
        server = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                with suppress(ConnectionError):
                    server._handle(self)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.host = f"127.0.0.1:{self._server.server_port}"
        self.url = f"http://{self.host}"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def answer(self, request):
        return Reply(404, {"error": "Not found"})

    def close(self):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def _handle(self, handler):
        body = handler.rfile.read(int(handler.headers.get("content-length", 0)))
        self.requests.append(request := Request.of(handler.path, handler.headers.items(), body))
        fault = self.faults.popleft() if self.faults else None
        if fault == SILENCE:
            self._closing.wait()
        if fault in (HANG_UP, SILENCE):
            return
        reply = fault if isinstance(fault, Reply) else self.answer(request)
        reply = reply if isinstance(reply, Reply) else Reply(200, reply)
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        handler.send_response_only(reply.status)
        usual = {"Date": handler.date_time_string(), "Content-Length": len(body)}
        for name, value in (usual | reply.headers).items():
            handler.send_header(name, str(value))
        handler.end_headers()
        handler.wfile.write(body[: len(body) // 2] if fault == CUT_SHORT else body)


class SocketServer:
    """`admit` may refuse a request with a Reply, and `talk` holds the conversation."""

    def __init__(self, admit, talk):
        self.requests, self.faults, self.listeners = [], deque(), []

        def before(connection, raw):
            connection.asked = Request.of(raw.path, raw.headers.raw_items())
            self.requests.append(connection.asked)
            if reply := self.faults.popleft() if self.faults else admit(connection.asked):
                response = connection.respond(reply.status, json.dumps(reply.body))
                response.headers.update(reply.headers)
                return response
            return None

        def during(connection):
            self.listeners.append(connection)
            with suppress(Exception):
                talk(connection)
            self.listeners.remove(connection)

        self._server = serve(during, "127.0.0.1", 0, process_request=before, close_timeout=0.2)
        self.url = f"ws://127.0.0.1:{self._server.socket.getsockname()[1]}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def close(self):
        self.drop()
        self._server.shutdown()

    def drop(self):
        for connection in list(self.listeners):
            connection.close(1011)


def iso(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")


def hashtags(text):
    return [word[1:] for word in text.split() if word.startswith("#")]
