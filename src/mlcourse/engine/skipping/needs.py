"""Follow what each test reads back to the statements that wrote it."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mlcourse import code
from mlcourse.engine.orders import Rendering, Step
from mlcourse.engine.skipping.reading import OUTSIDE, Reading
from mlcourse.engine.skipping.shared_state import GENERATORS
from mlcourse.engine.skipping.things import Class, Figures, Function, classes_of
from mlcourse.engine.skipping.tracker import Footprint, Key, Place

# How Matplotlib is asked about a figure.
GETTER = re.compile(r"\.(get_(?!cmap|dummies)\w+\(|bbox\b|transData\b)")


@dataclass(frozen=True)
class Plan:
    chosen: tuple[frozenset[int], ...]  # The statements to run, for each step.
    drawing: tuple[Rendering, ...]
    imports: frozenset[str]
    seeded: int  # Each step up to this one starts from a seed of its own.
    doubtful: bool = False  # What was left out could matter in a way that we cannot see.

    @property
    def keys(self) -> set[Key]:
        return {(number, at) for number, chosen in enumerate(self.chosen) for at in chosen}


def trace_back(
    steps: Sequence[Step], wanted: set[Key], reading: Reading, last: bool, seeded: int
) -> Plan:
    """Return the plan for the wanted statements. The files left by the `last` notebook are lost."""
    live: set[Place] = set() if last else {reading.tracker.files}
    generators = {(reading.tracker.hidden, name) for name in GENERATORS.values()}
    chosen: list[set[int]] = [set() for _ in steps]
    imports: set[str] = set()
    inspected: set[int] = set()  # Steps whose figures are looked at once they have been shown.
    doubtful, below = False, len(steps)
    for (number, at), footprint in reversed(reading.footprints):
        step = steps[number]
        if number < below and number < seeded:
            live -= generators
        below = number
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
            inspected.update(_figures_inspected(footprint, number, step))
            doubtful |= footprint.unknown
        else:
            doubtful |= footprint.unknown and step.hinted
            if not (doubtful or reading.tracker.coarse):
                doubtful = any(map(_is_intricate, live & footprint.reads))
    for step, own in zip(steps, chosen, strict=True):
        own |= _free_failures(step, own)
    drawing = tuple(
        Rendering.LAYOUT if n in inspected else Rendering.NOTHING for n in range(len(chosen))
    )
    return Plan(tuple(map(frozenset, chosen)), drawing, frozenset(imports), seeded, doubtful)


def _figures_inspected(footprint: Footprint, number: int, step: Step) -> Iterator[int]:
    """A cell reads its own figures just to draw on them, so there it must be seen to ask."""
    for figures in (place for place in footprint.reads if type(place) is Figures):
        if figures.step < number or (figures.step == number and GETTER.search(step.source)):
            yield figures.step


def _is_intricate(place: Place) -> bool:
    """Python has more ways to change an instance or a wrapper than the analysis can follow."""
    if isinstance(place, tuple | Class):
        return False
    return bool(classes_of([place])) or any(type(item) is Function for item in place.holds)


def _free_failures(step: Step, chosen: set[int]) -> set[int]:
    """Return statements that tell the student something and cost nothing: they fail at once."""
    if (tree := code.parse_as_run(step.source)) is None:
        return set(step.statements)
    raising = [at for at, node in enumerate(tree.body) if isinstance(node, ast.Raise)]
    return {at for at in raising if chosen >= set(range(at))} & step.statements
