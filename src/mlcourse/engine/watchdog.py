"""Watch a student's processes from outside, and kill them all when they pass a limit."""

import os
import signal
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from mlcourse.engine.job import Limit
from mlcourse.engine.orders import Limits

TICK = 0.1  # Seconds between looks.
GRACE = 1.0  # Seconds for interrupted code to come to a stop.
DISK_SHARE = 0.05  # Of the time, at most, goes into measuring a folder with many files.
MB, BLOCK = 2**20, 4096


def signal_group(leader: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, number)


def _group(leader: int) -> list[psutil.Process]:
    """Return the leader and all it started. On Linux, none can leave the process group."""
    members = []
    for pid in psutil.pids():
        try:
            if os.getpgid(pid) == leader:
                members.append(psutil.Process(pid))
        except OSError, psutil.Error:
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
        self.gentle = False  # At the deadline, first interrupt the code as a notebook would.
        self.interrupted = False
        self._done = threading.Event()
        self._next_disk_look = 0.0
        self._cpu, self._clock = 0.0, time.monotonic()
        self._memory = psutil.Process(pid).memory_info().rss + limits.memory_mb * MB
        self._disk = self._disk_use([]) + limits.disk_mb * MB

    def run(self) -> None:
        while not self._done.wait(TICK):
            members = _group(self.pid)
            self._charge(members)
            if (deadline := self.deadline) is not None and self.spent > deadline:
                self._time_is_up()
            self.inspect(members)

    def _time_is_up(self) -> None:
        if self.gentle and not self.interrupted:
            self.interrupted, self.deadline = True, self.spent + GRACE
            signal_group(self.pid, signal.SIGINT)
        else:
            self.stop(Limit.TIME)

    def stop(self, limit: Limit | None) -> None:
        if not self._done.is_set():
            self.limit = limit
            self._done.set()
            signal_group(self.pid, signal.SIGKILL)

    def inspect(self, members: list[psutil.Process] | None = None) -> None:
        """Check the limits other than time."""
        members = _group(self.pid) if members is None else members
        if len(members) > self.limits.processes:
            self.stop(Limit.PROCESSES)
        elif self._memory_use(members) > self._memory:
            self.stop(Limit.MEMORY)
        elif time.monotonic() >= self._next_disk_look:
            started = time.thread_time()
            if self._disk_use(members) > self._disk:
                self.stop(Limit.DISK)
            if (cost := time.thread_time() - started) > TICK * DISK_SHARE:
                self._next_disk_look = time.monotonic() + min(cost / DISK_SHARE, 10 * TICK)

    def _charge(self, members: list[psutil.Process]) -> None:
        cpu, working, now = 0.0, False, time.monotonic()
        for process in members:
            with suppress(psutil.Error), process.oneshot():
                cpu += sum(process.cpu_times()[:4])
                working |= process.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
        if self.deadline is not None:
            # The small floor ends a sleep on systems that report every process as running.
            used = max(cpu - self._cpu, TICK / 50 if working else TICK)
            self.spent += min(used, now - self._clock)  # Workers side by side count once.
        self._cpu, self._clock = cpu, now

    def _memory_use(self, members: list[psutil.Process]) -> int:
        total = 0
        for process in members:
            with suppress(psutil.Error):
                # A forked child shares its parent's pages, which must not count twice.
                shared = process.pid != self.pid
                info = (
                    process.memory_full_info() if shared and psutil.LINUX else process.memory_info()
                )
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
