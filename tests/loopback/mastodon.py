"""A Mastodon server: timelines, accounts, trends, and a stream at an address of its own."""

import json
import re

from loopback.web import Reply, SocketServer, WebServer, hashtags, iso


class Mastodon(WebServer):
    token = "mastodon-secret-token"

    def __init__(self):
        super().__init__()
        self.statuses, self.accounts, self.needs_token, self.has_lookups = {}, {}, False, True
        self.stream = SocketServer(self._admit, list)
        self.links_to, self._last_id = self.url, 95  # so that ids soon grow a digit

    def close(self):
        self.stream.close()
        super().close()

    def account(self, acct, **fields):
        name, _, server = acct.partition("@")
        usual = {"id": str(len(self.accounts) + 1), "username": name, "acct": acct, "note": ""}
        usual |= {"url": f"https://{server or 'home.test'}/@{name}"}
        usual |= {"indexable": True, "discoverable": None}
        self.accounts.setdefault(acct, usual).update(fields)
        return self.accounts[acct]

    def post(self, text, author="ana", streamed=True, **fields):
        self._last_id += 1
        status = {
            "id": str(self._last_id),
            "uri": f"https://home.test/statuses/{self._last_id}",
            "created_at": iso(1_780_000_000 + self._last_id),
            "edited_at": None,
            "visibility": "public",
            "account": self.account(author),
            **_written(text),
            **fields,
        }
        self.statuses[status["id"]] = status
        if streamed:
            self.send("update", json.dumps(status))
        return status

    def edit(self, status, text):
        status.update(_written(text), edited_at=iso(1_790_000_000 + len(text)))
        self.send("status.update", json.dumps(status))

    def delete(self, status):
        del self.statuses[status["id"]]
        self.send("delete", status["id"])

    def send(self, event, payload):
        for connection in list(self.stream.listeners):
            stream = [connection.asked.get("stream")]
            connection.send(json.dumps({"stream": stream, "event": event, "payload": payload}))

    def answer(self, request):
        if self.needs_token and request.token != self.token:
            return Reply(422, {"error": "This method requires an authenticated user"})
        statuses = list(self.statuses.values())[::-1]
        match request.path.split("/")[3:]:
            case ["instance"]:
                return {"configuration": {"urls": {"streaming": self.stream.url}}}
            case ["timelines", "public"]:
                local = request.get("local") == "true"
                shown = [s for s in statuses if not (local and "@" in s["account"]["acct"])]
            case ["timelines", "tag", tag]:
                shown = [s for s in statuses if {"name": tag.lower()} in s["tags"]]
            case ["accounts", "lookup"] if request.get("acct") in self.accounts:
                return self.accounts[request.get("acct")]
            case ["accounts", number, "statuses"]:
                shown = [s for s in statuses if s["account"]["id"] == number]
            case ["statuses"] if self.has_lookups and len(ids := request.lists["id[]"]) <= 20:
                return [s for s in statuses if s["id"] in ids]
            case ["trends", "tags"]:
                days = [{"day": str(86_400 * day), "accounts": str(day)} for day in range(7, 0, -1)]
                tags = [{"name": f"Tag{n}", "history": days} for n in range(30)]
                return tags[int(request.get("offset", 0)) :][: min(int(request.get("limit")), 20)]
            case _:
                return Reply(404, {"error": "Record not found"})
        return self._page(shown, request)

    def _page(self, statuses, request):
        limit = min(int(request.get("limit", 20)), 40)
        low, high = int(request.get("min_id", 0)), int(request.get("max_id", 2**63))
        between = [status for status in statuses if low < int(status["id"]) < high]
        if not (page := between[-limit:] if low else between[:limit]):
            return []
        link = f'<{self.links_to}{request.path}?{{}}={{}}>; rel="{{}}"'.format
        links = link("max_id", page[-1]["id"], "next"), link("min_id", page[0]["id"], "prev")
        return Reply(200, page, {"Link": ", ".join(links)})

    def _admit(self, request):
        if request.path != "/api/v1/streaming":
            return Reply(404, "")
        return None if request.token == self.token else Reply(401, "Invalid access token")


def _written(text):
    html = re.sub(r"#(\w+)", r'<a class="mention hashtag" rel="tag">#<span>\1</span></a>', text)
    return {"content": f"<p>{html}</p>", "tags": [{"name": t.lower()} for t in hashtags(text)]}
