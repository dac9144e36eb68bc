"""The student's process. It confines itself, then answers requests until it is killed.

Requests arrive pickled, because they come from the judge. Replies leave as JSON, because once a
student's code has run, nothing from this process can be trusted.
"""

import builtins
import io
import json
import os
import random
import sys
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from multiprocessing.connection import Connection
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from mlcourse import sandbox
from mlcourse.checker.calling import Namespace
from mlcourse.engine.calls import Calls
from mlcourse.engine.shell import Shell

OUT_OF_MEMORY = "out of memory"


def serve(connection: Connection) -> None:
    limits, scratch = connection.recv()
    os.chdir(scratch)
    os.environ.update(HOME=str(scratch), TMPDIR=str(scratch))
    tempfile.tempdir = None
    sys.path.insert(0, str(scratch))
    random.seed(0)  # An answer that forgets its seed still gets the same grade every time.
    np.random.seed(0)
    builtins.input = lambda prompt="": ""
    if sys.platform == "linux":
        os.closerange(3, connection.fileno())
        os.closerange(connection.fileno() + 1, 1024)
    try:
        sandbox.confine(limits, scratch)
    except Exception as error:
        connection.send_bytes(json.dumps(repr(error)).encode())
        return
    with Path(os.devnull).open("r+") as nowhere:
        for standard in range(3):
            os.dup2(nowhere.fileno(), standard)
    kernel, pid = Kernel(scratch, limits.output_kb * 1000), os.getpid()
    connection.send_bytes(json.dumps(pid).encode())
    while True:
        method, arguments = connection.recv()
        try:
            reply = json.dumps([getattr(kernel, method)(*arguments), kernel.missing])
            kernel.missing = []
        except MemoryError:
            reply = json.dumps([OUT_OF_MEMORY, []])
        if os.getpid() != pid:  # The student's code forked, and this is the copy.
            os._exit(0)
        connection.send_bytes(reply.encode())


class Kernel:
    def __init__(self, scratch: Path, room: int) -> None:
        self.scratch, self.room = scratch, room
        self.shell = Shell.instance()
        self.variables = self.shell.user_ns
        self.saved: dict[Any, Namespace] = {}
        self.tools: Namespace = {}  # The latest function or module that each name has meant.
        self.missing: list[str] = []
        self.calls = Calls(self)

    def run(self, source: str, last: bool, students: bool) -> list:
        with self.shell.capturing(self.room) as outputs:  # noqa: SIM117
            with self._contained() if students else nullcontext():
                error = self.shell.execute(source, last)
        if isinstance(error, MemoryError):
            raise error  # Whatever it filled is still full, so the judge starts afresh.
        if error:
            self.note_error(error)
        self.tools |= {name: value for name, value in self.variables.items() if _is_tool(value)}
        return outputs

    @contextmanager
    def _contained(self) -> Iterator[None]:
        """Undo settings that would trip up later cells: errors for warnings, a foreign folder."""
        with warnings.catch_warnings(), np.errstate():
            yield
        if not Path.cwd().is_relative_to(self.scratch):
            os.chdir(self.scratch)

    def save(self, key: Any) -> None:
        self.saved[key] = dict(self.variables)

    def restore(self, key: Any) -> None:
        self.shell.adopt(self.saved[key])

    def tidy(self) -> None:
        """Give back their meaning to the functions and modules whose names now hold data."""
        for name, value in [*vars(builtins).items(), *self.tools.items()]:
            if _is_tool(value) and name[0] != "_" and not _is_tool(self.variables.get(name, value)):
                self.variables[name] = self.tools.get(name, value)
        self.variables.update(self.tools | self.variables)

    def reach(self, operation: str, *arguments: Any) -> Any:
        return getattr(self.calls, operation)(*arguments)

    @contextmanager
    def calling(self) -> Iterator[io.StringIO]:
        """Surround a call of an answer. Once it is over, the stream holds what was printed."""
        printed = io.StringIO()
        with self.shell.capturing(2000) as outputs, self._contained():
            yield printed
            self.shell.room = 0
            self.shell.show_figures()
        printed.writelines(output.get("text", "") for output in outputs)

    def note_error(self, error: BaseException) -> None:
        """Keep for the judge what an error says about this machine, such as a missing module."""
        if isinstance(error, ModuleNotFoundError) and error.name:
            self.missing.append(error.name)


def _is_tool(value: Any) -> bool:
    return callable(value) or isinstance(value, ModuleType)
