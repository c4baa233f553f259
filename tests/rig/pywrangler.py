"""The edge under Cloudflare's own Python loader, which downloads its runtime."""

import shutil
import time
from pathlib import Path

import tomlkit
import uv

from rig.hosts import CONTROLS, TOKEN_HASH, Workerd
from rig.support import NODE, PROJECT, STAGED, installers_environment


class Pywrangler(Workerd):
    name = "pywrangler"
    seconds_to_start = 600

    def add_worker(self):
        shutil.copytree(STAGED, self.folder, ignore=shutil.ignore_patterns("bundle"), dirs_exist_ok=True)
        (self.folder / "node_modules").symlink_to(PROJECT / "node_modules")
        for path in CONTROLS:
            shutil.copy(path, self.folder / "worker")
        config = tomlkit.parse((self.folder / "wrangler.toml").read_text())
        config["main"] = "worker/controlled.py"
        (self.folder / "wrangler.toml").write_text(config.as_string())
        (self.folder / ".dev.vars").write_text(
            f"RUNNER_TOKEN_SHA256={TOKEN_HASH}\nGITHUB_TOKEN=sample-github-token\n"
            f"MOCK_INTERNET=http://127.0.0.1:{self.internet.server_port}\n"
        )

    def environment(self):
        usual = super().environment()
        path = f"{Path(NODE).parent}:{Path(uv.find_uv_bin()).parent}:{usual['PATH']}"
        return usual | installers_environment() | {"PATH": path, "X_LOCAL_EXPLORER": "true"}

    def command(self):
        listen = ("--ip", "127.0.0.1", "--port", str(self.port))
        return [uv.find_uv_bin(), "run", "pywrangler", "dev", *listen, "--persist-to", "state"]

    def hibernate(self):
        time.sleep(12)  # There is no control for it, but workerd lets an object sleep after 10 idle seconds.
