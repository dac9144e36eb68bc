"""Draw a wrong answer's curve over the right one, for a student in a notebook."""

import io
import os
from typing import Any

import numpy as np

from .figures import Drawing
from .kinds.base import Difference
from .kinds.numbers import as_numbers
from .trial import Attempt

VISIBLE = 0.02  # The least gap between the curves, as a share of an axis.
LARGEST = 1e100  # Matplotlib cannot lay out an axis that ends near the largest float.


def as_curve(value: Any) -> np.ndarray | None:
    """Return `x, y` as an array of shape (2, N), or None if the value is no such pair."""
    curve = as_numbers(value)
    return curve if curve is not None and curve.ndim == 2 and len(curve) == 2 else None


def show_picture(attempt: Attempt, difference: Difference) -> None:
    """Show a wrong plot's data, or else the task's picture if the answer looks wrong in it."""
    plots = isinstance(difference.expected, Drawing) and isinstance(difference.got, Drawing)
    if not (plots or attempt.task.picture) or "NBGRADER_EXECUTION" in os.environ:
        return
    from IPython import get_ipython
    from IPython.display import Image, display

    if get_ipython() is None:
        return
    if png := _of_plots(difference.expected, difference.got) if plots else _of_curves(attempt):
        display(Image(png, alt="Your result drawn over the expected one"))


def _of_curves(attempt: Attempt) -> bytes | None:
    picture = attempt.task.picture
    if not picture or not (trial := attempt.run(picture.case)).finished:
        return None
    expected, got = np.array(picture.case.expected, dtype=float), as_curve(trial.value)
    labels = {"title": picture.case.claim, "xlabel": picture.xlabel, "ylabel": picture.ylabel}
    return None if got is None else _drawn([expected], [got], labels)


def _of_plots(expected: Drawing, got: Drawing) -> bytes | None:
    for right, own in zip(expected.panels, got.panels, strict=False):
        names = ["xscale", "yscale", "xlabel", "ylabel"]
        settings = dict(zip(names, right.scales + right.labels, strict=True))
        curves = [[points.T for points in panel.series] for panel in (right, own)]
        if all(curves) and (png := _drawn(curves[0], curves[1], settings)):
            return png
    return None


def _drawn(expected: list[np.ndarray], got: list[np.ndarray], settings: dict) -> bytes | None:
    """Return a picture of both sets of curves, each (2, N), unless they would coincide in it."""
    from matplotlib.figure import Figure

    right, own = np.hstack(expected), np.hstack(got)
    margin = VISIBLE * np.ptp(right, axis=1, keepdims=True)
    if not np.all(np.abs(own) < LARGEST):
        return None
    if own.shape == right.shape and np.all(np.abs(own - right) <= margin):
        return None
    figure, png = Figure(figsize=(6.5, 2.8)), io.BytesIO()
    figure.subplots_adjust(left=0.14, bottom=0.2, right=0.98, top=0.88)
    axis = figure.subplots()
    for number, curve in enumerate(expected):
        style = "-" if _is_ordered(curve[0]) else "+"
        axis.plot(*curve, style, color="#0072B2", label=None if number else "expected")
    axis.plot(*own, "o", color="#D55E00", markersize=4, label="yours")
    axis.set(**settings)
    axis.legend()
    figure.savefig(png, format="png", dpi=80, facecolor="white")
    return png.getvalue()


def _is_ordered(x: np.ndarray) -> bool:
    return len(x) > 1 and bool(np.all(np.diff(x) >= 0) or np.all(np.diff(x) <= 0))
