"""What one Metropolis-Hastings move of a local choice costs, in a small model and in a large one."""

from collections.abc import Iterator

from bench.harness import Bench, Figure, Skipped

WALK = """data n
for t in 0..n {
  sample x[t] ~ Normal(if t == 0 then 0 else x[t - 1], 1)
  observe sin(t) ~ StudentT(4, x[t], 1)
}
"""
MOVES = 6_000_000
MOVES_FOR_A_SITE = 3  # in one sweep


def move_seconds(bench: Bench, sites: int) -> float:
    """By the difference of two lengths of warm-up, which leaves out staging and the summary."""
    model = bench.write_model(f"walk{sites}", WALK, {"n": sites})
    sweeps = MOVES // (MOVES_FOR_A_SITE * sites)
    words = f"run {model} --method mh --chains 1 --draws 1 --seed 1 --no-store --json --warmup"
    short, long = bench.race([bench.command(f"{words} {warmup}") for warmup in (1, 1 + sweeps)], 3)
    return (long - short) / MOVES


def measure(bench: Bench) -> Iterator[Figure | Skipped]:
    small, large = (move_seconds(bench, sites) for sites in (100, 100_000))
    yield Figure("a move among 100 sites", small * 1e9, "ns")
    yield Figure("a move among 100,000 sites", large * 1e9, "ns")
    yield Figure("the second over the first", large / small, "x", most=1.3)
