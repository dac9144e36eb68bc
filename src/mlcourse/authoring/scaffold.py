"""Lay out a new course, or a new assignment in one."""

import re
from pathlib import Path

import mlcourse
from mlcourse.authoring.examples import example_class
from mlcourse.authoring.freshness import generated_files
from mlcourse.configuration import CONFIG_FILE
from mlcourse.course import Course
from mlcourse.errors import UsageError
from mlcourse.files import read_tree, write_tree

FOLDERS = ("source", "solutions", "release", "examples")
FILES = ("grader_config.py", CONFIG_FILE, "autograded/README.md", ".gitignore")
STARTER = Path(__file__).parent / "starter"


def init_course(target: Path) -> None:
    """Copy the course from the checkout that we run from, or else from the installed package."""
    if target.exists() and (target.is_file() or any(p.name[0] != "." for p in target.iterdir())):
        raise UsageError(f"{target} exists and is not an empty folder. Choose another name.")
    package = Path(mlcourse.__file__).parent
    checkout = package.parent.parent
    home = package / "bundled" if (package / "bundled").is_dir() else checkout
    files = {name: (home / name).read_bytes() for name in FILES if not (target / name).exists()}
    for folder in FOLDERS:
        files |= {f"{folder}/{name}": content for name, content in read_tree(home / folder).items()}
    write_tree(target, files)
    course = Course.find(target)
    for name in course.assignments():  # Git holds the generated files only in the release.
        release = read_tree(course.release(name))
        write_tree(
            course.source(name), {n: release[n] for n in generated_files(name) if n in release}
        )
        write_tree(course.examples(name), example_class(course, name, release))


def new_assignment(course: Course, name: str) -> list[Path]:
    """Write a small working assignment, and return the places to edit."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
        raise UsageError(
            f"'{name}' cannot name an assignment, as it also names Python modules. "
            "Use letters, digits and _, starting with a letter, as in hw03."
        )
    places = [course.source(name), course.solutions(name), course.tasks(name)]
    for place in places:
        if place.exists():
            raise UsageError(f"{place} exists already. Choose another name.")
    files = {n: c.replace(b"starter", name.encode()) for n, c in read_tree(STARTER).items()}
    write_tree(places[0], {f"{name}.ipynb": files["starter.ipynb"]})
    write_tree(places[1].parent, {places[1].name: files["solutions.py"]})
    write_tree(places[2], {"weighted_mean.py": files["weighted_mean.py"]})
    if (ignored := course.root / ".gitignore").is_file():
        with ignored.open("a", encoding="utf-8") as file:
            file.write(f"\n/{course.source(name).relative_to(course.root).as_posix()}/README.md\n")
    return places
