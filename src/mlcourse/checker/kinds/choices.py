"""One or several choices from a list, each with the reason why it is right or wrong."""

import re
from dataclasses import asdict, dataclass
from typing import Any

from .base import Cause, Convert, Difference, Kind, Rules


@dataclass(frozen=True)
class Options:
    reasons: dict[str, str]  # By the name of the option, such as "a".
    right: list[str] | None  # None where the verdict is withheld.
    several: bool

    @property
    def prompt(self) -> str:
        names = ", ".join(map(repr, self.reasons))
        return f"a list of those that hold, out of {names}" if self.several else f"one of {names}"

    def picked(self, answer: Any) -> list[str] | None:
        """Return the options that an answer names, as in "B", "(b)", "a, c" or ["a", "c"]."""
        known = {_bare(name): name for name in self.reasons}
        if isinstance(answer, list | tuple | set):
            names = [_bare(item) for item in answer]
        elif _bare(answer) in known:
            names = [_bare(answer)]
        elif isinstance(answer, str):
            names = [word for word in re.findall(r"\w+", answer.casefold()) if word != "and"]
            if len(names) == 1 and self.several:
                names = list(names[0])  # As in "ac".
            if not names:
                return None
        else:
            return None
        chosen = [name for bare, name in known.items() if bare in names]
        valid = set(names) <= known.keys() and (self.several or len(chosen) == 1)
        return chosen if valid else None


def _bare(name: Any) -> str:
    return str(name).casefold().strip(" ().")


class Choices(Kind):
    tags = ("options",)

    def owns(self, value: Any) -> bool:
        return isinstance(value, Options)

    def encode(self, value: Any, member: Convert) -> Any:
        return {"options": asdict(value)}

    def decode(self, tag: str, content: Any, member: Convert) -> Any:
        return Options(**content)

    def convert(self, got: Any) -> Any:
        return got

    def compare(self, expected: Options, got: Any, rules: Rules) -> Difference | None:
        picked = expected.picked(got)
        if picked is None:
            cause = Cause("not an option", f"Answer with {expected.prompt}.")
        elif expected.right is None or picked == expected.right:
            return None
        elif wrong := [name for name in picked if name not in expected.right]:
            reasons = " ".join(f"({name}) {expected.reasons[name]}" for name in wrong)
            cause = Cause(f"chose {', '.join(wrong)}", reasons)
        else:
            cause = Cause("choice missing", "None of your choices is wrong, but some are missing.")
        return Difference("other", expected, got, cause=cause)

    def show(self, value: Options, prefix: str = "") -> str:
        return "all the options that hold" if value.several else "the option that holds"
