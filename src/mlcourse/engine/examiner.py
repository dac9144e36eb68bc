"""Run a notebook's test cells outside the sandbox, against proxies of the student's functions."""

import copy
from dataclasses import replace

from mlcourse.checker.calling import Namespace
from mlcourse.engine.job import EngineFault, Failure, Output, Result, error_output
from mlcourse.engine.orders import Statement, Step
from mlcourse.engine.outputs import credit_in, extend, failure_in, outline
from mlcourse.engine.proxy import Answers
from mlcourse.engine.shell import Shell
from mlcourse.engine.student import State, Student

END = "end"  # The state after the last cell. The others go by the number of their test's step.
ROOM = 20_000


class Examiner:
    def __init__(self, student: Student, seen_hidden: bool) -> None:
        self.student, self.seen_hidden = student, seen_hidden
        self.shell = Shell.instance()
        self.answers = Answers(student, student.job.answers)

    def examine(self, steps: list[Step]) -> dict[int, Result]:
        pristine = dict(self.shell.user_ns)
        try:
            return self._examine(steps)
        finally:
            self.shell.adopt(pristine)

    def _examine(self, steps: list[Step]) -> dict[int, Result]:
        results, variables = {}, {}
        for number, step in enumerate(steps):
            if step.kind == "given":
                self._execute(step.statements, step)
            elif step.kind == "test":
                results[number] = self._test(number, step, hidden=False)
                variables[number] = dict(self.shell.user_ns)
        earlier: Namespace = {}  # A hidden test may use what the one before it defined.
        for number, result in results.items():
            if not result.failure and any(s.hidden for s in steps[number].statements):
                self.shell.adopt(earlier | variables[number])
                rest = self._test(number, steps[number], hidden=True)
                earlier = dict(self.shell.user_ns)
                results[number] = replace(
                    rest,
                    outputs=result.outputs + rest.outputs,
                    public=result.public + rest.public,
                    failed_hidden=bool(rest.failure),
                )
        return results

    def _test(self, number: int, step: Step, hidden: bool) -> Result:
        """Test the answers as they stood at the test's cell, and failing that, at the end."""
        self.seen_hidden |= hidden
        statements = [statement for statement in step.statements if statement.hidden == hidden]
        result = self._test_state(number, statements, step)
        text = "".join(statement.source for statement in step.statements)
        if result.failure and self.answers.could_differ(text, number, END):
            again = self._test_state(END, statements, step)
            return result if again.failure else again
        return result

    def _test_state(self, state: State, statements: list[Statement], step: Step) -> Result:
        self.answers.bind(self.shell.user_ns, state)
        self.student.take_obstacles()
        result = self._execute(statements, step)
        if result.failure and self.answers.limit:
            result = replace(result, failure=Failure.STOPPED, limit=self.answers.limit)
        return replace(result, obstacles=self.student.take_obstacles())

    def _execute(self, statements: list[Statement], step: Step) -> Result:
        error = None
        with self.shell.capturing(ROOM) as outputs:
            for statement in statements:
                if error := self.shell.execute(statement.source, statement is step.statements[-1]):
                    break
        if type(error).__name__ == "CheckerFault":
            raise EngineFault(" ".join(str(error).split()))
        shown: list[Output] = []
        extend(shown, outputs, ROOM)
        public = [] if self.seen_hidden else copy.deepcopy(shown)
        if self.seen_hidden and error:
            # For a hidden case, the checker writes a message that holds nothing of the student's.
            text = getattr(error, "outline", "")
            public = [error_output("Failed", text) if text else outline(statement, "")]
        mistake = getattr(error, "cause", "")
        return Result(
            shown,
            public,
            Failure.UNDEFINED if mistake == "not defined" else failure_in(shown),
            mistake=mistake,
            advice=getattr(error, "advice", ""),
            credit=credit_in(shown),
        )
