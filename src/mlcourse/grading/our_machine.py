"""Find the points that may have been lost to our machine, and not to the student's work."""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from nbformat import NotebookNode

from mlcourse import code
from mlcourse.assignment.template import Assignment
from mlcourse.engine.job import Failure, Hindrance, Method, Obstacle, Result
from mlcourse.engine.modules import LARGEST
from mlcourse.engine.outputs import errors_in
from mlcourse.files import Files
from mlcourse.grading import library_changes
from mlcourse.grading.knock_on import made_by, mentions, products, spread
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
WITHOUT_RAISING = re.compile("command not found|ChainedAssignmentError")
# If a cell is saved with the same one of these as it raises here, our machine is not the cause.
TELLING_ERRORS = """
    ModuleNotFoundError ImportError AttributeError TypeError ValueError KeyError FileNotFoundError
    UnicodeDecodeError
""".split()


@dataclass(frozen=True)
class Suspect:
    """Something that differs between the student's machine and ours."""

    finding: Finding
    subject: str
    spoilt: frozenset[str] = frozenset()  # Names and files that are not what the student had.
    tests: frozenset[str] = frozenset()  # Those that met it directly.


def file_suspects(
    assignment: Assignment, beside: Files, left_out: Collection[str], ignored: Collection[str]
) -> list[Suspect]:
    """Return the files that are not here what they were for the student."""
    edited = [
        name
        for name in beside.keys() & assignment.given.keys()
        if not GENERATED.fullmatch(name) and not name.endswith(".ipynb")
        if beside[name] != assignment.given[name]
        if _meaning(name, beside[name]) != _meaning(name, assignment.given[name])
    ]
    files = [(Finding.EDITED_FILE, name) for name in sorted(edited)]
    files += [(Finding.FILE_MISSING, name) for name in assignment.editable if name not in beside]
    files += [(Finding.LEFT_OUT, name) for name in left_out]
    modules = {n: text for n, text in (beside | assignment.given).items() if n.endswith(".py")}
    suspects = [
        Suspect(Finding.NOT_COLLECTED, name, frozenset([PurePosixPath(name).name]))
        for name in ignored
        if name not in assignment.given
    ]
    for finding, name in files:
        path = PurePosixPath(name)
        users = [n for n, text in modules.items() if path.stem.encode(errors="replace") in text]
        stems = (PurePosixPath(n).stem for n in [name, *users] if not GENERATED.fullmatch(n))
        suspects.append(Suspect(finding, name, frozenset({path.name, path.parts[0], *stems})))
    return suspects


def _meaning(name: str, content: bytes) -> object:
    """Return what stays the same if an editor changes line ends, or the student adds a comment."""
    small_module = name.endswith(".py") and len(content) <= LARGEST
    tree = code.parse(content.decode("utf-8-sig", "replace")) if small_module else None
    return ast.dump(tree) if tree else content.splitlines()


def blame_our_machine(
    run: Run,
    lost: Collection[str],
    suspects: list[Suspect],
    files: Collection[str],
    handed_in: Sequence[Cell],
) -> Iterator[Note]:
    """Yield a problem for each suspect that lost tests depend on. The run had those `files`."""
    template = run.rebuilt.template
    tests = [(s, r) for s, _, r in run if is_test(s.cell) and template.key(s.cell) in lost]
    if not tests:
        return
    explained: set[str] = set()
    made_from = products(slot.cell.source for slot, _, _ in run if slot.cell.cell_type == "code")
    as_at_home = _failing_as_at_home(run, handed_in)
    for suspect in [
        *_obstacles(run, as_at_home),
        *_told_by_output(run, files, as_at_home),
        *_told_by_code(run),
        *suspects,
        *_cell_suspects(run, handed_in),
    ]:
        spoilt = spread(made_from, suspect.spoilt)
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


def _failing_as_at_home(run: Run, handed_in: Iterable[Cell]) -> list[Result]:
    saved = {squeezed(c.source): c.raised for c in handed_in if c.raised in TELLING_ERRORS}
    return [
        result
        for slot, _, result in run
        if not result.failed_hidden
        for error in errors_in(result.outputs)[:1]
        if error["ename"] == saved.get(squeezed(slot.cell.source))
    ]


def _obstacles(run: Run, as_at_home: list[Result]) -> Iterator[Suspect]:
    theirs_too = {obstacle for result in as_at_home for obstacle in result.obstacles}
    spoilt: dict[Obstacle, set[str]] = defaultdict(set)
    met: dict[Obstacle, set[str]] = defaultdict(set)
    for slot, _, result in run:
        for obstacle in result.obstacles:
            missing = obstacle.hindrance is Hindrance.MISSING_MODULE
            if obstacle in theirs_too or (missing and is_misspelt(obstacle.subject)):
                continue
            spoilt[obstacle] |= _spoilt_by(obstacle, slot.cell.source, run.rebuilt.template.method)
            met[obstacle].add(run.rebuilt.template.key(slot.cell))
    for obstacle, names in spoilt.items():
        finding = FINDINGS[obstacle.hindrance]
        yield Suspect(finding, obstacle.subject, frozenset(names), frozenset(met[obstacle]))


def _told_by_output(
    run: Run, files: Collection[str], as_at_home: list[Result]
) -> Iterator[Suspect]:
    own = "\n".join(slot.cell.source for slot, _, _ in run if slot.is_students)
    for slot, _, result in run:
        printed = (output["text"] for output in result.outputs if "text" in output)
        said = "\n".join([*printed, error_text(result.outputs)])
        failed = (result.failure and result not in as_at_home) or WITHOUT_RAISING.search(said)
        for finding, subject in telltales(said, own, files) if failed else ():
            key = run.rebuilt.template.key(slot.cell)
            yield Suspect(finding, subject, made_by(slot.cell.source), frozenset([key]))


def _told_by_code(run: Run) -> Iterator[Suspect]:
    own = (s.cell.source for s, _, _ in run if s.is_students and s.cell.cell_type == "code")
    for source in own:
        for text in code.statements(source):
            for library, name in dict.fromkeys(library_changes.silent_in(text)):
                subject = f"another version of {library}"
                yield Suspect(Finding.MISSING_MODULE, subject, made_by(text) | {name})
            if "files.upload(" in text:
                ends_cell = made_by(text) & mentions(source)  # It uses what was not uploaded.
                spoilt = made_by(source if ends_cell else text)
                yield Suspect(Finding.SANDBOX_RULE, "Colab's upload", spoilt)


def _cell_suspects(run: Run, handed_in: Iterable[Cell]) -> Iterator[Suspect]:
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
