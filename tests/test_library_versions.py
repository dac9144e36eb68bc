"""The real errors of code for older libraries are told from ordinary slips."""

import pytest
from engine_support import engine, run, text

from mlcourse.grading.telltales import telltales

START = """\
import numpy as np, pandas as pd, matplotlib.pyplot as plt
from scipy import linalg, special
from sklearn import linear_model, manifold
table = pd.DataFrame({"x": [1.0, None]})"""
OLDER = {
    "NumPy": [
        "np.trapz([1, 2])",
        "np.cross([1, 2], [3, 4])",
        "np.sum(n for n in range(3))",
        "np.corrcoef([1, 2], ddof=1)",
        "round(np.linalg.eig(np.eye(2))[0][0], 3)",
    ],
    "SciPy": ["special.sph_harm", "linalg.kron", "linalg.sqrtm(np.eye(2), disp=False)"],
    "pandas": [
        "table.x.ravel()",
        "pd.value_counts(table.x)",
        "table.fillna(method='ffill')",
        "table.groupby('x', axis=0)",
    ],
    "scikit-learn": [
        "linear_model.LogisticRegression(penalty='l1')",
        "linear_model.LassoCV(n_alphas=9)",
        "manifold.MDS(dissimilarity='precomputed')",
    ],
    "Matplotlib": ["plt.plot_date", "plt.gca().plot_date"],
}
SLIPS = [
    "np.linspce",
    "np.cross([1, 2, 3, 4], [1, 2, 3, 4])",
    "np.linalg.eig(np.ones(2))",
    "round(1j)",
    "table.value_count()",
    "pd.first",
    "linear_model.LogisticRegression(penalti='l1')",
    "linear_model.LinearRegression(penalty='l1')",
    "'text'.replace('t', 'n', limit=1)",
]


@pytest.fixture(scope="module")
def told():
    sources = [*(source for group in OLDER.values() for source in group), *SLIPS]
    with engine(run_figures=True) as started:
        results = run(started, START, *sources)[1:]
    assert [s for s, result in zip(sources, results, strict=True) if not result.failure] == []
    return {
        source: {subject for _, subject in telltales(text(result.outputs), source, [])}
        for source, result in zip(sources, results, strict=True)
    }


@pytest.mark.parametrize(("library", "source"), [(n, s) for n in OLDER for s in OLDER[n]])
def test_what_a_library_has_dropped_is_blamed_on_its_version(told, library, source):
    assert told[source] == {f"another version of {library}"}


@pytest.mark.parametrize("source", SLIPS)
def test_a_slip_is_not(told, source):
    assert told[source] == set()
