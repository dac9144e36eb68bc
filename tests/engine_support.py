"""Notebooks for the engine, written as lists of cells, and a real kernel to compare it with."""

import contextlib
import logging
import re
from dataclasses import dataclass

from nbformat.v4 import new_code_cell, new_notebook
from nbgrader.preprocessors import Execute
from nbgrader.utils import determine_grade

from mlcourse.engine.job import NO_SCORE, Method, Program
from mlcourse.engine.pool import Engine
from mlcourse.settings import Grading

HIDDEN = re.compile(r"### BEGIN HIDDEN TESTS\n.*?### END HIDDEN TESTS\n?", re.DOTALL)
POINTS = 2


@dataclass
class Cell:
    source: str
    test: bool = False
    tags: tuple = ()
    shown: bool = False
    locked: bool = False


def check(source, hidden=None, **options):
    """Return a test cell, worth POINTS."""
    region = f"\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS" if hidden else ""
    return Cell(source + region, test=True, **options)


def program(*cells, name="ps"):
    """Return an ordinary notebook. A plain string is a cell of the student's."""
    cells = [Cell(one) if isinstance(one, str) else one for one in cells]
    notebook, full = new_notebook(), {}
    for number, one in enumerate(cells):
        notebook.cells.append(new_code_cell(HIDDEN.sub("", one.source)))
        metadata = notebook.cells[-1].metadata
        metadata.tags = list(one.tags)
        if one.locked:
            metadata.nbgrader = {"grade": False, "solution": False, "locked": True}
        if one.test:
            full[f"t{number}"] = one.source
            metadata.nbgrader = {"grade": True, "grade_id": f"t{number}", "points": POINTS}
            metadata.nbgrader.update(solution=False, locked=True, task=False, schema_version=3)
    shown = frozenset(number for number, one in enumerate(cells) if one.shown)
    return Program(name, notebook, full, Method.ORDINARY, (), shown)


def engine(given=None, executable=(), private=(), **settings):
    modules = ["numpy", "matplotlib.pyplot"]
    return contextlib.closing(
        Engine(Grading(**settings), given or {}, modules, private, executable)
    )


def run(started, *cells, files=None):
    """Return the result of each cell, in order."""
    return list(started.run([program(*cells)], files or {})[0].values())


def scores(started, notebook, files=None):
    results = started.run([notebook], files or {})[0]
    tests = [results[int(name[1:])] for name in notebook.full if int(name[1:]) in results]
    return [0 if r.failure else POINTS if r.credit in (None, NO_SCORE) else r.credit for r in tests]


def nbgrader_scores(notebook, folder):
    """Return the scores that nbgrader gives, with a real kernel in the folder."""
    whole = new_notebook(cells=[one.copy() for one in notebook.notebook.cells])
    tests = [one for one in whole.cells if "nbgrader" in one.metadata]
    for one in tests:
        one.source = notebook.full[one.metadata.nbgrader.grade_id]
    Execute(kernel_name="python3").preprocess(whole, {"metadata": {"path": str(folder)}})
    return [determine_grade(one, logging.getLogger())[0] for one in tests]


def text(outputs):
    return "".join(o.get("evalue") or o.get("text") or o["data"]["text/plain"] for o in outputs)
