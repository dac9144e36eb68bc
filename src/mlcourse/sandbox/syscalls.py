"""The system calls that confined code may not make on Linux, as a seccomp filter."""

import errno
import os
import socket
from typing import Any

# Ways to reach the network, other processes or state that outlives this one, to leave the
# process group that is killed at the end, or to hold memory or disk out of the watchdog's sight.
REFUSED = """
    socket connect bind io_uring_setup setsid setpgid unshare setns mount ptrace process_vm_readv
    process_vm_writev pidfd_open pidfd_getfd pidfd_send_signal rt_sigqueueinfo rt_tgsigqueueinfo
    tkill setpriority ioprio_set sched_setscheduler sched_setparam sched_setattr sched_setaffinity
    migrate_pages move_pages shmget shmat shmctl msgget msgsnd msgrcv msgctl semget semop semtimedop
    semctl mq_open mq_unlink add_key request_key keyctl bpf perf_event_open userfaultfd syslog
    inotify_add_watch fanotify_init memfd_create memfd_secret fallocate truncate openat2
    setxattrat removexattrat file_setattr
"""
# An old libseccomp lacks these names. Since Linux 5.1, a new call has one number on every machine.
NUMBERS = {
    "pidfd_send_signal": 424,
    "io_uring_setup": 425,
    "pidfd_open": 434,
    "openat2": 437,
    "pidfd_getfd": 438,
    "memfd_secret": 447,
    "fchmodat2": 452,
    "setxattrat": 463,
    "removexattrat": 466,
    "file_setattr": 469,
}
FIOSETOWN, SIOCSPGRP = 0x8901, 0x8902
FS_IOC_SETFLAGS, FS_IOC_FSSETXATTR = 0x40086602, 0x401C5820
LOW_WORD = 0xFFFFFFFF


def obstacle() -> str:
    try:
        import pyseccomp  # noqa: F401
    except ImportError, RuntimeError, OSError:
        return "libseccomp is not installed (the package is libseccomp2 on Debian and Ubuntu)"
    return ""


class CallFilter:
    """Starts with the refusals that every way needs. Whatever the process starts inherits it."""

    def __init__(self) -> None:
        import pyseccomp

        self._seccomp = pyseccomp
        self._rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
        for call in REFUSED.split():
            self.refuse(call)
        self.refuse("prlimit64", self.differs(0, 0))
        # Only a datagram socket can be aimed at another address once it is made. RAW is one too.
        for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW):
            self.refuse("socketpair", self.bits(1, 0xF, kind))
        # Before Linux 6.2, Landlock lets a readable file be emptied by opening it this way.
        for call, index in [("open", 1), ("openat", 2)]:
            for mode in (os.O_RDONLY, os.O_ACCMODE):
                self.refuse(call, self.bits(index, os.O_ACCMODE | os.O_TRUNC, mode | os.O_TRUNC))
        for request in (FIOSETOWN, SIOCSPGRP, FS_IOC_SETFLAGS, FS_IOC_FSSETXATTR):
            self.refuse("ioctl", self.bits(1, LOW_WORD, request))

    def bits(self, argument: int, mask: int, value: int) -> Any:
        return self._seccomp.Arg(argument, self._seccomp.MASKED_EQ, mask, value)

    def differs(self, argument: int, value: int) -> Any:
        return self._seccomp.Arg(argument, self._seccomp.NE, value)

    def refuse(self, call: str, *conditions: Any, error: int = errno.EPERM) -> None:
        self._rules.add_rule(self._seccomp.ERRNO(error), NUMBERS.get(call, call), *conditions)

    def ignore(self, call: str) -> None:
        """Have the call report success, and do nothing."""
        self.refuse(call, error=0)

    def refer(self, call: str, *conditions: Any) -> None:
        """Have the call wait for the answer of the process that holds the filter's listener."""
        self._rules.add_rule(self._seccomp.NOTIFY, call, *conditions)

    def load(self) -> None:
        self._rules.load()
