"""What we were handed, by whom and when; and from that, which version of the work counts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from zoneinfo import ZoneInfo

from mlcourse.errors import UsageError
from mlcourse.notes import Note
from mlcourse.times import read_time

CLOCK_SLACK = 120  # Seconds by which files' own times must differ to mean anything.


@dataclass(frozen=True)
class Origin:
    """Where one file stood in an LMS's download."""

    path: str
    attempt: int = 0
    time: str = ""


@dataclass(frozen=True)
class Receipt:
    """One sighting of one student's or group's work."""

    owner: str
    version: str  # The fingerprint of the files, which names their folder in the archive.
    download: str = ""  # Its path; "" if this only adds what a grade file says.
    received: str = field(default="", compare=False)
    saved: float = 0  # The newest of the files' own times.
    lms: str = ""
    spelled: str = ""  # The owner's id as in the download, if it had to be changed.
    name: str = ""
    members: Mapping[str, str] = field(default_factory=dict)  # As in `Entry`.
    origins: Mapping[str, Origin] = field(default_factory=dict)  # By file.
    time: str = ""  # When it was handed in, as `timestamp.txt` or a grade file has it.
    late: bool = False
    draft: bool = False
    left_out: tuple[str, ...] = ()  # Files over nbgrader's `max_file_size`.
    refusal: tuple[Note, ...] = ()  # Why no file was stored.
    insisted: bool = False  # A person said that this version counts.

    @property
    def attempt(self) -> int:
        return max((origin.attempt for origin in self.origins.values()), default=0)


@dataclass(frozen=True)
class Submission:
    """The version that counts, with all that its receipts say of it."""

    receipt: Receipt
    rival: Receipt | None = None  # It came later, yet seems older, and nothing tells for sure.
    stale_time: bool = False  # Its time is that of an earlier version: the grade file is old.
    times: frozenset[str] = frozenset()  # At which work that we hold was handed in.


def submission_from(receipts: Sequence[Receipt]) -> Submission:
    """Go through one owner's receipts, in the order of their arrival."""
    first, *rest = receipts
    submission, known = Submission(first, times=frozenset([first.time])), {first.version: first}
    for receipt in rest:
        earlier = known.get(receipt.version)
        others = (other.time for other in known.values() if other is not earlier)
        # A grade file that is older than the download gives new work the time of the old.
        reused = bool(receipt.lms and receipt.time) and receipt.time in others
        if receipt.version == submission.receipt.version:
            submission = _seen_again(submission, receipt, reused)
        elif _is_later(receipt, submission.receipt, seen=earlier is not None):
            stale = reused and not receipt.insisted
            times = submission.times | {receipt.time}
            submission = Submission(_completed(receipt, earlier), None, stale, times)
        elif not _order(receipt, submission.receipt):
            submission = replace(submission, rival=receipt)
        known.setdefault(receipt.version, receipt)
        known[submission.receipt.version] = submission.receipt
    return submission


def _seen_again(submission: Submission, receipt: Receipt, reused: bool) -> Submission:
    """Return the submission after another receipt for the files that count already."""
    current, times = submission.receipt, submission.times | {receipt.time}
    rival = None if receipt.download else submission.rival
    # A later time is theirs only in a later download. Otherwise the LMS may have other files.
    later = receipt.saved > current.saved if receipt.saved else receipt.download != current.download
    later = later and bool(receipt.download)
    submitted = current.draft and (later or receipt.time == current.time)
    if receipt.time and (submitted or submission.stale_time or not current.time):
        return Submission(_completed(receipt, current), rival, reused, times)
    # The same files keep the time at which they first came.
    kept = _completed(replace(receipt, time=""), current)
    return Submission(kept, rival, submission.stale_time, times if later else submission.times)


def _completed(receipt: Receipt, earlier: Receipt | None) -> Receipt:
    """Return the receipt with what an earlier one of the same files says, where it is silent."""
    if earlier is None:
        return receipt
    timed = receipt if receipt.time else earlier
    described = receipt if receipt.lms or not earlier.lms else earlier
    download = receipt.download or earlier.download
    return replace(described, time=timed.time, draft=timed.draft, download=download)


def _is_later(receipt: Receipt, current: Receipt, seen: bool) -> bool:
    if receipt.insisted:
        return True
    if order := _order(receipt, current):
        return order > 0
    if seen:  # A version that was replaced is back.
        # Only in a folder that the instructor keeps can the files' own times be trusted.
        kept = not receipt.lms and receipt.download == current.download
        return kept and receipt.saved > current.saved
    return not 0 < receipt.saved < current.saved - CLOCK_SLACK


def _order(one: Receipt, other: Receipt) -> int:
    """Return 1 if the LMS or nbgrader says that `one` is later, -1 if earlier, and else 0."""
    if one.attempt and other.attempt and one.attempt != other.attempt:
        return 1 if one.attempt > other.attempt else -1
    first, second = moment_of(one.time), moment_of(other.time)
    if first and second and first != second:
        return 1 if first > second else -1
    return 0


def moment_of(time: str) -> datetime | None:
    """Return a time for comparing with others from the same source, or None if it is none."""
    try:
        return read_time(time, ZoneInfo("UTC")) if time else None
    except UsageError:
        return None
