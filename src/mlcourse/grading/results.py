"""What running one version of a student's work gave. It is a cache, and no mark is part of it."""

from dataclasses import dataclass, field
from enum import StrEnum, auto

from mlcourse.engine.job import Limit, Output
from mlcourse.gradebook.ledger import Basis
from mlcourse.notes import Note


class Outcome(StrEnum):
    PASSED = auto()
    FAILED = auto()
    NOT_ATTEMPTED = auto()
    UNDEFINED = auto()
    STOPPED = auto()  # By a Limit.
    OUR_MACHINE = auto()  # A missing module, a refusal of the sandbox, another version.
    FAULTY_TEST = auto()  # It fails on the instructor's answer too.


@dataclass(frozen=True)
class TestResult:
    outcome: Outcome
    score: float | None  # None if a person must decide.
    limit: Limit | None = None
    mistake: str = ""  # The checker's label for what is wrong,
    advice: str = ""  # and its sentence about it.
    for_student: str = ""
    for_staff: str = ""  # Where that says more.


@dataclass(frozen=True)
class Passage:
    """An answer cell, or a cell that the student added."""

    part: str  # "" if it belongs to none.
    is_code: bool
    source: str
    is_attempt: bool  # Whether the student wrote any of it.
    error: str = ""
    pictures: dict[str, str] = field(default_factory=dict)  # Data URLs, by how the text names them.
    outputs: list[Output] = field(default_factory=list)  # Only of cells that a person marks,
    staff_outputs: list[Output] = field(default_factory=list)  # and where staff may see more.


@dataclass(frozen=True)
class Examination:
    tests: dict[str, TestResult] = field(default_factory=dict)  # By cell.
    blank: tuple[str, ...] = ()  # Cells for marking by hand in which there is nothing to mark.
    passages: tuple[Passage, ...] = ()
    answers: dict[str, str] = field(default_factory=dict)  # By part: alike for identical answers.
    bases: dict[str, Basis] = field(default_factory=dict)  # By part.
    files: tuple[str, ...] = ()  # The notebooks that were graded.
    refusal: tuple[Note, ...] = ()  # Why none could be.
    problems: tuple[Note, ...] = ()
    remarks: tuple[Note, ...] = ()
    provisional: bool = False  # Our side may be at fault, so the next `grade` runs it again.

    def automatic_score(self, key: str) -> float | None:
        if key in self.tests:
            return self.tests[key].score
        return 0 if key in self.blank else None
