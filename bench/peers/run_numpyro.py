"""Samples a NumPyro twin, in double precision as every other sampler here does."""

import jax
import numpy as np
import numpyro
from numpyro.infer import MCMC, NUTS

from bench.peers import numpyro_twins
from bench.peers.driver import Array, Draws, read_job, serve
from bench.samplers import CHAINS, DRAWS

numpyro.enable_x64()
job = read_job()
data = job.arrays()


def chain(key: Array) -> Draws:
    kernel = NUTS(lambda: getattr(numpyro_twins, job.name)(data))
    mcmc = MCMC(kernel, num_warmup=1000, num_samples=DRAWS, progress_bar=False)
    mcmc.run(key)
    return {**mcmc.get_samples(), "divergent__": mcmc.get_extra_fields()["diverging"]}


# Compiling a whole chain ahead keeps all tracing and compiling out of the time.
compiled = jax.jit(chain).lower(jax.random.PRNGKey(0)).compile()
keys = {seed: list(jax.random.split(jax.random.PRNGKey(seed), CHAINS)) for seed in job.seeds}
serve(
    job,
    lambda seed: [jax.block_until_ready(compiled(key)) for key in keys[seed]],
    lambda chains: {name: np.stack([draws[name] for draws in chains]) for name in chains[0]},
)
