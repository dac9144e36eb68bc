"""macOS: Seatbelt, entered through `sandbox_init_with_parameters` as Chromium does."""

import ctypes
import os
from pathlib import Path

from mlcourse.sandbox import process
from mlcourse.sandbox.rules import Confinement, View, semaphore_prefix

LIBRARY = "/usr/lib/libsandbox.1.dylib"
ALWAYS = """\
(version 1)
(deny default)
(allow process-fork process-exec file-read-metadata sysctl-read)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(deny process-info*)
(allow ipc-posix-sem (ipc-posix-name-prefix (param "SEMAPHORES")))
(allow signal process-info* (target same-sandbox))
(allow file-read-data (literal "/"))
(allow file-read* file-write-data (literal "/dev/null"))
"""


def obstacle() -> str:
    try:
        ctypes.CDLL(LIBRARY)
    except OSError:
        return f"{LIBRARY} cannot be loaded"
    return ""


def profile(view: View, folder: Path) -> tuple[str, dict[str, str]]:
    """Return the profile and its parameters. Paths go in as parameters, so none needs quoting."""
    grants = [("file-read* file-map-executable", "subpath", path) for path in view.readable]
    grants += [("file-read-data", "literal", path) for path in view.listable]
    grants += [("file-read* file-map-executable file-write*", "subpath", str(folder))]
    lines, parameters = [], {"SEMAPHORES": f"{semaphore_prefix()}-"}
    for number, (operations, reach, path) in enumerate(grants):
        lines.append(f'(allow {operations} ({reach} (param "PATH_{number}")))')
        parameters[f"PATH_{number}"] = path
    return ALWAYS + "\n".join(lines), parameters


def confine(rules: Confinement, folder: Path) -> int:
    process.prepare(rules, folder)
    leader = process.lead_group()
    text, parameters = profile(rules.view, folder)
    words = [os.fsencode(word) for pair in parameters.items() for word in pair]
    array, error = (ctypes.c_char_p * (len(words) + 1))(*words, None), ctypes.c_char_p()
    enter = ctypes.CDLL(LIBRARY).sandbox_init_with_parameters
    if enter(text.encode(), ctypes.c_uint64(0), array, ctypes.byref(error)):
        raise OSError(f"Seatbelt refused the profile: {error.value!r}")
    return leader
