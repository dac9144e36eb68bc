"""The student's side of a proxy: what the judge can ask about an answer.

Every public method of `Calls` is an operation of `Student.reach`. Its arguments arrive pickled,
and it returns what JSON can hold. A `MemoryError` must be let through.
"""

import dataclasses
import pickle
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np

from mlcourse.checker.calling import describe, names_used, standing_in
from mlcourse.checker.plain import encode

if TYPE_CHECKING:
    from mlcourse.engine.kernel import Kernel


class Calls:
    def __init__(self, kernel: "Kernel") -> None:
        self._kernel = kernel
        self._variables = kernel.variables

    def defined(self, names: list[str]) -> list[str]:
        """Return those of the answers that the notebook's variables include."""
        return [name for name in names if callable(self._variables.get(name))]

    def differs(self, one: Any, other: Any, functions: list[str]) -> bool:
        """Return whether the functions could behave differently under two saved states."""
        first, second = self._kernel.saved[one], self._kernel.saved[other]
        names = set(functions).union(*(names_used(second.get(f), second) for f in functions))
        wrapped = any(f in second and not hasattr(second[f], "__code__") for f in functions)
        return wrapped or any(first.get(name) is not second.get(name) for name in names)

    def call(self, name: str, pickled: list[bytes], keywords: list[str], stand_ins: dict) -> dict:
        """Call an answer. The last arguments go by keyword. Those that it alters are returned."""
        values = [pickle.loads(argument) for argument in pickled]
        before = [_state(value) for value in values]
        count = len(values) - len(keywords)
        with (
            self._kernel.calling() as printed,
            standing_in(self._variables, stand_ins),
            np.errstate(all="ignore"),
        ):
            warnings.simplefilter("ignore")
            try:
                by_keyword = dict(zip(keywords, values[count:], strict=True))
                reply = {"value": encode(self._variables[name](*values[:count], **by_keyword))}
            except MemoryError:
                raise
            except BaseException as error:
                self._kernel.note_error(error)
                reply = {"raised": dataclasses.asdict(describe(error, self._variables))}
        altered = [(i, value) for i, value in enumerate(values) if _state(value) != before[i]]
        return reply | {
            "altered": [[i, encode(generator_state(value) or value)] for i, value in altered],
            "printed": printed.getvalue(),
        }


def generator_state(value: Any) -> dict | None:
    if isinstance(value, np.random.RandomState):
        return value.get_state(legacy=False)
    return dict(value.bit_generator.state) if isinstance(value, np.random.Generator) else None


def _state(value: Any) -> Any:
    """Return something that changes when an argument is altered in place."""
    if isinstance(value, np.ndarray):
        return value.shape, value.tobytes()
    return encode(value if isinstance(value, list | dict) else generator_state(value))
