"""A student's function as tests see it from outside the sandbox."""

import builtins
import pickle
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from mlcourse.checker.plain import decode
from mlcourse.engine.student import Stopped, Student

# After one call has run out of time, the others get this share of it, so that a function that
# never ends does not cost the whole limit again in every test.
LATER_SHARE = 0.1


class Proxy:
    """Sends its arguments in pickled, and takes only plain data back."""

    def __init__(self, student: Student, name: str) -> None:
        self.__name__ = name
        self.stopped = ""  # The last limit that a call ran into.
        self._student = student
        self._stand_ins: Mapping[str, str] = {}
        self._hung: set[bool] = set()  # With stand-ins, or without.

    @contextmanager
    def standing_in(self, sources: Mapping[str, str]) -> Iterator[None]:
        self._stand_ins = sources
        try:
            yield
        finally:
            self._stand_ins = {}

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        values = [*args, *kwargs.values()]
        request = (self.__name__, [pickle.dumps(v) for v in values], list(kwargs), self._stand_ins)
        share = LATER_SHARE if bool(self._stand_ins) in self._hung else 1
        try:
            reply = self._student.ask(
                "call", *request, seconds=share * self._student.job.limits.seconds
            )
        except Stopped as stop:
            self.stopped = str(stop)
            if "time" in self.stopped:
                self._hung.add(bool(self._stand_ins))
            raise _error({"kind": "Stopped", "message": f"your code {stop}"}) from None
        print(str(reply["printed"])[:2000], end="")
        for index, state in reply["altered"]:
            _write_back(values[index], decode(state))
        if "raised" in reply:
            raise _error(reply["raised"])
        return decode(reply["value"])


def _write_back(argument: Any, state: Any) -> None:
    """Repeat on our own argument what the function did to its copy."""
    if isinstance(argument, np.random.RandomState | np.random.Generator):
        positions = state["state"].get("pos", 0), state.get("buffer_pos", 0)
        if not all(0 <= position <= 624 for position in positions):
            raise ValueError("the generator's state is corrupt")  # NumPy would read out of bounds.
        if isinstance(argument, np.random.RandomState):
            argument.set_state(state)
        else:
            argument.bit_generator.state = state
    elif isinstance(argument, np.ndarray):
        if argument.size == np.size(state):
            argument.resize(np.shape(state), refcheck=False)
        argument[...] = state
    elif isinstance(argument, list):
        argument[:] = state
    elif isinstance(argument, dict):
        argument.clear()
        argument.update(state)


def _error(raised: dict) -> Exception:
    """Return an exception like the student's: of the same type, if that is a built-in one."""
    fields = {key: str(raised.get(key, ""))[:500] for key in ("kind", "message", "inside")}
    error: Exception = RuntimeError(f"{fields['kind']}: {fields['message']}")
    kind = getattr(builtins, fields["kind"], None)
    if isinstance(kind, type) and issubclass(kind, Exception):
        with suppress(TypeError):  # A few need more arguments.
            error = kind(fields["message"])
    lines = [str(line)[:500] for line in raised.get("lines", [])[:3]]
    vars(error)["raised_remotely"] = fields | {"lines": lines}
    return error
