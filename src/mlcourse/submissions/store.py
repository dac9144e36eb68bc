"""Keep every version that was handed in, and have `submitted/` hold the one that counts."""

import errno
import shutil
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from nbgrader.utils import rmtree

from mlcourse.course import Course
from mlcourse.facts import read_fact, write_fact
from mlcourse.files import PARTIAL, Files, digest, read_tree, write_tree
from mlcourse.notes import Finding, Ungradable, as_text, note
from mlcourse.submissions.collect import Upload
from mlcourse.submissions.layouts import WORK
from mlcourse.submissions.listing import Allowance, list_folder, read_items
from mlcourse.submissions.receipts import Origin, Receipt, Submission, submission_from

OF_THE_FILES = ("version", "download", "received", "saved", "left_out", "refusal")  # Of a receipt.


class Store:
    """One assignment's versions. Nothing is final until `save`, and nothing is ever removed."""

    def __init__(self, course: Course, name: str, supplied: Files) -> None:
        self.course, self.name = course, name
        self.allowance = Allowance(course.settings.submission_mb, supplied)
        self._file = receipts_file(course, name)
        self._receipts: dict[str, list[Receipt]] = defaultdict(list)
        for receipt in read_fact(self._file, list[Receipt]) or []:
            self._receipts[receipt.owner].append(receipt)
        self._placed: dict[str, Receipt] = {}  # What `submitted/` holds.

    @property
    def owners(self) -> list[str]:
        return sorted(owner for owner, receipts in self._receipts.items() if receipts)

    def submission(self, owner: str) -> Submission:
        return submission_from(self._receipts[owner])

    def add(self, receipt: Receipt) -> None:
        if self._receipts[receipt.owner][-1:] != [receipt]:
            self._receipts[receipt.owner].append(receipt)

    def describe(self, upload: Upload, download: Path) -> Receipt:
        """Return what can be said of an upload without reading it."""
        entries = upload.entries.items()
        return Receipt(
            owner=upload.owner,
            version="",
            download=as_text(download.resolve()),
            received=f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC",
            saved=max((item.saved for item in upload.items.values()), default=0),
            lms=upload.lms,
            spelled=as_text(upload.spelled) if upload.spelled != upload.owner else "",
            name=next((as_text(entry.name) for _, entry in entries), ""),
            members=next((entry.members for _, entry in entries if entry.members), {}),
            origins={
                as_text(file): Origin(as_text(upload.items[file].path), entry.attempt, entry.time)
                for file, entry in entries
            },
            late=any(entry.late for _, entry in entries),
            left_out=tuple(map(as_text, self._too_large(upload))),
        )

    def archive(self, upload: Upload, download: Path) -> Receipt:
        """Store the upload's files, and return a receipt for `add`."""
        receipt = self.describe(upload, download)
        try:
            files = self.read(upload)
            self._write_version(self._archived(upload.owner, version := digest(files)), files)
        except Ungradable as error:
            return replace(receipt, version=digest(error.reasons), refusal=error.reasons)
        # Through an LMS, a file of this name is the student's own.
        stamp = b"" if upload.lms else files.get("timestamp.txt", b"")
        return replace(receipt, version=version, time=stamp[:100].decode(errors="replace").strip())

    def read(self, upload: Upload) -> Files:
        left_out = self._too_large(upload)
        items = {file: item for file, item in upload.items.items() if file not in left_out}
        return read_items(items, self.allowance)

    def adopt_submitted(self, owners: Iterable[str]) -> None:
        """Take in what nbgrader or a person has put into `submitted/`. It counts."""
        for owner in owners:
            folder = self.course.submitted(self.name, owner)
            receipt = self._placed[owner] = self.archive(self._in_submitted(owner), folder)
            if not self._receipts[owner]:
                self.add(receipt)
            elif (current := self.submission(owner).receipt).version != receipt.version:
                if current.lms:  # It is still that student's upload, mended by hand.
                    files = {key: getattr(receipt, key) for key in OF_THE_FILES}
                    receipt = replace(current, **files)
                self.add(replace(receipt, insisted=True))

    def save(self) -> None:
        """Bring `submitted/` up to date, and then record the receipts."""
        for owner in self.owners:
            self._place(self.submission(owner).receipt)
        # The course's own .gitignore may be older than this folder, which holds student data.
        write_tree(self._file.parent.parent, {".gitignore": b"*\n"})
        write_fact(self._file, [r for owner in self.owners for r in self._receipts[owner]])

    def files(self, receipt: Receipt) -> Files:
        """Return the files of a version, or raise `Ungradable`."""
        if receipt.refusal:
            raise Ungradable(*receipt.refusal)
        files = read_tree(self._archived(receipt.owner, receipt.version), ignore=[PARTIAL])
        if digest(files) != receipt.version:
            raise Ungradable(note(Finding.FILES_LOST))
        return files

    def _in_submitted(self, owner: str) -> Upload:
        items = list_folder(self.course.submitted(self.name, owner))
        return Upload(owner, owner, items={str(item.path): item for item in items})

    def _too_large(self, upload: Upload) -> list[str]:
        """Return the files that nbgrader's exchange would not pass on, other than the work."""
        limit = 1000 * self.course.directory.max_file_size
        return [
            f for f, item in upload.items.items() if 0 < limit < item.size and not WORK.search(f)
        ]

    def _archived(self, owner: str, version: str) -> Path:
        return self.course.results(self.name) / "archive" / owner / version

    def _write_version(self, folder: Path, files: Files) -> None:
        try:
            write_tree(folder, files)
        except NotADirectoryError, IsADirectoryError, FileExistsError:
            raise Ungradable(note(Finding.NAME_CLASH)) from None
        except OSError as error:
            if error.errno != errno.ENAMETOOLONG:
                raise
            raise Ungradable(note(Finding.BAD_NAME, max(files, key=len)[:80])) from None

    def _place(self, receipt: Receipt) -> None:
        owner, held = receipt.owner, self._placed.get(receipt.owner)
        if held and held.version == receipt.version:
            return
        folder, staged = self.course.submitted(self.name, owner), self._archived(owner, ".staged")
        if held:  # One rename takes it away, so that half a folder is never taken for a version.
            whole = not held.refusal and not held.left_out  # So the archive has it already.
            aside = self._archived(owner, ".replaced" if whole else f"set-aside-{time.time_ns()}")
            _remove(aside)
            aside.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(folder, aside)
            _remove(self._archived(owner, ".replaced"))
        with suppress(Ungradable):  # Grading will say why there are no files.
            files = self.files(receipt)
            _remove(staged)
            staged.mkdir(parents=True)
            write_tree(staged, files)
            folder.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(staged, folder)


def receipts_file(course: Course, name: str) -> Path:
    return course.facts(name) / "receipts.json"


def _remove(folder: Path) -> None:
    if folder.exists():
        rmtree(str(folder))
