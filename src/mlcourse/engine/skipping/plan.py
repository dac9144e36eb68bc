"""Choose the statements to run, and choose again if the results cast doubt on that choice."""

import ast
import functools
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace

from mlcourse import code
from mlcourse.engine.job import Failure, Method, Result
from mlcourse.engine.orders import Rendering, Role, Script, Step
from mlcourse.engine.skipping.imports import Sources
from mlcourse.engine.skipping.needs import GETTER, Plan, trace_back
from mlcourse.engine.skipping.reading import Reading
from mlcourse.engine.skipping.seeding import last_seeded_by_us
from mlcourse.engine.skipping.sketches import Sketch, sketches_of
from mlcourse.engine.skipping.things import Unfathomable
from mlcourse.engine.skipping.tracker import Key
from mlcourse.engine.trace import Trace


class Planner:
    def __init__(self, script: Script, modules: Mapping[str, str], last: bool) -> None:
        """Unless the notebook is the `last` to run, the files that it leaves behind matter too."""
        self._script, self._steps, self._last = script, script.steps, last
        text = "\n".join(step.source for step in script.steps if step.role is not Role.OUTSIDE_TEST)
        self._sources = Sources(modules, text, script.method is Method.CHECKER)
        self._seeded = last_seeded_by_us(script, modules)
        self._failed: set[int] = set()  # The steps that did not run to their ends.

    def everything(self, drawing: Rendering = Rendering.PICTURE) -> Plan:
        texts = [*(step.source for step in self._steps), *self._sources.modules.values()]
        imports = frozenset(name for text in texts for name in code.imported_modules(text))
        chosen = tuple(step.statements for step in self._steps)
        return Plan(chosen, (drawing,) * len(chosen), imports, self._seeded)

    def _unskipped(self) -> Plan:
        """Return a plan that runs everything, and lays out figures if a test may look at them."""
        looks = any(GETTER.search(s.source) for s in self._steps if s.role is Role.LIVE_TEST)
        return self.everything(Rendering.LAYOUT if looks else Rendering.NOTHING)

    def needed(self) -> Plan:
        wanted = [
            n for n, step in enumerate(self._steps) if step.shown or step.role is Role.LIVE_TEST
        ]
        return self._choose({(n, at) for n in wanted for at in self._steps[n].statements})

    def repeat(self, numbers: Collection[int], traces: Sequence[Trace]) -> Plan:
        """Return a plan in which the steps with these numbers end as they did in the traces."""
        self._failed = {n for n, trace in enumerate(traces) if trace.result.failure}
        ends = {n: None if self._steps[n].is_test else traces[n].failed_at for n in numbers}
        keys = {
            (n, at)
            for n, end in ends.items()
            for at in self._steps[n].statements
            if end is None or at <= end
        }
        return self._choose(keys)

    def reconsider(self, plan: Plan, results: Sequence[Result]) -> Plan:
        """Return the same plan if its results stand, and otherwise one that runs more."""
        whole = tuple(step.statements for step in self._steps)
        pairs = list(zip(self._steps, results, strict=True))
        if all(
            step.role is Role.OUTSIDE_TEST or a == b
            for step, a, b in zip(self._steps, whole, plan.chosen, strict=True)
        ):
            return plan
        if plan.doubtful and any(_loses_points(step, result) for step, result in pairs):
            return self._unskipped()
        # A statement that failed has not replaced a variable, whose earlier value may then count.
        failed = {
            n for n, (s, r) in enumerate(pairs) if r.failure and s.role is not Role.OUTSIDE_TEST
        }
        if failed <= self._failed:
            return plan
        self._failed |= failed
        wider = self._choose(plan.keys)
        return plan if wider.keys <= plan.keys else wider

    def _choose(self, wanted: set[Key]) -> Plan:
        """Return the plan that runs the wanted statements, and all that they or a test can need."""
        try:
            if self._script.method is Method.CHECKER:
                return self._with_sketches(wanted) or self._trace_back(wanted, self.read())
            # Only a statement that is run can be seen to fail, so no other is relied on to succeed.
            hopeful = self._trace_back(wanted, self.read(lambda key: True)).keys
            return self._trace_back(hopeful, self.read(hopeful.__contains__))
        except Unfathomable, RecursionError:
            return self._unskipped()

    def read(self, relied_on: Callable[[Key], bool] = lambda key: False) -> Reading:
        """With our checker nothing is relied on, as any definition of a name may get its turn."""
        return Reading(self._script, self._sources, relied_on, self._failed, {})

    def _with_sketches(self, wanted: set[Key]) -> Plan | None:
        """Return the plan, if sketches of the instructor's demonstrations are enough to find it."""
        ours = _instructors(self._steps)
        known = _sketches(tuple(ours.values()), tuple(self._sources.modules.items()))
        numbers = list(ours)
        sketches = {(numbers[number], at): sketch for (number, at), sketch in known.items()}
        if not sketches:
            return None
        reading = Reading(self._script, self._sources, lambda key: False, self._failed, sketches)
        plan = self._trace_back(wanted, reading)
        return None if reading.uses_a_sketch or plan.keys & sketches.keys() else plan

    def _trace_back(self, wanted: set[Key], reading: Reading) -> Plan:
        return trace_back(self._steps, wanted, reading, self._last, self._seeded)


def _loses_points(step: Step, result: Result) -> bool:
    if not step.is_test or result.failure is Failure.NOT_ATTEMPTED:
        return False
    return bool(result.failure) or (result.credit is not None and result.credit < step.points)


def needed_outside(steps: Sequence[Step], modules: Mapping[str, str]) -> list[frozenset[int]]:
    """Return those statements of the instructor's cells that the judge's own tests need."""
    ours = _instructors(steps)
    chosen = dict(
        zip(ours, _needed_by_tests(tuple(ours.values()), tuple(modules.items())), strict=True)
    )
    return [chosen.get(number, frozenset()) for number in range(len(steps))]


def _instructors(steps: Sequence[Step]) -> dict[int, Step]:
    """Return the instructor's steps by their numbers, in a form that is equal for all students."""
    roles = (Role.GIVEN, Role.OUTSIDE_TEST)
    return {n: replace(step, position=0) for n, step in enumerate(steps) if step.role in roles}


@functools.lru_cache(maxsize=64)
def _sketches(steps: tuple[Step, ...], modules: tuple[tuple[str, str], ...]) -> dict[Key, Sketch]:
    """Return a sketch of each of the instructor's statements but for imports and definitions."""
    reading = Planner(Script(steps, steps, Method.CHECKER, ()), dict(modules), True).read()
    candidates = {
        (number, at)
        for number, step in enumerate(steps)
        if step.role is Role.GIVEN and not step.shown and (tree := code.parse_as_run(step.source))
        for at, node in enumerate(tree.body)
        if not isinstance(node, code.Definition | ast.Import | ast.ImportFrom)
    }
    return sketches_of(reading.footprints, candidates, reading.tracker)


@functools.lru_cache(maxsize=64)
def _needed_by_tests(
    steps: tuple[Step, ...], modules: tuple[tuple[str, str], ...]
) -> tuple[frozenset[int], ...]:
    inside = tuple(
        replace(s, role=Role.LIVE_TEST if s.is_test else s.role, shown=False) for s in steps
    )
    return Planner(Script(inside, inside, Method.CHECKER, ()), dict(modules), True).needed().chosen
