"""The examples of docs/kinds.md: built, checked in a notebook, graded, and under plain nbgrader."""

import contextlib
import io
import json
import re
import shutil
import sys

import nbformat
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell
from support import ROOT, cell, graded_cell

from mlcourse.authoring.tolerances import draws_from
from mlcourse.checker.checks import Checks
from mlcourse.checker.forbidden import forbidden_in
from mlcourse.checker.kinds.base import Rules
from mlcourse.checker.kinds.choices import Options
from mlcourse.checker.kinds.sealed import seal
from mlcourse.checker.plain import Opaque, decode, differ, encode, show
from mlcourse.checker.report import CheckerFault, CheckFailed
from mlcourse.files import read_tree

IMPORTS = "import matplotlib.pyplot as plt\nimport numpy as np\nimport pandas as pd"
LABELS = "ax.set(xlabel='Time [s]', ylabel='Counts')"
SCALER = """\
class Scaler:
    def fit(self, data):
        self.mean_ = sum(data) / len(data)
        self._width = np.std(data)
        return self
    def transform(self, x):
        return [(v - self.mean_) / self._width for v in x]"""
RIGHT = {
    "select": "def select(t, cut):\n    t = t.copy()\n    t.insert(0, 'beta', t.p / t.E)\n    return t.query('E > @cut')",
    "Scaler": SCALER,
    "slope": "slope = lambda f, x, h: -(f(x - h) - f(x + h)) / 2 / h",
    "median_life": "median_life = 1.523",
    "narrower": "narrower = '(B)'",
    "unbiased": "unbiased = 'c and a'",
    "plot_decay": f"def plot_decay(t, n):\n    fig, ax = plt.subplots()\n    ax.scatter(t[::-1], n[::-1])\n    ax.axhline(1)\n    ax.set_yscale('log')\n    {LABELS}\n    plt.show()",
    "lifetimes": "def lifetimes(tau, n, rng):\n    return list(rng.exponential(tau, n))",
    "impedance": "def impedance(R, X):\n    return R + 1j * X * (1 + 1e-9), ['capacitive', 'inductive'][X > 0]",
    "covariance": "def covariance(X):\n    # not np.cov\n    cov = np.mean([np.outer(x, x) for x in X - X.mean(0)], axis=0)\n    return cov",
}


def slip(name, old, new):
    assert old in RIGHT[name]
    return RIGHT[name].replace(old, new)


# Each with words that the student must read. The first of each answer is also graded.
WRONG = [
    ("select", slip("select", "    t = t.copy()\n", ""), "changes `events` in place"),
    ("select", slip("select", "@cut')", "@cut').rename(columns={'E': 'p', 'p': 'E'})"), "holds the values of"),
    ("select", slip("select", "@cut')", "@cut').reset_index(drop=True)"), "the index is not"),
    ("select", slip("select", "'beta'", "'Beta'"), "are missing: ['beta']"),
    ("select", slip("select", "E > @", "E >= @"), "rows, and there should be"),
    ("select", slip("select", "t.p / t.E", "t.E / t.p"), "in the columns ['beta']"),
    ("select", slip("select", "@cut')", "@cut').values"), "must be a DataFrame"),
    ("Scaler", slip("Scaler", "np.std(data)", "np.std(data, ddof=1)"), "Divide by N"),
    ("Scaler", slip("Scaler", "self.mean_", "self.mean"), "no attribute 'mean_'"),
    ("Scaler", slip("Scaler", "return self\n", "import copy; return copy.copy(self)\n"), "fit returns self"),
    ("Scaler", slip("Scaler", "        return self\n", ""), "NoneType"),
    ("slope", slip("slope", "/ 2 / h", "/ 2 / h + 0 * f(x)"), "calls f twice"),
    ("slope", slip("slope", " / 2", ""), "times 2"),
    ("median_life", "median_life = 2.197", "That is the mean life."),
    ("median_life", "median_life = 1.526", "for you to find"),
    ("median_life", "median_life = [1.523, 1.523]", "must be one number"),
    ("median_life", "median_life = ...", "not attempted"),
    ("narrower", "narrower = 'a'", "square root of N"),
    ("narrower", "narrower = ['a', 'b']", "one of 'a', 'b'"),
    ("unbiased", "unbiased = 'ad'", "out of 'a', 'b', 'c'"),
    ("plot_decay", slip("plot_decay", "'log'", "'linear'"), "y axis is linear"),
    ("plot_decay", slip("plot_decay", "t[::-1], n[::-1]", "n, t"), "changed places"),
    ("plot_decay", slip("plot_decay", "t[::-1], n[::-1]", "t, n + 2"), "off by the same amount, +2"),
    ("plot_decay", slip("plot_decay", "Time [s]", ""), "words of 'time'"),
    ("plot_decay", "def plot_decay(t, n): pass", "Nothing is drawn"),
    ("lifetimes", slip("lifetimes", "exponential(tau, n)", "uniform(0, 2 * tau, n)"), "more than chance"),
    ("lifetimes", slip("lifetimes", "(tau, n))", "(tau, n) - 0.02)"), "Too many of your draws"),
    ("impedance", slip("impedance", "R + 1j", "R - 1j"), "conjugate"),
    ("impedance", slip("impedance", "'inductive'", "'Inductive'"), "capital letters"),
    ("covariance", "from numpy import cov as c\ndef helper(X): return c(X.T, bias=True)\ndef covariance(X): return helper(X)", "uses `np.cov`"),
    ("covariance", "def covariance(X):\n    import numpy as n\n    return getattr(n, 'cov')(X.T, bias=True)", "uses `np.cov`"),
    ("covariance", "def covariance(X): return pd.DataFrame(X).cov(ddof=0)", "uses `.cov`"),
]  # fmt: skip


