"""A student's answers as tests see them from outside the sandbox."""

import builtins
import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import cloudpickle

from mlcourse.checker.calling import Namespace
from mlcourse.checker.handles import Handle
from mlcourse.checker.plain import decode
from mlcourse.engine.arguments import changeable, write_back
from mlcourse.engine.calls import Key, original
from mlcourse.engine.job import Limit
from mlcourse.engine.student import State, Stopped, Student

# After one call has run out of time, the others get this share of it, so that a function that
# never ends does not cost the whole limit again in every test.
LATER_SHARE = 0.1


class Answers:
    """All that the examiner knows of a student's answers. `Calls` is the other end."""

    def __init__(self, student: Student, names: Sequence[str]) -> None:
        self._student = student
        self._lines = {name: _Line(student, name) for name in names}

    def bind(self, namespace: Namespace, state: State) -> None:
        """Put the answers into a test's namespace, as they were in a saved state."""
        defined = self._student.restore_variables(state)
        for name, line in self._lines.items():
            namespace.pop(name, None)
            if isinstance(defined, dict) and name in defined:
                with suppress(Exception):  # A value that cannot be fetched stays undefined.
                    namespace[name] = line.proxy(name, name) if defined[name] else line.read()
            line.limit = None

    def could_differ(self, test: str, one: State, other: State) -> bool:
        """Return whether a test with this text could end differently in two saved states."""
        tested = [name for name in self._lines if name in test] or list(self._lines)
        with suppress(Stopped):
            return bool(self._student.reach("differs", one, other, tested))
        return False

    @property
    def limit(self) -> Limit | None:
        """A limit that a call has run into since the answers were last bound."""
        return next((line.limit for line in self._lines.values() if line.limit), None)


class Proxy(Handle):
    """An answer, or an object that came from one, which stays in the sandbox."""

    def __init__(self, line: _Line, key: Key, description: str) -> None:
        self._line, self._key, self.__name__ = line, key, description

    def _perform(self, operation: str, /, *args: Any, **kwargs: Any) -> Any:
        line = self._line.spare() if operation == "edited" else self._line
        return line.perform(self._key, operation, args, kwargs)

    def __repr__(self) -> str:
        return self.__name__

    def __deepcopy__(self, memo: dict) -> Proxy:
        return self

    @contextmanager
    def standing_in(self, sources: Mapping[str, str]) -> Iterator[None]:
        self._line.stand_ins = sources
        try:
            yield
        finally:
            self._line.stand_ins = {}


class _Line:
    """The way to one answer. Arguments go in pickled, and only plain data and keys come back."""

    def __init__(self, student: Student, name: str) -> None:
        self.limit: Limit | None = None  # The last limit that a call ran into.
        self.stand_ins: Mapping[str, str] = {}
        self._student, self._name = student, name
        self._hung: set[bool] = set()  # With stand-ins, or without.
        self._proxies: dict[Key, Proxy] = {}

    def proxy(self, key: Key, description: str) -> Proxy:
        return self._proxies.setdefault(key, Proxy(self, key, description[:200]))

    def spare(self) -> _Line:
        """Return a line for seeking a cause. A limit that is met on it is not the student's."""
        return _Line(self._student, self._name)

    def explain(self, given: Sequence[str]) -> Any:
        """Return the untrusted explanation of the error that has just been raised."""
        with suppress(Exception):
            return decode(self.spare()._ask("explain", list(given), self.stand_ins)["value"])
        return None

    def read(self) -> Any:
        return self._value(self._ask("read", self._name))

    def perform(self, key: Key, operation: str, args: tuple, kwargs: Namespace) -> Any:
        items, pickled = changeable([*args, *kwargs.values()]), io.BytesIO()
        _Pickler(pickled).dump((args, kwargs))
        reply = self._ask("perform", key, operation, pickled.getvalue(), self.stand_ins)
        print(str(reply["printed"])[:2000], end="")
        for number, state in reply["altered"]:
            write_back(items[number], decode(state, self.proxy))
        return self._value(reply)

    def _value(self, reply: dict) -> Any:
        if "raised" in reply:
            error = _error(reply["raised"])
            vars(error)["explain_remotely"] = self.explain
            raise error
        return decode(reply["value"], self.proxy)

    def _ask(self, *request: Any) -> dict:
        share = LATER_SHARE if bool(self.stand_ins) in self._hung else 1
        try:
            return self._student.reach(*request, seconds=share * self._student.limits.seconds)
        except Stopped as stop:
            self.limit = stop.limit
            if stop.limit is Limit.TIME:
                self._hung.add(bool(self.stand_ins))
            raise _error({"kind": "Stopped", "message": f"your code {stop}"}) from None


class _Pickler(cloudpickle.Pickler):
    """Sends a test's own functions and classes whole, and a proxy as its key."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Proxy):
            return original, (value._key,)
        return super().reducer_override(value)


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
