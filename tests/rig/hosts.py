"""The two hosts of the edge, as processes with the same controls."""

import hashlib
import os
import shutil
import subprocess
import sys
import time
import zipfile

import httpx
from websockets.sync.client import connect

from rig.support import PROJECT, free_port, kill_tree, wait_for

RUNNER_TOKEN = "sample-runner-token"


class Host:
    def __init__(self, folder):
        self.folder = folder
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.anonymous = self.client(None)
        self.runner = self.client(RUNNER_TOKEN)

    def client(self, token):
        headers = {"authorization": f"Bearer {token}"} if token else {}
        # No kept connections: some tests kill the host.
        limits = httpx.Limits(max_keepalive_connections=0)
        return httpx.Client(
            base_url=self.url, headers=headers, timeout=60, trust_env=False, verify=False, limits=limits
        )

    def start(self):
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.folder), "WRANGLER_SEND_METRICS": "false"}
        with (self.folder / "host.log").open("ab") as log:
            self.process = subprocess.Popen(
                self.command(),
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                env=environment,
                cwd=self.folder,
            )
        wait_for(self._is_up, seconds=90, every=0.1)

    def _is_up(self):
        assert self.process.poll() is None, self.log()
        try:
            response = self.anonymous.get("/api/health")
        except httpx.TransportError:
            return False
        assert response.is_success, response.text + self.log()
        return True

    def kill(self):
        kill_tree(self.process)
        self.process.stdin.close()

    def log(self):
        return (self.folder / "host.log").read_text()

    def control(self, name, argument=0):
        return self.anonymous.post(f"/api/__rig/{name}", json=argument).raise_for_status().json()

    def advance(self, seconds):
        """Move the edge's clock on. An alarm that comes due then fires by itself."""
        self.control("advance", seconds)

    def cron(self):
        self.anonymous.get("/cdn-cgi/local/scheduled", params={"cron": "*/5 * * * *"}).raise_for_status()

    def sql(self, *statements):
        return self.control("sql", statements)

    def reset(self):
        if self.process.poll() is not None:
            self.start()
        tables = self.sql(
            "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB '_cf_*'"
            " AND name NOT IN ('d1_migrations', 'sqlite_sequence')"
        )
        self.sql("PRAGMA defer_foreign_keys = ON", *(f"DELETE FROM {table['name']}" for table in tables))
        self.advance(time.time() - self.control("now"))
        self.anonymous.cookies.clear()

    def new_code(self):
        return self.runner.post("/api/pair/code").json()["code"]

    def pair(self, name="Sample phone"):
        paired = self.anonymous.post(
            "/api/pair", json={"code": self.new_code(), "name": name, "bearer": True}
        )
        return self.client(paired.json()["token"])

    def socket(self, client, **options):
        url = self.url.replace("http", "ws") + "/api/socket"
        headers = {name: client.headers[name] for name in ["authorization"] if name in client.headers}
        return connect(url, additional_headers=headers, proxy=None, close_timeout=2, **options)


class Embedded(Host):
    name = "embedded"

    def command(self):
        return [
            sys.executable,
            PROJECT / "tests/rig/embedded_host.py",
            self.folder,
            str(self.port),
            RUNNER_TOKEN,
        ]

    def hibernate(self):
        """This host never sleeps."""


class Workerd(Host):
    name = "cloudflare"

    def __init__(self, folder):
        super().__init__(folder)
        bundle = PROJECT / ".build/bundle"
        assert bundle.is_dir(), "Run `make .build/bundle` first, or `make test`."
        with zipfile.ZipFile(folder / "bundle.zip", "w") as archive:
            for path in bundle.rglob("*"):
                archive.write(path, path.relative_to(bundle))
        shutil.copytree(PROJECT / ".build/state", folder / "state")

    def command(self):
        node = shutil.which("node", path=f"{PROJECT}/.tools/node/bin:{os.environ['PATH']}")
        token_hash = hashlib.sha256(RUNNER_TOKEN.encode()).hexdigest()
        return [node, PROJECT / "tests/rig/workerd/serve.mjs", self.folder, str(self.port), token_hash]

    def hibernate(self):
        before = self.log().count("hibernated")
        self.process.stdin.write(b"\n")
        self.process.stdin.flush()
        wait_for(lambda: self.log().count("hibernated") > before)
