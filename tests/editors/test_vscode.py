"""The extension runs in code-server, which is VS Code with its window in a browser."""

import json
import os
import re
import secrets
import shlex
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from support import FAULT, HERE, HOVER, TOOLS, EditorCase

CODE_SERVER = TOOLS.parent / "share/code-server"

KINDS = {
    "keyword.control.prob": "keyword",
    "constant.language.prob": "constant",
    "support.constant.prob": "constant",
    "support.type.distribution.prob": "distribution",
    "support.function.prob": "builtin",
    "entity.name.function.prob": "function",
    "constant.numeric.prob": "number",
    "string.quoted.double.prob": "text",
    "comment.line.number-sign.prob": "comment",
}

DRIVER = {
    "name": "driver",
    "publisher": "prob",
    "version": "0.0.0",
    "engines": {"vscode": "^1.75.0"},
    "main": "./driver.js",
    "activationEvents": ["onStartupFinished"],
    "capabilities": {"untrustedWorkspaces": {"supported": True}},
}

# No option keeps these programs from aiming at the internet, so each `code` gets a network of its own with
# only a loopback, and the browser joins the server's.
OFFLINE = """unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' sh"""
JOIN = ["nsenter", "--user", "--net", "--preserve-credentials", "--target"]

# VS Code's own extensions send telemetry in spite of the option, so it gets an empty folder in their place.
SERVER = [
    "code",
    "--bind-addr",
    "127.0.0.1:0",
    "--disable-telemetry",
    "--disable-update-check",
    "--disable-proxy",
    "--builtin-extensions-dir",
    "no-extensions",
]
BROWSER = [
    "chromium",
    "--headless",
    "--disable-gpu",
    "--disable-background-networking",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-sandbox",  # Chromium has none for root, which it is in that network's namespace
]


class VSCode(EditorCase):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        # The package's own launcher would take any node on the path, and keep extensions outside the home.
        launcher = f'#!/bin/sh\nexec {OFFLINE} "{TOOLS}/node" "{CODE_SERVER}" "$@"\n'
        cls.write("bin/code", launcher).chmod(0o755)
        cls.environment |= {"EXTENSIONS_GALLERY": "{}", "PASSWORD": secrets.token_hex()}
        # VS Code takes its path from a login shell.
        cls.write(".profile", f"PATH={shlex.quote(cls.environment['PATH'])}\n")
        (cls.home / "no-extensions").mkdir()
        cls.install("vscode")

    @contextmanager
    def running(self, name: str, *command: str) -> Iterator[int]:
        with (self.home / f"{name}.log").open("w") as log:
            process = subprocess.Popen(
                command, cwd=self.home, env=self.environment, stdout=log, stderr=log, start_new_session=True
            )
        try:
            yield process.pid
        finally:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def wait_for(self, find: Callable[[], object]) -> object:
        deadline = time.monotonic() + 180
        while not (found := find()):
            self.assertLess(time.monotonic(), deadline, f"see the logs in {self.home}")
            time.sleep(0.1)
        return found

    def drive(self) -> dict:
        self.write("extension/package.json", json.dumps(DRIVER))
        self.write("extension/driver.js", (HERE / "driver.js").read_text())
        self.succeed("sh", "-c", "zip -qr driver.vsix extension && code --install-extension driver.vsix")
        with self.running("code", *SERVER) as server:
            url = self.wait_for(lambda: re.search(r"http://127\S+", (self.home / "code.log").read_text()))[0]
            password = f'<input name="password" value="{self.environment["PASSWORD"]}">'
            form = f'<form method="post" action="{url}login">{password}</form>'
            login = self.write("login.html", f"{form}<script>document.forms[0].submit()</script>")
            inside = [*JOIN, str(server)]
            links = json.loads(self.succeed(*inside, "ip", "-json", "link", "show", "up"))
            self.assertEqual([link["ifname"] for link in links if link], ["lo"])
            self.assertFalse(Path(f"/proc/{server}/ns/net").samefile("/proc/self/ns/net"))
            with self.running("browser", *inside, *BROWSER, login.as_uri()):
                self.wait_for((self.home / "seen.json").exists)
        return json.loads((self.home / "seen.json").read_text())

    def test_highlights(self) -> None:
        modules = CODE_SERVER / "lib/vscode/node_modules"
        grammar = "editors/vscode/prob.tmLanguage.json"
        styles = self.succeed(TOOLS / "node", HERE / "textmate.js", modules, grammar, "sample.prob")
        self.check_highlights(json.loads(styles), KINDS)

    def test_in_the_editor(self) -> None:
        seen = self.drive()
        self.assertIsNone(seen.get("error"))
        self.assertIn("regression", seen["snippets"])
        for snippet in seen.pop("snippets").values():
            self.succeed("prob", "fmt", "-", text=snippet)
        self.assertIn(HOVER, seen.pop("hover"))
        self.assertIn(["mu", "Variable"], seen.pop("completions"))
        wanted = {
            "typed": "if a {\n  # b\n}",
            "language": "prob",
            "faults": [[FAULT, "Error"]],
            "signature": ["Normal(mean, sd)", 1],
            "parameter": "`sd`: a positive number",
            "refusal": "`Normal` is built in, so it cannot be renamed",
            "old": ["prob", 0],
            "asksAgain": True,
            "definition": [[0, 7]],
            "references": [0, 1],
            "symbols": ["mu", "𝜇"],
            "edited": "sample centre ~ Normal(0, 1)\nsample 𝜇 ~ Normal(centre, 1)\n",
        }
        self.assertEqual(seen, wanted)
