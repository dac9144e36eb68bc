"""Refuse the download of another assignment, before any of it displaces the right work."""

import re
from collections import Counter
from contextlib import suppress

from mlcourse.course import Course
from mlcourse.errors import UsageError
from mlcourse.files import Files
from mlcourse.notes import Ungradable
from mlcourse.repair.reading import looks_like_notebook, read_cells
from mlcourse.repair.unzip import unzip_work
from mlcourse.submissions.collect import Download
from mlcourse.submissions.store import Store

SAMPLE = 15  # Submissions that are looked at.
SHORTEST_LINE = 12  # Characters. Shorter lines are common to all notebooks.
UNKNOWN = ""


def refuse_wrong_download(course: Course, name: str, download: Download, store: Store) -> None:
    uploads = [upload for upload in download.uploads if not upload.in_place]
    sample = uploads[:: max(1, len(uploads) // SAMPLE)]
    if not sample:
        return
    own_first = sorted(course.assignments(), key=lambda other: other != name)
    known = {other: _traits(_sources(course, other)) for other in own_first}
    votes: Counter[str] = Counter()
    for upload in sample:
        with suppress(Ungradable):
            if traits := _traits(unzip_work(store.read(upload), store.allowance)):
                best = max(known, key=lambda other: len(known[other] & traits))
                votes[best if known[best] & traits else UNKNOWN] += 1
    unknown = votes.pop(UNKNOWN, 0)
    other = max(votes, key=votes.__getitem__, default=name)
    displaces = any(upload.owner in store.owners for upload in sample)
    if votes[other] > votes[name]:
        what = f"the work for {other}"
    elif unknown > 1 and not votes[name] and displaces:
        what = "the work for another course"
    else:
        return
    raise UsageError(
        f"{download.path} seems to hold {what}, not for {name}, so nothing was changed. "
        "Check the name and the download. If both are right, add --replace."
    )


def _sources(course: Course, name: str) -> Files:
    return {path.name: path.read_bytes() for path in course.source(name).glob("*.ipynb")}


def _traits(files: Files) -> set[str]:
    """Return the notebooks' lines, cell ids and functions."""
    found: set[str] = set()
    for name in (name for name in files if looks_like_notebook(name, files[name])):
        with suppress(Ungradable):
            for cell in read_cells(name, files[name]):
                found.update(re.findall(r"^def \w+", cell.source, re.MULTILINE), [cell.grade_id])
                found.update(line for line in cell.source.split("\n") if len(line) >= SHORTEST_LINE)
    return found - {""}
