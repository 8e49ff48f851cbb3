"""Types at each real shell, on a terminal, and presses Tab."""

import os
import pty
import select
import subprocess
import time

from support import InstallCase

TAB_CASES = {
    "prob summ": "summary",
    "prob --vers": "--version",
    "prob coi": "coin.prob",
    "prob run my": "my model.prob",
    "prob run folder/in": "folder/inner.prob",
    "prob summary coin.t": "coin.trace",
    "prob summary oth": "other.db",
    "prob compare coin.trace coin.t": "coin.trace",
    "prob coin.prob --cha": "--chains",
    "prob run coin.prob --hel": "--help",
    "prob run coin.prob --method nu": "nuts",
    "prob run coin.prob --method=nu": "--method=nuts",
    "prob export coin.trace --format st": "stan-csv",
    "prob run coin.prob --data ro": "rows.csv",
    "prob run coin.prob --data t=ro": "t=rows.csv",
    "prob run coin.prob --data=ro": "--data=rows.csv",
    "prob run coin.prob --data rows.csv --dat": "--data",
    "prob run --seed 1 my": "my model.prob",
    "prob help Bernoull": "Bernoulli",
    "prob help distrib": "distributions",
    # Nothing fits these.
    "prob run coin.prob --seed ro": "ro",
    "prob runs coin.trace --metho": "--metho",
    "prob eval ro": "ro",
}


class Cases:
    """Keeps the shared cases from being run by themselves."""

    class Shell(InstallCase):
        command: tuple[str, ...]
        startup = ""

        @classmethod
        def setUpClass(cls) -> None:
            super().setUpClass()
            cls.make("install")
            work = cls.home / "work"
            (work / "folder").mkdir(parents=True)
            for name in (
                "coin.prob",
                "coin.trace",
                "my model.prob",
                "folder/inner.prob",
                "rows.csv",
                "other.db",
            ):
                (work / name).touch()
            # Without this folder, fish starts to read every man page in the background.
            (cls.home / ".local/share/fish/generated_completions").mkdir()
            note = cls.home / ".local/bin/note"
            note.write_text('#!/bin/sh\nfor last; do :; done\nprintf "<<%s>>" "$last"\n')
            note.chmod(0o755)
            path = f"{note.parent}:{cls.environment['PATH']}"
            cls.terminal, theirs = pty.openpty()
            shell = subprocess.Popen(
                ("setsid", "--ctty", *cls.command),
                cwd=work,
                env=cls.environment | {"PATH": path, "TERM": "xterm"},
                stdin=theirs,
                stdout=theirs,
                stderr=theirs,
            )
            os.close(theirs)
            cls.addClassCleanup(os.close, cls.terminal)
            cls.addClassCleanup(shell.wait)
            cls.addClassCleanup(shell.kill)
            cls.enter(f"{cls.startup}note ready")

        @classmethod
        def enter(cls, keys: str) -> str:
            """Gives the last word that `note` got."""
            os.write(cls.terminal, f"{keys}\n".encode())
            screen = b""
            deadline = time.monotonic() + 120
            while b">>" not in screen.partition(b"<<")[2]:
                assert time.monotonic() < deadline, screen
                if select.select([cls.terminal], [], [], 1)[0]:
                    screen += os.read(cls.terminal, 65536)
            return screen.partition(b"<<")[2].partition(b">>")[0].decode()

        def complete(self, typed: str) -> str:
            return self.enter(f"{typed}\t\x01note ")  # Ctrl-A goes to the line's start

        def test_words_and_files(self) -> None:
            self.assertEqual({typed: self.complete(typed) for typed in TAB_CASES}, TAB_CASES)

        def check_all(self, before: str, words: list[str]) -> None:
            for word in words:
                if sum(word[:-1] in other for other in words) == 1:
                    self.assertEqual(self.complete(f"{before} {word[:-1]}"), word, before)

        def test_every_command_and_option(self) -> None:
            options = self.options_by_command()
            self.check_all("prob", list(options))
            for command, names in options.items():
                self.check_all(f"prob {command}", [*names, "--help"])


class Bash(Cases.Shell):
    command = ("bash", "--norc")
    startup = ". /usr/share/bash-completion/bash_completion; "


class Zsh(Cases.Shell):
    command = ("zsh", "-f")
    startup = "bindkey -e; fpath+=~/.local/share/zsh/site-functions; autoload compinit; compinit -i; "


class Fish(Cases.Shell):
    command = ("fish",)
