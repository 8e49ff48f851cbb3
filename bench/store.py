"""What the trace store costs in room, time and memory."""

import json
import os
import random
import re
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from bench.harness import NO_CMDSTAN, Bench, Figure, Skipped, cmdstan_tool

CHAINS = 4
NUTS_FIGURES = 3  # the doubles that differ in each draw: log density, acceptance and energy
MEGABYTE = 1e6

GROUPS = """data group, x, y
sample mu ~ Normal(0, 5)
sample tau ~ HalfNormal(2)
sample slope ~ Normal(0, 2)
sample a[levels(group)] ~ Normal(mu, tau)
plate i in 0..len(y) { observe y[i] ~ Bernoulli(1 / (1 + exp(-a[group[i]] - slope * x[i]))) }
"""


def grouped(bench: Bench, groups: int, rows: int) -> str:
    """A logistic regression with an intercept for each group."""
    rng = random.Random(1)
    effects = [rng.gauss(0, 1) for _ in range(groups)]
    group = [row % groups for row in range(rows)]
    x = [rng.gauss(0, 1) for _ in group]
    y = [rng.gauss(effects[index] + value, 1.7) > 0 for index, value in zip(group, x, strict=True)]
    return bench.write_model("grouped", GROUPS, {"group": group, "x": x, "y": y})


def independent(bench: Bench, width: int, distribution: str = "Normal(0, 1)") -> str:
    """The cheapest draws that there are, beside which the store costs the most."""
    source = f"sample mu ~ {distribution}\nsample x[0..{width - 1}] ~ {distribution}\n"
    return bench.write_model("independent", source, {})


def size_ratio(bench: Bench, words: str, draws: int) -> float:
    summary = json.loads(bench.run(bench.command(f"{words} --draws {draws} --seed 1 --store size --json")))
    path = bench.folder / "size"
    size = path.stat().st_size
    path.unlink()
    figures = NUTS_FIGURES if summary["method"] == "nuts" else 0
    return size / (8 * (len(summary["variables"]) + figures) * CHAINS * draws)


def sizes(bench: Bench) -> Iterator[Figure]:
    for width, draws in ((100, 1000), (1000, 1000), (10000, 100), (10000, 10), (5, 1000)):
        ratio = size_ratio(bench, f"run {independent(bench, width)} --method nuts", draws)
        yield Figure(f"size / raw doubles, {width:,} reals, {CHAINS} x {draws:,} draws", ratio, "x", most=1.1)
    ratio = size_ratio(bench, f"prior {independent(bench, 1000, 'Categorical([0.2, 0.3, 0.5])')}", 1000)
    yield Figure(f"size / raw doubles, 1,000 labels, {CHAINS} x 1,000 draws", ratio, "x", most=1)


def writing_share(bench: Bench, model: str) -> float:
    """Against the same transitions thinned to one draw, in a run that is made to last over a second."""
    words = f"run {model} --method nuts --seed 1 --only mu --store write"
    draws = 1000
    while bench.race([bench.command(f"{words} --draws 1 --thin {draws}")], 1, "write")[0] < 1:
        draws *= 2
    commands = [bench.command(f"{words} --draws {draws}"), bench.command(f"{words} --draws 1 --thin {draws}")]
    kept, dropped = bench.race(commands, 3, "write")
    return 100 * (kept / dropped - 1)


def writing(bench: Bench) -> Iterator[Figure]:
    share = writing_share(bench, grouped(bench, 100, 5000))
    yield Figure("time added by writing, 100 groups in 5,000 rows", share, "%", most=10)
    share = writing_share(bench, independent(bench, 1000))
    yield Figure("time added by writing, 1,000 reals and no data", share, "%", most=10)


def syncing(bench: Bench) -> Iterator[Figure]:
    """A store's first run is not synced while it is short, and a later one is."""
    command = bench.command(f"run {independent(bench, 2)} --method nuts --seed 1 --store sync")
    first, later = [], []
    for _ in range(15):
        os.sync()
        first.append(bench.seconds(command))
        os.sync()
        later.append(bench.seconds(command))
        (bench.folder / "sync").unlink()
    yield Figure("a tiny run into a new store", 1000 * statistics.median(first), "ms")
    yield Figure("a tiny run into an old store, synced", 1000 * statistics.median(later), "ms")


def sampling_peak(bench: Bench, words: str) -> float:
    """Peak resident megabytes at the last look before sampling ended and the summary began."""
    looks = []
    start = time.perf_counter()
    command = bench.command(f"{words} --seed 1 --only mu --store memory --json")
    with subprocess.Popen(
        command, cwd=bench.folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            if peak:
                looks.append((time.perf_counter() - start, 1024 * int(peak[1])))
            time.sleep(0.001)
        sampled = json.loads(process.communicate()[0])["seconds"]
    (bench.folder / "memory").unlink()
    return max(size for moment, size in looks if moment <= sampled) / MEGABYTE


def memory(bench: Bench) -> Iterator[Figure]:
    model = grouped(bench, 100, 500)
    short, long = (sampling_peak(bench, f"run {model} --draws {draws}") for draws in (1000, 100000))
    yield Figure("peak memory while sampling 1,000 draws a chain", short, "MB")
    yield Figure("peak memory while sampling 100,000 draws a chain", long, "MB")
    yield Figure("  the ratio", long / short, "x", most=1.25)


def summarising(bench: Bench) -> Iterator[Figure | Skipped]:
    bench.run(bench.command(f"run {independent(bench, 1000)} --method nuts --seed 1 --store wide"))
    summary = bench.command("summary wide --json")
    ours, alone = bench.race([summary, [*summary, "--threads", "1"]], 5)
    yield Figure("summary of 1,000 quantities by 4,000 draws", ours, "s")
    yield Figure("  on one thread", alone, "s")
    peer = cmdstan_tool("stansummary")
    if not peer:
        yield Skipped("  stansummary", NO_CMDSTAN)
        return
    bench.run(bench.command("export wide --format stan-csv --out chains"))
    (theirs,) = bench.race([[peer, *sorted(bench.folder.glob("chains/*.csv"))]], 2)
    yield Figure("  stansummary", theirs, "s")
    yield Figure("  the ratio", theirs / ours, "x", least=10)


def replaying(bench: Bench) -> Iterator[Figure]:
    """Both draws lie in a full band."""
    model = independent(bench, 100)
    commands = []
    for draws in (2500, 100000):
        bench.run(bench.command(f"prior {model} --seed 1 --draws {draws} --only mu --store replay{draws}"))
        commands.append(bench.command(f"replay replay{draws} --chain 3 --draw {draws // 2}"))
    small, large = bench.race(commands, 20)
    yield Figure("replay of one draw in 10,000", 1000 * small, "ms")
    yield Figure("replay of one draw in 400,000", 1000 * large, "ms")
    yield Figure("  the ratio", large / small, "x", most=1.25)


def measure(bench: Bench) -> Iterator[Figure | Skipped]:
    for part in (sizes, writing, syncing, memory, summarising, replaying):
        yield from part(bench)
