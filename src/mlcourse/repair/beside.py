"""Work out which of a student's other files lie beside their notebook when it runs."""

import fnmatch
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from nbgrader.coursedir import CourseDirectory

from mlcourse.files import Files, is_ignored
from mlcourse.lms import SYSTEMS


def files_beside(
    notebooks: Iterable[str], files: Files, directory: CourseDirectory
) -> tuple[Files, list[str]]:
    """Return the files in the notebooks' folders that nbgrader would collect, and the others."""
    found: Files = {}
    for notebook in notebooks:
        folder = notebook.removesuffix(PurePosixPath(notebook).name)
        found |= {n.removeprefix(folder): files[n] for n in files if n.startswith(folder)}
    # A zip that was opened in search of the notebook is wanted as a zip.
    names = [n for n in found if found.keys().isdisjoint(map(str, PurePosixPath(n).parents))]
    collected = {n: found[n] for n in names if _is_collected(PurePosixPath(n), directory)}
    return collected, [name for name in names if name not in collected]


def with_original_names(files: Files, lms: str, attempts: Mapping[str, int]) -> Files:
    """Add the files that the LMS renamed under their own names, the latest upload of each."""
    found = dict(files)
    for name in sorted(files, key=lambda name: attempts.get(name, 0)) if lms else []:
        found[SYSTEMS[lms].original_filename(name)] = files[name]
    return found


def _is_collected(path: PurePosixPath, directory: CourseDirectory) -> bool:
    included = any(fnmatch.fnmatch(path.name, pattern) for pattern in directory.include or ["*"])
    return included and not is_ignored(str(path), directory.ignore)
