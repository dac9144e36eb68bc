"""A DataFrame or a Series. Labels and the index count; dtypes and the names of axes do not."""

import functools
import numbers
import sys
from collections import Counter
from contextlib import suppress
from typing import Any

import numpy as np

from .base import Cause, Convert, Difference, Kind, Rules
from .numbers import LINE
from .table_rows import SHOWN_ROWS, compare_rows, entries, label_faults, sorted_rows


def is_table(value: Any, *classes: str) -> bool:
    pandas = sys.modules.get("pandas")  # If it has not been imported, there are no tables.
    return bool(pandas) and isinstance(value, _pandas_classes(classes or ("DataFrame", "Series")))


@functools.cache
def _pandas_classes(names: tuple[str, ...]) -> tuple[type, ...]:
    return tuple(getattr(sys.modules["pandas"], name) for name in names)


class Table(Kind):
    tags = ("table",)
    noun = "a DataFrame"

    def owns(self, value: Any) -> bool:
        return is_table(value, "DataFrame")

    def encode(self, value: Any, member: Convert) -> Any:
        columns = [_encode_column(column, member) for _, column in value.items()]
        axes = [_encode_axis(axis, member) for axis in (value.index, value.columns)]
        return {"table": [columns, *axes]}

    def decode(self, tag: str, content: Any, member: Convert) -> Any:
        import pandas as pd

        columns, index, labels = content[0], *(_decode_axis(a, member) for a in content[1:])
        numbered = dict(enumerate(_decode_column(column, member) for column in columns))
        table = pd.DataFrame(numbered, index=range(len(index)))
        return table.set_axis(index, axis=0).set_axis(labels, axis=1)

    def compare(self, expected: Any, got: Any, rules: Rules) -> Difference | None:
        wanted, found = list(expected.columns), list(got.columns)
        if Counter(wanted) != Counter(found):
            cause = Cause("wrong columns", label_faults("columns", wanted, found))
            if set(wanted) == set(got.index):
                cause = Cause("transposed", "Your rows and columns have changed places.")
            return Difference("other", expected, got, cause=cause)
        if wanted != found and rules.column_order:
            cause = Cause("order of columns", f"The columns must come in the order {wanted}.")
            return Difference("other", expected, got, cause=cause)
        return compare_rows(
            expected, got[list(dict.fromkeys(wanted))] if wanted != found else got, rules
        )

    def show(self, value: Any, prefix: str = "") -> str:
        table = value.to_frame(name="") if value.ndim == 1 else value
        text = table.to_string(
            max_rows=SHOWN_ROWS + 1, line_width=LINE, float_format="{:.7g}".format
        )
        if value.ndim == 1 and len(value):
            text = text.partition("\n")[2]
        size = f"\n({len(value)} rows)" if len(value) > SHOWN_ROWS else ""
        return (f"{prefix}\n" if prefix else "") + text + size

    def form(self, value: Any) -> str:
        return f"a DataFrame with the columns {sorted(value.columns, key=str)}"

    def atoms(self, value: Any, rules: Rules) -> list[Any]:
        table = value.to_frame(name="") if value.ndim == 1 else value
        if not rules.column_order:
            table = table[sorted(set(table.columns), key=str)]
        table = table if rules.row_order else sorted_rows(table, rules)
        columns = [table.index] * rules.index + [table.iloc[:, n] for n in range(table.shape[1])]
        cells = [cell for column in columns for cell in entries(column)]
        return [
            *map(str, table.columns),
            *(c if isinstance(c, numbers.Real) else str(c) for c in cells),
        ]


class OneColumn(Table):
    tags = ("series",)
    noun = "a Series"

    def owns(self, value: Any) -> bool:
        return is_table(value, "Series")

    def encode(self, value: Any, member: Convert) -> Any:
        column, index = _encode_column(value, member), _encode_axis(value.index, member)
        return {"series": [column, index, member(value.name)]}

    def decode(self, tag: str, content: Any, member: Convert) -> Any:
        series = _decode_column(content[0], member).set_axis(_decode_axis(content[1], member))
        series.name = member(content[2])
        return series

    def convert(self, got: Any) -> Any:
        import pandas as pd

        return pd.Series(got) if isinstance(got, dict) else super().convert(got)

    def compare(self, expected: Any, got: Any, rules: Rules) -> Difference | None:
        return compare_rows(expected, got, rules)

    def form(self, value: Any) -> str:
        return self.noun


def _encode_column(column: Any, member: Convert) -> list:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biufc":
        return [member(column.to_numpy()), ""]
    # pandas 2 calls text "object" and pandas 3 "str", so that dtype is left for each to infer.
    dtype = str(column.dtype)
    return [member(entries(column)), "" if dtype in ("object", "str") else dtype]


def _decode_column(content: list, member: Convert) -> Any:
    import pandas as pd

    column = pd.Series(member(content[0]))
    with suppress(TypeError, ValueError):  # Such as intervals, which stay text.
        return column.astype(content[1]) if content[1] else column
    return column


def _encode_axis(axis: Any, member: Convert) -> list:
    levels = [axis.get_level_values(level) for level in range(axis.nlevels)]
    return [[_encode_column(level, member), member(level.name)] for level in levels]


def _decode_axis(content: list, member: Convert) -> Any:
    import pandas as pd

    levels = [pd.Index(_decode_column(c, member), name=member(name)) for c, name in content]
    return levels[0] if len(levels) == 1 else pd.MultiIndex.from_arrays(levels)
