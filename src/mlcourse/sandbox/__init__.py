"""Confines the process that runs a student's code."""

from mlcourse.errors import UsageError
from mlcourse.sandbox.landlock import confine, obstacle
from mlcourse.settings import Grading

__all__ = ["confine", "obstacle", "require_sandbox"]


def require_sandbox(settings: Grading) -> None:
    if not settings.unconfined and (reason := obstacle()):
        raise UsageError(
            f"Students' code cannot be confined here: {reason}. Grade on a machine that can, "
            "or pass --unconfined to run their code with all your own rights."
        )
