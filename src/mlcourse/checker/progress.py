"""Where a student stands on one task."""

from dataclasses import dataclass
from enum import Enum, auto

from .calling import Namespace
from .diagnose import Evidence
from .specs import TaskSpec
from .trial import Attempt
from .verdict import first_failure


class Stage(Enum):
    NOT_STARTED = auto()
    FAILS = auto()
    ANSWERED = auto()  # The verdict is withheld until grading.
    PASSES = auto()


@dataclass(frozen=True)
class Progress:
    stage: Stage
    remark: str

    @property
    def passes(self) -> bool:
        return self.stage is Stage.PASSES

    @property
    def mark(self) -> str:
        return {Stage.PASSES: "✓", Stage.FAILS: "✗"}.get(self.stage, "·")


def progress_of(task: TaskSpec, namespace: Namespace) -> Progress:
    attempt = Attempt(task, namespace)
    if not attempt.is_defined:
        return Progress(Stage.NOT_STARTED, "not attempted")
    evidence = Evidence(attempt)
    raised = evidence.trial(evidence.cases[0]).raised if evidence.cases else None
    if raised and raised.kind == "NotImplementedError":
        waiting = raised.inside in task.builds_on
        return Progress(
            Stage.NOT_STARTED, f"waiting for {raised.inside}" if waiting else "not attempted"
        )
    if used := attempt.forbidden():
        return Progress(Stage.FAILS, f"uses {', '.join(used)}, which the problem rules out")
    failing = [prop.name for prop in task.graded if first_failure(evidence, prop, prop.cases)]
    if not failing and task.withhold:
        return Progress(Stage.ANSWERED, "answered; you learn whether it is right after grading")
    if not failing:
        return Progress(Stage.PASSES, "passes")
    count = len(task.graded)
    return Progress(
        Stage.FAILS, f"{count - len(failing)} of {count} checks pass; next: {failing[0]}"
    )
