"""The homework itself, through the engine and through nbgrader with none of our configuration."""

import json
import tomllib

import pytest
from support import ROOT, mlcourse, outcome

from mlcourse.authoring.catalogue import open_catalogue
from mlcourse.course import Course

HANG = "def {}(*args, **kwargs):\n    while True: pass"


@pytest.fixture(scope="module")
def course(hw02_original, tmp_path_factory):
    course = hw02_original.copy_to(tmp_path_factory.mktemp("hw02"))
    with open_catalogue(Course.find(course.root), "hw02") as catalogue:
        course.tasks = catalogue.tasks
    right = {name: task.styles[0].source for name, task in course.tasks.items()}
    answers = {
        f"style{n}": {name: t.styles[n].source for name, t in course.tasks.items()}
        for n in range(4)
    }
    answers |= {
        f"mistake{n}": {name: t.mistakes[n].source for name, t in course.tasks.items()}
        for n in (0, -1)
    }
    answers |= {
        "blank": {},
        "no_helpers": {n: s for n, s in right.items() if n not in ("Gaussian_pdf", "count_runs")},
        "hang_and_crash": right | {
            "Gaussian_pdf": HANG.format("Gaussian_pdf"),
            "sample_disk": "def sample_disk(*args):\n    import os; os._exit(1)",
        },
        "hard_coded": dict.fromkeys(right, "") | {name: replaying(course, name) for name in right},
    }  # fmt: skip
    answers["mixed"] = answers["no_helpers"] | {
        name: answers["mistake0"][name] for name in list(answers["no_helpers"])[::2]
    }
    course.configure("c.Grading.seconds = 5")
    notebooks = {f"{n}.ipynb": course.notebook(**a) for n, a in answers.items()}
    # One student answers the self-checks, and another forgets the quotes.
    for student, letter in ("style0", '"a"'), ("style1", "b"):
        for cell in notebooks[f"{student}.ipynb"].cells:
            if cell.cell_type == "code":
                cell.source = cell.source.replace('"?"', letter)
    course.rows = course.grade(notebooks)
    return course


def replaying(course, name):
    """Return an answer that looks each visible call up in a table, and knows no other."""
    return f"""
import hw02_checks
def _key(args, kwargs):
    return repr([a.get_state()[1:3] if hasattr(a, "get_state") else getattr(a, "bandwidth", a) for a in args]) + repr(kwargs)
{course.tasks[name].styles[-1].source.replace(f"def {name}(", f"def _real_{name}(")}
_seen_{name} = set()
def {name}(*args, **kwargs):
    _seen_{name}.add(_key(args, kwargs))
    return _real_{name}(*args, **kwargs)
hw02_checks.check("{name}")
def {name}(*args, **kwargs):
    return _real_{name}(*args, **kwargs) if _key(args, kwargs) in _seen_{name} else 0.5
"""


def points(course, student):
    return {name: float(course.rows[student][name]) for name in course.tasks}


def test_the_catalogue_is_deep_enough(course):
    assert len(course.tasks) == 10
    for task in course.tasks.values():
        assert len(task.mistakes) >= 8 and len(task.styles) >= 4 and len(task.hints) == 3


@pytest.mark.parametrize("student", [f"style{n}" for n in range(4)])
def test_right_answers_score_100(course, student):
    assert outcome(course.rows[student]) == ("graded", "100")
    assert course.rows[student]["note"] == ""


def test_the_blank_release_scores_0(course):
    assert outcome(course.rows["blank"]) == ("graded", "0")


@pytest.mark.parametrize("student", ["mistake0", "mistake-1"])
def test_each_mistake_loses_points(course, student):
    assert max(points(course, student).values()) < 10
    assert course.rows[student]["status"] == "graded"


def test_knowing_only_the_visible_cases_earns_under_half(course):
    assert max(points(course, "hard_coded").values()) < 5
    assert "but not others of the same kind" in " ".join(course.feedback("hard_coded").split())


def test_a_missing_helper_costs_its_points_once(course):
    assert [n for n, p in points(course, "no_helpers").items() if p < 10] == [
        "Gaussian_pdf",
        "count_runs",
    ]


def test_a_hang_or_a_crash_costs_only_its_function(course):
    assert [n for n, p in points(course, "hang_and_crash").items() if p < 10] == [
        "Gaussian_pdf",
        "sample_disk",
    ]


def test_plain_nbgrader_gives_the_same_score(course, tmp_path):
    plain = course.copy_to(tmp_path)
    (plain.root / "nbgrader_config.py").write_text("")
    plain.nbgrader("autograde", "hw02", "--student", "mixed", "--force")
    notebook = json.loads((plain.root / "autograded/mixed/hw02/hw02.ipynb").read_text())
    assert any(one.get("execution_count") for one in notebook["cells"])  # A real kernel ran it.
    with plain.gradebook() as book:
        score = book.find_submission("hw02", "mixed").score
    assert 40 <= score == float(course.rows["mixed"]["score"]) < 80


def test_demo_grades_the_example_class(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    result = mlcourse(tmp_path, "demo")
    students = tomllib.loads((ROOT / "examples/hw02.toml").read_text())
    assert result.exit_code == 0 and all(student in result.output for student in students)
    report = result.output.splitlines()[-1].removeprefix("Class report: ")
    assert "Commonest mistakes" in (tmp_path / report).read_text()
