"""The project's figures. Each takes a table, or what your code has made."""

import time
from collections.abc import Callable
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from numpy.typing import NDArray
from project02_data import BEAM, DATA_FILE, FULL_SCALE, LIGHT_TIME, true_density
from scipy import integrate
from sklearn.metrics import precision_recall_curve

Array = NDArray[np.float64]

# Okabe and Ito's colours. The species also differ in markers, so colour is never the only cue.
BLUE, ORANGE, GREEN, GREY = "#0072B2", "#D55E00", "#009E73", "#C8C8C8"
SPECIES = {"pion": (BLUE, "o"), "kaon": (ORANGE, "^"), "proton": (GREEN, "s")}
TOF_LABEL, LOSS_LABEL = "time of flight (ns)", "energy loss (keV)"
TOF_RANGE, LOSS_RANGE = (3.0, 7.2), (50.0, FULL_SCALE)
PATIENCE = 5.0  # Seconds that a classifier may take for a figure.


def plot_events(events: pd.DataFrame) -> None:
    """Plot the two measurements of each event of a cleaned table."""
    _, axis = plt.subplots(figsize=(7.5, 4.6), layout="constrained")
    _draw_events(axis, events)
    others = events[~events["species"].isin(list(SPECIES))]
    axis.scatter(
        others["tof"], others["loss"], s=14, c="black", marker="x", lw=0.7, label="unknown"
    )
    axis.axvline(LIGHT_TIME, color="black", ls=":", lw=1, label="light's time")
    axis.set(title=f"{len(events):,} events after cleaning")
    axis.legend(loc="upper left", markerscale=1.5)
    plt.show()


def plot_draws(draws: Array, f: Callable[[Array], Array], lo: float, hi: float) -> None:
    """Plot a histogram of energy losses under the curve f, scaled to unit area."""
    x = np.linspace(lo, hi, 500)
    _, axes = plt.subplots(1, 2, figsize=(9.5, 3.7), layout="constrained")
    for axis, scale in zip(axes, ("linear", "log"), strict=True):
        axis.hist(draws, np.linspace(lo, hi, 61), density=True, color=GREY, label="your draws")
        axis.plot(x, f(x) / integrate.trapezoid(f(x), x), color=BLUE, label="$f$, normalised")
        axis.set(xlabel=LOSS_LABEL, ylabel="density (1/keV)", yscale=scale)
    axes[0].set(title="The peak")
    axes[0].legend()
    axes[1].set(title="The tail, on a logarithmic axis", ylim=(1e-5, 0.1))
    plt.show()


def plot_bandwidths(kernel_density: Callable[..., Array], calibration: pd.DataFrame) -> None:
    """Plot estimates of the density of the kaons' energy loss, with three bandwidths."""
    samples = calibration.loc[calibration["species"] == "kaon", ["loss"]].to_numpy()
    x, tof = np.linspace(50, 190, 400), np.linspace(*TOF_RANGE, 200)[:, np.newaxis]
    truth = integrate.trapezoid(true_density("kaon", tof, x), tof, axis=0)
    _, axes = plt.subplots(1, 3, figsize=(9.5, 3.3), sharey=True, layout="constrained")
    for axis, h in zip(axes, (0.5, 4.0, 20.0), strict=True):
        estimate = kernel_density(x[:, np.newaxis], samples, np.array([h]))
        axis.fill_between(x, truth, color=GREY, label="truth")
        axis.plot(x, estimate, color=ORANGE, label="your estimate")
        axis.set(title=f"{len(samples)} kaons, $h$ = {h:g} keV", xlabel=LOSS_LABEL)
    axes[0].set(ylabel="density (1/keV)")
    axes[-1].legend()
    plt.show()


def plot_regions(model: Any, patience: float = PATIENCE) -> None:
    """Shade the plane by the species that a fitted model predicts, under the calibration run."""
    tof, loss = np.meshgrid(np.linspace(*TOF_RANGE, 90), np.linspace(*LOSS_RANGE, 70))
    chances = _probabilities(model, np.column_stack([tof.ravel(), loss.ravel()]), patience)
    if chances is None:
        return
    numbers = chances[list(SPECIES)].to_numpy().argmax(axis=1).reshape(tof.shape)
    shades = ListedColormap([(color, 0.15) for color, _ in SPECIES.values()])
    _, axis = plt.subplots(figsize=(7.5, 4.6), layout="constrained")
    axis.pcolormesh(tof, loss, numbers, cmap=shades, vmin=0, vmax=2)
    _draw_events(axis, pd.read_hdf(DATA_FILE, "calibration"))
    axis.set(title="The species that your classifier predicts", xlim=TOF_RANGE, ylim=LOSS_RANGE)
    axis.legend(loc="upper left", markerscale=1.5)
    plt.show()


def plot_against_ideal(model: Any, patience: float = PATIENCE) -> None:
    """Plot efficiency against purity for a fitted model, the ideal score and the time alone."""
    test = pd.read_hdf(DATA_FILE, "test")
    chances = _probabilities(model, test[["tof", "loss"]].to_numpy(), patience)
    if chances is None:
        return
    curves = [
        ("the true densities", test["score"], "black", ":"),
        ("your classifier", chances["kaon"], ORANGE, "-"),
        ("a window in time alone", -abs(test["tof"] - BEAM.loc["kaon", "tof"]), BLUE, "--"),
    ]
    _, axis = plt.subplots(figsize=(6.4, 4.4), layout="constrained")
    for name, score, color, dashes in curves:
        purity, efficiency, _ = precision_recall_curve(test["species"] == "kaon", score)
        enough = efficiency > 0.2  # Below that, so few events are kept that the purity is noise.
        axis.plot(purity[enough], efficiency[enough], dashes, color=color, label=name)
    axis.set(title="Finding the kaons of the test run", xlabel="purity", ylabel="efficiency")
    axis.set(xlim=(0, 1.02), ylim=(0.2, 1.02))
    axis.legend(loc="lower left")
    plt.show()


def _probabilities(model: Any, X: Array, patience: float) -> pd.DataFrame | None:
    """Return the model's probabilities by species, or say that they would take too long."""
    start, found, done = time.monotonic(), [], 0
    while done < len(X):
        # Small batches first, to time them, and none so large that (M, N, D) fills the memory.
        batch = X[done : done + min(done + 2, 500)]
        found.append(np.asarray(model.predict_proba(batch)))
        done += len(batch)
        spent = time.monotonic() - start
        if spent > 0.5 and (to_come := spent * (len(X) - done) / done) > patience:
            print(
                f"This figure would take another {to_come:.0f} s, so it is left out. That costs no "
                "points.\nTo see it, let kernel_density work on whole arrays, or make this call "
                "in a new cell with patience=np.inf."
            )
            return None
    return pd.DataFrame(np.concatenate(found), columns=list(model.classes_))


def _draw_events(axis: Axes, events: pd.DataFrame) -> None:
    for name, (color, marker) in SPECIES.items():
        rows = events[events["species"] == name]
        axis.scatter(rows["tof"], rows["loss"], s=9, c=color, marker=marker, lw=0, label=name)
    axis.set(xlabel=TOF_LABEL, ylabel=LOSS_LABEL)
