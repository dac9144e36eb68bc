"""Follow what each test reads back to the statements that wrote it."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass

from mlcourse import code
from mlcourse.engine.orders import Rendering, Step
from mlcourse.engine.skipping.reading import OUTSIDE, Key, Reading
from mlcourse.engine.skipping.things import Figures
from mlcourse.engine.skipping.tracker import Place

GETTER = re.compile(r"\.get_\w+\(")  # How Matplotlib is asked about a figure.


@dataclass(frozen=True)
class Plan:
    chosen: tuple[frozenset[int], ...]  # The statements to run, for each step.
    drawing: tuple[Rendering, ...]
    imports: frozenset[str]
    doubtful: bool = False  # What was left out could matter in a way that we cannot see.

    @property
    def keys(self) -> set[Key]:
        return {(number, at) for number, chosen in enumerate(self.chosen) for at in chosen}


def trace_back(steps: Sequence[Step], wanted: set[Key], reading: Reading, last: bool) -> Plan:
    live: set[Place] = set() if last else {reading.tracker.files}
    chosen: list[set[int]] = [set() for _ in steps]
    imports: set[str] = set()
    inspected: set[int] = set()  # Steps whose figures a later one looks at.
    doubtful = False
    for (number, at), footprint in reversed(reading.footprints):
        step = steps[number]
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
            inspected |= {p.step for p in footprint.reads if type(p) is Figures and p.step < number}
            doubtful |= footprint.unknown
        else:
            doubtful |= footprint.unknown and step.hinted
    for step, own in zip(steps, chosen, strict=True):
        own |= _free_failures(step, own)
    drawing = [
        Rendering.LAYOUT if n in inspected else Rendering.NOTHING for n in range(len(chosen))
    ]
    return Plan(tuple(map(frozenset, chosen)), tuple(drawing), frozenset(imports), doubtful)


def _free_failures(step: Step, chosen: set[int]) -> set[int]:
    """Return statements that tell the student something and cost nothing: they fail at once."""
    if (tree := code.parse_as_run(step.source)) is None:
        return set(step.statements)
    raising = [at for at, node in enumerate(tree.body) if isinstance(node, ast.Raise)]
    return {at for at in raising if chosen >= set(range(at))} & step.statements
