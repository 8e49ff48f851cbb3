"""Time and memory on large inputs, each at one size and at ten times it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from bench.harness import Bench, Figure
from bench.simulate import grouped_rows, logistic_rows, write_csv
from bench.spellings import LIKELIHOODS, SPELLINGS

MILLION = 1000000
# Ten times the work may take half as much again, since the larger size outgrows the caches.
LINEAR = 15
NAMES = [f"x{column}" for column in range(10)]
COLUMNS = f"data y, {', '.join(NAMES)}\n"
PRIORS = "sample a ~ Normal(0, 5)\nsample b[0..10] ~ Normal(0, 2)\n"


def predictor(form: str) -> str:
    return " + ".join(["a", *(f"b[{column}] * {form.format(name)}" for column, name in enumerate(NAMES))])


LOGISTIC = {
    "a plate": f"plate i in 0..len(y) {{ observe y[i] ~ Bernoulli(inv_logit({predictor('{}[i]')})) }}",
    "arrays": f"observe y ~ Bernoulli(inv_logit({predictor('{}')}))",
    "a matrix": f"let X = transpose([{', '.join(NAMES)}])\nobserve y ~ Bernoulli(inv_logit(a + X @ b))",
}
# All that comes before sampling, and the few gradients of one short draw.
STAGE = "--chains 1 --warmup 0 --draws 1 --max-depth 1 --seed 1 --no-store"


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    output: str


def cost(bench: Bench, words: str) -> Cost:
    """GNU time reports the peak, since a child of this process would start from this one's."""
    seconds, output = bench.timed(["time", "--format=%M", "--output=peak", *bench.command(words)])
    (bench.folder / "size.trace").unlink(missing_ok=True)
    return Cost(seconds, 1024 * int((bench.folder / "peak").read_text()) / MILLION, output)


def fit(bench: Bench, model: str, options: str) -> Cost:
    return cost(bench, f"run {model} {options} --seed 1 --store size.trace --json")


def for_each_gradient(run: Cost) -> Cost:
    """How many gradients a fit needs depends on its posterior, and not only on its size."""
    return Cost(run.seconds / json.loads(run.output)["gradients"], run.megabytes, run.output)


def growth(name: str, small: Cost, large: Cost) -> Iterator[Figure]:
    times = f"{small.seconds:.3g} to {large.seconds:.3g} s"
    yield Figure(f"{name}: {times}", large.seconds / small.seconds, "x", most=LINEAR)
    sizes = f"{small.megabytes:,.0f} to {large.megabytes:,.0f} MB"
    yield Figure(f"  memory: {sizes}", large.megabytes / small.megabytes, "x", most=LINEAR)


def logistic(bench: Bench, spelling: str, rows: str) -> str:
    return f"{bench.write_model('logistic', COLUMNS + PRIORS + LOGISTIC[spelling], {})} --data {rows}.csv"


def staging(bench: Bench) -> Iterator[Figure]:
    read = f"run {bench.write_model('read', COLUMNS + PRIORS, {})} --data million.csv {STAGE}"
    for spelling in LOGISTIC:
        stage = f"run {logistic(bench, spelling, 'million')} {STAGE}"
        reading, both = bench.race([bench.command(read), bench.command(stage)], 3)
        name = f"staging {spelling} ({both - reading:.2f} s) over reading its CSV ({reading:.2f} s)"
        yield Figure(name, (both - reading) / reading, "x", most=1)


def rows(bench: Bench) -> Iterator[Figure]:
    write_csv(logistic_rows(MILLION), bench.folder / "million.csv")
    header, body = (bench.folder / "million.csv").read_bytes().split(b"\n", 1)
    with (bench.folder / "tenfold.csv").open("wb") as file:
        file.writelines([header, b"\n", *[body] * 10])
    yield from staging(bench)
    whole = fit(bench, logistic(bench, "a plate", "million"), "--warmup 100 --draws 100")
    name = f"peak of four chains ({whole.megabytes:.0f} MB) over the data at 8 bytes a number"
    yield Figure(name, whole.megabytes / (8 * (1 + len(NAMES))), "x", most=3)
    sizes = [logistic(bench, "a plate", size) for size in ("million", "tenfold")]
    yield from growth(
        "1 to 10 million rows, read and staged", *(cost(bench, f"run {m} {STAGE}") for m in sizes)
    )
    fits = (for_each_gradient(fit(bench, model, "--chains 1 --warmup 100 --draws 50")) for model in sizes)
    yield from growth("1 to 10 million rows, a fit by gradient", *fits)


def sites(bench: Bench) -> Iterator[Figure]:
    column, distribution = LIKELIHOODS["normal"]
    source = SPELLINGS["a plate"].format(y=column, D=distribution)
    models = [
        bench.write_model(f"groups{count}", source, grouped_rows(count, 5 * count))
        for count in (10000, 100000)
    ]
    fits = (for_each_gradient(fit(bench, model, "--chains 1 --draws 200")) for model in models)
    yield from growth("10,000 to 100,000 groups, a fit by gradient", *fits)
    priors = (cost(bench, f"prior {model} --chains 1 --draws 10 --store size.trace") for model in models)
    yield from growth("10,000 to 100,000 groups, from the prior", *priors)


def draws(bench: Bench) -> Iterator[Figure]:
    column, distribution = LIKELIHOODS["normal"]
    source = SPELLINGS["a plate"].format(y=column, D=distribution)
    model = bench.write_model("few", source, grouped_rows(20, 200))
    yield from growth(
        "25,000 to 250,000 draws a chain", *(fit(bench, model, f"--draws {n}") for n in (25000, 250000))
    )


def measure(bench: Bench) -> Iterator[Figure]:
    yield from rows(bench)
    yield from sites(bench)
    yield from draws(bench)
