"""A name after a dot that the object lacks: find where it lives, or what it is called there."""

import ast
import builtins
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import numpy as np

from ..calling import is_local
from ..kinds.base import Cause
from ..kinds.tables import is_table
from ..sources import quoted
from .names import homes
from .scene import UNKNOWN, Scene
from .wording import alike, either, is_frame, listed, public, shape_of

# Names from older versions, from other libraries and from the blackboard. A suggestion is made
# only if the object has it.
SYNONYMS = [
    pair.split(":")
    for pair in """trapz:trapezoid cumtrapz:cumulative_trapezoid simps:simpson product:prod
    NaN:nan Inf:inf infinity:inf in1d:isin alltrue:all row_stack:vstack ln:log and_:logical_and
    or_:logical_or not_:logical_not squareroot:sqrt square_root:sqrt inverse:inv determinant:det
    rand:random randn:standard_normal randint:integers integers:randint random_sample:random
    gaussian:normal gauss:normal normal:norm Gaussian:norm sample:rvs average:mean avg:mean
    stdev:std stddev:std variance:var push:append add:append append:add sort:sort_values
    iteritems:items ix:loc as_matrix:to_numpy to_array:to_numpy toarray:to_numpy t:T
    pdf:score_samples pdf:pmf logpdf:score_samples evaluate:score_samples predict:score_samples
    inverse_cdf:ppf icdf:ppf
    invcdf:ppf quantile:ppf rows:iterrows cols:columns dim:ndim
    range:arange trim:strip toLowerCase:lower contains:isin""".split()
]
OF_ARRAYS = {
    "append": "An array has a fixed size. Collect the values in a list, or use `np.append`, which "
    "returns a new array.",
    "index": "To find a position, use `np.argmin`, `np.argmax` or `np.flatnonzero`.",
    "count": "To count entries, sum a comparison, or use `np.count_nonzero`.",
    "reverse": "`[::-1]` gives the entries in reverse.",
    "I": "The inverse of a matrix is `np.linalg.inv(...)`.",
    "inverse": "The inverse of a matrix is `np.linalg.inv(...)`.",
}
OF_ARRAYS["extend"] = OF_ARRAYS["push"] = OF_ARRAYS["append"]


def unknown_attribute(scene: Scene) -> Iterator[Cause]:
    node = scene.node
    if not isinstance(scene.error, AttributeError) or not isinstance(node, ast.Attribute):
        return
    owner, name = scene.value(node.value), node.attr
    if isinstance(node.ctx, ast.Store) and owner is not UNKNOWN:
        yield Cause(
            "attribute cannot be set", f"{scene.fact(node.value)}: `.{name}` cannot be set."
        )
    if owner is UNKNOWN or scene.step.tb_next and hasattr(type(owner), name):
        return  # A property has failed.
    if isinstance(owner, ModuleType):
        advice = next(_in_module(scene, owner, name, quoted(node.value)[1:-1]))
        yield Cause("no such function", f"{quoted(node.value)} has no `{name}`. {advice}")
    if is_local(type(owner)):
        yield Cause("attribute not set", _not_set(scene, owner, node))
    advice = next(_on_object(scene, owner, name, quoted(node.value)[1:-1]), "")
    fact = f"{scene.fact(node.value)}, which has no `.{name}`."
    yield Cause("no such attribute", f"{fact} {advice}".strip() + scene.made(node.value))


def _synonyms(owner: Any, name: str) -> list[str]:
    meant = [new for old, new in SYNONYMS if old == name]
    return [
        new for new in [*meant, f"set_{name}", name.removeprefix("set_")] if hasattr(owner, new)
    ]


def _in_module(scene: Scene, module: ModuleType, name: str, prefix: str) -> Iterator[str]:
    if meant := _synonyms(module, name) or alike(name, public(module), cutoff=1):
        yield f"It is called `{prefix}.{meant[0]}`."
    if name in scene.locals or name in vars(builtins) or callable(scene.variables.get(name)):
        yield f"Did you mean plain `{name}`, without `{prefix}.`?"
    for spelling in [name, *_synonyms(np.linalg, name)]:
        if found := homes(scene, spelling):
            yield f"Did you mean {found}?"
    for inner in (n for n, v in vars(module).items() if isinstance(v, ModuleType) and n[0] != "_"):
        if name in getattr(vars(module)[inner], "__all__", ()) and module is not np:
            yield f"Did you mean `{prefix}.{inner}.{name}`?"
    if module is np and hasattr(np.ndarray, name):
        yield f"It belongs to each array: write `.{name}` after the array."
    for owner, start in [(module, prefix), *[(np.linalg, f"{prefix}.linalg")] * (module is np)]:
        last = name.rpartition("_")[2]
        worded = [name.removesuffix(last) + new for old, new in SYNONYMS if old == last]
        if near := [n for n in worded if hasattr(owner, n)] or alike(name, public(owner)):
            yield f"Did you mean {either(f'{start}.{other}' for other in near)}?"
    yield f"Type `{prefix}.` and press Tab to see what it has."


