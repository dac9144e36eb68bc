"""Spare each student the analysis of the instructor's demonstrations, which is most of the work.

They are read in full once, without any student's code. After that a sketch stands for each: a
footprint that holds all that the real one can. So if no test needs the sketch, none needs the
statement. Otherwise the student's notebook is read in full after all.
"""

import builtins
from collections.abc import Collection, Container, Iterable
from dataclasses import dataclass

from mlcourse.engine.skipping.shared_state import GENERATORS
from mlcourse.engine.skipping.statements import StatementReader
from mlcourse.engine.skipping.things import (
    NOTHING,
    Class,
    Function,
    Item,
    Module,
    Scope,
    Thing,
    reach,
)
from mlcourse.engine.skipping.tracker import Footprint, Key, Place, Tracker

Code = Function | Class | Module
QUICK = 40  # As `Footprint.effort`: a line or two that calls only libraries.


@dataclass(frozen=True)
class Sketch:
    """What a statement does to variables, apart from the student's functions that it calls."""

    reads: frozenset[str]  # Of the notebook's variables.
    writes: frozenset[str]
    hidden: frozenset[str]  # Those of `Tracker.hidden` that it writes.
    files: bool  # Whether it writes any,
    style: bool  # or changes how figures look.
    unknown: bool


def sketches_of(
    footprints: Iterable[tuple[Key, Footprint]], candidates: Container[Key], tracker: Tracker
) -> dict[Key, Sketch]:
    """Return the sketches, from a reading of the instructor's cells alone.

    A statement that is quick to read, and depends on no student, needs none. So an answer can use
    the data that it loads.
    """
    sketches, earlier, settled = {}, set[Place](), set(dir(builtins))
    for key, footprint in footprints:
        sketch = _sketch_of(footprint, tracker, earlier) if key in candidates else None
        if sketch and (footprint.effort > QUICK or not sketch.reads <= settled):
            sketches[key] = sketch
            settled -= sketch.writes
        else:
            settled |= _notebook_names(footprint.writes, tracker)
        earlier |= footprint.writes
    return sketches


def _sketch_of(footprint: Footprint, tracker: Tracker, earlier: Collection[Place]) -> Sketch | None:
    """Return None if it changes a setting, or the state of a module, class or function.

    `earlier` is all that the statements before it write.
    """
    variables, hidden = set(), set(GENERATORS.values())
    for place in footprint.writes:
        if isinstance(place, Thing):
            if place is tracker.settings or isinstance(place, Code):
                return None
        elif place[0] is tracker.notebook.scope:
            variables.add(place[1])
        elif place[0] is tracker.hidden:
            hidden.add(place[1])
        elif not place[0].parent or place in earlier:
            return None
    return Sketch(
        _notebook_names(footprint.reads, tracker),
        frozenset(variables),
        frozenset(hidden),
        files=tracker.files in footprint.writes,
        style=tracker.style in footprint.writes,
        unknown=footprint.unknown,
    )


class Sketcher:
    def __init__(self, reader: StatementReader) -> None:
        self.unseen = Thing()  # The value of each variable that a sketched statement sets.
        self._reader, self._tracker = reader, reader.tracker
        self._called: set[Item] = set()
        self._calls = Footprint()  # Of calling all the notebook's own code, in any way.

    def footprint_of(self, sketch: Sketch) -> Footprint:
        """Take it that the statement calls all the notebook's code, and changes all it can get."""
        tracker, notebook = self._tracker, self._tracker.notebook.scope
        self._call_new_code()
        modules = [
            m.scope for m in self._reader.importer.loaded.values() if m.scope is not notebook
        ]
        variables = [
            *((notebook, name) for name in sketch.reads),
            *((scope, name) for scope in modules for name in scope.variables),
            *_variables(self._calls.reads),
        ]
        values = NOTHING.union(*(scope.variables.get(name, ()) for scope, name in variables))

        tracker.begin()
        tracker.write(*(thing for thing in reach(values) if not isinstance(thing, Code)))
        tracker.write(tracker.outputs, tracker.raised, tracker.world, tracker.figures)
        if sketch.files:
            tracker.write(tracker.files)
        if sketch.style:
            tracker.write(tracker.style)
        for name in sketch.writes:
            tracker.update(notebook, name, frozenset([self.unseen]))
        for name in sketch.hidden:
            tracker.update(tracker.hidden, name)
        writes = tracker.footprint.writes | self._calls.writes
        return Footprint(writes=writes, unknown=sketch.unknown or self._calls.unknown)

    def _call_new_code(self) -> None:
        notebook = self._tracker.notebook.scope
        found = reach(NOTHING.union(*notebook.variables.values()))
        own = (f for f in found if isinstance(f, Function) and f.scope.module is notebook)
        if new := frozenset([*own, *(c for c in found if isinstance(c, Class))]) - self._called:
            self._called |= new
            calls = self._reader.footprint_of(lambda: self._reader.calls.exercise(self, new), False)
            self._calls.reads |= calls.reads
            self._calls.writes |= calls.writes
            self._calls.unknown |= calls.unknown


def _variables(places: Iterable[Place]) -> list[tuple[Scope, str]]:
    return [place for place in places if isinstance(place, tuple)]


def _notebook_names(places: Iterable[Place], tracker: Tracker) -> frozenset[str]:
    return frozenset(name for scope, name in _variables(places) if scope is tracker.notebook.scope)
