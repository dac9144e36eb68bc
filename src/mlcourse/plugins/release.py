"""Make `nbgrader generate_assignment` give the same release as `mlcourse build`."""

from pathlib import Path

from mlcourse.authoring.colab import SUFFIX, colab_editions
from mlcourse.course import Course
from mlcourse.files import CLUTTER, read_tree, write_tree


def add_colab_edition(assignment: str, student: str, notebooks: list[str]) -> None:
    release = Course.find(Path.cwd()).release(assignment)  # nbgrader works from the course's root.
    write_tree(release, colab_editions(read_tree(release, [*CLUTTER, f"*{SUFFIX}"])))
