"""What the well-known libraries do besides returning a result. Any other may do much more."""

import functools
import random
import re
from enum import Flag, auto

import numpy as np


class Trait(Flag):
    NONE = 0
    DRAWS = auto()  # From NumPy's global generator,
    DRAWS_PYTHON = auto()  # or from that of the module `random`.
    SEEDS = auto()
    READS = auto()  # Files.
    WRITES = auto()
    PLOTS = auto()
    STYLES = auto()  # Changes how later plots look.
    SETS = auto()  # Changes how any later code may behave.
    ALTERS = auto()  # Its arguments.
    CHANGES = auto()  # The object whose method it is,
    CHANGES_ALL = auto()  # or anything within that object.
    LAZY = auto()  # The result changes whenever it is used.
    COPIES = auto()  # The result is new, and holds the items of the arguments,
    COMPUTES = auto()  # or is a new array or number.
    PASSES = auto()  # The result behaves as the function that it was given.
    INERT = auto()  # It calls nothing that it is given.
    UNKNOWN = auto()
    ANYTHING = auto()  # It can reach the notebook's variables by name, or run at any time.


OF_RESULT = Trait.COPIES | Trait.COMPUTES | Trait.PASSES | Trait.INERT
SHARED = ~(OF_RESULT | Trait.ALTERS | Trait.CHANGES | Trait.CHANGES_ALL | Trait.LAZY)  # State.


def _table(**groups: str) -> dict[str, Trait]:
    table: dict[str, Trait] = {}
    for trait, names in groups.items():
        for name in names.split():
            table[name] = table.get(name, Trait.NONE) | Trait[trait]
    return table


