"""Tell from an error's own values that an older NumPy or pandas would have let the code pass.

The same messages come of ordinary slips, so their text is not enough.
"""

import ast
import traceback
from contextlib import suppress
from typing import Any

import numpy as np

from mlcourse.checker.calling import own_steps
from mlcourse.checker.exceptions.scene import UNKNOWN, Scene

LIBRARIES = ("NumPy", "pandas")
NO_SCALAR = "only 0-dimensional arrays can be converted"
NUMERIC_LABELS = ("integer", "mixed-integer", "floating", "mixed-integer-float", "interval")


def more_lenient(error: BaseException, variables: dict[str, Any]) -> str:
    """Return one of the `LIBRARIES`, or ""."""
    with suppress(Exception):  # The student's objects can do anything.
        if NO_SCALAR in f"{error} {error.__cause__}" and _may_hold_one_number(error, variables):
            return "NumPy"
        if isinstance(error, KeyError) and _is_position_in_series(error):
            return "pandas"
    return ""


def _may_hold_one_number(error: BaseException, variables: dict[str, Any]) -> bool:
    """An array of one number used to pass for that number, as in `math.exp(x)` or `y[0] = x`."""
    scene = Scene(error, own_steps(error, variables), ())
    given = scene.operands() if isinstance(scene.node, ast.Call) else [scene.statement.value]
    # To make a call again could change the grade.
    values = [
        UNKNOWN if any(isinstance(part, ast.Call) for part in ast.walk(node)) else scene.value(node)
        for node in given
    ]
    if sizes := {value.size for value in values if isinstance(value, np.ndarray)}:
        return sizes == {1}
    return any(value is UNKNOWN for value in values)


def _is_position_in_series(error: KeyError) -> bool:
    """`counts[0]` used to mean `counts.iloc[0]`, unless the labels were numbers."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_qualname == "Series.__getitem__":
            series, key = frame.f_locals["self"], frame.f_locals["key"]
            within = isinstance(key, int | np.integer) and -len(series) <= key < len(series)
            return bool(within) and series.index.inferred_type not in NUMERIC_LABELS
    return False
