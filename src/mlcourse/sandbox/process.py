"""Steps that the ways of confining share. All act on the calling process."""

import ctypes
import os
import pwd
import resource
import signal
import sys
from collections.abc import Callable
from pathlib import Path

import psutil

from mlcourse.sandbox.rules import Confinement

MB = 2**20
PR_SET_PDEATHSIG, PR_SET_DUMPABLE, CAPABILITY_VERSION_3 = 1, 4, 0x20080522
_LIBC = ctypes.CDLL(None, use_errno=True)


def call_libc(function: str, *arguments: object) -> None:
    if getattr(_LIBC, function)(*arguments):
        number = ctypes.get_errno()
        raise OSError(number, f"{function}: {os.strerror(number)}")


def prepare(rules: Confinement, folder: Path) -> None:
    """Take on the resource limits and the user that the rules name."""
    limits = {
        resource.RLIMIT_FSIZE: rules.disk_mb * MB + 1,
        resource.RLIMIT_CPU: rules.cpu_seconds,
        resource.RLIMIT_CORE: 0,
    }
    if sys.platform == "linux":  # Elsewhere only the watchdog limits memory.
        limits[resource.RLIMIT_AS] = psutil.Process().memory_info().vms + rules.memory_mb * MB
    for kind, value in limits.items():
        ceiling = resource.getrlimit(kind)[1]
        value = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
        resource.setrlimit(kind, (value, value))
    if rules.run_as:
        _become(rules.run_as, folder)
    _end_with_parent()


def _become(user: str, folder: Path) -> None:
    account = pwd.getpwnam(user)
    for path in [folder, *folder.rglob("*")]:
        os.lchown(path, account.pw_uid, account.pw_gid)
    os.setgroups([])
    os.setgid(account.pw_gid)
    os.setuid(account.pw_uid)
    if sys.platform == "linux":  # Or the process's own files in /proc would stay root's.
        call_libc("prctl", PR_SET_DUMPABLE, 1, 0, 0, 0)


def _end_with_parent() -> None:
    if sys.platform == "linux":
        call_libc("prctl", PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)


def lead_group() -> int:
    """Start a process group, and return its id."""
    os.setsid()
    return os.getpid()


def continue_in_child(meanwhile: Callable[[int], None] = lambda child: None) -> int:
    """Return only in a new child, which leads a group, with the id that its parent knows it by.

    The parent calls `meanwhile` with that id, and ends when the child does.
    """
    reading, writing = os.pipe()
    if child := os.fork():
        try:
            os.write(writing, str(child).encode())
            meanwhile(child)
            os.waitpid(child, 0)
        finally:
            os._exit(0)
    _end_with_parent()
    lead_group()
    os.close(writing)
    with os.fdopen(reading, "rb", buffering=0) as pipe:
        return int(pipe.read(20))


def drop_capabilities() -> None:
    """Leave root no more power than any user. Seccomp's no_new_privs keeps it that way."""
    header, nothing = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)()
    call_libc("capset", header, nothing)
