"""Draw a wrong answer's curve over the right one, for a student in a notebook."""

import io
import os
from typing import Any

import numpy as np

from .compare import as_numbers
from .specs import (
    PictureSpec,
)
from .trial import Attempt

VISIBLE = 0.02  # The least gap between the curves, as a share of an axis.
LARGEST = 1e100  # Matplotlib cannot lay out an axis that ends near the largest float.


def as_curve(value: Any) -> np.ndarray | None:
    """Return `x, y` as an array of shape (2, N), or None if the value is no such pair."""
    curve = as_numbers(value)
    return curve if curve is not None and curve.ndim == 2 and len(curve) == 2 else None


def show_picture(attempt: Attempt) -> None:
    """Show the task's picture, if it has one in which the answer looks wrong."""
    if not (picture := attempt.task.picture) or "NBGRADER_EXECUTION" in os.environ:
        return
    from IPython import get_ipython
    from IPython.display import Image, display

    if get_ipython() is None or not (trial := attempt.run(picture.case)).finished:
        return
    expected, got = np.array(picture.case.expected, dtype=float), as_curve(trial.value)
    if got is None or not np.all(np.abs(got) < LARGEST):
        return
    margin = VISIBLE * np.ptp(expected, axis=1, keepdims=True)
    if got.shape != expected.shape or np.any(np.abs(got - expected) > margin):
        display(
            Image(_drawn(picture, expected, got), alt=f"{picture.case.claim}: yours and expected")
        )


def _drawn(picture: PictureSpec, expected: np.ndarray, got: np.ndarray) -> bytes:
    from matplotlib.figure import Figure

    figure, png = Figure(figsize=(6.5, 2.8)), io.BytesIO()
    figure.subplots_adjust(left=0.14, bottom=0.2, right=0.98, top=0.88)
    axis = figure.subplots()
    axis.plot(*expected, color="#0072B2", label="expected")
    axis.plot(*got, "o", color="#D55E00", markersize=4, label="yours")
    axis.set(title=picture.case.claim, xlabel=picture.xlabel, ylabel=picture.ylabel)
    axis.legend()
    figure.savefig(png, format="png", dpi=80, facecolor="white")
    return png.getvalue()
