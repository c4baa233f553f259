"""Agents' and workflows' files, and the services behind the fleet."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from rig.support import wait_for

# The step graph of The Agent OS, in its format.
OVERNIGHT = """---
name: overnight-builder
trigger: cron, slack-mention, manual
steps:
  - { agent: steph, on_first_run_only: true }
  - { agent: kai, when: "needsSpec == true" }
  - { agent: bob }
  - { agent: lace }
  - { agent: simon }
  - { wait_for: cf-preview }
  - { agent: ben }
  - { action: merge, when: "ben_verdict == PASS" }
  - { action: fix_loop, max_attempts: 2, when: "ben_verdict == FAIL" }
state_table: tasks
---
Builds one sample tool.
"""


def write(root, name, text):
    (path := root / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def speaker(call):
    return re.search(r"You are ([A-Z]\w+)", call.system)[1]


def report(owner, words, count=1):
    def find():
        return [each for each in owner.messages("report") if words in each["content"]][count - 1 :]

    return wait_for(find, 90, every=0.2)[0]


class JsonService(ThreadingHTTPServer):
    """`routes` has a function for each path, from fields to a body, or a status, body and headers."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.routes, self.requests, self.url = {}, [], f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        url, sent = urlsplit(self.path), self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        fields = json.loads(sent) if sent.startswith("{") else dict(parse_qsl(sent or url.query))
        self.server.requests.append((self.command, url.path, fields, self.headers["authorization"]))
        answer = self.server.routes.get(url.path, lambda fields: (404, {}, {}))(fields)
        status, body, headers = answer if isinstance(answer, tuple) else (200, answer, {})
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    do_POST = do_GET  # noqa: N815
