"""Reference solutions of project02, Identifying Particles by Density Estimation."""

from collections.abc import Callable

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from project02_data import DATA_FILE

Array = NDArray[np.float64]


def clean_events(raw: pd.DataFrame) -> pd.DataFrame:
    """Return the well-measured events, once each, with tidy labels and indexed by event."""
    events = raw.drop_duplicates("event").set_index("event")
    # NaN fails every comparison but !=, so the cut on the loss also drops the missing ones.
    events = events[(events["tof"] != -999) & (events["loss"] < 250)]
    species = events["species"].str.strip().str.lower()
    return events.assign(species=species.fillna("unknown"))


def sample_density(
    f: Callable[[Array], Array],
    lo: float,
    hi: float,
    f_max: float,
    n: int,
    rng: np.random.Generator,
) -> Array:
    """Return n draws from the density on [lo, hi] that is proportional to f <= f_max."""
    kept = np.array([])
    while len(kept) < n:
        x = rng.uniform(lo, hi, size=n)
        y = f_max * rng.random(n)
        kept = np.append(kept, x[y < f(x)])
    return kept[:n]


def kernel_density(points: Array, samples: Array, h: Array) -> Array:
    """Return the estimate (M,) at points (M, D), from samples (N, D) and bandwidths h (D,)."""
    z = (points[:, np.newaxis] - samples) / h  # (M, N, D)
    bumps = np.exp(-0.5 * z**2) / (np.sqrt(2 * np.pi) * h)
    kernels = bumps.prod(axis=2)  # (M, N)
    return kernels.mean(axis=1)


class BayesClassifier:
    """Classify by Bayes' rule, with a kernel density estimate for each class."""

    def __init__(self, h: Array) -> None:
        self.h = h

    def fit(self, X: Array, y: NDArray) -> "BayesClassifier":
        """Learn from the measurements X (N, D) and their labels y (N,)."""
        self.classes_, counts = np.unique(y, return_counts=True)
        self.priors_ = counts / len(y)
        self.samples_ = [X[y == label] for label in self.classes_]
        return self

    def predict_proba(self, X: Array) -> Array:
        """Return the probability (M, K) of each class for each row of X (M, D)."""
        densities = [kernel_density(X, samples, self.h) for samples in self.samples_]
        joint = np.column_stack(densities) * self.priors_  # (M, K)
        return joint / joint.sum(axis=1, keepdims=True)

    def predict(self, X: Array) -> NDArray:
        """Return the most probable label (M,) for each row of X (M, D)."""
        return np.asarray(self.classes_)[np.argmax(self.predict_proba(X), axis=1)]


def efficiency_purity(score: Array, is_kaon: NDArray, thresholds: Array) -> tuple[Array, Array]:
    """Return the efficiency and the purity, each (T,), of the cuts score >= threshold."""
    kept = score >= thresholds[:, np.newaxis]  # (T, N)
    kaons_kept = (kept & is_kaon).sum(axis=1)  # (T,)
    return kaons_kept / is_kaon.sum(), kaons_kept / kept.sum(axis=1)


def plot_tradeoff(score: Array, is_kaon: NDArray, thresholds: Array) -> None:
    """Plot the efficiency against the purity, with a point for each threshold."""
    efficiency, purity = efficiency_purity(score, is_kaon, thresholds)
    _, axis = plt.subplots()
    axis.plot(purity, efficiency, ".-")
    axis.set(xlabel="purity", ylabel="efficiency")


test_run = pd.read_hdf(DATA_FILE, "test")
kaon_scores = np.sort(test_run.loc[test_run["species"] == "kaon", "score"])
may_lose = len(kaon_scores) // 10  # So the next lowest kaon must be kept.
threshold_90 = float(kaon_scores[may_lose])

rarer_kaons = "d"
