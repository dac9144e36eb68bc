"""See a folder or a zip as a list of files, and read one student's share within the limits."""

import functools
import io
import os
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath, PureWindowsPath

from mlcourse.errors import Ungradable
from mlcourse.files import Files

MOST_FILES = 5000
DEEPEST_FOLDER = 20
DEEPEST_ZIP = 3
JUNK = {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", "__pycache__", ".git", ".venv", "venv"}
UNREADABLE = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class Item:
    path: PurePosixPath
    size: int = 0
    read: Callable[[], bytes] | None = None  # None for a folder.
    refusal: str = ""  # Why no submission may hold it.


def list_folder(root: Path, below: PurePosixPath | None = None) -> Iterator[Item]:
    below = below or PurePosixPath()
    for name in sorted(os.listdir(root / below)):  # noqa: PTH208
        path = below / name
        if _is_junk(path):
            continue
        info = (root / path).lstat()
        if stat.S_ISLNK(info.st_mode):
            yield Item(path, refusal="is a link, which could lead outside the submission")
        elif stat.S_ISREG(info.st_mode):
            yield Item(path, info.st_size, (root / path).read_bytes)
        elif len(path.parts) > DEEPEST_FOLDER:
            yield Item(path, refusal=f"is more than {DEEPEST_FOLDER} folders deep")
        elif stat.S_ISDIR(info.st_mode):
            yield Item(path)
            try:
                yield from list_folder(root, path)
            except OSError as error:
                yield Item(path / "*", refusal=f"cannot be read ({error.strerror})")


def list_zip(archive: zipfile.ZipFile) -> Iterator[Item]:
    for info in archive.infolist():
        given = PureWindowsPath(info.filename)  # It knows both kinds of slash, and drives.
        path = PurePosixPath(*(part for part in given.parts if part not in ("..", given.anchor)))
        if _is_junk(path) or not path.parts:
            continue
        if given.anchor or ".." in given.parts:
            yield Item(path, refusal="has a path that leads outside the zip")
        elif len(path.parts) > DEEPEST_FOLDER:
            yield Item(path, refusal=f"is more than {DEEPEST_FOLDER} folders deep")
        elif info.is_dir():
            yield Item(path)
        else:
            yield Item(path, info.file_size, functools.partial(_read_entry, archive, info))


def _read_entry(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("unusual compression")  # zipfile unpacks the others with no bound.
    with archive.open(info) as entry:
        return entry.read(info.file_size + 1)


def _is_junk(path: PurePosixPath) -> bool:
    return path.name.startswith("._") or not JUNK.isdisjoint(path.parts)


def read_items(items: Mapping[str, Item], megabytes: int, used: Files | None = None) -> Files:
    """Return the files' contents, or refuse before reading any. `used` counts in the limits."""
    used = used or {}
    for name, item in items.items():
        if item.refusal or len(name.encode(errors="replace")) > 1000:
            raise Ungradable(
                f"{name[:80].replace('//', '/')} {item.refusal or 'has too long a name'}"
            )
    if len(items) + len(used) > MOST_FILES:
        raise Ungradable(f"it holds more than {MOST_FILES} files")
    size = sum(item.size for item in items.values()) + sum(map(len, used.values()))
    if size > megabytes * 2**20:
        raise Ungradable(f"it is {size / 2**20:.0f} MB, and the limit is {megabytes} MB")
    files: Files = {}
    for name, item in items.items():
        try:
            files |= {name: item.read()} if item.read else {}
        except UNREADABLE as error:
            raise Ungradable(f"{name} cannot be read ({error})") from None
    return files


def unzip_all(files: Files, megabytes: int) -> Files:
    """Return the files with each zip replaced by a folder of its name."""
    files = dict(files)
    for depth in range(DEEPEST_ZIP + 1):
        for name in [n for n in files if n.lower().endswith(".zip") and n.count("//") == depth]:
            if depth == DEEPEST_ZIP:
                raise Ungradable(f"it holds zips nested more than {DEEPEST_ZIP} deep")
            try:
                archive = zipfile.ZipFile(io.BytesIO(files[name]))
            except UNREADABLE:
                continue  # It stays, and is reported if there is nothing else to grade.
            inside = {f"{name}//{item.path}": item for item in list_zip(archive)}
            files |= read_items(inside, megabytes, used=files)
            del files[name]
    return {name.replace("//", "/"): content for name, content in files.items()}
