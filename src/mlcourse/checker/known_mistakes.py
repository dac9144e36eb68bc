"""Recognise a mistake of the task's catalogue by its results. One case alone is no evidence."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .compare import compare
from .evidence import Evidence
from .exceptions.wording import shapes_in
from .kinds.base import Cause
from .kinds.numbers import as_numbers
from .plain import decode, encode
from .specs import CaseSpec, Deviation, Effect


def known_mistake(evidence: Evidence, case: CaseSpec) -> Cause | None:
    """Return the one catalogued mistake that acts like the answer on every case that was tried."""
    suspects = [name for name in case.mistakes if acts_like(evidence, name, case)]
    advice, says_little = evidence.attempt.task.advice, _is_blank(evidence.trial(case).returned)
    for other in _witnesses(evidence, case) if suspects else []:
        trial = evidence.trial(other)
        agreeing = [name for name in suspects if acts_like(evidence, name, other)]
        # A further fault may show in another of the results, or as an exception on another input.
        elsewhere = bool(case.only) and other.only != case.only
        if not agreeing and (elsewhere or (trial.raised and not evidence.trial(case).raised)):
            continue
        if not (suspects := agreeing):
            return None
        says_little = says_little and _is_blank(trial.returned)
    if says_little or len({advice[name] for name in suspects}) != 1:
        return None
    return Cause(suspects[0], advice[suspects[0]])


def acts_like(evidence: Evidence, mistake: str, case: CaseSpec) -> bool:
    trial = evidence.trial(case)
    effect, detail = case.mistakes.get(mistake, Deviation(Effect.GIVES, case.expected))
    if trial.raised:
        return effect is Effect.RAISES and detail == trial.raised.mark
    if trial.unusable:
        return effect is Effect.UNUSABLE
    if effect is Effect.DIFFERS:
        return evidence.difference(case) is not None and detail == shapes_in(trial.value)
    if effect is not Effect.GIVES or compare(case, trial.value, detail):
        return False
    # A plot may hold more than is expected of it, so it must also hold no more than the mistake's.
    is_mistaken_plot = evidence.attempt.task.plot and mistake in case.mistakes
    return not (is_mistaken_plot and compare(case, decode(detail), encode(trial.value)))


def _witnesses(evidence: Evidence, case: CaseSpec) -> Iterator[CaseSpec]:
    return (other for other in evidence.further_cases() if other is not case)


def _is_blank(value: Any) -> bool:
    """Return whether a result is zero, NaN or empty, as that of many different mistakes is."""
    if (numbers := as_numbers(value)) is None:
        return isinstance(value, dict) and not value
    return not numbers[np.isfinite(numbers)].any()
