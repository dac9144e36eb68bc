"""Put a result into the form in which it is stored: short, readable, and alike on all machines."""

from typing import Any

from mlcourse.checker.plain import decode, encode
from mlcourse.checker.specs import CaseSpec

DIGITS = 8  # The checker's tolerance rests on this.
AN_OBJECT = {"object": ["an object", None]}


def stored_form(value: Any, case: CaseSpec) -> Any:
    """Return a result with lists for its arrays, cut to the digits on which all machines agree."""
    if case.only and isinstance(value, tuple | list) and len(value) == len(case.parts):
        pairs = zip(case.parts, value, strict=True)
        value = [member if part in case.only else None for part, member in pairs]
    noise = min(case.atol, 1e-12) / 100

    def cut(data: Any) -> Any:
        match data:
            case float():
                return 0.0 if abs(data) <= noise else float(f"{data:.{DIGITS}g}")
            case list(items) | {"tuple": items}:
                return [cut(item) for item in items]
            case {"array": [_, shape, _]} if all(shape[:-1]):  # Else a list would lose its shape.
                return cut(encode(decode(data).tolist()))
            case {"dict": pairs} | {"counter": pairs}:
                return {"dict": [[key, cut(item)] for key, item in pairs]}
            case {"object": _}:
                return AN_OBJECT
            case dict() if data.keys() & {"complex", "table", "series", "plot"}:
                return {tag: cut_inside(content) for tag, content in data.items()}
        return data

    def cut_inside(data: Any) -> Any:
        """Cut the members of a table, where a tuple may be a label and must stay one."""
        if isinstance(data, list):
            return [cut_inside(item) for item in data]
        return data if isinstance(data, dict) and "tuple" in data else cut(data)

    return cut(encode(value))


def count_values(stored: Any) -> int:
    if isinstance(stored, dict):
        return count_values(list(stored.values()))
    return sum(map(count_values, stored)) if isinstance(stored, list) else 1


def holds_object(stored: Any) -> bool:
    if isinstance(stored, dict):
        return stored == AN_OBJECT or holds_object(list(stored.values()))
    return isinstance(stored, list) and any(map(holds_object, stored))
