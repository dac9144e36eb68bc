"""What we know of a submission that nbgrader's gradebook has no place for: one JSON file each."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from mlcourse.course import Course
from mlcourse.files import write_whole
from mlcourse.grading.collect import Origin
from mlcourse.notebooks import CHECK_CALL

FORMAT = 1


@dataclass
class Entry:
    """One cell, as feedback and the class report tell of it."""

    notebook: str
    cell: str  # Its grade id, or "" for one that the student added.
    part: str
    kind: str  # "code", "text", "test" or "task".
    source: str  # The student's own, or else as released.
    public: str = ""  # What went wrong, for the student.
    private: str = ""  # The same for staff, where that says more.
    cause: str = ""
    score: float | None = None

    @property
    def lost(self) -> bool:
        """Whether it is a test that failed."""
        return self.kind == "test" and bool(self.public or self.private)

    @property
    def title(self) -> str:
        """The property that a test checks, or else the cell's id."""
        call = CHECK_CALL.search(self.source) if self.kind == "test" else None
        return call["property"] if call else self.cell


@dataclass
class Record:
    student: str
    files: str = ""  # The fingerprint of what was handed in.
    graded_with: str = ""  # That of the assignment, or "" if the next run should try again.
    origin: Origin = field(default_factory=Origin)
    ungradable: bool = False
    notes: list[str] = field(default_factory=list)
    attention: list[str] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    changed_under_marks: list[str] = field(default_factory=list)  # Parts.
    submitted_at: str = ""  # As nbgrader or the roster wrote it.
    off_roster: bool = False
    lateness: str = ""
    lateness_doubt: str = ""
    format: int = FORMAT

    def work(self, part: str) -> list[str]:
        """Return what the student wrote for a part."""
        return [e.source for e in self.entries if e.part == part and e.kind in ("code", "text")]


class Records:
    def __init__(self, course: Course, name: str) -> None:
        self.folder = course.results(name) / "records"

    def _path(self, student: str) -> Path:
        return self.folder / f"{student}.json"

    def students(self) -> list[str]:
        return sorted(path.stem for path in self.folder.glob("*.json"))

    def read(self, student: str) -> Record | None:
        try:
            data = json.loads(self._path(student).read_bytes())
        except (FileNotFoundError, ValueError):  # Grading the student again restores it.
            return None
        entries = [Entry(**entry) for entry in data["entries"]]
        return Record(**data | {"origin": Origin(**data["origin"]), "entries": entries})

    def write(self, record: Record) -> None:
        write_whole(self._path(record.student), json.dumps(asdict(record), indent=1))
