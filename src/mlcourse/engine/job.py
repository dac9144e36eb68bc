"""What goes into the engine and what comes out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nbformat import NotebookNode

Output = dict[str, Any]  # In nbformat's form.
NO_SCORE = -1.0  # The credit of a test that ends in False, NaN or a negative number.


class EngineFault(Exception):
    """Something of ours failed. It is never charged to the student."""


class Method(Enum):
    """How a notebook is graded."""

    CHECKER = auto()  # By our checker, outside the sandbox.
    ORDINARY = auto()  # By nbgrader-style tests, beside the student's code.


@dataclass(frozen=True)
class Program:
    """One repaired notebook. Its locked cells have their text as released."""

    name: str  # Without ".ipynb".
    notebook: NotebookNode
    full: Mapping[str, str]  # Each locked cell's text with its hidden tests, by grade id.
    method: Method
    answers: tuple[str, ...] = ()  # The names that the checker's tests reach through proxies.
    shown: frozenset[int] = frozenset()  # Cells that a person will mark: they run, and draw.


class Limit(Enum):
    """Why a student's process had to be ended."""

    TIME = auto()
    MEMORY = auto()
    DISK = auto()
    PROCESSES = auto()
    CRASH = auto()


class Failure(Enum):
    ERROR = auto()
    SYNTAX = auto()
    NOT_ATTEMPTED = auto()  # NotImplementedError, or the checker's NotAttempted.
    UNDEFINED = auto()  # A NameError, or the checker found no such answer.
    STOPPED = auto()  # By a `Limit`.


class Hindrance(Enum):
    MISSING_MODULE = auto()
    SANDBOX = auto()


@dataclass(frozen=True)
class Obstacle:
    """Something that this machine denied the code, and the student's own may well allow."""

    hindrance: Hindrance
    subject: str  # A module, a path, or a phrase such as "the network". It holds nothing hidden.


@dataclass(frozen=True)
class Result:
    """What a cell did. `Result()` is a cell that did not run."""

    outputs: list[Output] = field(default_factory=list)  # For staff.
    public: list[Output] = field(default_factory=list)  # Holds nothing hidden.
    failure: Failure | None = None
    failed_hidden: bool = False  # The visible part passed, and a hidden part failed.
    limit: Limit | None = None
    mistake: str = ""  # The checker's label for what is wrong,
    advice: str = ""  # and its sentence about it.
    credit: float | None = None  # The number that a test ended in.
    obstacles: tuple[Obstacle, ...] = ()  # Met in this cell, or in the calls of this test.


def error_output(name: str, text: str) -> Output:
    return {"output_type": "error", "ename": name, "evalue": text, "traceback": text.splitlines()}
