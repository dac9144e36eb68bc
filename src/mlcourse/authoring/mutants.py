"""Make small changes to the reference solutions, and find those that no visible case notices."""

import ast
import multiprocessing
import os
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass

import psutil
from cosmic_ray.ast import ast_nodes
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names
from parso import parse
from threadpoolctl import threadpool_limits

from mlcourse.authoring.catalogue import Catalogue, open_catalogue
from mlcourse.authoring.prepare import prepared_source
from mlcourse.authoring.running import repeatable
from mlcourse.authoring.tasks import Answer
from mlcourse.authoring.verify_tasks import first_fault, read_specs
from mlcourse.checker.specs import TaskSpec
from mlcourse.course import Course
from mlcourse.errors import UsageError

# A mutant that needs this much more than the solution counts as killed, as grading would stop it.
SLOWER, SPARE_SECONDS, SPARE_BYTES = 10, 1.0, 2**30


@dataclass(frozen=True)
class Mutant:
    line: int  # In the solutions module.
    new: str  # What that line has become.


@dataclass(frozen=True)
class MutationScore:
    task: str
    total: int
    survivors: list[Mutant]


def mutation_scores(course: Course, name: str) -> Iterator[MutationScore]:
    """Yield, for each task with a visible verdict, the mutants that pass its visible cases."""
    if not course.solutions(name).is_file():
        return
    if "fork" not in multiprocessing.get_all_start_methods():
        raise UsageError("--mutants needs a system that can fork. Run it on Linux, macOS or WSL.")
    specs = read_specs(name, prepared_source(course, name))
    with open_catalogue(course, name) as catalogue:
        fates = {task: _fates(catalogue, spec) for task, spec in specs.items() if not spec.withhold}
    # A helper that several solutions share needs only one of them to notice a change.
    killed = {mutant for found in fates.values() for mutant, survives in found if not survives}
    for task, found in fates.items():
        survivors = [mutant for mutant, _ in found if mutant not in killed]
        yield MutationScore(task, len(found), sorted(survivors, key=lambda mutant: mutant.line))


def _fates(catalogue: Catalogue, spec: TaskSpec) -> list[tuple[Mutant, bool]]:
    """Return each mutant of a task's solution, and whether it passes the task's visible cases."""
    solution = catalogue.solution(catalogue.tasks[spec.name])
    start = time.process_time()
    first_fault(catalogue.attempt(spec, solution))
    seconds = SPARE_SECONDS + SLOWER * (time.process_time() - start)
    # A fork lacks the threads that OpenMP has started here, and would wait for them for ever.
    with threadpool_limits(1):
        return [
            (
                _described(catalogue.module, solution.source, source),
                _survives(catalogue, spec, source, seconds),
            )
            for source in _mutated(solution.source)
        ]


def _mutated(source: str) -> Iterator[str]:
    """Yield what each of cosmic-ray's operators makes of the source, where it changes the code."""
    seen = {_essence(source), None}
    for name in operator_names():
        if (kind := get_operator(name)).arguments():
            continue
        places = sum(len(list(kind().mutation_positions(n))) for n in ast_nodes(parse(source)))
        for place in range(places):
            mutant = mutate_code(source, kind(), place)
            if mutant and (essence := _essence(mutant)) not in seen:
                seen.add(essence)
                yield mutant


def _essence(source: str) -> str | None:
    """Return the code without its annotations, or None if it is no Python."""
    try:
        tree = ast.parse(source)
    except SyntaxError:
        return None
    for node in ast.walk(tree):
        for field in {"annotation", "returns"} & set(node._fields):
            setattr(node, field, None)
    return ast.dump(tree)


def _survives(catalogue: Catalogue, spec: TaskSpec, source: str, seconds: float) -> bool:
    """Run a mutant in a process of its own, since it may never end or may fill the memory."""

    def run() -> None:
        try:
            sys.stdout = sys.stderr = None
            with repeatable():
                fault = first_fault(catalogue.attempt(spec, Answer("a mutant", source)))
            os._exit(1 if fault else 0)
        finally:
            os._exit(1)

    child = multiprocessing.get_context("fork").Process(target=run)
    most_bytes = psutil.Process().memory_info().rss + SPARE_BYTES
    child.start()
    process = psutil.Process(child.pid)
    try:
        while child.is_alive():
            if sum(process.cpu_times()[:2]) > seconds or process.memory_info().rss > most_bytes:
                break
            child.join(0.02)
    except psutil.NoSuchProcess:
        child.join()
    finally:
        child.kill()
        child.join()
    return child.exitcode == 0


def _described(module: str, source: str, mutant: str) -> Mutant:
    before, after = source.split("\n"), mutant.split("\n")
    at = next(n for n, pair in enumerate(zip(before, after, strict=False)) if pair[0] != pair[1])
    lines = module.split("\n")
    # A line may recur in the module. The one meant is that whose neighbours are the same too.
    places = [n for n, line in enumerate(lines) if line == before[at]]
    likeness = {
        n: len(set(lines[max(n - 3, 0) : n + 4]) & set(before[max(at - 3, 0) : at + 4]))
        for n in places
    }
    number = max(likeness, key=likeness.__getitem__, default=-1)
    return Mutant(number + 1, after[at].strip())
