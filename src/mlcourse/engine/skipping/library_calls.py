"""What a call does when it goes into a library, whose source we do not read."""

import functools
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import TYPE_CHECKING

from mlcourse.engine.skipping import call_traits, libraries
from mlcourse.engine.skipping.libraries import Trait
from mlcourse.engine.skipping.shared_state import use_shared_state
from mlcourse.engine.skipping.things import (
    ANY_WORD,
    NOTHING,
    SOME_STRING,
    Arguments,
    BoundMethod,
    Class,
    Figures,
    Function,
    Item,
    Library,
    Module,
    Thing,
    Unfathomable,
    Value,
    Word,
    classes_of,
    items,
    parts,
    reach,
    things,
    words,
)

if TYPE_CHECKING:
    from mlcourse.engine.skipping.own_calls import OwnCalls

# A container does not remember which word it holds, so any may be None.
NO_SEED = {Word("None"), ANY_WORD, Library("numpy.random")}


class LibraryCalls:
    def __init__(self, own: OwnCalls) -> None:
        self._own, self._tracker = own, own.tracker
        self.containing_warnings = False  # Within `with warnings.catch_warnings()`.
        self.named_in_queries: set[str] = set()  # By `@name` in any string, for `DataFrame.query`.
        self._unseeded = Thing()  # Each estimator that was given no seed is linked to this.

    def function(self, site: Hashable, path: str, arguments: Arguments) -> Value:
        traits = call_traits.of_function(path, _keywords(arguments), len(arguments.positional))
        name = path.rpartition(".")[2]
        if name == "get_ipython":  # Harmless, until a method of the shell is called.
            return frozenset([Library("IPython.shell")])
        if path == "decimal.getcontext":  # Its attributes are settings.
            return frozenset([self._tracker.settings])
        if Trait.PASSES in traits and any(isinstance(i, Function | Class) for i in arguments.all):
            return arguments.all
        if Trait.PASSES in traits and not arguments.positional:  # Options, then the function.
            return frozenset([Library(path)])
        if self.containing_warnings and path.startswith("warnings."):
            traits &= ~Trait.SETS
        if path == "builtins.open":
            modes = words(arguments.named.get("mode", NOTHING).union(*arguments.positional[1:2]))
            given = "mode" in arguments.named or arguments.positional[1:] or arguments.loose
            traits |= Trait.WRITES if given and set(modes or "w") - {"r", "rb", "rt"} else traits
        if path in ("builtins.setattr", "builtins.delattr"):
            owners = arguments.loose.union(*arguments.positional[:1])
            if any(isinstance(item, Library | Module | Class | Function) for item in owners):
                raise Unfathomable
        if path.startswith("timeit.") and any(type(item) is Word for item in arguments.all):
            raise Unfathomable  # Code in a string, which may import from the notebook.
        if path.startswith("unittest.mock.patch"):
            self._look_up_targets(arguments.all)
        self._tracker.figures_last |= name in libraries.KEEPS_FIGURES
        result = self.apply(site, traits, NOTHING, arguments)
        if path in ("builtins.type", "copy.copy", "copy.deepcopy"):
            kinds = classes_of(arguments.all)
            self._tracker.link(self._tracker.new(site), kinds)
            code = (item for item in arguments.all if isinstance(item, Function | Class))
            result = result.union(kinds if name == "type" else code)
        return result

    def method(self, site: Hashable, receiver: Value, name: str, arguments: Arguments) -> Value:
        traits = call_traits.of_method(name, _keywords(arguments), len(arguments.positional))
        if name in ("query", "eval"):
            arguments = replace(arguments, loose=arguments.loose | self._query_variables())
        if name == "split" and things(arguments.all):  # Of a cross-validator, not of a string.
            traits |= Trait.LAZY | Trait.MAY_DRAW
        drawn_on = frozenset(item for item in receiver if isinstance(item, Figures))
        result = NOTHING
        if drawn_on:
            result = self.apply(site, Trait.PLOTS | traits & Trait.WRITES, drawn_on, arguments)
        if drawn_on and len(drawn_on) == len(things(receiver)):
            return result
        if self._tracker.world in receiver | parts(receiver):
            traits = Trait.UNKNOWN | traits & Trait.ANYTHING
        return result | self.apply(site, traits, receiver - drawn_on, arguments)

    def apply(self, site: Hashable, traits: Trait, receiver: Value, arguments: Arguments) -> Value:
        """Note all that a call with these traits does, and return its result."""
        if Trait.ANYTHING in traits:
            raise Unfathomable
        tracker, given = self._tracker, self._with_variables(arguments.all)
        inputs = receiver | given
        if Trait.MAY_DRAW in traits and self._unseeded in reach(inputs):
            traits |= Trait.DRAWS
        if any(type(item) is Figures for item in arguments.named.get("ax", NOTHING)):
            traits |= Trait.PLOTS

        def act() -> Value:
            if traits & libraries.ON_SHARED_STATE:
                use_shared_state(tracker, traits, inputs)
            if Trait.UNKNOWN in traits:
                self.call_back("world", frozenset([tracker.world]))
            return NOTHING if Trait.INERT in traits else self.call_back(site, inputs)

        returned = act()
        if Trait.ALTERS in traits:
            tracker.mutate(given | parts(given), given)
        if traits & (Trait.CHANGES | Trait.CHANGES_ALL):
            within = parts(receiver) if Trait.CHANGES_ALL in traits else NOTHING
            tracker.mutate(
                receiver | within, NOTHING if Trait.COMPUTES in traits else _kept(given) | returned
            )
        if Trait.FITS in traits:
            return self._fit(site, receiver, given | returned)
        result = self._result(site, traits, inputs, returned, act)
        for thing in things(result) if Trait.UNSEEDED in traits else ():
            tracker.link(thing, [self._unseeded])
        return result

    def _fit(self, site: Hashable, estimator: Value, data: Value) -> Value:
        """Return the estimator, or the data as transformed. A pipeline fits its steps too."""
        tracker, fitted = self._tracker, estimator | parts(estimator)
        tracker.mutate(fitted)
        for thing in things(estimator):
            tracker.link(thing, (item for item in things(data) if not isinstance(item, Class)))
        return estimator | {tracker.new(site)}

    def _result(
        self,
        site: Hashable,
        traits: Trait,
        inputs: Value,
        returned: Value,
        act: Callable[[], Value],
    ) -> Value:
        """Return what the call gives. `returned` came from callbacks, and `act` repeats it."""
        tracker = self._tracker
        if Trait.UNKNOWN in traits:
            return inputs | returned | parts([tracker.world])
        if Trait.PATH in traits and not things(inputs):
            return SOME_STRING
        if Trait.LAZY in traits:
            yielded = _kept(items(inputs) | returned)
            element = tracker.new_apart((site, "element"), yielded, container=True)
            lazy = tracker.new_apart((site, "lazy"), [element, *yielded], container=True)
            tracker.link(lazy, (item for item in inputs if not isinstance(item, Class)))
            lazy.resume, lazy.buffers = act, lazy.buffers or Trait.WRITES in traits
            return frozenset([lazy])
        if Trait.PLOTS in traits:
            callbacks = [item for item in inputs if isinstance(item, Function | BoundMethod)]
            drawn_on = [item for item in inputs if isinstance(item, Figures)] or [tracker.figures]
            if not callbacks:
                return frozenset(drawn_on)
            animation = tracker.new_apart((site, "animation"), callbacks)
            animation.resume = act  # Merely displaying it may play it.
            return frozenset([*drawn_on, animation])
        if Trait.FRESH in traits:
            inputs = NOTHING
        if Trait.COPIES in traits:
            return frozenset([tracker.new(site, items(inputs), container=True)])
        if Trait.COMPUTES in traits and Trait.ALTERS not in traits:
            random = Trait.CHANGES in traits
            return frozenset(
                [tracker.new(site, NOTHING if random else _kept(parts(inputs) | returned))]
            )
        # The result may be any of the inputs or hold them, and has parts of its own.
        shared = _kept(inputs | parts(inputs) | returned)
        result = tracker.new_apart((tracker.owner or site, "result"), shared)
        tracker.store(result, [result])
        return shared | {result}

    def call_back(self, site: Hashable, inputs: Value) -> Value:
        """Call whatever in the inputs can be called, with any of them as its arguments."""
        everything = inputs | parts(inputs)
        callees: set[Item] = set(_code_among(everything))
        if not callees and not classes_of(everything):
            return NOTHING
        arguments = Arguments(loose=everything - callees | SOME_STRING)
        # A library may call any method of an object that it is given.
        for instance in things(everything):
            for kind in classes_of([instance]):
                names = (name for name in kind.methods if not name.startswith("__"))
                callees.update(*(self._own.bound(frozenset([instance]), name) for name in names))
        return self._own.call_again((site, "callback"), frozenset(callees), arguments)

    def _with_variables(self, given: Value) -> Value:
        """A library that is given a module has all of its variables."""
        scopes = [item.scope for item in given if isinstance(item, Module)]
        return given.union(
            *(self._tracker.load(s, name) for s in scopes for name in list(s.variables))
        )

    def _query_variables(self) -> Value:
        scope = self._tracker.notebook.scope
        return NOTHING.union(*(self._tracker.load(scope, name) for name in self.named_in_queries))

    def _look_up_targets(self, given: Value) -> None:
        """Read the variables that `mock.patch` is told to replace."""
        for item in given:
            if isinstance(item, Word) and item.text.startswith("__main__."):
                self._tracker.load(self._tracker.notebook.scope, item.text.split(".")[1])


def _keywords(arguments: Arguments) -> frozenset[str]:
    """Return the keywords given. A `random_state` that may be None counts as not given."""
    keywords = set(arguments.named)
    seeds = arguments.named.get("random_state", NOTHING)
    if not seeds.isdisjoint(NO_SEED):
        keywords.remove("random_state")
    if arguments.any_keyword:
        keywords.add(call_traits.ANY_KEYWORD)
    return frozenset(keywords)


@functools.cache
def _has_effects(library: Library) -> bool:
    return bool(call_traits.of_function(library.path, frozenset(), 0) & ~libraries.WITHOUT_EFFECT)


@functools.lru_cache(maxsize=256)
def _code_among(value: Value) -> Value:
    return frozenset(filter(_is_code, value))


def _is_code(item: Item) -> bool:
    if isinstance(item, Library):
        return _has_effects(item)
    return isinstance(item, Function | BoundMethod | Class)


@functools.lru_cache(maxsize=256)
def _kept(value: Value) -> Value:
    """Leave out what cannot matter, such as the `float` of `dtype=float`."""
    return frozenset(
        item
        for item in value
        if isinstance(item, Thing)
        or (isinstance(item, Library) and ("." not in item.path or _has_effects(item)))
    )
