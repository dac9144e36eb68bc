"""Watch a student's processes from outside, and kill them all when they pass a limit."""

import os
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path

import psutil

from mlcourse.engine.job import Limit
from mlcourse.engine.orders import Limits

TICK = 0.1  # Seconds between looks.
MB, BLOCK = 2**20, 4096


def kill_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError, psutil.Error):
        if sys.platform == "win32":
            for process in _group(leader):
                process.kill()
        else:
            os.killpg(leader, signal.SIGKILL)


def _group(leader: int) -> list[psutil.Process]:
    """Return the leader and all it started. The sandbox lets none leave the process group."""
    if sys.platform == "win32":
        return [*psutil.Process(leader).children(recursive=True), psutil.Process(leader)]
    members = []
    for pid in psutil.pids():
        try:
            if os.getpgid(pid) == leader:
                members.append(psutil.Process(pid))
        except (OSError, psutil.Error):
            continue
    return members


class Watchdog(threading.Thread):
    """Time counts while the code computes or sleeps, but not while it waits for a free core."""

    def __init__(self, pid: int, scratch: Path, limits: Limits) -> None:
        super().__init__(daemon=True)
        self.pid, self.scratch, self.limits = pid, scratch, limits
        self.spent = 0.0
        self.deadline: float | None = None  # A value of `spent`, while a request is under way.
        self.limit: Limit | None = None  # Why it killed.
        self._done = threading.Event()
        self._cpu = 0.0
        self._memory = psutil.Process(pid).memory_info().rss + limits.memory_mb * MB
        self._disk = self._disk_use([]) + limits.disk_mb * MB

    def run(self) -> None:
        while not self._done.wait(TICK):
            members = _group(self.pid)
            self._charge(members)
            if (deadline := self.deadline) is not None and self.spent > deadline:
                self.stop(Limit.TIME)
            self.inspect(members)

    def stop(self, limit: Limit | None) -> None:
        if not self._done.is_set():
            self.limit = limit
            self._done.set()
            kill_group(self.pid)

    def inspect(self, members: list[psutil.Process] | None = None) -> None:
        """Check the limits other than time."""
        members = _group(self.pid) if members is None else members
        if len(members) > self.limits.processes:
            self.stop(Limit.PROCESSES)
        elif self._memory_use(members) > self._memory:
            self.stop(Limit.MEMORY)
        elif self._disk_use(members) > self._disk:
            self.stop(Limit.DISK)

    def _charge(self, members: list[psutil.Process]) -> None:
        cpu, working = 0.0, False
        for process in members:
            with suppress(psutil.Error), process.oneshot():
                cpu += sum(process.cpu_times()[:4])
                working |= process.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
        if self.deadline is not None:
            # The small floor ends a sleep on systems that report every process as running.
            self.spent += max(cpu - self._cpu, TICK / 50 if working else TICK)
        self._cpu = cpu

    def _memory_use(self, members: list[psutil.Process]) -> int:
        total = 0
        for process in members:
            with suppress(psutil.Error):
                # A forked child shares its parent's pages, which must not count twice.
                shared = process.pid != self.pid
                info = process.memory_full_info() if shared else process.memory_info()
                total += getattr(info, "pss", info.rss)
        return total

    def _disk_use(self, members: list[psutil.Process]) -> float:
        total, folders = 0, [self.scratch]
        try:
            while folders:
                with suppress(FileNotFoundError), os.scandir(folders.pop()) as entries:
                    for entry in entries:
                        total += max(entry.stat(follow_symlinks=False).st_size, BLOCK)
                        folders += [Path(entry)] if entry.is_dir(follow_symlinks=False) else []
        except OSError:  # A folder made so that it cannot be measured.
            return float("inf")
        for process in members:  # Files that are deleted but still open.
            with suppress(OSError), os.scandir(f"/proc/{process.pid}/fd") as entries:
                total += sum(info.st_size for e in entries if (info := e.stat()).st_nlink == 0)
        return total
