"""Both ends of Gradescope: write the autograder zip, and grade one submission inside it."""

import copy
import json
import os
import re
import shutil
import sys
import tempfile
from importlib import metadata
from pathlib import Path

from nbgrader.coursedir import CourseDirectory

import mlcourse
from mlcourse import sandbox
from mlcourse.authoring.build import run_nbgrader
from mlcourse.authoring.prepare import SHIPPED, prepared_source
from mlcourse.commands.grade import grade
from mlcourse.course import CONFIG_FILE, Course
from mlcourse.files import CLUTTER, Files, read_tree, write_whole, zipped
from mlcourse.gradebook import open_gradebook
from mlcourse.grading.assignment import Assignment
from mlcourse.reporting.rows import Row

LOCAL_SETTINGS = {"deadlines", "readable", "unconfined", "run_as"}  # Deadlines name students.


def write_autograder(course: Course, name: str, target: Path) -> None:
    """Zip this package with a course of one assignment, whose gradebook has no students."""
    source = prepared_source(course, name)
    with tempfile.TemporaryDirectory() as folder:
        config = copy.deepcopy(course.config)
        config.CourseDirectory.db_url = f"sqlite:///{folder}/gradebook.db"
        with open_gradebook(empty := Course(CourseDirectory(config=config))):
            release = run_nbgrader(empty, name, source, register=True)
        gradebook = Path(folder, "gradebook.db").read_bytes()
    package = read_tree(Path(mlcourse.__file__).parent, [*CLUTTER, "bundled"])
    files = {script: (SHIPPED / script).read_bytes() for script in ("setup.sh", "run_autograder")}
    files |= {"requirements.txt": _requirements(course, name), "course/gradebook.db": gradebook}
    files |= {f"course/{CONFIG_FILE}": _config(course)} | _below("mlcourse", package)
    files |= _below(f"course/source/{name}", source) | _below(f"course/release/{name}", release)
    write_whole(target, zipped(files))


def _below(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": content for name, content in files.items()}


def _requirements(course: Course, name: str) -> bytes:
    """Pin what we depend on, and what the assignment imports, to the versions installed here."""
    names = {re.split(r"[^\w-]", r)[0] for r in metadata.requires("mlcourse") or [] if ";" not in r}
    text = b"".join(read_tree(course.source(name)).values()).decode(errors="replace")
    providers = metadata.packages_distributions()
    imported = set(re.findall(r"\b(?:import|from) (\w+)", text)) & providers.keys() - {"mlcourse"}
    names |= {providers[module][0] for module in imported}
    pins = sorted(f"{package}=={metadata.version(package)}" for package in names)
    return "\n".join([*pins, "py-landlock", "pyseccomp", ""]).encode()


def _config(course: Course) -> bytes:
    settings = course.settings.trait_values(config=True)
    values = {f"Grading.{key}": settings[key] for key in sorted(settings.keys() - LOCAL_SETTINGS)}
    values["CourseDirectory.course_id"] = course.directory.course_id
    for section, key in [("Execute", "timeout"), ("Autograde", "exclude_overwriting")]:
        if key in course.config[section]:
            values[f"{section}.{key}"] = course.config[section][key]
    lines = ["c = get_config()", *(f"c.{key} = {value!r}" for key, value in values.items())]
    return "\n".join([*lines, ""]).encode()


def run_autograder(root: Path) -> None:
    """Grade `root/submission`, and write Gradescope's results file."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(root / "source" / "course", Path(folder, "course"))
        course = Course.find(Path(folder, "course"))
        if sandbox.obstacle():
            # The container is the sandbox. Another user keeps the tests and results out of reach.
            course.settings.unconfined = True
            course.settings.run_as = "nobody" if os.geteuid() == 0 else ""
        [name] = course.assignments()
        # In nbgrader's layout, nothing in the submission can be mistaken for another student.
        work = Path(folder, "submitted", "student", name)
        shutil.copytree(root / "submission", work, symlinks=True)
        outcome = grade(course, name, Path(folder, "submitted"), jobs=1)
    results = _results(outcome.assignment, outcome.rows[0])
    write_whole(root / "results" / "results.json", json.dumps(results, indent=1))


def _results(assignment: Assignment, row: Row) -> dict:
    if row.score is None:
        return {"score": 0, "output": f"Please hand in your notebook again. It was {row.note}."}
    tests: list[dict] = []
    for entry in row.record.entries:
        if entry.kind == "test":
            score, points = entry.score or 0, assignment.points[entry.notebook, entry.cell]
            tests.append(
                {
                    "name": f"{entry.part}: {entry.title}",
                    "number": str(len(tests) + 1),
                    "score": score,
                    "max_score": points,
                    "status": "passed" if score >= points else "failed",
                    "output": entry.public,
                    "output_format": "text",
                    "visibility": "after_published",  # Or resubmitting would probe hidden tests.
                }
            )
    remarks = [*row.record.attention, *row.record.notes]
    summary = "\n".join(["Your notebook was received and graded.", *remarks])
    return {"output": summary, "output_format": "text", "tests": tests} | (
        {} if tests else {"score": 0}
    )


if __name__ == "__main__":
    run_autograder(Path(sys.argv[1]))
