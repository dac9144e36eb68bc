"""Make copies of an answer with one small change each. If one passes, that change is the cause."""

import ast
import dis
import functools
import time
from collections.abc import Callable, Iterator
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from .calling import is_local, is_mutable, keeping_random_state
from .edits.alteration import Alteration
from .edits.expressions import NP, changes
from .sources import parsed

SECONDS = 0.2  # For one call of a copy, since a change may make a loop endless.
GUARD = ast.parse("_in_time()", mode="eval").body


def edited(answer: Any, number: int) -> list | None:
    """Return a cause's name, its advice and the copy for change `number`; None after the last."""
    found = _changes_of(answer)
    if number >= len(found):
        return None
    function, tree, change = found[number]
    copied = _compiled(function, tree, change)
    if isinstance(answer, type):
        copied = type(answer.__name__, (answer,), {tree.name: copied, "__module__": "__main__"})
    return [change.name, change.advice, copied]


@functools.lru_cache(maxsize=1)
def _changes_of(answer: Any) -> list[tuple[FunctionType, ast.FunctionDef, Alteration]]:
    members = list(vars(answer).values()) if isinstance(answer, type) else [answer]
    if any(map(is_mutable, members)):
        return []
    return [
        (function, tree, change)
        for function in members
        if isinstance(function, FunctionType) and is_local(function) and _keeps_nothing(function)
        for tree in _definition(function)
        for change in changes(tree)
    ]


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


def _definition(function: FunctionType) -> Iterator[ast.FunctionDef]:
    code = function.__code__
    for node in ast.walk(parsed(code.co_filename)):
        is_plain = isinstance(node, ast.FunctionDef) and not node.decorator_list
        if is_plain and (node.name, node.lineno) == (code.co_name, code.co_firstlineno):  # type: ignore[attr-defined]
            yield node  # type: ignore[misc]


def _rewritten(node: Any, change: Alteration | None) -> Any:
    """Return a copy of the tree with the change made, and a guard in every loop."""
    if change and node is change.old:
        return _rewritten(change.new, None)
    if isinstance(node, list):
        return [_rewritten(item, change) for item in node]
    if not isinstance(node, ast.AST):
        return node
    copied = type(node)(**{key: _rewritten(value, change) for key, value in ast.iter_fields(node)})
    if isinstance(copied, ast.For | ast.While):
        copied.body.insert(0, ast.Expr(GUARD))
    if isinstance(copied, ast.comprehension):
        copied.ifs.append(GUARD)
    return copied


def _compiled(function: FunctionType, tree: ast.FunctionDef, change: Alteration) -> Callable:
    deadline = 0.0

    def in_time() -> bool:
        if time.process_time() > deadline:
            raise SystemExit  # Which `except Exception` in the answer lets through.
        return True

    def call(*args: Any, **kwargs: Any) -> Any:
        nonlocal deadline
        deadline = time.process_time() + SECONDS
        module: Any = ast.parse(f"def make({NP}, _in_time):\n    return {tree.name}")
        if not made:
            module.body[0].body.insert(0, _rewritten(tree, change))
            code = compile(ast.fix_missing_locations(module), "<edited>", "exec")
            exec(code, function.__globals__, made)
        with keeping_random_state():
            return made["make"](np, in_time)(*args, **kwargs)

    made: dict[str, Any] = {}
    return call
