"""A task's set-up. A pasted input gets its names by `from hw03_checks.task import helper`."""

import ast
import functools
import symtable
import sys
from types import ModuleType
from typing import Any

import numpy as np

from .calling import Namespace
from .specs import TaskSpec


@functools.cache
def run_setup(setup: str) -> Namespace:
    scope: Namespace = {"np": np, "__name__": "__main__"}
    exec(setup, scope)
    return scope


def offer_helpers(task: TaskSpec) -> None:
    """Make the task's set-up importable. It runs only once one of its names is asked for."""

    def find(name: str) -> Any:
        if name.startswith("__") or name not in _bound(task.setup):
            raise AttributeError(name)
        return run_setup(task.setup)[name]

    module = ModuleType(f"{task.module}.{task.name}")
    vars(module)["__getattr__"] = find
    sys.modules[module.__name__] = module


def pasteable(task: TaskSpec, code: str) -> str:
    """Return a case's code, after an import of the helpers that it uses."""
    read = {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}
    used = sorted(read & _bound(task.setup) - {"np"})
    return f"from {task.module}.{task.name} import {', '.join(used)}\n{code}" if used else code


@functools.cache
def _bound(setup: str) -> set[str]:
    symbols = symtable.symtable(setup, "<setup>", "exec").get_symbols()
    return {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}
