"""A mixture with a label for each point, against JAGS."""

import csv
import random
import shutil
import statistics
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from bench.harness import NO_CMDSTAN, Bench, Figure, Skipped, cmdstan_tool, pinned
from bench.samplers import CHAINS, DRAWS, Model, Run, run_prob, summarise

POINTS = 1000
TARGETS = {"auto": 30, "gibbs": 3}
MIXTURE = """data y
sample mu ~ Ordered(Normal(0, 2), 2)
sample sigma[0..2] ~ HalfNormal(2)
sample theta ~ Beta(5, 5)
plate i in 0..len(y) {
  sample z ~ Categorical([theta, 1 - theta])
  observe y[i] ~ Normal(mu[z], sigma[z])
}
"""
# Starting labels keep the means in order. A constraint would cost JAGS its conjugate updates.
TWIN = """model {
  for (k in 1:2) {
    mu[k] ~ dnorm(0, 0.25)
    sigma[k] ~ dnorm(0, 0.25) T(0,)
    precision[k] <- 1 / sigma[k]^2
  }
  theta ~ dbeta(5, 5)
  for (i in 1:length(y)) {
    z[i] ~ dbern(theta)
    y[i] ~ dnorm(mu[2 - z[i]], precision[2 - z[i]])
  }
}
"""
SCRIPT = f"""model in twin.bug
data in data.R
compile, nchains({CHAINS})
{{starts}}
initialize
update 1000
monitor mu
monitor sigma
monitor theta
update {DRAWS}
coda *
"""


def coda_to_stan(folder: Path, draws: Path) -> None:
    spans = [line.split() for line in (folder / "CODAindex.txt").read_text().splitlines()]
    names = [name.replace("[", ".").removesuffix("]") for name, _, _ in spans]
    draws.mkdir()
    for chain in range(1, CHAINS + 1):
        values = (folder / f"CODAchain{chain}.txt").read_text().split()[1::2]
        columns = [values[int(first) - 1 : int(last)] for _, first, last in spans]
        with (draws / f"{chain}.csv").open("w") as file:
            rows = zip(["0"] * DRAWS, *columns, strict=True)
            csv.writer(file, lineterminator="\n").writerows([["divergent__", *names], *rows])


def run_jags(bench: Bench, points: list[float], seed: int) -> Run:
    labels = ", ".join(str(int(point < 0)) for point in points)
    starts = []
    for chain in range(1, CHAINS + 1):
        generator = f'".RNG.name" <- "base::Mersenne-Twister"\n".RNG.seed" <- {seed * CHAINS + chain}\n'
        (bench.folder / f"start{chain}.R").write_text(f"mu <- c(-2, 2)\nz <- c({labels})\n{generator}")
        starts.append(f"parameters in start{chain}.R, chain({chain})")
    (bench.folder / "script").write_text(SCRIPT.format(starts="\n".join(starts)))
    seconds = bench.seconds(["jags", "script"])
    coda_to_stan(bench.folder, bench.folder / "draws")
    return summarise(bench, bench.folder / "draws", seconds)


def measure(bench: Bench) -> Iterator[Figure | Skipped]:
    if not cmdstan_tool("stansummary"):
        yield Skipped("the race against JAGS", NO_CMDSTAN)
        return
    if not shutil.which("jags"):
        yield Skipped("the race against JAGS", "install `jags`")
        return
    generator = random.Random(1)
    points = [generator.gauss(-2 if generator.random() < 0.6 else 2, 1) for _ in range(POINTS)]
    name = bench.folder.name
    bench.write_model(name, MIXTURE, {"y": points})
    model = Model(bench.folder, bench.folder / f"{name}.json")
    (bench.folder / "twin.bug").write_text(TWIN)
    (bench.folder / "data.R").write_text(f"y <- c({', '.join(map(str, points))})\n")
    rates: dict[str, list[float]] = defaultdict(list)
    with pinned(1):
        for seed in range(1, bench.options.seeds + 1):
            peer = run_jags(bench, points, seed)
            parameters = [column for column in peer.effective if not column.endswith("__")]
            if min(peer.effective[column] for column in parameters) < 100:
                raise RuntimeError(f"JAGS did not mix at seed {seed}, so a ratio would mean nothing")
            runs = {"JAGS": peer} | {method: run_prob(bench, model, seed, method) for method in TARGETS}
            for sampler, run in runs.items():
                if any(
                    abs(run.mean[column] - peer.mean[column]) > 5 * (run.error[column] + peer.error[column])
                    for column in parameters
                ):
                    raise RuntimeError(f"{sampler} and JAGS give other means at seed {seed}")
                rates[sampler].append(min(run.effective[column] for column in parameters) / run.seconds)
    base = statistics.median(rates["JAGS"])
    yield Figure("JAGS, effective draws a second", base, "")
    for method, target in TARGETS.items():
        yield Figure(f"`{method}` over JAGS", statistics.median(rates[method]) / base, "x", least=target)
