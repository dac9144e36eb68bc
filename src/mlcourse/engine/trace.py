"""What a step did, as the judge keeps it until the results leave the engine."""

from dataclasses import dataclass, field, replace

from mlcourse.engine.job import Result
from mlcourse.engine.orders import Script


@dataclass(frozen=True)
class Trace:
    result: Result = field(default_factory=Result)
    failed_at: int | None = None  # The first statement to fail.
    tainted: bool = False  # The student's process had seen something hidden.


def by_cell(script: Script, traces: list[Trace]) -> dict[int, Result]:
    """Return the results by position, with the pieces of a broken cell put together again."""
    results: dict[int, Result] = {}
    for step, trace in zip(script.steps, traces, strict=True):
        result = trace.result
        if earlier := results.get(step.position):
            result = replace(
                earlier if earlier.failure else result,
                outputs=earlier.outputs + result.outputs,
                public=earlier.public + result.public,
                obstacles=earlier.obstacles + result.obstacles,
            )
        results[step.position] = result
    return results
