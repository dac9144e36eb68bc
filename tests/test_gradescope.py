"""The autograder zip, in a local copy of Gradescope's folder layout."""

import json
import os
import subprocess
import sys
import zipfile

import pytest
from support import PARTLY_RIGHT, RIGHT, as_bytes

from mlcourse.files import write_tree


def unpacked(course, root, *options):
    course.run("gradescope", "hw03", *options)
    with zipfile.ZipFile(course.root / "gradescope/hw03.zip") as archive:
        scripts = (archive.getinfo(name) for name in ("setup.sh", "run_autograder"))
        assert all(script.external_attr >> 16 & 0o111 for script in scripts)
        archive.extractall(root / "source")
    return root


def run(root, script, **environment):
    environment = os.environ | {"AUTOGRADER_ROOT": str(root)} | environment
    subprocess.run(["bash", root / "source" / script], env=environment, check=True)


def results(root, notebook):
    (root / "venv").symlink_to(sys.prefix)  # What setup.sh would install.
    write_tree(root / "submission", {"mine.ipynb": as_bytes(notebook)})
    run(root, "run_autograder")
    return json.loads((root / "results/results.json").read_text())


def test_each_test_cell_is_one_of_gradescopes_tests(small, tmp_path):
    tests = results(unpacked(small, tmp_path / "root"), small.notebook(PARTLY_RIGHT))["tests"]

    assert [(t["score"], t["max_score"], t["status"]) for t in tests] == [
        (4, 4, "passed"),
        (0, 6, "failed"),
    ]
    assert "plain mean" in tests[1]["output"] and tests[1]["visibility"] == "after_published"


def test_our_limits_act_before_the_containers(small, tmp_path):
    root = unpacked(small, tmp_path / "root")
    outcome = results(root, small.notebook(f"{RIGHT} + 0 * len(bytearray(600 * 2**20))"))

    assert [test["score"] for test in outcome["tests"]] == [0, 0] and "too much memory" in outcome[
        "output"
    ]
    assert "c.Grading.total_seconds = 200.0" in (root / "source/nbgrader_config.py").read_text()


def test_a_run_that_is_too_slow_still_leaves_a_result(small, tmp_path):
    root = unpacked(small, tmp_path / "root")
    assert (root / "source/seconds").read_text() == "570\n"
    (root / "source/seconds").write_text("0.2")

    assert "tell your instructor" in results(root, small.notebook(RIGHT))["output"]


def test_setup_gets_the_instructors_python_where_the_image_has_another(small, tmp_path):
    root, version = unpacked(small, tmp_path / "root"), "{}.{}".format(*sys.version_info)
    pins = (root / "source/requirements.txt").read_text().splitlines()
    # One pinned library stands for them all, to keep this quick.
    (root / "source/requirements.txt").write_text(
        next(p for p in pins if p.startswith("matplotlib=="))
    )
    older = f'#!/bin/sh\n[ "$1" = -c ] && echo 3.10 || exec {sys.executable} "$@"\n'
    write_tree(tmp_path / "bin", {"python3": older.encode()})
    (tmp_path / "bin/python3").chmod(0o755)
    download = [sys.executable, "-m", "pip", "download", "--retries=0", "--dest", tmp_path, "uv"]
    if subprocess.run(download, capture_output=True).returncode:
        pytest.skip("no package index can be reached")

    run(root, "setup.sh", PATH=f"{tmp_path / 'bin'}:{sys.base_prefix}/bin:{os.environ['PATH']}")

    settings = (root / "venv/pyvenv.cfg").read_text()
    assert "uv = " in settings and f"version_info = {version}" in settings
