"""Where a student stands on one task."""

from dataclasses import dataclass
from enum import Enum, auto

from .calling import Namespace
from .evidence import Evidence
from .exceptions.stubs import LEFTOVER
from .specs import TaskSpec
from .trial import Attempt
from .unanswered import mishaps, unreadable_cell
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
    evidence = Evidence(attempt)
    first = evidence.cases[0] if attempt.is_defined and evidence.cases else None
    raised = evidence.trial(first).raised if first else None
    if not attempt.is_defined or (first and evidence.is_stub(first)):
        if raised and raised.inside in task.builds_on:
            return Progress(Stage.NOT_STARTED, f"waiting for {raised.inside}")
        if mishap := next(mishaps(task, namespace), None):
            return Progress(Stage.FAILS, mishap.name)
        return Progress(Stage.NOT_STARTED, "not attempted")
    if mishap := next(unreadable_cell(task, namespace), None):
        return Progress(Stage.FAILS, mishap.name)
    if first and raised and evidence.trial(first).explanation.name == LEFTOVER:
        return Progress(Stage.FAILS, f"`raise NotImplementedError` is left in {raised.inside}")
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
