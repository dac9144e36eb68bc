"""Tables of what the well-known libraries do besides returning a result.

A library that is not listed may do much more. `call_traits` looks a call up in these tables.
"""

import re
from enum import Flag, auto


class Trait(Flag):
    NONE = 0
    DRAWS = auto()  # From NumPy's global generator,
    DRAWS_PYTHON = auto()  # or from that of the module `random`.
    MAY_DRAW = auto()  # It draws if it works with an estimator that was given no seed.
    SEEDS = auto()
    READS = auto()  # Files.
    WRITES = auto()
    PLOTS = auto()
    STYLES = auto()  # Changes how later plots look.
    SETS = auto()  # Changes how any later code may behave.
    ALTERS = auto()  # Its arguments.
    CHANGES = auto()  # The object whose method it is,
    CHANGES_ALL = auto()  # or anything within that object.
    FITS = auto()  # Its object reads the arguments from now on, and never changes them.
    LAZY = auto()  # The result changes whenever it is used.
    COPIES = auto()  # The result is new, and holds the items of the arguments,
    COMPUTES = auto()  # or is a new array, table or number.
    FRESH = auto()  # The result shares nothing at all with the arguments.
    PATH = auto()  # The result is a path, which like a string cannot change.
    UNSEEDED = auto()  # The result is an estimator that draws from NumPy's global generator.
    PASSES = auto()  # The result behaves as the function that it was given.
    INERT = auto()  # It calls nothing that it is given.
    UNKNOWN = auto()
    ANYTHING = auto()  # It can reach the notebook's variables by name, or run at any time.


