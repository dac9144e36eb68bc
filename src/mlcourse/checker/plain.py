"""Turn whatever an answer returns into JSON-ready data, and back.

Every result makes this trip before it is compared, in the notebook and across the sandbox's wall
alike. So both reach the same verdict, and no method of the student's takes part in a comparison.
"""

import base64
import numbers
import reprlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

SCALARS = {type(None), bool, int, float}
NUMERIC = "biuf"  # NumPy's kinds of dtype.


@dataclass(frozen=True, eq=False, repr=False)
class Opaque:
    """Stands for an object that is not plain data. It equals nothing."""

    description: str

    def __repr__(self) -> str:
        return self.description


def encode(value: Any) -> Any:
    """Return the value as numbers, strings, lists and one-key dicts that name a container."""
    if isinstance(value, np.generic):
        value = float(value) if isinstance(value, np.floating) else value.item()
    if type(value) in SCALARS:
        return value
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, complex):
        return {"complex": [value.real, value.imag]}
    if isinstance(value, numbers.Number):
        return float(value)  # type: ignore[arg-type]
    if isinstance(value, Mapping):
        kind = "counter" if isinstance(value, Counter | defaultdict) else "dict"
        return {kind: [[encode(key), encode(item)] for key, item in value.items()]}
    if isinstance(value, tuple):
        return {"tuple": [encode(item) for item in value]}
    if isinstance(value, set | frozenset):
        return {"set": [encode(item) for item in value]}
    if isinstance(value, Sequence):
        return [encode(item) for item in value]
    if type(value).__name__ == "Series":
        return {"series": [encode(value.tolist()), encode(value.index.tolist())]}
    if hasattr(value, "__array__"):
        array = np.asarray(value)
        if array.dtype.kind not in NUMERIC:
            return encode(array.tolist())
        return {"array": [array.dtype.str, array.shape, base64.b64encode(array.tobytes()).decode()]}
    return {"object": reprlib.repr(value)}


def decode(data: Any) -> Any:
    """Undo `encode`. The data may be hostile: it is only ever put into containers."""
    if isinstance(data, list):
        return [decode(item) for item in data]
    if not isinstance(data, dict):
        return data
    [(kind, content)] = data.items()
    match kind:
        case "array" if np.dtype(content[0]).kind in NUMERIC:
            return np.frombuffer(bytearray(base64.b64decode(content[2])), content[0]).reshape(
                content[1]
            )
        case "tuple":
            return tuple(decode(content))
        case "set":
            return set(decode(content))
        case "dict":
            return dict(decode(content))
        case "counter":
            return Counter(dict(decode(content)))
        case "complex":
            return complex(*content)
        case "series":
            import pandas as pd

            return pd.Series(*decode(content))
    return Opaque(str(content))
