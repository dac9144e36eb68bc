"""Sort a download into students: `<student>.ipynb`, `<student>/`, nbgrader's layout or an LMS's."""

import re
import zipfile
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from mlcourse.errors import UsageError
from mlcourse.files import digest
from mlcourse.lms import lms_entries
from mlcourse.lms.interface import Entry
from mlcourse.notes import Finding
from mlcourse.submissions.layouts import ENDING, WORK, refuse_merged_students, refuse_split_students
from mlcourse.submissions.listing import Item, list_folder, list_zip

# Among the students, a file with such a name is nobody's work. Nor is a hidden folder.
NOT_WORK = re.compile(r"^(~\$|readme(\.txt)?$|index\.html$)|\.(csv|xlsx|db|md)$", re.IGNORECASE)
UNSAFE = re.compile(r'[<>"\\/*?\[\]\x00-\x1f\ud800-\udfff]')  # In a page, a path or a glob.


@dataclass(frozen=True)
class Upload:
    """One student's or group's share of a download."""

    owner: str
    spelled: str  # The id as in the download, which `owner` is unless it cannot name a folder.
    lms: str = ""
    items: dict[str, Item] = field(default_factory=dict)  # By the student's own file names.
    entries: dict[str, Entry] = field(default_factory=dict)  # What the LMS says of each.
    in_place: bool = False  # It is their folder in the course's own `submitted/`.


@dataclass(frozen=True)
class Download:
    path: Path
    uploads: list[Upload]
    passed_over: list[str]  # Files that are nobody's work.


@dataclass(frozen=True)
class Expected:
    """What the course knows that helps to sort a download."""

    assignment: str
    notebooks: Collection[str]
    assignments: Collection[str]
    students: Collection[str] = ()
    is_submitted_folder: bool = False  # Then `<student>/<assignment>/` is our own copy.


def collect(path: Path, expected: Expected) -> Download:
    """Return who handed in what. Nothing is read yet."""
    items, passed_over = _unwrapped(_list(path), expected, zipped=path.is_file())
    entries = _named_by_lms(items, expected)
    found: dict[str, Upload] = {}
    newest_first = sorted(
        items, key=lambda i: -entries[i.path][1].attempt if i.path in entries else 0
    )
    for item in newest_first:
        top, *rest = item.path.parts
        if item.path in entries:
            _add_from_lms(found, item, *entries[item.path])
        elif _is_not_work(item) or (entries and not WORK.search(str(item.path))):
            if not item.is_folder:
                passed_over.append(item)
        elif not rest and not item.is_folder:
            only_notebook = len(expected.notebooks) == 1 and top.endswith(".ipynb")
            file = f"{next(iter(expected.notebooks))}.ipynb" if only_notebook else top
            _add(_upload(found, ENDING.sub("", top)), file, item)
        elif rest:
            _upload(found, top).items["/".join(rest)] = item
        else:
            _upload(found, top)
    if not entries:
        loose = [i.path.name for i in items if len(i.path.parts) == 1 and not i.is_folder]
        work = [name for name in loose if not NOT_WORK.search(name)]
        refuse_split_students(path, work, expected.notebooks)
    if not expected.is_submitted_folder:
        refuse_merged_students(path, [u.items.values() for u in found.values() if not u.lms])
    uploads = [_this_assignment(found[owner], expected) for owner in sorted(found)]
    if not any(uploads):
        raise UsageError(
            f"{path} holds no submissions for {expected.assignment}. Pass a folder or zip of "
            "<student>.ipynb files or <student>/ folders, or your LMS's download."
        )
    if expected.is_submitted_folder:
        passed_over = [item for item in passed_over if len(item.path.parts) == 1]
    return Download(path, list(filter(None, uploads)), [str(item.path) for item in passed_over])


def _list(path: Path) -> list[Item]:
    if path.is_dir():
        return list(list_folder(path))
    if not path.exists():
        raise UsageError(f"{path} does not exist. Pass the folder or zip with the submissions.")
    if path.suffix == ".ipynb":
        info = path.stat()
        return [Item(PurePosixPath(path.name), info.st_size, info.st_mtime, path.read_bytes)]
    try:
        return list(list_zip(zipfile.ZipFile(path)))
    except zipfile.BadZipFile:
        if path.suffix.lower() == ".zip":
            raise UsageError(f"{path} is cut off, or no zip. Download it again.") from None
        raise UsageError(
            f"{path} is neither a folder nor a zip. Pass the submissions: unpack any other "
            "kind of archive first, and give a grade file to --roster."
        ) from None


