"""The source of the modules that lie beside a notebook, by their names."""

import functools
from pathlib import Path

from mlcourse.files import Files

LARGEST = 300_000  # Bytes.
TOO_LARGE = "exec(source)"  # Stands for a larger one, which may then do anything.


def modules_among(files: Files) -> dict[str, str]:
    return {
        name.removesuffix(".py").removesuffix("/__init__").replace("/", "."): (
            content.decode("utf-8-sig", "replace") if len(content) <= LARGEST else TOO_LARGE
        )
        for name, content in files.items()
        if name.endswith(".py")
    }


@functools.cache
def given_modules() -> dict[str, str]:
    """Return the instructor's modules. A judge's working folder is its own copy of their files."""
    return modules_among({str(p): p.read_bytes() for p in Path().rglob("*.py") if p.is_file()})
