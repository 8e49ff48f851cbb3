"""Prints ArviZ's PSIS-LOO of a folder of CmdStan CSV files, and the best of three times."""

import json
import sys
import time
from pathlib import Path

import arviz


def main() -> None:
    folder, clock_name = sys.argv[1:]
    clock = time.process_time if clock_name == "cpu" else time.perf_counter
    draws = arviz.from_cmdstan(sorted(map(str, Path(folder).glob("*.csv"))), log_likelihood="log_lik")
    times = []
    for _ in range(3):
        start = clock()
        loo = arviz.loo(draws, pointwise=True)
        times.append(clock() - start)
    print(json.dumps({"seconds": min(times), "elpd": loo.elpd_loo, "pareto_k": loo.pareto_k.values.tolist()}))


if __name__ == "__main__":
    main()
