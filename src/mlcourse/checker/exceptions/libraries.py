"""Calls of Python's and NumPy's own functions that fail for a reason which the arguments show."""

import ast
import inspect
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..calling import is_local
from ..kinds.base import Cause
from ..sources import quoted
from .everyday_calls import JOINING, MAKING, of_packing, of_python, of_random
from .failed_call import FailedCall
from .functions import bound, usage_of
from .indexing import lacks_column
from .operators import broadcasts, matrix_product, of_entries, why_float
from .scene import UNKNOWN, Scene
from .wording import counted, described, is_frame, shape_of

SQUARE = {"inv", "det", "slogdet", "cholesky", "solve", "matrix_power", "eig", "eigh", "eigvalsh"}


def known_misuse(scene: Scene) -> Iterator[Cause]:
    if not isinstance(scene.node, ast.Call):
        return
    call = FailedCall(scene)
    if call.function is UNKNOWN or is_local(call.function):
        return
    for rule in (of_packing, of_random, of_python, _of_matrices, _of_axes, _of_types, _of_tables):
        for name, advice in rule(call):
            yield Cause(name, advice)


def _of_matrices(call: FailedCall) -> Iterator[tuple[str, str]]:
    scene, nodes = call.scene, call.nodes
    if call.name in ("dot", "matmul") or isinstance(call.function, np.ufunc):
        takes = getattr(call.function, "nin", 2)
        if len(nodes) > takes:
            found = f"{call.code} takes {counted(takes, 'value')}, and you give it {len(nodes)}."
            yield "too many operands", f"{found} One more is taken as the place for the result."
    pair = nodes if call.data in nodes else [call.data, *nodes]
    if call.name in ("dot", "matmul") and len(pair) == 2:
        yield from matrix_product(scene, *pair)
    if isinstance(scene.error, np.linalg.LinAlgError) and call.name in SQUARE:
        shape = np.shape(call.values[0])
        if len(shape) < 2 or shape[-1] != shape[-2]:
            found = f"{call.code} takes a square matrix, but {scene.fact(nodes[0])}."
            yield "not a square matrix", found + scene.made(nodes[0])
        flaw = "is not positive definite" if call.name == "cholesky" else "has no inverse"
        if call.says("ingular", "positive definite"):
            yield "singular matrix", f"{quoted(nodes[0])} {flaw}. Print it.{scene.made(nodes[0])}"
    if call.name == "reshape" and call.says("cannot reshape"):
        found = (
            f"{scene.fact(call.data)}, with {counted(np.size(scene.value(call.data)), 'entry')}."
        )
        yield (
            "sizes differ",
            f"{found} Reshaping cannot change their number.{scene.made(call.data)}",
        )
    if type(scene.error).__name__ == "NotFittedError":
        yield "not fitted", f"{call.code} is asked of an estimator that has not been fitted."
    features = getattr(call.owner, "n_features_in_", None)
    if (
        features
        and len(nodes) == 1
        and call.values[0] is not UNKNOWN
        and np.shape(call.values[0])[-1:] != (features,)
    ):
        found = f"{call.code} takes a row for each point, with {counted(features, 'column')}"
        yield "wrong shape passed", f"{found}, but {scene.fact(nodes[0])}.{scene.made(nodes[0])}"
    shaped = [node for node in scene.operands() if shape_of(scene.value(node))]
    if call.says("broadcast", "same length", "same size", "same shape", "same first dimension"):
        for one, other in ((a, b) for a in shaped for b in shaped):
            if not broadcasts(scene.value(one), scene.value(other)):
                found = f"{scene.fact(one)}, and {scene.fact(other)}.{scene.made(one)}"
                yield "shapes do not fit", f"{call.code} cannot pair its arguments: {found}"


