"""Pick, among a student's files, the notebook to grade for each one of the assignment."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath

from mlcourse.errors import Ungradable
from mlcourse.files import Files
from mlcourse.grading.assignment import Assignment, Template
from mlcourse.grading.match import Match, match, squeezed
from mlcourse.grading.reading import looks_like_notebook, read_cells
from mlcourse.grading.rejoin import rejoin_split_cells

MOST_NOTEBOOKS = 100
DOCUMENTS = (".py", ".pdf", ".html", ".doc", ".docx")  # What a notebook is exported as.


@dataclass
class Candidate:
    file: str
    match: Match
    rejoined: bool
    attempt: int

    @property
    def is_checkpoint(self) -> bool:
        return "-checkpoint." in self.file or ".ipynb_checkpoints" in self.file

    @property
    def is_named_right(self) -> bool:
        return PurePosixPath(self.file).name == f"{self.match.template.name}.ipynb"

    def work(self, number: int) -> str:
        cell = self.match.answers.get(number)
        return squeezed(cell.source) if cell else ""


@dataclass
class Choice:
    matches: list[Match] = field(default_factory=list)  # One for each template.
    beside: Files = field(default_factory=dict)  # The student's other files.
    notes: list[str] = field(default_factory=list)
    attention: list[str] = field(default_factory=list)


def choose(assignment: Assignment, files: Files, attempts: dict[str, int]) -> Choice:
    names = [name for name in files if looks_like_notebook(name, files[name])]
    if len(names) > MOST_NOTEBOOKS:
        raise Ungradable(f"it holds more than {MOST_NOTEBOOKS} notebooks")
    candidates, damaged, foreign = [], [], []
    for name in names:
        try:
            cells, rejoined = rejoin_split_cells(read_cells(name, files[name]))
        except Ungradable as error:
            damaged += [] if "checkpoint" in name and len(names) > 1 else [str(error)]
            continue
        attempt = next((n for file, n in attempts.items() if name.startswith(file)), 0)
        options = [
            Candidate(name, match(t, cells), rejoined, attempt) for t in assignment.templates
        ]
        fits = [(c.match.resemblance, c) for c in options]
        resemblance, best = max(fits, key=lambda f: (f[0] > 0 and f[1].is_named_right, f[0]))
        if resemblance:
            candidates.append(best)
        else:
            foreign.append(f"{name} is not {assignment.name}" if cells else f"{name} is empty")
    if all(c.match.is_blank for c in candidates):
        documents = [
            n
            for n in files
            if n.lower().endswith(DOCUMENTS) and PurePosixPath(n).name not in assignment.given
        ]
        if damaged or not candidates:
            raise Ungradable("; ".join((damaged or foreign)[:3]) or _no_notebook(files))
        if documents:
            raise Ungradable(f"the notebook is blank, and {documents[0]} may hold the work")

    choice = Choice(attention=damaged[:3])
    if all(c.match.is_blank for c in candidates):
        choice.notes.append("no answer was attempted")
    for template in assignment.templates:
        rivals = [c for c in candidates if c.match.template is template]
        if chosen := _choose_one(template, rivals, choice):
            folder = chosen.file.removesuffix(PurePosixPath(chosen.file).name)
            inside = (n for n in files if n.startswith(folder) and n not in names)
            choice.beside |= {name.removeprefix(folder): files[name] for name in inside}
    return choice


def _no_notebook(files: Files) -> str:
    others = [name for name in files if name != "timestamp.txt"]
    return f"it holds no notebook, only {', '.join(others[:3])}" if others else "it is empty"


def _choose_one(template: Template, rivals: list[Candidate], choice: Choice) -> Candidate | None:
    if not rivals:
        choice.matches.append(match(template, []))
        choice.attention.append(f"{template.name}.ipynb was not handed in, and scores 0")
        return None

    def rank(c: Candidate) -> tuple:
        done = len(c.match.attempted)
        return (
            bool(done),
            not c.is_checkpoint,
            done,
            c.attempt,
            not c.match.is_blank,
            c.is_named_right,
            -len(c.file),
        )

    best, *others = sorted(rivals, key=rank, reverse=True)
    choice.matches.append(best.match)
    others = [c for c in others if any(c.work(n) != best.work(n) for n in c.match.attempted)]
    if best.is_checkpoint and best.match.attempted:
        choice.attention.append(f"the only work is in a checkpoint, {best.file}")
    elif doubts := [c.file for c in others if _is_a_doubt(c, best)]:
        choice.attention.append(f"graded {best.file}, but {doubts[0]} has other answers")
    elif best.file != f"{template.name}.ipynb" or others:
        choice.notes.append(f"graded {best.file}")
    if best.rejoined:
        choice.notes.append("joined a function that was split across cells")
    return best


def _is_a_doubt(other: Candidate, best: Candidate) -> bool:
    """Return whether the student might have meant the other file, whose answers differ."""
    if other.match.attempted - best.match.attempted:
        return True
    if other.is_checkpoint or other.attempt < best.attempt:
        return False
    level = other.match.attempted == best.match.attempted
    return (
        level or other.attempt > best.attempt or (other.is_named_right and not best.is_named_right)
    )
