"""The figures of Problems 2, 3 and 5. Those of Problem 4 are in hw02_mixtures.py."""

from collections.abc import Callable, Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from numpy.typing import ArrayLike

COLORS = sns.color_palette("colorblind")


def cdf_hist(X: Any, n: int = 10000, seed: int = 123) -> None:
    """Plot histograms of n samples of the frozen SciPy distribution X and of their CDF values."""
    samples = X.rvs(n, random_state=np.random.RandomState(seed))
    _, (left, right) = plt.subplots(1, 2, figsize=(9, 3.4), sharey=True, layout="constrained")
    left.hist(samples, bins=25, density=True, color=COLORS[0])
    left.set(title=f"{n:,} samples of $X$", xlabel="$x$", ylabel="probability density")
    right.hist(X.cdf(samples), bins=25, range=(0, 1), density=True, color=COLORS[1])
    right.set(title="The same samples, passed through the CDF", xlabel="$y = F(x)$")
    plt.show()


def plot_ring(radii: ArrayLike, r1: float, r2: float, seed: int = 1) -> None:
    """Plot points at the given radii and uniform angles, with the edges of the ring r1 to r2."""
    r = np.asarray(radii)
    angles = np.random.default_rng(seed).uniform(0, 2 * np.pi, size=r.shape)
    _, axis = plt.subplots(figsize=(4.6, 4.6), layout="constrained")
    axis.scatter(r * np.cos(angles), r * np.sin(angles), s=7, color=COLORS[0], linewidths=0)
    circle = np.linspace(0, 2 * np.pi, 200)
    for edge in r1, r2:
        axis.plot(edge * np.cos(circle), edge * np.sin(circle), "k--", linewidth=0.8)
    title = f"{r.size:,} points on the ring from {r1} to {r2}"
    axis.set(title=title, xlabel="$x$", ylabel="$y$", aspect="equal")
    plt.show()


def plot_resampling(samples: ArrayLike, x_cdf: ArrayLike, y_cdf: ArrayLike, new: ArrayLike) -> None:
    """Plot samples, the table of their CDF, and the new samples drawn from that table."""
    _, (left, middle, right) = plt.subplots(1, 3, figsize=(10, 3.2), layout="constrained")
    bins = np.histogram_bin_edges(np.append(samples, new), bins=25).tolist()
    right.sharey(left)
    left.hist(samples, bins=bins, color=COLORS[0])
    left.set(title="Original samples", xlabel="$x$", ylabel="samples per bin")
    middle.plot(x_cdf, y_cdf, color="black")
    middle.set(title="Your table", xlabel="x_cdf", ylabel="y_cdf")
    right.hist(new, bins=bins, color=COLORS[1])
    right.set(title="Drawn from your table", xlabel="$x$", ylabel="samples per bin")
    plt.show()


def plot_runs(counts: Mapping[int, int], n: int) -> None:
    """Plot the runs of heads counted in n tosses of a fair coin, with the numbers expected."""
    lengths = np.arange(1, max(counts, default=1) + 1)
    # A run needs a tail on both sides, or on one side if it touches an end of the sequence.
    expected = (n - lengths + 3) / 2.0 ** (lengths + 2)
    _, axis = plt.subplots(figsize=(6.5, 3.6), layout="constrained")
    axis.plot(lengths, expected, color=COLORS[1], label="expected")
    axis.plot(list(counts), list(counts.values()), "o", color=COLORS[0], label="your counts")
    axis.set(title=f"Runs of heads in {n:,} tosses", xlabel="length of run", xticks=lengths)
    axis.set(ylabel="number of runs", yscale="log", ylim=(0.5, None))
    axis.legend()
    plt.show()


def plot_integration_errors(
    grid: Callable[[int], float], monte_carlo: Callable[[int, int, int], float]
) -> None:
    """Plot how far from 1 `grid(ngrid)` and `monte_carlo(D, nmc, seed)` are, for D = 1, 2, 3."""
    ngrids = [5, 10, 20, 50, 100, 200]
    nmcs = [10, 30, 100, 300, 1000]
    repeats = range(10)  # One estimate may land close to 1 by luck.
    errors = {"grid, 1-D": pd.Series({n: abs(grid(n) - 1) for n in ngrids})}
    for D in 1, 2, 3:
        estimates = np.array([[monte_carlo(D, m, m + i) for m in nmcs] for i in repeats])
        rms = np.sqrt(np.mean((estimates - 1) ** 2, axis=0))
        errors[f"Monte Carlo, {D}-D"] = pd.Series(rms, index=nmcs)

    _, axis = plt.subplots(figsize=(7.5, 4.6), layout="constrained")
    colors = [COLORS[index] for index in (0, 1, 2, 4)]  # Number 3 is a second orange.
    for (label, error), color, marker in zip(errors.items(), colors, "os^D", strict=True):
        axis.loglog(error, marker=marker, color=color, label=label)
    axis.loglog(nmcs, 0.3 / np.sqrt(nmcs), "k:", label=r"slope of $1/\sqrt{m}$")
    axis.set(title="The price of an integral", xlabel="evaluations of the density, $m$")
    axis.set(ylabel="distance from 1")
    axis.legend()
    plt.show()