@pytest.fixture(scope="module")
def course(small_original, tmp_path_factory):
    course = small_original.copy_to(tmp_path_factory.mktemp("kinds"))
    page = (ROOT / "docs/kinds.md").read_text()
    imports, *blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    with (course.root / "solutions/hw03.py").open("a") as module:
        module.write("\n".join([imports, *blocks[::2]]))
    for number, task in enumerate(blocks[1::2]):
        (course.root / f"solutions/hw03_tasks/kind{number}.py").write_text(imports + task)
    with course.editing() as notebook:
        cell(notebook, "setup").source += f"\n{IMPORTS}"
        for name in RIGHT:
            marks = cell(notebook, "weighted_mean").metadata.nbgrader | {"grade_id": name}
            region = "### BEGIN SOLUTION\n### END SOLUTION"
            test = f'import hw03_checks\nhw03_checks.check("{name}")'
            notebook.cells.append(new_code_cell(region, metadata={"nbgrader": marks}))
            notebook.cells.append(graded_cell(new_code_cell, test, f"{name}-test", 1))
        notebook.cells.append(new_code_cell('hw03_checks.self_check("guess", "?")'))
    course.run("build")
    wrong = {name: source for name, source, _ in reversed(WRONG)} | {"unbiased": "unbiased = 'ab'"}
    course.work = {"right": course.notebook(**RIGHT), "wrong": course.notebook(**wrong)}
    return course


@pytest.fixture
def in_notebook(course, monkeypatch):
    """Return a function that runs an answer and then a line, and returns what a student reads."""
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    checks = Checks(course.root / "release/hw03/hw03_checks.json")

    def run(answer, line):
        variables = {"__name__": "__main__", "checks": checks}
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            try:
                exec(f"{IMPORTS}\n{answer}\nchecks.{line}", variables)
            except CheckFailed as failure:
                assert not isinstance(failure, CheckerFault), failure
                print(failure)
        return " ".join(printed.getvalue().split())

    return run


def test_the_examples_verify_and_build_again_unchanged(course):
    before = read_tree(course.root / "source")
    assert "FAILED" not in course.run("verify")
    course.run("build")
    assert read_tree(course.root / "source") == before


def test_grading_tells_right_from_wrong_in_every_kind(course):
    rows = course.grade({f"{name}.ipynb": work for name, work in course.work.items()})
    assert {name: rows["right"][name] for name in RIGHT} == dict.fromkeys(RIGHT, "1")
    assert {name: rows["wrong"][name] for name in RIGHT} == dict.fromkeys(RIGHT, "0")
    assert "makes it too small" in " ".join(course.feedback("wrong").split())


def test_plain_nbgrader_agrees(course, tmp_path):
    plain = course.copy_to(tmp_path)
    for folder in ("submitted", "autograded"):
        shutil.rmtree(plain.root / folder, ignore_errors=True)
    (plain.root / "nbgrader_config.py").write_text("")
    for student, work in course.work.items():
        (folder := plain.root / "submitted" / f"plain_{student}" / "hw03").mkdir(parents=True)
        nbformat.write(work, folder / "hw03.ipynb")
    plain.nbgrader("autograde", "hw03")
    with plain.gradebook() as book:
        scores = [book.find_submission("hw03", f"plain_{name}").score for name in course.work]
    assert scores == [len(RIGHT), 0]


@pytest.mark.parametrize("name", sorted(RIGHT.keys() - {"unbiased"}))
def test_a_right_answer_in_another_style_passes(in_notebook, name):
    assert in_notebook(RIGHT[name], f"check({name!r})").startswith(f"✓ {name}")


@pytest.mark.parametrize(("name", "answer", "words"), WRONG, ids=[row[2] for row in WRONG])
def test_a_wrong_answer_is_told_why(in_notebook, name, answer, words):
    text = in_notebook(answer, f"check({name!r})")
    assert words in text and "✓" not in text


