"""The student's process. It confines itself, then answers requests until it is killed.

Requests arrive pickled, because they come from the judge. Replies leave as JSON, because once a
student's code has run, nothing from this process can be trusted.
"""

import asyncio
import builtins
import copy
import getpass
import inspect
import io
import json
import os
import random
import signal
import sys
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from IPython.core.error import StdinNotImplementedError

from mlcourse import sandbox
from mlcourse.engine.calls import Calls
from mlcourse.engine.lookout import Lookout, Sighting
from mlcourse.engine.mishaps import failure_of
from mlcourse.engine.orders import Order, Setup
from mlcourse.engine.recorder import RecordingStream
from mlcourse.engine.scratch import HOME, WORK
from mlcourse.engine.shell import Shell, event_loop
from mlcourse.engine.workers import allow_workers

Variables = dict[str, Any]
PRINTED_IN_CALL = 2000  # Characters.
_dumps = json.JSONEncoder().encode  # A student may define or patch `json.dumps`.


def serve(connection: Connection) -> None:
    setup, scratch = connection.recv()
    os.chdir(scratch / WORK)
    os.environ.update(HOME=str(scratch / HOME), TMPDIR=str(scratch / HOME), PWD=str(Path.cwd()))
    os.environ["IPYTHONDIR"] = str(scratch / HOME / ".ipython")
    tempfile.tempdir = None
    sys.path[:0] = [str(scratch / WORK), ""]
    try:
        pid = sandbox.confine(setup.rules, scratch)
    except Exception as error:
        connection.send_bytes(_dumps(repr(error)).encode())
        return
    allow_workers(setup.limits.processes)
    kernel = Kernel(connection, setup, scratch)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # Our caller may have ignored it.
    _seed_generators()
    connection.send_bytes(_dumps(pid).encode())
    with event_loop() as loop:
        loop.run_until_complete(kernel.answer_requests())


class Kernel:
    def __init__(self, connection: Connection, setup: Setup, scratch: Path) -> None:
        self._connection, self._pid, self._work = connection, os.getpid(), scratch / WORK
        self._room = setup.limits.output_kb * 1000
        self.shell = Shell.instance()
        self.shell.record()
        self.shell.recorder.catch_descriptors()
        self.variables: Variables = self.shell.user_ns
        self.saved: dict[Any, Variables] = {}
        self._tools: Variables = {}  # The latest function or module that each name has meant.
        own = [str(scratch), *setup.rules.view.readable]
        self._lookout = Lookout(own, self.shell.history_manager.input_hist_raw)
        self._lookout.watch()
        self._calls = Calls(self)
        builtins.input = getpass.getpass = self._ask_nobody

    async def answer_requests(self) -> None:
        while True:
            await asyncio.sleep(0)  # The tasks that cells have started get a turn.
            method, arguments = self._connection.recv()
            try:
                reply = getattr(self, method)(*arguments)
                self._send(reply=await reply if inspect.iscoroutine(reply) else reply)
            except MemoryError:  # Whatever it filled is still full, so the judge starts afresh.
                self._send(out_of_memory=True)

    def _send(self, **message: Any) -> None:
        if os.getpid() != self._pid:  # The student's code forked, and this is the copy.
            os._exit(0)
        self._connection.send_bytes(_dumps(message | {"seen": self._lookout.take()}).encode())

    def _ask_nobody(self, *prompt: object, **options: object) -> str:
        self._lookout.note(Sighting.KEYBOARD)
        raise StdinNotImplementedError("input() was called, but nobody is there to type")

    async def run_cell(self, order: Order) -> dict:
        self.shell.recorder.room = self._room
        if order.seed:
            _seed_generators(order.seed)
        ending = await self.shell.obey(order, self._between_statements)
        self._look_back()
        for _, error in ending.errors:
            self.note_error(error)
        return {
            "outputs": self.shell.recorder.take(),
            "failures": [(number, failure_of(error).name) for number, error in ending.errors],
            "credit": ending.credits[0] if ending.credits else None,
        }

    def _between_statements(self, starting: int) -> None:
        """Wait while the judge checks the limits, so that it knows which statement passed one."""
        try:
            self._look_back()
        except MemoryError:
            self._send(out_of_memory=True)
        self._send(starting=starting)
        self._connection.recv_bytes()

    def _look_back(self) -> None:
        if any(isinstance(error, MemoryError) for _, error in self.shell.ending.errors):
            raise MemoryError
        self._tools |= {name: value for name, value in self.variables.items() if _is_tool(value)}

    def pass_over(self, source: str) -> None:
        self.shell.pass_over(source)

    def save_variables(self, state: Any, answers: Iterable[str]) -> None:
        """Answers that are data are copied, as a later cell may change them in place."""
        self.saved[state] = saved = dict(self.variables)
        for name in answers:
            if name in saved and not _is_tool(saved[name]):
                with suppress(Exception):  # Such as an open file, which stays as it is.
                    saved[name] = copy.deepcopy(saved[name])

    def restore_variables(self, state: Any, answers: Iterable[str]) -> dict[str, bool]:
        """Prepare for a test from outside, whose verdict must not depend on earlier draws.

        Return those of the answers that are then defined, and whether each is callable.
        """
        self.shell.adopt(self.saved[state])
        _seed_generators()
        return {name: callable(self.variables[name]) for name in answers if name in self.variables}

    def restore_shadowed_names(self) -> None:
        """Undo assignments such as `np = 3`."""
        for name, value in [*vars(builtins).items(), *self._tools.items()]:
            shadowed = not _is_tool(self.variables.get(name, value))
            if _is_tool(value) and name[0] != "_" and shadowed:
                self.variables[name] = self._tools.get(name, value)
        self.variables.update(self._tools | self.variables)

    def return_to_own_folder(self) -> None:
        if not f"{os.getcwd()}/".startswith(f"{self._work}/"):  # noqa: PTH109 - after every call.
            os.chdir(self._work)

    def reach(self, operation: str, *arguments: Any) -> Any:
        return getattr(self._calls, operation)(*arguments)

    @contextmanager
    def calling(self) -> Iterator[io.StringIO]:
        """Surround a call of an answer. Once it is over, the stream holds what was printed."""
        printed, recorder = io.StringIO(), self.shell.recorder
        self.shell.order, recorder.room = Order("", frozenset()), PRINTED_IN_CALL
        stream: Any = RecordingStream("stdout", recorder)
        with (
            redirect_stdout(stream),
            redirect_stderr(stream),
            warnings.catch_warnings(),
            np.errstate(),
        ):
            yield printed
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")
        self.return_to_own_folder()
        printed.writelines(output.get("text", "") for output in recorder.take())

    def note_error(self, error: BaseException) -> None:
        """Keep for the judge what an error says about this machine, such as a missing module."""
        self._lookout.note_error(error, self.variables)


def _seed_generators(seed: int = 0) -> None:
    """An answer that forgets its seed still gets the same grade every time."""
    random.seed(seed)
    np.random.seed(seed)


def _is_tool(value: Any) -> bool:
    return callable(value) or isinstance(value, ModuleType)
