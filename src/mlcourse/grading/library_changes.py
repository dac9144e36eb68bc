"""What libraries have dropped or changed, and how that shows in code and in its output."""

import re
from collections.abc import Iterator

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
        "projection use_line_collection basex basey labels",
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
    "Matplotlib": r"'(matplotlib[\w.]*|FigureCanvas\w+|Axes|Axes3D)'"
    r"|\b(gca|stem|boxplot)\(|LogScale",
}
WANTED = re.compile(r"(?:no attribute|cannot import name|unexpected keyword argument) '(\w+)'")
# Where the library's own words tell.
SAYS_SO = {
    "NumPy": r"was removed in the NumPy|`\w+` was removed from the ndarray"
    r"|Calling np\.sum\(generator\)|3-dimensional vectors, but they are (2 and [23]|3 and 2) ",
    "SciPy": r"has been removed in SciPy",
    "pandas": r"is no longer supported for offsets|Invalid frequency: \d*[HTSAMQY]\b"
    r"|ChainedAssignmentError|TypeError: Invalid value .* for dtype '(u?int|bool|float)"
    r"|ValueError: invalid error value specified",
    "scikit-learn": r"has been removed from scikit-learn"
    r"|'liblinear' solver does not support multiclass"
    r"|LogisticRegression\w*\.__init__\(\) got an unexpected keyword argument '(penalty|n_jobs)'",
    "Matplotlib": r"'seaborn[a-z-]*' is not a valid package style",
}
# Where an error tells only beside what the student wrote: the library, the code and the error.
TOGETHER = [
    ("NumPy", r"\b(np|numpy)\.linalg\.eig(vals)?\(", r"\w+Error: .*complex"),  # They were real.
    ("pandas", r"\.values\b|\.to_numpy\(", r"ValueError: \w+ \w+ is read-only"),
    (
        "pandas",
        r"\.groupby\(\[?['\"](?P<key>\w+)['\"].{0,300}\.apply\(",  # The groups held that column.
        r"(KeyError: |AttributeError: 'DataFrame' object has no attribute )'{key}'",
    ),
]
# Code that has come to do something else, with no error. Its first group names what it spoils.
SILENT = {
    "NumPy": [r"()\btry:\s*\n.*\bnp\.(trapz|in1d|row_stack)\b"],
    "pandas": [
        # Now this changes only a copy.
        r"\b(?!self\b)(\w+)(\[['\"][^]\n]+\]|\.\w+)\.\w+\(.*inplace *= *True",
        r"()\.dtypes? *[=!]= *(object\b|['\"](object|O)['\"])",  # Text has a dtype of its own.
        r"()\.astype\([^)]*int.*/ *(10 *\*\* *9|1e9|1_?000_?000_?000)\b",  # Times were in ns.
    ],
}
LONGEST_LINE = 300  # The patterns' time grows with its square.


def shown_by(said: str, own_code: str) -> Iterator[str]:
    """Yield the libraries whose version is behind a cell's errors or warnings."""
    errors = re.findall(r"^(?:Attribute|Import|Type)Error: .*", said, re.MULTILINE)
    for library in DROPPED:
        says_so = library in SAYS_SO and re.search(SAYS_SO[library], said)
        if says_so or any(_was_dropped(error, library) for error in errors):
            yield library
    for library, written, error in TOGETHER:
        patterns = (error.format(**found.groupdict()) for found in re.finditer(written, own_code))
        if any(re.search(pattern, said) for pattern in patterns):
            yield library


def silent_in(source: str) -> Iterator[tuple[str, str]]:
    """Yield each library that now reads the code differently, with a variable that it spoils."""
    short = "\n".join(line[:LONGEST_LINE] for line in source.split("\n"))
    for library, patterns in SILENT.items():
        for pattern in patterns:
            yield from ((library, found[1]) for found in re.finditer(pattern, short))


def _was_dropped(error: str, library: str) -> bool:
    names, keywords = DROPPED[library]
    dropped = (keywords if error.startswith("TypeError") else names).split()
    wanted = WANTED.search(error)
    return bool(wanted and wanted[1] in dropped and re.search(OWNERS[library], error))