def _is_not_work(item: Item) -> bool:
    top, *rest = item.path.parts
    return top.startswith(".") or bool(not rest and not item.is_folder and NOT_WORK.search(top))


def _unwrapped(
    items: list[Item], expected: Expected, zipped: bool
) -> tuple[list[Item], list[Item]]:
    """Step into a lone folder that holds the class, but not into one that is a lone student's.

    Return the items inside, and the files left behind.
    """
    work = [item for item in items if not _is_not_work(item)]
    inner = [replace(i, path=PurePosixPath(*i.path.parts[1:])) for i in work if i.path.parts[1:]]
    lone = len({item.path.parts[0] for item in work}) == 1 and not expected.is_submitted_folder
    if not lone or not inner or _named_by_lms(items, expected):
        return items, []
    if not _named_by_lms(inner, expected):
        tops = (i.path.parts[0] for i in inner if WORK.search(str(i.path)))
        names = {ENDING.sub("", top).lower() for top in tops if not top.startswith(".")}
        own = "|".join(map(re.escape, {expected.assignment, *expected.notebooks}))
        copies = re.compile(rf"({own}|untitled)[\W\d]*(copy\d*)?", re.IGNORECASE)
        if any(map(copies.fullmatch, names)) or not (zipped or len(names) > 1):
            return items, []
    inside, left = _unwrapped(inner, expected, zipped=False)
    return inside, [item for item in items if _is_not_work(item) and not item.is_folder] + left


def _named_by_lms(items: list[Item], expected: Expected) -> dict[PurePosixPath, tuple[str, Entry]]:
    return lms_entries({i.path: i.size for i in items if not i.is_folder}, expected.students)


def folder_name(student: str) -> str:
    """Return the id, or something like it if it cannot name a folder."""
    if UNSAFE.search(student) or len(student) > 100 or not student.strip("."):
        return f"{UNSAFE.sub('_', student)[:60]}-{digest(student)[:6]}"
    return student


def _upload(found: dict[str, Upload], spelled: str, lms: str = "") -> Upload:
    owner = folder_name(spelled)
    upload = found.setdefault(owner, Upload(owner, spelled))
    if lms and not upload.lms:
        upload = found[owner] = replace(upload, lms=lms)
    return upload


def _add(upload: Upload, file: str, item: Item) -> str:
    while file in upload.items:
        file = f"other/{file}"
    upload.items[file] = item
    return file


def _add_from_lms(found: dict[str, Upload], item: Item, lms: str, entry: Entry) -> None:
    upload = _upload(found, entry.owner, lms)
    if ".." in PurePosixPath(entry.filename).parts or not entry.filename.strip("./"):
        item = replace(item, refusal=Finding.BAD_NAME)
    if not (entry.members and entry in upload.entries.values()):  # Or it is a member's copy.
        upload.entries[_add(upload, entry.filename, item)] = entry


def _this_assignment(upload: Upload, expected: Expected) -> Upload | None:
    """In nbgrader's layout, `<student>/<assignment>/`, keep only the folder of this assignment."""
    items, name = upload.items, expected.assignment
    loose = {f: items[f] for f in items if f.partition("/")[0] not in expected.assignments}
    inside = {f.partition("/")[2]: items[f] for f in items if f.startswith(f"{name}/")}
    if not expected.is_submitted_folder:
        return replace(upload, items=inside) if inside and not loose and not upload.lms else upload
    # A download may have been put into `submitted/`, where the folder is then our earlier copy.
    loose = {f: i for f, i in loose.items() if f in upload.entries or not ("/" in f or i.is_folder)}
    if any(not _is_not_work(replace(i, path=PurePosixPath(f))) for f, i in loose.items()):
        return replace(upload, items=loose)
    return replace(upload, items=inside, in_place=True) if inside or name in items else None
