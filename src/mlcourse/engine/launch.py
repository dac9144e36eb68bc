"""Start the host, in a temporary folder of its own. This module must stay quick to import."""

import os
import pickle
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from mlcourse.engine.preloading import foreseen

if TYPE_CHECKING:
    from mlcourse.sandbox.rules import Confinement

PREFIX = "mlcourse-engine-"
INHERITED = "PATH HOME LANG LC_ALL TZ LD_LIBRARY_PATH PYTHONPATH OPENBLAS_CORETYPE MPLCONFIGDIR"
FIXED = {
    "NBGRADER_EXECUTION": "autograde",
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "PYTHONHASHSEED": "0",
    "PYTHONBREAKPOINT": "0",
    "PYTHONDONTWRITEBYTECODE": "1",
    "PIP_NO_INDEX": "1",  # Or pip spends seconds on retries before it gives up on the network.
    "MALLOC_ARENA_MAX": "2",  # Or each thread reserves 64 MB of the memory limit.
    "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",  # Lets macOS fork once libraries are loaded.
    "OMP_NUM_THREADS": "1",  # The cores are shared out among students instead.
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "NUMEXPR_NUM_THREADS": "1",
    "JOBLIB_MULTIPROCESSING": "0",
}

_ahead: list[HostProcess] = []


class HostProcess:
    """It ends, and removes its folder, when its standard input closes: at the latest with us."""

    def __init__(self) -> None:
        _remove_abandoned_folders()
        self.folder = Path(tempfile.mkdtemp(prefix=f"{PREFIX}{os.getpid()}-")).resolve()
        self.environment = _environment()
        self.loaded: Sequence[str] = []
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "mlcourse.engine.host", self.folder],
            env=self.environment | {"IPYTHONDIR": str(self.folder)},
            cwd=self.folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C reaches only us, and we end the host.
        )

    def preload(self, modules: Sequence[str]) -> None:
        """Have it load the modules meanwhile. This comes once, before `begin`."""
        self.loaded = modules
        self._tell(modules)

    def begin(self, rules: Confinement) -> None:
        """Tell it how to confine, and wait until it listens."""
        assert self._process.stdout
        self._tell(rules)
        self._process.stdout.readline()

    def _tell(self, message: object) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError):  # It has died, which the first connection will report.
            os.write(self._process.stdin.fileno(), pickle.dumps(message))

    def close(self, at_once: bool = False) -> None:
        """End it `at_once` only if it has forked nothing."""
        if self._process.returncode is None:
            if at_once:
                self._process.kill()
            self._process.communicate()
        shutil.rmtree(self.folder, ignore_errors=True)  # If the host could not.


def take_host(allowed: Collection[str]) -> HostProcess:
    """Return the host that was started ahead if it has loaded only `allowed` modules, or a new one.

    It will not do either if the configuration has since set a variable.
    """
    for host in _ahead:
        if host.environment == _environment() and set(host.loaded) <= set(allowed):
            _ahead.remove(host)
            return host
    host = HostProcess()
    host.preload([])
    return host


@contextmanager
def host_ahead(assignment: str) -> Iterator[None]:
    """Let a host load its libraries on another core, while this process loads nbgrader."""
    try:
        if sys.platform != "win32":
            _ahead.append(host := HostProcess())
            host.preload(foreseen(assignment))
        yield
    finally:
        while _ahead:
            _ahead.pop().close(at_once=True)


def _environment() -> dict[str, str]:
    inherited = {name: os.environ[name] for name in INHERITED.split() if name in os.environ}
    # As in an activated environment, `!python` is the Python that runs the notebook.
    path = [str(Path(sys.executable).parent), *os.get_exec_path()]
    return inherited | FIXED | {"PATH": os.pathsep.join(dict.fromkeys(path))}


def _remove_abandoned_folders() -> None:
    """Remove what this user's engines left behind when they were killed."""
    for folder in Path(tempfile.gettempdir()).glob(f"{PREFIX}*-*"):
        owner = folder.name.removeprefix(PREFIX).partition("-")[0]
        with suppress(OSError):
            ours = folder.lstat().st_uid == os.getuid()
            if ours and owner.isdecimal() and not psutil.pid_exists(int(owner)):
                shutil.rmtree(folder)
