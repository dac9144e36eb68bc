"""Turn a student's process's claims about what it was denied into obstacles."""

import importlib.util
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from mlcourse import code
from mlcourse.engine.job import Hindrance, Obstacle
from mlcourse.engine.lookout import MOST_SIGHTINGS, Sighting
from mlcourse.engine.older_libraries import LIBRARIES
from mlcourse.sandbox.rules import Confinement, Way
from mlcourse.sandbox.visible import can_read

MODULE_NAME = re.compile(r"[\w.]{1,60}")
NEVER_INSTALLED = ("google", "google.colab")  # No machine but Colab's has these.
MOST_NAMED = 4


def confirmed(sightings: Any, rules: Confinement, nameable: list[str] | None) -> list[Obstacle]:
    """Return the obstacles that hold up.

    Once the process has seen something hidden, it could spell that out in a name. Then only the
    modules in `nameable` are named, and no path is.
    """
    found = []
    for sighting in sightings[:MOST_SIGHTINGS] if isinstance(sightings, list) else []:
        match sighting:
            case [Sighting.MODULE, str(name)]:
                if MODULE_NAME.fullmatch(name) and name not in NEVER_INSTALLED:
                    safe = nameable is None or name in nameable
                    found.append(Obstacle(Hindrance.MISSING_MODULE, name if safe else "a module"))
            case [Sighting.VERSION, str(name)] if name in LIBRARIES:
                found.append(Obstacle(Hindrance.MISSING_MODULE, f"another version of {name}"))
            case [Sighting.KEYBOARD, _]:
                found.append(Obstacle(Hindrance.SANDBOX, "the keyboard"))
            case _ if rules.way is Way.UNCONFINED:
                pass
            case [Sighting.NETWORK, _]:
                found.append(Obstacle(Hindrance.SANDBOX, "the network"))
            case [Sighting.CALL, _]:
                found.append(Obstacle(Hindrance.SANDBOX, "a system call"))
            case [Sighting.READ | Sighting.WRITE as kind, str(path)]:
                if path.isprintable() and _is_refused(path[:200], kind == Sighting.WRITE, rules):
                    subject = path[:200] if nameable is None else "a file outside its folder"
                    found.append(Obstacle(Hindrance.SANDBOX, subject))
    return found


def _is_refused(name: str, writing: bool, rules: Confinement) -> bool:
    """Return whether the path would have worked outside the sandbox."""
    path = Path(os.path.realpath(name))
    if writing:
        return os.access(path.parent, os.W_OK)
    listable = str(path) in rules.view.listable
    return os.access(path, os.R_OK) and not can_read(rules.view, path) and not listable


def missing_imports(sources: Iterable[str]) -> list[str]:
    """Return the first few packages that the code imports and this machine lacks."""
    names = dict.fromkeys(m.split(".")[0] for text in sources for m in code.imported_modules(text))
    absent = [n for n in names if n not in sys.modules and not importlib.util.find_spec(n)]
    return absent[:MOST_NAMED]
