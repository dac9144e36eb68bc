"""Notice, from inside a student's process, what the code wants and this machine denies it.

A sighting is only a claim. `obstacles` checks it from outside.
"""

import ast
import errno
import importlib.util
import os
import re
import socket
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import Any

from IPython.core.error import StdinNotImplementedError

from mlcourse import code
from mlcourse.engine.older_libraries import more_lenient

MOST_SIGHTINGS = 20  # For one request.
DOWNLOAD = re.compile(
    r"(?:^|[;&|(\n]|\$\()\s*(?:\S*/)?(?:wget|curl|gdown|kaggle|scp|ssh|git +(?:clone|pull|fetch))\s"
)
PATH_IN_COMMAND = re.compile(r"""(>\s*)?(?<![\w:/.~$])(/[^\s"';&|<>)]+)""")
# Libraries look around in these, and do without what they cannot read.
SYSTEM = ("/proc", "/sys", "/etc", "/dev", "/usr", "/lib", "/bin", "/var/cache", "/run")
REFUSALS = (errno.EPERM, errno.EACCES, errno.EROFS)


class Sighting(StrEnum):
    MODULE = "module"
    READ = "read"
    WRITE = "write"
    NETWORK = "network"
    KEYBOARD = "keyboard"
    CALL = "call"
    VERSION = "version"


class Lookout:
    def __init__(self, own_folders: list[str], history: list[str]) -> None:
        ours = str(Path(code.__file__).parent)  # Tracebacks look for the lines of our own frames.
        self._unremarkable = tuple(f"{folder}/" for folder in [*own_folders, ours, *SYSTEM])
        self._import_path = set(sys.path)  # Any import lists these, readable or not.
        self._can_chmod = _chmod_works()
        self._history = history  # The cells so far.
        self._seen: dict[tuple[Sighting, str], None] = {}

    def watch(self) -> None:
        """From now on, also notice refusals that the code catches, or leaves to a subprocess."""
        handlers: dict[str, Callable[..., None]] = {
            "open": self._opening,
            "os.listdir": self._opening,
            "os.scandir": self._opening,
            "os.chmod": self._changing_mode,
            "socket.__new__": self._making_socket,
            "socket.getaddrinfo": lambda *_: self.note(Sighting.NETWORK),
            "socket.gethostbyname": lambda *_: self.note(Sighting.NETWORK),
            "subprocess.Popen": lambda *popen: self._starting(popen[1]),
            "os.system": lambda *system: self._starting(["sh", "-c", *system]),
        }

        def hook(event: str, arguments: tuple) -> None:
            if event in handlers:
                handlers[event](*arguments)

        sys.addaudithook(hook)

    def note(self, kind: Sighting, subject: str = "") -> None:
        if len(self._seen) < MOST_SIGHTINGS:
            self._seen[kind, subject[:200]] = None

    def take(self) -> list[tuple[Sighting, str]]:
        seen, self._seen = self._seen, {}
        return list(seen)

    def note_error(self, error: BaseException, variables: dict[str, Any]) -> None:
        if library := more_lenient(error, variables):
            self.note(Sighting.VERSION, library)
        for link in _chain(error):
            if isinstance(link, ModuleNotFoundError) and link.name:
                self.note(Sighting.MODULE, link.name)
            elif isinstance(link, NameError) and link.name:
                self._undefined(link.name)
            elif isinstance(link, StdinNotImplementedError):
                self.note(Sighting.KEYBOARD)
            elif isinstance(link, OSError) and link.filename:
                self._path(link.filename, writing=link.errno in REFUSALS)
            elif isinstance(link, OSError) and link.errno in REFUSALS and not self._seen:
                self.note(Sighting.CALL)
            elif isinstance(link, EOFError) and _passed_through(link, "multiprocessing.managers"):
                self.note(Sighting.CALL)  # The manager's process was refused its socket.

    def _undefined(self, name: str) -> None:
        """Look for an import that should have bound the name, even one whose error was caught."""
        for source in self._history:
            for node in ast.walk(code.parse(source) or ast.Pass()) if "import" in source else []:
                for bound, module in _imports(node):
                    if bound in (name, "*") and not _is_installed(module):
                        self.note(Sighting.MODULE, module)

    def _opening(self, path: Any, mode: Any = None, flags: int = 0) -> None:
        self._path(path, writing=bool(flags & (os.O_WRONLY | os.O_RDWR)))

    def _path(self, path: Any, writing: bool) -> None:
        name = os.fsdecode(path) if isinstance(path, str | bytes | os.PathLike) else ""
        routine = name in self._import_path or f"{name}/".startswith(self._unremarkable)
        if name.startswith("/") and not routine:
            self.note(Sighting.WRITE if writing else Sighting.READ, name)

    def _changing_mode(self, *arguments: Any) -> None:
        if not self._can_chmod:
            self.note(Sighting.CALL)

    def _making_socket(self, _: Any, family: int, *rest: Any) -> None:
        if family in (socket.AF_INET, -1):  # Merely importing urllib3 tries AF_INET6.
            self.note(Sighting.NETWORK)

    def _starting(self, arguments: Any) -> None:
        words = arguments if isinstance(arguments, list | tuple) else [arguments]
        words = [os.fsdecode(w) for w in words if isinstance(w, str | bytes | os.PathLike)]
        command = words[2] if words[1:2] == ["-c"] and words[2:] else " ".join(words)
        if "chmod" in command.split():
            self._changing_mode()
        if DOWNLOAD.search(command):
            self.note(Sighting.NETWORK)
        for redirection, path in PATH_IN_COMMAND.findall(command):
            self._path(path, writing=bool(redirection))


def _chmod_works() -> bool:
    """Return False where the sandbox can only ignore the call."""
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "trial")).touch(0o600)
        file.chmod(0o700)
        return bool(file.stat().st_mode & 0o100)


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(10):  # It may be a loop.
        if error:
            yield error
            error = error.__cause__ or error.__context__


def _passed_through(error: BaseException, module: str) -> bool:
    frames = (frame for frame, _ in traceback.walk_tb(error.__traceback__))
    return any(frame.f_globals.get("__name__") == module for frame in frames)


def _imports(node: ast.AST) -> list[tuple[str, str]]:
    """Return each name that the statement binds, with the top-level module that it comes from."""
    if isinstance(node, ast.Import):
        return [(a.asname or a.name.split(".")[0], a.name.split(".")[0]) for a in node.names]
    if (
        isinstance(node, ast.ImportFrom)
        and node.module
        and not node.module.startswith("google.colab")
    ):
        return [(alias.asname or alias.name, node.module.split(".")[0]) for alias in node.names]
    return []


def _is_installed(module: str) -> bool:
    return module in sys.modules or importlib.util.find_spec(module) is not None
