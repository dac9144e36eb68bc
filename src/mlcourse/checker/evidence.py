"""What an answer does on the visible cases, each run once and only when needed."""

import itertools
import time
from collections.abc import Iterator
from functools import cached_property

from .compare import compare
from .kinds.base import Difference
from .specs import CaseSpec
from .trial import Attempt, CaseRun

# For seeking a cause. The clock's limit is for an answer in the sandbox, whose CPU is not ours.
CPU_SECONDS, CLOCK_SECONDS = 0.15, 0.4
# After a slow check the search is shorter, so that the two together take about 0.2 s.
SHORTEST_SEARCH, WITH_THE_CHECK = 0.05, 0.2
STRIDE = 5


class Evidence:
    def __init__(self, attempt: Attempt) -> None:
        self.attempt = attempt
        self.cases = [case for prop in attempt.task.graded for case in prop.cases]
        self._trials: dict[str, CaseRun] = {}
        self._explained: set[str] = set()
        self._began = time.process_time()

    def trial(self, case: CaseSpec) -> CaseRun:
        if case.code not in self._trials:
            self._trials[case.code] = self.attempt.run(case)
        return self._trials[case.code]

    def explained(self, case: CaseSpec) -> CaseRun:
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

    def in_time(self) -> bool:
        """Return whether the search for a cause may go on. Its time runs from the first call."""
        cpu, clock = self._deadlines
        return time.process_time() < cpu and time.perf_counter() < clock

    @cached_property
    def _deadlines(self) -> tuple[float, float]:
        now = time.process_time()
        left = max(SHORTEST_SEARCH, self._began + WITH_THE_CHECK - now)
        return now + min(CPU_SECONDS, left), time.perf_counter() + CLOCK_SECONDS

    def spread_cases(self) -> list[CaseSpec]:
        """Return the cases in an order whose first few come from all over the task."""
        return [case for start in range(STRIDE) for case in self.cases[::-1][start::STRIDE]]

    def further_cases(self) -> Iterator[CaseSpec]:
        """Yield the cases for which there is time."""
        return itertools.takewhile(lambda _: self.in_time(), self.spread_cases())
