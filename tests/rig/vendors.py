"""Monday.com, Clockify, Stripe and a calendar host on loopback, in their documented formats."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

KEYS = {"monday": "sample-monday-token", "clockify": "sample-clockify-key", "stripe": "rk_live_sample"}
CALENDAR_PATH = "/ical/private-sample-secret/basic.ics"
PAGE = 2
_LINKED = ("mirror", "board_relation", "dependency")


def cell(title, shown, kind="text", **more):
    value = {"text": None, "display_value": shown} if kind in _LINKED else {"text": shown}
    return {"type": kind, "column": {"title": title}, **value, **more}


def row(name, *cells, due=None, status=None, amount=None, subitems=(), group="Open"):
    usual = (("Due date", due, "date"), ("Status", status, "status"), ("Amount", amount, "numbers"))
    values = [*cells, *(cell(*each) for each in usual if each[1] is not None)]
    return {
        "id": name,
        "name": name,
        "group": {"title": group},
        "column_values": values,
        "subitems": subitems,
    }


def calendar(*events, product="Sample"):
    blocks = (
        f"BEGIN:VEVENT\nDTSTAMP:20290101T000000Z\n{each.replace('|', chr(10))}\nEND:VEVENT\n"
        for each in events
    )
    return f"BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:{product}\n{''.join(blocks)}END:VCALENDAR\n".replace(
        "\n", "\r\n"
    )


@dataclass
class Request:
    path: str
    query: dict
    headers: dict
    body: dict


class Vendors(ThreadingHTTPServer):
    """`script` answers the next requests with (status, body, headers), or as usual where it has None."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.settings = {
            "monday": {"url": f"{self.url}/monday"},
            "clockify": {"url": f"{self.url}/clockify", "reports_url": f"{self.url}/clockify/reports"},
            "stripe": {"url": f"{self.url}/stripe"},
        }
        self.boards, self.entries, self.transactions, self.ics = {}, [], [], calendar()
        self.requests, self.script = [], []
        threading.Thread(target=self.serve_forever, args=[0.005], daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def answer(self, request):
        self.requests.append(request)
        if self.script and (scripted := self.script.pop(0)):
            return scripted
        return getattr(self, f"_{request.path.split('/')[1]}")(request)

    def _monday(self, request):
        if request.headers.get("authorization") != KEYS["monday"]:
            return 401, {
                "errors": [{"message": "Not authenticated", "extensions": {"code": "NOT_AUTHENTICATED"}}]
            }
        query, variables = request.body["query"], request.body["variables"]
        if "next_items_page" in query:
            return 200, {
                "data": {"next_items_page": self._page(query, *map(int, variables["cursor"].split(":")))}
            }
        boards = []
        for number in filter(self.boards.get, map(int, variables.get("ids", self.boards))):
            name, rows = self.boards[number]
            columns = [each["column"] for one in rows for each in one["column_values"]]
            kind = "sub_items_board" if name.startswith("Subitems of") else "board"
            board = {
                "id": str(number),
                "name": name,
                "type": kind,
                "items_count": len(rows),
                "columns": columns,
            }
            boards.append(
                board | ({"items_page": self._page(query, number, 0)} if "items_page" in query else {})
            )
        return 200, {"data": {"boards": boards}}

    def _page(self, query, board, start):
        assert "subitems" in query and "on MirrorValue { display_value }" in query
        rows, end = self.boards[board][1], start + PAGE
        return {"cursor": f"{board}:{end}" if end < len(rows) else None, "items": rows[start:end]}

    def _clockify(self, request):
        if request.headers.get("x-api-key") != KEYS["clockify"]:
            return 401, {"message": "Api key does not exist", "code": 4003}
        if request.path == "/clockify/user":
            return 200, {"id": "user1", "activeWorkspace": "workspace1"}
        if request.path != "/clockify/reports/workspaces/workspace1/reports/detailed":
            return 403, {"message": "Access Denied", "code": 403}
        first, last = request.body["dateRangeStart"][:19], request.body["dateRangeEnd"][:19]
        found = [each for each in self.entries if first <= each["timeInterval"]["start"][:19] <= last]
        start = (request.body["detailedFilter"]["page"] - 1) * PAGE
        totals = {"entriesCount": len(found)} if found else None
        return 200, {"totals": [totals], "timeentries": found[start : start + PAGE]}

    def _stripe(self, request):
        if (given := request.headers.get("authorization")) != f"Bearer {KEYS['stripe']}":
            return 401, {"error": {"type": "invalid_request_error", "message": f"Invalid API Key: {given}"}}
        start, end = int(request.query["created[gte]"]), int(request.query["created[lt]"])
        found = [each for each in self.transactions if start <= each["created"] < end]
        found.sort(key=lambda each: -each["created"])
        if after := request.query.get("starting_after"):
            found = found[[each["id"] for each in found].index(after) + 1 :]
        return 200, {"object": "list", "data": found[:PAGE], "has_more": len(found) > PAGE}

    def _ical(self, request):
        return (200, self.ics) if request.path == CALENDAR_PATH else (404, "Not Found")


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        url, raw = urlsplit(self.path), self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(url.path, dict(parse_qsl(url.query)), headers, json.loads(raw or "{}"))
        status, body, *more = self.server.answer(request)
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {"content-length": len(data), **dict(*more)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    do_POST = do_GET  # noqa: N815 - http.server names it
