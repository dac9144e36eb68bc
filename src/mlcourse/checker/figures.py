"""Read what a Matplotlib figure shows, however it was drawn."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Panel:
    """One pair of axes. A bar, or a step of a histogram, is the point at the middle of its top."""

    series: list[np.ndarray]  # Each (N, 2): a curve, a cloud of points or a set of bars.
    steps: list[np.ndarray]  # What the curves that are drawn in steps are as histograms.
    images: list[np.ndarray]  # With the bottom row first.
    scales: list[str]  # Of x and y.
    labels: list[str]


@dataclass(frozen=True, eq=False)
class Drawing:
    panels: list[Panel]


def read_axes(all_axes: Iterable[Any]) -> Drawing:
    panels = (_panel(axes) for axes in all_axes if axes.get_label() != "<colorbar>")
    return Drawing([panel for panel in panels if panel.series or panel.images])


def draw(function: Callable, /, *args: Any, **kwargs: Any) -> Drawing:
    """Call a function, and return what it draws: on axes that it is given, or on its own."""
    import matplotlib.pyplot as plt
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    given = [*args, *kwargs.values()]
    given += [a for v in given if isinstance(v, np.ndarray) and v.dtype == object for a in v.flat]
    given += [item for value in given if isinstance(value, list | tuple) for item in value]
    figures = [
        v.figure if isinstance(v, Axes) else v for v in given if isinstance(v, Axes | Figure)
    ]
    shown = [Drawing([])]
    real_init, real_show = Figure.__init__, plt.show

    def read() -> Drawing:
        return read_axes(axes for figure in dict.fromkeys(figures) for axes in figure.axes)

    def init(figure: Figure, *args: Any, **kwargs: Any) -> None:
        real_init(figure, *args, **kwargs)
        figures.append(figure)

    def show(*args: Any, **kwargs: Any) -> None:
        shown.append(read())  # The function may go on to clear the figure.
        plt.figure()

    with discarding_figures():
        Figure.__init__, plt.show = init, show  # type: ignore[assignment, method-assign]
        try:
            if not figures:
                plt.figure()  # Or it would draw on whatever figure the notebook has open.
            function(*args, **kwargs)
        finally:
            Figure.__init__, plt.show = real_init, real_show  # type: ignore[method-assign]
        return drawing if (drawing := read()).panels else shown[-1]


@contextmanager
def discarding_figures() -> Iterator[None]:
    """Close the figures that are opened meanwhile, so that the notebook does not show them."""
    import matplotlib.pyplot as plt

    before = set(plt.get_fignums())
    try:
        yield
    finally:
        for number in set(plt.get_fignums()) - before:
            plt.close(number)


def _panel(axes: Any) -> Panel:
    from matplotlib.collections import QuadMesh

    lines = [line for line in axes.lines if line.get_transform() == axes.transData]
    stepped = [
        line for line in lines if line.get_drawstyle() in ("steps-pre", "steps-post", "steps")
    ]
    images = [
        image.get_array()[:: -1 if image.origin == "upper" else 1] for image in axes.images
    ] + [mesh.get_array() for mesh in axes.collections if isinstance(mesh, QuadMesh)]
    series = (_finite(points) for points in _series(axes, lines))
    return Panel(
        [points for points in series if len(points)],
        [_tops(_staircase(line)) for line in stepped],
        [np.ma.filled(np.ma.asarray(image, dtype=float), np.nan) for image in images],
        [axes.get_xscale(), axes.get_yscale()],
        [
            axes.get_xlabel() or axes.figure.get_supxlabel(),
            axes.get_ylabel() or axes.figure.get_supylabel(),
        ],
    )


def _series(axes: Any, lines: list) -> Iterator[Any]:
    from matplotlib.collections import LineCollection, PathCollection
    from matplotlib.container import BarContainer, ErrorbarContainer
    from matplotlib.patches import Polygon, StepPatch

    caps = [cap for c in axes.containers if isinstance(c, ErrorbarContainer) for cap in c[1]]
    yield from (line.get_xydata() for line in lines if line not in caps)
    for collection in axes.collections:
        if isinstance(collection, PathCollection):
            yield collection.get_offsets()
        elif isinstance(collection, LineCollection):  # Error bars, by their two ends.
            yield [point for segment in collection.get_segments() for point in segment]
    for bars in (c for c in axes.containers if isinstance(c, BarContainer)):
        if bars.orientation == "horizontal":
            yield [(bar.get_x() + bar.get_width(), bar.get_center()[1]) for bar in bars]
        else:
            yield [(bar.get_center()[0], bar.get_y() + bar.get_height()) for bar in bars]
    for patch in axes.patches:
        if isinstance(patch, StepPatch):
            heights, edges, _ = patch.get_data()
            yield np.column_stack([(edges[:-1] + edges[1:]) / 2, heights])
        elif isinstance(patch, Polygon):  # The outline of a histogram.
            yield _tops(patch.get_xy())


def _staircase(line: Any) -> np.ndarray:
    from matplotlib.cbook import pts_to_poststep, pts_to_prestep

    corners = pts_to_poststep if line.get_drawstyle() == "steps-post" else pts_to_prestep
    return np.transpose(corners(*line.get_xydata().T))


def _tops(outline: np.ndarray) -> np.ndarray:
    """Return the middle of each level stretch on which an outline runs to the right."""
    start, end = outline[:-1], outline[1:]
    return ((start + end) / 2)[(end[:, 0] > start[:, 0]) & (end[:, 1] == start[:, 1])]


def _finite(points: Any) -> np.ndarray:
    array: np.ndarray = np.ma.filled(np.ma.asarray(points, dtype=float), np.nan).reshape(-1, 2)
    return array[np.isfinite(array).all(axis=1)]
