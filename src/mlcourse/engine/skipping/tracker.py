"""Keeps what each variable may mean, and notes what the current statement reads and writes."""

import time
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from mlcourse.engine.skipping.things import (
    ANY_WORD,
    NOTHING,
    Class,
    Figures,
    Function,
    Item,
    Module,
    Scope,
    Thing,
    Unfathomable,
    Value,
    Word,
    forget_contents,
    parts,
    reach,
    things,
)

Place = Thing | tuple[Scope, str]  # An object, or a variable.
Key = tuple[int, int]  # A step, and a statement in it.
BUDGET = 2.0  # Seconds of CPU for one reading of a notebook.


@dataclass
class Footprint:
    """What one top-level statement may do."""

    reads: set[Place] = field(default_factory=set)
    writes: set[Place] = field(default_factory=set)
    replaces: set[Place] = field(default_factory=set)  # Variables whose old values are then gone.
    imports: set[str] = field(default_factory=set)
    unknown: bool = False  # It uses a library of which we know nothing.
    effort: int = 0  # How many nodes and calls were visited to find all this.


class Tracker:
    def __init__(self, coarse: bool) -> None:
        """With `coarse`, the objects that different functions make are not told apart."""
        self.coarse = coarse
        self.notebook = Module()
        self.hidden = Scope()  # The global random generators, and which packages are loaded.
        self.files, self.style, self.outputs, self.raised = Thing(), Thing(), Thing(), Thing()
        self.settings = Thing()  # Such as np.seterr. It holds what was patched into libraries.
        self.world = Thing()  # The state of all unknown libraries, and all that they were given.
        self.world.holds.add(self.world)
        self.shared = {self.files, self.style, self.outputs, self.raised, self.settings}
        self.figures = Figures()
        self.figures_last = False  # Beyond their cell, which by default they do not.
        self.ever_written: set[Place] = set()
        self.annotating: set[Place] = set()  # The variables that annotations name.
        self.hinted = False  # The instructor has said that this cell only shows things.
        self.growth = 0  # Rises whenever an object comes to hold something new.
        self.rebound = (
            0  # Rises whenever a global or captured name may have come to mean something else.
        )
        self._visits, self._deadline = 0, time.thread_time() + BUDGET
        self.begin()

    def begin(self) -> None:
        """Start on a new top-level statement."""
        self.footprint = Footprint(reads={self.settings})
        self.touched: set[Item] = set()  # What it reads, before looking inside.
        self.round = 0  # Of reading the statement.
        self.circular = False  # It has a loop of some kind, so one round may not show all.
        self.owner: Hashable = None  # The function that is being read.
        self._made: dict[Hashable, Any] = {}
        self._replaced: list[tuple[Scope, str, Value]] = []

    def spend(self) -> None:
        self._visits += 1
        self.footprint.effort += 1
        if self._visits % 32 == 0 and time.thread_time() > self._deadline:
            raise Unfathomable

    def once[Made](self, key: Hashable, make: Callable[[], Made]) -> Made:
        """Return the same object for the same key within a statement, so that loops settle."""
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    def new(self, site: Hashable, holds: Iterable[Item] = (), container: bool = False) -> Thing:
        """Return a new object. For speed, those that one function makes are not told apart."""
        return self.new_apart(self.owner or site, holds, container)

    def new_apart(
        self, site: Hashable, holds: Iterable[Item] = (), container: bool = False
    ) -> Thing:
        thing = self.once((site, container), lambda: Thing(container=container))
        self.store(thing, holds)
        return thing

    def put(self, collection: set[Item], items: Iterable[Item]) -> None:
        size = len(collection)
        collection.update(items)
        self.growth += len(collection) - size

    def store(self, thing: Thing, items: Iterable[Item]) -> None:
        """Let the object hold the items. Which strings it holds is not worth knowing."""
        if new := frozenset(items) - thing.holds:
            new = frozenset(ANY_WORD if type(item) is Word else item for item in new)
            if new := new - parts([thing]):
                self.put(thing.holds, new)
                forget_contents()

    def link(self, thing: Thing, used: Iterable[Item]) -> None:
        if new := frozenset(used) - thing.behind:
            self.put(thing.behind, new)
            forget_contents()

    def load(self, scope: Scope, name: str) -> Value:
        if (scope, name) not in self.footprint.replaces:
            self.footprint.reads.add((scope, name))
        self.read(value := scope.variables.get(name, NOTHING))
        return value

    def bind(self, scope: Scope, name: str, value: Value) -> None:
        self._replaced.append((scope, name, old := scope.variables.get(name, NOTHING)))
        if old and not scope.parent:
            self.read(thing for thing in things(old) if thing.buffers)
        scope.variables[name] = value
        self.footprint.writes.add((scope, name))
        self.footprint.replaces.add((scope, name))
        self.rebound += scope.captured or not scope.parent

    def update(self, scope: Scope, name: str, value: Value = NOTHING) -> None:
        """Change a variable in a way that leaves its earlier value relevant."""
        old = scope.variables.get(name, NOTHING)
        scope.variables[name] = old | value
        self.footprint.writes.add((scope, name))
        if not value <= old:
            self._replaced.append((scope, name, old))
            self.rebound += 1

    def read(self, value: Iterable[Item]) -> None:
        self.touched.update(value)

    def end(self) -> Footprint:
        read = reach(self.touched)
        self.footprint.reads |= read
        self.footprint.writes.update(thing for thing in read if thing.resume)
        return self.footprint

    def write(self, *changed: Thing) -> None:
        self.footprint.writes.update(changed)
        self.ever_written.update(changed)

    def mutate(self, value: Iterable[Item], stored: Value = NOTHING) -> None:
        """Change data in place. Functions and classes change only by their attributes."""
        for thing in things(value):
            if not isinstance(thing, Function | Class | Module):
                self.write(thing)
                if not isinstance(thing, Figures):  # Matplotlib copies what it is given.
                    self.store(thing, stored)

    @contextmanager
    def maybe(self) -> Iterator[None]:
        """Surround code that may not run, or not to its end: old values then stay possible."""
        start, certain = len(self._replaced), set(self.footprint.replaces)
        yield
        for scope, name, old in self._replaced[start:]:
            if old:
                scope.variables[name] |= old
            self.rebound += scope.captured or not scope.parent
        self.footprint.replaces = certain

    @contextmanager
    def loop(self, site: Hashable) -> Iterator[None]:
        """Surround code that may run many times. What it binds is there in the next round."""
        carried: dict[tuple[Scope, str], set[Item]] = self.once((site, "carried"), dict)
        self.circular, start = True, len(self._replaced)
        for (scope, name), value in carried.items():
            scope.variables[name] |= value
        with self.maybe():
            yield
        for scope, name, _ in self._replaced[start:]:
            self.put(carried.setdefault((scope, name), set()), scope.variables[name])
