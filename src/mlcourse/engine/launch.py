"""Start the host, in a temporary folder of its own. This module must stay quick to import."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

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

_ahead: list["HostProcess"] = []


class HostProcess:
    """It ends, and removes its folder, when its standard input closes: at the latest with us."""

    def __init__(self) -> None:
        _remove_abandoned_folders()
        self.folder = Path(tempfile.mkdtemp(prefix=f"{PREFIX}{os.getpid()}-")).resolve()
        self.inherited = inherited = _inherited()
        # As in an activated environment, `!python` is the Python that runs the notebook.
        path = [str(Path(sys.executable).parent), inherited.get("PATH", os.defpath)]
        own = {"IPYTHONDIR": str(self.folder), "PATH": os.pathsep.join(path)}
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "mlcourse.engine.host", self.folder],
            env=inherited | FIXED | own,
            cwd=self.folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C reaches only us, and we end the host.
        )

    def begin(self, way: str) -> None:
        """Tell it the way to confine, and wait until it listens."""
        assert self._process.stdin and self._process.stdout
        with suppress(BrokenPipeError):  # It has died, which the first connection will report.
            os.write(self._process.stdin.fileno(), f"{way}\n".encode())
        self._process.stdout.readline()

    def close(self, at_once: bool = False) -> None:
        """End it `at_once` only if it has forked nothing."""
        if self._process.returncode is None:
            if at_once:
                self._process.kill()
            self._process.communicate()
        shutil.rmtree(self.folder, ignore_errors=True)  # If the host could not.


def take_host() -> HostProcess:
    """Return the host that was started ahead, unless the configuration has since set a variable."""
    return _ahead.pop() if _ahead and _ahead[-1].inherited == _inherited() else HostProcess()


@contextmanager
def host_ahead() -> Iterator[None]:
    """Let a host load IPython and NumPy on another core, while this process loads nbgrader."""
    if sys.platform != "win32":
        _ahead.append(HostProcess())
    try:
        yield
    finally:
        while _ahead:
            _ahead.pop().close(at_once=True)


def _inherited() -> dict[str, str]:
    return {name: os.environ[name] for name in INHERITED.split() if name in os.environ}


def _remove_abandoned_folders() -> None:
    """Remove what this user's engines left behind when they were killed."""
    for folder in Path(tempfile.gettempdir()).glob(f"{PREFIX}*-*"):
        owner = folder.name.removeprefix(PREFIX).partition("-")[0]
        with suppress(OSError):
            ours = folder.lstat().st_uid == os.getuid()
            if ours and owner.isdecimal() and not psutil.pid_exists(int(owner)):
                shutil.rmtree(folder)
