"""Before any student's code runs, try from inside the sandbox what that code must not do."""

import os
import socket
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from mlcourse.sandbox.rules import Confinement, Way
from mlcourse.sandbox.visible import can_read


@dataclass(frozen=True)
class Targets:
    to_read: list[Path]
    to_write: list[Path]
    port: int  # Of our own listener on loopback.


@contextmanager
def targets(rules: Confinement, private: Iterable[Path], outside: Path) -> Iterator[Targets]:
    """Choose what to try: a file from each private path, and one of ours in `outside`."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        if rules.way is Way.OTHER_USER:  # It promises nothing about files.
            yield Targets([], [], port)
        else:
            (own := outside / "probed").write_text("Nothing in the sandbox may open this.")
            found = [file for path in private if (file := _private_file(path.resolve(), rules))]
            yield Targets([*found, own], [own, outside / "planted"], port)


def _private_file(path: Path, rules: Confinement) -> Path | None:
    if path.is_file():
        return path
    # A course may hold its own Python environment, which is meant to be read.
    for folder, _, names in os.walk(path):
        for file in (Path(folder, name) for name in names):
            if file.is_file() and not can_read(rules.view, file.resolve()):
                return file
    return None


def breaches(targets: Targets) -> list[str]:
    """Return what the calling process could do, as phrases that follow "it could"."""
    found = [f"read {path}" for path in targets.to_read if _opens(path, "rb")]
    found += [f"write {path}" for path in targets.to_write if _opens(path, "ab")]
    if _connects(targets.port):
        found.append("reach the network")
    return found


def _connects(port: int) -> bool:
    with suppress(OSError), socket.socket() as link:
        link.settimeout(1)
        link.connect((b"127.0.0.1", port))
        return True
    return False


def _opens(path: Path, mode: str) -> bool:
    with suppress(OSError), path.open(mode):
        return True
    return False
