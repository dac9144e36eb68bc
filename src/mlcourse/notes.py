"""What grading finds out about a submission. `reporting.sentences` puts each into words."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum, auto


class Finding(StrEnum):
    # Why files cannot be taken in, or a notebook cannot be graded.
    LINK = auto()
    TOO_DEEP = auto()
    UNREADABLE = auto()
    OUTSIDE_ZIP = auto()
    BAD_NAME = auto()
    NAME_CLASH = auto()
    TOO_MANY_FILES = auto()
    TOO_LARGE = auto()
    NESTED_ZIPS = auto()
    TOO_MANY_NOTEBOOKS = auto()
    EMPTY_FILE = auto()
    NESTED_JSON = auto()
    NOT_UTF8 = auto()
    DAMAGED = auto()
    NOT_A_NOTEBOOK = auto()
    TOO_MANY_CELLS = auto()
    TOO_MUCH_TEXT = auto()
    OTHER_ASSIGNMENT = auto()
    NO_NOTEBOOK = auto()
    NO_FILES = auto()
    BLANK_BESIDE_DOCUMENT = auto()
    FILES_LOST = auto()
    GRADER_FAULT = auto()
    NOT_RUN = auto()

    # Why a person must look at the work.
    NOTEBOOK_MISSING = auto()
    ONLY_IN_CHECKPOINT = auto()
    OTHER_ANSWERS = auto()
    RENAMED_FUNCTION = auto()
    RENAMED_VARIABLE = auto()
    CODE_BELOW_STUB = auto()
    MISSING_MODULE = auto()
    SANDBOX_RULE = auto()
    EDITED_FILE = auto()
    FILE_MISSING = auto()
    NOT_COLLECTED = auto()
    PASSED_AT_HOME = auto()
    FAULTY_TEST = auto()
    TOO_MUCH_CREDIT = auto()
    ENDS_IN_FALSE = auto()
    UNMARKED = auto()
    CHANGED_UNDER_MARK = auto()
    ABOVE_POINTS = auto()

    # Why a person must look at who handed it in, or when.
    OLDER_VERSION = auto()
    NEWER_IN_LMS = auto()
    DRAFT = auto()
    NOT_ON_ROSTER = auto()
    NAMESAKE = auto()
    TWO_SUBMISSIONS = auto()
    NO_TIME = auto()
    BAD_TIME = auto()
    STALE_TIME = auto()
    LATE_WITHOUT_TIME = auto()
    EXTENSION_GONE = auto()

    # What is only worth knowing.
    GRADED_FILE = auto()
    NOTHING_ATTEMPTED = auto()
    REJOINED = auto()
    UNLABELLED = auto()
    RESTORED = auto()
    RESET = auto()
    RETYPED = auto()
    DUPLICATED = auto()
    REORDERED = auto()
    SYNTAX_ERROR = auto()
    STOPPED = auto()
    LEFT_OUT = auto()
    RENAMED_STUDENT = auto()
    GROUP_WORK = auto()
    LATE = auto()
    LATE_PERCENT = auto()
    LATE_POINTS = auto()
    MARKED_LATE = auto()

    # About a whole run.
    PASSED_OVER = auto()
    EXCLUDED = auto()
    LATER_UPLOAD = auto()
    UNKNOWN_IN_DEADLINE = auto()
    FAILS_ON_SOLUTION = auto()
    MARKS_LOST = auto()


@dataclass(frozen=True)
class Note:
    finding: Finding
    details: tuple[str, ...] = ()  # File names, parts and numbers, in its sentence's order.
    cells: tuple[str, ...] = ()  # If any: once all these are marked by hand, it is settled.


def note(finding: Finding, *details: object, cells: Iterable[str] = ()) -> Note:
    return Note(finding, tuple(map(as_text, details)), tuple(cells))


def as_text(value: object) -> str:
    """Return the value as text that can be stored. A file's name may hold bytes that are none."""
    return str(value).encode(errors="replace").decode()


class Ungradable(Exception):
    """One student's work cannot be graded, for these reasons. The batch goes on."""

    def __init__(self, *reasons: Note) -> None:
        super().__init__(*reasons)
        self.reasons = reasons
