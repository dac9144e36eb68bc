"""What a notebook calls: the student's five functions, and two for hidden regions."""

import difflib
import json
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from .calling import Namespace
from .evidence import Evidence
from .helpers import offer_helpers
from .kinds.base import Rules
from .kinds.choices import Choices, Options
from .known_mistakes import known_mistake
from .layout import WIDTH, message
from .notebook import calm_notebook
from .progress import Stage, progress_of
from .report import CheckerFault, CheckFailed
from .specs import CaseSpec, Form, Handout, PropertySpec, TaskSpec, read_case, read_task
from .trial import Attempt
from .unanswered import not_defined
from .verdict import explain, explain_hidden, first_failure, uses_forbidden
from .versions import Release

Failures = list[tuple[Evidence, CaseSpec]]


class Checks:
    """The checks of one assignment. They find the answers among the caller's variables."""

    def __init__(self, path: Path) -> None:
        stored = json.loads(content := path.read_bytes())
        handout = Handout(**stored["handout"])
        tasks = (replace(read_task(data), handout=handout) for data in stored["tasks"])
        self.tasks = {task.name: task for task in tasks}
        self.questions = {name: Options(**data) for name, data in stored["questions"].items()}
        self.stand_ins: dict[str, str] = {}
        self.release = Release(path, content, handout)
        for task in self.tasks.values():
            offer_helpers(task)
        calm_notebook(self.tasks, handout, self.release)

    def check(self, name: str, only: str | None = None) -> None:
        """Check one of your answers: all its properties, or only the one named."""
        namespace, task = sys._getframe(1).f_globals, self._task(name)
        for prop in [self._property(task, only)] if only else task.graded:
            with self._errors_are_ours():
                if failures := self._judge(task, prop, prop.cases, namespace):
                    raise self._explain(failures, prop)
            print(_passed(task, prop))

    def self_check(self, name: str, answer: object = None) -> None:
        """Say whether your answer to an ungraded question is right, and why."""
        options = self.questions[self._spelled(name, self.questions)]
        picked = options.picked(answer)
        difference = Choices().compare(options, answer, Rules())
        if picked is None:
            text = f"Put your answer in the call: {options.prompt}. It carries no points."
        elif difference and difference.cause:
            text = f"Not yet. {difference.cause.advice}"
        else:
            text = " ".join(["Right.", *(f"({each}) {options.reasons[each]}" for each in picked)])
        print(textwrap.fill(text, WIDTH))

    def hint(self, name: str, n: int = 1) -> None:
        """Print hint number n for a function. Each says more than the one before."""
        hints = self._task(getattr(name, "__name__", name)).hints
        if not hints:
            print("This one has no hints.")
        elif n not in range(1, len(hints) + 1):
            print(f"The hints are numbered from 1 to {len(hints)}.")
        else:
            print(textwrap.fill(f"Hint {n} of {len(hints)}: {hints[int(n) - 1]}", WIDTH))

    def progress(self) -> None:
        """Print where you stand on every problem."""
        namespace, stages = sys._getframe(1).f_globals, []
        width = max(map(len, self.tasks), default=0)
        for name, task in self.tasks.items():
            with self._errors_are_ours():
                progress = progress_of(task, namespace)
            stages += [] if task.withhold else [progress.stage]
            print(f"{progress.mark} {name:{width}}  {progress.remark}")
        functions = all(task.form is Form.FUNCTION for task in self.tasks.values())
        done = f"{stages.count(Stage.PASSES)} of {len(stages)}"
        print(f"\n{done} {'functions' if functions else 'answers'} pass all their visible checks.")

    def show_setup(self, name: str) -> None:
        """Print the code that runs before a function's cases, so that you can try them yourself."""
        print(self._task(name).setup.strip())

    def stand_in(self, name: str, source: str) -> None:
        """Offer a right version of a function to the answers that build on it."""
        self.stand_ins[name] = source

    def check_hidden(self, name: str, only: str, cases: list[dict]) -> None:
        """Check a property on the cases that the instructor's notebook passes in."""
        namespace, task = sys._getframe(1).f_globals, self._task(name)
        prop = self._property(task, only)
        with self._errors_are_ours():
            if failures := self._judge(task, prop, list(map(read_case, cases)), namespace):
                raise explain_hidden(failures[0][0], prop, failures[0][1])

    def _task(self, name: str) -> TaskSpec:
        return self.tasks[self._spelled(name, self.tasks)]

    def _property(self, task: TaskSpec, name: str) -> PropertySpec:
        by_name = {prop.name: prop for prop in task.properties}
        return by_name[self._spelled(name, by_name)]

    def _spelled(self, name: str, names: Iterable[str]) -> str:
        if name not in (known := list(names)):
            choices = difflib.get_close_matches(str(name), known, n=1) or known
            rows = [("Here is", "\n".join(map(repr, choices))), ("Next", self.release.advice())]
            raise CheckerFault(message(f"The files here know no {name!r}", rows))
        return name

    @contextmanager
    def _errors_are_ours(self) -> Iterator[None]:
        """Report an error outside the student's code as ours."""
        try:
            yield
        except CheckFailed as failure:
            raise failure from None
        except Exception as error:
            title, advice = "The files here do not belong together.", self.release.mismatch()
            if not advice:
                title = "The checker failed. This is not your answer."
                advice = "Keep the files that came with the notebook beside it, and restart the "
                advice += "kernel. If this remains, tell your instructor."
            raise CheckerFault(
                message(title, [("Error", repr(error)), ("Next", advice)])
            ) from error

    def _judge(
        self, task: TaskSpec, prop: PropertySpec, cases: Sequence[CaseSpec], namespace: Namespace
    ) -> Failures:
        """Return the failure with stand-ins and without, unless the answer passes either way."""
        attempt = Attempt(task, namespace)
        if not attempt.is_defined:
            raise not_defined(task, namespace)
        if used := attempt.forbidden():
            raise uses_forbidden(task, prop, used)
        lent = {name: self.stand_ins[name] for name in task.builds_on if name in self.stand_ins}
        failures = []
        # The student's own helper gets a turn, as it may do more than the problem asked of it.
        for stand_ins in [lent, {}] if lent else [{}]:
            evidence = Evidence(Attempt(task, namespace, stand_ins))
            if not (case := first_failure(evidence, prop, cases)):
                return []
            failures.append((evidence, case))
        return failures

    def _explain(self, failures: Failures, prop: PropertySpec) -> CheckFailed:
        (evidence, case), (own, own_case) = failures[0], failures[-1]
        task, namespace = own.attempt.task, own.attempt.namespace
        if evidence is own:
            return explain(evidence, prop, case, self._broken(task, namespace))
        # The student's helper has the docstring and the asserts that a stand-in may lack.
        raised = own.trial(own_case).raised
        tells_more = raised and raised.kind != "Stopped" and not known_mistake(evidence, case)
        if tells_more and not self._broken(task, namespace):
            evidence, case = own, own_case
        return explain(evidence, prop, case, [])

    def _broken(self, task: TaskSpec, namespace: Namespace) -> list[str]:
        return [n for n in task.builds_on if not progress_of(self.tasks[n], namespace).passes]


def _passed(task: TaskSpec, prop: PropertySpec) -> str:
    if task.withhold:
        return f"· {task.name}: answered. You learn whether it is right after grading."
    count = len(prop.cases)
    notes = [] if task.form is Form.VARIABLE else [f"{count} case{'s' * (count != 1)}"]
    notes += [f"without {', '.join(task.forbid)}"] if task.forbid else []
    return f"✓ {task.name}: {prop.name}" + (f" ({'; '.join(notes)})" if notes else "")
