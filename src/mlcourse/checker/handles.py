"""Stand for one of the student's objects, so that all that is done to it passes through us."""

import operator
from collections.abc import Callable
from typing import Any

from .figures import draw
from .forbidden import forbidden_in
from .repairs import edited

OPERATORS = "getitem setitem contains add sub mul truediv matmul pow neg abs".split()
OPERATIONS: dict[str, Callable] = {
    "call": lambda function, /, *args, **kwargs: function(*args, **kwargs),
    "draw": draw,
    "edited": edited,
    "forbidden": forbidden_in,
    "getattr": getattr,
    "setattr": setattr,
    "len": len,
    "list": list,
    **{name: getattr(operator, name) for name in OPERATORS},
}


def perform(target: Any, operation: str, /, *args: Any, **kwargs: Any) -> Any:
    """Do one of the `OPERATIONS` to an object, or have its handle pass it on."""
    if hasattr(type(target), "_perform"):  # In grading, a handle of another copy of this package.
        return target._perform(operation, *args, **kwargs)
    return OPERATIONS[operation](target, *args, **kwargs)


class Handle:
    """Passes on calls and public attributes. It equals only itself, whatever the object says."""

    def _perform(self, operation: str, /, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._perform("call", *args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._perform("getattr", name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_"):
            super().__setattr__(name, value)
        else:
            self._perform("setattr", name, value)


class WithOperators(Handle):
    """For a class that the problem asks for. A function's result could use these to pass a test."""

    def __len__(self) -> int:
        return int(self._perform("len"))

    def __iter__(self) -> Any:
        return iter(self._perform("list"))

    def __bool__(self) -> bool:
        return True


def _passing_on(name: str) -> Callable:
    return lambda handle, *args: handle._perform(name, *args)


for _name in OPERATORS:
    setattr(WithOperators, f"__{_name}__", _passing_on(_name))
