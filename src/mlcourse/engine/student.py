"""The judge's handle on a student's process, which is replaced whenever it has to be killed."""

import json
import pickle
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection
from typing import Any

from mlcourse.engine.connect import Service, connect
from mlcourse.engine.job import EngineFault, Limit, Obstacle
from mlcourse.engine.obstacles import confirmed, missing_imports
from mlcourse.engine.orders import Order, Script, Setup
from mlcourse.engine.scratch import Scratch
from mlcourse.engine.watchdog import Watchdog

LARGEST_REPLY = 32 * 2**20
PASSED = {
    Limit.TIME: "ran out of time",
    Limit.MEMORY: "used too much memory",
    Limit.DISK: "wrote too much to disk",
    Limit.PROCESSES: "started too many processes",
    Limit.CRASH: "crashed, exited, or returned far too much",
}
State = int | str  # The name under which the notebook's variables were saved.
Request = tuple[str, tuple]  # A method of `Kernel`, and its arguments.


class Stopped(Exception):
    """The student's code passed a limit. The message completes "Your code ..."."""

    def __init__(self, limit: Limit, statement: int | None = None, alive: bool = False) -> None:
        super().__init__(PASSED[limit])
        self.limit = limit
        self.statement = statement  # The one that was running, if a cell was.
        self.alive = alive  # It was only interrupted, so what it had done still stands.


