"""Keep each task's recorded results between builds, since running every mistake is slow.

An entry counts only while its first line is the checksum of its content, of the files that it came
from, of this program and of the libraries. `verify` never reads one.
"""

import functools
import sys
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from mlcourse import checker
from mlcourse.files import digest, read_tree, write_whole

LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "matplotlib")


def cached(path: Path, inputs: str, compute: Callable[[], str]) -> str:
    """Return the text that `compute` gives for inputs with this checksum."""
    if path.is_file():
        checksum, _, text = path.read_text(encoding="utf-8", errors="replace").partition("\n")
        if checksum == digest(inputs, _program(), text):
            return text
    text = compute()
    write_whole(path, f"{digest(inputs, _program(), text)}\n{text}")
    return text


@functools.cache
def _program() -> str:
    sources = [read_tree(Path(file).parent) for file in (__file__, checker.__file__)]
    return digest(*sources, sys.version, [version(library) for library in LIBRARIES])
