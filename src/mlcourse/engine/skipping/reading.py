"""Read a notebook from top to bottom, and give the footprint of each statement and outside test."""

import ast
import functools
from collections.abc import Callable, Collection, Iterator, Mapping

from mlcourse import code
from mlcourse.engine.orders import Role, Script, Step
from mlcourse.engine.skipping.imports import Sources
from mlcourse.engine.skipping.shared_state import GENERATORS
from mlcourse.engine.skipping.sketches import Sketch, Sketcher
from mlcourse.engine.skipping.statements import StatementReader
from mlcourse.engine.skipping.things import NOTHING, Figures
from mlcourse.engine.skipping.tracker import Footprint, Key

OUTSIDE = -1  # In the place of a statement, for a test that the judge runs.


class Reading:
    def __init__(
        self,
        script: Script,
        sources: Sources,
        relied_on: Callable[[Key], bool],
        failed: Collection[int],
        sketches: Mapping[Key, Sketch],
    ) -> None:
        """Statements that are `relied_on` succeed, unless their step is known to have `failed`."""
        self._script, self._relied_on, self._failed = script, relied_on, failed
        self._reader = StatementReader(sources, script.answers)
        self._sketches, self._sketcher = sketches, Sketcher(self._reader)
        self.tracker = self._reader.tracker
        self.footprints = list(self._read_all())

    @property
    def uses_a_sketch(self) -> bool:
        """Whether code that was read in full uses a value of which we have only a sketch."""
        return any(self._sketcher.unseen in footprint.reads for _, footprint in self.footprints)

    def _read_all(self) -> Iterator[tuple[Key, Footprint]]:
        steps = self._script.steps
        outside = [n for n, step in enumerate(steps) if step.role is Role.OUTSIDE_TEST]
        for number, step in enumerate(steps):
            if number not in outside:
                yield from self._read_step(number, step)
        if outside:  # Failed statements are tried again at the end.
            for number in sorted(set(self._failed).difference(outside)):
                yield from self._read_step(number, steps[number])
            yield (outside[-1], OUTSIDE), self._tests_from_outside()

    def _read_step(self, number: int, step: Step) -> Iterator[tuple[Key, Footprint]]:
        self.tracker.hinted = step.hinted
        if not self.tracker.figures_last:
            self.tracker.figures = Figures(step=number)
        body: list[ast.stmt] = tree.body if (tree := code.parse_as_run(step.source)) else []
        for at, node in enumerate(body):
            key = number, at
            if key in self._sketches:
                yield key, self._sketcher.footprint_of(self._sketches[key])
            elif at in step.statements:
                may_fail = at in step.optional or number in self._failed
                action = functools.partial(self._reader.read_top_level, node, node is body[-1])
                yield key, self._reader.footprint_of(action, self._relied_on(key) and not may_fail)

    def _tests_from_outside(self) -> Footprint:
        """They run after the last cell, on the variables as they stood at any earlier time.

        One reading covers them all: nothing is relied on, so each name keeps all that it has meant.
        """
        reader, tracker, after_all = self._reader, self.tracker, len(self._script.steps)
        tracker.hinted = False

        def use_answers() -> None:
            for generator in GENERATORS.values():  # They are seeded before each such test.
                tracker.bind(tracker.hidden, generator, NOTHING)
            if not tracker.figures_last:  # Those of the last cell are closed by now.
                tracker.figures = tracker.once("figures", lambda: Figures(step=after_all))
            for name in self._script.answers:
                reader.calls.exercise(name, reader.load(name, tracker.notebook.scope))

        return reader.footprint_of(use_answers, certain=False)
