"""One run of one notebook: its cells in the sandbox, in order, then the tests that stay outside."""

import copy
from dataclasses import replace
from typing import Any

from mlcourse import code
from mlcourse.engine import secrecy
from mlcourse.engine.examiner import END, Examiner
from mlcourse.engine.job import Failure, Limit, Method, Output, Result
from mlcourse.engine.orders import Order, Rendering, Role, Script, Step
from mlcourse.engine.outputs import extend
from mlcourse.engine.skipping.needs import Plan
from mlcourse.engine.student import Stopped, Student
from mlcourse.engine.trace import Trace

CELLS_OF_OUTPUT = 20  # A notebook may show as much as this many full cells.
Stops = dict[tuple[int, int], Limit]  # The statements that passed a limit, by step and number.


class Execution:
    def __init__(self, student: Student, script: Script, plan: Plan, stops: Stops) -> None:
        """The statements in `stops` are not tried again, and new ones are added to it."""
        self._student, self._script, self._plan, self._stops = student, script, plan, stops
        self._cell_room = student.limits.output_kb * 1000
        self._room = CELLS_OF_OUTPUT * self._cell_room
        self._seed = 0  # The latest.
        self._too_early: list[Order] = []  # Failed for want of a name that may come later.

    def to_end(self) -> list[Trace]:
        steps, traces = self._script.steps, {}
        for number, step in enumerate(steps):
            if step.role is Role.OUTSIDE_TEST:
                self._student.save_variables(
                    number, code.words(step.source) & {*self._script.answers}
                )
            elif self._plan.chosen[number]:
                traces[number] = self._run_step(number, step)
            else:
                self._student.seen_hidden |= step.secret
                self._student.pass_over(step.source)
                traces[number] = Trace()
        if len(traces) < len(steps):
            self._save_final_state()
            traces |= Examiner(self._student, self._script).examine()
        return [traces[number] for number in range(len(steps))]

    def _run_step(self, number: int, step: Step) -> Trace:
        self._student.seen_hidden |= step.secret
        drawing = Rendering.PICTURE if step.shown else self._plan.drawing[number]
        explains = step.role is not Role.STUDENT
        order = Order(step.source, self._plan.chosen[number], step.optional, drawing, explains)
        if self._seed < min(number, self._plan.seeded):  # Perhaps that of a step passed over.
            self._seed = min(number, self._plan.seeded)
            order = replace(order, seed=self._seed)
        reply, stops = self._run_within_limits(number, order)
        if self._script.method is Method.CHECKER:
            self._student.return_to_own_folder()

        outputs: list[Output] = []
        room = min(self._cell_room, self._room)
        self._room -= room - max(0, extend(outputs, reply.get("outputs"), room))
        outputs += [secrecy.stopped(limit) for limit in stops.values()]
        failures = _failures(reply.get("failures"), step) | dict.fromkeys(stops, Failure.STOPPED)
        early = [at for at, failure in failures.items() if failure is Failure.UNDEFINED]
        if retry := step.optional.intersection(early):
            self._too_early.append(replace(order, chosen=retry, drawing=Rendering.NOTHING))

        at = min(failures, default=None)
        limit = next(iter(stops.values()), None)
        public = [] if self._student.seen_hidden else copy.deepcopy(outputs)
        if self._student.seen_hidden and at is not None:
            public = [secrecy.outline(step, at, stops.get(at))]
        credit = reply.get("credit")
        result = Result(
            outputs,
            public,
            failure=None if at is None else failures[at],
            failed_hidden=at is not None and step.hides(at),
            limit=limit,
            credit=credit if step.is_test and type(credit) is float and at is None else None,
            obstacles=self._student.take_obstacles(),
        )
        return Trace(result, at, self._student.seen_hidden)

    def _run_within_limits(self, number: int, order: Order) -> tuple[dict, dict[int, Limit]]:
        """Return the cell's account of itself, and the statements that had to be left out."""
        # An ordinary notebook is interrupted, as by nbgrader. Otherwise the statement is undone.
        gentle = self._script.method is Method.ORDINARY
        while True:
            stops = {at: limit for (n, at), limit in self._stops.items() if n == number}
            end = min(stops.keys() - order.optional, default=None)
            kept = {at for at in order.chosen - stops.keys() if end is None or at < end}
            try:
                if not kept:
                    self._student.pass_over(order.source)
                    return {}, stops
                reply = self._student.run_cell(replace(order, chosen=frozenset(kept)), gentle)
                return reply if isinstance(reply, dict) else {}, stops
            except Stopped as stop:
                at = min(kept) if stop.statement is None else stop.statement
                self._stops[number, at] = stop.limit
                if stop.alive or self._student.out_of_time:
                    return {}, stops | {at: stop.limit}

    def _save_final_state(self) -> None:
        """Keep the variables as they might be for a student who ran the cells in another order."""
        self._student.restore_shadowed_names()
        for number, order in enumerate(self._too_early, len(self._script.steps)):
            self._run_within_limits(number, order)
        self._student.restore_shadowed_names()
        self._student.save_variables(END)


def _failures(claimed: Any, step: Step) -> dict[int, Failure]:
    """Return the first failure of each statement, from an untrusted list."""
    failures: dict[int, Failure] = {}
    for claim in claimed if isinstance(claimed, list) else []:
        match claim:
            case [int(at), str(name)] if 0 <= at < step.size and name != Failure.STOPPED.name:
                failures.setdefault(at, Failure.__members__.get(name, Failure.ERROR))
            case _:
                failures.setdefault(0, Failure.ERROR)
    return failures
