"""Run one case on one answer, and note everything that happened."""

import ast
import copy
import functools
import io
import warnings
from collections.abc import Callable, Mapping
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .calling import Namespace, Raised, describe, standing_in
from .plain import decode, encode
from .specs import CaseSpec, TaskSpec

Edit = Callable[[Namespace], None]
KEPT_CHARACTERS = 2000


@dataclass
class Trial:
    """The outcome of one case."""

    value: Any = None
    raised: Raised | None = None
    unusable: bool = False  # The answer returned something that the case could not work with.
    arguments: Namespace = field(default_factory=dict)  # Of the last call, by parameter name.
    changed: list[str] = field(default_factory=list)  # Parameters altered in place.
    printed: str = ""
    calls: int = 0

    @property
    def finished(self) -> bool:
        return self.raised is None and not self.unusable


class _Printout(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: KEPT_CHARACTERS - self.tell()])
        return len(text)


class _AnswerFailed(BaseException):
    """Unwinds a case, whose own code must not catch it."""


@dataclass
class Attempt:
    """An answer to a task: the function of that name in a namespace."""

    task: TaskSpec
    namespace: Namespace
    stand_ins: Mapping[str, str] = field(default_factory=dict)

    def run(self, case: CaseSpec, edit: Edit | None = None) -> Trial:
        """Return the case's outcome. `edit` may alter the arguments of each call first."""
        trial, printout = Trial(), _Printout()
        function = self.namespace[self.task.name]
        scope = dict(run_setup(self.task.setup))
        scope[self.task.name] = functools.partial(self._call, function, trial, edit)
        steps, result = _compile(case.code)
        # The proxy for a function in the sandbox has its stand-ins placed over there.
        lend = getattr(function, "standing_in", functools.partial(standing_in, self.namespace))
        with (
            lend(self.stand_ins),
            redirect_stdout(printout),
            redirect_stderr(printout),  # nbgrader scores anything on stderr as a failure.
            warnings.catch_warnings(),
            np.errstate(all="ignore"),
        ):
            warnings.simplefilter("ignore")
            # An older NumPy only warns of this. Failing now spares a surprise in the grade.
            warnings.filterwarnings("error", "`trapz` is deprecated")
            try:
                exec(steps, scope)
                trial.value = eval(result, scope)
            except _AnswerFailed:
                pass
            except Exception:
                if not trial.calls:
                    raise  # The answer has not run yet, so the case itself is at fault.
                trial.unusable = True
        trial.printed = printout.getvalue()
        return trial

    def _call(
        self, function: Any, trial: Trial, edit: Edit | None, /, *args: Any, **kwargs: Any
    ) -> Any:
        positional = self.task.parameters[: len(args)]
        trial.arguments = dict(zip(positional, args, strict=True)) | kwargs
        trial.calls += 1
        if edit:
            edit(trial.arguments)
        copies = {
            name: copy.deepcopy(value)
            for name, value in trial.arguments.items()
            if isinstance(value, list | dict | np.ndarray)
        }
        passed = trial.arguments | copies
        try:
            value = function(*(passed[n] for n in positional), **{n: passed[n] for n in kwargs})
            trial.value = decode(encode(value))
            trial.changed += [n for n in copies if not _same(copies[n], trial.arguments[n])]
        except (Exception, SystemExit) as error:
            trial.raised = describe(error, self.namespace)
            raise _AnswerFailed from None
        return trial.value


def _same(after: Any, before: Any) -> bool:
    if isinstance(before, np.ndarray):
        return after.shape == before.shape and after.tobytes() == before.tobytes()
    return bool(encode(after) == encode(before))


@functools.cache
def run_setup(setup: str) -> Namespace:
    scope: Namespace = {"np": np}
    exec(setup, scope)
    return scope


@functools.cache
def _compile(code: str) -> tuple[Any, Any]:
    *steps, last = ast.parse(code).body
    if not isinstance(last, ast.Expr):
        raise SyntaxError(f"The last line of a case must be an expression:\n{code}")
    return (
        compile(ast.Module(steps, []), "<case>", "exec"),
        compile(ast.Expression(last.value), "<case>", "eval"),
    )
