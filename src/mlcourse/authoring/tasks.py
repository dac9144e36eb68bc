"""What an author declares for each graded answer: cases, hints, mistakes and right styles."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any

from mlcourse.authoring.cases import Case, Code, Generated, literal
from mlcourse.authoring.excerpts import standalone_source
from mlcourse.checker.kinds.choices import Options
from mlcourse.errors import UsageError

__all__ = [
    "SOLUTION",
    "Case",
    "Choice",
    "Code",
    "Generated",
    "Picture",
    "Property",
    "Question",
    "Task",
    "literal",
]

Function = Callable[..., Any]
SOLUTION = None  # For `Task.slip`: the reference solution, in place of a style.


@dataclass
class Property:
    """One named thing that a right answer does. Its test cell holds its points."""

    name: str
    cases: Sequence[Any]  # Each a `Case`, or until its task is made, a `Generated`.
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


@dataclass(frozen=True)
class Slip:
    """A mistake that is made by changing one piece of a right answer."""

    name: str
    old: str
    new: str
    advice: str

    def apply(self, source: str) -> str:
        if source.count(self.old) != 1:
            raise UsageError(
                f"The slip '{self.name}' replaces {self.old!r}, which occurs "
                f"{source.count(self.old)} times in the right answer. Pick text that occurs once."
            )
        return source.replace(self.old, self.new)


@dataclass
class Task:
    """Everything the checker needs to know about one function, class or variable."""

    name: str
    _: KW_ONLY
    hints: Sequence[str] = ()
    properties: Sequence[Property] = ()
    cases: Sequence[Case | Generated] = ()  # In place of `properties`, if one is enough.
    setup: str = ""  # Runs once before the cases, after `import numpy as np`.
    returns: Sequence[str] = ()  # Names for the members of a returned tuple.
    builds_on: Sequence[str] = ()  # Other graded answers that this one may use.
    picture: Picture | None = None
    forbid: Sequence[str] = ()  # Such as "np.cov", "sklearn", "sorted" or the method ".std".
    plot: bool = False  # Compare what a call draws, and not what it returns.
    in_place: bool = False  # The answer is meant to change its arguments.
    withhold: bool = False  # For a variable: give no verdict before grading.
    styles: list[Answer] = field(default_factory=list, init=False)
    mistakes: list[Answer] = field(default_factory=list, init=False)
    slips_in_solution: list[Slip] = field(default_factory=list, init=False)
    file: Path = field(default=Path(), init=False)  # Set when the task is loaded.

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and self.name.isidentifier()):
            raise UsageError('A Task starts with the name of an answer, in quotes: Task("spread").')
        for option in ("hints", "returns", "builds_on", "forbid"):
            _require_list(option, getattr(self, option), str)
        _require_list("properties", self.properties, Property)
        if self.cases and self.properties:
            raise UsageError("A Task takes `cases` or `properties`. Put the cases in a Property.")
        if not self.properties:
            cases = self.cases or [Case("its value", self.name)]
            self.properties = [
                Property("gives the right result", cases, keeps_arguments=not self.in_place)
            ]
        if len({prop.name for prop in self.properties}) < len(self.properties):
            raise UsageError(f"Two properties of {self.name} have the same name. Rename one.")
        for prop in self.properties:
            _require_list(f"the cases of '{prop.name}'", prop.cases, Case, Generated)
        taken = {c.code for prop in self.properties for c in prop.cases if isinstance(c, Case)}
        for prop in self.properties:
            entries, prop.cases = prop.cases, []
            for entry in entries:
                prop.cases += [entry] if isinstance(entry, Case) else entry.cases(self.name, taken)
                taken.update(case.code for case in prop.cases)

    def style(self, answer: Function) -> Function:
        """Register a right answer. The first also stands in for tasks that build on this one."""
        self.styles.append(Answer(answer.__name__, self._source(answer)))
        return answer

    def mistake(self, advice: str) -> Callable[[Function], Function]:
        """Register a wrong answer, which the class report calls by its function's name."""
        if not isinstance(advice, str):
            raise UsageError('A mistake needs its advice. Write @TASK.mistake("...").')

        def register(answer: Function) -> Function:
            name = answer.__name__.replace("_", " ")
            self.mistakes.append(Answer(name, self._source(answer), advice))
            return answer

        return register

    def slip(self, name: str, style: Function | None, old: str, new: str, advice: str) -> None:
        """Register the wrong answer made by writing `new` for `old` in a style, or in SOLUTION."""
        slip = Slip(name, old, new, advice)
        if style is SOLUTION:
            self.slips_in_solution.append(slip)
        else:
            self.mistakes.append(Answer(name, self._source(style, slip.apply), advice))

    def _source(self, answer: Function, edit: Callable[[str], str] = str) -> str:
        return standalone_source(answer, self.name, self.builds_on, edit)


class Choice(Task):
    """A variable that names one option, or holds a list of several. Each option has its reason."""

    def __init__(
        self, name: str, reasons: Mapping[str, str], *, withhold: bool, hints: Sequence[str] = ()
    ) -> None:
        cases = [Case("your choice", name)]
        super().__init__(name, hints=hints, cases=cases, withhold=withhold)
        self.reasons = reasons


@dataclass(frozen=True)
class Question:
    """A choice that carries no points. `self_check(name, answer)` says at once what holds."""

    name: str
    right: str | Sequence[str]
    reasons: Mapping[str, str]

    def __post_init__(self) -> None:
        options_for(self.name, self.right, self.reasons)


def options_for(name: str, right: Any, reasons: Mapping[str, str]) -> Options:
    """Return a choice as the checker takes it. A list of right options means "all that hold"."""
    if not isinstance(reasons, Mapping) or len(reasons) < 2:
        raise UsageError(f'The choice {name} needs its options, as in {{"a": "why", "b": "why"}}.')
    named = {str(option): reason for option, reason in reasons.items()}
    several = isinstance(right, list | tuple | set)
    picked = Options(named, None, several).picked(right)
    if picked is None:
        raise UsageError(f"The answer to {name} is {right!r}. Choose it from {list(named)}.")
    for option in named:
        if not isinstance(named[option], str) or not (named[option] or option in picked):
            raise UsageError(f"The option {option!r} of {name} has no reason. Write one.")
    return Options(named, picked, several)


def _require_list(what: str, value: Any, *kinds: type) -> None:
    if not isinstance(value, list | tuple) or not all(isinstance(item, kinds) for item in value):
        names = " or ".join(kind.__name__ for kind in kinds)
        raise UsageError(f"{what} must be a list of {names}. Write it as [first, second].")
