"""Whole-or-nothing writes, and folders as dictionaries."""

import fnmatch
import hashlib
import io
import os
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path

Files = dict[str, bytes]  # By relative path, with forward slashes.
PARTIAL = ".*.partial"  # What a run that was killed may leave of a file.
CLUTTER = (PARTIAL, ".ipynb_checkpoints", "__pycache__", "*.pyc", ".DS_Store", ".*_cache")


def write_whole(path: Path, content: bytes | str) -> None:
    """Write a file so that a kill or a full disk leaves the old one or the new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(
            content.encode(errors="replace") if isinstance(content, str) else content
        )
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def read_tree(folder: Path, ignore: Iterable[str] = CLUTTER) -> Files:
    """Return the files below one of the instructor's folders, in a fixed order."""
    names = sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())
    return {name: (folder / name).read_bytes() for name in names if not is_ignored(name, ignore)}


def is_ignored(name: str, patterns: Iterable[str]) -> bool:
    """Return whether the file, or a folder that it is in, fits one of the patterns."""
    return any(fnmatch.filter(name.split("/"), pattern) for pattern in patterns)


def write_tree(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write those of the files that the folder does not hold already."""
    for name, content in files.items():
        path = folder / name
        if not path.is_file() or path.read_bytes() != content:
            write_whole(path, content)


def digest(*parts: object) -> str:
    """Return a short fingerprint of text, of files, or of anything else with a stable repr."""
    total = hashlib.sha256()
    for part in parts:
        if isinstance(part, dict):
            part = sorted((key, digest(value)) for key, value in part.items())
        total.update(hashlib.sha256(part if type(part) is bytes else ascii(part).encode()).digest())
    return total.hexdigest()[:16]


def zipped(files: Mapping[str, bytes], compression: int = zipfile.ZIP_DEFLATED) -> bytes:
    """Return a zip without dates, in which a file that starts with #! is executable."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, wherever it is built.
            entry.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, content, compression)
    return buffer.getvalue()
