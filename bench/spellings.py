"""One model spelled five ways, which should all run as fast."""

import json
from collections.abc import Iterator

from bench.harness import Bench, Figure, pinned
from bench.simulate import grouped_rows, write_csv

PRIORS = """sample mu ~ Normal(0, 5)
sample tau ~ HalfNormal(2)
sample slope ~ Normal(0, 2)
sample sigma ~ HalfNormal(2)
sample a[levels({group})] ~ Normal(mu, tau)
"""
COLUMNS = "data group, x, {y}\n" + PRIORS.replace("{group}", "group")

# Each has a place for the observed column, and for its distribution about a linear predictor.
SPELLINGS = {
    "a plate": COLUMNS
    + "plate i in 0..len(x) {{ let eta = a[group[i]] + slope * x[i]; observe {y}[i] ~ {D} }}",
    "a for loop": COLUMNS
    + "for i in 0..len(x) {{ let eta = a[group[i]] + slope * x[i]; observe {y}[i] ~ {D} }}",
    "arrays": COLUMNS + "let eta = a[group] + slope * x\nobserve {y} ~ {D}",
    "table rows": "data rows\n"
    + PRIORS.replace("{group}", "rows.group")
    + "plate row in rows {{ let eta = a[row.group] + slope * row.x; observe row.{y} ~ {D} }}",
    "helper functions": COLUMNS
    + """fn line(intercept, gradient, at) {{ pure intercept + gradient * at }}
fn measure(value, eta) {{ observe value ~ {D} }}
plate i in 0..len(x) {{ measure({y}[i], line(a[group[i]], slope, x[i])) }}""",
}

# The first reduces to a few sums, which leaves the cost of reading the model. The second does not reduce.
LIKELIHOODS = {"normal": ("y", "Normal(eta, sigma)"), "logistic": ("passed", "Bernoulli(inv_logit(eta))")}


def measure(bench: Bench) -> Iterator[Figure]:
    write_csv(grouped_rows(50, 3000), bench.folder / "rows.csv")
    for likelihood, (column, distribution) in LIKELIHOODS.items():
        commands = []
        for index, source in enumerate(SPELLINGS.values()):
            model = bench.write_model(f"spelling{index}", source.format(y=column, D=distribution), {})
            data = "rows=rows.csv" if source.startswith("data rows") else "rows.csv"
            commands.append(bench.command(f"run {model} --data {data} --seed 1 --store spelling --json"))
        with pinned(1):
            times = bench.race(commands, 3, "spelling")
        yield Figure(f"{likelihood}, 50 groups in 3,000 rows, the fastest spelling", min(times), "s")
        for name, command, seconds in zip(SPELLINGS, commands, times, strict=True):
            gradients = json.loads(bench.run(command))["gradients"]
            yield Figure(f"  {name} ({gradients:,} gradients)", seconds / min(times), "x", most=1.3)
        (bench.folder / "spelling").unlink()
