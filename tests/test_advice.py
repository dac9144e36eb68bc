"""A beginner's slip is named for what it is, in the notebook and in the feedback alike."""

import re
import runpy
import shutil
import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient
from support import ENVIRONMENT, RIGHT, ROOT, cell, outcome

BENCHMARK = runpy.run_path(str(ROOT / "benchmarks/advice.py"))
SAMPLES = list(BENCHMARK["read_set"](ROOT / "benchmarks/beginners/hw02.txt"))
RIGHT_ANSWERS = {sample.name: sample.right for sample in reversed(SAMPLES)}  # The first of each.
SLIPS = [  # The function, the change, and words that the advice must hold.
    ("E_step", "X[n], mu", "X, mu", "`Gaussian_pdf` takes `x` of shape (D,), but `X`"),
    ("E_step", "((K, N))", "(K, N)", "`np.zeros((K, N))`"),
    ("E_step", "range(K)", "range(1, K + 1)", "from 0 to 1. You ask for 2 as `k`"),
    ("E_step", "axis=0", "axes=0", "Did you mean `axis`?"),
    ("M_step", "np.zeros((K, D))", "np.zeros(K)", "`mu` comes from `mu = np.zeros(K)`"),
    ("M_step", "return w", "    return w", "indented too far"),
    ("Gaussian_pdf", "np.linalg.inv(C)", "C**-1", "each entry"),
    ("Gaussian_pdf", "np.linalg.det", "np.det", "`np.linalg.det`"),
    ("Gaussian_pdf", "np.pi", "pi", "`np.pi`"),
    ("Gaussian_pdf", "return", "y =", "Is the `return` missing?"),
    ("empirical_cdf", "concatenate(([xlo], xs, [xhi]))", "hstack(xlo, xs, xhi)", "one sequence"),
    ("empirical_cdf", "[xlo], xs, [xhi]", "xlo, xs, xhi", "`xlo` and `xhi` in square brackets"),
    ("empirical_cdf", "y_cdf =", "xs.append(1)\ny_cdf =", "An array has a fixed size"),
    ("empirical_cdf", "np.sort(x)", "x.copy().sort()", "in place, and returns nothing"),
    ("calculate_probabilities", "p[A])", "p(A))", "square brackets"),
    ("calculate_probabilities", "A & B", "A and B", "it is `&`"),
    ("sample_disk", "y * (", "y(", "write the `*`"),
    ("sample_disk", "np.sqrt", "sqrt", "`np.sqrt`"),
    ("sample_disk", "r = np.", "import math\nr = math.", "`math.sqrt` takes one number"),
    ("sample_disk", "return r", "raise NotImplementedError()", "Put a `return`"),
    ("sample_disk", "y =", "raise NotImplementedError()\ny =", "before your code below it"),
    ("run_prob", "rng.random", "rng.rand", "Did you mean `.random`?"),
    ("count_runs", "for x in xs", "for i, x in xs", "`enumerate`"),
    ("count_runs", "run += 1", "run =+ 1", "`run =+ 1` replaces the value"),
    ("sample_disk", "size=n", "size=(1, n)", "an axis too many"),
    ("Gaussian_pdf", "np.exp(", "np.e(", "`e` is not the function that you need"),
    ("E_step", "return", "p = p * np.ones(K)\nreturn", "It needs one more, at the end"),
    ("E_step", "range(N)", "range(D)", "belongs where `D` is"),
    ("E_step", "p / p.sum(axis=0)", "p + p[p < 0][:1].mean()", "`p[p < 0][:1]` is empty"),
    ("E_step", "mu[k], C[k]", "C[k]", "2 arguments, which is too few"),
]


@pytest.fixture(scope="module")
def notebook():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "path", list(sys.path))
        patch.setattr(sys, "dont_write_bytecode", True)
        before = set(sys.modules)
        opened = BENCHMARK["Notebook"](ROOT / "release/hw02", RIGHT_ANSWERS)
        for limit in ("CPU_SECONDS", "CLOCK_SECONDS", "WITH_THE_CHECK"):  # Whatever the machine.
            patch.setattr(sys.modules["checker.evidence"], limit, 60)
        yield opened
        for name in set(sys.modules) - before:
            if name.startswith(("hw02_", "checker")):
                del sys.modules[name]


def spoiled(notebook, name, old, new):
    assert old in RIGHT_ANSWERS[name]
    failure = notebook.failure(name, RIGHT_ANSWERS[name].replace(old, new, 1))
    notebook.answer(name, RIGHT_ANSWERS[name])
    return failure


@pytest.mark.parametrize(("name", "old", "new", "words"), SLIPS)
def test_the_advice_names_the_slip(notebook, name, old, new, words):
    failure = spoiled(notebook, name, old, new)
    assert words in failure.advice and type(failure).__name__ == "CheckFailed"


def test_a_guess_gives_way_to_the_change_that_passes(notebook):
    advice = spoiled(notebook, "E_step", "w[k] *", "w[k](X) *").advice
    assert "`w[k]` holds the values already" in advice and "`*`" not in advice


