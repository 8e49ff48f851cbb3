"""Models that call the standard library, against the same models written out."""

import json
import math
import random
from collections.abc import Iterator

from bench.harness import Bench, Figure, pinned

ROWS, GROUPS = 400, 25
INPUTS = "data group, x, y, counts\nsample tau ~ HalfNormal(1)\nsample sigma ~ HalfNormal(1)\n"

# Each has the library's spelling, and then the one that a user would write without it.
PAIRS = {
    "correlated effects": (
        """import effects
sample mu[0..2] ~ Normal(0, 5)
let effect = correlated(group, mu)
observe y ~ Normal(effect[group, 0] + effect[group, 1] * x, sigma)""",
        """sample mu[0..2] ~ Normal(0, 5)
sample spread[0..2] ~ HalfNormal(1)
sample L ~ LKJCholesky(2, 2)
sample effect[levels(group)] ~ MvNormal(mu, chol: diag(spread) @ L)
plate i in 0..len(y) { observe y[i] ~ Normal(effect[group[i], 0] + effect[group[i], 1] * x[i], sigma) }""",
    ),
    "a latent autoregression": (
        """import timeseries
sample phi ~ Uniform(-1, 1)
observe counts ~ Poisson(exp(ar1(len(y), phi, tau, level: 2)))""",
        """sample phi ~ Uniform(-1, 1)
sample h[0] ~ Normal(2, tau / sqrt(1 - phi^2))
for t in 1..len(y) { sample h[t] ~ Normal(2 + phi * (h[t - 1] - 2), tau) }
observe counts ~ Poisson(exp(h))""",
    ),
    "a Kalman filter": (
        "import timeseries\nlocal_level(y, tau, sigma)",
        """var level = 0
var variance = 100
for t in 0..len(y) {
  let total = variance + sigma^2
  observe y[t] ~ Normal(level, sqrt(total))
  level += variance / total * (y[t] - level)
  variance = variance * sigma^2 / total + tau^2
}""",
    ),
    "a user-defined distribution": (
        """fn Skewed(m) { pure Custom(fn(v) => (m - v) / sigma - exp((m - v) / sigma) - log(sigma)) }
plate i in 0..len(y) { observe y[i] ~ Skewed(tau * x[i]) }""",
        "let z = (tau * x - y) / sigma\nfactor z - exp(z) - log(sigma)",
    ),
    "a Hilbert-space process": (
        """import gp
sample length ~ LogNormal(-1, 0.5)
observe y ~ Normal(hilbert_gp(x, tau, length, count: 20), sigma)""",
        """sample length ~ LogNormal(-1, 0.5)
sample z[0..20] ~ Normal(0, 1)
let w = pi * (1..=20) / 3
let B = [sqrt(2 / 3) * sin(w * (point + 1.5)) for point in x]
observe y ~ Normal(B @ (tau * sqrt(sqrt(2 * pi) * length) * exp(-0.25 * (length * w)^2) * z), sigma)""",
    ),
}


def simulate() -> dict[str, object]:
    stream = random.Random(1)
    x = [2 * row / (ROWS - 1) - 1 for row in range(ROWS)]
    y = [math.sin(4 * point) + stream.gauss(0, 0.5) for point in x]
    counts = [round(math.exp(2 + value / 2)) for value in y]
    return {"group": [row * GROUPS // ROWS for row in range(ROWS)], "x": x, "y": y, "counts": counts}


def measure(bench: Bench) -> Iterator[Figure]:
    data = simulate()
    for name, sources in PAIRS.items():
        models = [bench.write_model(f"side{side}", INPUTS + text, data) for side, text in enumerate(sources)]
        commands = [bench.command(f"run {model} --seed 1 --no-store --json") for model in models]
        with pinned(1):
            library, written = bench.race(commands, 3)
        gradients = [json.loads(bench.run(command))["gradients"] for command in commands]
        yield Figure(f"{name}, written out ({gradients[1]:,} gradients)", written, "s")
        yield Figure(f"  from the library ({gradients[0]:,} gradients)", library / written, "x", most=1.3)
