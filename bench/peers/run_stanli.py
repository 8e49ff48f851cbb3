"""Samples a Stan twin with stanli."""

import stanli

from bench.peers.driver import Array, Draws, read_job, serve
from bench.samplers import CHAINS, DRAWS


def read(fit: Array) -> Draws:
    divergent = fit["divergent__"].reshape(CHAINS, DRAWS)
    return {"divergent__": divergent} | {name: fit.draws(name) for name in fit.variables}


job = read_job()
model = stanli.Model(stan_file=job.twin, data=job.data)
serve(job, lambda seed: model.sample(seed=seed, chains=CHAINS, parallel_chains=1, refresh=0), read)
