"""A student's answers as tests see them from outside the sandbox."""

import builtins
import pickle
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from mlcourse.checker.calling import Namespace
from mlcourse.checker.plain import decode
from mlcourse.engine.job import Limit
from mlcourse.engine.student import State, Stopped, Student

# After one call has run out of time, the others get this share of it, so that a function that
# never ends does not cost the whole limit again in every test.
LATER_SHARE = 0.1


class Answers:
    """All that the examiner knows of a student's answers. `Calls` is the other end."""

    def __init__(self, student: Student, names: Sequence[str]) -> None:
        self._student = student
        self._proxies = {name: Proxy(student, name) for name in names}

    def bind(self, namespace: Namespace, state: State) -> None:
        """Put the answers into a test's namespace, as they were in a saved state."""
        self._student.restore_variables(state)
        defined = []
        with suppress(Stopped):
            defined = self._student.reach("defined", list(self._proxies))
        for name, proxy in self._proxies.items():
            proxy.limit = None
            namespace.pop(name, None)
            if isinstance(defined, list) and name in defined:
                namespace[name] = proxy

    def could_differ(self, test: str, one: State, other: State) -> bool:
        """Return whether a test with this text could end differently in two saved states."""
        tested = [name for name in self._proxies if name in test] or list(self._proxies)
        with suppress(Stopped):
            return bool(self._student.reach("differs", one, other, tested))
        return False

    @property
    def limit(self) -> Limit | None:
        """A limit that a call has run into since the answers were last bound."""
        return next((proxy.limit for proxy in self._proxies.values() if proxy.limit), None)


class Proxy:
    """Sends its arguments in pickled, and takes only plain data back."""

    def __init__(self, student: Student, name: str) -> None:
        self.__name__ = name
        self.limit: Limit | None = None  # The last limit that a call ran into.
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
            reply = self._student.reach(
                "call", *request, seconds=share * self._student.limits.seconds
            )
        except Stopped as stop:
            self.limit = stop.limit
            if stop.limit is Limit.TIME:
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