def test_the_values_on_the_failing_line_are_shown(notebook):
    text = str(spoiled(notebook, "E_step", "X[n], mu", "X, mu"))
    assert re.search(r"Your code .*in E_step.*Values .*: an array of shape", text, re.DOTALL)


@pytest.mark.parametrize("name", RIGHT_ANSWERS)
def test_a_failing_input_can_be_pasted_and_no_placeholder_is_expected(notebook, name):
    assert "None" not in str(notebook.failure(name, "pass")).split("Expected")[1].split("Got")[0]
    notebook.answer(name, RIGHT_ANSWERS[name])
    checks = sys.modules["hw02_checks"]._checks
    for case in (prop.cases[0] for prop in checks.tasks[name].graded):
        notebook.run(sys.modules["checker.helpers"].pasteable(checks.tasks[name], case.code))


def test_a_change_that_is_tried_cannot_loop_for_ever_or_touch_the_notebooks_data(notebook):
    counting = "i = 0\nwhile i < len(xs):\n    run = 0\n    i += 1\nreturn {7: 7}"
    assert "not right yet" in str(notebook.failure("count_runs", counting))
    notebook.run("seen = set()")
    notebook.failure("count_runs", "seen.add(7 // 2)\nreturn {7: 7}")
    assert notebook.variables["seen"] == {3}
    notebook.answer("count_runs", RIGHT_ANSWERS["count_runs"])


def test_a_change_that_is_tried_does_not_square_a_large_array(notebook):
    notebook.run("def note(array, sizes=set()): sizes.add(array.size); return sizes")
    notebook.failure(
        "sample_disk", "m = 999\na = np.ones(m)\nnote(a + a)\nreturn gen.uniform(size=n) + 7"
    )
    notebook.answer("sample_disk", RIGHT_ANSWERS["sample_disk"])
    (sizes,) = notebook.variables["note"].__defaults__
    assert 999 in sizes and 999**2 not in sizes


def test_feedback_holds_the_same_explanation_and_nothing_of_a_hidden_case(small):
    checks = (small.root / "release/hw03/hw03_checks.json").read_text()
    hidden_only = RIGHT.replace(
        "    return",
        f"    if repr(float(x[0])) not in {checks!r}:\n        x(sigma)\n    return",
    )
    answers = {
        "raises": RIGHT.replace("np.sum(x / sigma**2)", "np.sum(x(1 / sigma**2))"),
        "silent": RIGHT.replace("np.sum(x", "np.mean(x"),
        "leftover": RIGHT.replace("return", "mean =") + "\n    raise NotImplementedError()",
        "hidden": hidden_only,
    }
    rows = small.grade({f"{name}.ipynb": small.notebook(code) for name, code in answers.items()})

    def told(student):
        return " ".join(small.feedback(student).split())

    assert "try to call it" in told("raises") and "x: an array of shape" in told("raises")
    assert "is not the function that you need" in told("silent")
    assert "in its place" in told("leftover") and outcome(rows["leftover"]) == ("graded", "0")
    assert "passes the visible cases" in told("hidden") and "an array of shape" not in told(
        "hidden"
    )


def test_a_notebook_and_files_of_different_releases_say_what_to_fetch(small, tmp_path):
    old = shutil.copytree(small.root / "release/hw03", tmp_path / "old")
    old_work = small.notebook(RIGHT)
    task = small.root / "solutions/hw03_tasks/weighted_mean.py"
    was = cell(old_work, "weighted_mean-equal").source.split('"')[3]
    for path in (task, small.source):
        path.write_text(path.read_text().replace(was, "is renamed", 1))
    small.run("build")
    new = small.root / "release/hw03"

    def error(folder, prop):
        code = f"import numpy as np, hw03_checks\n{RIGHT}\nhw03_checks.check('weighted_mean', {prop!r})"
        command = [sys.executable, "-B", "-c", code]
        return " ".join(
            subprocess.run(command, cwd=folder, capture_output=True, text=True).stderr.split()
        )

    for told in (error(new, was), error(old, "is renamed")):
        assert "Fetch the latest hw03" in told and "The checker failed" not in told
    (old / "checker.pyz").unlink()
    assert "Fetch the latest hw03" in error(old, was)
    assert outcome(small.grade({"old.ipynb": old_work})["old"]) == ("graded", "10")


def test_the_one_file_edition_has_the_same_cells(small):
    one, usual = (
        nbformat.read(small.root / f"release/hw03/hw03{end}.ipynb", 4) for end in ("_colab", "")
    )
    assert [c.id for c in one.cells] == [c.id for c in usual.cells]
    assert cell(one, "setup").source.endswith(cell(usual, "setup").source)


def test_a_blank_notebook_with_a_class_and_variables_runs_to_its_end(tmp_path):
    folder = shutil.copytree(ROOT / "release/project02", tmp_path / "project02")
    blank = nbformat.read(folder / "project02.ipynb", 4)
    NotebookClient(blank, timeout=120).execute(cwd=folder, env=ENVIRONMENT)

    errors = [o for one in blank.cells for o in one.get("outputs", []) if "traceback" in o]
    assert errors and all("not attempted" in error.traceback[0] for error in errors)
    assert "0 of " in "".join(output.text for output in cell(blank, "show-progress").outputs)
