"""Numbers and regular blocks of them, real or complex. The kind of container never matters."""

import base64
import numbers
from typing import Any

import numpy as np

from .base import RTOL, Cause, Convert, Difference, Kind, Rules

REAL = "biuf"  # NumPy's kinds of dtype.
LINE = 76


def as_numbers(value: Any, dtypes: str = REAL) -> np.ndarray | None:
    """Return the value as an array of floats, or None if it is not a regular block of numbers."""
    if hasattr(type(value), "_perform"):  # A handle, whose items are the student's to compute.
        return None
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    if array.dtype.kind not in dtypes:
        return None
    return array.astype(complex if array.dtype.kind == "c" else float)


def close(got: Any, expected: Any, atol: Any, rtol: float = RTOL) -> np.ndarray:
    return np.isclose(got, expected, rtol=rtol, atol=atol)


class Numbers(Kind):
    tags = ("array",)
    noun = "numbers"

    def owns(self, value: Any) -> bool:
        return isinstance(value, numbers.Number) or hasattr(type(value), "__array__")

    def judges(self, expected: Any) -> bool:
        return as_numbers(expected) is not None

    def encode(self, value: Any, member: Convert) -> Any:
        if isinstance(value, numbers.Number):
            return int(value) if isinstance(value, numbers.Integral) else float(value)  # type: ignore[arg-type]
        array = np.asarray(value)
        if array.dtype.kind not in REAL + "c":
            return member(array.tolist())
        return {"array": [array.dtype.str, array.shape, base64.b64encode(array.tobytes()).decode()]}

    def decode(self, tag: str, content: Any, member: Convert) -> Any:
        dtype, shape, data = content
        if np.dtype(dtype).kind not in REAL + "c":
            raise ValueError(f"an array of {dtype} is not plain data")
        return np.frombuffer(bytearray(base64.b64decode(data)), dtype).reshape(shape)

    def convert(self, got: Any) -> Any:
        array = as_numbers(got, REAL + "c")
        if array is None or not np.iscomplexobj(array):
            return array
        # As from np.linalg.eig or an inverse FFT: real but for rounding.
        return array.real if close(array, array.real, 1e-12).all() else None

    def compare(self, expected: Any, got: np.ndarray, rules: Rules) -> Difference | None:
        wanted = np.asarray(expected, dtype=got.dtype)
        margin = rules.atol
        if rules.rtol > RTOL:
            margin += rules.rtol * np.abs(wanted[np.isfinite(wanted)]).max(initial=0)
        if got.shape != wanted.shape:
            return Difference("shape", wanted, got, margin)
        if (got == wanted).all():  # Often so, and ten times as quick to see.
            return None
        agree = close(got, wanted, rules.atol, rules.rtol) | (np.isnan(got) & np.isnan(wanted))
        if agree.all():
            return None
        where = ""
        if got.size > 6:
            wrong = np.argwhere(~agree)
            at = tuple(wrong[0])
            where = (
                f"{len(wrong)} of {got.size} values differ; at {wrong[0].tolist()} "
                f"you have {got[at]:.7g} for {wanted[at]:.7g}"
            )
        return Difference("value", wanted, got, margin, where=where)

    def show(self, value: Any, prefix: str = "") -> str:
        if not isinstance(value, np.ndarray):
            return super().show(value, prefix)
        text = np.array2string(
            value,
            max_line_width=LINE,
            separator=", ",
            prefix=prefix,
            threshold=24,
            edgeitems=2 if value.ndim > 1 else 3,
            formatter={"float_kind": "{:.7g}".format, "complex_kind": "{:.7g}".format},
        )
        return prefix + text + (f"  (shape {value.shape})" if value.size > 6 else "")

    def form(self, value: Any) -> str:
        return f"an array of shape {np.shape(value)}" if np.ndim(value) else "one number"

    def atoms(self, value: Any, rules: Rules) -> list[Any]:
        return [str(np.shape(value)), *np.ravel(value).tolist()]


class ComplexNumbers(Numbers):
    """The tolerance applies to the distance in the complex plane."""

    tags = ("complex",)

    def owns(self, value: Any) -> bool:
        return isinstance(value, complex)

    def judges(self, expected: Any) -> bool:
        return as_numbers(expected, "c") is not None

    def encode(self, value: Any, member: Convert) -> Any:
        return {"complex": [value.real, value.imag]}

    def decode(self, tag: str, content: Any, member: Convert) -> Any:
        return complex(*content)

    def convert(self, got: Any) -> Any:
        array = as_numbers(got, REAL + "c")
        return None if array is None else array.astype(complex)

    def compare(self, expected: Any, got: np.ndarray, rules: Rules) -> Difference | None:
        found = super().compare(expected, got, rules)
        if not found or found.kind == "shape":
            return found
        wanted = found.expected
        suspects = [
            (wanted.conj(), "conjugate", "is the complex conjugate. Check the sign of i."),
            (-wanted, "wrong sign", "has the wrong sign."),
            (
                wanted.real,
                "imaginary part lost",
                "is only the real part. Do you store it in an array of floats?",
            ),
            (abs(wanted), "phase lost", "is only the modulus. Keep the phase."),
        ]
        causes = (
            Cause(name, f"Your result {advice}")
            for value, name, advice in suspects
            if close(got, value, rules.atol, rules.rtol).all()
        )
        cause = next(causes, None)
        if not cause and close(abs(got), abs(wanted), rules.atol, rules.rtol).all():
            cause = Cause("wrong phase", "The modulus is right, and the phase is not.")
        return Difference("other", wanted, got, found.atol, where=found.where, cause=cause)

    def atoms(self, value: Any, rules: Rules) -> list[Any]:
        return [str(np.shape(value)), *np.ravel([np.real(value), np.imag(value)]).tolist()]
