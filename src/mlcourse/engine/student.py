"""The judge's handle on a student's process, which is replaced whenever it has to be killed."""

import json
import shutil
from contextlib import suppress
from multiprocessing.connection import Client, Connection
from pathlib import Path
from typing import Any

from mlcourse.engine.job import EngineFault, Hindrance, Limit, Obstacle
from mlcourse.engine.kernel import OUT_OF_MEMORY
from mlcourse.engine.orders import Job
from mlcourse.engine.watchdog import Watchdog
from mlcourse.files import write_tree

LARGEST_REPLY = 32 * 2**20
PASSED = {
    Limit.TIME: "ran out of time",
    Limit.MEMORY: "used too much memory",
    Limit.DISK: "wrote too much to disk",
    Limit.PROCESSES: "started too many processes",
    Limit.CRASH: "crashed, exited, or returned far too much",
}
State = int | str  # The name under which the notebook's variables were saved.


class Stopped(Exception):
    """The student's process is gone. The message completes "Your code ..."."""

    def __init__(self, limit: Limit) -> None:
        super().__init__(PASSED[limit])
        self.limit = limit


def fill_scratch(job: Job, scratch: Path) -> None:
    shutil.rmtree(scratch, ignore_errors=True)
    shutil.copytree(
        job.folder / "given", scratch, dirs_exist_ok=True, copy_function=shutil.copyfile
    )
    write_tree(scratch, job.files)
    for name in job.executable:
        (scratch / name).chmod(0o755)


class Student:
    def __init__(self, host: str, job: Job, scratch: Path) -> None:
        self.host, self.job, self.scratch = host, job, scratch
        self.limits = job.limits
        self._obstacles: list[Obstacle] = []
        self.spent = 0.0  # Seconds, by processes that are gone.
        self.fault = ""  # Kept, since a test may take the exception for the student's own.
        self._history: list[tuple[str, tuple]] = []  # What rebuilds the notebook's state.
        self._view: list[tuple[str, tuple]] = []  # The latest `restore`.
        self._process: tuple[Connection, Watchdog] | None = None

    @property
    def out_of_time(self) -> bool:
        running = self._process[1].spent if self._process else 0
        return self.spent + running > self.job.limits.total_seconds

    def reach(self, operation: str, *arguments: Any, seconds: float = 0) -> Any:
        """Return the untrusted reply of a method of `Calls`, or raise `Stopped`.

        After `Stopped`, the next request goes to a new process with the same variables.
        """
        return self.ask("reach", operation, *arguments, seconds=seconds)

    def restore_variables(self, state: State) -> None:
        # Asking twice lets a fresh process answer, if the last test left this one past a limit.
        for _ in range(2):
            with suppress(Stopped):
                self.ask("restore", state, inspect=True)
                return
        raise EngineFault("the notebook's cells cannot be run to their end within the limits")

    def take_obstacles(self) -> tuple[Obstacle, ...]:
        """Return the obstacles that the code has met since they were last taken."""
        met, self._obstacles = self._obstacles, []
        return tuple(dict.fromkeys(met))

    def ask(self, method: str, *arguments: Any, seconds: float = 0, inspect: bool = False) -> Any:
        """Have the kernel run one of its methods. With `inspect`, then check the limits."""
        if self.out_of_time:
            raise Stopped(Limit.TIME)
        while not self._process:
            self._start()
        reply = self._exchange(method, arguments, seconds or self.job.limits.seconds, inspect)
        if method == "restore":
            self._view = [(method, arguments)]
        elif method in ("run", "save", "tidy"):
            self._history.append((method, arguments))
        return reply

    def close(self) -> None:
        if self._process:
            connection, watchdog = self._process
            watchdog.stop(None)
            watchdog.join()
            connection.close()
            self.spent += watchdog.spent
            self._process = None

    def _start(self) -> None:
        """Start a process, and bring it to where the last one was before its fatal request."""
        try:
            connection = Client(self.host)
            connection.send_bytes(b"kernel")
            connection.send((self.job.limits, self.scratch))
            pid = json.loads(connection.recv_bytes())
        except (OSError, EOFError) as error:
            pid = repr(error)
        if isinstance(pid, str):
            self.fault = f"the sandbox did not start ({pid})"
            raise EngineFault(self.fault)
        self._process = connection, Watchdog(pid, self.scratch, self.job.limits)
        self._process[1].start()
        for request in [*self._history, *self._view]:
            try:
                self._exchange(*request, self.job.limits.seconds, inspect=False)
            except Stopped:
                if request[0] != "run" or self.out_of_time:
                    raise
                self._history.remove(request)
                return

    def _exchange(self, method: str, arguments: tuple, seconds: float, inspect: bool) -> Any:
        assert self._process
        connection, watchdog = self._process
        watchdog.deadline = watchdog.spent + seconds
        try:
            connection.send((method, arguments))
            reply, missing = json.loads(connection.recv_bytes(LARGEST_REPLY))
            self._obstacles += [
                Obstacle(Hindrance.MISSING_MODULE, str(m)[:60]) for m in missing[:5]
            ]
        except (OSError, EOFError, ValueError, TypeError, RecursionError):
            watchdog.stop(Limit.CRASH)
        else:
            if reply == OUT_OF_MEMORY:
                watchdog.stop(Limit.MEMORY)
            elif inspect:
                watchdog.inspect()
        watchdog.deadline = None
        if not watchdog.limit:
            return reply
        self.close()
        if watchdog.limit is Limit.DISK:
            fill_scratch(self.job, self.scratch)
        raise Stopped(watchdog.limit)
