"""Find the forbidden functions and modules that an answer refers to, under whatever name."""

import builtins
import dis
import importlib
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from .calling import is_local, members

ALIASES = {"np": "numpy", "pd": "pandas", "plt": "matplotlib.pyplot", "sns": "seaborn"}


def full_name(name: str) -> str:
    """Return `numpy.cov` for `np.cov`, and `builtins.sorted` for `sorted`."""
    first, dot, rest = name.partition(".")
    return f"builtins.{name}" if hasattr(builtins, name) else ALIASES.get(first, first) + dot + rest


def forbidden_in(answer: Any, names: Sequence[str], others: Collection[str]) -> list[str]:
    """Return the names that the answer or its helpers use. `others` are answers of their own."""
    used: dict[int, Any] = {}
    attributes: set[str] = set()
    pending = [answer]
    while pending:
        if id(value := pending.pop()) in used:
            continue
        used[id(value)] = value
        pending += members(value)
        if isinstance(value, FunctionType) and is_local(value):
            known = vars(builtins) | {k: v for k, v in value.__globals__.items() if k not in others}
            pending += _referred_to(value.__code__, known, _closed_over(value), attributes)

    def is_used(name: str) -> bool:
        if name.startswith("."):
            return name[1:] in attributes
        target = _imported(full_name(name))
        if isinstance(target, ModuleType):
            return any(f"{_home(v)}.".startswith(f"{target.__name__}.") for v in used.values())
        if isinstance(target, MethodType):  # Such as scipy.stats.norm.pdf, made anew each time.
            return target in [value for value in used.values() if isinstance(value, MethodType)]
        return target is not None and id(target) in used

    return [name for name in names if is_used(name)]


def _closed_over(function: FunctionType) -> dict[str, Any]:
    found = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # It is not set yet.
            found[name] = cell.cell_contents
    return found


def _referred_to(code: CodeType, known: dict, local: dict, attributes: set[str]) -> Iterator[Any]:
    """Yield the objects that compiled code names, following `a.b.c`, imports and plain aliases."""
    local, module = dict(local), None
    value: Any = None
    for step in dis.get_instructions(code):
        kind, name = step.opname, step.argval
        first, last = (
            (name[0], name[-1]) if "_FAST_" in kind and isinstance(name, tuple) else (name, name)
        )
        if kind == "EXTENDED_ARG":
            continue
        if kind.startswith(("STORE_FAST", "STORE_DEREF")) and value is not None:
            local[first] = value
        if kind in ("LOAD_GLOBAL", "LOAD_NAME"):
            value = known.get(name)
        elif "LOAD_FAST" in kind or kind == "LOAD_DEREF":
            value = local.get(last)
        elif kind in ("LOAD_ATTR", "LOAD_METHOD"):
            attributes.add(name)
            value = _attribute(value, name)
        elif kind == "LOAD_CONST" and isinstance(name, str) and "getattr" in code.co_names:
            value = _attribute(value, name)
        elif kind == "IMPORT_NAME":
            value = module = None
            with suppress(ImportError, ValueError):
                module = importlib.import_module(name)
                value = sys.modules[name.partition(".")[0]]
        elif kind == "IMPORT_FROM":  # It also follows `import a.b as c`, to fetch b.
            is_last = getattr(module, "__name__", "").endswith(f".{name}") and name not in dir(
                module
            )
            value = module if is_last else _attribute(module, name)
        else:
            value = None
        if value is not None:
            yield value
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _referred_to(inner, known, local, attributes)


def _attribute(owner: Any, name: str) -> Any:
    """Return a member of a module or of a library's object, without running the student's code."""
    if owner is None or not (isinstance(owner, ModuleType) or callable(owner)) or is_local(owner):
        return None
    with suppress(Exception):
        return getattr(owner, name)
    return None


def _imported(name: str) -> Any:
    """Return what a dotted name means. What has not been imported cannot be in use."""
    first, *rest = name.split(".")
    value: Any = sys.modules.get(first)
    for part in rest:
        is_module = isinstance(value, ModuleType)  # Asking one might import a part of it.
        value = vars(value).get(part) if is_module else getattr(value, part, None)
    return value


def _home(value: Any) -> str:
    if isinstance(value, ModuleType):
        return value.__name__
    return str(getattr(value, "__module__", ""))
