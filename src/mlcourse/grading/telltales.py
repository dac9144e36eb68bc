"""Read in an error that the code was written for another machine, or that it holds only a typo."""

import functools
import importlib.util
import pkgutil
import re
from collections.abc import Collection, Iterator
from pathlib import PureWindowsPath

from rapidfuzz.distance import DamerauLevenshtein

from mlcourse.notes import Finding

# What tutorials teach and only some versions have: names, then keywords and values.
DROPPED = {
    "Python": (
        "Iterable Mapping MutableMapping Sequence Callable clock gcd getargspec batched sumprod",
        "",
    ),
    "NumPy": (
        """
        trapz in1d product cumproduct alltrue sometrue row_stack asscalar alen msort math bool8
        int0 uint0 float int complex object str ptp tostring itemset newbyteorder chararray
        """,
        "normed newshape interpolation bias ddof",
    ),
    "SciPy": (
        """
        simps trapz cumtrapz romberg quadrature derivative binom_test itemfreq sph_harm lpmn
        factorial comb imread imresize ricker cwt gaussian hann hanning hamming blackman pinv2
        lpn clpmn kron morlet morlet2 find_repeats btdtr btdtri
        """,
        "sym_pos tol even eigvals turbo disp iprint permutations",
    ),
    "pandas": (
        """
        append iteritems ix as_matrix applymap mad lookup get_value set_value swapaxes backfill pad
        first last ravel view value_counts
        """,
        """
        squeeze error_bad_lines delim_whitespace infer_datetime_format method line_terminator
        date_parser keep_date_col verbose downcast axis
        """,
    ),
    "scikit-learn": (
        """
        load_boston plot_confusion_matrix plot_roc_curve plot_precision_recall_curve Imputer
        get_feature_names joblib PassiveAggressiveClassifier PassiveAggressiveRegressor
        """,
        """
        sparse squared normalize multi_class affinity base_estimator n_iter algorithm n_alphas
        store_cv_values dissimilarity fit_params
        """,
    ),
    "Matplotlib": (
        "get_cmap register_cmap tostring_rgb w_xaxis set_window_title plot_date",
        "projection use_line_collection basex basey",
    ),
}
# How an error speaks of each library's objects, and of the functions that lost those keywords.
OWNERS = {
    "Python": r"'(collections|time|fractions|inspect|itertools|math)'",
    "NumPy": r"'numpy[\w.]*'|(histogram\w*|reshape|percentile|quantile|corrcoef)\(",
    "SciPy": r"'scipy[\w.]*'|\b(solve|cg|gmres|bicgstab|minres|simpson|eigh|sqrtm|logm)\("
    r"|\b(fmin_l_bfgs_b|ttest_ind)\(",
    "pandas": r"'(DataFrame|Series)'|'pandas' has no attribute 'value_counts'"
    r"|\b(read_csv|read_table|read_excel|to_csv|to_datetime|fillna|replace|groupby|rolling)\(",
    "scikit-learn": r"'sklearn[\w.]*'|Vectorizer'|Encoder['.]|Regression\.|Clustering\.|TSNE\."
    r"|(AdaBoost|Bagging)\w+\.|(CV|MDS)\.|^TypeError: got an",
    "Matplotlib": r"'(matplotlib[\w.]*|FigureCanvas\w+|Axes|Axes3D)'|\b(gca|stem)\(|LogScale",
}
WANTED = re.compile(r"(?:no attribute|cannot import name|unexpected keyword argument) '(\w+)'")
# Where the library's own words tell.
SAYS_SO = {
    "NumPy": r"was removed in the NumPy|`\w+` was removed from the ndarray"
    r"|\b(float|int)\(.*\nTypeError: only 0-dimensional arrays"
    r"|Calling np\.sum\(generator\)|3-dimensional vectors, but they are (2 and [23]|3 and 2) ",
    "SciPy": r"has been removed in SciPy",
    "pandas": r"is no longer supported for offsets|Invalid frequency: \d*[HTSAMQY]\b",
    "scikit-learn": r"has been removed from scikit-learn"
    r"|LogisticRegression\w*\.__init__\(\) got an unexpected keyword argument '(penalty|n_jobs)'",
    "Matplotlib": r"'seaborn[a-z-]*' is not a valid package style",
}
EIGENVALUES = re.compile(r"\b(np|numpy)\.linalg\.eig(vals)?\(")  # Older versions gave real ones.
PROGRAM = re.compile(
    r"\b(latex|dvipng|ffmpeg|dot|gcc|g\+\+|gfortran|make|java|Rscript|octave|gnuplot|git)"
    r"(?:: (?:command )?not found| could not be found| unavailable|'\)?, make sure)"
    r"|(?:No such file or directory: '|Requested MovieWriter \()(ffmpeg|dot|gcc|g\+\+|gfortran)[')]"
)
MISSING_FILE = re.compile(
    r"^(?:FileNotFoundError|OSError): (?:.*No such file or directory: '(.+)'|(.+) not found\.)$",
    re.MULTILINE,
)
EVERYDAY = "numpy scipy pandas matplotlib sklearn seaborn random itertools collections".split()


def telltales(said: str, own_code: str, files: Collection[str]) -> Iterator[tuple[Finding, str]]:
    """Yield what a failed cell's output shows to be lacking here. `files` are those that it had.

    The cell may have seen a hidden test, so none of its own words are passed on.
    """
    errors = re.findall(r"^(?:Attribute|Import|Type)Error: .*", said, re.MULTILINE)
    for library in DROPPED:
        says_so = library in SAYS_SO and re.search(SAYS_SO[library], said)
        if says_so or any(_was_dropped(error, library) for error in errors):
            yield Finding.MISSING_MODULE, f"another version of {library}"
    if EIGENVALUES.search(own_code) and re.search(r"^\w+Error: .*complex", said, re.MULTILINE):
        yield Finding.MISSING_MODULE, "another version of NumPy"
    if program := PROGRAM.search(said):
        yield Finding.MISSING_MODULE, f"the program {program[1] or program[2]}"
    paths = (quoted or bare for quoted, bare in MISSING_FILE.findall(said))
    if any(_is_elsewhere(path, own_code, files) for path in paths):
        yield Finding.FILE_MISSING, "a file that it opens by its path on the student's machine"


def _was_dropped(error: str, library: str) -> bool:
    names, keywords = DROPPED[library]
    dropped = (keywords if error.startswith("TypeError") else names).split()
    wanted = WANTED.search(error)
    return bool(wanted and wanted[1] in dropped and re.search(OWNERS[library], error))


def _is_elsewhere(path: str, own_code: str, files: Collection[str]) -> bool:
    """Whether the student's path leaves the folder, or names a file that has another path here."""
    written = PureWindowsPath(path)  # It takes both kinds of slash, and ignores case.
    outside = bool(written.anchor) or path.startswith(("..", "~"))
    here = written.name.lower() in {PureWindowsPath(file).name.lower() for file in files}
    return written.name in own_code and (outside or here)


@functools.cache
def is_misspelt(module: str) -> bool:
    """Whether a module that is not installed is one slip away from an everyday one."""
    package, _, part = module.partition(".")
    known = EVERYDAY
    if part and package in EVERYDAY and (spec := importlib.util.find_spec(package)):
        inside = pkgutil.iter_modules(spec.submodule_search_locations or [])
        known = [f"{package}.{found.name}" for found in inside]
    return any(DamerauLevenshtein.distance(module, name) == 1 for name in known)
