"""A scratch course with a class of any size, and a stopwatch for commands."""

import os
import random
import shutil
import subprocess
import sysconfig
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from mlcourse.authoring.catalogue import open_catalogue
from mlcourse.authoring.examples import answered
from mlcourse.authoring.excerpts import whole_source
from mlcourse.course import Course
from mlcourse.notebooks import dumps

ENVIRONMENT = os.environ | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}


@dataclass
class Cost:
    seconds: float
    cpu: float  # Of the whole machine, so keep it otherwise idle.
    megabytes: float  # The peak over the command's processes, counting shared pages once.


def run(folder: Path, command: str, memory: bool = False) -> Cost:
    """Run the command, and return what it cost."""
    start, busy, peak = time.perf_counter(), _busy_seconds(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    running = subprocess.Popen(command.split(), cwd=folder, env=ENVIRONMENT, **quiet)
    while memory and running.poll() is None:
        try:
            family = psutil.Process().children(recursive=True)
            peak = max(peak, sum(process.memory_full_info().pss for process in family))
        except psutil.Error:
            continue
        with suppress(subprocess.TimeoutExpired):
            running.wait(2)
    if running.wait():
        raise RuntimeError(f"{command} failed in {folder}")
    return Cost(time.perf_counter() - start, _busy_seconds() - busy, peak / 2**20)


def _busy_seconds() -> float:
    times = psutil.cpu_times()
    return times.user + times.system


def new_course(folder: Path) -> Path:
    run(folder, "mlcourse init course")
    run(folder / "course", "mlcourse build")
    return folder / "course"


def clone(course: Path, name: str, setting: str = "") -> Path:
    copy = Path(shutil.copytree(course, course.with_name(name)))
    with (copy / "grader_config.py").open("a") as config:
        config.write(setting + "\n")
    return copy


def answer_sets(root: Path, name: str) -> dict[str, dict]:
    """Return the vectorised reference, the style with the most loops, and the known mistakes."""
    with open_catalogue(Course.find(root), name) as catalogue:
        tasks = catalogue.tasks
        solutions = {n: whole_source(catalogue.module, [n], tasks.keys() - {n}) for n in tasks}
        styles = {n: [style.source for style in tasks[n].styles] or [solutions[n]] for n in tasks}
        return {
            "vectorised": solutions,
            "loops": {n: max(styles[n], key=lambda source: source.count("for ")) for n in tasks},
            "mistakes": {n: [mistake.source for mistake in t.mistakes] for n, t in tasks.items()},
        }


def make_class(root: Path, name: str, size: int) -> list[bytes]:
    """Return notebooks, half with loops and half vectorised. Every third has a mistake."""
    sets, chance = answer_sets(root, name), random.Random(size)
    blank, notebooks = (root / "release" / name / f"{name}.ipynb").read_bytes(), []
    # Without a seed, the score under plain nbgrader would be a matter of luck.
    mistakes = [(n, s) for n, known in sets["mistakes"].items() for s in known if "rng()" not in s]
    for number in range(size):
        answers = dict(sets["loops" if number % 2 else "vectorised"])
        answers.update([chance.choice(mistakes)] if number % 3 == 2 else [])
        notebooks.append(dumps(answered(blank, answers)).encode())
    return notebooks
