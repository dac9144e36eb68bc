"""A value that a result can be held against, though the checks file does not hold it.

Each number is replaced by the cell of a grid that it lies in, and all the cells are hashed
together. The cells are as wide as the tolerance allows, and each grid is shifted to put the right
number in the middle of its cell. Only the shifts and the hash are stored.
"""

import hashlib
import math
import random
from dataclasses import asdict, dataclass, replace
from typing import Any

from .. import plain
from .base import Cause, Convert, Difference, Kind, Rules

ROUNDS = 20_000  # Of the hash: a few milliseconds for a check, and slow for a search.
SHIFTS = 16  # So the right number is at most 1/32 of a cell from the middle,
CELL = 32 / 15  # and a cell of this many tolerances takes in 1 to 1.13 of them on each side.


@dataclass(frozen=True)
class Secret:
    kind: str  # The name of the handler of the value.
    form: str
    salt: str = ""
    shifts: str | None = None  # A hex digit for each number. None for whole numbers.
    checksum: str = ""  # Empty where the verdict is withheld, and only the form is checked.


def outline_of(value: Any) -> Secret:
    kind = plain.kind_of(value)
    return Secret(type(kind).__name__, kind.form(value))


def seal(value: Any, rules: Rules, salt: str) -> Secret:
    atoms = plain.atoms(value, rules)
    numbers = [atom for atom in atoms if _is_number(atom)]
    secret = replace(outline_of(value), salt=salt)
    # Shifts would tell 0 from 1 at a glance, and whole numbers need none.
    if not all(x == round(x) and rules.atol + rules.rtol * abs(x) < 0.5 for x in numbers):
        places = _places(numbers, rules, salt)
        secret = replace(secret, shifts="".join(f"{round(p * SHIFTS) % SHIFTS:x}" for p in places))
    return replace(secret, checksum=_checksum(atoms, secret, rules))


def _is_number(atom: Any) -> bool:
    return not isinstance(atom, str) and math.isfinite(atom)


def _places(numbers: list[float], rules: Rules, salt: str) -> list[float]:
    """Return where the numbers lie, in cells, on a scale on which the tolerance is constant."""
    atol, origins = max(rules.atol, 1e-100), random.Random(salt)
    distances = [math.log(abs(x) * rules.rtol + atol) - math.log(atol) for x in numbers]
    return [
        math.copysign(distance, x) / rules.rtol / CELL + origins.random()
        for x, distance in zip(numbers, distances, strict=True)
    ]


def _checksum(atoms: list[Any], secret: Secret, rules: Rules) -> str:
    numbers = [atom for atom in atoms if _is_number(atom)]
    if secret.shifts is None:
        cells = [round(x) for x in numbers]
        if any(abs(x - round(x)) > rules.atol + rules.rtol * abs(round(x)) for x in numbers):
            return ""
    elif len(secret.shifts) == len(numbers):
        pairs = zip(_places(numbers, rules, secret.salt), secret.shifts, strict=True)
        cells = [round(place - int(shift, 16) / SHIFTS) for place, shift in pairs]
    else:
        return ""
    text = ascii([cells, [None if _is_number(atom) else str(atom) for atom in atoms]])
    return hashlib.pbkdf2_hmac("sha256", text.encode(), secret.salt.encode(), ROUNDS, 12).hex()


class Sealed(Kind):
    tags = ("secret",)

    def owns(self, value: Any) -> bool:
        return isinstance(value, Secret)

    def encode(self, value: Any, member: Convert) -> Any:
        return {"secret": asdict(value)}

    def decode(self, tag: str, content: Any, member: Convert) -> Any:
        return Secret(**content)

    def convert(self, got: Any) -> Any:
        return got

    def compare(self, expected: Secret, got: Any, rules: Rules) -> Difference | None:
        kind = next(kind for kind in plain.KINDS if type(kind).__name__ == expected.kind)
        value = kind.convert(got)
        if value is None or kind.form(value) != expected.form:
            cause = Cause("wrong kind of result", f"The answer must be {expected.form}.")
            return Difference("other", expected, got, cause=cause)
        if not expected.checksum:
            return None
        if _checksum(kind.atoms(value, rules), expected, rules) == expected.checksum:
            return None
        return Difference("other", expected, got)

    def show(self, value: Secret, prefix: str = "") -> str:
        return f"{value.form}, which is for you to find"
