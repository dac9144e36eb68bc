"""A name that is not defined: find the one that was meant."""

import ast
import builtins
import importlib
import re
import sys
from collections.abc import Iterator
from types import ModuleType

import numpy as np

from ..kinds.base import Cause
from ..sources import first_line, quoted
from .scene import Scene
from .wording import alike, either, is_frame, listed, public

OTHER_LANGUAGES = {"true": "True", "false": "False", "none": "None", "null": "None"}
OTHER_WORDS = {"length": "len", "ln": "np.log", "Pi": "np.pi", "PI": "np.pi", "xrange": "range"}
OTHER_WORDS |= {"NaN": "np.nan", "Inf": "np.inf", "infinity": "np.inf"}
IMPORTS = {
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "plt": "import matplotlib.pyplot as plt",
    "stats": "from scipy import stats",
    "scipy": "import scipy",
    "sklearn": "import sklearn",
    "numpy": "import numpy",
    "pandas": "import pandas",
}
NUMPY = ["numpy", "numpy.linalg", "numpy.random"]
OTHERS = """scipy.special scipy.stats scipy.integrate scipy.optimize scipy.linalg collections
    itertools math copy pandas""".split()


def unknown_name(scene: Scene) -> Iterator[Cause]:
    if isinstance(scene.error, ImportError):
        yield from _failed_import(scene, scene.error)
    if not isinstance(scene.error, NameError) or not isinstance(scene.node, ast.Name):
        return
    name = scene.node.id
    if setters := [s for s in scene.assignments(name) if isinstance(s, ast.stmt)]:
        yield Cause("read before it is set", _not_yet_set(scene, name, setters))
    for advice in _meanings(scene, scene.node):
        yield Cause("unknown name", f"`{name}` is not defined. {advice}")


def _not_yet_set(scene: Scene, name: str, setters: list[ast.stmt]) -> str:
    starts = [s for s in setters if not isinstance(s, ast.AugAssign)]
    if not starts:
        return f"`{name}` is updated, but never given a first value. Start it off above this line."
    first = min(starts, key=lambda setter: setter.lineno)
    line = f"`{first_line(first, scene.file)[:80]}`"
    if first is scene.statement and callable(vars(builtins).get(name, scene.variables.get(name))):
        return f"This line uses `{name}` for a variable and for the function. Rename the variable."
    if first is scene.statement:
        return f"This line needs the value of `{name}`, which has none yet. Start it off above."
    if first.lineno > scene.statement.lineno:
        return f"`{name}` is read here, and first set further down, in {line}. Set it before this."
    return (
        f"`{name}` is set in {line}, which has not run for this input: its loop is empty or its "
        "condition false. Give it a value in every case."
    )


def _meanings(scene: Scene, node: ast.Name) -> Iterator[str]:
    name, parent = node.id, scene.parents[node]
    own = [known for known in scene.locals if known.isidentifier()]
    everything = [n for n in [*own, *scene.variables, *vars(builtins)] if not n.startswith("_")]
    called = isinstance(parent, ast.Call) and parent.func is node
    if meant := OTHER_LANGUAGES.get(name.lower()):
        yield f"Python writes `{meant}`."
    if hasattr(scene.variables.get("self"), name):
        yield f"It belongs to the object: write `self.{name}`."
    if aliases := [n for n, v in modules_in(scene).items() if v.__name__ == name]:
        yield f"This notebook imports it as {either(aliases)}."
    if isinstance(parent, ast.Attribute):
        yield from _owners(scene, name, parent.attr, own)
    if any(is_frame(v := scene.variables.get(n, 0)) and name in v.columns for n in own):
        yield f'A column has that name. Columns are named in quotes: `"{name}"`.'
    if scene.caller and name in scene.caller.locals:
        yield f"It exists only in `{scene.caller.frame.f_code.co_name}`. Pass it as an argument."
    names = (n for n in ast.walk(scene.function) if isinstance(n, ast.Name))
    unused = sorted(set(own) - {n.id for n in names if isinstance(n.ctx, ast.Load)} - {"_"})
    loops = ast.For | ast.comprehension
    counters = [n for n in unused if any(isinstance(s, loops) for s in scene.assignments(n))]
    index = getattr(scene.around(node, ast.Subscript), "slice", None)
    if counters and node in getattr(index, "elts", [index]):
        yield f"Your loop's variable is {either(counters)}, which you never use."
    fitting = [n for n in everything if not called or callable(scene.value(ast.Name(n)))]
    if same := alike(name, [n for n in fitting if called or n in own], cutoff=1):
        yield f"Capitals and underscores count: there is {either(same)}, if you mean that."
    if name in OTHER_WORDS and (called or name != "length"):
        yield f"Did you mean `{OTHER_WORDS[name]}`?"
    if called:
        generators = np.random.Generator | np.random.RandomState
        for other in (n for n in own if isinstance(scene.variables.get(n), generators)):
            if hasattr(scene.variables[other], name):
                yield f"It is a method of your generator: write `{other}.{name}`."
    near = alike(name, [n for n in fitting if n in own]) or alike(name, fitting)
    if called or name in ("pi", "e", "inf", "nan", "newaxis", "float64", "int64"):
        if found := homes(scene, name):
            yield f"Did you mean {found}" + (f", or {either(near)}?" if near and called else "?")
        if owners := [f"{n}.{name}" for n, m in modules_in(scene).items() if name in public(m)]:
            yield f"Did you mean {either(owners[:2])}?"
        if methods := [f"{n}.{name}" for n in own if hasattr(scene.variables.get(n), name)]:
            yield f"Did you mean the method {either(methods[:2])}?"
    if name == "self":
        yield "It exists only in a method whose `def` starts with it."
    if near:
        yield f"Did you mean {either(near)}?"
    if called:
        yield "No function of this notebook or its libraries has that name."
    if meant_unused := alike(name, unused, 0.5):
        yield f"You have {either(meant_unused)}, which you never use."
    yield f"Nothing sets it before this line. Here you have {listed(own, '`{}`', 12) or 'none'}."


