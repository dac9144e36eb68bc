"""No sandbox: only the limits on time, memory, processes and disk."""

from pathlib import Path

from mlcourse.sandbox import process
from mlcourse.sandbox.rules import Confinement


def obstacle() -> str:
    return ""


def confine(rules: Confinement, folder: Path) -> int:
    process.prepare(rules, folder)
    return process.lead_group()
