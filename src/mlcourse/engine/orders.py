"""What the pool sends to a judge, and a judge to a student's process."""

from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from mlcourse.engine.job import Method
from mlcourse.files import Files
from mlcourse.sandbox.rules import Confinement


@dataclass(frozen=True)
class Limits:
    """The settings of the same names."""

    seconds: float
    total_seconds: float
    memory_mb: int
    processes: int
    disk_mb: int
    output_kb: int


class Role(Enum):
    """Whose a cell is, and where it runs."""

    STUDENT = auto()
    GIVEN = auto()
    LIVE_TEST = auto()  # In the sandbox, beside the student's code.
    OUTSIDE_TEST = auto()  # In the judge, against proxies.


@dataclass(frozen=True)
class Step:
    """One code cell. Its top-level statements go by their numbers, from 0."""

    position: int  # Of the cell. One with a syntax error may give several steps.
    role: Role
    source: str
    size: int  # The number of statements. What cannot be parsed counts as one.
    optional: frozenset[int] = frozenset()  # If one of these fails, the cell goes on.
    dropped: frozenset[int] = frozenset()  # Stubs that would replace the student's answer.
    secret: bool = False  # The source holds more than was released.
    hidden_from: int | None = None  # The first statement that was not released as it stands.
    visible_after: bool = False  # Something that was released comes at or after that statement.
    shown: bool = False  # It runs whole, and its figures are drawn.
    hinted: bool = False  # It is tagged `figure`.
    points: float = 0

    @property
    def is_test(self) -> bool:
        return self.role in (Role.LIVE_TEST, Role.OUTSIDE_TEST)

    @property
    def statements(self) -> frozenset[int]:
        return frozenset(range(self.size)) - self.dropped

    def hides(self, statement: int) -> bool:
        return self.hidden_from is not None and statement >= self.hidden_from


@dataclass(frozen=True)
class Script:
    """One notebook."""

    steps: tuple[Step, ...]
    released: tuple[Step, ...]  # The same steps without their hidden tests.
    method: Method
    answers: tuple[str, ...]


@dataclass(frozen=True)
class Setup:
    """What is the same for all of an engine's students."""

    folder: Path  # The engine's own.
    limits: Limits
    rules: Confinement
    executable: list[str]  # Among the given files.
    modules: list[str]  # Those that the host may load for everyone.
    run_everything: bool


@dataclass(frozen=True)
class Job:
    """One student's notebooks, to be run in order in one scratch folder."""

    scripts: list[Script]
    files: Files  # The student's own, laid over the assignment's.
    setup: Setup


class Rendering(Enum):
    """What becomes of a figure when it is shown."""

    NOTHING = auto()
    LAYOUT = auto()  # Its parts are put in their places, which a later test may look at.
    PICTURE = auto()


@dataclass(frozen=True)
class Order:
    """A cell for a shell to run."""

    source: str
    chosen: frozenset[int]  # The statements to run.
    optional: frozenset[int] = frozenset()
    drawing: Rendering = Rendering.NOTHING
    explains: bool = False  # A failed `assert` shows its values.
    seed: int = 0  # If not 0, the global random generators start afresh from it.
