"""Find the rows in which two tables differ, and why."""

import numbers
from collections import Counter
from typing import Any

import numpy as np

from .. import plain
from .base import Cause, Difference, Rules
from .numbers import as_numbers, close

SHOWN_ROWS = 5


def compare_rows(expected: Any, got: Any, rules: Rules) -> Difference | None:
    """Compare two Series, or two tables that have the same columns in the same order."""
    if len(got) != len(expected):
        advice = f"You have {len(got)} rows, and there should be {len(expected)}."
        if rules.index and list(got.index) != list(range(len(got))):
            advice += " " + label_faults("rows", entries(expected.index), entries(got.index))
        return Difference("other", expected, got, cause=Cause("wrong number of rows", advice))
    if not rules.row_order:
        expected, got = sorted_rows(expected, rules), sorted_rows(got, rules)
    cells = _wrong_cells(expected, got, rules)
    labels = _wrong(expected.index, got.index, Rules()) & rules.index
    rows = np.flatnonzero(cells.any(axis=1) | labels)
    if not len(rows):
        return None
    where, cause, inside = f"{len(rows)} of {len(got)} rows differ", None, None
    columns = np.flatnonzero(cells.any(axis=0))
    if expected.ndim == 2 and len(columns):
        where += f", in the columns {list(expected.columns[columns])}"
    if (
        not _wrong_cells(sorted_rows(expected, rules), sorted_rows(got, rules), rules).any()
        and cells.any()
    ):
        cause = Cause("order of rows", "The rows are right, but in the wrong order.")
    elif not cells.any():
        advice = "The values are right, and the index is not. Look at where it is set or reset."
        cause = Cause("wrong index", advice)
    elif swapped := _swapped(expected, got, columns, rules):
        cause = Cause(
            "labels swapped", "Your column {!r} holds the values of {!r}.".format(*swapped)
        )
    elif len(columns) == 1:
        wanted, found = (entries(_column(table, columns[0])) for table in (expected, got))
        inside = plain.differ(wanted, found, rules)
    shown = rows[:SHOWN_ROWS]
    return Difference(
        "other", expected.iloc[shown], got.iloc[shown], where=where, cause=cause, numbers=inside
    )


def _swapped(expected: Any, got: Any, columns: np.ndarray, rules: Rules) -> tuple | None:
    for one in columns:
        for other in columns:
            if not _wrong(_column(expected, other), _column(got, one), rules).any():
                return got.columns[one], got.columns[other]
    return None


def _column(table: Any, number: int) -> Any:
    return table if table.ndim == 1 else table.iloc[:, number]


def _wrong_cells(expected: Any, got: Any, rules: Rules) -> np.ndarray:
    width = 1 if expected.ndim == 1 else expected.shape[1]
    columns = [_wrong(_column(expected, n), _column(got, n), rules) for n in range(width)]
    return np.array(columns, dtype=bool).reshape(width, len(got)).T


def _wrong(expected: Any, got: Any, rules: Rules) -> np.ndarray:
    """Return which entries of two columns, or of two indexes, differ."""
    wanted, found = entries(expected), entries(got)
    x, y = as_numbers(wanted), as_numbers(found)
    if x is not None and y is not None and x.ndim == y.ndim == 1:
        return ~(close(y, x, rules.atol, rules.rtol) | (np.isnan(x) & np.isnan(y)))
    pairs = zip(wanted, found, strict=True)
    return np.array([a != b and bool(plain.differ(a, b, rules)) for a, b in pairs], dtype=bool)


def sorted_rows(table: Any, rules: Rules) -> Any:
    """Return the rows in an order that rounding errors do not change."""
    width = 1 if table.ndim == 1 else table.shape[1]
    columns = [table.index] * rules.index + [_column(table, n) for n in range(width)]
    texts = [
        [f"{c:.5g}" if isinstance(c, numbers.Real) else str(c) for c in entries(column)]
        for column in columns
    ]
    return table.iloc[sorted(range(len(table)), key=lambda row: [text[row] for text in texts])]


def label_faults(what: str, wanted: list, found: list) -> str:
    missing, extra = Counter(wanted) - Counter(found), Counter(found) - Counter(wanted)
    faults = {"are missing": list(missing), "do not belong": list(extra)}
    return " ".join(
        f"These {what} {fault}: {labels[:8]}{' and more' * (len(labels) > 8)}."
        for fault, labels in faults.items()
        if labels
    )


def entries(column: Any) -> list:
    """Return a column's entries, with NaN for any missing one, and dates and the like as text."""
    import pandas as pd

    def cell(entry: Any) -> Any:
        if isinstance(entry, numbers.Number | str):
            return entry
        if isinstance(entry, tuple | list | np.ndarray):
            return tuple(map(cell, entry))
        return np.nan if pd.isna(entry) is True else str(entry)

    return [cell(entry) for entry in column.tolist()]
