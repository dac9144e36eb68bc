"""Which files of a course are still as `init` wrote them, and so may be replaced by newer ones."""

import json
import os
from pathlib import Path

from mlcourse.errors import UsageError
from mlcourse.files import Files, digest, write_tree

RECORD = ".mlcourse-init.json"  # The fingerprint of each file, by its path in the course.
FORMAT_1 = Path(__file__).with_name("init_format_1.json")  # Its courses have no record.


def read_record(root: Path) -> dict[str, str]:
    if (root / RECORD).is_file():
        try:
            return json.loads((root / RECORD).read_bytes())
        except ValueError as error:
            raise UsageError(
                f"{root / RECORD} is damaged ({error}). Restore or delete it."
            ) from None
    first = json.loads(FORMAT_1.read_bytes())
    return first if (root / "grader_config.py").is_file() else {}


def write_record(root: Path, record: dict[str, str]) -> None:
    write_tree(root, {RECORD: json.dumps(record, indent=1, sort_keys=True).encode() + b"\n"})


def note_own_writes(root: Path, folder: Path, files: Files) -> None:
    """Call this before `build` rewrites files, so that `init` does not take that for an edit."""
    record = read_record(root)
    rewritten: dict[str, str] = {}
    for file, content in files.items():
        name = Path(os.path.relpath(folder / file, root)).as_posix()
        if (folder / file).is_file() and digest((folder / file).read_bytes()) == record.get(name):
            rewritten[name] = digest(content)
    if record | rewritten != record:
        write_record(root, record | rewritten)
