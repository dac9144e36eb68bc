"""What an answer does on the visible cases, each run once and only when needed."""

from collections.abc import Sequence

import numpy as np

from .compare import compare
from .exceptions.wording import shapes_in
from .kinds.base import Difference
from .specs import CaseSpec, Deviation, Effect
from .trial import Attempt
from .watcher import Trial


class Evidence:
    def __init__(self, attempt: Attempt) -> None:
        self.attempt = attempt
        self.cases = [case for prop in attempt.task.graded for case in prop.cases]
        self._trials: dict[str, Trial] = {}
        self._explained: set[str] = set()

    def trial(self, case: CaseSpec) -> Trial:
        if case.code not in self._trials:
            self._trials[case.code] = self.attempt.run(case)
        return self._trials[case.code]

    def explained(self, case: CaseSpec) -> Trial:
        """Return the trial, with all that is known of its exception. Never for a hidden case."""
        trial = self.trial(case)
        if trial.raised and trial.raised.kind != "Stopped" and case.code not in self._explained:
            self._explained.add(case.code)
            again = self.attempt.run(case, explaining=True)
            if again.raised and again.raised.lines == trial.raised.lines:
                trial.explanation = again.explanation
        return trial

    def is_stub(self, case: CaseSpec) -> bool:
        """Return whether the case ends in a stub to which nothing has been added."""
        raised = self.trial(case).raised
        unfinished = bool(raised and raised.kind == "NotImplementedError")
        return unfinished and not self.explained(case).explanation.advice

    def passes(self, case: CaseSpec) -> bool:
        return self.trial(case).finished and not self.difference(case)

    def difference(self, case: CaseSpec) -> Difference | None:
        trial = self.trial(case)
        return compare(case, trial.value, case.expected) if trial.finished else None

    def acts_like(self, mistake: str, case: CaseSpec) -> bool:
        trial = self.trial(case)
        effect, detail = case.mistakes.get(mistake, Deviation(Effect.GIVES, case.expected))
        if trial.raised:
            return effect is Effect.RAISES and detail == trial.raised.mark
        if trial.unusable:
            return effect is Effect.UNUSABLE
        if effect is Effect.DIFFERS:
            return self.difference(case) is not None and detail == shapes_in(trial.value)
        return effect is Effect.GIVES and compare(case, trial.value, detail) is None

    def agreement(self, mistake: str, cases: Sequence[CaseSpec]) -> float:
        telling = [case for case in cases if mistake in case.mistakes or not self.passes(case)]
        return float(np.mean([self.acts_like(mistake, case) for case in telling]))