def test_a_withheld_verdict_looks_the_same_for_right_and_wrong(in_notebook):
    for line in ("check('unbiased')", "progress()"):
        right, wrong = (in_notebook(f"unbiased = {a}", line) for a in (["a", "c"], ["b"]))
        assert right == wrong and "answered" in right and "✓" not in right


def test_the_release_holds_no_secret(course, in_notebook):
    release = b"".join(read_tree(course.root / "release", ["*_colab.ipynb"]).values()).decode(
        errors="replace"
    )
    assert not re.search(r"1\.522|2\.197|too small|corrects for that", release)
    notebook = nbformat.read(course.root / "release/hw03/hw03.ipynb", 4)
    for name in ("median_life", "unbiased", "unbiased-test"):  # Its checksum could be guessed at.
        assert "written" not in cell(notebook, name).metadata.mlcourse
    assert "1.52" not in in_notebook("median_life = 3", "check('median_life')")


def test_an_ungraded_question_gives_its_reasons(in_notebook):
    assert in_notebook("", "self_check('guess', 'A')") == "Right. (a) Muons are rare."
    assert in_notebook("", "self_check('guess', 'b')") == "Not yet. (b) Count the false alarms."
    assert "one of 'a', 'b'" in in_notebook("", "self_check('guess', '?')")
    assert "guess" not in in_notebook("", "progress()")


@pytest.mark.parametrize(
    ("source", "name", "used"),
    [
        (
            "from scipy import stats\ndef f(x): return stats.norm.pdf(x)",
            "scipy.stats.norm.pdf",
            True,
        ),
        (
            "from scipy import stats\ndef f(x): return stats.expon.pdf(x)",
            "scipy.stats.norm.pdf",
            False,
        ),
        ("def f(x):\n    import scipy.special as s\n    return s.erf(x)", "scipy", True),
        ("def f(x):\n    from numpy.linalg import inv\n    return inv(x)", "np.linalg.inv", True),
        ("def f(x):\n    la = np.linalg\n    return [la.inv(m) for m in x]", "np.linalg.inv", True),
        ("def f(x, c=np.cov): return c(x)", "np.cov", True),
        ("f = np.cov", "np.cov", True),
        ("class f:\n    @property\n    def c(self): return np.cov(self.x)", "np.cov", True),
        ("class f:\n    def c(self): return self.cov + np.corrcoef(self.x)", "np.cov", False),
        ("def f(x): return sorted(x)", "sorted", True),
        ("def f(x):\n    sorted = np.sort(x)\n    return sorted", "sorted", False),
    ],
)
def test_a_forbidden_name_is_found_only_where_it_is_used(source, name, used):
    variables = {"np": np, "__name__": "__main__"}
    exec(source, variables)
    assert forbidden_in(variables["f"], [name], []) == [name] * used


def trip(value):
    return decode(json.loads(json.dumps(encode(value))))


def drawn(code):
    from mlcourse.checker.figures import draw

    variables = {"x": np.array([0.2, 0.4, 1.5, 2.5, 2.6, 2.7]), "edges": np.arange(4.0)}
    exec(f"{IMPORTS}\nn = np.histogram(x, edges)[0]\ndef plot(): {code}", variables)
    return trip(draw(variables["plot"]))


@pytest.mark.parametrize(
    "code",
    [
        "plt.hist(x, edges, histtype='step')",
        "plt.hist(x, edges, histtype='stepfilled'); plt.show(); plt.close('all')",
        "plt.stairs(n, edges)",
        "plt.bar(edges[:-1], n, width=1, align='edge')",
        "plt.step(edges, [*n, n[-1]], where='post')",
        "plt.errorbar(edges[1:] - 0.5, n, np.sqrt(n), fmt='o', capsize=2)",
        "pd.Series(x).plot.hist(bins=edges)",
        "[plt.plot(e - 0.5, k, 'o') for e, k in zip(edges[1:], n)]",
    ],
)
def test_a_histogram_is_the_same_however_it_is_drawn(code):
    assert differ(drawn("plt.hist(x, edges)"), drawn(code), Rules()) is None
    assert differ(drawn("plt.hist(x[1:], edges)"), drawn(code), Rules())


def test_axes_that_are_exchanged_with_their_labels_fail_only_on_their_data():
    labelled = "; plt.xlabel({!r}); plt.ylabel({!r})".format
    expected = drawn("plt.plot(x, x**2)" + labelled("time", "area"))

    def failing(code):
        parts = ("data", "labels")
        return [part for part in parts if differ(expected, drawn(code), Rules(only=[part]))]

    assert failing("plt.plot(x**2, x)" + labelled("area", "time")) == ["data"]
    assert failing("plt.plot(x, x**2)" + labelled("area", "time")) == ["labels"]
    assert failing("plt.plot(x**2, x)" + labelled("area", "mass")) == ["data", "labels"]


