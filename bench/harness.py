"""What every topic uses: a scratch folder, timed commands, peers, and figures with targets."""

import json
import math
import os
import re
import resource
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Figure:
    """A measurement. One with neither bound has no target."""

    name: str
    value: float
    unit: str
    least: float = -math.inf
    most: float = math.inf

    @property
    def met(self) -> bool:
        return self.least <= self.value <= self.most

    def __str__(self) -> str:
        line = f"{self.name:<66}{self.value:>10.4g} {self.unit:<4}"
        bounds = (("at least", self.least), ("at most", self.most))
        target = ", ".join(f"{word} {bound:g}" for word, bound in bounds if math.isfinite(bound))
        return f"{line} {target:<14} {'met' if self.met else 'MISSED'}" if target else line.rstrip()


@dataclass(frozen=True)
class Skipped:
    name: str
    reason: str

    def __str__(self) -> str:
        return f"{self.name:<66}   skipped: {self.reason}"


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


# Processor time is the steadier on a busy machine, but leaves out waiting for the disk.
CLOCKS: dict[str, Callable[[], float]] = {"wall": time.perf_counter, "cpu": children_seconds}


@dataclass(frozen=True)
class Options:
    """The command line's choices; `python3 -m bench --help` explains them."""

    clock: str
    models: list[Path]
    only: list[str]
    peers: list[str]
    seeds: int
    fresh: bool
    table: Path | None


@dataclass(frozen=True)
class Bench:
    """The program, and the empty folder in which a topic's commands run."""

    prob: Path
    folder: Path
    options: Options

    def command(self, words: str) -> Command:
        """`prob` with these words, none of which has a space in it."""
        return [self.prob, *words.split()]

    def write_model(self, name: str, source: str, data: Mapping[str, object]) -> str:
        """Returns the words that name the model and its data."""
        (self.folder / f"{name}.prob").write_text(source)
        if not data:
            return f"{name}.prob"
        (self.folder / f"{name}.json").write_text(json.dumps(data))
        return f"{name}.prob --data {name}.json"

    def run(self, command: Command) -> str:
        """Standard output. The command must succeed."""
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
        return done.stdout

    def timed(self, command: Command) -> tuple[float, str]:
        """The time of the whole process, and its standard output."""
        clock = CLOCKS[self.options.clock]
        start = clock()
        output = self.run(command)
        return clock() - start, output

    def seconds(self, command: Command) -> float:
        return self.timed(command)[0]

    def race(self, commands: Sequence[Command], rounds: int, remove: str = "") -> list[float]:
        """Each one's best time. They take turns, so that a busy spell is shared. `remove` goes after each."""
        best = [math.inf] * len(commands)
        for _ in range(rounds):
            for index, command in enumerate(commands):
                best[index] = min(best[index], self.seconds(command))
                if remove:
                    (self.folder / remove).unlink(missing_ok=True)
        return best


@contextmanager
def pinned(count: int) -> Iterator[None]:
    """Commands that start inside share this many cores."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[-count:])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


NO_CMDSTAN = "set CMDSTAN to CmdStan's folder"


def cmdstan_tool(name: str) -> Path | None:
    folder = os.environ.get("CMDSTAN")
    tool = Path(folder, "bin", name).resolve() if folder else None
    return tool if tool and tool.exists() else None


def hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores = len(os.sched_getaffinity(0))
    return f"{model[1] if model else os.uname().machine}, {cores} cores, load {os.getloadavg()[0]:.1f}"
