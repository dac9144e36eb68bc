"""Make `multiprocessing` work in the sandbox.

Its locks and shared arrays normally live in /dev/shm, which all students would share. Here they
live in memory that only this process and its forks can reach.
"""

import _multiprocessing
import ctypes
import mmap
import multiprocessing
import multiprocessing.heap
import multiprocessing.synchronize
import os
import sys
from typing import Any

from mlcourse.sandbox.rules import semaphore_prefix

SEMAPHORE_BYTES = 32  # sizeof(sem_t), in glibc and in musl.
_NAMED = _multiprocessing.SemLock
_LIBC = ctypes.CDLL(None)


class _UnnamedLock:
    """Stands for `SemLock`, and returns a real one on a semaphore that has no name."""

    SEM_VALUE_MAX = _NAMED.SEM_VALUE_MAX
    _rebuild = _NAMED._rebuild
    _pages: list[mmap.mmap] = []  # Never freed, since a fork may still be using one.
    _owner, _used = 0, 0

    def __new__(cls, kind: int, value: int, most: int, name: str, unlink: bool) -> Any:
        if not unlink:  # For a process that is spawned, and must find it by name.
            return _NAMED(kind, value, most, name, unlink)
        if cls._owner != os.getpid() or cls._used == mmap.PAGESIZE:
            cls._pages.append(mmap.mmap(-1, mmap.PAGESIZE))
            cls._owner, cls._used = os.getpid(), 0
        address = ctypes.addressof(ctypes.c_char.from_buffer(cls._pages[-1], cls._used))
        cls._used += SEMAPHORE_BYTES
        if not 0 <= value <= cls.SEM_VALUE_MAX:
            raise ValueError("the semaphore's initial value is out of range")
        _LIBC.sem_init(ctypes.c_void_p(address), 1, value)
        return cls._rebuild(address, kind, most, None)


def allow_workers(most_processes: int) -> None:
    multiprocessing.heap.Arena._dir_candidates = []  # type: ignore[attr-defined]
    # Only a fork has the functions that a notebook defines. A notebook may still choose otherwise.
    context: Any = multiprocessing.context._default_context
    context._default_context, context._actual_context = multiprocessing.get_context("fork"), None
    if sys.platform == "linux":
        _multiprocessing.SemLock = _UnnamedLock
    else:  # macOS has no semaphores without names, so Seatbelt allows those with our own prefix.
        vars(multiprocessing.current_process())["_config"]["semprefix"] = semaphore_prefix()
    if (os.cpu_count() or 1) > (cores := max(1, most_processes // 4)):
        os.cpu_count = os.process_cpu_count = lambda: cores
