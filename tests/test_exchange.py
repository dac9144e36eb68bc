"""A course on a JupyterHub: nbgrader's own exchange, with `mlcourse grade` in the middle."""

import nbformat
from support import CANVAS, PARTLY_RIGHT, Course, cell, outcome

from mlcourse.files import read_tree


def test_from_release_to_fetched_feedback(small, tmp_path):
    (exchange := tmp_path / "exchange").mkdir(mode=0o777)
    settings = f"c.Exchange.root = '{exchange}'\nc.Exchange.cache = '{tmp_path / 'cache'}'"
    small.configure(settings)
    student = Course(tmp_path / "home", "hw03")
    student.root.mkdir()
    (student.root / "nbgrader_config.py").write_text(
        f"{settings}\nc.CourseDirectory.course_id = 'ml4physics'"
    )

    small.nbgrader("release_assignment", "hw03")
    student.nbgrader("fetch_assignment", "hw03")
    notebook = nbformat.read(path := student.root / "hw03/hw03.ipynb", 4)
    cell(notebook, "weighted_mean").source = PARTLY_RIGHT
    nbformat.write(notebook, path)
    student.nbgrader("submit", "hw03")
    small.nbgrader("collect", "hw03")
    [(login, row)] = small.grade(path=small.root / "submitted").items()
    small.mark(login, "weighted_mean-unequal", 1)
    upload = small.export(CANVAS.replace("009", login))
    small.nbgrader("release_feedback", "hw03")
    student.nbgrader("fetch_feedback", "hw03")

    assert outcome(row) == ("graded", "4") and upload[1]["Homework 3 (71)"] == "10.00"
    [page] = read_tree(student.root / "hw03/feedback").values()
    assert page == (small.results / f"feedback/{login}.html").read_bytes()
    assert b"<b>5</b> of 10" in page
