"""The student's process. It confines itself, then answers requests until it is killed.

Requests arrive pickled, because they come from the judge. Replies leave as JSON, because once a
student's code has run, nothing from this process can be trusted.
"""

import builtins
import dataclasses
import json
import os
import pickle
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

from mlcourse.checker.calling import Namespace, describe, names_used, standing_in
from mlcourse.checker.plain import encode
from mlcourse.engine import sandbox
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
            reply = json.dumps(getattr(kernel, method)(*arguments))
        except MemoryError:
            reply = json.dumps(OUT_OF_MEMORY)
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

    def run(self, source: str, last: bool, students: bool) -> list:
        with self.shell.capturing(self.room) as outputs:  # noqa: SIM117
            with self._contained() if students else nullcontext():
                error = self.shell.execute(source, last)
        if isinstance(error, MemoryError):
            raise error  # Whatever it filled is still full, so the judge starts afresh.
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

    def restore(self, key: Any, functions: list[str]) -> list[str]:
        """Go back to saved variables, and return which of the functions they include."""
        self.shell.adopt(self.saved[key])
        return [name for name in functions if callable(self.variables.get(name))]

    def tidy(self) -> None:
        """Give back their meaning to the functions and modules whose names now hold data."""
        for name, value in [*vars(builtins).items(), *self.tools.items()]:
            if _is_tool(value) and name[0] != "_" and not _is_tool(self.variables.get(name, value)):
                self.variables[name] = self.tools.get(name, value)
        self.variables.update(self.tools | self.variables)

    def differs(self, one: Any, other: Any, functions: list[str]) -> bool:
        """Return whether the functions could behave differently under two saved states."""
        first, second = self.saved[one], self.saved[other]
        names = set(functions).union(*(names_used(second.get(f), second) for f in functions))
        wrapped = any(f in second and not hasattr(second[f], "__code__") for f in functions)
        return wrapped or any(first.get(name) is not second.get(name) for name in names)

    def call(self, name: str, pickled: list[bytes], keywords: list[str], stand_ins: dict) -> dict:
        """Call an answer. The last arguments go by keyword. Those that it alters are returned."""
        values = [pickle.loads(argument) for argument in pickled]
        before = [_state(value) for value in values]
        count = len(values) - len(keywords)
        with (
            self.shell.capturing(2000) as outputs,
            self._contained(),
            standing_in(self.variables, stand_ins),
            np.errstate(all="ignore"),
        ):
            warnings.simplefilter("ignore")
            try:
                by_keyword = dict(zip(keywords, values[count:], strict=True))
                reply = {"value": encode(self.variables[name](*values[:count], **by_keyword))}
            except MemoryError:
                raise
            except BaseException as error:
                reply = {"raised": dataclasses.asdict(describe(error, self.variables))}
            self.shell.room = 0
            self.shell.show_figures()
        altered = [(i, value) for i, value in enumerate(values) if _state(value) != before[i]]
        return reply | {
            "altered": [[i, encode(generator_state(value) or value)] for i, value in altered],
            "printed": "".join(output.get("text", "") for output in outputs),
        }


def generator_state(value: Any) -> dict | None:
    if isinstance(value, np.random.RandomState):
        return value.get_state(legacy=False)
    return dict(value.bit_generator.state) if isinstance(value, np.random.Generator) else None


def _state(value: Any) -> Any:
    """Return something that changes when an argument is altered in place."""
    if isinstance(value, np.ndarray):
        return value.shape, value.tobytes()
    return encode(value if isinstance(value, list | dict) else generator_state(value))


def _is_tool(value: Any) -> bool:
    return callable(value) or isinstance(value, ModuleType)
