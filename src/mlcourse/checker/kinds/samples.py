"""Random draws, held against a distribution: how many of them lie up to each of several marks."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from .base import Cause, Convert, Difference, Kind, Rules
from .numbers import Numbers


@dataclass(frozen=True)
class Draws:
    """What a right sample is like. `build` derives the counts from binomial quantiles."""

    shape: list[int]
    marks: list[float]
    shares: list[float]  # The distribution function at each mark.
    fewest: list[int]
    most: list[int]


class Samples(Kind):
    tags = ("draws",)
    noun = "numbers"

    def owns(self, value: Any) -> bool:
        return isinstance(value, Draws)

    def encode(self, value: Any, member: Convert) -> Any:
        return {"draws": asdict(value)}

    def decode(self, tag: str, content: Any, member: Convert) -> Any:
        return Draws(**content)

    def convert(self, got: Any) -> Any:
        return Numbers().convert(got)

    def compare(self, expected: Draws, got: np.ndarray, rules: Rules) -> Difference | None:
        if list(got.shape) != expected.shape:
            advice = f"The shape is {got.shape} and should be {tuple(expected.shape)}."
            return Difference("other", expected, got, cause=Cause("wrong shape", advice))
        if not np.isfinite(got).all():
            cause = Cause("not finite", "Your draws hold NaN or infinity.")
            return Difference("other", expected, got, cause=cause)
        counts = np.searchsorted(np.sort(got, axis=None), expected.marks, side="right")
        excess = np.maximum(expected.fewest - counts, counts - expected.most)
        if excess.max() <= 0:
            return None
        at = excess.argmax()
        share, mark = counts[at] / got.size, expected.marks[at]
        where = f"{share:.1%} of your draws lie up to {mark:.4g}, for {expected.shares[at]:.1%}"
        side = "up to" if share > expected.shares[at] else "above"
        advice = (
            f"Too many of your draws lie {side} {mark:.4g}, by more than chance can explain. "
            "Plot their histogram over the density."
        )
        cause = Cause("wrong distribution", advice)
        return Difference("other", expected, got, where=where, cause=cause)

    def show(self, value: Draws, prefix: str = "") -> str:
        return f"{prefix}{np.prod(value.shape)} draws from the distribution in the problem"
