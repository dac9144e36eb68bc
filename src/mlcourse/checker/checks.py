"""What a notebook calls: the student's four functions, and two for hidden regions."""

import difflib
import json
import sys
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .calling import Namespace
from .diagnose import Evidence
from .report import WIDTH, CheckerFault, CheckFailed, message
from .trial import Attempt, Spec
from .verdict import explain, explain_hidden, first_failure, not_defined


class Checks:
    """The checks of one assignment. They find the answers among the caller's variables."""

    def __init__(self, path: Path) -> None:
        self.tasks: dict[str, Spec] = json.loads(path.read_text(encoding="utf-8"))
        for task in self.tasks.values():
            task["module"] = path.stem
        self.stand_ins: dict[str, str] = {}

    def check(self, name: str, only: str | None = None) -> None:
        """Check one of your functions: all its properties, or only the one named."""
        namespace, task = sys._getframe(1).f_globals, self._task(name)
        for prop in [_property(task, only)] if only else _graded(task):
            with _owning_up():
                if failure := self._judge(task, prop, prop["cases"], namespace):
                    evidence, case = failure
                    broken = [] if evidence.attempt.stand_ins else self._broken(task, namespace)
                    raise explain(evidence, prop, case, broken)
            count = len(prop["cases"])
            print(f"✓ {name}: {prop['name']} ({count} case{'s' * (count != 1)})")

    def hint(self, name: str, n: int = 1) -> None:
        """Print hint number n for a function. Each says more than the one before."""
        hints = self._task(getattr(name, "__name__", name))["hints"]
        if n not in range(1, len(hints) + 1):
            print(f"The hints are numbered from 1 to {len(hints)}.")
        else:
            print(textwrap.fill(f"Hint {n} of {len(hints)}: {hints[int(n) - 1]}", WIDTH))

    def progress(self) -> None:
        """Print where you stand on every function."""
        namespace, width, done = sys._getframe(1).f_globals, max(map(len, self.tasks)), 0
        for name, task in self.tasks.items():
            with _owning_up():
                mark, state = self._standing(task, namespace)
            done += mark == "✓"
            print(f"{mark} {name:{width}}  {state}")
        print(f"\n{done} of {len(self.tasks)} functions pass all their visible checks.")

    def show_setup(self, name: str) -> None:
        """Print the code that runs before a function's cases, so that you can try them yourself."""
        print(self._task(name)["setup"].strip())

    def stand_in(self, name: str, source: str) -> None:
        """Offer a right version of a function to the answers that build on it."""
        self.stand_ins[name] = source

    def check_hidden(self, name: str, only: str, cases: list[Spec]) -> None:
        """Check a property on the cases that the instructor's notebook passes in."""
        namespace, task = sys._getframe(1).f_globals, self._task(name)
        prop = _property(task, only)
        cases = [{"parts": [], "only": [], "atol": 1e-12} | case for case in cases]
        with _owning_up():
            if failure := self._judge(task, prop, cases, namespace):
                raise explain_hidden(failure[0], prop, failure[1])

    def _task(self, name: str) -> Spec:
        return self.tasks[_spelled(name, self.tasks)]

    def _judge(
        self, task: Spec, prop: Spec, cases: list[Spec], namespace: Namespace
    ) -> tuple[Evidence, Spec] | None:
        """Return the failure, unless the answer passes with stand-ins or with its own helpers."""
        if not callable(namespace.get(task["name"])):
            raise not_defined(task["name"])
        lent = {name: self.stand_ins[name] for name in task["builds_on"] if name in self.stand_ins}
        failures = []
        # The student's own helper gets a turn, as it may do more than the problem asked of it.
        for stand_ins in [lent, {}] if lent else [{}]:
            evidence = Evidence(Attempt(task, namespace, stand_ins))
            if not (case := first_failure(evidence, prop, cases)):
                return None
            failures.append((evidence, case))
        return failures[0]

    def _broken(self, task: Spec, namespace: Namespace) -> list[str]:
        return [n for n in task["builds_on"] if self._standing(self.tasks[n], namespace)[0] != "✓"]

    def _standing(self, task: Spec, namespace: Namespace) -> tuple[str, str]:
        if not callable(namespace.get(task["name"])):
            return "·", "not attempted"
        evidence, props = Evidence(Attempt(task, namespace)), _graded(task)
        raised = evidence.trial(evidence.cases[0]).raised
        if raised and raised.kind == "NotImplementedError":
            waiting = raised.inside in task["builds_on"]
            return "·", f"waiting for {raised.inside}" if waiting else "not attempted"
        failing = [p["name"] for p in props if first_failure(evidence, p, p["cases"])]
        if not failing:
            return "✓", "passes"
        return "✗", f"{len(props) - len(failing)} of {len(props)} checks pass; next: {failing[0]}"


def _graded(task: Spec) -> list[Spec]:
    return [prop for prop in task["properties"] if not prop["practice"]]


def _property(task: Spec, name: str) -> Spec:
    by_name = {prop["name"]: prop for prop in task["properties"]}
    return by_name[_spelled(name, by_name)]


def _spelled(name: str, names: Iterable[str]) -> str:
    if name not in (known := list(names)):
        choices = difflib.get_close_matches(str(name), known, n=1) or known
        raise CheckerFault(f"There is no {name!r} here. Try {' or '.join(map(repr, choices))}.")
    return name


@contextmanager
def _owning_up() -> Iterator[None]:
    """Report an error outside the student's code as ours."""
    try:
        yield
    except CheckFailed as failure:
        raise failure from None
    except Exception as error:
        advice = "Keep the files that came with the notebook beside it, and restart the kernel. "
        rows = [("Error", repr(error)), ("Next", advice + "If this remains, tell your instructor.")]
        raise CheckerFault(message("The checker failed. This is not your answer.", rows)) from error
