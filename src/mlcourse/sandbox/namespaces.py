"""Linux without Landlock: namespaces, as Bubblewrap sets them up, and seccomp.

The process gets a file system that holds only what it may read, and sees no network and no other
process. Bubblewrap itself starts a new program, which would load the libraries for each student.
"""

import ctypes
import functools
import os
import re
import subprocess
from pathlib import Path

from mlcourse.sandbox import process, syscalls
from mlcourse.sandbox.rules import Confinement, View

NEW_MOUNTS, NEW_IPC, NEW_USERS, NEW_PIDS, NEW_NETWORK = 0x20000, 2**27, 2**28, 2**29, 2**30
READ_ONLY, NO_SUID, NO_DEVICES, NO_EXEC, REMOUNT = 1, 2, 4, 8, 32
BIND, RECURSIVE, PRIVATE = 2**12, 2**14, 2**18
TRIAL = "unshare --map-root-user --mount --ipc --net --pid --fork --mount-proc true"


@functools.cache
def obstacle() -> str:
    if subprocess.run(TRIAL, shell=True, capture_output=True).returncode:
        return f"this user cannot make namespaces (`{TRIAL}` fails)"
    return syscalls.obstacle()


def confine(rules: Confinement, folder: Path) -> int:
    process.prepare(rules, folder)
    user, group = os.geteuid(), os.getegid()
    process.call_libc("unshare", NEW_USERS | NEW_MOUNTS | NEW_IPC | NEW_PIDS | NEW_NETWORK)
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
    Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    leader = process.continue_in_child()  # Only a child enters the new namespace of processes.
    working = Path.cwd()
    os.chroot(_new_root(rules.view, folder))
    os.chdir(working)
    process.drop_capabilities()
    syscalls.CallFilter().load()
    return leader


def _new_root(view: View, folder: Path) -> Path:
    """Put together a file system in which only `folder` can be written, and return its place."""
    root = folder / ".root"
    root.mkdir(exist_ok=True)
    _mount("", Path("/"), "", RECURSIVE | PRIVATE)
    _mount("tmpfs", root, "tmpfs", NO_SUID)
    for path in [*view.readable, os.devnull]:
        if not path.startswith("/proc/"):
            _bind(Path(path), root, RECURSIVE)
    for link, target in view.links.items():
        if not os.path.lexists(place := root / link.lstrip("/")):
            place.parent.mkdir(parents=True, exist_ok=True)
            place.symlink_to(target)
    own = _bind(folder, root, 0)
    (root / "proc").mkdir()
    _mount("proc", root / "proc", "proc", NO_SUID | NO_DEVICES | NO_EXEC)
    for place in _mount_points():
        if place.is_relative_to(root) and place != own:
            locked = os.statvfs(place).f_flag & (NO_DEVICES | NO_EXEC)  # These cannot be cleared.
            _mount("", place, "", REMOUNT | BIND | READ_ONLY | NO_SUID | locked)
    return root


def _bind(source: Path, root: Path, flags: int) -> Path:
    place = root / source.relative_to("/")
    if not place.exists():
        place.parent.mkdir(parents=True, exist_ok=True)
        (place.mkdir if source.is_dir() else place.touch)()
    _mount(str(source), place, "", BIND | flags)
    return place


def _mount(source: str, place: Path, kind: str, flags: int) -> None:
    names = map(os.fsencode, (source, str(place), kind))
    process.call_libc("mount", *names, ctypes.c_ulong(flags), None)


def _mount_points() -> list[Path]:
    """Return where anything is mounted. The kernel writes a space in a path as \\040."""
    escaped = [line.split()[4] for line in Path("/proc/self/mountinfo").read_bytes().splitlines()]
    names = [re.sub(rb"\\(\d{3})", lambda m: bytes([int(m[1], 8)]), name) for name in escaped]
    return [Path(os.fsdecode(name)) for name in names]
