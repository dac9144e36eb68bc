"""What each LMS's module provides: how to read its download and grade file, and what goes back."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import PurePosixPath

from mlcourse.lms.sheet import Row, Sheet


@dataclass(frozen=True)
class Entry:
    """What the name of one downloaded file says about it."""

    owner: str  # The id of the student or group.
    name: str  # Their name as the download spells it, or "".
    filename: str  # The student's own name for the file.
    attempt: int = 0  # Larger is later. 0 if the LMS does not say.
    time: str = ""  # When it was handed in, if the LMS says.
    late: bool = False
    members: Mapping[str, str] = field(default_factory=dict)  # Of a group: each one's copy, by id.


@dataclass(frozen=True)
class Person:
    """One student of a grade file. Times are as the LMS wrote them."""

    id: str
    name: str = ""
    aliases: Mapping[str, str] = field(default_factory=dict)  # Logins and the like, by column.
    section: str = ""
    group: str = ""
    submitted: str = ""
    draft: bool = False
    due: tuple[str, ...] = ()  # Their own due times: an override, an extension.


@dataclass(frozen=True)
class Column:
    """The column of a grade file that takes this assignment's grades."""

    index: int
    header: str
    maximum: Decimal


class Lms(ABC):
    name: str  # As in the option `--canvas`.
    where: str  # Where the instructor downloads the grade file.
    headers: str  # Those that `is_header` looks for, in words.
    steps: Sequence[str]  # Of the upload, in order.
    allows_extra_credit = True
    lists_download_ids = True  # Whether its grade file has the ids of its download.
    marks_late_work = False  # Whether work that its download does not mark as late is on time.
    feedback_is_a_notebook = False
    ungraded_cells: tuple[str, ...] = ()  # How a cell may start that is waiting for a grade.

    @property
    def title(self) -> str:
        return self.name.title()

    @abstractmethod
    def read_download(
        self, sizes: Mapping[PurePosixPath, int], known: Collection[str]
    ) -> dict[PurePosixPath, Entry]:
        """Return an entry for each file that this LMS named. `known` are ids met before."""

    def original_filename(self, filename: str) -> str:
        """Return what the student called a file that the LMS may have renamed."""
        return filename

    def could_be(self, name: str, person: Person) -> bool:
        """Return whether files that have the person's id and this name can be the person's."""
        return True

    @abstractmethod
    def feedback_name(self, path: PurePosixPath, owner: str) -> str | None:
        """Return the path of the feedback on a downloaded file, or None if it can get none."""

    @abstractmethod
    def is_header(self, labels: list[str]) -> bool:
        """Return whether a row with these lower-case cells is the header of its grade file."""

    @abstractmethod
    def people(self, sheet: Sheet) -> Iterator[tuple[Person, Row]]:
        """Yield each real student with their row."""

    @abstractmethod
    def grade_column(self, sheet: Sheet, titles: Sequence[str], wanted: str | None) -> Column:
        """Return the column called `wanted`, or else the one that fits the assignment's titles."""

    def is_locked(self, sheet: Sheet, row: Row) -> bool:
        return False

    @abstractmethod
    def upload(
        self, sheet: Sheet, column: Column, grades: Sequence[tuple[Person, Row, str]]
    ) -> list[list[str]]:
        """Return the rows to import: who each student is, their grade, and nothing else."""
