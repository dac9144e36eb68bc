"""Fit a Gaussian mixture with your E_step and M_step, and draw it."""

import sys
from collections.abc import Callable, Mapping
from itertools import product
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Ellipse
from matplotlib.ticker import MaxNLocator
from matplotlib.typing import ColorType
from numpy.typing import ArrayLike, NDArray
from scipy.special import entr
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture

Array = NDArray[np.float64]
Step = Callable[..., Any]

COLORS = np.array(sns.color_palette("colorblind"))
STARTS = {"random": "the poor start", "kmeans": "the k-means start"}


class MixtureFit(NamedTuple):
    """The parameters after the last round, and how the fit improved on the way."""

    w: Array  # (K,)
    mu: Array  # (K, D)
    C: Array  # (K, D, D)
    log_likelihood: Array  # (nsteps + 1,), the mean per point after 0, 1, ... rounds

    def __repr__(self) -> str:
        """Return one line, which is what a cell that ends in `GMM_fit` shows."""
        return (
            f"<MixtureFit with K = {len(self.w)}: log-likelihood {self.log_likelihood[-1]:.3f} "
            "per point. See .w, .mu and .C>"
        )


def GMM_fit(
    data: pd.DataFrame,
    n_components: int,
    nsteps: int,
    init: str = "random",
    seed: int = 123,
    *,
    plot: bool = True,
    E_step: Step | None = None,
    M_step: Step | None = None,
) -> MixtureFit:
    """Fit a mixture to `data` in `nsteps` rounds of expectation-maximisation, and plot it.

    Each point starts in one component. With init="kmeans", KMeans picks it, using `seed`. With
    init="random", the first column is cut at equal quantiles, a poor start on purpose. The two
    steps are the notebook's own unless you pass others.
    """
    if init not in STARTS:
        raise ValueError(f"init must be 'random' or 'kmeans', not {init!r}.")
    if not 1 <= n_components <= len(data):
        raise ValueError(f"n_components must be from 1 to {len(data)}, not {n_components}.")
    if nsteps < 0:
        raise ValueError(f"nsteps must be 0 or more, not {nsteps}.")
    E_step = E_step or _from_notebook("E_step")
    M_step = M_step or _from_notebook("M_step")

    X = data.to_numpy(dtype=float, copy=True)
    if init == "kmeans":
        kmeans = KMeans(n_components, n_init=10, random_state=seed).fit(X)
        # Numbered along the first column, the clusters get the same colours from either start.
        labels = kmeans.cluster_centers_[:, 0].argsort().argsort()[kmeans.labels_]
    else:
        ranks = X[:, 0].argsort().argsort()
        labels = ranks * n_components // len(X)

    w, mu, C = map(np.asarray, M_step(X, np.eye(n_components)[:, labels]))
    history = [_log_density(X, w, mu, C).mean()]
    for _ in range(nsteps):
        w, mu, C = map(np.asarray, M_step(X, np.asarray(E_step(X, w, mu, C))))
        history.append(_log_density(X, w, mu, C).mean())

    if plot:
        title = f"After {nsteps} round{'' if nsteps == 1 else 's'} from {STARTS[init]}"
        GMM_pairplot(data, w, mu, C, entropy=True, title=title, E_step=E_step)
    return MixtureFit(w, mu, C, np.array(history))


def GMM_pairplot(
    data: pd.DataFrame,
    w: ArrayLike,
    mu: ArrayLike,
    C: ArrayLike,
    limits: ArrayLike | None = None,
    entropy: bool = False,
    *,
    title: str = "",
    E_step: Step | None = None,
) -> None:
    """Plot each pair of the D columns of `data`, with the mixture's 2-sigma ellipses on top.

    `limits`, shape (D, 2), holds each column's range. With entropy=True your E_step colours each
    point by its likeliest component, and the less sure that is, the darker the point. Data with
    one column get a histogram, with the mixture's density on top.
    """
    X = data.to_numpy(dtype=float, copy=True)
    w, mu, C = np.asarray(w), np.asarray(mu), np.asarray(C)
    D = X.shape[1]
    ranges = _padded_ranges(X) if limits is None else np.asarray(limits, dtype=float)
    if ranges.shape != (D, 2):
        raise ValueError(f"limits must have shape ({D}, 2), not {ranges.shape}.")
    if entropy:
        E_step = E_step or _from_notebook("E_step")
        colors = _point_colors(np.asarray(E_step(X, w, mu, C)))
    else:
        colors = np.tile(COLORS[0], (len(X), 1))

    size = max(D - 1, 1)
    figure = plt.figure(figsize=(1 + 2.8 * size, 1 + 2.3 * size), layout="constrained")
    figure.suptitle(title)
    axes = figure.subplots(size, size, sharex="col", sharey="row", squeeze=False)
    if D == 1:
        _draw_density(axes[0, 0], X, w, mu, C, ranges[0], colors if entropy else None)
        axes[0, 0].set_xlabel(data.columns[0])
    for row, column in product(range(D - 1), repeat=2):
        axis = axes[row, column]
        if column > row:
            axis.remove()
            continue
        i, j = pair = [column, row + 1]
        axis.scatter(X[:, i], X[:, j], s=5, c=colors, linewidths=0)
        draw_ellipses(w, mu[:, pair], C[:, pair][:, :, pair], 2, "gray", "black", axis=axis)
        axis.set(xlim=ranges[i], ylim=ranges[j], xlabel=data.columns[i], ylabel=data.columns[j])
        axis.label_outer()
    plt.show()


