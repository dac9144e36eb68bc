"""Find the likely cause of a failure. Wrong advice is worse than none, so each needs evidence."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .calling import Namespace
from .compare import Difference, as_numbers, compare
from .patterns import Cause, explain_error, find_patterns
from .plain import decode, encode
from .trial import Attempt, Edit, Spec, Trial

# A known mistake whose result here is commonplace (0, a shape, a noisy estimate) is named only
# if it also predicts this share of the answer's results on all the other cases.
AGREEMENT = 0.9
NUDGES = ("scale", "reverse")


class Evidence:
    """An answer's results on the visible cases, each obtained once and only when needed."""

    def __init__(self, attempt: Attempt) -> None:
        self.attempt = attempt
        self.cases = [
            case
            for prop in attempt.task["properties"]
            if not prop["practice"]
            for case in prop["cases"]
        ]
        self._trials: dict[str, Trial] = {}

    def trial(self, case: Spec) -> Trial:
        if case["code"] not in self._trials:
            self._trials[case["code"]] = self.attempt.run(case)
        return self._trials[case["code"]]

    def difference(self, case: Spec) -> Difference | None:
        trial = self.trial(case)
        return compare(case, trial.value, case["expected"]) if trial.finished else None

    def acts_like(self, mistake: str, case: Spec) -> bool:
        trial, known = self.trial(case), case["mistakes"].get(mistake, {"gives": case["expected"]})
        if trial.raised:
            return bool(known.get("raises") == trial.raised.kind)
        if trial.unusable:
            return not known
        if "differs" in known:  # Too long to store.
            return self.difference(case) is not None
        return "gives" in known and compare(case, trial.value, known["gives"]) is None


def known_mistake(evidence: Evidence, case: Spec) -> Cause | None:
    """Return the catalogued mistake that gives the same results as the answer, if one does."""
    suspects = [name for name in case["mistakes"] if evidence.acts_like(name, case)]
    if not suspects:
        return None
    distinctive = _is_distinctive(case, case["mistakes"][suspects[0]])
    if len(suspects) > 1 or not distinctive:
        scores = {
            name: np.mean([evidence.acts_like(name, other) for other in evidence.cases])
            for name in suspects
        }
        best = max(scores.values())
        suspects = [name for name in suspects if scores[name] == best]
        if best < AGREEMENT and not (distinctive and len(suspects) == 1):
            return None
    advice = dict.fromkeys(evidence.attempt.task["advice"][name] for name in suspects)
    return Cause(suspects[0], " Or: ".join(advice))


def _is_distinctive(case: Spec, known: Spec) -> bool:
    """Return whether a result has so many exact digits that no other mistake would give it."""

    def has_many_digits(value: Any) -> bool:
        if isinstance(value, list):
            return any(map(has_many_digits, value))
        return isinstance(value, float) and np.isfinite(value) and float(f"{value:.5g}") != value

    gives = decode(known.get("gives"))
    if case["only"] and isinstance(gives, list):
        gives = [v for part, v in zip(case["parts"], gives, strict=False) if part in case["only"]]
    return case["atol"] < 1e-9 and has_many_digits(gives)


def general_causes(evidence: Evidence, case: Spec, siblings: list[Spec]) -> Iterator[Cause]:
    """Yield the causes that need no catalogue, best first."""
    trial = evidence.trial(case)
    if trial.raised:
        yield explain_error(trial.raised)
    elif trial.unusable:
        yield Cause("wrong kind of result", "Compare what you return with the docstring.")
    elif difference := evidence.difference(case):
        if case["advice"] and difference.got is not None:
            yield Cause(case["claim"], case["advice"])
        yield from _swapped_parts(case, trial.value, difference)
        others = [evidence.difference(c) for c in siblings if c is not case and not c["advice"]]
        with np.errstate(all="ignore"):
            patterns = list(find_patterns(difference, list(filter(None, others)), trial.arguments))
        yield from patterns
        yield from _ignored_arguments(evidence, case)


def _swapped_parts(case: Spec, value: Any, difference: Difference) -> Iterator[Cause]:
    if not difference.part:
        return
    parts, got = case["parts"], list(value)
    here = parts.index(difference.part)
    for there, other in enumerate(parts):
        swapped = [got[{here: there, there: here}.get(i, i)] for i in range(len(got))]
        if compare(case | {"only": [difference.part, other]}, swapped, case["expected"]) is None:
            advice = f"{difference.part} and {other} have changed places."
            yield Cause("results swapped", f"{advice} The order is {', '.join(parts)}.")


def _ignored_arguments(evidence: Evidence, case: Spec) -> Iterator[Cause]:
    usual = encode(evidence.trial(case).value)
    ignored = []
    for name, how in case["depends_on"].items():
        trial = evidence.attempt.run(case, nudge(name, how))
        if trial.finished and encode(trial.value) == usual:
            ignored.append(f"`{name}`")
    if ignored:
        advice = f"Your result stays the same when {' or '.join(ignored)} changes, and should not."
        yield Cause("argument ignored", advice)


def nudge(name: str, how: str) -> Edit:
    """Return an edit that alters one argument a little, to see whether the result follows."""

    def edit(arguments: Namespace) -> None:
        value = arguments.get(name)
        if isinstance(value, np.random.RandomState | np.random.Generator):
            value.uniform()
        elif (array := as_numbers(value)) is None:
            return
        elif how == "reverse":
            arguments[name] = value[::-1] if array.ndim else value  # type: ignore[index]
        elif isinstance(value, int):
            arguments[name] = value + 1
        else:
            scaled = 0.83 * array
            arguments[name] = scaled if isinstance(value, np.ndarray) else scaled.tolist()

    return edit
