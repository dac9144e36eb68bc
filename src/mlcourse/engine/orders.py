"""What the pool sends to a judge."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from mlcourse.files import Files


@dataclass(frozen=True)
class Limits:
    """The settings of the same names, and what the sandbox lets a student read."""

    seconds: float
    total_seconds: float
    memory_mb: int
    processes: int
    disk_mb: int
    output_kb: int
    run_as: str
    confined: bool
    readable: list[str]
    listable: list[str]


@dataclass(frozen=True)
class Statement:
    source: str
    optional: bool = False  # If it fails, the cell goes on.
    hidden: bool = False  # Part of a hidden test, or after one in its cell.


@dataclass(frozen=True)
class Step:
    """One code cell. A "test" is judged outside the sandbox, and a "live test" inside it."""

    kind: Literal["student", "given", "test", "live test"]
    statements: list[Statement]


@dataclass(frozen=True)
class Job:
    """One student's notebooks, to be run in one scratch folder."""

    notebooks: list[list[Step]]
    answers: list[str]  # Those that tests reach through proxies.
    files: Files  # The student's own, laid over the assignment's.
    executable: list[str]
    folder: Path  # The engine's.
    limits: Limits
