"""Read the author's files, and name what is wrong in them."""

import pkgutil
import re
import runpy
import traceback
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mlcourse.authoring.excerpts import edited_source
from mlcourse.authoring.running import repeatable, time_limit
from mlcourse.authoring.tasks import Answer, Case, Choice, Question, Task
from mlcourse.checker.forbidden import full_name
from mlcourse.checker.specs import Form
from mlcourse.errors import UsageError

if TYPE_CHECKING:
    from mlcourse.authoring.catalogue import Catalogue


def load_tasks(catalogue: Catalogue, path: Path) -> None:
    """Add each task and question that a file holds in a variable, alone or in a list."""
    values = [v if isinstance(v, list | tuple) else [v] for v in run_file(path).values()]
    declared = {id(v): v for items in values for v in items if isinstance(v, Task | Question)}
    if not declared and re.search(r"^(Task|Choice|Question)\(", path.read_text("utf-8"), re.M):
        raise UsageError(f"{path} does not keep its task. Write TASK = Task(...).")
    for item in declared.values():
        if item.name in catalogue.tasks or item.name in catalogue.questions:
            raise UsageError(f"{path}: there is a task for {item.name} already. Remove one.")
        if isinstance(item, Task):
            item.file, catalogue.tasks[item.name] = path, item
        else:
            catalogue.questions[item.name] = item


def check_task(catalogue: Catalogue, task: Task) -> None:
    if missing := {task.name, *task.builds_on} - catalogue.reference.keys():
        raise UsageError(
            f"solutions/{catalogue.assignment}.py does not define {min(missing)}. "
            "Add it there, or correct the name."
        )
    if missing := set(task.builds_on) - catalogue.tasks.keys():
        raise UsageError(f"{task.name} builds on {min(missing)}, which has no task. Write one.")
    is_variable = catalogue.form(task) is Form.VARIABLE
    for option in ("forbid", "plot", "in_place", "returns", "picture"):
        if is_variable and getattr(task, option):
            raise UsageError(
                f"`{option}` is for functions, and {task.name} is a variable. Remove it."
            )
    if not is_variable and (task.withhold or isinstance(task, Choice)):
        raise UsageError(f'A choice or a withheld answer is a variable. Write {task.name} = "a".')
    if not is_variable and task.properties[0].cases[:1] == [Case("its value", task.name)]:
        raise UsageError(f"{task.name} has no cases. Give it `cases=[Case(...)]`.")
    for name in task.forbid:
        _check_forbidden(name)


def _check_forbidden(name: str) -> None:
    if re.fullmatch(r"\.\w+", name):
        return
    owner, _, last = full_name(name).rpartition(".")
    try:
        pkgutil.resolve_name(full_name(name))
    except ImportError, AttributeError, ValueError:
        raise UsageError(
            f"There is no {name!r} to forbid. Name a function or a module in full, as in "
            '"np.cov" or "sklearn", or a method by its dot, as in ".std".'
        ) from None
    if owner and isinstance(pkgutil.resolve_name(owner), type):
        raise UsageError(f'{name} is a method. Forbid it as ".{last}".')


def complete_task(catalogue: Catalogue, task: Task) -> None:
    """Add the styles and mistakes that come from the reference solution."""
    solution = catalogue.solution(task)

    def completed(answer: Answer) -> Answer:
        source = answer.source
        if catalogue.form(task) is Form.VARIABLE:  # It was written as a function that returns it.
            source += f"\n\n{task.name} = {task.name}()"
        elif re.search(rf"^class {task.name}\(.*\b{task.name}\b", source, re.M):
            source = f"{solution.source}\n\n\n{source}"  # It inherits from the solution.
        return replace(answer, source=source)

    task.styles = [completed(style) for style in task.styles] or [solution]
    task.mistakes = [completed(mistake) for mistake in task.mistakes]
    for slip in task.slips_in_solution:
        source = edited_source(solution.source, catalogue.module, task.builds_on, slip.apply)
        task.mistakes.append(Answer(slip.name, source, slip.advice))
    if len({mistake.name for mistake in task.mistakes}) < len(task.mistakes):
        raise UsageError(f"Two mistakes of {task.name} have the same name. Rename one.")


def run_file(path: Path) -> dict[str, Any]:
    try:
        with repeatable(), time_limit(f"{path}"):
            return runpy.run_path(str(path))
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        if isinstance(error, SyntaxError):
            lines = lines or [error.lineno]
        place = f"{path}, line {lines[-1]}" if lines else str(path)
        if isinstance(error, UsageError):
            raise UsageError(f"{place}: {error}") from None
        cause = f"{type(error).__name__}: {error}".rstrip(".")
        raise UsageError(f"{place} cannot be run: {cause}. Correct that line.") from None
