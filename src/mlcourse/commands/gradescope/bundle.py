"""Write the autograder zip: this package, one assignment and the limits, but no student data."""

import pickle
import re
import sys
from importlib import metadata
from pathlib import Path

import mlcourse
from mlcourse.assignment.fingerprint import cell_timeout
from mlcourse.assignment.template import Assignment
from mlcourse.authoring.build import build
from mlcourse.configuration import CONFIG_FILE
from mlcourse.course import Course
from mlcourse.errors import UsageError
from mlcourse.files import CLUTTER, read_tree, write_whole, zipped
from mlcourse.grading.pipeline import open_session

LOCAL_SETTINGS = {"deadlines", "readable", "unconfined", "run_as"}  # Deadlines name students.
NOT_FOR_GRADING = {"jupyterlab", "nbval", "cosmic-ray"}
OWN_MEGABYTES = 450  # The grader's processes with the scientific libraries, and a margin.
# On half a CPU, a second of computing takes two. The rest is for starting, and for the self-test.
SHARE_OF_TIME = 1 / 3
LAST_SECONDS = 30  # For writing a result, if all else is too slow.


def write_autograder(course: Course, name: str, target: Path, minutes: int, megabytes: int) -> None:
    """`minutes` and `megabytes` are the autograder's limits on Gradescope. Ours act before them."""
    if megabytes <= OWN_MEGABYTES + 64:
        raise UsageError(f"{megabytes} MB is too little. Choose a container with 768 MB or more.")
    build(course, name)
    with open_session(course, name) as session:
        assignment = session.assignment
    here = Path(__file__).parent
    package = read_tree(Path(mlcourse.__file__).parent, [*CLUTTER, "bundled"])
    files = {script: (here / script).read_bytes() for script in ("setup.sh", "run_autograder")}
    files |= {
        "python-version": f"{sys.version_info.major}.{sys.version_info.minor}\n".encode(),
        "seconds": f"{60 * minutes - LAST_SECONDS}\n".encode(),
        "requirements.txt": _requirements(assignment),
        "assignment.pickle": pickle.dumps(assignment),
        CONFIG_FILE: _config(course, 60 * minutes * SHARE_OF_TIME, megabytes - OWN_MEGABYTES),
    }
    write_whole(target, zipped(files | {f"mlcourse/{n}": data for n, data in package.items()}))


def _requirements(assignment: Assignment) -> bytes:
    """Pin what we depend on, and what the assignment imports, to the versions installed here."""
    needed = [r for r in metadata.requires("mlcourse") or [] if ";" not in r]
    names = {re.split(r"[^\w-]", requirement)[0] for requirement in needed} - NOT_FOR_GRADING
    providers = metadata.packages_distributions()
    imported = {module.partition(".")[0] for module in assignment.modules} - {"mlcourse"}
    names |= {providers[module][0] for module in imported & providers.keys()}
    pins = sorted(f"{package}=={metadata.version(package)}" for package in names)
    return "\n".join([*pins, "py-landlock", "pyseccomp", ""]).encode()


def _config(course: Course, seconds: float, megabytes: int) -> bytes:
    settings = course.settings.trait_values(config=True)
    settings["total_seconds"] = min(settings["total_seconds"], seconds)
    settings["seconds"] = min(settings["seconds"], seconds / 4)  # One hang must not use it all.
    settings["memory_mb"] = min(settings["memory_mb"], megabytes)
    values = {f"Grading.{key}": settings[key] for key in sorted(settings.keys() - LOCAL_SETTINGS)}
    values["Execute.timeout"] = int(min(cell_timeout(course) or seconds, seconds / 4))
    for key in ("ignore", "include", "max_file_size"):
        values[f"CourseDirectory.{key}"] = getattr(course.directory, key)
    lines = ["c = get_config()", *(f"c.{key} = {value!r}" for key, value in values.items())]
    return "\n".join([*lines, ""]).encode()
