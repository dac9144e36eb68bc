"""The engine as its users see it: give it notebooks, from any thread, and get their results."""

import os
import queue
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from multiprocessing.connection import Client, Connection
from pathlib import Path

import psutil

from mlcourse.engine.job import EngineFault, Program, Result
from mlcourse.engine.orders import Job, Limits
from mlcourse.files import Files, write_tree
from mlcourse.sandbox import require_sandbox
from mlcourse.sandbox.visible import visible_paths
from mlcourse.settings import Grading

PREFIX = "mlcourse-engine-"
INHERITED = """
    PATH HOME LANG LC_ALL TZ LD_LIBRARY_PATH PYTHONPATH OPENBLAS_CORETYPE MPLCONFIGDIR
    MLCOURSE_START SYSTEMROOT USERPROFILE TEMP TMP
"""
FIXED = {
    "NBGRADER_EXECUTION": "autograde",
    "MPLBACKEND": "module://mlcourse.engine.figures",
    "PYTHONHASHSEED": "0",
    "PYTHONBREAKPOINT": "0",
    "PYTHONDONTWRITEBYTECODE": "1",
    "OMP_NUM_THREADS": "1",  # The cores are shared out among students instead.
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "NUMEXPR_NUM_THREADS": "1",
    "JOBLIB_MULTIPROCESSING": "0",
}


def _remove_abandoned_folders() -> None:
    """Remove what this user's engines left behind when they were killed."""
    for folder in Path(tempfile.gettempdir()).glob(f"{PREFIX}*-*"):
        owner = folder.name.removeprefix(PREFIX).partition("-")[0]
        with suppress(OSError):
            ours = folder.lstat().st_uid == os.getuid()
            if ours and owner.isdecimal() and not psutil.pid_exists(int(owner)):
                shutil.rmtree(folder)


class Engine:
    """Runs notebooks beside the `given` files. `private` paths stay unreadable in any case."""

    def __init__(
        self,
        settings: Grading,
        given: Files,
        modules: Iterable[str],
        private: Iterable[Path],
        executable: Collection[str] = (),
    ) -> None:
        require_sandbox(settings)
        _remove_abandoned_folders()
        self._run_figures = settings.run_figures
        self._executable = [name for name in executable if name in given]
        self._folder = Path(tempfile.mkdtemp(prefix=f"{PREFIX}{os.getpid()}-")).resolve()
        inherited = {name: os.environ[name] for name in INHERITED.split() if name in os.environ}
        self._host = subprocess.Popen(
            [sys.executable, "-P", "-m", "mlcourse.engine.host", self._folder, *modules],
            env=inherited | FIXED | {"IPYTHONDIR": str(self._folder)},
            cwd=self._folder.parent,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C reaches only us, and we end the host.
            text=True,
        )
        for copy in ("given", "judge"):
            (self._folder / copy).mkdir()
            write_tree(self._folder / copy, given)
        if settings.run_as:
            self._folder.chmod(0o711)
        readable, listable = visible_paths([*private, self._folder], settings.readable)
        shared = {k: getattr(settings, k) for k in Limits.__annotations__ if settings.has_trait(k)}
        shared.update(readable=readable, listable=listable)
        self._limits = Limits(**shared, confined=not settings.unconfined)
        self._idle: queue.SimpleQueue[Connection] = queue.SimpleQueue()
        assert self._host.stdout
        self._address = self._host.stdout.readline().strip()

    def run(self, programs: Sequence[Program], files: Files) -> list[dict[int, Result]]:
        """Return each notebook's results by the position of the cell, or raise `EngineFault`."""
        from mlcourse.engine.steps import plan

        plans = [plan(program, self._run_figures) for program in programs]
        notebooks = [list(steps.values()) for steps in plans]
        answers = [name for program in programs for name in program.answers]
        try:
            judge = self._free_judge()
            judge.send(Job(notebooks, answers, files, self._executable, self._folder, self._limits))
            reply = judge.recv()
        except (OSError, EOFError, ValueError) as error:
            raise EngineFault(f"the grading process ended early ({error!r})") from None
        self._idle.put(judge)
        if isinstance(reply, EngineFault):
            raise reply
        return [dict(zip(*pair, strict=True)) for pair in zip(plans, reply, strict=True)]

    def _free_judge(self) -> Connection:
        with suppress(queue.Empty):
            return self._idle.get_nowait()
        judge = Client(self._address)
        judge.send_bytes(b"judge")
        return judge

    def close(self) -> None:
        self._host.communicate()
