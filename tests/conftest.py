import os
import shutil
import signal
import sys

import pytest
from filelock import FileLock

sys.modules.setdefault("rfc3987_syntax", None)  # As the command line does, to start faster.
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job would pass on none.

from support import Course, mlcourse  # noqa: E402


def new_course(folder):
    assert mlcourse(folder, "init", "course").exit_code == 0
    shutil.rmtree(folder / "course/release")
    return folder / "course"


@pytest.fixture(scope="session")
def small_original(tmp_path_factory):
    """A course whose only assignment is the one that `mlcourse new` writes."""
    course = Course(new_course(tmp_path_factory.mktemp("small")), "hw03")
    for folder in ("source", "solutions", "examples"):
        shutil.rmtree(course.root / folder)
    course.run("new", "hw03")
    return course


@pytest.fixture(scope="session")
def hw02_original(tmp_path_factory, worker_id):
    """The homework, which only the first of the workers to need it builds."""
    own = tmp_path_factory.getbasetemp()
    folder = (own if worker_id == "master" else own.parent) / "hw02"
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            course = Course(new_course(built := tmp_path_factory.mktemp("building")), "hw02")
            course.run("build", "hw02")
            built.rename(folder)
    return Course(folder / "course", "hw02")


@pytest.fixture
def small(small_original, tmp_path):
    return small_original.copy_to(tmp_path)


@pytest.fixture
def hw02(hw02_original, tmp_path):
    return hw02_original.copy_to(tmp_path)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    names = [os.environ.get("CHROMIUM", "chromium"), "chromium", "google-chrome"]
    path = next(filter(None, map(shutil.which, names)), None)
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-quic"])