class Student:
    def __init__(
        self, setup: Setup, script: Script, scratch: Scratch, modules: list[str], first: bool
    ) -> None:
        """`modules` are loaded beforehand. `first` says that nothing has run in the folder yet."""
        self.limits = setup.limits
        self.spent = 0.0  # Seconds, by processes that are gone.
        self.excesses = 0  # Processes that were killed for holding too much.
        self.fault = ""  # Kept, since a test may take the exception for the student's own.
        self.seen_hidden = False  # From then on, nothing that it says is public.
        self._script = script
        self._setup, self._scratch, self._modules, self._first = setup, scratch, modules, first
        self._obstacles: list[Obstacle] = []
        self._history: list[Request] = []  # What rebuilds the notebook's state.
        self._view: list[Request] = []  # The latest `restore_variables`.
        self._process: tuple[Connection, Watchdog] | None = None

    @property
    def out_of_time(self) -> bool:
        running = self._process[1].spent if self._process else 0
        return self.spent + running > self.limits.total_seconds

    def run_cell(self, order: Order, gentle: bool) -> Any:
        """Return the untrusted account of a cell. With `gentle`, a time-out only interrupts it."""
        try:
            return self._change(("run_cell", (order,)), gentle)
        except Stopped as stop:
            if stop.alive:
                done = frozenset(n for n in order.chosen if n < (stop.statement or 0))
                self._history.append(("run_cell", (replace(order, chosen=done),)))
            raise

    def pass_over(self, source: str) -> None:
        self._tell("pass_over", source)

    def save_variables(self, state: State, answers: Iterable[str] = ()) -> None:
        self._tell("save_variables", state, list(answers))

    def restore_shadowed_names(self) -> None:
        self._tell("restore_shadowed_names")

    def return_to_own_folder(self) -> None:
        self._tell("return_to_own_folder")

    def restore_variables(self, state: State) -> Any:
        """Return the untrusted reply of `Kernel.restore_variables`."""
        self._view = []
        # Asking twice lets a fresh process answer, if the last test left this one past a limit.
        for _ in range(2):
            with suppress(Stopped):
                reply = self._ask(request := ("restore_variables", (state, self._script.answers)))
                self._view = [request]
                return reply
        raise EngineFault("the notebook's cells cannot be run to their end within the limits")

    def reach(self, operation: str, *arguments: Any, seconds: float = 0) -> Any:
        """Return the untrusted reply of a method of `Calls`, or raise `Stopped`.

        After `Stopped`, the next request goes to a new process with the same variables.
        """
        return self._ask(("reach", (operation, *arguments)), seconds)

    def take_obstacles(self) -> tuple[Obstacle, ...]:
        """Return the obstacles that the code has met since they were last taken."""
        met, self._obstacles = self._obstacles, []
        return tuple(dict.fromkeys(met))[:10]

    def close(self) -> None:
        if self._process:
            connection, watchdog = self._process
            watchdog.stop(None)
            watchdog.join()
            connection.close()
            self.spent += watchdog.spent
            self._process = None

    def _tell(self, method: str, *arguments: Any) -> None:
        """Make a request that runs none of the student's code, so deserves a second process."""
        for _ in range(2):
            with suppress(Stopped):
                self._change((method, arguments))
                return

    def _change(self, request: Request, gentle: bool = False) -> Any:
        reply = self._ask(request, gentle=gentle)
        self._history.append(request)
        return reply

    def _ask(self, request: Request, seconds: float = 0, gentle: bool = False) -> Any:
        while not self._process and not self.out_of_time:
            self._start()
        if self.out_of_time:
            raise Stopped(Limit.TIME)
        return self._exchange(request, seconds or self.limits.seconds, gentle)

    def _start(self) -> None:
        """Start a process, and bring it to where the last one was before its fatal request."""
        try:
            connection = connect(self._setup.folder, Service.KERNEL, self._modules)
            connection.send((self._setup, self._scratch.path))
            pid = json.loads(connection.recv_bytes())
        except (OSError, EOFError) as error:
            pid = repr(error)
        if isinstance(pid, str):
            self.fault = f"the sandbox did not start ({pid})"
            raise EngineFault(self.fault)
        self._process = connection, Watchdog(pid, self._scratch.path, self.limits)
        self._process[1].start()
        met = list(self._obstacles)
        for place, request in enumerate([*self._history, *self._view]):
            try:
                self._exchange(request, self.limits.seconds, gentle=False)
            except Stopped as stop:
                if request[0] != "run_cell" or stop.statement is None:
                    raise Stopped(stop.limit) from None
                order = request[1][0]  # It only just kept within the limits the first time.
                rest = replace(order, chosen=order.chosen - {stop.statement})
                self._history[place] = ("run_cell", (rest,))
                break
        self._obstacles = met

    def _exchange(self, request: Request, seconds: float, gentle: bool) -> Any:
        assert self._process
        connection, watchdog = self._process
        watchdog.gentle, watchdog.interrupted = gentle, False
        ahead = set(request[1][0].chosen) if request[0] == "run_cell" else set()
        statement, message = None, {}
        try:
            watchdog.deadline = watchdog.spent + seconds
            connection.send_bytes(pickle.dumps(request))  # `send` takes thrice as long.
            while "starting" in (message := self._receive(connection, watchdog)):
                if statement is not None:
                    watchdog.inspect()
                if (
                    watchdog.limit or watchdog.interrupted
                ):  # The code may have caught the interrupt.
                    watchdog.stop(Limit.TIME)
                    break
                ahead.remove(message["starting"])
                statement, watchdog.deadline = int(message["starting"]), watchdog.spent + seconds
                connection.send_bytes(b"")
            if request[0] == "run_cell":
                watchdog.inspect()
        except OSError, EOFError, ValueError, TypeError, KeyError, RecursionError:
            watchdog.stop(Limit.TIME if watchdog.interrupted else Limit.CRASH)
        watchdog.deadline = None
        if watchdog.limit:
            self.excesses += watchdog.limit in (Limit.MEMORY, Limit.DISK, Limit.PROCESSES)
            self.close()
            if (
                self._first or watchdog.limit is Limit.DISK
            ):  # The history will write its files again.
                self._scratch.renew()
            raise Stopped(watchdog.limit, statement)
        if watchdog.interrupted:
            raise Stopped(Limit.TIME, statement, alive=True)
        return message.get("reply")

    def _receive(self, connection: Connection, watchdog: Watchdog) -> dict:
        message = dict(json.loads(connection.recv_bytes(LARGEST_REPLY)))
        if message["seen"] and len(self._obstacles) < 100:
            sources = (step.source for step in self._script.released)
            nameable = missing_imports(sources) if self.seen_hidden else None
            self._obstacles += confirmed(message["seen"], self._setup.rules, nameable)
        if "out_of_memory" in message:
            watchdog.stop(Limit.MEMORY)
        return message
