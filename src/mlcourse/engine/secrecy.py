"""What a student may be told, once their process has seen a hidden test.

Whatever that process says could quote the test, so the student gets none of it. The message for a
visible failure comes from a second run, in a new process and folder, of the notebook as released.
"""

from dataclasses import replace

from mlcourse import code
from mlcourse.engine.job import Failure, Limit, Output, error_output
from mlcourse.engine.orders import Script, Step
from mlcourse.engine.student import PASSED
from mlcourse.engine.trace import Trace

HIDDEN_FAILED = "A hidden test failed."


def stopped(limit: Limit) -> Output:
    return error_output("Stopped", f"Stopped: your code {PASSED[limit]}")


def outline(step: Step, statement: int, limit: Limit | None) -> Output:
    """Return an account of a failure that takes no word from the student's process."""
    if step.hides(statement):
        return error_output("HiddenTest", HIDDEN_FAILED)
    if limit:
        return stopped(limit)
    text = code.numbered_statements(step.source)[statement] if step.size else ""
    return error_output("Failed", f"This ended in an error:\n{text}")


def unexplained(script: Script, traces: list[Trace]) -> list[int]:
    """Return the steps that may have a message for the student, which had to be held back."""
    return [
        number
        for number, (step, trace) in enumerate(zip(script.steps, traces, strict=True))
        if trace.tainted and _may_have_message(step, trace)
    ]


def _may_have_message(step: Step, trace: Trace) -> bool:
    result = trace.result
    if result.failure is None:  # A test that gives part of its points may print why.
        printed = any(output["output_type"] == "stream" for output in result.outputs)
        return printed and result.credit is not None and result.credit < step.points
    if result.failure is Failure.STOPPED:
        return False
    return step.visible_after or not result.failed_hidden


def without_hidden(script: Script) -> Script:
    return replace(script, steps=script.released)


def visible_stops(
    script: Script, stops: dict[tuple[int, int], Limit]
) -> dict[tuple[int, int], Limit]:
    """Return those statements that passed a limit and are also in the notebook as released."""
    return {
        (n, at): limit
        for (n, at), limit in stops.items()
        if n < len(script.steps) and not script.steps[n].hides(at)
    }


def explained(real: Trace, repeated: Trace) -> Trace:
    """Return the real verdict, with the words of the second run if that went the same way."""
    first, second = real.result, repeated.result
    if bool(first.failure) != bool(second.failure):
        return real
    told = replace(
        first,
        public=second.public,
        failed_hidden=False,
        mistake=second.mistake,
        advice=second.advice,
        obstacles=second.obstacles or first.obstacles,
    )
    return replace(real, result=told)
