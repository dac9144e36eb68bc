"""What a handler does for its kind of value: encode it, compare it and show it."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

# Expected values are stored to 8 digits, and sound methods in double precision agree to 10 or
# more. So a right answer is within 1e-7, and this leaves a factor of ten.
RTOL = 1e-6

Convert = Callable[[Any], Any]  # Encodes or decodes a member of a container.


class Cause(NamedTuple):
    name: str  # For the class report.
    advice: str


@dataclass(frozen=True, kw_only=True)
class Rules:
    """What counts as agreement in one case."""

    atol: float = 1e-12
    rtol: float = RTOL
    only: Sequence[str] = ()  # The parts of a tuple or of a plot that are compared, if not all.
    index: bool = True  # These three are for tables.
    row_order: bool = True
    column_order: bool = False


@dataclass(frozen=True)
class Difference:
    """The first place where a result is wrong. For "shape" and "value", both sides are arrays."""

    kind: Literal["count", "mapping", "shape", "value", "other"]
    expected: Any
    got: Any
    atol: float = 0.0
    part: str = ""  # The name of a member of the returned tuple.
    where: str = ""
    cause: Cause | None = None  # If the handler can name it.
    numbers: "Difference | None" = None  # The wrong numbers inside a table or a plot.


class Kind:
    """A handler. The kind of the expected value decides how a result is compared."""

    tags: tuple[str, ...] = ()  # The keys under which it encodes.
    noun = ""  # Completes "The result must be ...".

    def owns(self, value: Any) -> bool:
        """Return whether this handler encodes the value, which must depend only on its type."""
        raise NotImplementedError

    def judges(self, expected: Any) -> bool:
        """Return whether this handler compares results with the decoded value, and shows it."""
        return self.owns(expected)

    def encode(self, value: Any, member: Convert) -> Any:
        """Return the value as data that JSON can hold."""
        raise NotImplementedError

    def decode(self, tag: str, content: Any, member: Convert) -> Any:
        """Undo `encode`. The content may be hostile: only ever put it into containers."""
        raise NotImplementedError

    def convert(self, got: Any) -> Any:
        """Return a result in the form that `compare` takes, or None if it is of another kind."""
        return got if self.owns(got) else None

    def compare(self, expected: Any, got: Any, rules: Rules) -> Difference | None:
        return None if got == expected else Difference("other", expected, got)

    def show(self, value: Any, prefix: str = "") -> str:
        return prefix + textwrap.shorten(repr(value), 160, placeholder=" ...")

    def form(self, value: Any) -> str:
        """Return what may be said of a value that is secret."""
        return self.noun

    def atoms(self, value: Any, rules: Rules) -> list[Any]:
        """Return the numbers and labels in a value, in an order that all equal values share."""
        return [repr(value)]
