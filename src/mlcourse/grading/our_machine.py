"""Find the points that may have been lost to our machine, and not to the student's work."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from nbformat import NotebookNode

from mlcourse import code
from mlcourse.assignment.template import Assignment
from mlcourse.engine.job import Failure, Hindrance, Method, Obstacle
from mlcourse.files import Files
from mlcourse.grading.knock_on import made_by, mentions, spread
from mlcourse.grading.telltales import is_misspelt, telltales
from mlcourse.grading.work import Run, error_text
from mlcourse.notebooks import CHECK_CALL, grade_id, is_test
from mlcourse.notes import Finding, Note, note
from mlcourse.repair.match import squeezed
from mlcourse.repair.reading import Cell

FINDINGS = {
    Hindrance.MISSING_MODULE: Finding.MISSING_MODULE,
    Hindrance.SANDBOX: Finding.SANDBOX_RULE,
}
GENERATED = re.compile(r"checker\.pyz|README\.md|\w+_checks\.\w+")  # They change with each build.
EVERYTHING = "*"


@dataclass(frozen=True)
class Suspect:
    """Something that differs between the student's machine and ours."""

    finding: Finding
    subject: str
    spoilt: frozenset[str] = frozenset()  # Names and files that are not what the student had.
    tests: frozenset[str] = frozenset()  # Those that met it directly.


def file_suspects(
    assignment: Assignment, beside: Files, left_out: Collection[str]
) -> list[Suspect]:
    """Return the files that are not here what they were for the student."""
    edited = [
        name
        for name in beside.keys() & assignment.given.keys()
        if not GENERATED.fullmatch(name) and not name.endswith(".ipynb")
        if beside[name].splitlines() != assignment.given[name].splitlines()
    ]
    files = [(Finding.EDITED_FILE, name) for name in sorted(edited)]
    files += [(Finding.FILE_MISSING, name) for name in assignment.editable if name not in beside]
    files += [(Finding.LEFT_OUT, name) for name in left_out]
    modules = {n: text for n, text in (beside | assignment.given).items() if n.endswith(".py")}
    suspects = []
    for finding, name in files:
        path = PurePosixPath(name)
        users = [n for n, text in modules.items() if path.stem.encode(errors="replace") in text]
        stems = (PurePosixPath(n).stem for n in [name, *users] if not GENERATED.fullmatch(n))
        suspects.append(Suspect(finding, name, frozenset({path.name, path.parts[0], *stems})))
    return suspects


def blame_our_machine(
    run: Run, lost: Collection[str], suspects: list[Suspect], files: Collection[str]
) -> Iterator[Note]:
    """Yield a problem for each suspect that lost tests depend on. The run had those `files`."""
    template = run.rebuilt.template
    tests = [(s, r) for s, _, r in run if is_test(s.cell) and template.key(s.cell) in lost]
    if not tests:
        return
    explained: set[str] = set()
    sources = [slot.cell.source for slot, _, _ in run if slot.cell.cell_type == "code"]
    for suspect in [*_obstacles(run), *_told_by_errors(run, files), *suspects]:
        spoilt = spread(sources, suspect.spoilt)
        cells = [
            template.key(slot.cell)
            for slot, result in tests
            if result.failure is not Failure.NOT_ATTEMPTED
            if template.key(slot.cell) in suspect.tests
            or EVERYTHING in spoilt
            or spoilt & mentions(_test_text(run, slot.cell))
        ]
        if cells and not (suspect.finding is Finding.PASSED_AT_HOME and explained >= set(cells)):
            explained.update(cells)
            yield note(suspect.finding, suspect.subject, cells=cells)

    # Saved output can be forged, so it only ever asks for a person.
    passed_at_home = [
        template.key(slot.cell)
        for slot, result in tests
        if result.failure and not result.failed_hidden and template.key(slot.cell) not in explained
        if (theirs := slot.handed_in) and squeezed(theirs.source) == squeezed(slot.cell.source)
        if theirs.printed is not None
        and ("✓" in theirs.printed or not CHECK_CALL.search(theirs.source))
    ]
    if passed_at_home:
        names = ", ".join(key.partition("/")[2] for key in passed_at_home)
        yield note(Finding.PASSED_AT_HOME, names, cells=passed_at_home)


def _obstacles(run: Run) -> Iterator[Suspect]:
    spoilt: dict[Obstacle, set[str]] = defaultdict(set)
    met: dict[Obstacle, set[str]] = defaultdict(set)
    for slot, _, result in run:
        for obstacle in result.obstacles:
            if obstacle.hindrance is Hindrance.MISSING_MODULE and is_misspelt(obstacle.subject):
                continue
            spoilt[obstacle] |= _spoilt_by(obstacle, slot.cell.source, run.rebuilt.template.method)
            met[obstacle].add(run.rebuilt.template.key(slot.cell))
    for obstacle, names in spoilt.items():
        finding = FINDINGS[obstacle.hindrance]
        yield Suspect(finding, obstacle.subject, frozenset(names), frozenset(met[obstacle]))


def _told_by_errors(run: Run, files: Collection[str]) -> Iterator[Suspect]:
    own = "\n".join(slot.cell.source for slot, _, _ in run if slot.is_students)
    for slot, _, result in run:
        printed = (output["text"] for output in result.outputs if "text" in output)
        said = "\n".join([*printed, error_text(result.outputs)])
        failed = result.failure or "command not found" in said  # A shell line raises nothing.
        for finding, subject in telltales(said, own, files) if failed else ():
            key = run.rebuilt.template.key(slot.cell)
            yield Suspect(finding, subject, made_by(slot.cell.source), frozenset([key]))


def cell_suspects(run: Run, handed_in: Iterable[Cell]) -> Iterator[Suspect]:
    """Yield the student's cells that fail here, though their saved output shows no error.

    An undefined name is left out: any kernel forgets it on a restart.
    """
    ran = {cell.source for cell in handed_in if cell.printed is not None}
    for slot, part, result in run:
        failed = result.failure in (Failure.ERROR, Failure.SYNTAX, Failure.STOPPED)
        if failed and slot.is_students and slot.cell.source in ran:
            name = grade_id(slot.cell) or part or "a cell"
            yield Suspect(Finding.PASSED_AT_HOME, name, made_by(slot.cell.source))


def _spoilt_by(obstacle: Obstacle, source: str, method: Method) -> frozenset[str]:
    """Return what a cell failed to make, because of the obstacle."""
    statements = code.statements(source)
    if obstacle.hindrance is Hindrance.SANDBOX:
        return made_by(source)
    package = obstacle.subject.partition(".")[0]
    importing = [
        number
        for number, text in enumerate(statements)
        if any(module.partition(".")[0] == package for module in code.imported_modules(text))
    ]
    if importing and method is Method.CHECKER:  # There, the rest of the cell still runs.
        statements = [statements[number] for number in importing]
    elif importing:
        statements = statements[importing[0] :]
    return made_by("\n".join(statements))  # With any `*`.


def _test_text(run: Run, cell: NotebookNode) -> str:
    """The checker's hidden cases run apart from the notebook's variables, so they do not count."""
    return (
        cell.source if CHECK_CALL.search(cell.source) else run.rebuilt.template.full[grade_id(cell)]
    )
