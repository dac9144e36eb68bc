"""An ordinary nbgrader course, which knows nothing of our checker, gets plain nbgrader's scores."""

import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell
from support import Course, cell, graded_cell, outcome

OBJECTS = """\
import sqlite3
class Tally:
    ### BEGIN SOLUTION
    def __init__(self): self.db = sqlite3.connect(":memory:")
    def total(self, path): return sum(map(int, open(path)))
    ### END SOLUTION
    unit = 'counts'"""
TESTS = {
    "live": "tally = Tally()\nassert isinstance(tally.db, sqlite3.Connection)",
    "data": "### BEGIN HIDDEN TESTS\nassert tally.total('data/numbers.txt') == 4711\n### END HIDDEN TESTS",
    "partial": "2 * hasattr(Tally, 'total') + 0.5",
    "previous": "assert _ == 2.5",
}


def scores(course):
    with course.gradebook() as book:
        return {
            (s.student_id, n.name, g.name): g.auto_score
            for s in book.assignment_submissions("ps1")
            for n in s.notebooks
            for g in n.grades
        }


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    """nbgrader's own example, with a notebook more, graded by nbgrader."""
    folder = tmp_path_factory.mktemp("plain")
    Course(folder, "").nbgrader("quickstart", "course")
    course = Course(folder / "course", "ps1")
    source = course.root / "source/ps1"
    (source / "data").mkdir()
    (source / "data/numbers.txt").write_text("4000\n711\n")
    extra = nbformat.read(source / "problem1.ipynb", 4)
    marks = cell(extra, "squares").metadata.nbgrader | {"grade_id": "tally"}
    extra.cells = [new_code_cell(OBJECTS, metadata={"nbgrader": marks})]
    extra.cells += [graded_cell(new_code_cell, text, name, 3) for name, text in TESTS.items()]
    for one in extra.cells:
        del one["id"]
    nbformat.write(extra, source / "problem3.ipynb")
    course.nbgrader("generate_assignment", "ps1")

    course.inbox = course.root / "submitted"
    for path in (course.root / "release/ps1").glob("*.ipynb"):
        notebook, solved = nbformat.read(path, 4), nbformat.read(source / path.name, 4)
        for one in notebook.cells:
            if (marks := one.metadata.get("nbgrader", {})).get("solution"):
                one.source = re.sub(
                    r" *### \w+ SOLUTION\n?", "", cell(solved, marks.grade_id).source
                )
        text = nbformat.writes(notebook)
        wrong = text.replace("raise ValueError", "print").replace("def total", "def sum")
        course.hand_in({f"hacker/ps1/{path.name}": text, f"bitdiddle/ps1/{path.name}": wrong})
    course.hand_in(
        {"reasoner/ps1/problem1.ipynb": (course.root / "release/ps1/problem1.ipynb").read_bytes()}
    )
    course.nbgrader("autograde", "ps1")
    return course


@pytest.fixture(scope="module")
def ours(plain, tmp_path_factory):
    course = plain.copy_to(tmp_path_factory.mktemp("ours"))
    with course.gradebook() as book:
        for submission in book.assignment_submissions("ps1"):
            for grade in (g for notebook in submission.notebooks for g in notebook.grades):
                grade.auto_score = -1
        book.find_grade("sum_of_squares_equation", "problem1", "ps1", "hacker").manual_score = 0.5
        book.find_comment(
            "squares", "problem1", "ps1", "hacker"
        ).manual_comment = "Neat <script>loop</script>"
        book.find_student("hacker").first_name = "Alyssa"
        book.db.commit()
    course.rows = course.grade(path=course.root / "submitted")
    return course


def test_every_cell_scores_as_under_plain_nbgrader(plain, ours):
    assert scores(ours) == scores(plain)
    assert {0, 0.5, 2.5, 3, None} <= set(scores(ours).values())


def test_the_gradebook_keeps_what_it_held(ours):
    with ours.gradebook() as book:
        assert book.find_student("hacker").first_name == "Alyssa"
    assert ours.rows["hacker"]["sum_of_squares_equation"] == "0.5"
    assert "Neat &lt;script&gt;loop" in ours.feedback("hacker")


def test_unmarked_cells_and_missing_notebooks_get_attention(ours):
    assert "to be marked in Formgrader" in ours.rows["hacker"]["note"]
    assert outcome(ours.rows["reasoner"]) == ("attention", "0")
    assert "problem2.ipynb was not handed in" in ours.rows["reasoner"]["note"]


def test_code_that_we_put_below_a_stub_is_not_taken_for_an_answer(ours):
    assert "NotImplementedError" not in ours.rows["reasoner"]["note"]


def test_feedback_holds_no_hidden_test(ours):
    assert "A hidden test failed" in ours.feedback("bitdiddle")
    assert "4711" not in ours.feedback("bitdiddle")


def test_files_without_names_or_metadata_are_repaired(plain, ours):
    files = {}
    for number, path in enumerate(sorted((plain.inbox / "hacker/ps1").glob("*.ipynb"))):
        files[f"messy/Untitled{9 - number}.ipynb"] = notebook = nbformat.read(path, 4)
        for one in notebook.cells:
            one.metadata = {}
            one.pop("id", None)
    ours.grade(files)
    found = scores(ours)
    for who, notebook, name in list(found):
        if who == "hacker":
            assert found["messy", notebook, name] == found[who, notebook, name], name
