"""Samples a PyMC twin with nutpie."""

from contextlib import suppress

import nutpie
import pymc as pm

from bench.peers import pymc_twins
from bench.peers.driver import Array, Draws, read_job, serve
from bench.samplers import CHAINS, DRAWS

job = read_job()
with pm.Model() as model:
    getattr(pymc_twins, job.name)(job.arrays())
compiled = nutpie.compile_pymc_model(model)


def sample(seed: int) -> Array:
    """Stops short of making an ArviZ object, which can take longer than sampling a small model."""
    sampler = nutpie.sample(
        compiled,
        draws=DRAWS,
        chains=CHAINS,
        cores=1,
        seed=seed,
        save_warmup=False,
        progress_bar=False,
        low_rank_modified_mass_matrix="low-rank" in job.variant,
        blocking=False,
    )
    while True:
        # The question waits for a moment, and raises if chains are still running after it.
        with suppress(TimeoutError):
            if sampler.is_finished:
                return sampler


def read(sampler: Array) -> Draws:
    trace = sampler.wait()
    draws = {name: values.to_numpy() for name, values in trace.posterior.items() if not name.endswith("__")}
    return draws | {"divergent__": trace.sample_stats.diverging.to_numpy()}


serve(job, sample, read)
