"""Pick, among a student's files, the notebook to grade for each one of the assignment."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from mlcourse.assignment.template import Assignment, Template
from mlcourse.files import Files
from mlcourse.notes import Finding, Note, Ungradable, note
from mlcourse.repair.match import Match, match, squeezed
from mlcourse.repair.reading import looks_like_notebook, read_cells
from mlcourse.repair.rejoin import rejoin_split_cells

MOST_NOTEBOOKS = 100
MOST_REASONS = 3
DOCUMENTS = (".py", ".pdf", ".html", ".doc", ".docx")  # What a notebook is exported as.


@dataclass(frozen=True)
class Candidate:
    file: str  # "" if none was handed in.
    match: Match
    rejoined: bool = False
    attempt: int = 0

    @property
    def is_checkpoint(self) -> bool:
        return "-checkpoint." in self.file or ".ipynb_checkpoints" in self.file

    @property
    def is_named_right(self) -> bool:
        return PurePosixPath(self.file).name == f"{self.match.template.name}.ipynb"

    def work(self, number: int) -> str:
        cell = self.match.answers.get(number)
        return squeezed(cell.source) if cell else ""


@dataclass(frozen=True)
class Selection:
    chosen: list[Candidate]  # One for each template.
    remarks: list[Note]
    problems: list[Note]


def choose(assignment: Assignment, files: Files, attempts: Mapping[str, int]) -> Selection:
    """Return the notebooks to grade, or raise `Ungradable`. `attempts` says which file is later."""
    candidates, damaged, foreign = _read_notebooks(assignment, files, attempts)
    remarks, problems, chosen = [], damaged[:MOST_REASONS], []
    if all(candidate.match.is_blank for candidate in candidates):
        if damaged or not candidates:
            raise Ungradable(*(damaged or foreign or [_no_notebook(files)])[:MOST_REASONS])
        if not assignment.editable and any(template.answers for template in assignment.templates):
            _refuse_if_documents(assignment, files)
            remarks.append(note(Finding.NOTHING_ATTEMPTED))
    for template in assignment.templates:
        rivals = [c for c in candidates if c.match.template is template]
        best, *others = sorted(rivals, key=_rank, reverse=True) or [
            Candidate("", match(template, []))
        ]
        others = [c for c in others if any(c.work(n) != best.work(n) for n in c.match.attempted)]
        chosen.append(best)
        if problem := _doubt_about(best, others, _cells_of(assignment, template)):
            problems.append(problem)
        elif best.file != f"{template.name}.ipynb" or others:
            remarks.append(note(Finding.GRADED_FILE, best.file))
        if best.rejoined:
            remarks.append(note(Finding.REJOINED))
    return Selection(chosen, remarks, problems)


def _read_notebooks(
    assignment: Assignment, files: Files, attempts: Mapping[str, int]
) -> tuple[list[Candidate], list[Note], list[Note]]:
    """Return the notebooks that are this assignment, the damaged ones, and the others."""
    names = [name for name in files if looks_like_notebook(name, files[name])]
    if len(names) > MOST_NOTEBOOKS:
        raise Ungradable(note(Finding.TOO_MANY_NOTEBOOKS, MOST_NOTEBOOKS))
    candidates, foreign = [], []
    damaged: list[Note] = []
    for name in (name for name in names if PurePosixPath(name).name not in assignment.given):
        try:
            cells, rejoined = rejoin_split_cells(read_cells(name, files[name]))
        except Ungradable as error:
            damaged += [] if "checkpoint" in name and len(names) > 1 else error.reasons
            continue
        attempt = next((n for file, n in attempts.items() if name.startswith(file)), 0)
        options = [
            Candidate(name, match(t, cells), rejoined, attempt) for t in assignment.templates
        ]
        fits = [(option.match.resemblance, option) for option in options]
        resemblance, best = max(fits, key=lambda f: (f[0] > 0 and f[1].is_named_right, f[0]))
        if resemblance:
            candidates.append(best)
        elif cells:
            foreign.append(note(Finding.OTHER_ASSIGNMENT, name, assignment.name))
        else:
            foreign.append(note(Finding.EMPTY_FILE, name))
    return candidates, damaged, foreign


def _no_notebook(files: Files) -> Note:
    others = [name for name in files if name != "timestamp.txt"][:MOST_REASONS]
    return note(Finding.NO_NOTEBOOK, ", ".join(others)) if others else note(Finding.NO_FILES)


def _refuse_if_documents(assignment: Assignment, files: Files) -> None:
    ours = {PurePosixPath(name).name for name in assignment.given}
    for name in files:
        if name.lower().endswith(DOCUMENTS) and PurePosixPath(name).name not in ours:
            raise Ungradable(note(Finding.BLANK_BESIDE_DOCUMENT, name))


def _cells_of(assignment: Assignment, template: Template) -> list[str]:
    return [key for key in map(template.key, template.cells) if assignment.points.get(key)]


def _rank(candidate: Candidate) -> tuple:
    done = len(candidate.match.attempted)
    return (
        bool(done),
        not candidate.is_checkpoint,
        done,
        candidate.attempt,
        not candidate.match.is_blank,
        candidate.is_named_right,
        -len(candidate.file),
    )


def _doubt_about(best: Candidate, others: list[Candidate], cells: list[str]) -> Note | None:
    if not best.file:
        return note(Finding.NOTEBOOK_MISSING, best.match.template.name, cells=cells)
    if best.is_checkpoint and best.match.attempted:
        return note(Finding.ONLY_IN_CHECKPOINT, best.file, cells=cells)
    for other in others:
        if _may_be_meant(other, best):
            return note(Finding.OTHER_ANSWERS, best.file, other.file, cells=cells)
    return None


def _may_be_meant(other: Candidate, best: Candidate) -> bool:
    """Return whether the student might have meant the other file, whose answers differ."""
    if other.match.attempted - best.match.attempted:
        return True
    if other.is_checkpoint or other.attempt < best.attempt:
        return False
    level = other.match.attempted == best.match.attempted
    return (
        level or other.attempt > best.attempt or (other.is_named_right and not best.is_named_right)
    )
