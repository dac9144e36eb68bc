"""Run one case on one answer."""

import ast
import functools
import io
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from .calling import Namespace, standing_in
from .exceptions.explain import bounded
from .figures import discarding_figures
from .handles import perform
from .helpers import pasteable, run_setup
from .interrupts import interrupted
from .kinds.base import Cause
from .plain import decode, encode
from .specs import CaseSpec, Form, TaskSpec
from .watcher import AnswerFailed, Edit, Trial, Watcher

KEPT_CHARACTERS = 2000


@dataclass
class CaseRun(Trial):
    returned: Any = None  # By the answer's last call. The case may make its `value` from that.


@dataclass
class Attempt:
    """An answer to a task: the function, class or variable of that name in a namespace."""

    task: TaskSpec
    namespace: Namespace
    stand_ins: Mapping[str, str] = field(default_factory=dict)
    copy: Any = None  # An edited copy, to be run in its place.

    @property
    def answer(self) -> Any:
        return self.namespace[self.task.name] if self.copy is None else self.copy

    @property
    def is_defined(self) -> bool:
        answer = self.namespace.get(self.task.name)
        if self.task.form is Form.VARIABLE:
            return answer is not None and answer is not ...
        return callable(answer)

    def forbidden(self) -> list[str]:
        """Return the names that the task forbids and the answer uses."""
        task = self.task
        if not task.forbid:
            return []
        with self._quietly(io.StringIO()):
            try:
                used = perform(self.namespace[task.name], "forbidden", task.forbid, task.builds_on)
            except Exception:  # The student's process is gone, and the cases will say why.
                return []
        return [name for name in task.forbid if isinstance(used, list) and name in used]

    def edited(self, number: int) -> "tuple[Cause, Attempt] | None":
        """Return the answer with one of the small changes made, and the slip which that undoes."""
        name = self.task.name
        with suppress(Exception):  # There are no more, or the student's process is gone.
            cause, advice, answer = perform(self.namespace[name], "edited", number)
            said = bounded({"name": cause, "advice": advice})
            copied = Attempt(self.task, self.namespace, self.stand_ins, answer)
            return Cause(said.name, said.advice), copied
        return None

    def run(
        self,
        case: CaseSpec,
        edit: Edit | None = None,
        explaining: bool = False,
        invalid: Literal["ignore", "raise"] = "ignore",
    ) -> CaseRun:
        """Return the case's outcome. `edit` may alter the arguments of each call first.

        `invalid` is what NumPy does when it makes a NaN. That does not reach into the sandbox.
        """
        watcher, printout = Watcher(self.task, self.namespace, edit, explaining), _Printout()
        trial, task, returned = watcher.trial, self.task, None
        # An answer that works in place would alter the set-up's data for the next case.
        scope = dict((run_setup.__wrapped__ if task.in_place else run_setup)(task.setup))
        steps, result = _compile(case.code)
        with self._quietly(printout), np.errstate(invalid=invalid):
            try:
                scope[task.name] = watcher.watch(self.answer)
                exec(steps, scope)
                value = eval(result, scope)
                returned, trial.value = trial.value, decode(encode(value))
            except AnswerFailed:
                pass
            except KeyboardInterrupt as stop:
                title = f"{task.name}: interrupted"
                raise interrupted(title, pasteable(task, case.code), stop, self.namespace) from None
            except Exception as error:
                if not trial.calls and invalid == "ignore":
                    raise  # The answer has not run yet, so the case itself is at fault.
                if error is watcher.missing:
                    watcher.note(error)
                else:
                    trial.unusable = f"{type(error).__name__}: {error}"
        trial.printed = printout.getvalue()
        return CaseRun(**vars(trial), returned=trial.value if trial.unusable else returned)

    @contextmanager
    def _quietly(self, printout: io.StringIO) -> Iterator[None]:
        answer = self.answer
        # The proxy for an answer in the sandbox has its stand-ins placed over there.
        remote = hasattr(type(answer), "standing_in")
        lend = answer.standing_in if remote else functools.partial(standing_in, self.namespace)
        with (
            lend(self.stand_ins),
            redirect_stdout(printout),
            redirect_stderr(printout),  # nbgrader scores anything on stderr as a failure.
            warnings.catch_warnings(),
            np.errstate(all="ignore"),
            discarding_figures() if self.task.plot else nullcontext(),
        ):
            warnings.simplefilter("ignore")
            # An older NumPy only warns of this. Failing now spares a surprise in the grade.
            warnings.filterwarnings("error", "`trapz` is deprecated")
            yield


@functools.cache
def _compile(code: str) -> tuple[Any, Any]:
    *steps, last = ast.parse(code).body or [ast.Pass()]
    if not isinstance(last, ast.Expr):
        raise SyntaxError("the last line of a case must be an expression, whose value is compared")
    return (
        compile(ast.Module(steps, []), "<case>", "exec"),
        compile(ast.Expression(last.value), "<case>", "eval"),
    )


class _Printout(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: KEPT_CHARACTERS - self.tell()])
        return len(text)
