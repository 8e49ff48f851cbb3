"""What a step at the prompt costs, near the start and near the end of a run of a million sites."""

from collections.abc import Iterator

from bench.harness import Bench, Command, Figure, Skipped

WALK = """data n
for t in 0..n {
  sample x[t] ~ Normal(if t == 0 then 0 else x[t - 1], 1)
  observe sin(t) ~ Normal(x[t], 1)
}
"""
SITES = 1_000_000
ROUND_TRIPS = 10_000
# The prompt keeps a fork every 256 sites, so going back from these has the most to replay.
NEAR_START, NEAR_END = 256 * 2, 256 * (SITES // 256)


def script(bench: Bench, model: str, name: str, lines: str) -> Command:
    (bench.folder / name).write_text(lines)
    return ["sh", "-c", f'exec "$0" repl {model} --seed 1 <{name}', bench.prob]


def measure(bench: Bench) -> Iterator[Figure | Skipped]:
    model = bench.write_model("walk", WALK, {"n": SITES // 2})
    trips = ":back\n:step\n" * ROUND_TRIPS
    scripts = [
        script(bench, model, f"script{position}-{len(moves)}", f":goto {position}\n{moves}")
        for position in (NEAR_START, NEAR_END)
        for moves in ("", trips)
    ]
    to_start, at_start, to_end, at_end = bench.race(scripts, 3)
    early, late = (at_start - to_start) / ROUND_TRIPS, (at_end - to_end) / ROUND_TRIPS
    yield Figure("the first walk through a million sites", to_end, "s")
    yield Figure("a step back and forth near the start", early * 1e3, "ms", most=10)
    yield Figure("a step back and forth near the end", late * 1e3, "ms", most=10)
    yield Figure("the second over the first", late / early, "x", most=2)
