"""Look up, by its name and its keywords, what a call into a library may do."""

import functools
import random

import numpy as np

from mlcourse.engine.skipping import libraries
from mlcourse.engine.skipping.libraries import METHODS, NAMES, PATHS, Trait

ANY_KEYWORD = "**"  # Stands for the keywords of `f(**options)`.
# Those of a generator that return new numbers. The rest may return items of their arguments.
RANDOM_NUMBER_METHODS = {
    name
    for kind in (np.random.Generator, np.random.RandomState, random.Random)
    for name in dir(kind)
    if name[0] != "_"
    and name not in ("spawn", "choice", "choices", "sample", "permutation", "permuted")
}


@functools.cache
def of_function(path: str, keywords: frozenset[str], count: int) -> Trait:
    """Return the traits of a call with these keywords and this many positional arguments."""
    steps = path.split(".")
    package, name = steps[0], steps[-1]
    starts = (".".join(steps[:length]) for length in range(len(steps), 0, -1))
    traits = next((PATHS[start] for start in starts if start in PATHS), Trait.UNKNOWN)
    if path.startswith(("sys.stdout", "sys.stderr")):
        return Trait.NONE
    if package == "timeit" and name in ("timeit", "repeat") and "globals" not in keywords:
        return Trait.COMPUTES
    if Trait.PLOTS in traits and (name in libraries.STYLING or "rcParams" in steps):
        return Trait.STYLES
    if traits & (Trait.DRAWS | Trait.DRAWS_PYTHON) and steps[-2:] == ["random", "seed"]:
        return traits | Trait.SEEDS
    if path != "builtins.open":
        traits |= _by_name(name, keywords) & ~(Trait.DRAWS if package == "random" else Trait.NONE)
    if "plot" in path or "Display." in path or "plot" in keywords:
        traits |= Trait.PLOTS
    if "random_state" in keywords:
        traits &= ~Trait.DRAWS
    if path.startswith("scipy.ndimage.") and count > 2:  # The third is often `output`.
        traits |= Trait.ALTERS
    if METHODS.get(name) is Trait.CHANGES and steps[1:-1]:
        # A method, reached through its class as in `list.sort(x)`, or one of `os.environ`.
        traits |= Trait.SETS if package in ("os", "sys") and name != "write" else Trait.ALTERS

    if package == "builtins" and len(steps) == 2:
        traits |= libraries.BUILTINS.get(name, Trait.NONE)
        return traits if name in libraries.CALLING_BUILTINS else traits | Trait.INERT
    if path in ("copy.copy", "copy.deepcopy"):
        return traits | Trait.COMPUTES | Trait.INERT
    if package == "numpy":
        return traits | _of_numpy(path, name, keywords, count)
    return _of_sklearn(traits, name, keywords) if package == "sklearn" else traits


def _of_numpy(path: str, name: str, keywords: frozenset[str], count: int) -> Trait:
    may_be_view = "copy" in keywords or libraries.VIEWING.search(path)
    traits = Trait.NONE if may_be_view else Trait.COMPUTES
    before_out = getattr(vars(np).get(name), "nin", libraries.BEFORE_OUT.get(name, count))
    return traits | Trait.ALTERS if count > before_out else traits


def _of_sklearn(traits: Trait, name: str, keywords: frozenset[str]) -> Trait:
    if "copy" in keywords or "copy_X" in keywords:  # It may work in place, now or later.
        return traits | Trait.UNKNOWN
    if name.startswith("load_"):
        return Trait.READS
    if name[0].isupper() and Trait.DRAWS in traits:  # An estimator draws only once it is used.
        return traits & ~Trait.DRAWS | Trait.UNSEEDED
    return traits & ~Trait.MAY_DRAW if name[0].isupper() else traits | Trait.MAY_DRAW


@functools.cache
def of_method(name: str, keywords: frozenset[str], count: int) -> Trait:
    """Return the traits of a method of an object that a library made."""
    by_name = _by_name(name, keywords)
    if name in RANDOM_NUMBER_METHODS:
        return by_name & Trait.ALTERS | Trait.COMPUTES | Trait.CHANGES
    only_looks = name.startswith(("get_", "is", "to_", "assert", "iter"))
    traits = METHODS.get(name, Trait.NONE if only_looks else Trait.CHANGES_ALL)
    if Trait.FITS in traits:
        return traits | Trait.MAY_DRAW
    if Trait.CHANGES in traits and name != "sort":
        traits |= Trait.INERT
    traits |= by_name & ~Trait.WRITES if name == "write" else by_name
    if name == "rvs":  # A frozen distribution may have a generator of its own.
        traits |= Trait.CHANGES
    if name == "set_params":
        traits |= Trait.UNSEEDED
    if "random_state" in keywords:
        traits &= ~(Trait.DRAWS | Trait.UNSEEDED)
    if "copy" in keywords:
        traits &= ~Trait.COMPUTES
    if "inplace" in keywords or (ANY_KEYWORD in keywords and Trait.PLOTS not in traits):
        traits |= Trait.CHANGES
    if count >= libraries.BEFORE_OUT.get(name, count + 1):
        traits |= Trait.ALTERS
    moves_a_file = name in ("replace", "rename") and count == 1
    to_a_file = name in ("dump", "to_string", "to_markdown") and (count or "buf" in keywords)
    return traits | Trait.WRITES if moves_a_file or to_a_file else traits


def _by_name(name: str, keywords: frozenset[str]) -> Trait:
    traits = NAMES.get(name, Trait.NONE)
    if name.startswith(("read_", "load")):
        traits |= Trait.READS
    if name.startswith("save"):
        traits |= Trait.WRITES
    if any(word.split("_")[0] in libraries.ALTERING_KEYWORDS for word in keywords):
        traits |= Trait.ALTERS
    if "copy" in keywords and name in ("nan_to_num", "transform", "inverse_transform"):
        traits |= Trait.ALTERS
    if "chunksize" in keywords or "iterator" in keywords:
        traits |= Trait.LAZY
    return traits
