"""What the editors' tests share. Each installs by its README, into a home folder of its own."""

import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BUILD = Path(os.environ["PROB"]).parent
TOOLS = Path(os.environ["EDITOR_TOOLS"]) / "bin"

# The second line has an error, after a letter that takes two UTF-16 units.
FAULTY = "sample mu ~ Normal(0, 1)\nsample 𝜇 ~ Normal(mu, sigam)\n"
FAULT = "sigam"
HOVER = "The bell curve"

# «kind:code» marks what an editor must show as that kind.
MARKED = """\
«comment:# sample "a" Normal(»
«keyword:import» gp
«keyword:data» y = [«number:1.5e-3», «number:.5», «number:2.», «constant:missing», «constant:true»]
«keyword:sample» μ ~ «distribution:Normal»(«number:0», «constant:inf»)  «comment:# why»
«keyword:fn» «function:spread»(x) {
  «keyword:pure» «builtin:sqrt»(«plain:x2») + «plain:sample_size» + «plain:μif» + «plain:ifμ» + «plain:mean»
}
«keyword:for» t «keyword:in» «number:0»..«builtin:len»(y) {
  f(«plain:Normalise», «plain:my_log»(t), t..«constant:pi»)
}
«keyword:let» r = {«plain:if»: row.«plain:condition», «plain:data»: x1.«plain:sample».«plain:pi»}
«keyword:require» «keyword:not» r, «text:"a # if »\\"«text: b"» «keyword:or» «constant:false»
"""
MARK = re.compile(r"«(\w+):(.*?)»")
SAMPLE = MARK.sub(r"\2", MARKED)


def fenced(page: Path, language: str) -> list[str]:
    return re.findall(rf"^ *```{language}\n(.*?)^ *```", page.read_text(), re.M | re.S)


def models() -> list[Path]:
    return sorted([*ROOT.glob("examples/**/*.prob"), *ROOT.glob("stdlib/*.prob"), HERE / "layout.prob"])


class EditorCase(unittest.TestCase):
    maxDiff = None
    home: Path
    environment: dict[str, str]

    @classmethod
    def setUpClass(cls) -> None:
        cls.home = BUILD / "editors" / cls.__name__
        shutil.rmtree(cls.home, ignore_errors=True)
        shutil.copytree(ROOT / "editors", cls.home / "editors")
        (cls.home / "bin").mkdir()
        (cls.home / "bin/prob").symlink_to(BUILD / "prob")
        (cls.home / "bin/tree-sitter").symlink_to(TOOLS / "tree-sitter")
        path = f"{cls.home / 'bin'}:{os.environ['PATH']}"
        cls.environment = {"HOME": str(cls.home), "PATH": path, "LANG": "C.UTF-8"}
        (cls.home / ".git").mkdir()  # marks the root of a project
        cls.write("sample.prob", SAMPLE)
        cls.write("faulty.prob", FAULTY)

    @classmethod
    def write(cls, name: str, text: str) -> Path:
        path = cls.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    @classmethod
    def attempt(cls, *command: str | Path, text: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command,
            cwd=cls.home,
            env=cls.environment,
            input=text,
            capture_output=True,
            text=True,
            timeout=180,
        )

    @classmethod
    def succeed(cls, *command: str | Path, text: str = "") -> str:
        result = cls.attempt(*command, text=text)
        if result.returncode:
            raise AssertionError(f"{command[0]} failed:\n{result.stdout[-3000:]}{result.stderr[-3000:]}")
        return result.stdout

    @classmethod
    def install(cls, editor: str) -> None:
        cls.succeed("sh", "-ec", "".join(fenced(ROOT / "editors" / editor / "README.md", "sh")))

    def check_highlights(self, styles: list[list[str]], kinds: dict[str, str]) -> None:
        """`styles` has the style of each character of SAMPLE, by line. One that `kinds` lacks is plain."""
        for line, shown in zip(MARKED.splitlines(), styles, strict=True):
            for mark in MARK.finditer(line):
                if mark[1] != "number" or "number" in kinds.values():  # Emacs leaves numbers plain
                    start = len(MARK.sub(r"\2", line[: mark.start()]))
                    found = {kinds.get(style, "plain") for style in shown[start : start + len(mark[2])]}
                    self.assertEqual(found, {mark[1]}, f"{mark[2]} in {line}")

    def unindented_models(self) -> dict[Path, str]:
        """Writes each model with its indentation spoiled. Gives what `prob fmt` makes of each."""
        wanted = {}
        for model in models():
            formatted = self.succeed("prob", "fmt", "-", text=model.read_text())
            name = f"indent/{model.parent.name}-{model.name}"
            wanted[self.write(name, re.sub(r"^ *(?=.)", " " * 5, formatted, flags=re.M))] = formatted
        return wanted

    def check_files(self, wanted: dict[Path, str]) -> None:
        for path, text in wanted.items():
            with self.subTest(path.name):
                self.assertEqual(path.read_text(), text)
