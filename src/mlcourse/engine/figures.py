"""The Matplotlib backend during grading: `plt.show()` adds the figures to the cell's outputs."""

from typing import Any

from matplotlib.backends.backend_agg import FigureCanvasAgg as FigureCanvas

from mlcourse.engine.shell import Shell

__all__ = ["FigureCanvas", "show"]


def show(*args: Any, **kwargs: Any) -> None:
    Shell.instance().show_figures()
