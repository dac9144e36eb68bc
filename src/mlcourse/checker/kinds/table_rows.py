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
    if not rules.index:  # It would show as a difference, so the rows are numbered instead.
        expected, got = expected.reset_index(drop=True), got.reset_index(drop=True)
    if len(got) != len(expected):
        advice = f"You have {len(got)} rows, and there should be {len(expected)}."
        if rules.index and list(got.index) != list(range(len(got))):
            advice += " " + label_faults("rows", entries(expected.index), entries(got.index))
        else:
            wanted, found = ([", ".join(row) for row in _rows(t)] for t in (expected, got))
            advice += " " + label_faults("rows", wanted, found, most=2)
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
        wanted, found = (entries(_column(table, int(columns[0]))) for table in (expected, got))
        if as_numbers(wanted) is not None and as_numbers(found) is not None:
            inside = plain.differ(wanted, found, rules)
        else:
            row = cells[:, columns[0]].argmax()
            advice = f"You have {_spelled(found[row])} where {_spelled(wanted[row])} belongs."
            cause = Cause("wrong entry", advice)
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


def _spelled(entry: Any) -> str:
    return "a missing value (NaN)" if entry != entry else repr(entry)


def _rows(table: Any) -> list[tuple[str, ...]]:
    """Return each row's entries as text, so that missing ones are equal and rounding is unseen."""
    width = 1 if table.ndim == 1 else table.shape[1]
    columns = (map(_as_text, entries(_column(table, n))) for n in range(width))
    return list(zip(*columns, strict=True))


def _as_text(entry: Any) -> str:
    return f"{entry:.5g}" if isinstance(entry, numbers.Real) else str(entry)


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
    labels = [_as_text(label) * rules.index for label in entries(table.index)]
    rows = _rows(table) or [()] * len(table)
    return table.iloc[sorted(range(len(table)), key=lambda row: (labels[row], rows[row]))]


def label_faults(what: str, wanted: list, found: list, most: int = 8) -> str:
    missing, extra = Counter(wanted) - Counter(found), Counter(found) - Counter(wanted)
    faults = {"are missing": list(missing), "do not belong": list(extra)}
    return " ".join(
        f"These {what} {fault}: {labels[:most]}{' and more' * (len(labels) > most)}."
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
