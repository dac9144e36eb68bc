"""What goes into the engine and what comes out."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

Output = dict[str, Any]  # In nbformat's form.


class EngineFault(Exception):
    """Something of ours failed. It is never charged to the student."""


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
    functions: list[str]  # Those that tests reach through proxies.
    files: dict[str, bytes]  # The student's own, laid over the assignment's.
    folder: Path  # The engine's.
    limits: Limits


@dataclass
class Result:
    """What a step did: `outputs` for staff, and `public`, which holds nothing hidden."""

    outputs: list[Output] = field(default_factory=list)
    public: list[Output] = field(default_factory=list)
    cause: str = ""  # The name of the mistake, if the checker recognised one.
    stopped: str = ""  # The limit that the step ran into, if any.

    @property
    def failed(self) -> bool:
        return has_error(self.outputs)


def has_error(outputs: list[Output]) -> bool:
    return any(output["output_type"] == "error" for output in outputs)


def error_output(name: str, text: str) -> Output:
    return {"output_type": "error", "ename": name, "evalue": text, "traceback": text.splitlines()}
