"""The trusted process that takes one student's job at a time, and returns its results.

A job is run once with only the statements that its tests need. It is run again with more of them
if what happened casts doubt on that choice, and once more without its hidden tests if that is the
only safe source of a message for the student.
"""

import gc
import os
import sys
from contextlib import closing, suppress
from multiprocessing.connection import Connection

from mlcourse.engine import secrecy
from mlcourse.engine.execution import Execution, Stops
from mlcourse.engine.job import EngineFault, Result
from mlcourse.engine.modules import given_modules, modules_among
from mlcourse.engine.orders import Job, Script
from mlcourse.engine.scratch import Scratch
from mlcourse.engine.shell import Shell
from mlcourse.engine.skipping.needs import Plan
from mlcourse.engine.skipping.plan import Planner
from mlcourse.engine.student import Student
from mlcourse.engine.trace import Trace, by_cell


def serve(connection: Connection) -> None:
    Shell.instance().record()
    gc.set_threshold(100_000)  # The analysis makes many small objects, all of which it keeps.
    with suppress(EOFError, OSError):  # The engine has closed.
        while True:
            job = connection.recv()
            try:
                if (own := str(job.setup.folder / "judge")) not in sys.path:
                    sys.path.insert(0, own)
                os.chdir(own)
                reply: object = _results(job, given_modules() | modules_among(job.files))
            except Exception as error:
                reply = error if isinstance(error, EngineFault) else EngineFault(repr(error))
            connection.send(reply)


def _results(job: Job, modules: dict[str, str]) -> list[dict[int, Result]]:
    last = job.scripts[-1] if job.scripts else None
    planners = [Planner(script, modules, script is last) for script in job.scripts]
    plans = [p.everything() if job.setup.run_everything else p.needed() for p in planners]
    while True:
        stops: list[Stops] = [{} for _ in job.scripts]
        traces = _run(job, job.scripts, plans, stops)
        wider = [
            planner.reconsider(plan, [trace.result for trace in own])
            for planner, plan, own in zip(planners, plans, traces, strict=True)
        ]
        if wider == plans:
            break
        plans = wider

    wanted = [secrecy.unexplained(s, own) for s, own in zip(job.scripts, traces, strict=True)]
    if any(wanted):
        scripts = [secrecy.without_hidden(script) for script in job.scripts]
        plans = [
            Planner(script, modules, not any(wanted[n + 1 :])).repeat(wanted[n], traces[n])
            for n, script in enumerate(scripts)
        ]
        known = [secrecy.visible_stops(s, own) for s, own in zip(job.scripts, stops, strict=True)]
        for own, again, numbers in zip(
            traces, _run(job, scripts, plans, known), wanted, strict=True
        ):
            for number in numbers:
                own[number] = secrecy.explained(own[number], again[number])
    return [by_cell(script, own) for script, own in zip(job.scripts, traces, strict=True)]


def _run(
    job: Job, scripts: list[Script], plans: list[Plan], stops: list[Stops]
) -> list[list[Trace]]:
    """Run the notebooks in a new scratch folder, which may carry a secret from one to the next."""
    traces: list[list[Trace]] = []
    seen_hidden = False
    with closing(Scratch(job)) as scratch:
        for script, plan, known in zip(scripts, plans, stops, strict=True):
            modules = [module for module in job.setup.modules if module in plan.imports]
            with closing(Student(job.setup, script, scratch, modules, not traces)) as student:
                student.seen_hidden = seen_hidden
                traces.append(Execution(student, script, plan, known).to_end())
                seen_hidden = student.seen_hidden
                if student.fault:
                    raise EngineFault(student.fault)
                if student.out_of_time:
                    limit = job.setup.limits.total_seconds
                    raise EngineFault(f"the notebook needs more than {limit:g} s in all")
    return traces
