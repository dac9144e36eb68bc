"""A disposable container without Landlock: another user's rights, and seccomp against the network.

What that user may read and write stays open, so the container must hold nothing else of value.
"""

from pathlib import Path

from mlcourse.sandbox import process, syscalls
from mlcourse.sandbox.rules import Confinement

obstacle = syscalls.obstacle


def confine(rules: Confinement, folder: Path) -> int:
    process.prepare(rules, folder)
    leader = process.lead_group()
    syscalls.CallFilter().load()
    return leader
