"""Note all that passes between a case and the answer."""

import copy
import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .calling import Namespace, Raised, describe, fingerprint, is_mutable
from .exceptions.explain import Explanation, explain_exception
from .handles import Handle, WithOperators, perform
from .plain import decode, encode
from .specs import Form, TaskSpec

Edit = Callable[[Namespace], None]


@dataclass
class Trial:
    """The outcome of one case."""

    value: Any = None
    raised: Raised | None = None
    unusable: str = ""  # The error of the case's own code, which could not work with a result.
    arguments: Namespace = field(default_factory=dict)  # Of the last call, by parameter name.
    changed: list[str] = field(default_factory=list)  # Parameters altered in place.
    printed: str = ""
    calls: int = 0
    explanation: Explanation = field(default_factory=Explanation)  # If one was asked for.

    @property
    def finished(self) -> bool:
        return self.raised is None and not self.unusable


class AnswerFailed(BaseException):
    """Unwinds a case, whose own code must not catch it."""


class Watcher:
    """Stands between a case and the answer: it copies what goes in, and makes results plain."""

    def __init__(
        self, task: TaskSpec, namespace: Namespace, edit: Edit | None, explaining: bool
    ) -> None:
        self.task, self.namespace, self.edit, self.explaining = task, namespace, edit, explaining
        self.trial = Trial()
        self.missing: AttributeError | None = None  # The case may catch it, as `hasattr` does.
        self._handles: dict[int, _Watched] = {}

    def watch(self, answer: Any) -> Any:
        if self.task.form is not Form.VARIABLE:
            return self._handles[self._keep(answer, self.task.parameters)]
        self.trial.calls += 1
        with self._noting_errors():
            self.trial.value = self._plain(answer)
        return self.trial.value

    def perform(self, handle: "_Watched", operation: str, args: tuple, kwargs: Namespace) -> Any:
        if operation == "getattr":
            with self._noting_errors(but=AttributeError):
                member = perform(handle._target, operation, *args)
                return self._plain(member, self.task.methods.get(args[0], ()))
        names = handle._parameters if operation == "call" else ()
        positional = [names[n] if n < len(names) else f"argument {n + 1}" for n in range(len(args))]
        trial = self.trial
        trial.arguments = dict(zip(positional, args, strict=True)) | kwargs
        trial.calls += 1
        if self.edit:
            self.edit(trial.arguments)
        passed = {name: self._passed(value) for name, value in trial.arguments.items()}
        before = {name: fingerprint(value) for name, value in passed.items() if is_mutable(value)}
        if self.task.plot and operation == "call":
            operation = "draw"
        with self._noting_errors():
            by_keyword = {name: passed[name] for name in kwargs}
            value = perform(handle._target, operation, *map(passed.get, positional), **by_keyword)
            trial.value = self._plain(value)
            trial.changed += [name for name in before if fingerprint(passed[name]) != before[name]]
        return trial.value

    def _passed(self, argument: Any) -> Any:
        if isinstance(argument, _Watched):
            return argument._target
        copied = is_mutable(argument) and not self.task.in_place
        is_axes = isinstance(argument, np.ndarray) and argument.dtype == object and self.task.plot
        return copy.deepcopy(argument) if copied and not is_axes else argument

    def _plain(self, value: Any, parameters: Sequence[str] = ()) -> Any:
        data = encode(value, lambda target: self._keep(target, parameters))
        return decode(data, lambda key, _: self._handles[key])

    def _keep(self, target: Any, parameters: Sequence[str]) -> int:
        kind = _WatchedInstance if self.task.form is Form.CLASS else _Watched
        self._handles.setdefault(id(target), kind(self, target, parameters))
        return id(target)

    @contextmanager
    def _noting_errors(self, but: type[AttributeError] | tuple[()] = ()) -> Iterator[None]:
        try:
            yield
        except but as error:
            self.missing = error
            raise
        except (Exception, SystemExit) as error:
            self.note(error)
            raise AnswerFailed from None

    def note(self, error: BaseException) -> None:
        self.trial.raised = describe(error, self.namespace)
        if self.explaining:
            given = self.task.handout.lines
            self.trial.explanation = explain_exception(error, self.namespace, given)


class _Watched(Handle):
    def __init__(self, watcher: Watcher, target: Any, parameters: Sequence[str]) -> None:
        self._watcher, self._target, self._parameters = watcher, target, parameters

    def _perform(self, operation: str, /, *args: Any, **kwargs: Any) -> Any:
        return self._watcher.perform(self, operation, args, kwargs)

    def __repr__(self) -> str:
        return repr(self._target)

    # Inside an argument, it goes back to the student's code as the object itself.
    def __deepcopy__(self, memo: dict) -> Any:
        return self._target

    def __reduce__(self) -> tuple:
        return operator.getitem, ([self._target], 0)


class _WatchedInstance(_Watched, WithOperators):
    pass
