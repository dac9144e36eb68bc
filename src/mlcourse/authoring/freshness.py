"""Tell quickly whether an assignment has been edited since it was last built.

The first line of the checks file is a checksum of all that `build` read and wrote. It serves only
to notice edits: nothing is ever taken over from that file into a release.
"""

import hashlib
import json

from mlcourse.course import Course
from mlcourse.files import Files, digest, read_tree

# In format 1, each task has a checksum of its own, which ends in that of the module that wrote it.
FORMAT_1_RECORDER = "2eec2732bff7ce380b7eff1783332901eb8de9b4b03461b9a82763fb9d6bbc28"


def checks_file(name: str) -> str:
    return f"{name}_checks.json"


def generated_files(name: str) -> list[str]:
    """Return the names of the files that `build` writes beside the notebook."""
    return ["checker.pyz", f"{name}_checks.py", checks_file(name), "README.md"]


def authored_files(name: str, source: Files) -> Files:
    """Return the author's own modules and data, which lie beside the notebooks."""
    generated = generated_files(name)
    return {n: c for n, c in source.items() if n not in generated and not n.endswith(".ipynb")}


def needs_build(course: Course, name: str) -> bool:
    """Return whether the solutions, the tasks or the files beside the notebook have changed."""
    if not (course.solutions(name).exists() or (course.source(name) / checks_file(name)).exists()):
        return False  # An ordinary nbgrader assignment.
    source = read_tree(course.source(name))
    if checks_file(name) not in source:
        return any(course.tasks(name).glob("*.py"))
    if not course.solutions(name).is_file():
        return True
    first_line, _, rest = source[checks_file(name)].partition(b"\n")
    if first_line == b"{":
        return _changed_since_format_1(course, name, source)
    return first_line != checksum_line(course, name, source | {checks_file(name): rest})


def checksum_line(course: Course, name: str, source: Files) -> bytes:
    """Return the first line of the checks file. In `source`, that file holds the other lines."""
    beside = {file: content for file, content in source.items() if not file.endswith(".ipynb")}
    checksum = digest(course.solutions(name).read_bytes(), read_tree(course.tasks(name)), beside)
    return f'{{"built_from":"{checksum}",'.encode()


def _changed_since_format_1(course: Course, name: str, source: Files) -> bool:
    release, generated = read_tree(course.release(name)), generated_files(name)
    if any(file not in source or source[file] != release.get(file) for file in generated):
        return True
    try:
        tasks = json.loads(source[checks_file(name)])
        origins = {task: (spec["origin"], spec["builds_on"]) for task, spec in tasks.items()}
    except ValueError, KeyError, TypeError:
        return True
    module, task_files = course.solutions(name).read_text("utf-8"), read_tree(course.tasks(name))
    own = authored_files(name, source)
    for task, (origin, builds_on) in origins.items():
        others = {f"{other}.py" for other in tasks.keys() - {task, *builds_on}}
        inputs = {file: content for file, content in task_files.items() if file not in others}
        if origin != _format_1_checksum(inputs, module, own):
            return True
    return False


def _format_1_checksum(inputs: Files, module: str, own: Files) -> str:
    def listed(files: Files) -> list[tuple[str, str]]:
        return sorted((file, digest(content)) for file, content in files.items())

    parts = [ascii(part).encode() for part in (listed(inputs), module, listed(own))]
    hashes = b"".join(hashlib.sha256(part).digest() for part in parts)
    return hashlib.sha256(hashes + bytes.fromhex(FORMAT_1_RECORDER)).hexdigest()[:16]