def draw_ellipses(
    w: ArrayLike,
    mu: ArrayLike,
    C: ArrayLike,
    nsigmas: float = 2,
    color: ColorType = "red",
    outline: ColorType | None = None,
    filled: bool = True,
    axis: Axes | None = None,
) -> None:
    """Draw the `nsigmas` contour of each component of w (K,), mu (K, 2) and C (K, 2, 2).

    Lighter components are more transparent. `outline` is the colour of an opaque edge.
    """
    axis = axis or plt.gca()
    strengths = np.asarray(w) / np.asarray(w).max()
    for strength, centre, covariance in zip(strengths, np.asarray(mu), np.asarray(C), strict=True):
        variances, directions = np.linalg.eigh(covariance)
        width, height = 2 * nsigmas * np.sqrt(variances)
        angle = np.degrees(np.arctan2(directions[1, 0], directions[0, 0]))
        # Even the heaviest component must let the points beneath it show through.
        face = to_rgba(color, 0.3 * strength) if filled else "none"
        edge = "none" if filled else to_rgba(color, strength)
        ellipse = Ellipse(tuple(centre), width, height, angle=angle, facecolor=face)
        ellipse.set_edgecolor(edge if outline is None else outline)
        axis.add_patch(ellipse)
    axis.autoscale_view()


def plot_log_likelihoods(fits: Mapping[str, MixtureFit]) -> None:
    """Plot the log-likelihood by round of each fit, labelled by its key."""
    _, axis = plt.subplots(figsize=(6.5, 3.6), layout="constrained")
    for index, (label, fit) in enumerate(fits.items()):
        color, marker = COLORS[index % len(COLORS)], "os^D"[index % 4]
        axis.plot(fit.log_likelihood, marker=marker, color=color, label=label)
    axis.set(title="Progress of the fit", xlabel="round", ylabel="log-likelihood per point")
    axis.xaxis.set_major_locator(MaxNLocator(integer=True))
    axis.legend()
    plt.show()


def _from_notebook(name: str) -> Step:
    """Return the notebook's latest definition of a function. Its cells run as `__main__`."""
    try:
        return getattr(sys.modules["__main__"], name)
    except AttributeError:
        raise NameError(f"{name} is not defined yet. Run the cell that defines it.") from None


def _log_density(X: Array, w: Array, mu: Array, C: Array) -> Array:
    """Return the mixture's log density, shape (N,), as scikit-learn computes it."""
    if not np.isfinite(C).all() or np.linalg.eigvalsh(C).min() <= 0:
        raise ValueError(
            "A covariance is not positive definite. If your E_step and M_step pass their checks, "
            "a component has too few points: try fewer components."
        )
    model = GaussianMixture(len(w))
    model.weights_, model.means_ = w / w.sum(), mu
    model.precisions_cholesky_ = np.linalg.cholesky(np.linalg.inv(C))
    with np.errstate(divide="ignore"):  # A component may have no weight.
        return model.score_samples(X)


def _padded_ranges(X: Array) -> Array:
    """Return a range, shape (D, 2), that holds each column with a little room to spare."""
    room = 0.05 * np.where(np.ptp(X, axis=0) > 0, np.ptp(X, axis=0), 1)
    return np.column_stack([X.min(axis=0) - room, X.max(axis=0) + room])


def _point_colors(p: Array) -> Array:
    """Return colours (N, 3) that darken to black as responsibilities p (K, N) become equal."""
    doubt = entr(p).sum(axis=0) / np.log(max(len(p), 2))  # entr takes 0 log 0 to be 0.
    brightness = np.clip(1 - doubt, 0, 1)
    return COLORS[p.argmax(axis=0) % len(COLORS)] * brightness[:, np.newaxis]


def _draw_density(
    axis: Axes, X: Array, w: Array, mu: Array, C: Array, limits: Array, colors: Array | None
) -> None:
    """Draw a histogram of X (N, 1) and the mixture's density, over a rug if colours are given."""
    x = np.linspace(limits[0], limits[1], 300)
    axis.hist(X[:, 0], bins=30, density=True, color="silver")
    axis.plot(x, np.exp(_log_density(x[:, np.newaxis], w, mu, C)), color="black")
    if colors is not None:
        axis.scatter(X[:, 0], np.zeros(len(X)), c=colors, marker="|", zorder=3)
    axis.set(xlim=limits, ylabel="probability density")
