"""Tell the instructor what happened while a student's code ran, where it bears on the score."""

import re
from collections.abc import Container

from mlcourse import code
from mlcourse.grading.assignment import Assignment
from mlcourse.grading.records import Record

SYNTAX_ERROR = re.compile(r"^(Syntax|Indentation|Tab)Error", re.MULTILINE)
# The stub's last line, and then more code at the same depth.
CODE_BELOW_STUB = re.compile(
    r"^([ \t]+)raise NotImplementedError.*\n(?:[ \t]*(?:#.*)?\n)*\1[^\s#]", re.MULTILINE
)
MISSING_MODULE = re.compile(r"No module named '([\w.]{1,60})'")


def remark_on(record: Record, assignment: Assignment) -> None:
    failed = {entry.part for entry in record.entries if entry.lost}
    undefined = {entry.part for entry in record.entries if entry.cause == "not defined"}
    for entry in record.entries:
        if "Stopped: your code" in entry.public + entry.private:
            record.notes.append(f"{entry.part if entry.kind == 'test' else 'a cell'} {entry.cause}")
        if entry.part not in failed:
            continue
        as_released = any(entry.source in template.sources for template in assignment.templates)
        if module := MISSING_MODULE.search(entry.public):
            record.attention.append(f"{entry.part} imports {module[1]}, which is not installed")
            record.graded_with = ""  # It may be by the next run.
        elif entry.kind == "code" and SYNTAX_ERROR.search(entry.public):
            record.notes.append(f"{entry.part} has a syntax error")
        elif entry.kind == "code" and entry.part in undefined and code.functions(entry.source):
            record.attention.append(f"the cell for {entry.part} defines no function of that name")
        elif not as_released and CODE_BELOW_STUB.search(entry.source):
            record.attention.append(f"{entry.part} has code below raise NotImplementedError")
    record.notes, record.attention = (
        [*dict.fromkeys(record.notes)],
        [*dict.fromkeys(record.attention)],
    )


def excuse_faulty_tests(record: Record, faulty: Container[tuple[str, str]]) -> None:
    """Leave unscored, for a person to settle, each failure of a test that is itself at fault."""
    for entry in record.entries:
        if entry.lost and (entry.notebook, entry.cell) in faulty:
            entry.score, entry.cause, record.graded_with = None, "faulty test", ""
            record.attention.append(f"the test {entry.cell} fails on the solution too")
