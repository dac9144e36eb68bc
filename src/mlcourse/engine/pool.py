"""The engine as its users see it: give it notebooks, from any thread, and get their results."""

import queue
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import fields
from multiprocessing.connection import Connection
from pathlib import Path

from mlcourse.engine.connect import Service, connect
from mlcourse.engine.job import EngineFault, Method, Program, Result
from mlcourse.engine.launch import take_host
from mlcourse.engine.orders import Job, Limits, Setup
from mlcourse.engine.preloading import for_checker
from mlcourse.errors import UsageError
from mlcourse.files import Files, write_tree
from mlcourse.sandbox import probe, require_sandbox
from mlcourse.sandbox.rules import Confinement, Way
from mlcourse.sandbox.visible import view_without
from mlcourse.settings import Grading


class Engine:
    """Runs notebooks beside the `given` files. `private` paths stay unreadable in any case.

    Of the `modules`, those that turn out to be needed are imported once, for all students.
    Raises `UsageError` if the sandbox is missing, or fails its probe.
    """

    def __init__(
        self,
        settings: Grading,
        given: Files,
        modules: Iterable[str],
        private: Iterable[Path],
        executable: Collection[str] = (),
    ) -> None:
        way, private, modules = require_sandbox(settings), list(private), list(modules)
        self._host = take_host(modules)
        folder = self._host.folder
        self._idle: queue.SimpleQueue[Connection] = queue.SimpleQueue()
        for copy in ("given", "judge"):
            (folder / copy).mkdir()
            write_tree(folder / copy, given)
        if settings.run_as:
            folder.chmod(0o711)
        limits = Limits(*(getattr(settings, field.name) for field in fields(Limits)))
        view = view_without([*private, folder], settings.readable)
        # The limit on CPU time acts only if the watchdog has been killed.
        cpu_seconds = 2 * int(limits.total_seconds) + 2
        rules = Confinement(
            way, view, settings.run_as, limits.memory_mb, limits.disk_mb, cpu_seconds
        )
        programs = [name for name in executable if name in given]
        self._setup = Setup(folder, limits, rules, programs, modules, settings.run_figures)
        self._host.begin(rules)
        if way is not Way.UNCONFINED and (flaw := self._probe(private)):
            self.close()
            raise UsageError(
                f"The sandbox ({way.value}) failed its self-test: {flaw}. No student's code was "
                "run. Grade on another machine, or see docs/sandbox.md."
            )

    def _probe(self, private: list[Path]) -> str:
        """Return what is wrong with the sandbox, or "" if it holds."""
        folder, rules = self._setup.folder, self._setup.rules
        (folder / "probe").mkdir()
        try:
            with (
                probe.targets(rules, private, folder) as targets,
                connect(folder, Service.PROBE) as connection,
            ):
                connection.send((rules, folder / "probe", targets))
                return connection.recv()
        except (OSError, EOFError) as error:
            return f"it ended early ({error!r})"

    def run(self, programs: Sequence[Program], files: Files) -> list[dict[int, Result]]:
        """Return each notebook's results by the position of the cell, or raise `EngineFault`."""
        from mlcourse.engine.steps import script_for  # It needs nbgrader, which is slow to load.

        job = Job([script_for(program) for program in programs], files, self._setup)
        try:
            judge = self._free_judge(any(p.method is Method.CHECKER for p in programs))
            judge.send(job)
            reply = judge.recv()
        except (OSError, EOFError, ValueError) as error:
            raise EngineFault(f"the grading process ended early ({error!r})") from None
        self._idle.put(judge)
        if isinstance(reply, EngineFault):
            raise reply
        return reply

    def _free_judge(self, runs_checker: bool) -> Connection:
        with suppress(queue.Empty):
            return self._idle.get_nowait()
        modules = for_checker(self._setup.modules) if runs_checker else []
        return connect(self._setup.folder, Service.JUDGE, modules)

    def close(self) -> None:
        self._host.close()