def test_a_series_inside_a_dict_shows_its_own_rows_and_cause():
    shares = pd.Series([0.2, 0.8], index=["kaon", "pion"])
    found = differ({"shares": shares}, {"shares": shares[::-1]}, Rules())
    assert "at the key 'shares'" in found.where and found.cause.name == "order of rows"
    assert show(found.got).split() == ["pion", "0.8", "kaon", "0.2"]


def test_an_index_that_does_not_count_is_not_shown_and_rows_are_named_by_their_entries():
    table, rules = pd.DataFrame({"tag": ["a", "b"]}, index=[71, 72]), Rules(index=False)
    found = differ(table, pd.DataFrame({"tag": ["a", None]}), rules)
    assert "72" not in show(found.expected) and "(NaN) where 'b' belongs" in found.cause.advice
    assert "missing: ['b']" in differ(table, table[:1], rules).cause.advice


def test_any_result_can_be_held_against_any_kind():
    frame = pd.DataFrame({"a": [1.0, 2.0], "b": ["x", None]})
    values = [
        *(None, True, 2, np.nan, 10**400, 1j, "", "a", [], [[]], [1, "a"], [[1], [2, 3]], (1, 2)),
        *({}, {1: [2]}, {"a": 1, (1, 2): None}, {1, "a"}, np.zeros((0, 2)), np.eye(2), object()),
        *(frame, frame.T, frame[:0], frame[[]], frame[["a", "a"]], frame.a, frame.b, frame.a[:0]),
        *(frame.set_index(["a", "b"]), pd.DataFrame({"a": [[1], {}], "b": [1j, 2]}), frame.index),
        *(pd.Timestamp(0), pd.cut(frame.a, 2).value_counts(), frame.groupby("b").agg(["min"])),
        *(drawn("plt.plot(x)"), drawn("plt.imshow(np.eye(2))"), drawn("pass")),
    ]
    results = [trip(value) for value in values]
    secrets = [seal(v, Rules(), "") for v in (2.5, "a", frame, frame.a, [1, "a"], {1: 2}, {1})]
    for expected in [*results, *secrets, Options({"a": "", "b": ""}, ["a"], True)]:
        for got in results:
            if difference := differ(expected, got, Rules(row_order=got is expected)):
                assert show(difference.expected) and show(difference.got)
                assert got is not expected or isinstance(got, Opaque)


def test_tables_of_every_dtype_survive_the_trip():
    table = pd.DataFrame(
        {
            "n": pd.array([1, None, 3], dtype="Int64"),
            "x": [0.5, np.nan, np.inf],
            "kind": pd.Categorical(["e", "mu", "e"]),
            "name": ["a", None, "c"],
            "day": pd.to_datetime(["2027-01-01", None, "2027-01-03"]),
            "z": [1j, 2, 3],
        },
        index=pd.MultiIndex.from_tuples([("a", 1), ("a", 2), ("b", 1)], names=["run", "event"]),
    )
    pd.testing.assert_frame_equal(trip(table), table)
    assert differ(trip(table), trip(table.iloc[:, ::-1]), Rules()) is None
    assert differ(trip(table), trip(table.iloc[:, ::-1]), Rules(column_order=True))
    assert differ(trip(table), trip(table.iloc[::-1]), Rules()).cause.name == "order of rows"
    assert differ(trip(table), trip(table.iloc[::-1]), Rules(row_order=False)) is None
    assert differ(trip(table.x), trip(table.x.reset_index(drop=True)), Rules(index=False)) is None


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=3), st.sampled_from([1e-6, 1e-2]))
def test_a_sealed_value_accepts_its_tolerance_and_little_more(values, rtol):
    value, rules = np.array(values), Rules(rtol=rtol)
    secret, margin = trip(seal(value, rules, "salt")), rules.atol + rtol * abs(value)
    for side in (-1, 1):
        assert differ(secret, value + 0.99 * side * margin, rules) is None
        assert differ(secret, value + 1.2 * side * margin, rules)


@pytest.mark.parametrize(
    ("name", "right", "wrong"), [("norm", (0, 1), (0, 1.2)), ("poisson", (3,), (3.4,))]
)
def test_right_samples_pass_and_near_misses_fail(name, right, wrong):
    from scipy import stats

    rng, family = np.random.default_rng(0), getattr(stats, name)
    bounds = draws_from(family(*right), family(*right).rvs(5000, random_state=rng))
    assert not any(
        differ(bounds, sample, Rules())
        for sample in family(*right).rvs((300, 5000), random_state=rng)
    )
    assert all(
        differ(bounds, sample, Rules())
        for sample in family(*wrong).rvs((20, 5000), random_state=rng)
    )
