"""Keep each submission's results, and `autograded/`, for as long as nothing could change them."""

import json
from pathlib import Path

import msgspec
from nbgrader.utils import rmtree

from mlcourse.assignment.template import Assignment
from mlcourse.course import Course
from mlcourse.files import Files, digest, write_tree, write_whole
from mlcourse.grading.grader import Examined
from mlcourse.grading.results import Examination
from mlcourse.submissions.receipts import Receipt


class ResultCache:
    def __init__(self, course: Course, assignment: Assignment) -> None:
        self.course, self.assignment = course, assignment

    def read(self, receipt: Receipt) -> Examination | None:
        """Return the results for these very files and tests, unless anything has been altered."""
        folder = self.course.autograded(self.assignment.name, receipt.owner)
        names = [f"{template.name}.ipynb" for template in self.assignment.templates]
        try:
            seal, _, content = self._path(receipt).read_bytes().partition(b"\n")
            notebooks = {name: (folder / name).read_bytes() for name in names}
        except FileNotFoundError:
            return None
        if seal != self._seal(receipt, content, notebooks):
            return None
        return msgspec.json.decode(content, type=Examination)

    def write(self, receipt: Receipt, examined: Examined) -> Examination:
        """Store the results, and return them as `read` will."""
        folder = self.course.autograded(self.assignment.name, receipt.owner)
        if folder.exists():
            rmtree(str(folder))
        write_tree(folder, examined.beside | self.assignment.given | examined.notebooks)
        # msgspec alone would refuse the lone surrogates that a student's output may hold.
        text = json.dumps(msgspec.to_builtins(examined.examination), ensure_ascii=False)
        content = text.encode(errors="replace")
        seal = self._seal(receipt, content, examined.notebooks)
        write_whole(self._path(receipt), seal + b"\n" + content)
        return msgspec.json.decode(content, type=Examination)

    def _path(self, receipt: Receipt) -> Path:
        return self.course.results(self.assignment.name) / "cache" / receipt.owner

    def _seal(self, receipt: Receipt, content: bytes, notebooks: Files) -> bytes:
        attempts = {file: origin.attempt for file, origin in receipt.origins.items()}
        work = receipt.version, receipt.lms, sorted(attempts.items()), receipt.left_out
        return digest(self.assignment.fingerprint, work, content, notebooks).encode()
