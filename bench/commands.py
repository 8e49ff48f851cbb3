"""The time of each everyday command, on a small and a large input."""

import json
from collections.abc import Iterator

from bench.harness import Bench, Figure
from bench.simulate import grouped_rows, write_csv
from bench.spellings import LIKELIHOODS, SPELLINGS


def best(bench: Bench, name: str, words: str, remove: str = "") -> Figure:
    """The best of five, or one run alone if that is long enough to be steady."""
    (seconds,) = bench.race([bench.command(words)], 1, remove)
    if seconds < 0.5:
        seconds = min(seconds, *bench.race([bench.command(words)], 4, remove))
    return Figure(name, 1000 * seconds, "ms")


def workflow(bench: Bench, groups: int, rows: int) -> Iterator[Figure]:
    column, distribution = LIKELIHOODS["normal"]
    source = SPELLINGS["a plate"].format(y=column, D=distribution)
    model = bench.write_model("groups", source, grouped_rows(groups, rows))
    point = {"mu": 0, "tau": 1, "slope": 0.5, "sigma": 1} | {f"a[{g + 1}]": 0 for g in range(groups)}
    (bench.folder / "point.json").write_text(json.dumps(point))
    fit = f"fit{rows}"
    seconds = bench.seconds(bench.command(f"run {model} --seed 1 --store {fit}"))
    yield Figure(f"run, {groups:,} groups in {rows:,} rows", 1000 * seconds, "ms")
    yield best(bench, "  prior", f"prior {model} --seed 1 --store prior", "prior")
    yield best(bench, "  score", f"score {model} --at point.json")
    yield best(bench, "  score --gradient", f"score {model} --at point.json --gradient")
    yield best(bench, "  summary", f"summary {fit}")
    for form in ("csv", "json"):
        yield best(bench, f"  export as {form}", f"export {fit} --format {form} --out draws", "draws")
    yield best(bench, "  query", f"query {fit} a[1]>mu")
    yield best(bench, "  predict", f"predict {fit} --seed 1")


def loading(bench: Bench, rows: int) -> Iterator[Figure]:
    """The model does nothing with its data, so that reading it is all that takes time."""
    data = grouped_rows(50, rows)
    bench.write_model("load", f"data {', '.join(data)}\nsample mu ~ Normal(0, 1)\n", data)
    write_csv(data, bench.folder / "load.csv")
    for form in ("csv", "json"):
        megabytes = (bench.folder / f"load.{form}").stat().st_size / 1e6
        name = f"loading {rows:,} rows of {form} ({megabytes:.2g} MB)"
        yield best(bench, name, f"score load.prob --data load.{form} --at mu=0")


def measure(bench: Bench) -> Iterator[Figure]:
    for groups, rows in ((5, 50), (200, 2000)):
        yield from workflow(bench, groups, rows)
    for rows in (100, 1000000):
        yield from loading(bench, rows)
