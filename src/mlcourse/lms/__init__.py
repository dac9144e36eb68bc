"""The learning management systems. To add one, write its module and list it here."""

from collections.abc import Collection, Mapping
from pathlib import PurePosixPath

from mlcourse.lms.blackboard import Blackboard
from mlcourse.lms.brightspace import Brightspace
from mlcourse.lms.canvas import Canvas
from mlcourse.lms.interface import Entry, Lms
from mlcourse.lms.moodle import Moodle

SYSTEMS: dict[str, Lms] = {
    lms.name: lms for lms in (Canvas(), Moodle(), Blackboard(), Brightspace())
}


def lms_entries(
    sizes: Mapping[PurePosixPath, int], known: Collection[str]
) -> dict[PurePosixPath, tuple[str, Entry]]:
    """Return the LMS that named each file, if any did, and what that name says."""
    found: dict[PurePosixPath, tuple[str, Entry]] = {}
    for lms in SYSTEMS.values():
        for path, entry in lms.read_download(sizes, known).items():
            # An LMS writes the start of a name and the student the end, so the earlier id is real.
            if path not in found or len(entry.filename) > len(found[path][1].filename):
                found[path] = lms.name, entry
    return found
