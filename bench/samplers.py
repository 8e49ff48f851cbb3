"""Runs Prob or a peer on a model, and sums up the draws of each with the same program."""

import csv
import hashlib
import json
import math
import os
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from bench.harness import Bench, cmdstan_tool

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "prob-peers"
DRIVERS = Path(__file__).resolve().parent / "peers"
CHAINS = 4
DRAWS = 1000


class UnavailableError(Exception):
    """A peer is not installed, or has no twin of the model."""


@dataclass(frozen=True)
class Model:
    folder: Path
    data: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def source(self) -> Path:
        return self.folder / f"{self.name}.prob"

    @property
    def twin(self) -> Path:
        return self.folder / "twin.stan"


@dataclass(frozen=True)
class Run:
    """The mappings are by column. One that never moved has an effective size of 0."""

    seconds: float
    gradients: int
    divergences: int
    mean: dict[str, float]
    error: dict[str, float]
    effective: dict[str, float]


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:12]


def stansummary() -> Path:
    tool = cmdstan_tool("stansummary")
    if not tool:
        raise UnavailableError("CmdStan is not installed")
    return tool


def summarise(bench: Bench, folder: Path, seconds: float, gradients: int = 0) -> Run:
    """Reads the Stan CSV file of each chain in the folder, and then removes the folder."""
    table = folder / "summary"
    bench.run([stansummary(), "--sig_figs=12", f"--csv_filename={table}", *sorted(folder.glob("*.csv"))])
    lines = (line for line in table.read_text().splitlines() if not line.startswith("#"))
    rows = {row["name"]: row for row in csv.DictReader(lines)}
    shutil.rmtree(folder)

    def column(heading: str) -> dict[str, float]:
        values = {name: float(row[heading]) for name, row in rows.items()}
        return {name: 0 if math.isnan(value) else value for name, value in values.items()}

    mean = column("Mean")
    divergences = round(mean["divergent__"] * CHAINS * DRAWS)
    return Run(seconds, gradients, divergences, mean, column("MCSE"), column("ESS_bulk"))


def run_prob(bench: Bench, model: Model, seed: int, method: str = "auto") -> Run:
    store = bench.folder / f"{model.name}.trace"
    store.unlink(missing_ok=True)
    options = f"--seed {seed} --method {method} --json".split()
    seconds, output = bench.timed([bench.prob, "run", model.source, "--data", model.data, *options])
    bench.run([bench.prob, "export", store, "--format", "stan-csv", "--out", "draws"])
    return summarise(bench, bench.folder / "draws", seconds, json.loads(output)["gradients"])


def compiled_twin(bench: Bench, model: Model) -> Path:
    program = CACHE / "twins" / f"twin_{digest(model.twin.read_bytes())}"
    if not program.exists():
        program.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(model.twin, program.with_suffix(".stan"))
        bench.run(["make", "-C", stansummary().parent.parent, program])
    return program


def run_cmdstan(bench: Bench, model: Model, metric: str, seeds: Sequence[int]) -> Iterator[Run]:
    program = compiled_twin(bench, model)
    for seed in seeds:
        folder = bench.folder / "chains"
        folder.mkdir(exist_ok=True)
        words = (
            f"sample num_chains={CHAINS} algorithm=hmc metric={metric} random seed={seed} output refresh=0"
        )
        command = [str(program), *words.split(), f"file={folder}/chain.csv", "data", f"file={model.data}"]
        yield summarise(bench, folder, bench.seconds(command))


def run_driver(bench: Bench, model: Model, driver: str, seeds: Sequence[int], *more: str) -> Iterator[Run]:
    """A driver compiles once, and times its own sampling; see peers/driver.py."""
    python = os.environ.get("PEERS_PYTHON")
    if not python:
        raise UnavailableError("set PEERS_PYTHON to a Python that has this peer")
    job = {
        "name": model.name,
        "twin": str(model.twin),
        "data": str(model.data),
        "seeds": list(seeds),
        "clock": bench.options.clock,
        "variant": more,
    }
    module = ["env", f"PYTHONPATH={DRIVERS.parent.parent}", str(Path(python).absolute()), "-B", "-m"]
    try:
        output = bench.run([*module, f"bench.peers.run_{driver}", json.dumps(job)])
    except RuntimeError as error:
        if missing := re.search(r"ModuleNotFoundError: (.*)", str(error)):
            raise UnavailableError(missing[1]) from error
        raise
    for seed, seconds in zip(seeds, json.loads(output.splitlines()[-1]), strict=True):
        yield summarise(bench, bench.folder / f"seed{seed}", seconds)


def stan_twin(model: Model) -> str:
    return model.twin.read_text()


def python_twin(library: str) -> Callable[[Model], str]:
    """Finds the function that has the model's name, without importing the library."""

    def source(model: Model) -> str:
        text = (DRIVERS / f"{library}_twins.py").read_text()
        function = re.search(
            rf"^def {re.escape(model.name)}\(.*?(?=\n\n\n|\Z)", text, re.MULTILINE | re.DOTALL
        )
        if not function:
            raise UnavailableError("no twin")
        return function[0].strip()

    return source


@dataclass(frozen=True)
class Peer:
    twin: Callable[[Model], str]
    run: Callable[[Bench, Model, Sequence[int]], Iterator[Run]]


PEERS = {
    "cmdstan": Peer(stan_twin, lambda bench, model, seeds: run_cmdstan(bench, model, "diag_e", seeds)),
    "cmdstan-dense": Peer(stan_twin, lambda bench, model, seeds: run_cmdstan(bench, model, "dense_e", seeds)),
    "stanli": Peer(stan_twin, lambda bench, model, seeds: run_driver(bench, model, "stanli", seeds)),
    "nutpie": Peer(
        python_twin("pymc"), lambda bench, model, seeds: run_driver(bench, model, "nutpie", seeds)
    ),
    "nutpie-low-rank": Peer(
        python_twin("pymc"), lambda bench, model, seeds: run_driver(bench, model, "nutpie", seeds, "low-rank")
    ),
    "numpyro": Peer(
        python_twin("numpyro"), lambda bench, model, seeds: run_driver(bench, model, "numpyro", seeds)
    ),
}


def peer_runs(bench: Bench, model: Model, name: str) -> list[Run]:
    """One for each seed. A run is saved, and reused while the twin, the data and the clock are the same."""
    peer = PEERS[name]
    key = digest(peer.twin(model).encode(), model.data.read_bytes())
    stem = f"{model.name}-{name}-{bench.options.clock}-{key}"
    saved = {seed: CACHE / "results" / f"{stem}-{seed}.json" for seed in range(1, bench.options.seeds + 1)}
    wanted = [seed for seed, path in saved.items() if bench.options.fresh or not path.exists()]
    if wanted:
        (CACHE / "results").mkdir(parents=True, exist_ok=True)
        for seed, run in zip(wanted, peer.run(bench, model, wanted), strict=True):
            saved[seed].write_text(json.dumps(asdict(run)))
    return [Run(**json.loads(path.read_text())) for path in saved.values()]
