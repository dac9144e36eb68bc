"""The one place where what grading found is put into words."""

import math
from collections.abc import Callable, Iterable, Iterator

from mlcourse.engine.job import Limit
from mlcourse.grading.results import Outcome, TestResult
from mlcourse.grading.standing import Standing
from mlcourse.lms.gradefile import Kept, Transfer
from mlcourse.notes import Finding, Note

LIMITS = {
    Limit.TIME: "ran out of time",
    Limit.MEMORY: "used too much memory",
    Limit.DISK: "wrote too much to disk",
    Limit.PROCESSES: "started too many processes",
    Limit.CRASH: "crashed, exited, or returned far too much",
}
KEPT = {
    Kept.EXCUSED: "they are excused",
    Kept.LOCKED: "the grade is locked in the LMS",
    Kept.NOT_ASSIGNED: "the cell says N/A (not assigned to them, or hidden by anonymous grading)",
    Kept.NOT_POINTS: "the cell holds {!r}, which is not a number of points",
}


def number(value: float | None, digits: int = 4) -> str:
    return "" if value is None else f"{round(value, digits) + 0:.10g}"


def counted(count: int | str, noun: str) -> str:
    return f"{count} {noun}{'' if int(count) == 1 else 's'}"


def _late(seconds: str) -> str:
    hours, minutes = divmod(math.ceil(float(seconds) / 60), 60)
    days, hours = divmod(hours, 24)
    amounts = {"d": days, "h": hours, "min": minutes}
    return " ".join(f"{amount} {unit}" for unit, amount in amounts.items() if amount) + " late"


