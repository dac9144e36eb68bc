"""What a confined process is allowed."""

import os
from dataclasses import dataclass, field
from enum import Enum


class Way(Enum):
    """A way to confine. The value names its module."""

    LANDLOCK = "landlock"
    NAMESPACES = "namespaces"
    SEATBELT = "seatbelt"
    OTHER_USER = "other_user"
    UNCONFINED = "unconfined"


@dataclass(frozen=True)
class View:
    """The part of the file system that confined code can read."""

    readable: tuple[str, ...]  # Files and whole folders, with no link in their paths.
    listable: tuple[str, ...]  # Folders in which only the names can be read.
    # Those on the usual way to a readable path, such as /bin to /usr/bin.
    links: dict[str, str] = field(hash=False)


@dataclass(frozen=True)
class Confinement:
    way: Way
    view: View
    run_as: str
    memory_mb: int
    disk_mb: int
    cpu_seconds: int


def semaphore_prefix() -> str:
    """Return how the names of the confined process's own semaphores start."""
    return f"/mp{os.getpid()}"
