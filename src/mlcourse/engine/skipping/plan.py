"""Choose the statements to run, by following what each test reads back to what wrote it."""

import ast
import functools
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from mlcourse import code
from mlcourse.engine.job import Failure, Method, Result
from mlcourse.engine.orders import Rendering, Role, Script, Step
from mlcourse.engine.skipping.imports import Sources
from mlcourse.engine.skipping.library_calls import GENERATORS
from mlcourse.engine.skipping.plain_functions import Key, plain_definitions
from mlcourse.engine.skipping.statements import StatementReader
from mlcourse.engine.skipping.things import NOTHING, Figures, Unfathomable
from mlcourse.engine.skipping.tracker import Footprint, Place
from mlcourse.engine.trace import Trace

GETTER = re.compile(r"\.get_\w+\(")  # How Matplotlib is asked about a figure.
OUTSIDE = -1  # In the place of a statement, for a test that the judge runs.


@dataclass(frozen=True)
class Plan:
    chosen: tuple[frozenset[int], ...]  # The statements to run, for each step.
    drawing: tuple[Rendering, ...]
    imports: frozenset[str]
    doubtful: bool = False  # What was left out could matter in a way that we cannot see.
    presumed: bool = False  # The student's code was not analysed, as it is plain functions.

    @property
    def keys(self) -> set[Key]:
        return {(number, at) for number, chosen in enumerate(self.chosen) for at in chosen}


