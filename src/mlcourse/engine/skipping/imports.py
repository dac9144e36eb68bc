"""What an import binds. A module that lies beside the notebook is read like the notebook itself."""

import ast
import functools
import importlib.util
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from mlcourse import code
from mlcourse.engine.skipping.libraries import KNOWN_PACKAGES
from mlcourse.engine.skipping.own_calls import CHECKS
from mlcourse.engine.skipping.things import Library, Module, Scope, Unfathomable, Value
from mlcourse.engine.skipping.tracker import Tracker


@dataclass(frozen=True)
class Sources:
    modules: Mapping[str, str]  # Those beside the notebook, by name.
    notebook: str  # All of its code.
    checked: bool  # It uses our checker.


class Importer:
    def __init__(
        self,
        tracker: Tracker,
        sources: Sources,
        read_block: Callable[[list[ast.stmt], Scope], None],
    ) -> None:
        self._tracker, self._sources, self._read_block = tracker, sources, read_block
        self.loaded = {"__main__": tracker.notebook}

    def module(self, name: str) -> Value:
        tracker, top = self._tracker, name.partition(".")[0]
        tracker.footprint.imports.add(name)
        if self._sources.checked and name.endswith("_checks"):
            return frozenset([Library(CHECKS)])
        local = name == "__main__" or any(n.partition(".")[0] == top for n in self._sources.modules)
        if local or top not in KNOWN_PACKAGES:  # The notebook may have written it.
            tracker.read([tracker.files])
        if local:
            # The file's name may be spelt out, or put together.
            named = re.search(rf"""({top}|[}}'"])\.py\b""", self._sources.notebook)
            if named and tracker.files in tracker.ever_written:
                raise Unfathomable
            return frozenset([self._local(name)])
        self._note_loaded(name)
        if name.startswith(("__future__", "sklearn.experimental")):
            tracker.write(tracker.settings)
        if top in KNOWN_PACKAGES or top in sys.stdlib_module_names:
            return frozenset([Library(name)])
        if tracker.ever_written.isdisjoint([tracker.files, tracker.settings]) and not _installed(
            top
        ):
            return frozenset([Library("missing")])
        tracker.footprint.unknown = True
        tracker.write(*([] if tracker.hinted else [tracker.settings]))
        return frozenset([Library(name)])

    def submodule(self, package: str, name: str) -> None:
        """Load the name of `from package import name`, if that is a module."""
        self._tracker.footprint.imports.add(f"{package}.{name}")
        self._note_loaded(f"{package}.{name}")
        if f"{package}.{name}" in self._sources.modules:
            self._local(f"{package}.{name}")

    def absolute(self, node: ast.ImportFrom, scope: Scope) -> str:
        if not node.level:
            return node.module or ""
        own = next(name for name, module in self.loaded.items() if module.scope is scope.module)
        is_package = any(name.startswith(f"{own}.") for name in self._sources.modules)
        steps = own.split(".")[: own.count(".") + 1 + is_package - node.level]
        if not steps:
            raise Unfathomable
        return ".".join([*steps, *filter(None, [node.module])])

    def open_up(self, module: Value, scope: Scope) -> None:
        """Do what `import *` does. Any name may be replaced, or left as it is."""
        for item in module:
            stars = item.scope.stars if isinstance(item, Module) else [getattr(item, "path", "")]
            for star in stars:
                scope.stars += [] if star in scope.stars else [star]
                self._tracker.update(scope, "*")
                for name in list(scope.variables):
                    if name != "*" and _may_define(star, name):
                        self._tracker.update(scope, name, frozenset([Library(f"{star}.{name}")]))
            if isinstance(item, Module):
                for name in list(item.scope.variables):
                    self._tracker.update(scope, name, self._tracker.load(item.scope, name))

    def _note_loaded(self, name: str) -> None:
        """After `import a.b`, any code that has `a` can use `a.b`."""
        steps = name.split(".")
        for loaded in ["*", *(".".join(steps[:length]) for length in range(1, len(steps) + 1))]:
            self._tracker.update(self._tracker.hidden, f"import {loaded}")

    def _local(self, name: str) -> Module:
        tracker = self._tracker
        package, _, last = name.rpartition(".")
        parent = self._local(package) if package else None
        if name in self.loaded:
            tracker.load(tracker.hidden, f"import {name}")
            return self.loaded[name]
        module = self.loaded[name] = Module()
        if (tree := code.parse(self._sources.modules.get(name, ""))) is None:
            raise Unfathomable
        tracker.update(tracker.hidden, f"import {name}")
        self._read_block(tree.body, module.scope)
        if parent:
            tracker.update(parent.scope, last, frozenset([module]))
        return module


@functools.cache
def _installed(package: str) -> bool:
    return package in sys.modules or importlib.util.find_spec(package) is not None


def _may_define(library: str, name: str) -> bool:
    return library not in sys.modules or name in dir(sys.modules[library])
