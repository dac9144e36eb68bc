"""Stand-ins for the objects that a notebook will make. A value is the set that a name may mean."""

import ast
import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any


class Unfathomable(Exception):
    """The code could do anything, so everything must run."""


class _Unique:
    """There is one instance for each text, so that sets of them compare at the speed of C."""

    @functools.cache  # type: ignore[misc]  # noqa: B019
    def __new__(cls, text: str) -> Any:
        return super().__new__(cls)


@dataclass(eq=False)
class Library(_Unique):
    """Something from an installed package, such as "numpy.random.seed"."""

    path: str


@dataclass(eq=False)
class Word(_Unique):
    """A string that may name a variable. The empty one stands for any string."""

    text: str


@dataclass(eq=False)
class Thing:
    """Mutable objects that one expression, or one function, makes in one top-level statement."""

    holds: set[Item] = field(default_factory=set)  # What can be taken out of it.
    behind: set[Item] = field(default_factory=set)  # What else it uses: its class, its source.
    container: bool = False  # Like a list. An item of an array, in contrast, may be a view of it.
    # For an iterator or the like, which changes when it is read: what it then does and yields.
    resume: Callable[[], Value] | None = None
    buffers: bool = False  # An open file, which is written once nothing refers to it.


Item = Thing | Library | Word
Value = frozenset[Item]
NOTHING: Value = frozenset()  # Numbers and other constants, which nothing can change.
ANY_WORD = Word("")
SOME_STRING: Value = frozenset([ANY_WORD])


@dataclass(eq=False)
class Scope:
    parent: Scope | None = None  # None for a module.
    own: frozenset[str] = frozenset()  # The local names.
    declared_global: frozenset[str] = frozenset()
    is_class: bool = False
    captured: bool = False  # A function that was defined in it can see its variables.
    variables: dict[str, Value] = field(default_factory=dict)
    stars: list[str] = field(default_factory=list)  # The libraries that `import *` has opened.

    @property
    def module(self) -> Scope:
        return self.parent.module if self.parent else self

    def home_of(self, name: str) -> Scope:
        if name in self.declared_global:
            return self.module
        return self if not self.parent or name in self.own else self.parent.home_of(name)


@dataclass(eq=False, kw_only=True)
class Function(Thing):
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    scope: Scope
    defaults: dict[str, Value] = field(default_factory=dict)

    def has_decorator(self, name: str) -> bool:
        decorators = getattr(self.node, "decorator_list", [])
        return any(name in (getattr(d, "id", ""), getattr(d, "attr", "")) for d in decorators)


@dataclass(eq=False, kw_only=True)
class BoundMethod(Thing):
    function: Function
    receivers: set[Item] = field(default_factory=set)  # The instance, or the classes.


@dataclass(eq=False)
class Class(Thing):
    methods: dict[str, set[Function]] = field(default_factory=dict)
    implicit: set[Function] = field(default_factory=set)  # Operators and properties.
    foreign: bool = False  # It inherits from a library, whose code may call any method.


@dataclass(eq=False)
class Module(Thing):
    """One whose source we have: the notebook, or a file beside it."""

    scope: Scope = field(default_factory=Scope)


@dataclass(eq=False)
class Figures(Thing):
    """The figures of one cell, with all their axes and artists."""

    step: int = 0


@dataclass
class Arguments:
    positional: list[Value] = field(default_factory=list)
    named: dict[str, Value] = field(default_factory=dict)
    loose: Value = NOTHING  # Could go to any parameter, as with `*args`.
    any_keyword: bool = False  # There is a `**options`.

    @property
    def all(self) -> Value:
        return self.loose.union(*self.positional, *self.named.values())


def things(value: Iterable[Item]) -> list[Thing]:
    return [item for item in value if isinstance(item, Thing)]


def parts(value: Iterable[Item]) -> Value:
    """Return what can be taken out of the value, at any depth, class attributes included."""
    return _parts(frozenset(value))


@functools.cache
def _parts(value: Value) -> Value:
    found: set[Item] = set()
    layer = things(value)
    while layer:
        if any(thing.behind for thing in layer):
            layer += classes_of(layer)
        held = set().union(*[thing.holds for thing in layer]) - found
        found |= held
        layer = things(held)
    return frozenset(found)


@functools.cache
def items(value: Value) -> Value:
    """Return what indexing the value, or looping over it, may give."""
    views = [thing for thing in things(value) if not thing.container]
    return parts(value).union(views, SOME_STRING if any(type(i) is Word for i in value) else ())


def reach(value: Iterable[Item]) -> set[Thing]:
    """Return all that using the value may touch."""
    found = set(layer := things(value))
    while layer:
        linked = set().union(*[thing.holds for thing in layer], *[thing.behind for thing in layer])
        found.update(layer := things(linked - found))
    return found


def classes_of(value: Iterable[Item]) -> frozenset[Class]:
    """Return the classes of the value's instances, or the bases of its classes, with theirs."""
    return _classes_of(frozenset(value))


@functools.cache
def _classes_of(value: Value) -> frozenset[Class]:
    found: set[Class] = set()
    pending = [item for item in value if isinstance(item, Thing) and item.behind]
    while pending:
        new = [
            kind for kind in pending.pop().behind if isinstance(kind, Class) and kind not in found
        ]
        found.update(new)
        pending += new
    return frozenset(found)


def forget_contents() -> None:
    """To be called whenever an object comes to hold something new."""
    for cached in (_parts, items, _classes_of):
        cached.cache_clear()


def words(value: Value) -> list[str] | None:
    """Return the strings that the value may be, or None if they are not known."""
    texts = [item.text for item in value if isinstance(item, Word) and item.text]
    return texts if texts and len(texts) == len(value) else None