class Planner:
    def __init__(self, script: Script, modules: Mapping[str, str], last: bool) -> None:
        """Unless the notebook is the `last` to run, the files that it leaves behind matter too."""
        self._script, self._steps, self._last = script, script.steps, last
        text = "\n".join(step.source for step in script.steps if step.role is not Role.OUTSIDE_TEST)
        self._sources = Sources(modules, text, script.method is Method.CHECKER)
        self._failed: set[int] = set()  # The steps that did not run to their ends.

    def everything(self, drawing: Rendering = Rendering.PICTURE) -> Plan:
        texts = [*(step.source for step in self._steps), *self._sources.modules.values()]
        imports = frozenset(name for text in texts for name in code.imported_modules(text))
        chosen = tuple(step.statements for step in self._steps)
        return Plan(chosen, (drawing,) * len(chosen), imports)

    def _unskipped(self) -> Plan:
        """Return a plan that runs everything, and lays out figures if a test may look at them."""
        looks = any(GETTER.search(s.source) for s in self._steps if s.role is Role.LIVE_TEST)
        return self.everything(Rendering.LAYOUT if looks else Rendering.NOTHING)

    def needed(self) -> Plan:
        return self._presumed() or self.analysed()

    def _presumed(self) -> Plan | None:
        """For plain functions, return their definitions and what is needed of our own cells."""
        modules = self._sources.modules
        if self._script.method is not Method.CHECKER or not self._last:
            return None
        own = plain_definitions(self._steps, {name.partition(".")[0] for name in modules})
        if own is None:
            return None
        ours = _instructors(self._steps)
        base = _needed_of_ours(tuple(ours.values()), tuple(modules.items()), self._script.answers)
        given = dict(zip(ours, base.chosen, strict=True))
        chosen = tuple(
            given.get(number, frozenset()) | {at for at in step.statements if (number, at) in own}
            for number, step in enumerate(self._steps)
        )
        imports = base.imports.union(*map(code.imported_modules, own.values()))
        return Plan(chosen, (Rendering.NOTHING,) * len(chosen), imports, presumed=True)

    def analysed(self) -> Plan:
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
        if any(_loses_points(step, result) for step, result in pairs):
            sure = self._choose(plan.keys) if plan.presumed else plan  # Before a point is taken.
            if sure.doubtful:
                return self._unskipped()
            if not sure.keys <= plan.keys:
                return sure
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
            if self._script.method is Method.CHECKER:  # Any definition of a name may get its turn.
                return self._trace_back(wanted, lambda key: False)
            # Only a statement that is run can be seen to fail, so no other is relied on to succeed.
            hopeful = self._trace_back(wanted, lambda key: True).keys
            return self._trace_back(hopeful, hopeful.__contains__)
        except (Unfathomable, RecursionError):
            return self._unskipped()

    def _trace_back(self, wanted: set[Key], relied_on: Callable[[Key], bool]) -> Plan:
        reader = StatementReader(self._sources, self._script.answers)
        footprints = self._footprints(reader, relied_on)
        live: set[Place] = set() if self._last else {reader.tracker.files}
        chosen: list[set[int]] = [set() for _ in self._steps]
        imports: set[str] = set()
        inspected: set[int] = set()  # Steps whose figures a later one looks at.
        doubtful = False
        for (number, at), footprint in reversed(footprints):
            step = self._steps[number]
            # If a statement fails, the rest of its cell does not run. So it must have its chance.
            guards = at not in step.optional and any(later > at for later in chosen[number])
            if (
                at == OUTSIDE
                or (number, at) in wanted
                or guards
                or not live.isdisjoint(footprint.writes)
            ):
                chosen[number] |= {at} - {OUTSIDE}
                live = (live - footprint.replaces) | footprint.reads
                imports |= footprint.imports
                inspected |= {
                    p.step for p in footprint.reads if type(p) is Figures and p.step < number
                }
                doubtful |= footprint.unknown
            else:
                doubtful |= footprint.unknown and step.hinted
        for step, own in zip(self._steps, chosen, strict=True):
            own |= _free_failures(step, own)
        drawing = [
            Rendering.LAYOUT if n in inspected else Rendering.NOTHING for n in range(len(chosen))
        ]
        return Plan(tuple(map(frozenset, chosen)), tuple(drawing), frozenset(imports), doubtful)

    def _footprints(
        self, reader: StatementReader, relied_on: Callable[[Key], bool]
    ) -> list[tuple[Key, Footprint]]:
        tracker, found = reader.tracker, []
        answers = self._script.answers

        def read_step(number: int, step: Step) -> None:
            tracker.hinted = step.hinted
            if not tracker.figures_last:
                tracker.figures = Figures(step=number)
            body = tree.body if (tree := code.parse_as_run(step.source)) else []
            for at, node in enumerate(body):
                if at in step.statements:
                    sure = (
                        relied_on((number, at))
                        and at not in step.optional
                        and number not in self._failed
                    )
                    action = functools.partial(reader.read_top_level, node, node is body[-1])
                    found.append(((number, at), reader.footprint_of(action, sure)))

        def look_up(names: Collection[str]) -> None:
            for generator in GENERATORS.values():  # They are seeded before each such test.
                tracker.bind(tracker.hidden, generator, NOTHING)
            for name in names:
                reader.calls.exercise(name, reader.load(name, tracker.notebook.scope))

        outside = [n for n, step in enumerate(self._steps) if step.role is Role.OUTSIDE_TEST]
        before: Collection[str] = ()  # What the test above looked at.
        for number, step in enumerate(self._steps):
            if number in outside:
                named = code.words(step.source).intersection(answers) or set(answers)
                if number - 1 in outside and named == before:
                    continue
                before = named
                found.append(
                    (
                        (number, OUTSIDE),
                        reader.footprint_of(functools.partial(look_up, named), False),
                    )
                )
            else:
                read_step(number, step)
        if outside:  # Failed statements are tried again at the end, and so are failed tests.
            for number in sorted(self._failed.difference(outside)):
                read_step(number, self._steps[number])
            found.append(
                (
                    (outside[-1], OUTSIDE),
                    reader.footprint_of(functools.partial(look_up, answers), False),
                )
            )
        return found


def _loses_points(step: Step, result: Result) -> bool:
    if not step.is_test or result.failure is Failure.NOT_ATTEMPTED:
        return False
    return bool(result.failure) or (result.credit is not None and result.credit < step.points)


def _free_failures(step: Step, chosen: set[int]) -> set[int]:
    """Return statements that tell the student something and cost nothing: they fail at once."""
    if (tree := code.parse_as_run(step.source)) is None:
        return set(step.statements)
    raising = [at for at, node in enumerate(tree.body) if isinstance(node, ast.Raise)]
    return {at for at in raising if chosen >= set(range(at))} & step.statements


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
def _needed_of_ours(
    steps: tuple[Step, ...], modules: tuple[tuple[str, str], ...], answers: tuple[str, ...]
) -> Plan:
    return Planner(Script(steps, steps, Method.CHECKER, answers), dict(modules), True).analysed()


@functools.lru_cache(maxsize=64)
def _needed_by_tests(
    steps: tuple[Step, ...], modules: tuple[tuple[str, str], ...]
) -> tuple[frozenset[int], ...]:
    inside = tuple(
        replace(s, role=Role.LIVE_TEST if s.is_test else s.role, shown=False) for s in steps
    )
    return (
        Planner(Script(inside, inside, Method.CHECKER, ()), dict(modules), True).analysed().chosen
    )
