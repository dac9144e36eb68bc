"""Refuse a download in which one person would become several students, or a class become one."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from mlcourse.errors import UsageError
from mlcourse.lms import SYSTEMS, lms_entries
from mlcourse.submissions.listing import UNREADABLE, Item, list_zip

ENDING = re.compile(r"(\.ipynb)*(\.[a-z][a-z0-9]{0,4})?$", re.IGNORECASE)
WORK = re.compile(r"\.(ipynb|zip)\b", re.IGNORECASE)  # A file that can be a whole submission.
LARGEST_ZIP = 2**28  # Bytes. A larger one is not read just to see what it holds.
# What tells one attempt from the next: a copy's number, a date with its time, or a count.
ATTEMPT = re.compile(
    r"\(\d\d?\)"
    r"|20\d\d-\d\d-\d\d([ _T-]\d\d([-_:.]?\d\d){1,2})?"
    r"|(?<![a-z])(attempt|version)[ _-]?\d\d?\b",
    re.IGNORECASE,
)


def refuse_merged_students(path: Path, strangers: Iterable[Collection[Item]]) -> None:
    """Raise if the would-be students whom no LMS named are all an LMS's downloads themselves.

    One such student among others is not enough, or anybody could stop the class's grading.
    """
    most, top = 0, ""
    for items in strangers:
        if not (owners := _owners_within(items)):
            return
        if len(owners) > most:
            most, top = len(owners), next(iter(items)).path.parts[0]
    if most > 1:
        raise UsageError(
            f"'{top}' in {path} holds the work of {most} students, but would be graded as one. "
            "Pass each download from the LMS by itself, with no other beside it."
        )


def _owners_within(items: Collection[Item]) -> set[str]:
    """Return whose work an LMS's names say is in a folder, or in a zip."""
    sizes = {PurePosixPath(*i.path.parts[1:]): i.size for i in items if not i.is_folder}
    for item in items:
        is_zip = len(item.path.parts) == 1 and item.path.suffix.lower() == ".zip"
        if is_zip and item.read and item.size <= LARGEST_ZIP:
            with suppress(*UNREADABLE):
                inside = list_zip(zipfile.ZipFile(io.BytesIO(item.read())))
                sizes |= {file.path: file.size for file in inside}
    work = {file: size for file, size in sizes.items() if WORK.search(file.name)}
    return {entry.owner for _, entry in lms_entries(work, ()).values()}


def refuse_split_students(path: Path, files: list[str], notebooks: Collection[str]) -> None:
    """Raise unless each of the files that lie loose in the download can be a student of its own."""
    work = [file for file in files if WORK.search(file)]
    others = [file for file in files if not WORK.search(file)]
    if pair := _repeated_work(work, notebooks) or _work_with_helpers(work, others):
        systems = ", ".join(lms.title for lms in SYSTEMS.values())
        raise UsageError(
            f"'{pair[0]}' and '{pair[1]}' in {path} seem to be one person's files, but would be "
            f"graded as two students: the layout is none that we know ({systems}). "
            "Put each student's files into one folder, named by their id."
        )


def _words(file: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", ENDING.sub("", file).lower()))


def _repeated_work(work: list[str], notebooks: Collection[str]) -> tuple[str, str] | None:
    """Return two files whose names differ only in the attempt, or in which notebook they are."""
    names = "|".join(map(re.escape, sorted(notebooks, key=len, reverse=True)))
    first: dict[tuple[str, ...], str] = {}
    for file in work:
        bare = _words(re.sub(names, " ", ATTEMPT.sub(" ", file), flags=re.IGNORECASE))
        other = first.setdefault(bare, file)
        if bare and _words(other) != _words(file):
            return other, file
    return None


def _work_with_helpers(work: list[str], others: list[str]) -> tuple[str, str] | None:
    """Return a notebook and a file that starts like it alone, if that is the download's habit.

    One such pair may be chance: two students called Wang, one of whom handed in a PDF.
    """
    starting: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for file in work:
        for length in range(1, len(_words(file)) + 1):
            starting[_words(file)[:length]].add(file)
    stems = {ENDING.sub("", file) for file in work}
    strays = [file for file in others if ENDING.sub("", file) not in stems]
    pairs = []
    for file in strays:
        starts = (_words(file)[:length] for length in range(len(_words(file)), 0, -1))
        alike = next((starting[start] for start in starts if start in starting), set())
        if len(alike) == 1:
            pairs.append((min(alike), file))
    habit = len(pairs) >= 2 and 2 * len(pairs) >= len(strays)
    helpers = [pair for pair in pairs if not pair[1].lower().endswith((".pdf", ".html", ".docx"))]
    return next(iter(pairs if habit else helpers), None)
