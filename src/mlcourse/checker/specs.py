"""A task as `build` records it for students: results and advice, and no code of any answer."""

from collections.abc import Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields, is_dataclass, replace
from enum import Enum
from typing import Any, NamedTuple

from .kinds.base import Rules


class Effect(str, Enum):
    """What a known mistake does on a case."""

    GIVES = "gives"  # The result that is stored with it.
    RAISES = "raises"  # The exception whose mark is stored with it.
    DIFFERS = "differs"  # A wrong result that is too long to store. Only its shape is.
    UNUSABLE = "unusable"  # Something that the case's own code cannot work with.


class Deviation(NamedTuple):
    effect: Effect
    detail: Any = None


class Form(str, Enum):
    """What the student is asked to define."""

    FUNCTION = "function"
    CLASS = "class"
    VARIABLE = "variable"


@dataclass(frozen=True)
class CaseSpec(Rules):
    claim: str
    code: str
    parts: Sequence[str] = ()  # The names of the result's members, if it is a tuple.
    expected: Any = None  # As `encode` gives it.
    advice: str = ""
    random: bool = False  # Any draw from the right distribution passes.
    mistakes: Mapping[str, Deviation] = field(default_factory=dict)  # Those that go wrong here.
    advice_for: Mapping[str, str] = field(default_factory=dict)  # Those, if it is withheld.
    depends_on: Mapping[str, str] = field(default_factory=dict)  # A nudge for each argument.


@dataclass(frozen=True)
class PropertySpec:
    name: str
    cases: Sequence[CaseSpec] = ()  # The visible ones.
    keeps_arguments: bool = False
    practice: bool = False


@dataclass(frozen=True)
class PictureSpec:
    case: CaseSpec
    xlabel: str
    ylabel: str


@dataclass(frozen=True)
class Handout:
    """What came with the assignment, and so is not the student's own."""

    lines: Sequence[str] = ()  # The first of each statement in the stubs.
    names: Sequence[str] = ()  # That the notebooks define.
    cells: Sequence[str] = ()  # A stamp of each cell that is neither an answer nor a test.
    files: Mapping[str, str] = field(default_factory=dict)  # A stamp of each module.


@dataclass(frozen=True)
class TaskSpec:
    name: str
    module: str  # The one that the notebook imports, such as hw03_checks.
    setup: str = ""
    parameters: Sequence[str] = ()
    form: Form = Form.FUNCTION
    methods: Mapping[str, Sequence[str]] = field(default_factory=dict)  # Their parameters.
    forbid: Sequence[str] = ()
    plot: bool = False  # A call gives what it draws.
    in_place: bool = False  # The answer gets the case's own arguments, not copies.
    withhold: bool = False  # The visible check says only whether there is an answer.
    hints: Sequence[str] = ()
    builds_on: Sequence[str] = ()
    advice: Mapping[str, str] = field(default_factory=dict)  # By the name of the mistake.
    picture: PictureSpec | None = None
    properties: Sequence[PropertySpec] = ()
    handout: Handout = field(default_factory=Handout)  # Stored once for all the tasks.

    @property
    def graded(self) -> list[PropertySpec]:
        return [prop for prop in self.properties if not prop.practice]


def as_data(spec: Any) -> Any:
    """Return a spec as JSON-ready data, without the fields that are empty or at their default."""
    if isinstance(spec, list | tuple):
        return [as_data(item) for item in spec]
    if isinstance(spec, dict):
        return {key: as_data(item) for key, item in spec.items()}
    if not is_dataclass(spec):
        return spec.value if isinstance(spec, Enum) else spec
    data = {}
    for each in fields(spec):
        default = each.default if each.default_factory is MISSING else each.default_factory()
        if (value := as_data(getattr(spec, each.name))) != as_data(default):
            data[each.name] = value
    return data


def read_task(data: dict[str, Any]) -> TaskSpec:
    """Undo `as_data`."""
    properties = [
        PropertySpec(**prop | {"cases": [read_case(case) for case in prop.get("cases", [])]})
        for prop in data.get("properties", [])
    ]
    if picture := data.get("picture"):
        picture = PictureSpec(**picture | {"case": read_case(picture["case"])})
    form = Form(data.get("form", Form.FUNCTION))
    return replace(TaskSpec(**data), form=form, properties=properties, picture=picture)


def read_case(data: dict[str, Any]) -> CaseSpec:
    known = data.get("mistakes", {})
    mistakes = {name: Deviation(Effect(how), detail) for name, (how, detail) in known.items()}
    return replace(CaseSpec(**data), mistakes=mistakes)
