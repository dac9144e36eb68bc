"""Find the cause of a failure that the catalogue does not know.

Wrong advice is worse than none. So a remedy is named only once it has been tried, and all else that
is said has been measured.
"""

import ast
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .calling import Namespace, fingerprint
from .compare import compare
from .evidence import Evidence
from .exceptions.explain import SYMPTOMS
from .exceptions.operators import NOT_FINITE
from .exceptions.wording import described
from .kinds.base import Cause, Difference
from .kinds.numbers import as_numbers
from .kinds.tables import is_table
from .patterns import Miss, find_patterns
from .repairs import OutOfTime
from .specs import CaseSpec, Form, TaskSpec
from .watcher import Edit

NUDGES = ("scale", "reverse")
TRIES_IN_GRADING = 40  # There each change costs two trips to the sandbox.
FIRST_SENTENCE = re.compile(r"(`[^`]*`|[^`])*?\.(?= |$)")  # A rule opens with what it has seen.
RETURNS_NOTHING = Cause("returns nothing", "Your function returns None. Is the `return` missing?")


def general_causes(
    evidence: Evidence, case: CaseSpec, siblings: Sequence[CaseSpec]
) -> Iterator[Cause]:
    """Yield the causes that need no catalogue, best first. `siblings` are the check's cases."""
    trial = evidence.trial(case)
    if trial.raised:
        told = evidence.explained(case).explanation
        if "ran out of time" in trial.raised.message:
            yield Cause("Stopped", "Look for a loop that cannot end on this input, or is slow.")
        if told.name in SYMPTOMS and (slip := _repaired(evidence, case, siblings)):
            seen = FIRST_SENTENCE.match(told.advice) if told.name else None
            yield Cause(slip.name, f"{seen[0]} {slip.advice}" if seen else slip.advice)
        yield Cause(told.name, told.advice)
        return
    difference, task = evidence.difference(case), evidence.attempt.task
    is_whole = _shows_the_result(task, case)
    if difference and difference.got is not None and _fails_only_as_foreseen(evidence, case):
        yield Cause(case.claim, case.advice)
    if slip := _repaired(evidence, case, siblings):
        shown = difference and difference.cause
        yield Cause(slip.name, f"{shown.advice} {slip.advice}" if shown else slip.advice)
    must_return = task.form is Form.FUNCTION and not task.in_place
    if trial.value is None or (must_return and trial.returned is None):
        yield RETURNS_NOTHING
    if not difference:
        advice = f"You return {described(trial.value)}. Compare that with the docstring."
        yield Cause("wrong kind of result", advice)
        return
    if is_whole:
        yield from _of_the_result(evidence, case, difference, siblings)
    if difference.cause:
        yield difference.cause
    if not is_whole and task.form is not Form.VARIABLE:
        advice = f"You return {described(trial.returned)}. Expected and Got show what the last line"
        yield Cause("", f"{advice} of the input makes of that.")


def _fails_only_as_foreseen(evidence: Evidence, case: CaseSpec) -> bool:
    """Return whether a case's own advice applies: it tests a claim, or ordinary inputs pass."""
    if not case.advice or isinstance(case.expected, bool):
        return bool(case.advice)
    return all(evidence.passes(other) for other in evidence.further_cases() if not other.advice)


def _repaired(evidence: Evidence, case: CaseSpec, siblings: Sequence[CaseSpec]) -> Cause | None:
    """Return the slip, if undoing just that makes the answer pass."""
    attempt, raised = evidence.attempt, evidence.trial(case).raised
    if attempt.task.form is Form.VARIABLE or (raised and raised.kind == "Stopped"):
        return None
    in_sandbox = hasattr(type(attempt.answer), "standing_in")
    # A change may suit one check by chance, so a case of every other is always tried as well.
    needed = [*(last for prop in attempt.task.graded for last in prop.cases[-1:]), *siblings]
    for number in range(TRIES_IN_GRADING) if in_sandbox else itertools.count():
        if not evidence.in_time() or not (found := attempt.edited(number)):
            break
        slip, changed = found[0], Evidence(found[1])
        others = itertools.chain(needed, evidence.further_cases())
        if changed.passes(case) and not _refuted(changed, others, evidence):
            return slip
    return None


def _refuted(changed: Evidence, cases: Iterable[CaseSpec], search: Evidence) -> bool:
    """Return whether a copy fails a case. One that is too long for a copy's time proves nothing."""
    for case in cases:
        raised = changed.trial(case).raised
        if raised and raised.kind == OutOfTime.__name__:
            if not search.in_time():
                break
        elif not changed.passes(case):
            return True
    return False


def _shows_the_result(task: TaskSpec, case: CaseSpec) -> bool:
    """Return whether a case compares what the answer returns, and not something made from that."""
    match ast.parse(case.code).body[-1]:
        case ast.Expr(ast.Name(name) | ast.Call(ast.Name(name))):
            return name == task.name
        case ast.Expr(ast.Call(ast.Attribute(_, method))):
            return method in task.methods
        case ast.Expr(ast.Tuple(members)):  # The result was unpacked, and is put together again.
            return [ast.unparse(member) for member in members] == list(case.parts)
    return False


def _of_the_result(
    evidence: Evidence, case: CaseSpec, difference: Difference, siblings: Sequence[CaseSpec]
) -> Iterator[Cause]:
    trial, task = evidence.trial(case), evidence.attempt.task
    if difference.kind == "count":
        advice = f"Return {len(case.parts)} results together: {', '.join(case.parts)}."
        yield Cause("wrong number of results", f"You return {described(trial.value)}. {advice}")
    if difference.got is None:
        yield Cause("returns nothing", f"What you return as {difference.part} is None.")
    if difference.kind == "other" and _holds_none(difference.got):
        advice = f"Your {difference.part or 'result'} holds None. That is what a function gives"
        yield Cause("holds None", f"{advice} when it meets no `return`.")
    again = trial if case.random else evidence.attempt.run(case)
    if difference.kind != "shape" and fingerprint(again.value) != fingerprint(trial.value):
        advice = "The same call gives another result each time. Look for random numbers that no "
        advice += "argument fixes, data kept between calls, or unset entries of `np.empty`."
        yield Cause("not repeatable", advice)
    yield from _swapped_parts(case, trial.value, difference)
    yield from _source_of_nan(evidence, case, difference)
    others = [other for other in siblings if other is not case and _shows_the_result(task, other)]
    misses = [
        Miss(found.numbers or found, evidence.trial(each).arguments)
        for each in [case, *others]
        if (found := evidence.difference(each))
    ]
    with np.errstate(all="ignore"):
        patterns = list(find_patterns(misses))
    yield from patterns
    if trial.calls == 1 and not difference.cause:
        yield from _ignored_arguments(evidence, case)
    if sum(map(evidence.passes, others)) > (len(others) + 1) / 2 and not difference.cause:
        yield Cause("", "Most cases of this check pass. What sets this input apart, for your code?")


def _holds_none(value: Any) -> bool:
    items = value.tolist() if isinstance(value, np.ndarray) else value
    return isinstance(items, list) and any(item is None for item in items)


def _source_of_nan(evidence: Evidence, case: CaseSpec, difference: Difference) -> Iterator[Cause]:
    got, expected = difference.got, difference.expected
    if difference.kind == "value" and (np.isnan(got) & ~np.isnan(expected)).any():
        told = evidence.attempt.run(case, explaining=True, invalid="raise").explanation
        if told.name == NOT_FINITE:
            yield Cause(told.name, f"Your {difference.part or 'result'} holds NaN. {told.advice}")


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
