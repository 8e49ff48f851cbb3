"""What the drivers share: the job on the command line, the timing, and writing draws as Stan does."""

import json
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any
Data: TypeAlias = Mapping[str, Array]
# Each array has an axis for the chain and one for the draw, and `divergent__` is among them.
Draws: TypeAlias = Mapping[str, Array]


@dataclass(frozen=True)
class Job:
    name: str
    twin: str
    data: str
    seeds: list[int]
    clock: str
    variant: list[str]

    def arrays(self) -> Data:
        values = json.loads(Path(self.data).read_text())
        return {name: np.array(value) if isinstance(value, list) else value for name, value in values.items()}


def read_job() -> Job:
    return Job(**json.loads(sys.argv[1]))


def write_chains(draws: Draws, folder: Path) -> None:
    columns = {
        ".".join([name, *(str(place + 1) for place in index)]): np.asarray(values)[(..., *index)]
        for name, values in sorted(draws.items(), key=lambda item: item[0] != "divergent__")
        # Stan's readers expect the first index to run fastest.
        for index in (backwards[::-1] for backwards in np.ndindex(*values.shape[:1:-1]))
    }
    folder.mkdir(exist_ok=True)
    for chain, rows in enumerate(np.stack(list(columns.values()), axis=-1)):
        np.savetxt(folder / f"{chain}.csv", rows, "%.12g", ",", header=",".join(columns), comments="")


def serve(job: Job, sample: Callable[[int], Array], read: Callable[[Array], Draws]) -> None:
    """Writes each seed's draws to a folder, and prints the times. Only `sample` is timed."""
    clock = time.process_time if job.clock == "cpu" else time.perf_counter
    times = []
    for seed in job.seeds:
        start = clock()
        fit = sample(seed)
        times.append(clock() - start)
        write_chains(read(fit), Path(f"seed{seed}"))
    print(json.dumps(times))
