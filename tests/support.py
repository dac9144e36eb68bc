"""What the tests share: a course to run commands in, and notebooks to hand in."""

import contextlib
import csv
import json
import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell
from nbgrader.api import Gradebook
from typer.testing import CliRunner

from mlcourse.cli import app
from mlcourse.files import read_tree, zipped

ROOT = Path(__file__).parent.parent
SCRIPTS = Path(sysconfig.get_path("scripts"))
QUICK_START = ROOT / "tests/quick_start"
ENVIRONMENT = os.environ | {
    "PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}",
    "PYTHONPATH": str(QUICK_START),
}

# Answers to the assignment that `mlcourse new` writes. Its two tests give 4 and 6 points.
RIGHT = "def weighted_mean(x, sigma):\n    return np.sum(x / sigma**2) / np.sum(1 / sigma**2)"
PARTLY_RIGHT = "def weighted_mean(x, sigma):\n    return np.mean(x)"
CANVAS = """\
Student,ID,SIS Login ID,Section,Homework 3 (71),Quiz (72)
    Points Possible,,,,20.00,5.00
"Doe, Jane",101,007,A,,4.00
"Doe, Jane",102,008,A,,3.00
"Roe, Max",103,009,A,12.00,
"Poe, Ed",104,010,A,EX,
"""


DEADLINE = {"due": "2027-02-05 23:59", "timezone": "America/Chicago", "penalty_per_day": 10}


def column(path, key, name):
    return {row[key]: row[name] for row in csv.DictReader(path.read_text().splitlines())}


def mlcourse(folder, *arguments):
    with contextlib.chdir(folder):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


class Course:
    def __init__(self, root, name):
        self.root, self.name = root, name
        self.inbox = root.parent / "inbox"
        self.source = root / "source" / name / f"{name}.ipynb"
        self.results = root / "results" / name

    def copy_to(self, folder):
        shutil.copytree(self.root, folder / "course")
        return Course(folder / "course", self.name)

    def run(self, *arguments):
        result = mlcourse(self.root, *arguments)
        assert result.exit_code == 0, result.output
        return result.output

    def refuses(self, *arguments):
        """Return the message of a command that must fail and change nothing."""
        before = self.files()
        result = mlcourse(self.root, *arguments)
        assert result.exit_code == 2, result.output
        assert result.stderr.count("error: ") == 1
        assert self.files() == before
        return result.stderr

    def files(self):
        return read_tree(self.root, ["__pycache__", ".mlcourse.lock", ".mlcourse", "backups"])

    def nbgrader(self, *arguments):
        command = [SCRIPTS / "nbgrader", *arguments]
        run = subprocess.run(
            command, cwd=self.root, env=ENVIRONMENT, capture_output=True, text=True
        )
        assert run.returncode == 0, run.stderr

    def configure(self, *lines):
        with (self.root / "grader_config.py").open("a") as file:
            file.write("\n".join(["", *lines, ""]))

    def notebook(self, answer=None, *, before=None, after=None, **answers):
        """Return the release with answers, and with a cell before the first answer or at the end."""
        notebook = nbformat.read(self.root / "release" / self.name / f"{self.name}.ipynb", 4)
        answers |= {"weighted_mean": answer} if answer else {}
        for name, source in answers.items():
            cell(notebook, name).source = source
        if before:
            first = next(
                n
                for n, c in enumerate(notebook.cells)
                if c.source.startswith(("def", "import")) and n > 1
            )
            notebook.cells.insert(first, new_code_cell(before))
        if after:
            notebook.cells.append(new_code_cell(after))
        return notebook

    def hand_in(self, files):
        for name, content in files.items():
            (self.inbox / name).parent.mkdir(parents=True, exist_ok=True)
            (self.inbox / name).write_bytes(as_bytes(content))

    def grade(self, files=None, *options, path=None):
        """Hand in the files, grade, and return the CSV's rows by student."""
        self.hand_in(files or {})
        table = self.root.parent / "grades.csv"
        self.output = self.run("grade", self.name, path or self.inbox, "--csv", table, *options)
        with table.open(encoding="utf-8") as file:
            return {row["student"]: row for row in csv.DictReader(file)}

    def feedback(self, student):
        """Return the page, without the tags between the lines of a message."""
        page = (self.results / "feedback" / f"{student}.html").read_text()
        return page.replace("\n</span><span>", "\n")

    def gradebook(self):
        return Gradebook(f"sqlite:///{self.root}/gradebook.db")

    def mark(self, student, cell_id, points):
        with self.gradebook() as book:
            grade = book.find_grade(cell_id, self.name, self.name, student)
            grade.manual_score, grade.needs_manual_grade = points, False
            book.db.commit()

    def export(self, sheet_text, option="--canvas"):
        """Export with this grade file, and return the rows of the upload."""
        (sheet := self.root.parent / "sheet.csv").write_bytes(as_bytes(sheet_text))
        out = self.root.parent / "upload"
        self.output = self.run("export", self.name, option, sheet, "--out", out)
        return list(csv.DictReader((out / "grades.csv").read_text().splitlines()))

    def roster(self, text):
        """Return the options that give `grade` this grade file."""
        (sheet := self.root.parent / "roster.csv").write_bytes(as_bytes(text))
        return "--roster", sheet

    def download(self, name, files):
        """Return a zip of the files."""
        content = zipped({file: as_bytes(data) for file, data in files.items()})
        (path := self.root.parent / name).write_bytes(content)
        return path

    def add_question(self, grade_id="why", points=5, scheme="The model answer"):
        """End the notebook with a question for marking by hand, and build."""
        with self.editing() as notebook:
            notebook.cells += [
                new_markdown_cell(f"## Explain {grade_id}\nSay why $\\sigma^2$ enters."),
                graded_cell(new_markdown_cell, scheme, grade_id, points, solution=True),
            ]
        self.run("build")

    def set_points(self, grade_id, points):
        with self.editing() as notebook:
            cell(notebook, grade_id).metadata.nbgrader.points = points
        self.run("build")

    @contextlib.contextmanager
    def editing(self):
        notebook = nbformat.read(self.source, 4)
        yield notebook
        nbformat.write(notebook, self.source)


def cell(notebook, grade_id):
    return next(
        c for c in notebook.cells if c.metadata.get("nbgrader", {}).get("grade_id") == grade_id
    )


def graded_cell(make, source, grade_id, points, solution=False):
    marks = {"grade": True, "grade_id": grade_id, "points": points, "schema_version": 3}
    marks |= {"solution": solution, "locked": not solution, "task": False}
    return make(source, metadata={"nbgrader": marks})


def answer_cell(grade_id, solution):
    marks = {"grade": False, "grade_id": grade_id, "schema_version": 3}
    marks |= {"solution": True, "locked": False}
    source = f"### BEGIN SOLUTION\n{solution}\n### END SOLUTION"
    return new_code_cell(source, metadata={"nbgrader": marks})


def as_bytes(content):
    if isinstance(content, dict):
        content = json.dumps(content, indent=1)
    return content.encode() if isinstance(content, str) else content


def outcome(row):
    return row["status"], row["score"]
