"""Seeded data for the models in bench/models. `python3 -m bench.simulate FOLDER` writes it to files."""

import csv
import json
import math
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from random import Random

Data = dict[str, object]


def normals(rng: Random, count: int, sd: float = 1) -> list[float]:
    return [rng.gauss(0, sd) for _ in range(count)]


def trial(rng: Random, logit: float) -> int:
    return int(rng.random() < 1 / (1 + math.exp(-logit)))


def poisson(rng: Random, rate: float) -> int:
    count = 0
    while (rate := rate - rng.expovariate(1)) > 0:
        count += 1
    return count


def design(rng: Random, rows: int, weights: Sequence[float]) -> tuple[list[list[float]], list[float]]:
    """Predictors that are mildly correlated and not centred, and each row's weighted sum."""
    matrix = [
        [rng.gauss(shared, 1) for _ in weights] for shared in (rng.gauss(0.5, 0.7) for _ in range(rows))
    ]
    return matrix, [sum(x * weight for x, weight in zip(row, weights, strict=True)) for row in matrix]


def pairs(rows: int, columns: int) -> tuple[list[int], list[int]]:
    """Every pair of a row and a column, counted from 1 as Stan needs."""
    cells = range(rows * columns)
    return [cell // columns + 1 for cell in cells], [cell % columns + 1 for cell in cells]


def crossed(rng: Random) -> Data:
    a, b = normals(rng, 50, 0.9), normals(rng, 30, 0.7)
    subject, item = pairs(len(a), len(b))
    x = normals(rng, len(item))
    y = [trial(rng, 0.4 + a[s - 1] + b[i - 1] + 0.6 * v) for s, i, v in zip(subject, item, x, strict=True)]
    return {"N": len(y), "S": len(a), "I": len(b), "subject": subject, "item": item, "x": x, "y": y}


def slopes(rng: Random) -> Data:
    lines = [(2 + 0.8 * z, 0.5 + 0.2 * z + rng.gauss(0, 0.35)) for z in normals(rng, 40)]
    group, _ = pairs(len(lines), 8)
    x = normals(rng, len(group))
    y = [rng.gauss(lines[g - 1][0] + lines[g - 1][1] * v, 1) for g, v in zip(group, x, strict=True)]
    return {"N": len(y), "J": len(lines), "group": group, "x": x, "y": y}


def counts(rng: Random) -> Data:
    matrix, sums = design(rng, 1000, [0.4, -0.3, 0.2, 0, 0.1, -0.2])
    exposure = [rng.uniform(0.5, 3) for _ in sums]
    means = [length * math.exp(0.8 + value) for length, value in zip(exposure, sums, strict=True)]
    y = [poisson(rng, rng.gammavariate(3, mean / 3)) for mean in means]
    return {"N": len(y), "K": len(matrix[0]), "X": matrix, "exposure": exposure, "y": y}


def survival(rng: Random) -> Data:
    matrix, sums = design(rng, 2000, [0.5, -0.4, 0.2, 0])
    ends = [(rng.weibullvariate(math.exp(2 + value), 1.4), rng.uniform(2, 25)) for value in sums]
    time, censored = [min(end) for end in ends], [int(death > study) for death, study in ends]
    return {"N": len(time), "K": len(matrix[0]), "X": matrix, "time": time, "censored": censored}


def curve(rng: Random) -> Data:
    dose = [math.exp(rng.uniform(-1.5, 3.5)) for _ in range(600)]
    return {"N": len(dose), "dose": dose, "y": [rng.gauss(1 + 9 / (1 + (4 / d) ** 1.3), 0.8) for d in dose]}


def arma(rng: Random) -> Data:
    y, last = [1.0], 0.0
    for surprise in normals(rng, 999, 0.5):
        y.append(0.3 + 0.7 * y[-1] + 0.35 * last + surprise)
        last = surprise
    return {"T": len(y), "y": y}


def volatility(rng: Random) -> Data:
    h = [-1.0]
    for shock in normals(rng, 299, 0.35):
        h.append(-1 + 0.92 * (h[-1] + 1) + shock)
    return {"T": len(h), "y": [rng.gauss(0, math.exp(value / 2)) for value in h]}


def latent_process(rng: Random) -> Data:
    x = sorted(rng.uniform(0, 20) for _ in range(25))
    y = [poisson(rng, math.exp(1.3 + 0.8 * math.sin(v / 2) + 0.3 * math.cos(v))) for v in x]
    return {"N": len(x), "x": x, "y": y}


def item_response(rng: Random) -> Data:
    ability, difficulty = normals(rng, 120), normals(rng, 15)
    power = [rng.lognormvariate(0, 0.4) for _ in difficulty]
    person, item = pairs(len(ability), len(difficulty))
    y = [trial(rng, a * (theta - b)) for theta in ability for a, b in zip(power, difficulty, strict=True)]
    return {"N": len(y), "P": len(ability), "I": len(difficulty), "person": person, "item": item, "y": y}


def cubic_bump(distance: float) -> float:
    """The cubic B-spline on knots one apart."""
    return (max(2 - abs(distance), 0) ** 3 - 4 * max(1 - abs(distance), 0) ** 3) / 6


def splines(rng: Random) -> Data:
    count = 25
    x = [rng.random() for _ in range(800)]
    basis = [[cubic_bump(v * (count - 3) + 1 - k) for k in range(count)] for v in x]
    return {"N": len(x), "K": count, "B": basis, "y": [rng.gauss(math.sin(9 * v * v) + v, 0.5) for v in x]}


GENERATORS: dict[str, Callable[[Random], Data]] = {
    generator.__name__: generator
    for generator in (
        arma,
        counts,
        crossed,
        curve,
        item_response,
        latent_process,
        slopes,
        splines,
        survival,
        volatility,
    )
}


def grouped_rows(groups: int, rows: int) -> dict[str, Sequence[float]]:
    """Columns for a regression with an intercept for each group, with a real outcome and a binary one."""
    rng = Random(1)
    effects, x = normals(rng, groups), normals(rng, rows)
    group = [row % groups + 1 for row in range(rows)]
    means = [effects[g - 1] + v for g, v in zip(group, x, strict=True)]
    y, passed = [rng.gauss(mean, 1) for mean in means], [trial(rng, mean) for mean in means]
    return {"group": group, "x": x, "y": y, "passed": passed}


def logistic_rows(rows: int) -> dict[str, Sequence[float]]:
    """An outcome and ten predictors. These are independent and standardised, which suits Stan best."""
    rng = Random(1)
    weights = normals(rng, 10, 0.5)
    columns = [[round(x, 6) for x in normals(rng, rows)] for _ in weights]
    logits = (sum(x * w for x, w in zip(row, weights, strict=True)) for row in zip(*columns, strict=True))
    y = [trial(rng, 0.3 + logit) for logit in logits]
    return {"y": y, **{f"x{index}": column for index, column in enumerate(columns)}}


def write_csv(columns: Mapping[str, Sequence[float]], path: Path) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])


def write(name: str, folder: Path) -> Path:
    path = folder / f"{name}.json"
    path.write_text(json.dumps(GENERATORS[name](Random(1))))
    return path


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    for model in GENERATORS:
        print(write(model, Path(sys.argv[1])))
