"""Building, verifying and the other commands that an author runs."""

import json
import re
import shutil
import subprocess
import sys
import tomllib

import nbformat
import pytest
import yaml
from nbformat.v4 import new_code_cell
from support import PARTLY_RIGHT, ROOT, cell, graded_cell, mlcourse, outcome

from mlcourse.assignment.fingerprint import cell_timeout
from mlcourse.authoring.freshness import generated_files, needs_build
from mlcourse.course import Course
from mlcourse.files import read_tree


def edit_file(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_fresh_build_gives_the_committed_release(hw02):
    """The fixture builds in a new course, which has neither a release nor a cache."""
    assert read_tree(hw02.root / "release/hw02") == read_tree(ROOT / "release/hw02")


def test_a_new_course_has_no_cache_and_needs_no_rebuild(tmp_path):
    assert mlcourse(tmp_path, "init", "course").exit_code == 0
    course = Course.find(tmp_path / "course")
    assert not (course.root / ".mlcourse").exists()
    assert not needs_build(course, "hw02")


def test_a_fresh_clone_verifies_and_builds_the_same_bytes(small):
    before = read_tree(small.root / "release")
    shutil.rmtree(small.root / ".mlcourse")
    for file in generated_files("hw03"):
        (small.source.parent / file).unlink()
    assert needs_build(Course.find(small.root), "hw03")
    small.run("verify", "--quick")
    shutil.rmtree(small.root / "release")
    small.run("build")
    assert read_tree(small.root / "release") == before


@pytest.mark.parametrize(
    "file",
    [
        "source/hw03/hw03_checks.json",
        "release/hw03/hw03_checks.json",
        ".mlcourse/build/hw03/weighted_mean",
    ],
)
def test_an_edited_hint_never_ships(small, file):
    before = read_tree(small.root / "release")
    edit_file(small.root / file, "Work out all", "Guess all")
    assert mlcourse(small.root, "verify", "--quick").exit_code == (file[0] != ".")
    small.run("build")
    assert read_tree(small.root / "release") == before


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("solutions/hw03_tasks/weighted_mean.py", "8.2", "8.3"),
        ("solutions/hw03.py", "1 / sigma**2", "sigma**-2.0"),
        ("source/hw03/hw03_checks.json", "Work out all", "Guess all"),
        ("source/hw03/hw03_checks.py", "check = _checks.check", "check = print"),
    ],
)
def test_an_edit_needs_a_build(small, file, old, new):
    course = Course.find(small.root)
    assert not needs_build(course, "hw03")
    edit_file(small.root / file, old, new)
    assert needs_build(course, "hw03")
    small.run("build")
    assert not needs_build(course, "hw03")


def test_a_course_whose_path_looks_like_a_pattern_builds(small_original, tmp_path):
    course = small_original.copy_to(tmp_path / "physics [A]")
    shutil.rmtree(course.root / "release")
    (abandoned := course.root / ".build-99999999-x").mkdir()
    course.run("build")
    assert read_tree(course.root / "release") == read_tree(small_original.root / "release")
    assert not abandoned.exists()


def test_release_holds_no_solution_hidden_test_or_output(hw02):
    release = b"\n".join(read_tree(hw02.root / "release").values()).decode(errors="replace")
    source = "\n".join(one.source for one in nbformat.read(hw02.source, 4).cells)
    solutions = "".join(re.findall(r"BEGIN SOLUTION(.*?)### END SOLUTION", source, re.DOTALL))
    lines = [line.strip() for line in solutions.splitlines() if len(line.strip()) > 40]
    assert len(lines) > 20
    assert [line for line in lines if json.dumps(line)[1:-1] in release] == []
    notebook = nbformat.read(hw02.root / "release/hw02/hw02.ipynb", 4)
    assert not any(
        one.get("outputs") or re.search("HIDDEN|check_hidden|stand_in", one.source)
        for one in notebook.cells
    )


def test_a_changed_solution_reaches_the_notebook(small):
    edit_file(small.root / "solutions/hw03.py", "1 / sigma**2", "sigma**-2.0")
    small.run("build")
    assert "sigma**-2.0" in cell(nbformat.read(small.source, 4), "weighted_mean").source


@pytest.mark.parametrize(
    ("grade_id", "old", "new", "words"),
    [
        ("weighted_mean", "1 / sigma", "1.0 / sigma", "would discard that edit"),
        ("weighted_mean-equal", "five of them", "five", "would discard that edit"),
        ("weighted_mean", "### END SOLUTION", "", "BEGIN SOLUTION is never closed"),
        ("weighted_mean", "### BEGIN SOLUTION", "", "END SOLUTION closes nothing"),
        (
            "weighted_mean-equal",
            "import",
            "### begin hidden tests\nimport",
            "does not know the marker",
        ),
        (
            "weighted_mean-equal",
            'check("weighted_mean", "av',
            'check("weighted_mean", "x',
            "Choose from",
        ),
        (
            "setup",
            "import numpy",
            "### BEGIN SOLUTION\n### END SOLUTION\nimport numpy",
            "non-solution cell",
        ),
    ],
)
def test_a_bad_edit_stops_the_build(small, grade_id, old, new, words):
    with small.editing() as notebook:
        cell(notebook, grade_id).source = cell(notebook, grade_id).source.replace(old, new, 1)
    assert words in small.refuses("build")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("c.Grading.secnds = 3", "Try: seconds"),
        ("c.Gradng.seconds = 3", "did you mean c.Grading"),
        ("c.Grading.seconds = 'long'", "expected a float"),
        ("c.Grading.memory_mb = -1", "memory_mb"),
        ("c.CourseDirectory.cours_id = 'x'", "Try: course_id"),
        ("c.Grading.seconds = (", "grader_config.py, line"),
        ("c.Grading.seconds = twenty", "NameError"),
        (
            "c.Grading.deadlines = {'hw03': {'due': '01/02/2027 10:00', 'timezone': 'UTC'}}",
            "ambiguous",
        ),
    ],
)
def test_a_mistake_in_the_configuration_is_named(small, line, words):
    small.configure(line)
    assert words in small.refuses("build")


