"""Confine this process for good: Landlock for files, seccomp for the rest, and resource limits.

None of these needs root or namespaces, and all are inherited by whatever the process starts.
"""

import ctypes
import errno
import os
import signal
import socket
import sys
from pathlib import Path
from typing import Any

import psutil

MB = 2**20
# Ways to reach the network, other processes or state that outlives this one, to leave the
# process group that is killed at the end, or to hold memory or disk out of the watchdog's sight.
REFUSED = """
    socket connect bind io_uring_setup setsid setpgid unshare setns mount ptrace process_vm_readv
    process_vm_writev pidfd_open pidfd_getfd pidfd_send_signal rt_sigqueueinfo rt_tgsigqueueinfo
    tkill setpriority ioprio_set sched_setscheduler sched_setparam sched_setattr sched_setaffinity
    migrate_pages move_pages shmget shmat shmctl msgget msgsnd msgrcv msgctl semget semop semtimedop
    semctl mq_open mq_unlink add_key request_key keyctl bpf perf_event_open userfaultfd syslog
    inotify_add_watch fanotify_init memfd_create memfd_secret fallocate truncate openat2
"""
# Landlock does not guard a file's attributes. These calls report success and do nothing, so that
# copying a file in the scratch folder still works.
IGNORED = """
    chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat futimesat setxattr
    lsetxattr fsetxattr removexattr lremovexattr fremovexattr
"""
# The same kind, newer than many a libseccomp: fchmodat2, setxattrat, removexattrat, file_setattr.
NEWER_CALLS = (452, 463, 466, 469)
F_SETOWN, F_SETOWN_EX, FIOSETOWN, SIOCSPGRP = 8, 15, 0x8901, 0x8902
FS_IOC_SETFLAGS, FS_IOC_FSSETXATTR = 0x40086602, 0x401C5820
PR_SET_PDEATHSIG, CAPABILITY_VERSION_3 = 1, 0x20080522


def obstacle() -> str:
    """Return why this machine cannot confine a process, or "" if it can."""
    if sys.platform != "linux":
        return "the sandbox needs Linux (on Windows, WSL 2 will do)"
    from py_landlock import LandlockError, get_abi_version

    try:
        get_abi_version()
    except LandlockError:
        return "this kernel has no Landlock (it came with Linux 5.13, and may be switched off)"
    try:
        import pyseccomp  # noqa: F401
    except (RuntimeError, OSError):
        return "libseccomp is not installed (the package is libseccomp2 on Debian and Ubuntu)"
    return ""


def confine(limits: Any, scratch: Path) -> None:
    if sys.platform != "win32":
        os.setsid()
    if sys.platform == "linux":
        _limit_resources(limits)
        if limits.run_as:
            _become(limits.run_as, scratch)
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    if limits.confined:
        _drop_capabilities()
        _restrict_calls(scoped_signals=_restrict_files(limits, scratch) >= 6)


def _limit_resources(limits: Any) -> None:
    import resource

    for kind, value in [
        (resource.RLIMIT_AS, psutil.Process().memory_info().vms + limits.memory_mb * MB),
        (resource.RLIMIT_FSIZE, limits.disk_mb * MB + 1),
        (resource.RLIMIT_CPU, 2 * int(limits.total_seconds) + 2),  # Should the watchdog be killed.
        (resource.RLIMIT_CORE, 0),
    ]:
        ceiling = resource.getrlimit(kind)[1]
        value = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
        resource.setrlimit(kind, (value, value))


def _become(user: str, scratch: Path) -> None:
    import pwd

    account = pwd.getpwnam(user)
    for path in [scratch, *scratch.rglob("*")]:
        os.lchown(path, account.pw_uid, account.pw_gid)
    os.setgroups([])
    os.setgid(account.pw_gid)
    os.setuid(account.pw_uid)


def _drop_capabilities() -> None:
    """Leave root no more power than any user. Landlock's no_new_privs keeps it that way."""
    header, nothing = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)()
    if ctypes.CDLL(None, use_errno=True).capset(header, nothing):
        raise OSError(ctypes.get_errno(), "capset failed")


def _restrict_files(limits: Any, scratch: Path) -> int:
    """Allow only the listed files, and return the version of Landlock that the kernel has."""
    from py_landlock import AccessFs, Landlock

    rules = Landlock(strict=False)  # What an older kernel lacks, seccomp makes up for.
    for path in [*limits.readable, "/proc/self"]:
        listing = AccessFs.READ_DIR if Path(path).is_dir() else 0
        rules.add_path_rule(path, access=AccessFs.READ_FILE | AccessFs.EXECUTE | listing)
    rules.add_path_rule(*limits.listable, access=AccessFs.READ_DIR)
    rules.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)
    rules.allow_read_write(scratch).add_path_rule(scratch, access=AccessFs.EXECUTE | AccessFs.REFER)
    rules.apply()
    return rules.abi_version


def _restrict_calls(scoped_signals: bool) -> None:
    import pyseccomp as seccomp

    def low_bits(index: int, mask: int, value: int) -> seccomp.Arg:
        return seccomp.Arg(index, seccomp.MASKED_EQ, mask, value)

    rules, refuse = seccomp.SyscallFilter(seccomp.ALLOW), seccomp.ERRNO(errno.EPERM)
    for call in [*REFUSED.split(), *NEWER_CALLS]:
        rules.add_rule(refuse, call)
    for call in IGNORED.split():
        rules.add_rule(seccomp.ERRNO(0), call)
    rules.add_rule(refuse, "prlimit64", seccomp.Arg(0, seccomp.NE, 0))
    # Only a datagram socket can be aimed at another address once it is made. RAW is the same here.
    for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW):
        rules.add_rule(refuse, "socketpair", low_bits(1, 0xF, kind))
    # Before Linux 6.2, opening a readable file this way empties it.
    for call, index in [("open", 1), ("openat", 2)]:
        for mode in (os.O_RDONLY, os.O_ACCMODE):
            flags = low_bits(index, os.O_ACCMODE | os.O_TRUNC, mode | os.O_TRUNC)
            rules.add_rule(refuse, call, flags)
    for request in (FIOSETOWN, SIOCSPGRP, FS_IOC_SETFLAGS, FS_IOC_FSSETXATTR):
        rules.add_rule(refuse, "ioctl", low_bits(1, 0xFFFFFFFF, request))
    if not scoped_signals:  # From Linux 6.12, Landlock keeps signals inside the sandbox.
        for call in ("kill", "tgkill"):
            rules.add_rule(refuse, call, seccomp.Arg(0, seccomp.NE, os.getpid()))
        for command in (F_SETOWN, F_SETOWN_EX):
            rules.add_rule(refuse, "fcntl", low_bits(1, 0xFFFFFFFF, command))
    rules.load()
