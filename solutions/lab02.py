"""Reference solutions of lab02, Probability and Density Estimation at Work."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats
from scipy.special import logsumexp

Array = NDArray[np.float64]
Integrand = Callable[[Array], Array]
Peak = tuple[float, float, float]  # yield, mass, width


def exact_run_chance(n: int, k: int, p: float) -> float:
    """Return the chance of at least one run of k or more successes in n trials."""
    streaks = np.arange(k)
    T = np.zeros((k + 1, k + 1))  # T[i, j] is the chance of a step from state i to state j.
    T[streaks, streaks + 1] = p
    T[streaks, 0] = 1 - p
    T[k, k] = 1
    return float(np.linalg.matrix_power(T, n)[0, k])


def log_responsibilities(x: Array, w: Array, mu: Array, sigma: Array) -> tuple[Array, Array]:
    """Return log_p (K, N) and log_f (N,) for points x (N,) and w, mu and sigma, each (K,)."""
    z = (x - mu[:, np.newaxis]) / sigma[:, np.newaxis]  # (K, N)
    a = np.log(w / (sigma * np.sqrt(2 * np.pi)))[:, np.newaxis] - z**2 / 2  # (K, N)
    log_f = logsumexp(a, axis=0)  # (N,)
    return a - log_f, log_f


def fit_mixture(
    x: Array, w: Array, mu: Array, sigma: Array, tol: float, max_rounds: int
) -> tuple[Array, Array, Array, Array]:
    """Return w, mu and sigma, each (K,), after EM, and the history of the mean log density."""
    log_p, log_f = log_responsibilities(x, w, mu, sigma)
    history = [log_f.mean()]
    for _ in range(max_rounds):
        p = np.exp(log_p)  # (K, N)
        counts = p.sum(axis=1)  # (K,)
        w = counts / len(x)
        mu = p @ x / counts
        sigma = np.sqrt(np.sum(p * (x - mu[:, np.newaxis]) ** 2, axis=1) / counts)
        # One call both scores this round and prepares the next.
        log_p, log_f = log_responsibilities(x, w, mu, sigma)
        history.append(log_f.mean())
        if history[-1] - history[-2] < tol:
            break
    return w, mu, sigma, np.array(history)


def choose_components(Ks: NDArray[np.int_], log_L: Array, N: int, D: int) -> tuple[int, Array]:
    """Return the best of the sizes Ks (M,) and the BIC (M,) of each, given its log_L (M,)."""
    nu = (Ks - 1) + Ks * D + Ks * D * (D + 1) // 2  # weights, means, covariances
    bic = nu * np.log(N) - 2 * log_L
    return int(Ks[np.argmin(bic)]), bic


def choose_bandwidth(x: Array, bandwidths: Array, folds: int) -> tuple[float, Array]:
    """Return the best of the bandwidths (H,) for x (N,), and the held-out score (H,) of each."""
    fold = np.arange(len(x)) % folds  # (N,)
    trains = fold[:, np.newaxis] != fold  # (N, N): does point j help to predict point n?
    squares = np.where(trains, (x[:, np.newaxis] - x) ** 2, np.inf)  # (N, N); exp(-inf) is 0
    h = bandwidths[:, np.newaxis]  # (H, 1)
    log_sums = logsumexp(-squares / (2 * h[..., np.newaxis] ** 2), axis=2)  # (H, N)
    log_f = log_sums - np.log(trains.sum(axis=1) * h * np.sqrt(2 * np.pi))  # (H, N)
    scores = log_f.mean(axis=1)
    return float(bandwidths[np.argmax(scores)]), scores


def sobol_integral(f: Integrand, m: int, shifts: Array) -> tuple[float, float]:
    """Return the integral of f over the unit cube and its error, from 2**m points per shift."""
    R, D = shifts.shape
    points = stats.qmc.Sobol(D, scramble=False).random_base2(m)  # (2**m, D)
    estimates = np.array([f((points + shift) % 1).mean() for shift in shifts])  # (R,)
    return float(estimates.mean()), float(estimates.std(ddof=1) / np.sqrt(R))


def importance_integral(f: Integrand, q: Any, u: Array) -> tuple[float, float]:
    """Return the integral of f and its error, sampling the frozen distribution q through u (n,)."""
    x = q.ppf(u)
    weights = f(x) / q.pdf(x)  # (n,)
    return float(weights.mean()), float(weights.std(ddof=1) / np.sqrt(len(u)))


def fit_resonance(m: Array, b: Array, start: Peak, rounds: int) -> Peak:
    """Return the peak's yield, mass and width, for masses m (N,) of background density b (N,)."""
    S, M, sigma = start
    for _ in range(rounds):
        # b > 0 keeps the denominator above 0, so the peak's density may safely underflow.
        signal = S * np.exp(-(((m - M) / sigma) ** 2) / 2) / (sigma * np.sqrt(2 * np.pi))  # (N,)
        r = signal / (signal + (len(m) - S) * b)  # (N,)
        S = r.sum()
        M = r @ m / S
        sigma = np.sqrt(r @ (m - M) ** 2 / S)
    return float(S), float(M), float(sigma)


def bootstrap_yield(
    m: Array, b: Array, start: Peak, rounds: int, replicas: int, seed: int
) -> tuple[Array, float]:
    """Return the yields (replicas,) fitted to resampled events, and their standard deviation."""
    gen = np.random.RandomState(seed)
    yields = np.empty(replicas)
    for i in range(replicas):
        chosen = gen.randint(len(m), size=gen.poisson(len(m)))
        yields[i], _, _ = fit_resonance(m[chosen], b[chosen], start, rounds)
    return yields, float(yields.std(ddof=1))