# By the longest start of a path that is listed.
PATHS = _table(
    NONE="""
        builtins __future__ abc bisect cmath collections contextlib copy dataclasses datetime
        decimal enum fractions functools hashlib heapq json nose numbers numpy operator pandas
        pprint re scipy statistics string sympy sys textwrap time types typing unicodedata
        urllib.parse warnings base64 IPython.display IPython.core.display unittest.TestCase
        unittest.mock pytest.approx pytest.raises pytest.warns inspect.getsource inspect.signature
        inspect.isfunction inspect.isclass inspect.getdoc os.environ os.getenv os.cpu_count pathlib
        threadpoolctl platform numba.prange missing
    """,
    COMPUTES="math",
    DRAWS="numpy.random sklearn seaborn",
    DRAWS_PYTHON="random sympy.ntheory sympy.randprime",
    READS="""
        os.path os.listdir os.getcwd os.stat glob scipy.io sklearn.datasets IPython.display.Image
        builtins.open os.walk os.scandir
    """,
    WRITES="""
        shutil tempfile zipfile tarfile gzip os.mkdir os.makedirs os.remove os.rename os.system
    """,
    PLOTS="matplotlib mpl_toolkits seaborn pandas.plotting sympy.plotting sympy.plot",
    LAZY="""
        itertools csv io tqdm tempfile zipfile tarfile gzip glob os.walk os.scandir
        collections.defaultdict functools.lru_cache functools.cache builtins.open builtins.iter
        builtins.map builtins.filter builtins.zip builtins.enumerate builtins.reversed
        numpy.random.default_rng numpy.random.RandomState numpy.random.Generator random.Random
        numpy.random.SeedSequence numpy.random.PCG64 numpy.random.MT19937 scipy.stats.qmc
        unittest.mock.Mock unittest.mock.MagicMock
    """,
    PASSES="""
        numpy.vectorize numba.jit numba.njit numba.vectorize contextlib.contextmanager
        dataclasses.dataclass functools.total_ordering functools.cached_property abc.abstractmethod
        builtins.property builtins.staticmethod builtins.classmethod
    """,
    SETS="""
        os.chdir os.putenv sys.path decimal.getcontext warnings.filterwarnings warnings.simplefilter
        warnings.resetwarnings
    """,
    ANYTHING="""
        builtins.eval builtins.exec builtins.globals builtins.locals builtins.__import__
        builtins.get_ipython builtins.breakpoint sys._getframe sys.modules sys.settrace IPython
        inspect importlib runpy gc weakref ctypes threading asyncio concurrent signal timeit
        cProfile profile doctest unittest pytest ipytest numexpr pandas.eval operator.methodcaller
        sympy.var sympy.init_session patsy statsmodels.formula dill
    """,
    ALTERS="contextlib.redirect_stdout contextlib.redirect_stderr sklearn.pipeline",
    UNKNOWN="pickle",
)
# By the last name alone, for functions and methods alike.
NAMES = _table(
    DRAWS="""
        rvs sample resample fit fit_transform fit_predict partial_fit split rand random random_array
        differential_evolution basinhopping dual_annealing bootstrap permutation_test kmeans kmeans2
        monte_carlo_test goodness_of_fit seed eigs eigsh svds
    """,
    READS="""
        load loadtxt genfromtxt fromfile imread exists is_file is_dir glob rglob iterdir stat open
        memmap ExcelFile HDFStore
    """,
    WRITES="""
        tofile imsave mkdir unlink touch rmdir symlink_to chmod write_text write_bytes to_csv
        to_excel to_hdf to_json to_pickle to_parquet to_feather to_html to_latex to_sql open memmap
        ExcelWriter HDFStore mmwrite write
    """,
    PLOTS="plot hist boxplot scatter imshow bar contour contourf plot_surface",
    SETS="""
        seterr seterrcall set_printoptions setbufsize set_option reset_option set_config
        setrecursionlimit set_int_max_str_digits setcontext init_printing set_bit_generator
    """,
    ALTERS="""
        shuffle fill_diagonal put put_along_axis putmask place copyto at nditer heappush heappop
        heapify heapreplace heappushpop insort insort_left insort_right setattr delattr setitem
        delitem iadd isub imul itruediv iconcat readinto update_wrapper next
    """,
    LAZY="finditer glob rglob open iterrows itertuples iterdir nditer ndindex ndenumerate memmap",
    ANYTHING="start",
)
STYLING = set(
    """
    rc rcdefaults rc_file use set set_theme set_style set_context set_palette set_color_codes
    reset_orig reset_defaults set_cmap xkcd register ion ioff interactive switch_backend update
    """.split()
)
KEEPS_FIGURES = {"use", "ioff", "interactive", "switch_backend", "set_matplotlib_close"}
ALTERING_KEYWORDS = ("out", "inplace", "overwrite", "file", "buf", "output")
BUILTINS = _table(
    COPIES="list tuple set frozenset sorted",
    COMPUTES="""
        len range int float complex bool str repr format abs round pow divmod hash id any all print
        isinstance issubclass callable hasattr ord chr bin hex input
    """,
)
CALLING_BUILTINS = {"map", "filter", "sorted", "min", "max", "iter"}
# NumPy's functions return new arrays, except for those whose paths match this.
VIEWING = re.compile(
    r"\.(as|ma\b|rec\b|float|complex|real|imag|flip|diag|diff|mat(rix)?$|ix_|poly|apply)|split|axes"
    r"|axis|reshape|ravel|transpose|squeeze|atleast|_dims|broadcast|rot90|view|require|frombuffer"
    r"|frompyfunc|trim_zeros|einsum|unstack|ndarray|histogram|choice|permutation"
)
METHODS = _table(
    CHANGES="""
        append extend insert remove pop popitem clear sort reverse add discard update setdefault
        appendleft popleft extendleft rotate fill resize itemset partition put setflags subtract
        difference_update intersection_update symmetric_difference_update move_to_end write close
        read readline readlines seek
    """,
    COMPUTES="""
        copy astype flatten sum mean std var min max argmin argmax argsort cumsum cumprod prod dot
        round clip any all nonzero trace ptp median quantile count index join format lower upper
        strip lstrip rstrip startswith endswith find encode decode title pdf cdf ppf sf logpdf pmf
        predict predict_proba score score_samples describe corr cov nunique value_counts abs rvs
    """,
    NONE="""
        get keys values items reshape ravel transpose squeeze swapaxes view conj conjugate diagonal
        item tolist tobytes repeat take replace split splitlines head tail groupby agg apply map
        sort_values sort_index reset_index set_index dropna fillna drop rename merge assign pivot
        pivot_table melt unique isna isnull notna isin rolling diff shift query transform sample
        most_common union intersection difference issubset subs simplify expand evalf doit factor
        series limit det inv group groups match search findall resolve plot hist boxplot scatter
        imshow bar contour contourf plot_surface info read_text read_bytes exists is_file is_dir
    """,
)
DRAWING_METHODS = {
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
    if Trait.PLOTS in traits and (name in STYLING or "rcParams" in steps):
        return Trait.STYLES
    if traits & (Trait.DRAWS | Trait.DRAWS_PYTHON) and steps[-2:] == ["random", "seed"]:
        return traits | Trait.SEEDS
    if path != "builtins.open":
        traits |= _by_name(name, keywords) & ~(Trait.DRAWS if package == "random" else Trait.NONE)
    if "random_state" in keywords:
        traits &= ~Trait.DRAWS
    if package == "builtins" and len(steps) == 2:
        traits |= BUILTINS.get(name, Trait.NONE)
        traits |= Trait.NONE if name in CALLING_BUILTINS else Trait.INERT
    elif package == "numpy" and "copy" not in keywords and not VIEWING.search(path):
        traits |= Trait.COMPUTES
    elif path in ("copy.copy", "copy.deepcopy"):
        traits |= Trait.COMPUTES | Trait.INERT
    if package == "numpy" and count > getattr(vars(np).get(name), "nin", count):
        traits |= Trait.ALTERS  # A ufunc's output, given by position.
    if METHODS.get(name) is Trait.CHANGES and steps[1:-1]:
        # A method, reached through its class as in `list.sort(x)`, or one of `os.environ`.
        traits |= Trait.SETS if package in ("os", "sys") and name != "write" else Trait.ALTERS
    return Trait.NONE if path.startswith(("sys.stdout", "sys.stderr")) else traits


@functools.cache
def of_method(name: str, keywords: frozenset[str], count: int) -> Trait:
    """Return the traits of a method of an object that a library made."""
    if name in DRAWING_METHODS:  # The generator counts as changed, since it is lazy.
        return _by_name(name, keywords) & Trait.ALTERS | Trait.COMPUTES | Trait.CHANGES
    looks = name.startswith(("get_", "is", "to_", "assert", "iter"))
    traits = METHODS.get(name, Trait.NONE if looks else Trait.CHANGES_ALL)
    if Trait.CHANGES in traits and name != "sort":
        traits |= Trait.INERT
    traits |= _by_name(name, keywords) & ~(Trait.WRITES if name == "write" else Trait.NONE)
    if "random_state" in keywords or (name == "split" and count < 1):
        traits &= ~Trait.DRAWS
    if "copy" in keywords:
        traits &= ~Trait.COMPUTES
    if "inplace" in keywords:
        traits |= Trait.CHANGES
    moves = name in ("replace", "rename") and count == 1  # As of a path.
    return traits | Trait.WRITES if moves else traits


def _by_name(name: str, keywords: frozenset[str]) -> Trait:
    traits = NAMES.get(name, Trait.NONE)
    if name.startswith(("read_", "load")):
        traits |= Trait.READS
    if name.startswith("save"):
        traits |= Trait.WRITES
    if any(word.split("_")[0] in ALTERING_KEYWORDS for word in keywords):
        traits |= Trait.ALTERS
    if "chunksize" in keywords:
        traits |= Trait.LAZY
    return traits | Trait.ALTERS if "copy" in keywords and name == "nan_to_num" else traits
