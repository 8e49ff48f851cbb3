"""Effective draws a second on one core, against each installed peer. docs/speed.md gives the method."""

import math
import re
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bench import simulate
from bench.harness import NO_CMDSTAN, Bench, Figure, Options, Skipped, cmdstan_tool, pinned
from bench.samplers import PEERS, Model, Run, UnavailableError, peer_runs, run_prob

OWN_MODELS = Path(__file__).resolve().parent / "models"
REFERENCE = "cmdstan"
DENSE = "cmdstan-dense"
DENSE_UP_TO = 100  # parameters; beyond that the default warm-up is too short to learn a dense metric
# Chance alone takes the worst of a thousand means to about 3.5 standard errors.
AGREEMENT = 5


@dataclass
class Result:
    """Each figure is a median over the seeds, but for the divergences, which are the most in a run."""

    model: str
    seconds: float
    gradients: float
    divergences: int
    disagreement: float
    speed: float
    ratios: dict[str, float] = field(default_factory=dict)


def folders(options: Options) -> list[Path]:
    found = [
        twin.parent for root in (OWN_MODELS, *options.models) for twin in sorted(root.rglob("twin.stan"))
    ]
    return [folder.resolve() for folder in found if not options.only or folder.name in options.only]


def problem_with(options: Options) -> str | None:
    for folder in folders(options):
        wanted = [f"{folder.name}.prob"] + ([] if folder.parent == OWN_MODELS else ["data.json"])
        if absent := [name for name in wanted if not (folder / name).exists()]:
            return f"{folder} has a twin.stan but no {absent[0]}"
    for root in options.models:
        if not any(root.rglob("twin.stan")):
            return f"{root} holds no model; each is a folder NAME with NAME.prob, twin.stan and data.json"
    if unknown := set(options.only) - {folder.name for folder in folders(options)}:
        return f"there is no model `{min(unknown)}`; name its folder with --models"
    if unknown := set(options.peers) - set(PEERS):
        return f"there is no peer `{min(unknown)}`; choose from {', '.join(PEERS)}"
    return "--seeds must be at least 1" if options.seeds < 1 else None


def parameters(model: Model, reference: Run) -> list[str]:
    """The columns of the twin that the model samples, less constants such as the zeros of a triangle."""
    sampled = set(re.findall(r"\bsample (\w+)", model.source.read_text()))
    return [name for name, size in reference.effective.items() if size and name.split("[")[0] in sampled]


def require_columns(runs: Sequence[Run], columns: Sequence[str]) -> None:
    if not columns:
        raise RuntimeError("twin.stan has no parameter with a name that the model samples")
    if absent := [name for name in columns if name not in runs[0].mean]:
        raise RuntimeError(f"its draws lack {absent[0]}, which twin.stan has")


def speed(runs: Sequence[Run], columns: Sequence[str]) -> float:
    return statistics.median(min(run.effective[name] for name in columns) / run.seconds for run in runs)


def disagreement(ours: Sequence[Run], theirs: Sequence[Run], columns: Sequence[str]) -> float:
    """The widest gap between two posterior means over all the seeds, in Monte Carlo standard errors."""

    def gap(name: str) -> float:
        difference = sum(run.mean[name] for run in ours) - sum(run.mean[name] for run in theirs)
        return abs(difference) / math.hypot(*(run.error[name] for run in (*ours, *theirs)))

    return max(map(gap, columns))


def failure(error: RuntimeError) -> str:
    lines = str(error).strip().splitlines()
    return next((line for line in reversed(lines) if "error" in line.lower()), lines[-1])


def against_peers(
    bench: Bench, model: Model, reference: Sequence[Run], result: Result
) -> Iterator[Figure | Skipped]:
    columns = parameters(model, reference[0])
    for peer in dict.fromkeys([REFERENCE, *bench.options.peers]):
        if peer == DENSE and len(columns) > DENSE_UP_TO:
            yield Skipped(f"  {peer}", f"over {DENSE_UP_TO} parameters")
            continue
        try:
            runs = reference if peer == REFERENCE else peer_runs(bench, model, peer)
            require_columns(runs, columns)
        except UnavailableError as error:
            yield Skipped(f"  {peer}", str(error))
            continue
        except RuntimeError as error:
            yield Skipped(f"  {peer}", f"it failed: {failure(error)}")
            continue
        theirs = speed(runs, columns)
        result.ratios[peer] = result.speed / theirs if theirs else math.inf
        notes = f"{theirs:,.0f} /s, {max(run.divergences for run in runs)} divergences"
        if disagreement(runs, reference, columns) > AGREEMENT:
            notes += ", other means"
        yield Figure(
            f"  {peer} ({notes})", result.ratios[peer], "x", least=3 if peer in (REFERENCE, DENSE) else 2
        )


def race(bench: Bench, model: Model, results: list[Result]) -> Iterator[Figure | Skipped]:
    try:
        reference = peer_runs(bench, model, REFERENCE)
        ours = [run_prob(bench, model, seed + 1) for seed in range(bench.options.seeds)]
        columns = parameters(model, reference[0])
        require_columns(ours, columns)
    except RuntimeError as error:
        yield Figure(f"{model.name} failed: {failure(error)}", 0, "/s", least=1)
        return
    result = Result(
        model.name,
        statistics.median(run.seconds for run in ours),
        statistics.median(run.gradients for run in ours),
        max(run.divergences for run in ours),
        disagreement(ours, reference, columns),
        speed(ours, columns),
    )
    results.append(result)
    work = f"{result.seconds:.3g} s, {result.gradients:,.0f} gradients, {result.divergences} divergences"
    yield Figure(f"{model.name} ({work})", result.speed, "/s")
    yield Figure("  widest gap from CmdStan's means", result.disagreement, "se", most=AGREEMENT)
    yield from against_peers(bench, model, reference, result)


def table(results: Sequence[Result]) -> str:
    peers = [peer for peer in PEERS if any(peer in result.ratios for result in results)]
    headings = ["model", "seconds", "gradients", "divergences", "gap (se)", "ESS/s", *peers]
    rows = [headings, ["---"] + ["---:"] * (len(headings) - 1)]
    for result in results:
        work = [f"{result.seconds:.3g}", f"{result.gradients:,.0f}", str(result.divergences)]
        ratios = [f"{result.ratios[peer]:,.1f}x" if peer in result.ratios else "" for peer in peers]
        rows.append([result.model, *work, f"{result.disagreement:.1f}", f"{result.speed:,.0f}", *ratios])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def measure(bench: Bench) -> Iterator[Figure | Skipped]:
    if not cmdstan_tool("stansummary"):
        yield Skipped("every race", NO_CMDSTAN)
        return
    results: list[Result] = []
    with pinned(1):
        for folder in folders(bench.options):
            own = folder.parent == OWN_MODELS
            data = simulate.write(folder.name, bench.folder) if own else folder / "data.json"
            yield from race(bench, Model(folder, data), results)
            if bench.options.table:
                bench.options.table.write_text(table(results))
    if ratios := [result.ratios[REFERENCE] for result in results]:
        mean = statistics.geometric_mean(ratios) if all(ratios) else 0
        yield Figure(f"geometric mean of {len(ratios)} against CmdStan's default", mean, "x", least=30)
