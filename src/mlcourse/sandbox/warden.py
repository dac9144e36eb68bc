"""The parent of a process under Landlock, which makes the calls that are safe only inside.

Landlock cannot tell a `chmod` in the scratch folder from one outside, nor, before Linux 6.12, a
signal to a worker from one to a stranger. Seccomp refers these calls to the warden, which looks
at their targets. See seccomp_unotify(2). The warden runs none of the student's code.
"""

import ctypes
import errno
import fcntl
import os
import socket
import stat
import struct
import threading
from contextlib import suppress
from pathlib import Path

from mlcourse.sandbox import process
from mlcourse.sandbox.syscalls import CallFilter

MODE_CALLS = ("chmod", "fchmod", "fchmodat")
SIGNAL_CALLS = ("kill", "tgkill")
REQUEST, RESPONSE = struct.Struct("=QIIiIQ6Q"), struct.Struct("=QqiI")
RECEIVE, SEND = 0xC0502100, 0xC0182101
CONTINUE = 1  # Lets the call itself go ahead. That is safe if none of its arguments is a pointer.
AT_FDCWD, PATH_MAX = -100, 4096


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

    names = {resolve_syscall(Arch.NATIVE, call): call for call in MODE_CALLS + SIGNAL_CALLS}
    while True:
        with suppress(OSError):  # The caller was interrupted, or is gone.
            request = fcntl.ioctl(listener, RECEIVE, bytes(REQUEST.size))
            ticket, caller, _, number, _, _, *arguments = REQUEST.unpack(request)
            error = flags = 0
            try:
                if names[number] in SIGNAL_CALLS:
                    _require_member(_as_int(arguments[0]), leader)
                    flags = CONTINUE
                else:
                    _change_mode(*_target(caller, names[number], arguments), folder)
            except (OSError, OverflowError) as refusal:
                error = getattr(refusal, "errno", None) or errno.EFAULT
            fcntl.ioctl(listener, SEND, RESPONSE.pack(ticket, 0, -error, flags))


def _as_int(register: int) -> int:
    return ctypes.c_int(register).value


def _require_member(target: int, leader: int) -> None:
    if target not in (0, -leader) and (target < 0 or os.getpgid(target) != leader):
        raise OSError(errno.EPERM, "outside the sandbox")


def _target(caller: int, call: str, arguments: list[int]) -> tuple[Path, int]:
    """Return the warden's path to the file that the caller means, and the mode that it wants."""
    own = Path(f"/proc/{caller}")
    if call == "fchmod":
        return own / f"fd/{_as_int(arguments[0])}", arguments[1]
    start, address, mode = arguments[:3] if call == "fchmodat" else [AT_FDCWD, *arguments[:2]]
    with (own / "mem").open("rb", buffering=0) as memory:
        name = os.fsdecode(os.pread(memory.fileno(), PATH_MAX, address).partition(b"\0")[0])
    base = own / ("cwd" if _as_int(start) == AT_FDCWD else f"fd/{_as_int(start)}")
    return base / name.replace("/proc/self/", f"{own}/", 1), mode


def _change_mode(path: Path, mode: int, folder: Path) -> None:
    """Act on an open descriptor, so that no link can be swapped in after the check."""
    descriptor = os.open(path, os.O_PATH)
    try:
        opened = Path(f"/proc/self/fd/{descriptor}")
        if folder not in opened.readlink().parents:
            raise OSError(errno.EPERM, "outside the sandbox")
        measurable = stat.S_IRUSR | stat.S_IXUSR if opened.is_dir() else 0  # By the watchdog.
        opened.chmod(mode & 0o777 | measurable)
    finally:
        os.close(descriptor)