def test_a_setting_may_be_none_where_nbgrader_allows_it(small):
    small.configure("c.ExecutePreprocessor.timeout = None")
    assert cell_timeout(Course.find(small.root)) is None


def test_a_picture_that_is_no_curve_stops_the_build(small):
    task = small.root / "solutions/hw03_tasks/weighted_mean.py"
    edit_file(task, "import Case,", "import Case, Picture,")
    edit_file(
        task,
        "    hints=",
        '    picture=Picture("title", "[1, 2], [weighted_mean(np.ones(1), np.ones(1))]", "x", "y"),\n    hints=',
    )
    assert "must end in `x, y`" in small.refuses("build")


def test_bad_arguments_are_named(small, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "cut.zip").write_bytes(b"PK\3\4")
    assert "Choose from: hw03" in small.refuses("build", "hw99")
    assert "Choose from: hw03" in small.refuses("grade", "hw99", tmp_path)
    assert "does not exist" in small.refuses("grade", "hw03", tmp_path / "nowhere")
    assert "holds no submissions" in small.refuses("grade", "hw03", tmp_path / "empty")
    assert "the course itself" in small.refuses("grade", "hw03", ".")
    assert "is cut off, or no zip" in small.refuses("grade", "hw03", tmp_path / "cut.zip")
    assert "neither a course nor an empty folder" in small.refuses("init", "source")
    assert "exists already" in small.refuses("new", "hw03")
    assert "Use letters" in small.refuses("new", "../hw-4")
    assert "--canvas" in small.refuses("export", "hw03", "--out", "up")
    outside = mlcourse(tmp_path / "empty", "build")
    assert outside.exit_code == 2 and "mlcourse init" in outside.stderr


def test_verify_finds_each_kind_of_fault(small):
    task = small.root / "solutions/hw03_tasks/weighted_mean.py"
    edit_file(task, "return np.mean(x)", "return np.average(x, weights=sigma**-2.0)")
    edit_file(
        task,
        "def with_average(x, sigma):\n    return",
        "def with_average(x, sigma):\n    return 2 *",
    )
    edit_file(
        task,
        "call([4.7], [0.3])",
        "\"weighted_mean(np.ones(1).view(type('Odd', (np.ndarray,), {'steps': (n for n in [])})), np.ones(1))\"",
    )
    with small.editing() as notebook:
        notebook.cells.append(new_code_cell("np.log(0)"))

    result = mlcourse(small.root, "verify")

    assert result.exit_code == 1
    assert result.output.count("FAILED") == 6
    for words in [
        "run `mlcourse build hw03`",
        "the style with_average fails",
        "'ignores the errors'",
        "cannot enter the sandbox",
        "RuntimeWarning",
    ]:
        assert words in result.output


def test_the_authoring_page_works_as_written(small):
    page = (ROOT / "docs/authoring.md").read_text()
    solution, task, answer, test = re.findall(r"```python\n(.*?)```", page, re.DOTALL)[:4]
    with (small.root / "solutions/hw03.py").open("a") as module:
        module.write(f"\n\n{solution}")
    (small.root / "solutions/hw03_tasks/spread.py").write_text(task)
    with small.editing() as notebook:
        marks = cell(notebook, "weighted_mean").metadata.nbgrader | {"grade_id": "spread"}
        notebook.cells.append(new_code_cell(answer, metadata={"nbgrader": marks}))
        notebook.cells.append(graded_cell(new_code_cell, test, "spread-test", 5))

    small.run("build", "hw03")
    assert small.run("verify", "hw03").count("ok ") == 7
    row = small.grade({"ann.ipynb": small.notebook(PARTLY_RIGHT, spread="spread = np.std")})["ann"]
    assert (outcome(row), row["spread"]) == (("graded", "9"), "5")


def test_answers_are_worked_and_hold_no_hidden_test(small):
    small.run("answers", "hw03")
    text = (small.root / "answers/hw03/hw03.ipynb").read_text()
    assert "weights = 1 / sigma**2" in text and "1 of 1 functions pass" in text
    assert not re.search("BEGIN|check_hidden|8\\.2", text)


def test_help_does_not_import_the_heavy_libraries():
    probe = "import sys, mlcourse.cli; print({'nbgrader', 'numpy', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True) == "set()\n"


def test_conda_environment_matches_the_package():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    *conda, pip = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    wanted = {*project["dependencies"], "python" + project["requires-python"], "pip"}
    assert {name.replace("pytables", "tables") for name in conda + pip["pip"]} == wanted
