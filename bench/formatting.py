"""What `prob fmt` costs on a small model, and how that grows with long programs and arrays."""

from collections.abc import Iterator

from bench.harness import Bench, Command, Figure, Skipped

FUNCTION = """fn group(y,spread=1){ # one group
sample centre~Normal(0,5)
for t in 0..len(y){
observe y[t]~Normal(centre+0.5*t,spread) }
pure {centre,doubled:[2*x for x in y]} }
"""


def program(lines: int) -> str:
    return FUNCTION * (lines // FUNCTION.count("\n"))


def array(items: int) -> str:
    return f"data y=[{','.join(str(item / 8) for item in range(items))}]"


def formatting(bench: Bench, name: str, source: str) -> Command:
    (bench.folder / name).write_text(source)
    return ["sh", "-c", f'exec "$0" fmt <{name} >/dev/null', bench.prob]


def measure(bench: Bench) -> Iterator[Figure | Skipped]:
    # Growth is measured between sizes that both outgrow the heap's first huge pages.
    sources = [*map(program, (20, 2_000, 100_000, 400_000)), *map(array, (100_000, 500_000, 2_000_000))]
    commands = [formatting(bench, f"source{index}", source) for index, source in enumerate(sources)]
    small, medium, long, longer, wide, wider, widest = bench.race(commands, 5)
    yield Figure("20 lines", small * 1e3, "ms")
    yield Figure("2,000 lines", medium * 1e3, "ms", most=50)
    yield Figure("100,000 lines", long * 1e3, "ms")
    yield Figure("400,000 lines over that", longer / long, "x", most=6)
    yield Figure("an array of 100,000 numbers", wide * 1e3, "ms")
    yield Figure("2,000,000 numbers over 500,000", widest / wider, "x", most=6)
