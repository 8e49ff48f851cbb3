"""NumPyro twins, each named after its model. They are parameterised as the Stan twins are."""

import jax
import jax.numpy as jnp
import numpy as np
import numpyro.distributions as dist
from numpyro import deterministic, sample

from bench.peers.driver import Array, Data


def recurrence(first: Array, factor: Array, shocks: Array) -> Array:
    """`first`, and then each shock plus `factor` times the value before."""
    _, later = jax.lax.scan(lambda last, shock: (shock + factor * last,) * 2, first, shocks)
    return jnp.append(first, later)


def squared_exponential(x: Array, amplitude: Array, length: Array, diagonal: Array) -> Array:
    return amplitude**2 * jnp.exp(-0.5 * np.subtract.outer(x, x) ** 2 / length**2) + diagonal * np.eye(len(x))


def eight_schools(data: Data) -> None:
    mu = sample("mu", dist.Normal(0, 5))
    tau = sample("tau", dist.HalfCauchy(5))
    theta = deterministic("theta", mu + tau * sample("z", dist.Normal().expand([data["J"]])))
    sample("y", dist.Normal(theta, data["sigma"]), obs=data["y"])


def gaussian_process(data: Data) -> None:
    rho = sample("rho", dist.Gamma(25, 4))
    alpha = sample("alpha", dist.HalfNormal(2))
    cov = squared_exponential(data["x"], alpha, rho, sample("sigma", dist.HalfNormal(1)))
    sample("y", dist.MultivariateNormal(0, cov), obs=data["y"])


def autoregression(data: Data) -> None:
    windows = np.lib.stride_tricks.sliding_window_view(data["y"], data["K"] + 1)
    alpha = sample("alpha", dist.Normal(0, 10))
    beta = sample("beta", dist.Normal(0, 10).expand([data["K"]]))
    sigma = sample("sigma", dist.HalfCauchy(2.5))
    sample("y", dist.Normal(alpha + jnp.dot(windows[:, -2::-1], beta), sigma), obs=windows[:, -1])


def garch(data: Data) -> None:
    mu = sample("mu", dist.ImproperUniform(dist.constraints.real, (), ()))
    alpha0 = sample("alpha0", dist.ImproperUniform(dist.constraints.positive, (), ()))
    alpha1 = sample("alpha1", dist.Beta(1, 2))
    beta1 = deterministic("beta1", (1 - alpha1) * sample("share", dist.Uniform()))
    variance = recurrence(data["sigma1"] ** 2, beta1, alpha0 + alpha1 * (data["y"][:-1] - mu) ** 2)
    sample("y", dist.Normal(mu, jnp.sqrt(variance)), obs=data["y"])


def counts(data: Data) -> None:
    alpha = sample("alpha", dist.Normal(0, 5))
    beta = sample("beta", dist.Normal().expand([data["K"]]))
    mean = data["exposure"] * jnp.exp(alpha + jnp.dot(data["X"], beta))
    sample("y", dist.NegativeBinomial2(mean, sample("phi", dist.Gamma(2, 0.1))), obs=data["y"])


def crossed(data: Data) -> None:
    a = sample("a", dist.Normal(0, sample("subject_sd", dist.HalfNormal())).expand([data["S"]]))
    b = sample("b", dist.Normal(0, sample("item_sd", dist.HalfNormal())).expand([data["I"]]))
    fixed = sample("intercept", dist.Normal(0, 2)) + sample("slope", dist.Normal(0, 2)) * data["x"]
    sample("y", dist.Bernoulli(logits=fixed + a[data["subject"] - 1] + b[data["item"] - 1]), obs=data["y"])


def curve(data: Data) -> None:
    bottom = sample("bottom", dist.Normal(0, 5))
    top = sample("top", dist.Normal(10, 5))
    half = sample("half", dist.LogNormal(1, 1))
    share = jax.nn.sigmoid(sample("hill", dist.LogNormal(0, 0.5)) * (np.log(data["dose"]) - jnp.log(half)))
    sigma = sample("sigma", dist.HalfNormal(2))
    sample("y", dist.Normal(bottom + (top - bottom) * share, sigma), obs=data["y"])


def latent_process(data: Data) -> None:
    amplitude = sample("amplitude", dist.HalfNormal())
    cov = squared_exponential(data["x"], amplitude, sample("length", dist.InverseGamma(5, 10)), 1e-6)
    f = deterministic("f", jnp.linalg.cholesky(cov) @ sample("z", dist.Normal().expand([data["N"]])))
    sample("y", dist.Poisson(jnp.exp(sample("mu", dist.Normal(0, 2)) + f)), obs=data["y"])


def slopes(data: Data) -> None:
    mu = sample("mu", dist.Normal(0, 5).expand([2]))
    factor = sample("tau", dist.HalfNormal().expand([2]))[:, None] * sample("L", dist.LKJCholesky(2, 2.0))
    effect = deterministic("effect", mu + sample("z", dist.Normal().expand([data["J"], 2])) @ factor.T)
    own = effect[data["group"] - 1]
    sample(
        "y", dist.Normal(own[:, 0] + own[:, 1] * data["x"], sample("sigma", dist.HalfNormal())), obs=data["y"]
    )


def volatility(data: Data) -> None:
    mu = sample("mu", dist.Normal(0, 5))
    phi = sample("phi", dist.Uniform(-1, 1))
    shocks = sample("sigma", dist.HalfNormal()) * sample("z", dist.Normal().expand([data["T"]]))
    h = deterministic("h", mu + recurrence(shocks[0] / jnp.sqrt(1 - phi**2), phi, shocks[1:]))
    sample("y", dist.Normal(0, jnp.exp(h / 2)), obs=data["y"])
