"""The student's side of a proxy: what the judge can ask about an answer.

Every public method of `Calls` is an operation of `Student.reach`. Its arguments arrive pickled,
and it returns what JSON can hold. A `MemoryError` must be let through.
"""

import dataclasses
import io
import pickle
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import cloudpickle  # noqa: F401 - it unpickles a test's functions, and is loaded once for all.
import numpy as np

from mlcourse.checker.calling import describe, fingerprint, names_used, standing_in
from mlcourse.checker.exceptions.explain import explain_exception
from mlcourse.checker.handles import perform
from mlcourse.checker.plain import encode
from mlcourse.engine.arguments import changeable, state_of

if TYPE_CHECKING:
    from mlcourse.engine.kernel import Kernel

Key = str | int  # The name of an answer, or the number of an object that came from one.


class Calls:
    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel
        self._variables = kernel.variables
        self._kept: dict[int, Any] = {}
        self._error: BaseException | None = None  # Of the latest request, if that raised one.

    def differs(self, one: Any, other: Any, functions: list[str]) -> bool:
        """Return whether the functions could behave differently under two saved states."""
        first, second = self._kernel.saved[one], self._kernel.saved[other]
        names = set(functions).union(*(names_used(second.get(f), second) for f in functions))
        wrapped = any(f in second and not hasattr(second[f], "__code__") for f in functions)
        return wrapped or any(first.get(name) is not second.get(name) for name in names)

    def read(self, name: str) -> dict:
        """Return the value of an answer that is a variable."""
        return self._reply(
            lambda: None if self._variables[name] is ... else self._variables[name], {}
        )

    def perform(self, key: Key, operation: str, pickled: bytes, stand_ins: dict) -> dict:
        """Do something to an answer, or to an object that came from one."""
        watched: list[tuple[Any, Any]] = []

        def action() -> Any:
            args, kwargs = _Unpickler(pickled, self._find).load()
            items = changeable([*args, *kwargs.values()])
            watched.extend((item, fingerprint(state_of(item))) for item in items)
            return perform(self._find(key), operation, *args, **kwargs)

        reply = self._reply(action, stand_ins)
        altered = [
            [number, encode(state_of(item), self._keep)]
            for number, (item, before) in enumerate(watched)
            if fingerprint(state_of(item)) != before
        ]
        return reply | {"altered": altered}

    def explain(self, given: list[str], stand_ins: dict) -> dict:
        """Return what the failing line and its values say of the latest error."""
        error = self._error or Exception()
        return self._reply(
            lambda: dataclasses.asdict(explain_exception(error, self._variables, given)), stand_ins
        )

    def _reply(self, action: Callable[[], Any], stand_ins: dict) -> dict:
        self._error = None
        with (
            self._kernel.calling() as printed,
            standing_in(self._variables, stand_ins),
            np.errstate(all="ignore"),
        ):
            warnings.simplefilter("ignore")
            try:
                reply = {"value": encode(action(), self._keep)}
            except MemoryError:
                raise
            except BaseException as error:
                self._kernel.note_error(error)
                self._error = error
                reply = {"raised": dataclasses.asdict(describe(error, self._variables))}
        return reply | {"printed": printed.getvalue()}

    def _keep(self, value: Any) -> int:
        self._kept[id(value)] = value
        return id(value)

    def _find(self, key: Key) -> Any:
        return self._variables[key] if isinstance(key, str) else self._kept[key]


def original(key: Key) -> Any:
    """Stands in a pickle for the way from a proxy back to the student's object."""
    raise pickle.UnpicklingError(f"only the student's process has the object {key}")


class _Unpickler(pickle.Unpickler):
    def __init__(self, pickled: bytes, find: Callable[[Key], Any]) -> None:
        super().__init__(io.BytesIO(pickled))
        self._find = find

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return self._find if found is original else found
