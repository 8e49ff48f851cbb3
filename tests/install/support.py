"""What the installation's tests share. Each class works in a temporary folder, away from the sources."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent.parent
BUILD = ROOT / os.environ["BUILD"]
VERSION = re.search(r'"(.*)"', (ROOT / "src/base/version.h").read_text())[1]


def files_under(folder: Path) -> set[str]:
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


class InstallCase(unittest.TestCase):
    maxDiff = None
    home: Path
    environment: dict[str, str]

    @classmethod
    def setUpClass(cls) -> None:
        cls.home = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        # A stray PREFIX must not lead a test to the real system.
        cls.environment = {"HOME": str(cls.home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
        cls.environment |= {"PREFIX": str(cls.home / ".local")}

    @classmethod
    def attempt(cls, *command: str | Path, folder: Path | None = None) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command,
            cwd=folder or cls.home,
            env=cls.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=1800,
            umask=0o077,
        )

    @classmethod
    def succeed(cls, *command: str | Path, folder: Path | None = None) -> str:
        result = cls.attempt(*command, folder=folder)
        if result.returncode:
            raise AssertionError(f"{command[0]} failed:\n{result.stdout[-3000:]}{result.stderr[-3000:]}")
        return result.stdout

    @classmethod
    def make(cls, *words: str) -> None:
        cls.succeed("make", f"BUILD={os.environ['BUILD']}", *words, folder=ROOT)

    @classmethod
    def options_by_command(cls) -> dict[str, list[str]]:
        """As the program's own help gives them."""
        listing = cls.succeed(BUILD / "prob", "help").split("Commands:")[1].split("Examples:")[0]
        found = {
            command: re.findall(r"^  (--\S+)", cls.succeed(BUILD / "prob", "help", command), re.M)
            for command in re.findall(r"^  (\w+)", listing, re.M)
        }
        assert "--seed" in found["run"]
        return found

    def check_fit(self, prefix: Path) -> None:
        """The installed program fits an installed example that imports a standard module."""
        model = prefix / "share/doc/prob/examples/survival.prob"
        self.assertIn("\nimport survival\n", model.read_text())
        self.assertEqual(self.succeed(prefix / "bin/prob", "--version"), f"prob {VERSION}\n")
        installed, built = (
            json.loads(self.succeed(prob, "run", model, "--seed", "1", "--json"))["variables"]
            for prob in (prefix / "bin/prob", BUILD / "prob")
        )
        self.assertTrue(built)
        for name, figures in built.items():
            self.assertAlmostEqual(installed[name]["mean"], figures["mean"], delta=6 * figures["mcse"])
