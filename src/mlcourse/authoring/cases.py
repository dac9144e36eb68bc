"""The cases that an author writes, or has generated."""

import inspect
import math
import zlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from mlcourse.checker.kinds.base import Rules
from mlcourse.checker.kinds.tables import is_table
from mlcourse.errors import UsageError

TRIES = 10  # Draws for each case that is wanted, since small inputs repeat.


@dataclass(frozen=True)
class Case(Rules):
    """A few lines of Python that use the answer. The last line's value is compared."""

    claim: str
    code: str
    _: KW_ONLY
    hidden: bool = False
    expected: Any = None  # By default, what the reference solution gives.
    advice: str = ""  # For a case that can fail in one way only.
    distribution: Any = None  # Of the draws that the case gives: one of SciPy's, or its CDF.
    standard_error: float | None = None  # Of each number that the case gives.


class Code(str):
    """An argument of a generated case that is given as code, such as a lambda or a generator."""


class Generated:
    """Many cases from `inputs(rng, size)`, which returns a call's arguments or a case's code."""

    def __init__(
        self,
        claim: str,
        inputs: Callable[[np.random.Generator, int], Any],
        *,
        visible: int = 20,
        hidden: int = 10,
        sizes: Sequence[int] = range(1, 11),
        **options: Any,  # Those of `Case`.
    ) -> None:
        if not callable(inputs) or len(inspect.signature(inputs).parameters) < 2 or not sizes:
            raise UsageError(f"Generated('{claim}') needs a function of (rng, size), and sizes.")
        Case(claim, "", **options)  # A misspelt option is reported at its own line.
        self.claim, self.inputs, self.sizes, self.options = claim, inputs, sizes, options
        self.visible, self.hidden = visible, hidden

    def cases(self, name: str, taken: Collection[str]) -> list[Case]:
        """Return the same cases in every build, the shortest first, and none with taken code."""
        rng = np.random.default_rng(zlib.crc32(f"{name} {self.claim}".encode()))
        count = self.visible + self.hidden
        codes: list[str] = []
        for number in range(count):
            smallest = number * len(self.sizes) // count
            for attempt in range(TRIES):
                size = self.sizes[min(smallest + attempt // 3, len(self.sizes) - 1)]
                code = _case_code(name, self.inputs(rng, size))
                if code not in codes and code not in taken:
                    codes.append(code)
                    break
        if len(codes) < min(count, 2):
            raise UsageError(f"Generated('{self.claim}') repeats one input. Draw from its `rng`.")
        codes.sort(key=len)
        # The hidden ones are spread over all sizes, and never include the smallest.
        share = self.hidden / count
        return [
            Case(self.claim, code, hidden=_is_hidden(n, share), **self.options)
            for n, code in enumerate(codes)
        ]


def _is_hidden(number: int, share: float) -> bool:
    return math.floor((number + 1) * share + 1e-9) > math.floor(number * share + 1e-9)


def _case_code(name: str, inputs: Any) -> str:
    if isinstance(inputs, str) and not isinstance(inputs, Code):
        return inputs
    arguments = inputs if isinstance(inputs, tuple) else (inputs,)
    return f"{name}({', '.join(map(literal, arguments))})"


def literal(value: Any) -> str:
    """Return code that makes the value. Floats keep 12 digits, on which all machines agree."""
    if isinstance(value, Code):
        return str(value)
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        special = {"inf": "np.inf", "-inf": "-np.inf", "nan": "np.nan"}
        return special.get(repr(value), repr(float(f"{value:.12g}")))
    if isinstance(value, complex):
        return f"complex({literal(value.real)}, {literal(value.imag)})"
    if value is None or isinstance(value, int | str | range):
        return repr(value)
    if isinstance(value, list | tuple):
        items = ", ".join(map(literal, value))
        return f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, set):
        return f"set([{', '.join(sorted(map(literal, value)))}])"
    if isinstance(value, np.ndarray):
        if not value.size:
            return f"np.zeros({value.shape}, dtype='{value.dtype}')"
        usual = np.array(value.tolist()).dtype == value.dtype
        dtype = "" if usual else f", dtype='{value.dtype}'"
        return f"np.array({literal(value.tolist())}{dtype})"
    if is_table(value):
        data = value.tolist() if value.ndim == 1 else value.to_dict("list")
        numbered = value.index.tolist() == list(range(len(value)))
        index = "" if numbered else f", index={literal(value.index.tolist())}"
        return f"pd.{type(value).__name__}({literal(data)}{index})"
    raise UsageError(
        f"A generator gives a {type(value).__name__}, which cannot be written as code. "
        'Give the code that makes it, as in Code("np.random.default_rng(1)").'
    )