# A text takes the note's details in order, and so does a function.
WORDS: dict[Finding, str | Callable[..., str]] = {
    Finding.LINK: "{} is a link, which could lead outside the submission",
    Finding.TOO_DEEP: "{} lies too many folders deep",
    Finding.UNREADABLE: "{} cannot be read: it is damaged, encrypted or closed to us",
    Finding.OUTSIDE_ZIP: "{} has a path that leads outside the zip",
    Finding.BAD_NAME: "{} has a name that no file can have",
    Finding.NAME_CLASH: "a file and a folder in it have the same name",
    Finding.TOO_MANY_FILES: "it holds more than {} files",
    Finding.TOO_LARGE: "it is {} MB, and the limit is {} MB",
    Finding.NESTED_ZIPS: "it holds zips nested more than {} deep",
    Finding.TOO_MANY_NOTEBOOKS: "it holds more than {} notebooks",
    Finding.EMPTY_FILE: "{} is empty",
    Finding.NESTED_JSON: "{} is nested too deeply to be a notebook",
    Finding.NOT_UTF8: "{} is not a notebook, or was not saved as UTF-8",
    Finding.DAMAGED: "{} is cut off or damaged at line {}",
    Finding.NOT_A_NOTEBOOK: "{} is no notebook",
    Finding.TOO_MANY_CELLS: "{} has more than {} cells",
    Finding.TOO_MUCH_TEXT: "{} has more than {} characters of code and text",
    Finding.OTHER_ASSIGNMENT: "{} is not {}",
    Finding.NO_NOTEBOOK: "it holds no notebook, only {}",
    Finding.NO_FILES: "it is empty",
    Finding.BLANK_BESIDE_DOCUMENT: "the notebook is blank, and {} may hold the work",
    Finding.FILES_LOST: "its files are not in the course folder: grade their download again",
    Finding.GRADER_FAULT: "the grader could not finish: {}",
    Finding.NOT_RUN: "it has not been run with today's tests: run `mlcourse grade`",
    Finding.NOTEBOOK_MISSING: "{}.ipynb was not handed in, and scores 0",
    Finding.ONLY_IN_CHECKPOINT: "the only work is in a checkpoint, {}",
    Finding.OTHER_ANSWERS: "graded {}, but {} has other answers",
    Finding.RENAMED_FUNCTION: "the cell for {} defines no function of that name",
    Finding.RENAMED_VARIABLE: "the cell for {} defines nothing of that name",
    Finding.CODE_BELOW_STUB: "{} has code below raise NotImplementedError",
    Finding.MISSING_MODULE: "it needs {}, which is not installed",
    Finding.SANDBOX_RULE: "it uses {}, which the sandbox does not allow",
    Finding.EDITED_FILE: "it comes with an edited {}, and was graded with ours",
    Finding.FILE_MISSING: "{} was not handed in",
    Finding.NOT_COLLECTED: "it reads {}, which nbgrader's ignore or include leaves out",
    Finding.PASSED_AT_HOME: "the saved output shows a pass for {}, which fails here: "
    "the code was changed since, or a library's version or a file differs",
    Finding.FAULTY_TEST: "the test {} fails on the solution too",
    Finding.TOO_MUCH_CREDIT: "a test of {} gave more points than it has",
    Finding.ENDS_IN_FALSE: "the test {} ends in False, NaN or a negative number, for which "
    "nbgrader's rule gives full marks",
    Finding.UNMARKED: "to be marked in Formgrader or `mlcourse mark`: {}",
    Finding.CHANGED_UNDER_MARK: "the work or its points changed after it was marked or "
    "commented on by hand: {}",
    Finding.ABOVE_POINTS: "marked by hand above its points: {}",
    Finding.OLDER_VERSION: "{} holds other work, which seems older and was not graded; "
    "--replace makes it count",
    Finding.NEWER_IN_LMS: "the grade file lists a later submission ({}): download the work again",
    Finding.DRAFT: "it is a draft that was never submitted",
    Finding.NOT_ON_ROSTER: "not on the roster",
    Finding.NAMESAKE: "several students are called {}, and nothing tells whose work is whose",
    Finding.TWO_SUBMISSIONS: "the submissions {} are both theirs",
    Finding.NO_TIME: "lateness is unknown: no time of submission; give a Moodle --roster, "
    "a timestamp.txt, or the deadline's 'handed_in'",
    Finding.BAD_TIME: "lateness is unknown: {}",
    Finding.STALE_TIME: "lateness is unknown: the grade file has the time of their earlier work; "
    "download it again",
    Finding.LATE_WITHOUT_TIME: "marked late by Canvas, which gives no time, so the penalty is "
    "unknown: put the time into the deadline's 'handed_in'",
    Finding.EXTENSION_GONE: "an earlier grade file gave them more time than the last one does",
    Finding.GRADED_FILE: "graded {}",
    Finding.NOTHING_ATTEMPTED: "no answer was attempted",
    Finding.REJOINED: "joined a function that was split across cells",
    Finding.UNLABELLED: lambda n: f"identified {counted(n, 'cell')} without metadata",
    Finding.RESTORED: lambda n: f"it has no cell for {counted(n, 'answer')} of the current release",
    Finding.RESET: lambda n: f"reset the text or points of {counted(n, 'cell')} to the release",
    Finding.RETYPED: lambda n: f"changed back the type of {counted(n, 'cell')}",
    Finding.DUPLICATED: lambda n: f"found {counted(n, 'cell')} more than once",
    Finding.REORDERED: "put the cells back in order",
    Finding.SYNTAX_ERROR: "{} has a syntax error",
    Finding.STOPPED: lambda part, limit: f"{part or 'a cell'} {LIMITS[Limit[limit]]}",
    Finding.LEFT_OUT: "{} is larger than nbgrader's max_file_size, and was left out",
    Finding.RENAMED_STUDENT: "the download calls them '{}', which cannot name a folder",
    Finding.GROUP_WORK: "group work: {}",
    Finding.LATE: lambda seconds, *_: _late(seconds),
    Finding.LATE_PERCENT: lambda seconds, n: f"{_late(seconds)}, penalty {number(float(n))}%",
    Finding.LATE_POINTS: lambda seconds, n: f"{_late(seconds)}, penalty {number(float(n))} points",
    Finding.MARKED_LATE: "marked late by Canvas, which gives no time",
    Finding.PASSED_OVER: "{} seems to be nobody's work, and was passed over.",
    Finding.EXCLUDED: "{} is in nbgrader's student_id_exclude, and was passed over.",
    Finding.LATER_UPLOAD: "{} has a later upload, which still counts.",
    Finding.UNKNOWN_IN_DEADLINE: "The deadline's time for {} matches no student.",
    Finding.FAILS_ON_SOLUTION: "The test {} fails on your own solution:\n{}",
    Finding.MARKS_LOST: "The gradebook is older than one seen before, and lacks what was "
    "entered by hand since for: {}. Later copies are in {}.",
}
# These tell staff what to do, or name other students.
STAFF_ONLY = {
    Finding.CHANGED_UNDER_MARK, Finding.ABOVE_POINTS, Finding.OLDER_VERSION, Finding.NEWER_IN_LMS,
    Finding.NOT_ON_ROSTER, Finding.NAMESAKE, Finding.TWO_SUBMISSIONS, Finding.NO_TIME,
    Finding.BAD_TIME, Finding.STALE_TIME, Finding.LATE_WITHOUT_TIME, Finding.EXTENSION_GONE,
    Finding.RENAMED_STUDENT, Finding.NOT_RUN, Finding.FILES_LOST,
}  # fmt: skip


