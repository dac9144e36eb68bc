"""Linux 5.13 and later: Landlock for files, and seccomp for the rest. It needs no privilege."""

import errno
import functools
import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from mlcourse.sandbox import process, syscalls, warden
from mlcourse.sandbox.rules import Confinement, View
from mlcourse.sandbox.syscalls import LOW_WORD, CallFilter

if TYPE_CHECKING:
    from py_landlock import Landlock

# Landlock does not guard a file's attributes. These calls report success and do nothing, so that
# copying a file in the scratch folder still works.
IGNORED = """
    chown fchown lchown fchownat utime utimes futimesat setxattr lsetxattr fsetxattr
    removexattr lremovexattr fremovexattr
"""
F_SETOWN, F_SETOWN_EX = 8, 15
SCOPES_SIGNALS = 6  # The version of Landlock, from Linux 6.12, that keeps signals inside.


def obstacle() -> str:
    from py_landlock import LandlockError, get_abi_version

    try:
        get_abi_version()
    except LandlockError, OSError:
        return "this kernel has no Landlock (it came with Linux 5.13, and may be switched off)"
    return syscalls.obstacle()


def confine(rules: Confinement, folder: Path) -> int:
    process.prepare(rules, folder)
    process.drop_capabilities()
    leader, to_warden = warden.continue_under_warden(folder)
    scoped = _restrict_files(rules.view, folder)
    with to_warden:
        try:
            warden.hand_over(_filter(scoped, refers=True), to_warden)
        except OSError:  # Before libseccomp 2.5, or under another's listener, as WSL 2 may have.
            _filter(scoped, refers=False).load()
    return leader


@functools.cache
def reading_rules(view: View) -> Landlock:
    """Return the rules that are the same for all. Each process applies its own copy, by forking."""
    from py_landlock import AccessFs, Landlock

    rules = Landlock(strict=False)  # What an older kernel lacks, seccomp makes up for.
    for path in view.readable:
        listing = AccessFs.READ_DIR if Path(path).is_dir() else 0
        rules.add_path_rule(path, access=AccessFs.READ_FILE | AccessFs.EXECUTE | listing)
    return rules.add_path_rule(*view.listable, access=AccessFs.READ_DIR)


def _restrict_files(view: View, folder: Path) -> bool:
    """Return whether Landlock keeps signals inside too."""
    from py_landlock import AccessFs, RulesetError, get_abi_version

    rules = reading_rules(view)
    rules.add_path_rule("/proc/self", access=AccessFs.READ_FILE | AccessFs.READ_DIR)
    rules.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)
    rules.allow_read_write(folder)
    rules.add_path_rule(folder, access=AccessFs.EXECUTE | AccessFs.REFER | AccessFs.MAKE_FIFO)
    if get_abi_version() >= SCOPES_SIGNALS:
        with suppress(RulesetError):  # RHEL 9 claims that version, and rejects its scopes.
            rules.apply()
            return True
    rules.allow_all_scope().apply()
    return False


def _filter(scoped: bool, refers: bool) -> CallFilter:
    calls = CallFilter()
    for call in IGNORED.split():
        calls.ignore(call)
    calls.refuse("fchmodat2", error=errno.ENOSYS)  # The C library then uses an older call.
    if refers:
        for call in warden.FILE_CALLS:
            calls.refer(call)
    else:
        for call in warden.MODE_CALLS:
            calls.ignore(call)
        # Without times it is `Path.touch`, which takes success to mean that the file exists.
        calls.refuse("utimensat", calls.differs(2, 0), error=0)
        calls.refuse("utimensat", calls.bits(2, 2**64 - 1, 0), error=errno.ENOENT)
    if not scoped:
        for call in warden.SIGNAL_CALLS:
            (calls.refer if refers else calls.refuse)(call, calls.differs(0, os.getpid()))
        for command in (F_SETOWN, F_SETOWN_EX):
            calls.refuse("fcntl", calls.bits(1, LOW_WORD, command))
    return calls
