"""See a folder or a zip as a list of files, and read one student's share within the limits."""

import functools
import os
import stat
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath, PureWindowsPath

from mlcourse.files import PARTIAL, Files
from mlcourse.notes import Finding, Ungradable, note

MOST_FILES = 5000
DEEPEST_FOLDER = 20
LONGEST_PATH = 1000  # Bytes.
UTF8_FLAG = 0x800  # Of an entry in a zip.
JUNK = {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", "__pycache__", ".git", ".venv", "venv"}
UNREADABLE = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class Item:
    path: PurePosixPath
    size: int = 0
    saved: float = 0  # When it was last changed, in seconds since 1970.
    read: Callable[[], bytes] | None = None  # None for a folder.
    refusal: Finding | None = None  # Why no submission may hold it.

    @property
    def is_folder(self) -> bool:
        return self.read is None and not self.refusal


@dataclass(frozen=True)
class Allowance:
    """How much one student may hand in. Copies of the files that we supplied do not count."""

    megabytes: int
    supplied: Files

    def is_supplied(self, name: str, size: int) -> bool:
        return (PurePosixPath(name).name, size) in self._supplied_sizes

    @functools.cached_property
    def _supplied_sizes(self) -> set[tuple[str, int]]:
        return {(PurePosixPath(name).name, len(data)) for name, data in self.supplied.items()}

    def check(self, sizes: Mapping[str, int]) -> None:
        if len(sizes) > MOST_FILES + len(self.supplied):
            raise Ungradable(note(Finding.TOO_MANY_FILES, MOST_FILES))
        free = sum(size for name, size in sizes.items() if self.is_supplied(name, size))
        size = sum(sizes.values()) - min(free, sum(map(len, self.supplied.values())))
        if size > self.megabytes * 2**20:
            raise Ungradable(note(Finding.TOO_LARGE, round(size / 2**20), self.megabytes))


def list_folder(root: Path, below: PurePosixPath | None = None) -> Iterator[Item]:
    below = below or PurePosixPath()
    for name in sorted(os.listdir(root / below)):  # noqa: PTH208
        path = below / name
        if _is_junk(path):
            continue
        info = (root / path).lstat()
        if stat.S_ISLNK(info.st_mode):
            yield Item(path, refusal=Finding.LINK)
        elif stat.S_ISREG(info.st_mode):
            yield Item(path, info.st_size, info.st_mtime, (root / path).read_bytes)
        elif len(path.parts) > DEEPEST_FOLDER:
            yield Item(path, refusal=Finding.TOO_DEEP)
        elif stat.S_ISDIR(info.st_mode):
            yield Item(path)
            try:
                yield from list_folder(root, path)
            except OSError:
                yield Item(path / "*", refusal=Finding.UNREADABLE)


def list_zip(archive: zipfile.ZipFile) -> Iterator[Item]:
    for info in archive.infolist():
        given = PureWindowsPath(_name_of(info))  # It knows both kinds of slash, and drives.
        path = PurePosixPath(*(part for part in given.parts if part not in ("..", given.anchor)))
        if _is_junk(path) or not path.parts:
            continue
        if given.anchor or ".." in given.parts:
            yield Item(path, refusal=Finding.OUTSIDE_ZIP)
        elif len(path.parts) > DEEPEST_FOLDER:
            yield Item(path, refusal=Finding.TOO_DEEP)
        elif info.is_dir():
            yield Item(path)
        else:
            saved = time.mktime((*info.date_time, 0, 0, -1)) if info.date_time[0] > 1980 else 0
            yield Item(path, info.file_size, saved, functools.partial(_read_entry, archive, info))


def _name_of(info: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so, and zipfile then reads them as CP437."""
    if not info.flag_bits & UTF8_FLAG:
        with suppress(UnicodeError):
            return info.filename.encode("cp437").decode()
    return info.filename


def _read_entry(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("unusual compression")  # zipfile unpacks the others with no bound.
    with archive.open(info) as entry:
        return entry.read(info.file_size + 1)


def _is_junk(path: PurePosixPath) -> bool:
    return path.name.startswith("._") or path.match(PARTIAL) or not JUNK.isdisjoint(path.parts)


def read_items(items: Mapping[str, Item], allowance: Allowance, used: Files | None = None) -> Files:
    """Return the files' contents, or refuse before reading any. `used` counts in the limits."""
    for name, item in items.items():
        if item.refusal or len(name.encode(errors="replace")) > LONGEST_PATH:
            raise Ungradable(note(item.refusal or Finding.BAD_NAME, name[:80]))
    sizes = {name: len(content) for name, content in (used or {}).items()}
    allowance.check(sizes | {name: item.size for name, item in items.items()})
    files: Files = {}
    for name, item in items.items():
        try:
            if item.read:
                files[name] = item.read()
        except UNREADABLE:
            raise Ungradable(note(Finding.UNREADABLE, name)) from None
    return files
