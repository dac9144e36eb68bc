"""Start a new assignment from the starter."""

import re
from pathlib import Path

from mlcourse.course import Course
from mlcourse.errors import UsageError
from mlcourse.files import read_tree, write_tree

STARTER = Path(__file__).parent / "starter"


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
