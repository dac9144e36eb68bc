"""Code that worked on the student's machine is told from slips, though only a hidden test fails."""

import textwrap

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output
from support import Course, answer_cell, cell, graded_cell, outcome

from mlcourse.files import write_tree

START = """\
import io, math
import numpy as np, pandas as pd, matplotlib.pyplot as plt
from scipy import linalg, optimize, special
from sklearn import linear_model, manifold
import helper
table = pd.DataFrame({"x": [1.0, None], "n": [1, 2], "kind": ["a", "b"]})
one, three = np.ones(1), np.ones(3)"""
ELSEWHERE = {
    "another version of NumPy": [
        "np.trapz([1, 2])",
        "try:\n    np.trapz([1, 2])\nexcept Exception:\n    return False",
        "np.cross([1, 2], [3, 4])",
        "np.sum(n for n in range(3))",
        "np.corrcoef([1, 2], ddof=1)",
        "round(np.linalg.eig(np.eye(2))[0][0], 3)",
        "float(three[None] @ three[:, None])",
        "optimize.fsolve(lambda t: math.exp(t) - 2, 1)",
        "three[0] = one / 2",
        "three[0] = np.linalg.solve([[1.0]], [2.0])",
    ],
    "another version of SciPy": ["special.sph_harm", "linalg.sqrtm(np.eye(2), disp=False)"],
    "another version of pandas": [
        "table.x.ravel()",
        "pd.value_counts(table.x)",
        "table.fillna(method='ffill')",
        "table.groupby('x', axis=0)",
        "table.kind.value_counts()[0]",
        "table['x'].fillna(0, inplace=True)\nreturn table.x.notna().all()",
        "table['n'][table.n > 1] = 0\nreturn table.n.max() == 1",
        "return table.kind.dtype == 'object'",
        "table.loc[0, 'n'] = 0.5",
        "table.x.values[0] = 2",
        "table.groupby('kind').apply(lambda group: group.kind)",
        "pd.to_numeric(table.kind, errors='ignore')",
        "return (pd.to_datetime(['1970-01-02']).astype('int64') // 10**9)[0] == 86400",
    ],
    "another version of scikit-learn": [
        "linear_model.LogisticRegression(penalty='l1')",
        "linear_model.LogisticRegression(solver='liblinear').fit(np.eye(3), [0, 1, 2])",
        "linear_model.LassoCV(n_alphas=9)",
        "manifold.MDS(dissimilarity='precomputed')",
    ],
    "another version of Matplotlib": ["plt.plot_date", "plt.boxplot([three], labels=['a'])"],
    "the text encoding": ["open('windows.txt').read()"],
    "Colab's upload": ["from google.colab import files\nfiles.upload()"],
    "ignore or include": ["open('run.out').read()"],
}
SLIPS = [
    "np.linspce",
    "np.cross([1, 2, 3, 4], [1, 2, 3, 4])",
    "np.linalg.eig(np.ones(2))",
    "round(1j)",
    "float(three)",
    "math.exp(-(three**2) / 2)",
    "one[0] = three",
    "table.value_count()",
    "table.n[-1]",
    "table.kind.value_counts()[7]",
    "table.groupby('kind').apply(lambda group: group.y)",
    "table.fillna(0, inplace=True)\nreturn False",
    "pd.first",
    "linear_model.LogisticRegression(penalti='l1')",
    "linear_model.LinearRegression(penalty='l1')",
    "'text'.replace('t', 'n', limit=1)",
    "return helper.UNIT == 2",  # Beside a copy of the module that has one more comment.
]
BLAMED = [(cause, source) for cause, sources in ELSEWHERE.items() for source in sources]
SOURCES = [source for _, source in BLAMED] + SLIPS
FAILED_AT_HOME = {
    "table.append(table)": "AttributeError",
    "import Math": "ModuleNotFoundError",
    "open('/helper.py')": "FileNotFoundError",
}


def function(body):
    return f"def works():\n{textwrap.indent(body, '    ')}\n    return True"


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("versions") / "course", "ps1")
    hidden = "### BEGIN HIDDEN TESTS\nassert works()\n### END HIDDEN TESTS"
    cells = [
        new_code_cell(START),
        answer_cell("works", "def works(): return True"),
        graded_cell(new_code_cell, hidden, "hidden", 1),
        answer_cell("speed", "speed = 3"),
        graded_cell(new_code_cell, "np.isclose(speed, 3)", "no-assert", 2),
        graded_cell(new_code_cell, "assert speed > 0\nspeed > 100", "false-for-all", 4),
    ]
    files = {"ps1.ipynb": nbformat.writes(new_notebook(cells=cells)).encode()}
    write_tree(course.source.parent, files | {"helper.py": b"UNIT = 1"})
    write_tree(course.root, {"nbgrader_config.py": b"c.CourseDirectory.ignore = ['*.out']"})
    course.run("build")

    def work(works="def works(): return True", speed="speed = 3"):
        return course.notebook(works=works, speed=speed)

    notebooks = {str(n): work(function(source)) for n, source in enumerate(SOURCES)}
    uploading = "from google.colab import files\ngot = files.upload()\nprint({})\n"
    notebooks["upload"] = work(uploading.format("got") + function("pass"))
    notebooks["idle_upload"] = work(uploading.format("1") + function("return False"))
    notebooks |= {"right": work(), "false": work(speed="speed = 4")}
    for source, error in FAILED_AT_HOME.items():
        for student, saved in [(error, error), (f"stale-{error}", "NotImplementedError")]:
            notebooks[student] = work(f"{source}\n{function('pass')}")
            output = new_output("error", ename=saved, evalue="", traceback=[])
            cell(notebooks[student], "works").outputs = [output]
    beside = {"windows.txt": b"\xb5m", "run.out": "1", "helper.py": "UNIT = 1  # Metres"}
    for student, notebook in notebooks.items():
        course.hand_in({f"{student}/{n}": c for n, c in (beside | {"ps1.ipynb": notebook}).items()})
    return course.grade()


@pytest.mark.parametrize(("cause", "source"), BLAMED)
def test_what_worked_elsewhere_goes_to_a_person(rows, cause, source):
    row = rows[str(SOURCES.index(source))]
    assert outcome(row) == ("attention", "6") and cause in row["note"]


@pytest.mark.parametrize("source", SLIPS)
def test_a_slip_asks_for_nobody(rows, source):
    assert outcome(rows[str(SOURCES.index(source))]) == ("graded", "6")


@pytest.mark.parametrize("error", FAILED_AT_HOME.values())
def test_nor_does_an_error_that_the_student_saw_too(rows, error):
    assert outcome(rows[error]) == ("graded", "6")
    assert outcome(rows[f"stale-{error}"]) == ("attention", "6")


def test_an_upload_counts_only_if_it_is_used(rows):
    assert outcome(rows["upload"]) == ("attention", "6")
    assert outcome(rows["idle_upload"]) == ("graded", "6")


def test_a_test_that_ends_in_false_goes_to_a_person_unless_it_does_so_for_the_solution(rows):
    assert (outcome(rows["right"]), rows["right"]["note"]) == (("graded", "7"), "")
    assert outcome(rows["false"]) == ("attention", "7")
    assert "no-assert ends in False" in rows["false"]["note"]
    assert "false-for-all" not in rows["false"]["note"]
