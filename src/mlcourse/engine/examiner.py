"""Run a notebook's test cells outside the sandbox, against proxies of the student's answers.

All visible tests run first, and only then the hidden ones.
"""

import copy
from dataclasses import replace
from typing import Any

from mlcourse import code
from mlcourse.engine import secrecy
from mlcourse.engine.job import EngineFault, Failure, Output, Result, error_output
from mlcourse.engine.mishaps import failure_of
from mlcourse.engine.modules import given_modules
from mlcourse.engine.orders import Order, Role, Script, Step
from mlcourse.engine.outputs import extend
from mlcourse.engine.proxy import Answers
from mlcourse.engine.shell import Ending, Shell, event_loop
from mlcourse.engine.skipping.plan import needed_outside
from mlcourse.engine.student import State, Student
from mlcourse.engine.trace import Trace

END = "end"  # The state after the last cell. The others go by the number of their test's step.
ROOM = 20_000


class Examiner:
    def __init__(self, student: Student, script: Script) -> None:
        self._student, self._steps, self._names = student, script.steps, script.answers
        self._greedy: set[frozenset[str]] = set()  # Answers that take too much by themselves.
        self._shell = Shell.instance()
        self._answers = Answers(student, script.answers)

    def examine(self) -> dict[int, Trace]:
        pristine = dict(self._shell.user_ns)
        try:
            with event_loop() as self._loop:
                return self._examine()
        finally:
            self._shell.adopt(pristine)
            self._shell.explainer.forget()

    def _examine(self) -> dict[int, Trace]:
        traces, variables = {}, {}
        for number, (step, chosen) in enumerate(
            zip(self._steps, needed_outside(self._steps, given_modules()), strict=True)
        ):
            if step.role is Role.OUTSIDE_TEST:
                visible = frozenset(at for at in step.statements if not step.hides(at))
                traces[number] = self._test(number, step, visible)
                variables[number] = dict(self._shell.user_ns)
            elif chosen:
                self._obey(Order(step.source, chosen, step.optional))
        earlier: dict[str, Any] = {}  # A hidden test may use what the one before it defined.
        for number, trace in traces.items():
            step, first = self._steps[number], trace.result
            if not first.failure and step.hidden_from is not None:
                self._student.seen_hidden = True
                self._shell.adopt(earlier | variables[number])
                rest = self._test(number, step, frozenset(range(step.hidden_from, step.size)))
                earlier = dict(self._shell.user_ns)
                whole = replace(
                    rest.result,
                    outputs=first.outputs + rest.result.outputs,
                    public=first.public + rest.result.public,
                    obstacles=tuple(dict.fromkeys(first.obstacles + rest.result.obstacles)),
                )
                traces[number] = replace(rest, result=whole)
        return traces

    def _test(self, number: int, step: Step, chosen: frozenset[int]) -> Trace:
        """Test the answers as they stood at the test's cell, and failing that, at the end."""
        trace = self._test_state(number, step, chosen)
        if trace.result.failure and self._answers.could_differ(step.source, number, END):
            again = self._test_state(END, step, chosen)
            return trace if again.result.failure else again
        return trace

    def _test_state(self, state: State, step: Step, chosen: frozenset[int]) -> Trace:
        """Try again if the process held too much, since earlier tests may have left most of it."""
        tested = code.words(step.source).intersection(self._names)
        for _ in range(1 if tested in self._greedy else 2):
            excesses = self._student.excesses
            trace = self._run_test(state, step, chosen)
            if not trace.result.failure or self._student.excesses == excesses:
                return trace
        self._greedy.add(tested)
        return trace

    def _run_test(self, state: State, step: Step, chosen: frozenset[int]) -> Trace:
        self._answers.bind(self._shell.user_ns, state)
        self._student.take_obstacles()
        ending, outputs = self._obey(Order(step.source, chosen, explains="assert" in step.source))
        tainted, obstacles = self._student.seen_hidden, self._student.take_obstacles()
        public = [] if tainted else copy.deepcopy(outputs)
        if not ending.errors:
            credit = ending.credits[0] if ending.credits else None
            return Trace(Result(outputs, public, credit=credit, obstacles=obstacles), None, tainted)

        (at, error), limit = ending.errors[0], self._answers.limit
        if type(error).__name__ == "CheckerFault":
            raise EngineFault(" ".join(str(error).split()))
        # For a hidden case, the checker writes a message that holds nothing of the student's.
        text = getattr(error, "outline", "")
        if tainted:
            public = [error_output("Failed", text) if text else secrecy.outline(step, at, limit)]
        result = Result(
            outputs,
            public,
            Failure.STOPPED if limit else failure_of(error),
            step.hides(at),
            limit,
            mistake=getattr(error, "cause", "") if text or not tainted else "",
            advice=getattr(error, "advice", "") if text or not tainted else "",
            obstacles=obstacles,
        )
        return Trace(result, at, tainted)

    def _obey(self, order: Order) -> tuple[Ending, list[Output]]:
        self._shell.recorder.room = ROOM
        ending = self._loop.run_until_complete(self._shell.obey(order, history=False))
        outputs: list[Output] = []
        extend(outputs, self._shell.recorder.take(), ROOM + 100)
        return ending, outputs
