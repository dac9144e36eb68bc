"""Confines the process that runs a student's code.

Each `Way` is a module with two functions: `obstacle()` says why this machine cannot confine that
way, and `confine(rules, folder)` confines the calling process for good. Before the first student,
`probe` tests the way that was chosen.
"""

import importlib
import sys
from pathlib import Path
from types import ModuleType

from mlcourse.errors import UsageError
from mlcourse.sandbox.rules import Confinement, Way
from mlcourse.settings import Grading

WAYS = {"linux": [Way.LANDLOCK, Way.NAMESPACES], "darwin": [Way.SEATBELT]}  # The best first.
NOT_ON_WINDOWS = (
    "Grading does not run on Windows itself. Install WSL 2 (`wsl --install`), and install and run "
    "mlcourse there. Commands that run no student's code work here."
)


def obstacle() -> str:
    """Return why this machine cannot confine a process, or "" if it can."""
    reasons = []
    for way in WAYS.get(sys.platform, []):
        if not (reason := _module(way).obstacle()):
            return ""
        reasons.append(reason)
    return ", and ".join(dict.fromkeys(reasons)) or "the sandbox needs Linux or macOS"


def require_sandbox(settings: Grading) -> Way:
    """Return the way in which students' code will be confined, or raise `UsageError`."""
    if sys.platform == "win32":
        raise UsageError(NOT_ON_WINDOWS)
    if settings.unconfined and not settings.run_as:
        return Way.UNCONFINED
    if settings.unconfined:
        if reason := _module(Way.OTHER_USER).obstacle():
            raise UsageError(f"Students' code cannot be run as {settings.run_as}: {reason}.")
        return Way.OTHER_USER
    if reason := obstacle():
        raise UsageError(
            f"Students' code cannot be confined here: {reason}. Grade on a machine that can, "
            "or pass --unconfined to run their code with all your own rights."
        )
    return next(way for way in WAYS[sys.platform] if not _module(way).obstacle())


def load(rules: Confinement) -> None:
    """Prepare what `confine` needs, so that forked processes do not each have to."""
    module = _module(rules.way)
    module.obstacle()
    if rules.way is Way.LANDLOCK:
        module.reading_rules(rules.view)


def confine(rules: Confinement, folder: Path) -> int:
    """Confine the caller, which may then write only in `folder`.

    It may go on in a child process. Either way it leads a new process group, and its id as seen
    from outside is returned.
    """
    return _module(rules.way).confine(rules, folder)


def _module(way: Way) -> ModuleType:
    return importlib.import_module(f"{__name__}.{way.value}")
