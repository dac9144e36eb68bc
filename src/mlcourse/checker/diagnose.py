"""Find the likely cause of a failure. Wrong advice is worse than none, so each needs evidence."""

import itertools
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from .calling import Namespace, fingerprint
from .compare import compare
from .evidence import Evidence
from .exceptions.wording import described
from .kinds.base import Cause, Difference
from .kinds.numbers import as_numbers, close
from .kinds.tables import is_table
from .patterns import RETURNS_NOTHING, find_patterns, last_resorts
from .plain import decode
from .specs import CaseSpec, Deviation, Effect, Form
from .watcher import Edit

# A known mistake whose result here is commonplace (0, a shape, a noisy estimate) is named only if
# it matches the answer on this share of the cases in which either of the two goes wrong.
AGREEMENT = 0.7
NUDGES = ("scale", "reverse")
# An exception of these causes may lie downstream of the slip, so a repair says more.
SYMPTOMS = ("", "does not fit its place", "shapes do not fit", "matrices do not fit")
# For trying small changes to a wrong answer. The clock's limit is for an answer in the sandbox.
SEARCH_CPU_SECONDS, SEARCH_SECONDS = 0.15, 0.4


def known_mistake(evidence: Evidence, case: CaseSpec) -> Cause | None:
    """Return the catalogued mistake that gives the same results as the answer, if one does."""
    suspects = [name for name in case.mistakes if evidence.acts_like(name, case)]
    if not suspects:
        return None
    distinctive = _is_distinctive(case, case.mistakes[suspects[0]])
    if len(suspects) > 1 or not distinctive:
        scores = {name: evidence.agreement(name, evidence.cases) for name in suspects}
        best = max(scores.values())
        suspects = [name for name in suspects if scores[name] == best]
        if case.only:  # The other results may be wrong in a way of their own.
            alike = [other for other in evidence.cases if other.only == case.only]
            best = max(best, min(evidence.agreement(name, alike) for name in suspects))
        needed = 1 if _is_blank(evidence.trial(case).value) else AGREEMENT
        if best < needed and not (distinctive and len(suspects) == 1):
            return None
    advice = dict.fromkeys(evidence.attempt.task.advice[name] for name in suspects)
    return Cause(suspects[0], " Or: ".join(advice))


def _is_blank(value: Any) -> bool:
    """Return whether a result is zero or empty, as that of many different mistakes is."""
    numbers = as_numbers(value)
    return isinstance(value, dict) and not value if numbers is None else not numbers.any()


def _is_distinctive(case: CaseSpec, known: Deviation) -> bool:
    """Return whether a result has so many exact digits that no other mistake would give it."""

    def has_many_digits(value: Any) -> bool:
        if isinstance(value, list):
            return any(map(has_many_digits, value))
        if not isinstance(value, float) or not np.isfinite(value):
            return False
        return not close(value, float(Fraction(value).limit_denominator(100)), 0)

    gives = decode(known.detail) if known.effect is Effect.GIVES else None
    if case.only and isinstance(gives, list):
        gives = [v for part, v in zip(case.parts, gives, strict=False) if part in case.only]
    return case.atol < 1e-9 and has_many_digits(gives)


def general_causes(
    evidence: Evidence, case: CaseSpec, siblings: Sequence[CaseSpec]
) -> Iterator[Cause]:
    """Yield the causes that need no catalogue, best first."""
    trial = evidence.trial(case)
    if trial.raised:
        told = evidence.explained(case).explanation
        if "ran out of time" in trial.raised.message:
            yield Cause("Stopped", "Look for a loop that cannot end on this input, or is slow.")
        if told.name in SYMPTOMS:
            yield from repaired(evidence, case, siblings)
        yield Cause(told.name, told.advice)
    elif trial.unusable:
        yield from repaired(evidence, case, siblings)
        if trial.value is None:
            yield RETURNS_NOTHING
        advice = f"You return {described(trial.value)}. Compare that with the docstring."
        yield Cause("wrong kind of result", advice)
    elif difference := evidence.difference(case):
        if case.advice and difference.got is not None:
            yield Cause(case.claim, case.advice)
        yield from repaired(evidence, case, siblings)
        again = trial if case.random else evidence.attempt.run(case)
        if fingerprint(again.value) != fingerprint(trial.value):
            advice = "Do you keep anything between calls, or draw numbers without the given seed?"
            yield Cause("not repeatable", f"The same call gives another result each time. {advice}")
        yield from _swapped_parts(case, trial.value, difference)
        others = [evidence.difference(c) for c in siblings if c is not case and not c.advice]
        with np.errstate(all="ignore"):
            patterns = list(find_patterns(difference, list(filter(None, others)), trial.arguments))
        if trial.calls > 1:  # The result is the case's own list, whose ends and order mean nothing.
            patterns = [p for p in patterns if p.name not in ("wrong at one end", "wrong order")]
        yield from patterns
        yield from _ignored_arguments(evidence, case)
        passes_others = len(list(filter(None, others))) < len(others) / 2
        yield from last_resorts(difference, passes_others)


def repaired(evidence: Evidence, case: CaseSpec, siblings: Sequence[CaseSpec]) -> Iterator[Cause]:
    """Yield the slip, if undoing just that makes the answer pass."""
    raised = evidence.trial(case).raised
    if evidence.attempt.task.form is Form.VARIABLE or (raised and raised.kind == "Stopped"):
        return
    cpu, clock = time.process_time() + SEARCH_CPU_SECONDS, time.perf_counter() + SEARCH_SECONDS

    def in_time(_: object = None) -> bool:
        return time.process_time() < cpu and time.perf_counter() < clock

    for number in itertools.count():
        if not in_time() or not (found := evidence.attempt.edited(number)):
            return
        changed = Evidence(found[1])
        others = itertools.takewhile(in_time, evidence.cases)
        if all(map(changed.passes, itertools.chain([case], siblings, others))):
            yield found[0]


def _swapped_parts(case: CaseSpec, value: Any, difference: Difference) -> Iterator[Cause]:
    parts, here = case.parts, difference.part
    if not here:
        return
    if (number := as_numbers(difference.expected)) is not None and number.tolist() in (0, 0.5, 1):
        return  # Too easily a coincidence.
    for other, member in zip(parts, value, strict=True):
        if compare(replace(case, only=[here]), [member] * len(parts), case.expected) is None:
            advice = f"What you return as {other} is the right {here}."
            yield Cause("results swapped", f"{advice} The order is {', '.join(parts)}.")


def _ignored_arguments(evidence: Evidence, case: CaseSpec) -> Iterator[Cause]:
    def is_ignored(name: str, witness: CaseSpec) -> bool:
        trial = evidence.attempt.run(witness, nudge(name, witness.depends_on[name]))
        unchanged = fingerprint(trial.value) == fingerprint(evidence.trial(witness).value)
        return trial.finished and unchanged

    ignored = []
    for name in case.depends_on:
        witnesses = [other for other in evidence.cases if name in other.depends_on]
        if all(is_ignored(name, witness) for witness in [case, *witnesses[:3]]):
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
        elif is_table(value) or (array := as_numbers(value)) is None:
            return
        elif how == "reverse":
            arguments[name] = value[::-1] if array.ndim else value  # type: ignore[index]
        elif isinstance(value, int):
            arguments[name] = value + 1
        else:
            scaled = 0.83 * array
            arguments[name] = scaled if isinstance(value, np.ndarray) else scaled.tolist()

    return edit