WITHOUT_EFFECT = (
    Trait.COPIES | Trait.COMPUTES | Trait.FRESH | Trait.PATH | Trait.PASSES | Trait.INERT
)
ON_OWN_OBJECTS = Trait.ALTERS | Trait.CHANGES | Trait.CHANGES_ALL | Trait.FITS | Trait.LAZY
ON_SHARED_STATE = ~(WITHOUT_EFFECT | ON_OWN_OBJECTS | Trait.UNSEEDED)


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
        os.getpid os._exit os.abort
        threadpoolctl platform numba.prange missing timeit.default_timer
        inspect.getsourcelines inspect.getfullargspec inspect.isgenerator
        inspect.isgeneratorfunction ipywidgets
    """,
    COMPUTES="math",
    DRAWS="""
        numpy.random sklearn sklearn.datasets sklearn.metrics.silhouette_score
        seaborn.stripplot seaborn.catplot seaborn.regplot seaborn.lmplot seaborn.residplot
        sklearn.neighbors.NeighborhoodComponentsAnalysis sklearn.preprocessing.KBinsDiscretizer
        sklearn.preprocessing.QuantileTransformer sklearn.preprocessing.quantile_transform
        sklearn.preprocessing.TargetEncoder
    """,
    # The parts of scikit-learn that take no `random_state`.
    MAY_DRAW="""
        sklearn.metrics sklearn.neighbors sklearn.preprocessing sklearn.naive_bayes sklearn.pipeline
        sklearn.compose sklearn.feature_extraction.text sklearn.linear_model.LinearRegression
        sklearn.model_selection.GridSearchCV sklearn.model_selection.cross_val_score
        sklearn.model_selection.cross_val_predict sklearn.model_selection.cross_validate
    """,
    DRAWS_PYTHON="random sympy.ntheory sympy.randprime",
    READS="""
        os.path os.listdir os.getcwd os.stat glob scipy.io sklearn.datasets IPython.display.Image
        builtins.open os.walk os.scandir
    """,
    WRITES="""
        shutil tempfile zipfile tarfile gzip os.mkdir os.makedirs os.remove os.rename os.system
    """,
    PLOTS="""
        matplotlib mpl_toolkits seaborn seaborn.stripplot seaborn.catplot seaborn.regplot
        seaborn.lmplot seaborn.residplot
    """,
    LAZY="""
        itertools csv io tqdm heapq.merge
        tempfile zipfile tarfile gzip glob os.walk os.scandir
        collections.defaultdict functools.lru_cache functools.cache builtins.open builtins.iter
        builtins.map builtins.filter builtins.zip builtins.enumerate builtins.reversed
        numpy.random.default_rng numpy.random.RandomState numpy.random.Generator random.Random
        numpy.random.SeedSequence numpy.random.PCG64 numpy.random.MT19937 scipy.stats.qmc
        unittest.mock.Mock unittest.mock.MagicMock sympy.primerange
    """,
    PASSES="""
        numpy.vectorize numba.jit numba.njit numba.vectorize contextlib.contextmanager
        dataclasses.dataclass functools.total_ordering functools.cached_property abc.abstractmethod
        builtins.property builtins.staticmethod builtins.classmethod
    """,
    SETS="""
        os.chdir os.putenv sys.path warnings.filterwarnings warnings.simplefilter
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
    UNKNOWN="pickle sklearn.preprocessing.FunctionTransformer",
)
KNOWN_PACKAGES = {path.partition(".")[0] for path in PATHS}
# By the last name alone, for functions and methods alike.
NAMES = _table(
    DRAWS="""
        rvs sample resample fit rand random random_array
        differential_evolution basinhopping dual_annealing bootstrap permutation_test kmeans kmeans2
        monte_carlo_test goodness_of_fit seed eigs eigsh svds bootstrap_plot kstest ks_1samp
    """,
    READS="""
        load loadtxt genfromtxt fromfile imread exists is_file is_dir glob rglob iterdir stat open
        memmap ExcelFile HDFStore
    """,
    WRITES="""
        tofile imsave mkdir unlink touch rmdir symlink_to chmod write_text write_bytes to_csv
        to_excel to_hdf to_json to_pickle to_parquet to_feather to_html to_latex to_sql open memmap
        ExcelWriter HDFStore mmwrite write to_stata to_xml to_orc print_figure print_png
    """,
    PLOTS="dendrogram plot hist boxplot scatter imshow bar contour contourf plot_surface",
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
    FRESH="read_csv read_table read_fwf loadtxt genfromtxt read_excel read_hdf read_json",
    COMPUTES="read_csv read_table read_fwf read_hdf",
    PATH="Path resolve with_name with_suffix joinpath",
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
# How many arguments of NumPy's function come before `out`. A ufunc says so itself.
BEFORE_OUT = {"clip": 3, "dot": 2, "round": 2, "around": 2, "take": 3, "cumsum": 3, "cumprod": 3}
BUILTINS = _table(
    COPIES="list tuple set frozenset sorted",
    COMPUTES="""
        len range int float complex bool str repr format abs round pow divmod hash id any all print
        isinstance issubclass callable hasattr ord chr bin hex input
    """,
    FRESH="len range int float complex bool str repr format any all isinstance",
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
    FITS="fit fit_transform fit_predict partial_fit",
    LAZY="elements",
    PLOTS="barh line area pie box kde density hexbin",  # Of `DataFrame.plot`.
    COMPUTES="""
        copy astype flatten sum mean std var min max argmin argmax argsort cumsum cumprod prod dot
        round clip any all nonzero trace ptp median quantile count index join format lower upper
        strip lstrip rstrip startswith endswith find encode decode title pdf cdf ppf sf logpdf pmf
        predict predict_proba score score_samples describe corr cov nunique value_counts abs rvs
        decision_function predict_log_proba logpmf logcdf logsf isf searchsorted argpartition
        sort_values sort_index reset_index set_index reindex dropna fillna ffill bfill drop rename
        drop_duplicates duplicated merge assign pivot pivot_table melt explode where mask query
        nlargest nsmallest idxmin idxmax rank mode sem skew kurt cummin cummax pct_change between
        notna notnull eq ne lt le gt ge sub mul div truediv floordiv mod pow equals corrwith
        contains fullmatch extract len capitalize casefold zfill removeprefix removesuffix strftime
        day_name month_name total_seconds memory_usage sol add_prefix add_suffix asfreq autocorr
        combine_first convert_dtypes droplevel rename_axis reindex_like swaplevel truncate factorize
        toarray todense kneighbors
    """,
    NONE="""
        get keys values items reshape ravel transpose squeeze swapaxes view conj conjugate diagonal
        item tolist tobytes repeat take replace split splitlines head tail groupby agg apply map
        aggregate applymap pipe filter first last nth size stack unstack select_dtypes xs eval
        unique rolling expanding ewm interpolate diff shift transform inverse_transform sample
        most_common union intersection difference issubset subs expand evalf doit factor
        series limit det inv group groups match search findall plot hist boxplot scatter
        imshow bar contour contourf plot_surface info read_text read_bytes exists is_file is_dir
        resample resolve with_name with_suffix joinpath
    """,
)
