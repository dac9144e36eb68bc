"""The parent of a process under Landlock, which makes the calls that are safe only inside.

Landlock cannot tell a `chmod` or `touch` in the scratch folder from one outside, nor, before Linux
6.12, a signal to a worker from one to a stranger. Seccomp refers these calls to the warden, which
looks at their targets. See seccomp_unotify(2). The warden runs none of the student's code.
"""

import ctypes
import errno
import fcntl
import os
import socket
import stat
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mlcourse.sandbox import process
from mlcourse.sandbox.syscalls import CallFilter

MODE_CALLS = ("chmod", "fchmod", "fchmodat")
FILE_CALLS = (*MODE_CALLS, "utimensat")
SIGNAL_CALLS = ("kill", "tgkill")
REQUEST, RESPONSE = struct.Struct("=QIIiIQ6Q"), struct.Struct("=QqiI")
RECEIVE, SEND = 0xC0502100, 0xC0182101
CONTINUE = 1  # Lets the call itself go ahead. That is safe if none of its arguments is a pointer.
AT_FDCWD, AT_SYMLINK_NOFOLLOW, PATH_MAX, TWO_TIMES = -100, 0x100, 4096, 32


def continue_under_warden(folder: Path) -> tuple[int, socket.socket]:
    """Return in a child of the warden, with the child's id and the socket for `hand_over`."""
    ours, theirs = socket.socketpair()

    def start(child: int) -> None:
        ours.close()
        for listener in socket.recv_fds(theirs, 1, 1)[1]:
            threading.Thread(target=_serve, args=[listener, child, folder], daemon=True).start()

    leader = process.continue_in_child(start)
    theirs.close()
    return leader, ours


def hand_over(calls: CallFilter, to_warden: socket.socket) -> None:
    """Load the filter, and give its listener away. To keep it would be to answer oneself."""
    listener = os.dup(0)  # A new descriptor takes the lowest free number.
    os.close(listener)
    calls.load()
    socket.send_fds(to_warden, [b"!"], [listener])
    os.close(listener)


def _serve(listener: int, leader: int, folder: Path) -> None:
    from pyseccomp import Arch, resolve_syscall

    names = {resolve_syscall(Arch.NATIVE, call): call for call in FILE_CALLS + SIGNAL_CALLS}
    while True:
        with suppress(OSError):  # The caller was interrupted, or is gone.
            request = fcntl.ioctl(listener, RECEIVE, bytes(REQUEST.size))
            ticket, caller, _, number, _, _, *arguments = REQUEST.unpack(request)
            error = flags = 0
            try:
                if names[number] in SIGNAL_CALLS:
                    _require_member(_as_int(arguments[0]), leader)
                    flags = CONTINUE
                elif names[number] in MODE_CALLS:
                    _change_mode(caller, names[number], arguments, folder)
                else:
                    _change_times(caller, arguments, folder)
            except (OSError, OverflowError) as refusal:
                error = getattr(refusal, "errno", None) or errno.EFAULT
            fcntl.ioctl(listener, SEND, RESPONSE.pack(ticket, 0, -error, flags))


def _as_int(register: int) -> int:
    return ctypes.c_int(register).value


def _require_member(target: int, leader: int) -> None:
    if target not in (0, -leader) and (target < 0 or os.getpgid(target) != leader):
        raise OSError(errno.EPERM, "outside the sandbox")


def _change_mode(caller: int, call: str, arguments: list[int], folder: Path) -> None:
    if call == "fchmod":
        arguments = [arguments[0], 0, arguments[1]]
    elif call == "chmod":
        arguments = [AT_FDCWD, *arguments]
    start, address, mode = arguments[:3]
    with _opened_within(folder, _path(caller, start, address)) as file:
        measurable = stat.S_IRUSR | stat.S_IXUSR if file.is_dir() else 0  # By the watchdog.
        file.chmod(mode & 0o777 | measurable)


def _change_times(caller: int, arguments: list[int], folder: Path) -> None:
    start, address, times, flags = arguments[:4]
    path = _path(caller, start, address)
    if not (flags & AT_SYMLINK_NOFOLLOW and path.is_symlink()):  # A link keeps its own times.
        with _opened_within(folder, path) as file:
            wanted = _peek(caller, times, TWO_TIMES).ljust(TWO_TIMES, b"\0") if times else None
            process.call_libc("utimensat", AT_FDCWD, os.fsencode(file), wanted, 0)


def _peek(caller: int, address: int, size: int) -> bytes:
    with Path(f"/proc/{caller}/mem").open("rb", buffering=0) as memory:
        return os.pread(memory.fileno(), size, address)


def _path(caller: int, start: int, address: int) -> Path:
    """Return the warden's way to what the caller means by a descriptor and a name, if any."""
    own = Path(f"/proc/{caller}")
    name = os.fsdecode(_peek(caller, address, PATH_MAX).partition(b"\0")[0]) if address else ""
    base = own / ("cwd" if _as_int(start) == AT_FDCWD else f"fd/{_as_int(start)}")
    return base / name.replace("/proc/self/", f"{own}/", 1)


@contextmanager
def _opened_within(folder: Path, path: Path) -> Iterator[Path]:
    """Yield the path of an open descriptor, so that no link can be swapped in after the check."""
    descriptor = os.open(path, os.O_PATH)
    try:
        opened = Path(f"/proc/self/fd/{descriptor}")
        if folder not in opened.readlink().parents:
            raise OSError(errno.EPERM, "outside the sandbox")
        yield opened
    finally:
        os.close(descriptor)
