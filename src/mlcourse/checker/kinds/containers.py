"""Text, and the containers whose members are compared each by its own kind."""

import operator
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

import numpy as np

from .. import plain
from .base import Cause, Convert, Difference, Kind, Rules
from .tables import is_table


class Text(Kind):
    noun = "text"

    def owns(self, value: Any) -> bool:
        return isinstance(value, str)

    def encode(self, value: Any, member: Convert) -> Any:
        return str.__str__(value)

    def compare(self, expected: str, got: str, rules: Rules) -> Difference | None:
        if got == expected:
            return None
        cause = None
        if got.casefold() == expected.casefold():
            cause = Cause("capitals", "Only the capital letters differ.")
        elif "".join(got.split()) == "".join(expected.split()):
            cause = Cause("spacing", "Only the spaces or line breaks differ.")
        same = sum(takewhile(bool, map(operator.eq, expected, got)))
        yours, right = (
            repr(t[same : same + 12]) if t[same:] else "the end" for t in (got, expected)
        )
        where = f"after {same} characters you have {yours} for {right}" if same else ""
        return Difference("other", expected, got, where=where, cause=cause)

    def show(self, value: Any, prefix: str = "") -> str:
        return prefix + repr(value[:160]) + " ..." * (len(value) > 160)


class Mappings(Kind):
    tags = ("dict", "counter")
    noun = "a mapping, such as a dict"

    def owns(self, value: Any) -> bool:
        return isinstance(value, Mapping)

    def encode(self, value: Any, member: Convert) -> Any:
        tag = "counter" if isinstance(value, Counter | defaultdict) else "dict"
        return {tag: [[member(key), member(item)] for key, item in value.items()]}

    def decode(self, tag: str, content: Any, member: Convert) -> Any:
        return (Counter if tag == "counter" else dict)(dict(member(content)))

    def convert(self, got: Any) -> Any:
        return dict(got.items()) if hasattr(type(got), "items") else None

    def compare(self, expected: dict, got: dict, rules: Rules) -> Difference | None:
        if got.keys() != expected.keys():
            missing = [key for key in expected if key not in got]
            extra = [key for key in got if key not in expected]
            keys = {"missing": missing[:5], "not wanted": extra[:5]}
            where = "; ".join(f"keys {fault}: {found}" for fault, found in keys.items() if found)
            return Difference("mapping", expected, got, where=where)
        for key in expected:
            if found := plain.differ(expected[key], got[key], rules):
                where = f"at the key {key!r}"
                if is_table(expected[key]) or is_table(got[key]):  # It needs lines of its own.
                    return replace(found, where=f"{where}. {found.where}".strip(". "))
                return Difference("mapping", expected, got, where=where, cause=found.cause)
        return None

    def atoms(self, value: Any, rules: Rules) -> list[Any]:
        pairs = sorted([plain.atoms(key, rules), plain.atoms(value[key], rules)] for key in value)
        return [atom for key, item in pairs for atom in key + item]


class Sets(Kind):
    tags = ("set",)
    noun = "a set"

    def owns(self, value: Any) -> bool:
        return isinstance(value, set | frozenset)

    def encode(self, value: Any, member: Convert) -> Any:
        return {"set": sorted(map(member, value), key=repr)}

    def decode(self, tag: str, content: Any, member: Convert) -> Any:
        return set(member(content))

    def atoms(self, value: Any, rules: Rules) -> list[Any]:
        return [atom for item in sorted(plain.atoms(v, rules) for v in value) for atom in item]


class Sequences(Kind):
    """Lists and tuples that are no regular block of numbers."""

    tags = ("tuple",)
    noun = "a list or a tuple"

    def owns(self, value: Any) -> bool:
        return isinstance(value, Sequence)

    def encode(self, value: Any, member: Convert) -> Any:
        items = [member(item) for item in value]
        return {"tuple": items} if isinstance(value, tuple) else items

    def decode(self, tag: str, content: Any, member: Convert) -> Any:
        return tuple(member(content))

    def convert(self, got: Any) -> Any:
        if isinstance(got, list | tuple):
            return list(got)
        return np.asarray(got).tolist() if hasattr(type(got), "ndim") and got.ndim else None

    def compare(self, expected: list, got: list, rules: Rules) -> Difference | None:
        if len(got) != len(expected):
            cause = Cause("wrong length", f"It has {len(got)} items, and needs {len(expected)}.")
            return Difference("other", expected, got, cause=cause)
        for number, pair in enumerate(zip(expected, got, strict=True)):
            if found := plain.differ(*pair, rules):
                return replace(found, where=f"in item {number}. {found.where}".strip(". "))
        return None

    def form(self, value: Any) -> str:
        return f"a list of {len(value)} items"

    def atoms(self, value: Any, rules: Rules) -> list[Any]:
        return ["[", *(atom for item in value for atom in plain.atoms(item, rules)), "]"]
