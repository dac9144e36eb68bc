"""Run a notebook's test cells outside the sandbox, against proxies of the student's functions."""

import copy
from contextlib import suppress

from mlcourse.checker.calling import Namespace
from mlcourse.engine.job import EngineFault, Result, Statement, Step, error_output
from mlcourse.engine.outputs import extend, outline
from mlcourse.engine.proxy import Proxy
from mlcourse.engine.shell import Shell
from mlcourse.engine.student import Stopped, Student

END = "end"  # The state after the last cell. The others go by the number of their test's step.
ROOM = 20_000


class Examiner:
    def __init__(self, student: Student, seen_hidden: bool) -> None:
        self.student, self.seen_hidden = student, seen_hidden
        self.shell = Shell.instance()
        self.proxies = {name: Proxy(student, name) for name in student.job.functions}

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
            if not result.failed and any(s.hidden for s in steps[number].statements):
                self.shell.adopt(earlier | variables[number])
                rest = self._test(number, steps[number], hidden=True)
                earlier = dict(self.shell.user_ns)
                result.outputs += rest.outputs
                result.public += rest.public
                result.cause, result.stopped = rest.cause, rest.stopped
        return results

    def _test(self, number: int, step: Step, hidden: bool) -> Result:
        """Test the answers as they stood at the test's cell, and failing that, at the end."""
        self.seen_hidden |= hidden
        statements = [statement for statement in step.statements if statement.hidden == hidden]
        result = self._test_state(number, statements, step)
        text = "".join(statement.source for statement in step.statements)
        tested = [name for name in self.proxies if name in text] or list(self.proxies)
        with suppress(Stopped):
            if result.failed and self.student.ask("differs", number, END, tested):
                again = self._test_state(END, statements, step)
                return result if again.failed else again
        return result

    def _test_state(self, state: int | str, statements: list[Statement], step: Step) -> Result:
        # Asking twice lets a fresh process answer, if the last test left this one past a limit.
        for _ in range(2):
            with suppress(Stopped):
                defined = self.student.ask("restore", state, list(self.proxies), inspect=True)
                break
        else:
            raise EngineFault("the notebook's cells cannot be run to their end within the limits")
        for name, proxy in self.proxies.items():
            proxy.stopped = ""
            self.shell.user_ns.pop(name, None)
            if isinstance(defined, list) and name in defined:
                self.shell.user_ns[name] = proxy
        result = self._execute(statements, step)
        if result.failed:
            result.stopped = max((proxy.stopped for proxy in self.proxies.values()), default="")
        return result

    def _execute(self, statements: list[Statement], step: Step) -> Result:
        result, error = Result(), None
        with self.shell.capturing(ROOM) as outputs:
            for statement in statements:
                if error := self.shell.execute(statement.source, statement is step.statements[-1]):
                    break
        if type(error).__name__ == "CheckerFault":
            raise EngineFault(" ".join(str(error).split()))
        extend(result.outputs, outputs, ROOM)
        result.cause = getattr(error, "cause", "")
        if not self.seen_hidden:
            result.public = copy.deepcopy(result.outputs)
        elif error:
            # For a hidden case, the checker writes a message that holds nothing of the student's.
            text = getattr(error, "outline", "")
            result.public = [error_output("Failed", text) if text else outline(statement, "")]
        return result