def _owners(scene: Scene, name: str, attribute: str, own: list[str]) -> Iterator[str]:
    """Yield what the unknown name before a dot may stand for."""
    if name in ("linalg", "fft", "random") and hasattr(getattr(np, name), attribute):
        yield f"Did you mean `{spelled(scene, 'numpy')}.{name}.{attribute}`?"
    if isinstance(scene.variables.get(attribute), ModuleType):
        yield f"This notebook imports `{attribute}` by itself, so leave out `{name}.`."
    if name in IMPORTS or name in ("math", "itertools", "collections", "random", "copy", "re"):
        yield f"Import it first: `{IMPORTS.get(name, f'import {name}')}`."
    if name in ("integrate", "optimize", "special", "interpolate"):
        yield f"Import it first: `from scipy import {name}`."
    for alias, module in modules_in(scene).items():
        if isinstance(inner := vars(module).get(name), ModuleType) and attribute in public(inner):
            yield f"Did you mean `{alias}.{name}.{attribute}`?"
    having = [n for n in own if hasattr(scene.variables.get(n), attribute)]
    if meant := alike(name, having, 0.6) or having[:3]:
        yield f"Did you mean {either(meant)}, which has `.{attribute}`?"
    if owners := [n for n, module in modules_in(scene).items() if attribute in public(module)]:
        yield f"Did you mean {either(alike(name, owners, 0.5) or owners[:2])}, which has it?"


def modules_in(scene: Scene) -> dict[str, ModuleType]:
    named = scene.variables.items()
    return {name: v for name, v in named if isinstance(v, ModuleType) and name[0] != "_"}


def spelled(scene: Scene, module: str) -> str:
    """Return a module's name as this notebook must write it, or "" if it is not imported."""
    for alias, known in modules_in(scene).items():
        if f"{module}.".startswith(f"{known.__name__}."):
            return alias + module.removeprefix(known.__name__)
    return ""


def homes(scene: Scene, name: str) -> str:
    """Return the well-known modules' members of that name, as this notebook must write them."""
    loaded = [module for module in [*NUMPY, *OTHERS] if module in sys.modules]
    found = [m for m in loaded if name in public(importlib.import_module(m))]
    if found and found[0] in NUMPY:
        found = found[:1]
    return " or ".join(
        f"`{spelled(scene, module)}.{name}`"
        if spelled(scene, module)
        else f"the one that `from {module} import {name}` gives"
        for module in found[:2]
    )


def _failed_import(scene: Scene, error: ImportError) -> Iterator[Cause]:
    if isinstance(error, ModuleNotFoundError):
        near = alike(error.name or "", [*sys.modules, *sys.stdlib_module_names])
        advice = f"Did you mean {either(near)}?" if near else "Use the course's own libraries."
        yield Cause("unknown module", f"There is no module `{error.name}` here. {advice}")
    elif wanted := re.match(r"cannot import name '(\w+)'", scene.message):
        members = list(public(sys.modules[error.name or ""]))
        meant = homes(scene, wanted[1]) or either(alike(wanted[1], members, 0.7))
        advice = f"{quoted(scene.statement)} fails, as `{error.name}` has no `{wanted[1]}`."
        yield Cause("unknown name", advice + (f" Did you mean {meant}?" if meant else ""))