def _of_axes(call: FailedCall) -> Iterator[tuple[str, str]]:
    scene = call.scene
    if isinstance(scene.error, np.exceptions.AxisError) and call.data:
        count: Any = scene.error.ndim
        axes = ["no axis", "only axis 0"][count] if count < 2 else f"the axes 0 to {count - 1}"
        found = f"You ask for axis {scene.error.axis}, but {scene.fact(call.data)}."
        if call.name in JOINING:
            found = f"You ask for axis {scene.error.axis} of the pieces."
        others = [node for node in call.nodes if node is not call.data]
        if "axis" not in call.named and others:
            found = f"{call.code} takes {quoted(others[0])} for an axis. {found}"
        yield "no such axis", f"{found} That has {axes}.{scene.made(call.data)}"
    if call.name in ("loc", "iloc"):
        yield "brackets", f"{call.code} takes square brackets, not round ones."
    axis = bound(call.function, scene.node).get("axis")
    if axis and not isinstance(scene.value(axis), int | np.integer | tuple | str | None):
        found = f"{call.code} takes {quoted(axis)} as its `axis`, but {scene.fact(axis)}."
        step = f" To compare two values, use `np.{call.name}imum`."
        usage = usage_of(call.function, scene.node)
        yield "value for an axis", found + (step if call.name in ("max", "min") else usage)


def _of_types(call: FailedCall) -> Iterator[tuple[str, str]]:
    scene = call.scene
    if call.says("interpreted as an integer", "must be an integer", "sequence of integers"):
        nodes = [part for node in scene.operands() for part in getattr(node, "elts", [node])]
        if call.name == "linspace":
            nodes = [call.named.get("num") or call.nodes[2]]
        wrong = [n for n in nodes if f"'{type(scene.value(n)).__name__}'" in scene.message]
        wrong = wrong or [n for n in nodes if isinstance(scene.value(n), float)]
        for node in wrong[-1:]:
            advice = f"{call.code} needs an integer, but {scene.fact(node)}.{scene.made(node)}"
            if call.name == "linspace":
                advice += " That argument is the number of points."
            if call.name == "range" and node in call.nodes[2:]:
                yield (
                    "not an integer",
                    f"{advice} For such steps, use `np.arange` or `np.linspace`.",
                )
            yield "not an integer", advice + why_float(scene, node) * (call.name != "linspace")
    first = call.values[0] if call.values else 0
    if call.name in {*MAKING, "arange", "eye", "identity"} and np.ndim(first):
        found = f"{call.code} takes a size, but {scene.fact(call.nodes[0])}."
        yield "array for a size", f"{found} If you want its length, that is `len(...)`."
    for node in scene.operands():
        if inspect.isgenerator(scene.value(node)) and not isinstance(call.owner, str):
            found = f"{quoted(node)} is a generator, which NumPy does not read.{scene.made(node)}"
            if "generator" in scene.message.lower():
                yield "generator for a list", f"{found} Square brackets make a list."
    if isinstance(call.owner, str) and call.says("str"):
        items = list(scene.value(call.nodes[0])) if call.name == "join" else call.values[:1]
        for item in (item for item in items if not isinstance(item, str)):
            found = f"{call.code} takes text, and gets {described(item)}."
            yield "number for text", f"{found} Quotes or `str(...)` make text."
    if isinstance(call.function, np.ufunc):
        yield from of_entries(scene, call.nodes)


def _of_tables(call: FailedCall) -> Iterator[tuple[str, str]]:
    scene = call.scene
    if not (isinstance(scene.error, KeyError | NameError) and is_frame(call.owner)):
        return
    if call.name == "drop" and call.values and np.asarray(call.values[0]).dtype == bool:
        advice = f"{call.code} takes labels, not a mask. A mask goes in square brackets, and "
        yield "mask for labels", f"{advice}says which rows to keep."
    label = re.findall(r"'([^']+)'", scene.message)[0]
    if label not in call.owner.columns and label in ast.unparse(scene.node):
        yield "no such column", lacks_column(scene, call.data, label)
    if call.name == "drop" and label in call.owner.columns:
        yield (
            "column for a row",
            f"{call.code} looks among the rows. For a column, write `columns=`.",
        )
