"""Keep a student's notebook calm: Run All goes on past unfinished work, and figures wait for it.

A cell that fails keeps its error output, which is what nbgrader and nbval go by. Only the kernel's
reply, which makes a front end drop the cells that are queued, reports success.
"""

import os
import re
import sys
import traceback
from collections.abc import Mapping
from pathlib import Path
from types import TracebackType
from typing import Any

from .calling import describe, own_steps
from .interrupts import Interrupted, interrupted
from .layout import message
from .progress import Stage, progress_of
from .report import CheckFailed, NotAttempted
from .specs import Form, Handout, TaskSpec
from .unanswered import defines
from .versions import Release, stamp


def calm_notebook(tasks: Mapping[str, TaskSpec], handout: Handout, release: Release) -> None:
    """Take charge of errors in the kernel that this runs in, unless it runs for nbgrader."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if hasattr(shell, "kernel") and "NBGRADER_EXECUTION" not in os.environ:
        Calm(shell, tasks, handout, release).install()


class Calm:
    def __init__(
        self, shell: Any, tasks: Mapping[str, TaskSpec], handout: Handout, release: Release
    ) -> None:
        self.shell, self.tasks, self.handout, self.release = shell, tasks, handout, release
        self.cell = ""  # The text of the one that is running.
        self.goes_on = False
        self.waiting: dict[str, str] = {}  # The answer that each of our failed cells waits for.

    def install(self) -> None:
        self.shell.events.register("pre_run_cell", self._before)
        self.shell.events.register("post_run_cell", self._after)
        self.shell.set_custom_exc((Exception, KeyboardInterrupt), self._show)

    def _before(self, info: Any) -> None:
        self.cell, self.goes_on = info.raw_cell, False
        self.waiting.pop(self.cell, None)

    def _after(self, result: Any) -> None:
        error = result and (result.error_before_exec or result.error_in_exec)
        in_answer = any(
            defines(self.cell, name) or (task.form is Form.VARIABLE and name in self.cell)
            for name, task in self.tasks.items()
        )
        if isinstance(error, Exception) and (self.goes_on or in_answer):
            result.error_before_exec = result.error_in_exec = None

    def _show(
        self, shell: Any, kind: type, error: BaseException, steps: TracebackType, tb_offset: Any
    ) -> None:
        shorter = self._in_short(error)
        if shorter and (pyplot := sys.modules.get("matplotlib.pyplot")):
            pyplot.close("all")  # Or the empty axes would be shown.
        ours = isinstance(shorter or error, CheckFailed)
        self.goes_on = ours or bool(self._answers_in(error))
        shown = (type(shorter), shorter, steps) if shorter else (kind, error, steps)
        shell.showtraceback(shown, tb_offset=tb_offset)

    def _in_short(self, error: BaseException) -> BaseException | None:
        """Return what to show in place of the error, or None if its traceback is of use."""
        if isinstance(error, CheckFailed | Interrupted | SyntaxError):
            return None
        is_ours = stamp(self.cell.encode()) in self.handout.cells
        if isinstance(error, KeyboardInterrupt):
            return interrupted("Interrupted", "", error, self.shell.user_ns) if is_ours else None
        if lacking := self._lacking(error):
            return CheckFailed(message(lacking, [("Next", self.release.advice())]))
        if letter := self._bare_letter(error):
            return CheckFailed(f'Put your answer in quotes: "{letter}".')
        if is_ours:
            return self._waiting_figure(error)
        return self._stub(error) if type(error) is NotImplementedError else None

    def _stub(self, error: BaseException) -> CheckFailed | None:
        """Return one line if the error is the `raise` of a stub."""
        for name in self._answers_in(error):
            if progress_of(self.tasks[name], self.shell.user_ns).stage is Stage.NOT_STARTED:
                return NotAttempted(f"{name} is not attempted yet.")
        steps = own_steps(error, self.shell.user_ns)
        if len(steps) != 1 or steps[0].tb_next:
            return None
        if any(defines(self.cell, name) for name in self.tasks):
            return CheckFailed("Delete the line `raise NotImplementedError()`, and run this again.")
        return NotAttempted("This answer is not attempted yet.")

    def _waiting_figure(self, error: BaseException) -> CheckFailed | None:
        for name in dict.fromkeys([*self._answers_in(error), *self._answers_used(error)]):
            progress = progress_of(self.tasks[name], self.shell.user_ns)
            if progress.stage in (Stage.NOT_STARTED, Stage.FAILS):
                self.waiting[self.cell] = name
                if progress.stage is Stage.NOT_STARTED:
                    return NotAttempted(f"This cell waits for {name} ({progress.remark}).")
                return CheckFailed(f"This cell waits for {name}, which fails its checks above.")
        for name in self._answers_in(error)[:1]:
            raised = describe(error, self.shell.user_ns)
            rows = [("Got", raised.text), ("Your code", "\n".join(raised.lines))]
            return CheckFailed(message(f"{name} passes its checks, but fails in this cell", rows))
        return None

    def _answers_in(self, error: BaseException) -> list[str]:
        """Return the answers that were running, the innermost first."""
        running = []
        for step in reversed(own_steps(error, self.shell.user_ns)):
            frame = step.tb_frame
            running += [frame.f_code.co_name, type(frame.f_locals.get("self")).__name__]
        return [name for name in running if name in self.tasks]

    def _answers_used(self, error: BaseException) -> list[str]:
        """Return the answers that the cell names, or the given code that it ran, or waits for."""
        words = re.findall(r"\w+", self.cell)
        for frame, _ in traceback.walk_tb(error.__traceback__):
            if Path(frame.f_code.co_filename).parent == self.release.folder:
                words += [*frame.f_code.co_varnames, *frame.f_code.co_names]
        if isinstance(error, NameError) and error.name:
            sets = re.compile(rf"^[^#\n=]*\b{error.name}\b[^#\n=]*=", re.MULTILINE)
            words += [name for cell, name in self.waiting.items() if sets.search(cell)]
        return [word for word in words if word in self.tasks]

    def _bare_letter(self, error: BaseException) -> str:
        """Return the option that was chosen, if Python took it for the name of a variable."""
        name = str(error.name) if isinstance(error, NameError) else ""
        starts = "|".join([r"self_check\(.*,", *(f"{task} *=" for task in self.tasks)])
        chosen = re.search(rf"^(?:{starts}) *{name}\)? *$", self.cell, re.MULTILINE)
        return name if len(name) == 1 and name in "abcdefgh" and chosen else ""

    def _lacking(self, error: BaseException) -> str:
        """Return a title if one of our modules lacks what the notebook asks of it."""
        file = error.path if isinstance(error, ImportError) else None
        if isinstance(error, AttributeError) and isinstance(error.obj, type(sys)):
            file = vars(error.obj).get("__file__")
        if isinstance(error, ModuleNotFoundError):
            is_ours = str(error.name).startswith(f"{self.release.name}_")
        else:
            name = Path(file or "").name
            is_ours = name in self.handout.files and Path(file or "").parent == self.release.folder
        return str(error).partition(" (")[0] if is_ours else ""
