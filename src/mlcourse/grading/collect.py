"""Sort a download into students: `<student>.ipynb`, `<student>/`, Canvas, Moodle or nbgrader."""

import re
import zipfile
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from mlcourse.errors import UsageError
from mlcourse.files import digest
from mlcourse.grading.listing import Item, list_folder, list_zip
from mlcourse.lms.downloads import Entry, recognise

ENDING = re.compile(r"(\.ipynb)*(\.[a-z][a-z0-9]{0,4})?$", re.IGNORECASE)
NOT_WORK = re.compile(r"^(\.|~\$|readme\b|index\.html$)|\.(csv|xlsx|db|md)$", re.IGNORECASE)
WORK = re.compile(r"\.(ipynb|zip)\b", re.IGNORECASE)
UNSAFE = re.compile(r'[<>"\\/*?\[\]\x00-\x1f\ud800-\udfff]')  # In a page, a path or a glob.


@dataclass
class Origin:
    """What the download says about a submission, beyond its files."""

    name: str = ""
    lms: str = ""
    late: bool = False
    downloaded: dict[str, str] = field(default_factory=dict)  # Each file's path in the download.
    attempts: dict[str, int] = field(default_factory=dict)  # For each file; larger is later.


@dataclass
class Submission:
    student: str
    items: dict[str, Item] = field(default_factory=dict)
    origin: Origin = field(default_factory=Origin)


def collect(
    path: Path, name: str, notebooks: list[str], assignments: list[str]
) -> list[Submission]:
    """Return who handed in what for the assignment `name`. Nothing is read yet."""
    items = _unwrapped(_list(path), {name, *notebooks}, zipped=path.is_file())
    entries = _lms_entries(items)
    found: dict[str, Submission] = {}
    for item in sorted(items, key=lambda i: -entries[i.path].attempt if i.path in entries else 0):
        top, *rest = item.path.parts
        if entry := entries.get(item.path):
            _add_download(_submission(found, entry.student), item, entry)
        elif NOT_WORK.search(top) or (entries and not WORK.search(str(item.path))):
            continue
        elif not rest and not _is_folder(item):
            single = len(notebooks) == 1 and top.endswith(".ipynb")
            submission = _submission(found, ENDING.sub("", top))
            _add(submission, f"{notebooks[0]}.ipynb" if single else top, item)
        else:
            submission = _submission(found, top)
            if rest:
                submission.items["/".join(rest)] = item
    nbgraders = path.resolve().name == "submitted"
    chosen = [
        _this_assignment(found[student], name, assignments, nbgraders) for student in sorted(found)
    ]
    if not any(chosen):
        raise UsageError(
            f"{path} holds no submissions for {name}. Pass a folder or zip of <student>.ipynb "
            "files or <student>/ folders, or a download from Canvas or Moodle."
        )
    return [submission for submission in chosen if submission]


def stored_submission(student: str, folder: Path) -> Submission:
    return Submission(student, {str(item.path): item for item in list_folder(folder)})


def _list(path: Path) -> list[Item]:
    if path.is_dir():
        return list(list_folder(path))
    if not path.exists():
        raise UsageError(f"{path} does not exist. Pass the folder or zip with the submissions.")
    if path.suffix == ".ipynb":
        return [Item(PurePosixPath(path.name), path.stat().st_size, path.read_bytes)]
    try:
        return list(list_zip(zipfile.ZipFile(path)))
    except zipfile.BadZipFile:
        raise UsageError(f"{path} is no folder and no whole zip. Download it again.") from None


def _is_folder(item: Item) -> bool:
    return item.read is None and not item.refusal


def _unwrapped(items: list[Item], own_names: set[str], zipped: bool) -> list[Item]:
    """Step into a lone folder that holds the class, but not into one that is a lone student's."""
    items = [i for i in items if len(i.path.parts) > 1 or not NOT_WORK.search(i.path.name)]
    inner = [replace(i, path=PurePosixPath(*i.path.parts[1:])) for i in items if i.path.parts[1:]]
    if len({item.path.parts[0] for item in items}) != 1 or not inner or _lms_entries(items):
        return items
    work = [i.path.parts[0] for i in inner if WORK.search(str(i.path))]
    names = {ENDING.sub("", top).lower() for top in work if not top.startswith(".")}
    copies = re.compile(rf"({'|'.join(map(re.escape, own_names))}|untitled)[\W\d]*(copy\d*)?", re.I)
    if any(map(copies.fullmatch, names)) and not _lms_entries(inner):
        return items
    wrapper = zipped or len(names) > 1 or _lms_entries(inner)
    return _unwrapped(inner, own_names, zipped=False) if wrapper else items


def _lms_entries(items: list[Item]) -> dict[PurePosixPath, Entry]:
    files = [item.path for item in items if not _is_folder(item)]
    entries = {path: entry for path in files if (entry := recognise(path))}
    # Canvas never repeats an attachment's id, so `hw_2_1_ann` and `hw_2_1_bob` are not its names.
    uses = Counter(entry.attempt for entry in entries.values() if entry.attempt)
    return {path: entry for path, entry in entries.items() if uses[entry.attempt] <= 1}


def _submission(found: dict[str, Submission], student: str) -> Submission:
    if UNSAFE.search(student) or len(student) > 100 or not student:
        student = f"{UNSAFE.sub('_', student)[:60]}-{digest(student)[:6]}"
    return found.setdefault(student, Submission(student))


def _add(submission: Submission, file: str, item: Item) -> str:
    while file in submission.items:
        file = f"other/{file}"
    submission.items[file] = item
    return file


def _add_download(submission: Submission, item: Item, entry: Entry) -> None:
    if ".." in PurePosixPath(entry.filename).parts or not entry.filename.strip("./"):
        item = replace(item, refusal="has a name that is no file's")
    file, origin = _add(submission, entry.filename, item), submission.origin
    origin.name, origin.lms = entry.name, entry.lms
    origin.late |= entry.late
    origin.downloaded[file], origin.attempts[file] = str(item.path), entry.attempt


def _this_assignment(
    submission: Submission, name: str, assignments: list[str], nbgraders: bool
) -> Submission | None:
    """In nbgrader's layout, `<student>/<assignment>/`, keep only the folder of this assignment."""
    items = submission.items
    loose = {file: items[file] for file in items if file.partition("/")[0] not in assignments}
    inside = {f.partition("/")[2]: items[f] for f in items if f.startswith(f"{name}/")}
    if not nbgraders:
        alone = inside and not loose and not submission.origin.lms
        return replace(submission, items=inside) if alone else submission
    # A download may have been put into `submitted/`, where the folder is then our earlier copy.
    flat = submission.origin.downloaded
    loose = {f: i for f, i in loose.items() if f in flat or ("/" not in f and not _is_folder(i))}
    if any(not NOT_WORK.search(file) for file in loose):
        return replace(submission, items=loose)
    return replace(submission, items=inside) if inside or name in items else None
