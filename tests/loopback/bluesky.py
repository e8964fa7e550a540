"""Bluesky's API and login, and Jetstream in both of its protocols."""

import json
import re
import time
from contextlib import suppress

from loopback.web import Reply, SocketServer, WebServer, hashtags, iso

POST = "app.bsky.feed.post"
SECOND_PATH = "/xrpc/network.bsky.jetstream.subscribeEvents"
_TYPE = "network.bsky.jetstream.subscribeEvents#"


def record(text, seconds):
    facets = []
    for tag in hashtags(text):
        start = text.encode().index(written := f"#{tag}".encode())
        index = {"byteStart": start, "byteEnd": start + len(written)}
        feature = {"$type": "app.bsky.richtext.facet#tag", "tag": tag}
        facets.append({"index": index, "features": [feature]})
    return {"$type": POST, "text": text, "createdAt": iso(seconds), "facets": facets}


class Bluesky(WebServer):
    """The list `club` and the feed `picks` hold everyone's posts."""

    password = "abcd-efgh-ijkl-mnop"

    def __init__(self):
        super().__init__()
        self.views, self.closed, self.sessions, self.needs_login = [], set(), [], False
        self._count = 0

    def post(self, text, author="ana", hidden=False, seconds=None):
        self._count += 1
        seconds = seconds or 1_780_000_000 + 60 * self._count
        labels = [{"val": "!no-unauthenticated"}] * hidden
        view = {
            "uri": f"at://did:plc:{author}/{POST}/3k{self._count}",
            "cid": f"bafyrei{self._count:020}",
            "author": {"did": f"did:plc:{author}", "handle": f"{author}.test", "labels": labels},
            "record": record(text, seconds),
            "indexedAt": iso(seconds),
        }
        self.views = sorted([view, *self.views], key=lambda view: view["indexedAt"], reverse=True)
        return view

    def answer(self, request):
        match request.path.rpartition(".")[2]:
            case "resolveHandle":
                name = request.get("handle").partition(".")[0]
                if self._by(f"did:plc:{name}"):
                    return {"did": f"did:plc:{name}"}
                return _error("InvalidRequest", "Unable to resolve handle")
            case "getAuthorFeed" if self._by(did := request.get("actor")):
                return self._feed(self._by(did), request)
            case "getAuthorFeed":
                return _error("InvalidRequest", "Profile not found")
            case "getListFeed" if request.get("list").endswith("ana/app.bsky.graph.list/club"):
                return self._feed(self.views, request)
            case "getFeed" if request.get("feed").endswith("ana/app.bsky.feed.generator/picks"):
                return self._feed(self.views, request)
            case "getPosts" if len(uris := request.lists["uris"]) <= 25:
                return {"posts": [view for view in self.views if view["uri"] in uris]}
            case "createSession":
                return self._sign_in(json.loads(request.body))
            case "searchPosts":
                return self._search(request)
            case "getTrendingTopics":
                topics = [{"topic": "eclipse", "displayName": "The eclipse"}, {"topic": "Tea"}]
                return {"topics": [topic | {"link": "/"} for topic in topics], "suggested": []}
        return _error("InvalidRequest", "no such thing")

    def _by(self, did):
        return [] if did in self.closed else [v for v in self.views if v["author"]["did"] == did]

    def _feed(self, views, request):
        if (limit := int(request.get("limit", 50))) > 100:
            return _error("InvalidRequest", "limit can not be greater than 100")
        page = [view for view in views if view["indexedAt"] < request.get("cursor", "z")][:limit]
        cursor = {"cursor": page[-1]["indexedAt"]} if page else {}
        return {"feed": [view.get("item", {}) | {"post": view} for view in page]} | cursor

    def _sign_in(self, login):
        if login != {"identifier": "ana.test", "password": self.password}:
            return _error("AuthenticationRequired", "Invalid identifier or password", 401)
        self.sessions.append(f"jwt.secret.{len(self.sessions)}")
        return {"accessJwt": self.sessions[-1], "refreshJwt": "jwt.refresh", "did": "did:plc:ana"}

    def _search(self, request):
        if request.token and request.token != self.sessions[-1]:
            return _error("ExpiredToken", "Token has expired")
        if self.needs_login and not request.token:
            return Reply(403, b"<html>Request forbidden by administrative rules.</html>")
        words = set(re.findall(r"\w+", request.get("q").lower()))  # OR is a word like any other
        found = [v for v in self.views if words <= set(v["record"]["text"].lower().split())]
        return {"posts": found[: int(request.get("limit", 25))]}


def _error(name, message, status=400):
    return Reply(status, {"error": name, "message": message})


class Jetstream(SocketServer):
    """Events are numbered from 1. Those below `floor` are no longer kept."""

    def __init__(self):
        super().__init__(self._admit, self._talk)
        self.events, self.floor, self.hang_up_after = [], 1, None
        self.first, self.second = self.url + "/subscribe", self.url + SECOND_PATH

    def post(self, text, author="ana", key=None, operation="create", time_us=None):
        key = key or f"3k{len(self.events)}"
        commit = {"rev": "3k", "operation": operation, "collection": POST, "rkey": key}
        if operation != "delete":
            commit["record"] = record(text, time.time()) if isinstance(text, str) else text
        self._add(author, "commit", commit, time_us)
        return key

    def account(self, author, **state):
        self._add(author, "account", {"did": f"did:plc:{author}", **state})

    def _add(self, author, kind, details, time_us=None):
        time_us = time_us or time.time_ns() // 1000
        event = {"did": f"did:plc:{author}", "time_us": time_us, "kind": kind, kind: details}
        self.events.append(event)

    def _admit(self, request):
        is_second = request.path == SECOND_PATH
        if request.path not in (SECOND_PATH, "/subscribe"):
            return Reply(404, "")
        if request.get("collections" if is_second else "wantedCollections") != POST:
            return _error("InvalidRequest", "unknown parameter")
        if is_second and int(request.get("cursor", self.floor)) < self.floor:
            return _error("CursorTooOld", f"the floor is {self.floor}")
        request.tip = len(self.events) + 1
        return None

    def _talk(self, connection):
        is_second, sent = connection.asked.path == SECOND_PATH, 0
        seq = int(connection.asked.get("cursor", connection.asked.tip))
        if seq >= 10**15:
            seq = 1 + sum(event["time_us"] < seq for event in self.events)
        if seq < self.floor and is_second:
            info = {"$type": _TYPE + "info", "name": "OutdatedCursor"}
            connection.send(json.dumps({"$type": "message", "payload": info}))
        seq = max(seq, self.floor)
        while sent != self.hang_up_after:
            if seq > len(self.events):
                with suppress(TimeoutError):
                    connection.recv(0.02)
                continue
            event = self.events[seq - 1]
            connection.send(json.dumps(_as_second(event, seq) if is_second else event))
            seq, sent = seq + 1, sent + 1
        if is_second:
            connection.send(json.dumps({"$type": "error", "error": "ConsumerTooSlow"}))


def _as_second(event, seq):
    kind, seconds = event["kind"], event["time_us"] / 1e6
    payload = {"$type": _TYPE + kind, "seq": seq, "did": event["did"], "time": iso(seconds)}
    details = event[kind] if kind == "commit" else {kind: event[kind]}
    return {"$type": "message", "payload": payload | details}
