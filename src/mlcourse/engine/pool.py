"""The engine as its users see it: give it notebooks, from any thread, and get their results."""

import os
import queue
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from multiprocessing.connection import Client, Connection
from pathlib import Path

from mlcourse.engine import sandbox
from mlcourse.engine.job import EngineFault, Job, Limits, Result, Step
from mlcourse.engine.visible import visible_paths
from mlcourse.errors import UsageError
from mlcourse.files import Files, write_tree
from mlcourse.settings import Grading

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


def require_sandbox(settings: Grading) -> None:
    if not settings.unconfined and (obstacle := sandbox.obstacle()):
        raise UsageError(
            f"Students' code cannot be confined here: {obstacle}. Grade on a machine that can, "
            "or pass --unconfined to run their code with all your own rights."
        )


class Engine:
    """Runs notebooks beside the `given` files. `private` paths stay unreadable in any case."""

    def __init__(
        self, settings: Grading, given: Files, modules: Iterable[str], private: Iterable[Path]
    ) -> None:
        require_sandbox(settings)
        self._folder = Path(tempfile.mkdtemp(prefix="mlcourse-")).resolve()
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

    def run(
        self, notebooks: list[list[Step]], functions: list[str], files: Files
    ) -> list[list[Result]]:
        """Return the result of each step, or raise `EngineFault`."""
        try:
            judge = self._free_judge()
            judge.send(Job(notebooks, functions, files, self._folder, self._limits))
            reply = judge.recv()
        except (OSError, EOFError, ValueError) as error:
            raise EngineFault(f"the grading process ended early ({error!r})") from None
        self._idle.put(judge)
        if isinstance(reply, EngineFault):
            raise reply
        return reply

    def _free_judge(self) -> Connection:
        with suppress(queue.Empty):
            return self._idle.get_nowait()
        judge = Client(self._address)
        judge.send_bytes(b"judge")
        return judge

    def close(self) -> None:
        self._host.communicate()
