"""Make copies of an answer with one small change each. If one passes, that change is the cause."""

import ast
import dis
import functools
import itertools
import time
from collections.abc import Callable, Iterator
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from .calling import is_local, is_mutable, keeping_random_state
from .edits import RULES
from .edits.alteration import NP, SMALL, Alteration, Definition, altered
from .sources import parsed

SECONDS = 0.05  # For one call of a copy, since a change may make a loop endless.
MOST_ENTRIES = 500  # The square of that is worked out in a millisecond.
GUARD = ast.parse("_in_time()").body[0]
MAKER: Any = ast.parse(f"def make({NP}, {SMALL}, _in_time): pass").body[0]
LOOPS = (ast.For, ast.While, ast.comprehension)

Change = tuple[FunctionType, Definition, Alteration]


class OutOfTime(SystemExit):
    """Ends a call of a copy. An `except Exception` in the answer lets it through."""


def small(value: Any) -> Any:
    """Return a small array, or an integer that as a count would make one. End the call if not."""
    if (value if isinstance(value, int) else np.size(value)) > MOST_ENTRIES:
        raise OutOfTime
    return value


def edited(answer: Any, number: int) -> list | None:
    """Return a cause's name, its advice and the copy for change `number`; None after the last."""
    made, to_come = _changes_of(answer)
    made += itertools.islice(to_come, max(0, number + 1 - len(made)))
    if number >= len(made):
        return None
    function, definition, change = made[number]
    copied = _compiled(function, definition, change)
    if isinstance(answer, type):
        members = {definition.tree.name: copied, "__module__": "__main__"}
        copied = type(answer.__name__, (answer,), members)
    return [change.name, change.advice, copied]


@functools.lru_cache(maxsize=1)
def _changes_of(answer: Any) -> tuple[list[Change], Iterator[Change]]:
    """Return a list for the changes that have been asked for, and the source of the next ones."""
    members = list(vars(answer).values()) if isinstance(answer, type) else [answer]
    definitions = [
        (function, Definition(tree))
        for function in ([] if any(map(is_mutable, members)) else members)
        if isinstance(function, FunctionType) and is_local(function) and _keeps_nothing(function)
        for tree in _trees(function)
    ]
    return [], (
        (function, definition, change)
        for rule in RULES
        for function, definition in definitions
        for node in definition.nodes
        for change in rule(node, definition)
    )


def _keeps_nothing(function: FunctionType) -> bool:
    """Return whether a wrong copy would leave no trace that the real function could meet."""
    steps = list(dis.get_instructions(function))
    reads = [function.__globals__.get(s.argval) for s in steps if s.opname == "LOAD_GLOBAL"]
    lasting = ModuleType | int | float | str | tuple | None
    return (
        not function.__closure__
        and not any(step.opname == "STORE_GLOBAL" for step in steps)
        and all(
            callable(value) or isinstance(value, lasting)
            for value in [*reads, *(function.__defaults__ or ())]
        )
    )


def _trees(function: FunctionType) -> Iterator[ast.FunctionDef]:
    code = function.__code__
    for node in ast.walk(parsed(code.co_filename)):
        is_plain = isinstance(node, ast.FunctionDef) and not node.decorator_list
        if is_plain and (node.name, node.lineno) == (code.co_name, code.co_firstlineno):  # type: ignore[attr-defined]
            yield node  # type: ignore[misc]


def _rewritten(definition: Definition, change: Alteration) -> ast.FunctionDef:
    """Return the tree with the change made and a guard in every loop. The rest is shared."""
    loops = [node for node in definition.parents if isinstance(node, LOOPS)]
    touched = {up for node in [change.old, *loops] for up in [node, *definition.around(node)]}

    def rewrite(node: Any, old: Any) -> Any:
        if isinstance(node, list):
            return [rewrite(item, old) for item in node]
        if node is old:
            return rewrite(change.new, object())  # The new may hold the old, which must then stay.
        if not isinstance(node, ast.AST) or (node in definition.parents and node not in touched):
            return node
        copied = altered(node, **{key: rewrite(value, old) for key, value in ast.iter_fields(node)})
        if isinstance(copied, ast.For | ast.While):
            copied.body.insert(0, GUARD)
        if isinstance(copied, ast.comprehension):
            copied.ifs.append(GUARD.value)  # type: ignore[attr-defined]
        return copied if hasattr(copied, "lineno") else ast.copy_location(copied, GUARD)

    return rewrite(definition.tree, change.old)


def _compiled(function: FunctionType, definition: Definition, change: Alteration) -> Callable:
    clock = cpu = 0.0

    def in_time() -> bool:
        if time.perf_counter() > clock and time.process_time() > cpu:  # The first is far quicker.
            raise OutOfTime
        return True

    @functools.cache
    def changed() -> Callable:
        made: dict[str, Any] = {}
        returning = ast.parse(f"return {definition.tree.name}").body
        maker = altered(MAKER, body=[_rewritten(definition, change), *returning])
        exec(compile(ast.Module([maker], []), "<edited>", "exec"), function.__globals__, made)
        return made["make"](np, small, in_time)

    def call(*args: Any, **kwargs: Any) -> Any:
        nonlocal clock, cpu
        clock, cpu = time.perf_counter() + SECONDS, time.process_time() + SECONDS
        with keeping_random_state():
            return changed()(*args, **kwargs)

    return call
