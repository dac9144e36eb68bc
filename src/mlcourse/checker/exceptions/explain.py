"""Try the rules on an exception, in the process where it was raised."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from types import TracebackType
from typing import Any

from ..calling import Namespace, keeping_random_state, own_steps
from . import attributes, functions, indexing, libraries, names, operators, statements, stubs
from .scene import Scene

LONGEST = 700  # Characters of each field.
RULES = [  # The more a rule knows, the earlier it stands.
    stubs.leftover_raise,
    operators.makes_nan,
    functions.misused_function,
    statements.raised_on_purpose,
    names.unknown_name,
    statements.not_a_value,
    attributes.unknown_attribute,
    functions.not_a_function,
    statements.unfit_for_statement,
    indexing.bad_index,
    operators.bad_operands,
    libraries.known_misuse,
    functions.wrong_arguments,
    functions.refused_call,
]
# These say what is wrong on the failing line, while the slip may lie anywhere above it.
SYMPTOMS = {
    *("", "shapes do not fit", "matrices do not fit", "does not fit its place", "ragged array"),
    *("mask does not fit", "pieces do not fit", "wrong shape passed", "wrong value passed"),
    *("index out of range", "too many indices", "number indexed", "not an integer", "no such axis"),
    *("array as a condition", "array for a number", "list for an array", "nothing to choose from"),
    *("division by zero", "outside the domain", "singular matrix", "not a square matrix"),
    *("missing *", "data called", "object called", "unpacking", "missing key", "& on numbers"),
    *("loop over a number", "size does not fit"),
}


@dataclass(frozen=True)
class Explanation:
    name: str = ""  # Of the cause, for the class report.
    advice: str = ""
    values: str = ""  # A line for each value on the failing line.


def explain_exception(
    error: BaseException, namespace: Namespace, given: Collection[str]
) -> Explanation:
    """Return what can be said of an error. `given` holds the lines that came with the stubs.

    This evaluates parts of the failing line again, so call it only once a check has failed.
    """
    if hasattr(error, "explain_remotely"):
        return bounded(error.explain_remotely(given))
    if not (steps := own_steps(error, namespace)):
        causes = [*attributes.missing_member(error), *functions.changed_def(error, given)]
        return Explanation(*causes[0]) if causes else Explanation()
    with keeping_random_state(), suppress(Exception):
        return _explained(error, steps, given)
    return Explanation()


def _explained(
    error: BaseException, steps: list[TracebackType], given: Collection[str]
) -> Explanation:
    scene = Scene(error, steps, given)
    for rule in RULES:
        # A student's value may fail at anything that a rule asks of it. Then that rule is silent.
        with suppress(Exception):
            if cause := next(rule(scene), None):
                return Explanation(*cause, scene.values())
    return Explanation(values=scene.values())


def bounded(data: Any) -> Explanation:
    """Return an explanation out of whatever the student's process has sent."""
    found = data if isinstance(data, dict) else {}
    name, advice, values = (str(found.get(key, "")) for key in ("name", "advice", "values"))
    return Explanation(name[:60], advice[:LONGEST], values[:LONGEST])
