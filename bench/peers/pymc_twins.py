"""PyMC twins, each named after its model. They are parameterised as the Stan twins are."""

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt

from bench.peers.driver import Data


def eight_schools(data: Data) -> None:
    mu = pm.Normal("mu", 0, 5)
    tau = pm.HalfCauchy("tau", 5)
    theta = pm.Deterministic("theta", mu + tau * pm.Normal("z", shape=data["J"]))
    pm.Normal("y", theta, data["sigma"], observed=data["y"])


def gaussian_process(data: Data) -> None:
    rho = pm.Gamma("rho", 25, 4)
    alpha = pm.HalfNormal("alpha", 2)
    sigma = pm.HalfNormal("sigma", 1)
    squares = np.subtract.outer(data["x"], data["x"]) ** 2
    cov = alpha**2 * pt.exp(-0.5 * squares / rho**2) + sigma * np.eye(data["N"])
    pm.MvNormal("y", np.zeros(data["N"]), cov=cov, observed=data["y"])


def autoregression(data: Data) -> None:
    y, order = data["y"], data["K"]
    lags = np.column_stack([y[order - lag : -lag] for lag in range(1, order + 1)])
    alpha = pm.Normal("alpha", 0, 10)
    beta = pm.Normal("beta", 0, 10, shape=order)
    pm.Normal("y", alpha + lags @ beta, pm.HalfCauchy("sigma", 2.5), observed=y[order:])


def garch(data: Data) -> None:
    mu = pm.Flat("mu")
    alpha0 = pm.HalfFlat("alpha0")
    alpha1 = pm.Beta("alpha1", 1, 2)
    beta1 = pm.Uniform("beta1", 0, 1 - alpha1)
    first = pt.constant(data["sigma1"] ** 2, dtype="float64")
    shocks = alpha0 + alpha1 * (data["y"][:-1] - mu) ** 2
    later, _ = pytensor.scan(lambda shock, last, beta: shock + beta * last, shocks, first, beta1)
    pm.Normal("y", mu, pt.sqrt(pt.concatenate([[first], later])), observed=data["y"])


def counts(data: Data) -> None:
    alpha = pm.Normal("alpha", 0, 5)
    beta = pm.Normal("beta", shape=data["K"])
    mean = data["exposure"] * pt.exp(alpha + data["X"] @ beta)
    pm.NegativeBinomial("y", mu=mean, alpha=pm.Gamma("phi", 2, 0.1), observed=data["y"])


def crossed(data: Data) -> None:
    intercept = pm.Normal("intercept", 0, 2)
    slope = pm.Normal("slope", 0, 2)
    a = pm.Normal("a", 0, pm.HalfNormal("subject_sd"), shape=data["S"])
    b = pm.Normal("b", 0, pm.HalfNormal("item_sd"), shape=data["I"])
    logit = intercept + a[data["subject"] - 1] + b[data["item"] - 1] + slope * data["x"]
    pm.Bernoulli("y", logit_p=logit, observed=data["y"])


def curve(data: Data) -> None:
    bottom = pm.Normal("bottom", 0, 5)
    top = pm.Normal("top", 10, 5)
    half = pm.LogNormal("half", 1, 1)
    hill = pm.LogNormal("hill", 0, 0.5)
    share = pt.sigmoid(hill * (np.log(data["dose"]) - pt.log(half)))
    pm.Normal("y", bottom + (top - bottom) * share, pm.HalfNormal("sigma", 2), observed=data["y"])


def latent_process(data: Data) -> None:
    mu = pm.Normal("mu", 0, 2)
    amplitude = pm.HalfNormal("amplitude")
    length = pm.InverseGamma("length", 5, 10)
    process = pm.gp.Latent(cov_func=amplitude**2 * pm.gp.cov.ExpQuad(1, length))
    pm.Poisson("y", pt.exp(mu + process.prior("f", data["x"][:, None], jitter=1e-6)), observed=data["y"])


def slopes(data: Data) -> None:
    mu = pm.Normal("mu", 0, 5, shape=2)
    factor, _, tau = pm.LKJCholeskyCov(
        "packed", n=2, eta=2, sd_dist=pm.HalfNormal.dist(), store_in_trace=False
    )
    pm.Deterministic("tau", tau)
    pm.Deterministic("L", factor / tau[:, None])
    own = pm.Deterministic("effect", mu + pm.Normal("z", shape=(data["J"], 2)) @ factor.T)[data["group"] - 1]
    pm.Normal("y", own[:, 0] + own[:, 1] * data["x"], pm.HalfNormal("sigma"), observed=data["y"])


def volatility(data: Data) -> None:
    mu = pm.Normal("mu", 0, 5)
    phi = pm.Uniform("phi", -1, 1)
    shocks = pm.HalfNormal("sigma") * pm.Normal("z", shape=data["T"])
    first = shocks[0] / pt.sqrt(1 - phi**2)
    later, _ = pytensor.scan(lambda shock, last, phi: shock + phi * last, shocks[1:], first, phi)
    h = pm.Deterministic("h", mu + pt.concatenate([[first], later]))
    pm.Normal("y", 0, pt.exp(h / 2), observed=data["y"])
