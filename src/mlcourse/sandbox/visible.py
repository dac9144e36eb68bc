"""Work out what confined code may read: Python and the system's libraries, and nothing private."""

import site
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import mlcourse
from mlcourse.sandbox.rules import View

SYSTEM = """
    /usr /lib /lib64 /bin /etc/ld.so.cache /etc/localtime /etc/fonts /etc/alternatives
    /etc/mime.types /dev/zero /dev/random /dev/urandom /proc/cpuinfo /proc/meminfo
    /sys/devices/system/cpu /System/Library /Library/Fonts /var/db/timezone /var/db/dyld
    /opt/homebrew/Cellar /opt/homebrew/lib
"""
OF_PYTHON = ("lib", "lib64", "bin", "share", "pyvenv.cfg", "Python", "Resources")  # macOS last.


def view_without(private: Iterable[Path], extra: Iterable[str]) -> View:
    """Return the libraries and the `extra` paths, less everything private.

    A sandbox can only allow. So a folder that holds something private is replaced by its other
    entries. This package is private too, as it holds the solutions.
    """
    prefixes = {sys.prefix, sys.base_prefix}
    packages = [*site.getsitepackages(list(prefixes)), site.getusersitepackages()]
    ours = [Path(mlcourse.__file__).parent, *(Path(folder, "mlcourse") for folder in packages)]
    secrets = {path.resolve() for path in [*private, *ours, Path.home()] if path.exists()}
    roots = [Path(prefix, name) for prefix in prefixes for name in OF_PYTHON]
    roots += [Path(path).expanduser() for path in [*SYSTEM.split(), *packages, *extra]]
    importable = {Path(folder).resolve() for folder in [*sys.path, *packages]}
    listable = set()

    def around_secrets(path: Path) -> Iterator[Path]:
        if not any(secret.is_relative_to(path) for secret in secrets):
            yield path
        elif path not in secrets:
            listable.update({path} & importable)  # Python lists a folder to import from it.
            for entry in path.iterdir():
                if not entry.is_symlink():
                    yield from around_secrets(entry)

    roots = [root for root in roots if root.exists()]
    found = {path for root in roots for path in around_secrets(root.resolve())}
    outermost = [path for path in found if found.isdisjoint(path.parents)]
    steps = [step for root in roots for step in [root, *root.parents] if step.is_symlink()]
    links = {str(step.parent.resolve() / step.name): str(step.resolve()) for step in steps}
    return View(tuple(sorted(map(str, outermost))), tuple(sorted(map(str, listable))), links)


def can_read(view: View, path: Path) -> bool:
    return not {str(path), *map(str, path.parents)}.isdisjoint(view.readable)
