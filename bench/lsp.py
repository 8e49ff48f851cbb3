"""What an editor waits for from `prob lsp`, on long files with and without errors."""

import json
from collections.abc import Iterator

from bench.harness import Bench, Command, Figure, Skipped

Message = dict[str, object]

GROUP = """# Group N.
fn group_N(y, spread = 1) {
  sample centre ~ Normal(base, 5)
  for t in 0..len(y) {
    observe y[t] ~ Normal(centre + 0.5 * t, spread)
  }
  pure {centre, doubled: [2 * x for x in y]}
}
let fit_N = group_N([1, 2], spread: base)

"""
DOCUMENT = {"uri": "untitled:model"}
REPEATS = 10


def program(lines: int, broken: bool) -> str:
    """If broken, ten groups have an open bracket, and fifty a misspelt name."""
    groups = [GROUP.replace("_N", f"_{index}") for index in range(lines // GROUP.count("\n"))]
    if broken:
        tenth, fiftieth = len(groups) // 10, len(groups) // 50
        groups[2::tenth] = [group.replace("* t, spread)", "* t,") for group in groups[2::tenth]]
        groups[1::fiftieth] = [group.replace("= group", "= gruop") for group in groups[1::fiftieth]]
    return "sample base ~ HalfNormal(1)\n" + "".join(groups)


def actions(lines: int) -> dict[str, Message]:
    """Each acts on the `base` of the last statement, which is used twice in every ten lines."""
    place = {"line": lines - 1, "character": GROUP.splitlines()[-2].index("base") + 2 * len(str(lines)) - 3}
    end = {"line": lines, "character": 0}
    common: Message = {"textDocument": DOCUMENT, "position": place}
    change: Message = {"contentChanges": [{"range": {"start": end, "end": end}, "text": " "}]}
    requests: dict[str, Message] = {
        "completion": {},
        "hover": {},
        "references": {},
        "rename": {"newName": "level"},
    }
    edit: Message = {"method": "textDocument/didChange", "params": common | change}
    return {"edit": edit} | {
        name: {"id": name, "method": f"textDocument/{name}", "params": common | more}
        for name, more in requests.items()
    }


def session(bench: Bench, name: str, source: str, messages: list[Message]) -> Command:
    opening: list[Message] = [
        {"id": 0, "method": "initialize", "params": {}},
        {"method": "textDocument/didOpen", "params": {"textDocument": DOCUMENT | {"text": source}}},
    ]
    closing: list[Message] = [{"id": 1, "method": "shutdown"}, {"method": "exit"}]
    bodies = [json.dumps({"jsonrpc": "2.0"} | message) for message in opening + messages + closing]
    (bench.folder / name).write_text("".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies))
    return ["sh", "-c", f'exec "$0" lsp <{name}', bench.prob]


def costs(bench: Bench, lines: int, broken: bool) -> dict[str, float]:
    """What each action adds to a session that only opens the file."""
    source = program(lines, broken)
    asked = actions(lines)
    commands = [session(bench, name, source, [message] * REPEATS) for name, message in asked.items()]
    for name, command in zip(asked, commands, strict=True):
        if name != "edit" and f'"id":"{name}","result":' not in bench.run(command).replace(
            '"result":null', ""
        ):
            raise RuntimeError(f"{name} gave no answer")
    idle, *times = bench.race([session(bench, "idle", source, []), *commands], 3)
    return {name: (time - idle) / REPEATS for name, time in zip(asked, times, strict=True)}


def measure(bench: Bench) -> Iterator[Figure | Skipped]:
    for lines, most in ((2_000, 20), (20_000, 200)):
        for broken in (False, True):
            for name, cost in costs(bench, lines, broken).items():
                errors = " with errors" if broken else ""
                yield Figure(f"{name}, {lines:,} lines{errors}", cost * 1e3, "ms", most=most)