def _on_object(scene: Scene, owner: Any, name: str, code: str) -> Iterator[str]:
    if meant := _synonyms(owner, name):
        yield f"Did you mean `.{meant[0]}`?"
    if name in ("length", "len", "size") and hasattr(owner, "__len__"):
        yield f"Its length is `len({code})`."
    if name in scene.locals and hasattr(owner, "__getitem__"):
        yield f"If you want to index it with your `{name}`, that is `{code}[{name}]`."
    if isinstance(owner, np.ndarray):
        if hasattr(set, name) and not hasattr(list, name) and owner.dtype == bool:
            yield "That belongs to a set. Masks are combined with `&`, `|` and `~`."
        if name in OF_ARRAYS:
            yield OF_ARRAYS[name]
        if name in ("values", "iloc", "loc", "columns", "to_numpy", "apply"):
            yield "That belongs to a pandas table, and this is a plain array."
    for accessor in ("str", "dt") if is_table(owner, "Series") else ():
        if hasattr(getattr(owner, accessor, None), name):
            yield f"It reaches each entry through `.{accessor}`: write `.{accessor}.{name}`."
    items = list(owner)[:9] if isinstance(owner, list | tuple | np.ndarray) else []
    if not hasattr(np.ndarray, name) and any(hasattr(item, name) for item in items):
        yield "An item inside it has. Pick that out first, or unpack it."
    if isinstance(owner, dict) and name in ("append", "add", "push", "insert"):
        yield f"An entry is made with `{code}[key] = value`."
    if isinstance(owner, dict) and name in ("max", "min", "sum"):
        yield f"`{name}({code})` works on its keys, and `{name}({code}.values())` on its values."
    if isinstance(owner, tuple) and any(isinstance(item, np.ndarray) for item in owner):
        yield "It holds arrays. Pick one out first, or unpack it."
    if isinstance(owner, list | tuple | range) and hasattr(np.ndarray, name):
        yield f"An array has: convert it with `np.asarray({code})`."
    if isinstance(owner, tuple) and hasattr(list, name):
        yield "A tuple cannot change. A list, in square brackets, can."
    if is_frame(owner) and (near := alike(name, map(str, owner.columns))):
        yield f"Did you mean the column {either(near)}?"
    if is_table(owner) and name == "append":
        yield "Tables are joined with `pd.concat`."
    if is_table(owner) and hasattr(np.ndarray, name):
        yield "An array has: convert it with `.to_numpy()`."
    if isinstance(owner, float) and np.isnan(owner) and hasattr(str, name):
        yield "In a column of text, NaN stands for a missing entry. Fill or drop those first."
    kinds = {"an array": np.ndarray, "a list": list, "a dict": dict, "text": str}
    having = " or ".join(words for words, kind in kinds.items() if hasattr(kind, name))
    found = homes(scene, name) if shape_of(owner) is not None else ""
    if having:
        yield f"That belongs to {having}."
    if found:
        yield f"It is a function, which takes the value in brackets: {found}."
    if near := alike(name, public(owner)):
        yield f"Did you mean {either(f'.{other}' for other in near)}?"
    if type(owner) is tuple:
        yield "Its items have no names: pick one by its position, or unpack them."


def _not_set(scene: Scene, owner: Any, node: ast.Attribute) -> str:
    name, start = node.attr, f"{quoted(node.value)} has no `.{node.attr}`"
    if near := alike(name, public(owner)):
        return f"{start}. Did you mean {either(f'.{other}' for other in near)}?"
    if callable(scene.frame.f_globals.get(name)):
        return f"{start}. Your plain `{name}` is no part of the object: call it by that name alone."
    for store in (n for n in scene.parents if isinstance(n, ast.Attribute) and n.attr == name):
        if isinstance(store.ctx, ast.Store) and (method := scene.around(store, ast.FunctionDef)):
            return f"{start} yet. The line of `{method.name}` that sets it has not run."
    for other in scene.parents:
        if name in (getattr(other, "id", None), getattr(other, "arg", None)):
            return f"{start}. Plain `{name}` ends with its method: keep it as `self.{name} = ...`."
    return f"{start}, and nothing sets it. It has {listed(vars(owner), '`.{}`') or 'no data'}."


def missing_member(error: BaseException) -> Iterator[Cause]:
    """Yield the cause when a case itself asks an object of the student's for what it lacks."""
    if isinstance(error, AttributeError) and (name := error.name):
        if error.obj is None:
            advice = f"The check asks for `.{name}` of what your code returned, which is None."
            yield Cause("returns nothing", f"{advice} Is a `return` missing?")
        near = alike(name, public(error.obj), 0.75)
        advice = f"The check asks for `.{name}`, which your {type(error.obj).__name__} lacks."
        step = f"You have {either(near)}: rename it." if near else "Compare with the docstring."
        yield Cause("attribute not set", f"{advice} {step}")
