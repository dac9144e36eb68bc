"""What an author declares for each graded function: cases, hints, mistakes and right styles."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from mlcourse.authoring.excerpts import standalone_source
from mlcourse.errors import UsageError

Function = Callable[..., Any]


@dataclass(frozen=True)
class Case:
    """A few lines of Python that call the function. The last line's value is compared."""

    claim: str
    code: str
    _: KW_ONLY
    hidden: bool = False
    only: Sequence[str] = ()  # Compare just these of the task's `returns`.
    expected: Any = None  # By default, what the reference solution gives.
    atol: float = 1e-12  # Rounding error on quantities of order one whose exact value is zero.
    advice: str = ""  # For a case that can fail in one way only.


@dataclass(frozen=True)
class Property:
    """One named thing that a right answer does. It has one test cell, which holds its points."""

    name: str
    cases: Sequence[Case]
    _: KW_ONLY
    keeps_arguments: bool = False  # Also fail an answer that changes an argument in place.
    practice: bool = False  # Too slow to grade with: run only when asked for by name.


@dataclass(frozen=True)
class Picture:
    """A curve that a failed check draws from the answer. The code's last line gives `x, y`."""

    title: str
    code: str
    xlabel: str
    ylabel: str


@dataclass(frozen=True)
class Answer:
    """The source of an answer as a student might write it. A wrong one has advice."""

    name: str
    source: str
    advice: str = ""


@dataclass
class Task:
    """Everything the checker needs to know about one function."""

    name: str
    _: KW_ONLY
    hints: Sequence[str]
    properties: Sequence[Property]
    setup: str = ""  # Runs once before the cases, after `import numpy as np`.
    returns: Sequence[str] = ()  # Names for the members of a returned tuple.
    builds_on: Sequence[str] = ()  # Other graded functions that an answer may call.
    picture: Picture | None = None
    styles: list[Answer] = field(default_factory=list, init=False)
    mistakes: list[Answer] = field(default_factory=list, init=False)

    def style(self, function: Function) -> Function:
        """Register a right answer. The first also stands in for tasks that build on this one."""
        self.styles.append(Answer(function.__name__, self._source(function)))
        return function

    def mistake(self, advice: str) -> Callable[[Function], Function]:
        """Register a wrong answer, which the class report calls by its function's name."""

        def register(function: Function) -> Function:
            name = function.__name__.replace("_", " ")
            self.mistakes.append(Answer(name, self._source(function), advice))
            return function

        return register

    def slip(self, name: str, style: Function, old: str, new: str, advice: str) -> None:
        """Register the wrong answer made by writing `new` for `old` in a right style."""

        def edit(source: str) -> str:
            if source.count(old) != 1:
                raise UsageError(
                    f"The slip '{name}' of {self.name} replaces {old!r}, which occurs "
                    f"{source.count(old)} times in {style.__name__}. Pick text that occurs once."
                )
            return source.replace(old, new)

        self.mistakes.append(Answer(name, self._source(style, edit), advice))

    def _source(self, function: Function, edit: Callable[[str], str] = str) -> str:
        return standalone_source(function, self.name, self.builds_on, edit)
