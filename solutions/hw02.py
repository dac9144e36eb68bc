"""Reference solutions of hw02, Probability Theory and Density Estimation."""

from collections import Counter

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.linalg import solve_triangular
from scipy.special import softmax
from sklearn.neighbors import KernelDensity

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]


def calculate_probabilities(p: Array, A: Mask, B: Mask) -> tuple[float, float, float, float, float]:
    """Return P(A), P(B), P(A and B), P(A | B), P(B | A) for outcome probabilities p (N,)."""
    P_A, P_B, P_AB = p[A].sum(), p[B].sum(), p[A & B].sum()
    # Given an event that cannot happen, a probability is 0/0, and NaN says so.
    with np.errstate(invalid="ignore"):
        return P_A, P_B, P_AB, P_AB / P_B, P_AB / P_A


def sample_disk(r1: float, r2: float, n: int, gen: np.random.RandomState) -> Array:
    """Return the radii, shape (n,), of points spread evenly over the ring r1 <= r <= r2."""
    y = gen.uniform(size=n)
    return np.sqrt(r1**2 + y * (r2**2 - r1**2))  # y = F(r), solved for r


def empirical_cdf(x: ArrayLike, xlo: float, xhi: float) -> tuple[Array, Array]:
    """Return the table (x_cdf, y_cdf), each (N + 2,), of the CDF of N samples in [xlo, xhi]."""
    x_cdf = np.concatenate([[xlo], np.sort(x), [xhi]], dtype=float)
    y_cdf = np.linspace(0, 1, len(x_cdf))  # N + 1 equal steps
    return x_cdf, y_cdf


def count_runs(xs: ArrayLike) -> Counter[int]:
    """Return how many maximal runs of successes of each length the trials xs (n,) hold."""
    # With a failure added at each end, every run has a step up before it and a step down after.
    steps = np.diff(np.concatenate([[0], xs, [0]]))  # (n + 1,)
    lengths = np.flatnonzero(steps < 0) - np.flatnonzero(steps > 0)
    return Counter(lengths.tolist())


def run_prob(expts: int, n: int, k: int, p: float, seed: int = 1234) -> float:
    """Return the fraction of `expts` experiments of n trials with a run of k or more successes."""
    rng = np.random.default_rng(seed)
    # One experiment's longest run is max(count_runs(trials), default=0). Taking all experiments
    # forward together finds the same thing in n passes of a Python loop instead of `expts`.
    current = np.zeros(expts, dtype=int)
    longest = np.zeros(expts, dtype=int)
    for _ in range(n):
        success = rng.random(expts) < p  # (expts,)
        current = np.where(success, current + 1, 0)
        longest = np.maximum(longest, current)
    return float(np.mean(longest >= k))


def log_gaussian(X: Array, mu: Array, C: Array) -> Array:
    """Return the log density, shape (N,), at the rows of X (N, D), for mu (D,) and C (D, D)."""
    L = np.linalg.cholesky(C)  # C = L @ L.T; raises unless C is positive definite
    z = solve_triangular(L, (X - mu).T, lower=True)  # (D, N), offsets in units of sigma
    log_norm = len(mu) / 2 * np.log(2 * np.pi) + np.log(np.diag(L)).sum()
    return -np.sum(z**2, axis=0) / 2 - log_norm


def Gaussian_pdf(x: ArrayLike, mu: ArrayLike, C: ArrayLike) -> float:
    """Return the Gaussian density at the point x (D,), for mean mu (D,) and covariance C (D, D)."""
    (log_G,) = log_gaussian(np.array([x]), np.array(mu), np.array(C))
    return float(np.exp(log_G))


def E_step(X: Array, w: Array, mu: Array, C: Array) -> Array:
    """Return the responsibilities (K, N) for X (N, D), given w (K,), mu (K, D) and C (K, D, D)."""
    # Far from every mean all densities underflow and their ratio is 0/0, so work in logarithms.
    log_G = np.array([log_gaussian(X, mu[k], C[k]) for k in range(len(w))])  # (K, N)
    with np.errstate(divide="ignore"):  # An empty component has log(0) = -inf, and so p = 0.
        log_w = np.log(w)[:, np.newaxis]  # (K, 1)
    return softmax(log_w + log_G, axis=0)  # exp, then each column divided by its sum


def M_step(X: Array, p: Array) -> tuple[Array, Array, Array]:
    """Return w (K,), mu (K, D) and C (K, D, D) for X (N, D) and responsibilities p (K, N)."""
    w = p.mean(axis=1)  # (K,)
    # An empty component has nothing to average. It keeps w = 0 and describes the data as a whole.
    shares = np.where(w[:, np.newaxis] > 0, p, 1.0)  # (K, N)
    shares /= shares.sum(axis=1, keepdims=True)  # each row sums to 1
    mu = shares @ X  # (K, D)
    offsets = X - mu[:, np.newaxis]  # (K, N, D)
    C = np.einsum("kn,kni,knj->kij", shares, offsets, offsets)  # (K, D, D)
    return w, mu, C


def check_grid_normalization(fit: KernelDensity, xlo: float, xhi: float, ngrid: int) -> float:
    """Return the trapezoid integral of a 1-D fit on ngrid points from xlo to xhi inclusive."""
    x = np.linspace(xlo, xhi, ngrid)
    density = np.exp(fit.score_samples(x[:, np.newaxis]))  # (ngrid,)
    return float(np.trapezoid(density, x))


def check_mc_normalization(
    fit: KernelDensity, xlo: ArrayLike, xhi: ArrayLike, nmc: int, seed: int = 123
) -> float:
    """Return the Monte Carlo integral of a fit over the box with corners xlo and xhi, each (D,)."""
    sides = np.asarray(xhi, dtype=float) - np.asarray(xlo)  # (D,)
    unit_cube = np.random.RandomState(seed).uniform(size=(nmc, len(sides)))
    points = np.add(xlo, sides * unit_cube)  # (nmc, D)
    density = np.exp(fit.score_samples(points))  # (nmc,)
    return float(sides.prod() * density.mean())