def sentence(note: Note) -> str:
    words = WORDS[note.finding]
    return words.format(*note.details) if isinstance(words, str) else words(*note.details)


def refusal(reasons: Iterable[Note]) -> list[str]:
    text = "; ".join(map(sentence, reasons))
    return [f"not graded: {text}"] if text else []


def problems(row: Standing) -> list[str]:
    """Return why a person must look, but for answers that only wait for their mark."""
    return refusal(row.refusal) + list(map(sentence, row.problems))


def accepted(row: Standing) -> list[str]:
    return [f"accepted by {marker}: {sentence(note)}" for note, marker in row.accepted.items()]


def summary(row: Standing, waiting: bool = True) -> str:
    """Return the row's `note`, with or without the answers that wait for a mark."""
    others = map(sentence, [*(row.waiting if waiting else []), *row.remarks])
    return "; ".join(dict.fromkeys([*problems(row), *others, *accepted(row)]))


def status(row: Standing) -> str:
    return "to mark" if row.only_waits else row.status


def who(student: str, name: str) -> str:
    return f"{' '.join(name.split())} ({student})" if name else student


def still_to_mark(assignment: str, count: int) -> str:
    students = counted(count, "student")
    return f"Answers of {students} wait for a mark: run `mlcourse mark {assignment}`."


def for_student(row: Standing) -> list[str]:
    """Return what the student is told of their submission as a whole."""
    reasons = (note for note in row.refusal if note.finding not in STAFF_ONLY)
    notes = (note for note in [*row.problems, *row.remarks] if note.finding not in STAFF_ONLY)
    return refusal(reasons) + list(dict.fromkeys(map(sentence, notes)))


def about_test(title: str, test: TestResult) -> str:
    """Return the mistake behind a failed test, as a sentence for the next lecture."""
    if test.limit:
        return f"The code {LIMITS[test.limit]}."
    if test.outcome is Outcome.UNDEFINED:
        return "A name that the test needs is not defined."
    return test.advice or f"It fails the test '{title}', and no cause is known."


def about_transfer(transfer: Transfer) -> Iterator[str]:
    name = who(transfer.person.id, transfer.person.name)
    if transfer.kept:
        yield f"{name}: left alone, because {KEPT[transfer.kept].format(transfer.held)}."
        return
    if transfer.written < transfer.earned:
        lowered = f"{transfer.earned} lowered to {transfer.written:.2f}"
        yield f"{name}: {lowered}, the most the LMS takes."
    if transfer.replaces:
        yield f"{name}: {transfer.written:.2f} replaces {transfer.held}."
