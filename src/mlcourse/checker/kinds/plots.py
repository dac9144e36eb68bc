"""A plot: its data, its scales and its axis labels. Colours, styles and extra marks are free."""

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .. import plain
from ..figures import Drawing, Panel, read_axes
from .base import Cause, Convert, Difference, Kind, Rules
from .numbers import close

PLOT_PARTS = ("data", "scales", "labels")
SWAPPED = "axes swapped"
Fault = tuple[Cause, Difference | None]


class Plot(Kind):
    tags = ("plot",)
    noun = "a plot"

    def owns(self, value: Any) -> bool:
        # In grading there are two copies of this package, and either may have made the drawing.
        if type(value).__name__ == "Drawing" and type(value).__module__.endswith("checker.figures"):
            return True
        figure = sys.modules.get("matplotlib.figure")
        return figure is not None and isinstance(value, figure.Figure | figure.Axes)

    def encode(self, value: Any, member: Convert) -> Any:
        if not hasattr(value, "panels"):
            value = read_axes(value.axes if isinstance(value.axes, list) else [value])
        return {"plot": [member(list(vars(panel).values())) for panel in value.panels]}

    def decode(self, tag: str, content: Any, member: Convert) -> Any:
        return Drawing(
            [
                Panel(
                    [np.array(points, dtype=float).reshape(-1, 2) for points in series],
                    [np.array(points, dtype=float).reshape(-1, 2) for points in steps],
                    [np.array(image, dtype=float) for image in images],
                    [str(xscale), str(yscale)],
                    [str(xlabel), str(ylabel)],
                )
                for series, steps, images, (xscale, yscale), (xlabel, ylabel) in member(content)
            ]
        )

    def compare(self, expected: Drawing, got: Drawing, rules: Rules) -> Difference | None:
        if len(got.panels) != len(expected.panels):
            advice = f"You draw on {len(got.panels)} pairs of axes, not {len(expected.panels)}."
            cause = Cause("wrong number of panels", advice)
            if not got.panels:
                cause = Cause("draws nothing", "Nothing is drawn, or it is cleared again.")
            return Difference("other", expected, got, cause=cause)
        for number, pair in enumerate(zip(expected.panels, got.panels, strict=True), 1):
            for cause, numbers in _faults(*pair, rules):
                where = f"in panel {number}" if len(got.panels) > 1 else ""
                return Difference("other", expected, got, where=where, cause=cause, numbers=numbers)
        return None

    def show(self, value: Drawing, prefix: str = "") -> str:
        lines = []
        for panel in value.panels[:4]:
            axes = zip("xy", panel.labels, panel.scales, strict=True)
            lines.append("; ".join(f"{axis}: {label!r}, {scale}" for axis, label, scale in axes))
            for points in panel.series[:3]:
                first = " ".join(f"({x:.5g}, {y:.5g})" for x, y in points[:3])
                lines.append(f"  {len(points)} points: {first}{' ...' * (len(points) > 3)}")
            lines += [f"  an image of shape {image.shape}" for image in panel.images]
        return prefix + ("\n".join(lines) or "an empty plot")


def _faults(expected: Panel, got: Panel, rules: Rules) -> Iterator[Fault]:
    parts = rules.only or PLOT_PARTS
    if "data" in parts:
        yield from _data_faults(expected, got, rules)
    elif any(cause.name == SWAPPED for cause, _ in _data_faults(expected, got, rules)):
        # The check of the data charges for that. Axes that are true to those data are no new fault.
        turned = replace(got, scales=got.scales[::-1], labels=got.labels[::-1])
        if not any(_axis_faults(expected, turned, parts)):
            return
    yield from _axis_faults(expected, got, parts)


def _axis_faults(expected: Panel, got: Panel, parts: Sequence[str]) -> Iterator[Fault]:
    for axis, wanted, found in zip("xy", expected.scales, got.scales, strict=True):
        if "scales" in parts and found != wanted:
            yield (
                Cause("wrong scale", f"Your {axis} axis is {found}, and should be {wanted}."),
                None,
            )
    for axis, wanted, found in zip("xy", expected.labels, got.labels, strict=True):
        if "labels" in parts and not _words(wanted) <= _words(found):
            advice = f"The label of the {axis} axis must hold the words of {wanted!r}."
            yield Cause("wrong label" if found else "no label", advice), None


def _data_faults(expected: Panel, got: Panel, rules: Rules) -> Iterator[Fault]:
    for image in expected.images:
        found = [plain.differ(image, drawn, rules) for drawn in got.images]
        if all(found):
            yield (
                Cause("wrong data", "The image does not hold these values."),
                next(iter(found), None),
            )
    if not expected.series or _same_points(_joined(expected.series), _joined(got.series), rules):
        return
    singles = _joined([points for points in got.series if len(points) == 1])
    drawn = [*got.series, *got.steps, singles]
    for points in expected.series:
        forms = [points, *(s for s in expected.steps if len(s) == len(points) - 1)]
        if any(_same_points(form, other, rules) for form in forms for other in drawn):
            continue
        if any(_same_points(points[:, ::-1], other, rules) for other in drawn):
            yield Cause(SWAPPED, "Your x and y have changed places."), None
        for other in got.series:
            if other.shape == points.shape and not plain.differ(points[:, 0], other[:, 0], rules):
                cause = Cause("wrong data", "Your x values are right, and your y values are not.")
                yield cause, plain.differ(points[:, 1], other[:, 1], rules)
        x, y = points[0]
        advice = f"Nothing that you draw has just the {len(points)} points from ({x:.5g}, {y:.5g})."
        yield Cause("wrong data", advice), None


def _joined(series: list[np.ndarray]) -> np.ndarray:
    return np.concatenate([np.empty((0, 2)), *series])


def _same_points(expected: np.ndarray, got: np.ndarray, rules: Rules) -> bool:
    """Return whether each point of either has its like in the other, in whatever order."""
    if got.shape == expected.shape and close(got, expected, rules.atol, rules.rtol).all():
        return True
    matched = np.zeros(len(got), dtype=bool)
    for point in expected:
        near = (np.abs(got - point) <= rules.atol + rules.rtol * np.abs(point)).all(axis=1)
        if not near.any():
            return False
        matched |= near
    return bool(matched.all())


def _words(label: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", re.sub(r"\\(math\w+|text\w*|rm)\b", "", label).casefold()))
