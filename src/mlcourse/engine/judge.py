"""The trusted process that runs one student's job at a time, and reaches the verdicts.

It sends the notebook's cells to the sandbox in order. Then it runs the test cells itself, with
the student's functions as proxies: all visible tests first, and only then the hidden ones. What
the student's process says after it has seen anything hidden is never public.
"""

import copy
import os
import re
import sys
import tempfile
from contextlib import closing, suppress
from multiprocessing.connection import Connection
from pathlib import Path

from mlcourse.engine.examiner import END, Examiner
from mlcourse.engine.job import EngineFault, Output, Result, error_output
from mlcourse.engine.orders import Job, Statement, Step
from mlcourse.engine.outputs import credit_in, extend, failure_in, outline
from mlcourse.engine.student import Stopped, Student, fill_scratch

CELLS_OF_OUTPUT = 20  # A notebook may show as much as this many full cells.
HARMLESS = re.compile(r"def |import |from ")  # Statements after which limits need no extra look.


def serve(connection: Connection, host: str) -> None:
    with suppress(EOFError, OSError):  # The run has ended.
        while True:
            job = connection.recv()
            try:
                reply: list[list[Result]] | EngineFault = _run_job(job, host)
            except Exception as error:
                reply = error if isinstance(error, EngineFault) else EngineFault(repr(error))
            connection.send(reply)


def _run_job(job: Job, host: str) -> list[list[Result]]:
    if (own := str(job.folder / "judge")) not in sys.path:
        sys.path.insert(0, own)
    os.chdir(own)
    results, seen_hidden = [], False  # The scratch folder could carry it to the next notebook.
    with tempfile.TemporaryDirectory(dir=job.folder, ignore_cleanup_errors=True) as folder:
        fill_scratch(job, Path(folder))
        for steps in job.notebooks:
            with closing(Student(host, job, Path(folder))) as student:
                results.append(_Notebook(student, seen_hidden).run(steps))
                seen_hidden |= any(s.hidden for step in steps for s in step.statements)
                if student.fault:
                    raise EngineFault(student.fault)
                if student.out_of_time:
                    limit = job.limits.total_seconds
                    raise EngineFault(f"the notebook needs more than {limit:g} s in all")
    return results


class _Notebook:
    def __init__(self, student: Student, seen_hidden: bool) -> None:
        self.student = student
        self.cell_room = student.job.limits.output_kb * 1000
        self.room = CELLS_OF_OUTPUT * self.cell_room
        self.seen_hidden = seen_hidden
        self.too_early: list[Statement] = []  # Failed for want of a name that may come later.

    def run(self, steps: list[Step]) -> list[Result]:
        results = {}
        for number, step in enumerate(steps):
            if step.kind == "test":
                with suppress(Stopped):
                    self.student.ask("save", number)
            else:
                results[number] = self._run_in_sandbox(step)
        if len(results) < len(steps):
            self._save_final_state()
            results |= Examiner(self.student, self.seen_hidden).examine(steps)
        return [results[number] for number in range(len(steps))]

    def _run_in_sandbox(self, step: Step) -> Result:
        outputs: list[Output] = []
        public: list[Output] = []
        room, limit, failed_hidden = min(self.cell_room, self.room), None, False
        self.room -= room
        for statement in step.statements:
            self.seen_hidden |= statement.hidden
            known = len(outputs)
            try:
                reply = self.student.ask(
                    "run",
                    statement.source,
                    statement is step.statements[-1],
                    step.kind == "student",
                    inspect=not HARMLESS.match(statement.source),
                )
            except Stopped as stop:
                limit = stop.limit
                reply = [error_output("Stopped", f"Stopped: your code {stop}")]
            room = extend(outputs, reply, room)
            failed = failure_in(outputs[known:])
            if not self.seen_hidden:
                public = copy.deepcopy(outputs)
            elif failed:
                public.append(outline(statement, outputs[-1]["ename"]))
            if failed and not statement.optional:
                failed_hidden = statement.hidden
                break
            if failed and outputs[-1]["ename"] == "NameError":
                self.too_early.append(statement)
        self.room += max(room, 0)
        return Result(
            outputs,
            public,
            failure_in(outputs),
            failed_hidden,
            limit,
            credit=credit_in(outputs),
            obstacles=self.student.take_obstacles(),
        )

    def _save_final_state(self) -> None:
        """Keep the variables as they might be for a student who ran the cells in another order."""
        retries: list[tuple] = [
            ("run", statement.source, False, True) for statement in self.too_early
        ]
        for request in [("tidy",), *retries, ("tidy",), ("save", END)]:
            with suppress(Stopped):
                self.student.ask(*request)
