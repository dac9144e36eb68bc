"""Add a download and a grade file to the facts. A refusal comes before any change."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from mlcourse.assignment.template import Assignment
from mlcourse.course import Course
from mlcourse.errors import UsageError
from mlcourse.facts import read_fact, write_fact
from mlcourse.grading.adopt import format_1_receipts, format_1_roster
from mlcourse.grading.wrong_download import refuse_wrong_download
from mlcourse.lms.gradefile import GradeFile
from mlcourse.notes import Finding, Note, note
from mlcourse.submissions.collect import Download, Expected, collect
from mlcourse.submissions.receipts import Receipt
from mlcourse.submissions.roster import Roster, find_authors, roster_file
from mlcourse.submissions.store import Store


@dataclass(frozen=True)
class Request:
    """What a command brings and asks for. By default nothing is new, and all is derived again."""

    download: Path | None = None
    grade_file: GradeFile | None = None
    whole_class: bool = True  # Whether the grade file lists everyone.
    only: Collection[str] = ()  # If any: no other student's work is taken in or run.
    replace: bool = False  # The download's work counts, whatever we hold.
    force: bool = False  # Run the work even if nothing has changed.
    retry: bool = False  # Run again what our side may have been at fault for.
    jobs: int = 0  # Students at a time; by default, one for each core.


@dataclass(frozen=True)
class Facts:
    store: Store
    roster: Roster
    chosen: set[str]  # The owners whom the request is about.
    downloaded: set[str]  # Those in the download.
    notices: list[Note]


def take_in(course: Course, assignment: Assignment, request: Request) -> Facts:
    name, file = assignment.name, request.grade_file
    store = Store(course, name, assignment.given)
    if not store.owners:
        for receipt in format_1_receipts(course, name):
            store.add(receipt)
    roster = read_fact(roster_file(course, name), Roster) or format_1_roster(course, name)
    roster = roster.updated(file, request.whole_class) if file else roster
    download = _collect(course, assignment, request.download, [*store.owners, *roster.people])
    if not request.replace:
        refuse_wrong_download(course, name, download, store)

    # Find out whom the request is about, from all the work that we will hold.
    submitters = course.submitters(name)
    receipts = {owner: Receipt(owner, "") for owner in submitters}
    receipts |= {owner: store.submission(owner).receipt for owner in store.owners}
    receipts |= {
        u.owner: store.describe(u, download.path) for u in download.uploads if not u.in_place
    }
    chosen = _chosen(receipts.values(), roster, request.only) - course.excluded
    if file and not request.whole_class:
        _refuse_if_nobody_matches(file, list(receipts.values()))

    # Nothing has changed so far. Now store the work and the roster.
    store.adopt_submitted(submitters)
    uploads = [upload for upload in download.uploads if upload.owner in chosen]
    new = [store.archive(upload, download.path) for upload in uploads if not upload.in_place]
    for receipt in _with_times(new, file):
        store.add(replace(receipt, insisted=request.replace))
    _complete_times(store, file)
    store.save()
    write_fact(roster_file(course, name), roster)
    notices = list(_notices(course, download, store, new))
    return Facts(store, roster, chosen, {upload.owner for upload in uploads}, notices)


def _collect(
    course: Course, assignment: Assignment, path: Path | None, known: list[str]
) -> Download:
    if path is None:
        return Download(course.root, [], [])
    if course.root.is_relative_to(path.resolve()):
        raise UsageError(f"{path} holds the course itself. Pass the folder or zip of submissions.")
    submitted = course.submitted(assignment.name, "anyone").parents[1]
    expected = Expected(
        assignment=assignment.name,
        notebooks=[template.name for template in assignment.templates],
        assignments=course.assignments(),
        students=set(known),
        is_submitted_folder=path.resolve() == submitted.resolve(),
    )
    return collect(path, expected)


def _chosen(receipts: Collection[Receipt], roster: Roster, only: Collection[str]) -> set[str]:
    """Return the owners of the work of `only` these students, or everyone."""
    authors = find_authors(roster, receipts)
    ids = {
        r.owner: {*r.members, *(person.id for person in authors[r.owner].people)} for r in receipts
    }
    chosen: set[str] = set()
    for student in only:
        theirs = {owner for owner in ids if student in ids[owner]} or {student} & ids.keys()
        if not theirs:
            raise UsageError(f"There is no work of '{student}'. Give an id from the results.")
        chosen |= theirs
    return chosen if only else set(ids)


def _refuse_if_nobody_matches(file: GradeFile, receipts: list[Receipt]) -> None:
    authors = find_authors(Roster(file.lms.name, file.people), receipts)
    if not receipts:
        raise UsageError("Nothing has been graded yet. Run `mlcourse grade` first.")
    if not any(found.people for found in authors.values()):
        sources = {receipt.lms.title() for receipt in receipts if receipt.lms}
        raise UsageError(
            f"{file.sheet.path} is from {file.lms.title}, and lists none of the graded students, "
            f"such as {', '.join(receipt.owner for receipt in receipts[:3])}. Pass the grade "
            f"file of this assignment{''.join(f' from {title}' for title in sources)}, "
            "with a column of their ids, logins or e-mail addresses."
        )


def _complete_times(store: Store, file: GradeFile | None) -> None:
    """Give the grade file's time to the work that has none, or none that is final."""
    held = (store.submission(owner) for owner in store.owners)
    untimed = [s.receipt for s in held if not s.receipt.time or s.receipt.draft or s.stale_time]
    for before, receipt in zip(untimed, _with_times(untimed, file), strict=True):
        if receipt != before:
            store.add(replace(receipt, download="", insisted=False))


def _with_times(receipts: list[Receipt], file: GradeFile | None) -> Iterator[Receipt]:
    """Add what the grade file says of each submission: when it came, and if it is a draft."""
    authors = find_authors(Roster(file.lms.name, file.people) if file else Roster(), receipts)
    for receipt in receipts:
        person = next((p for p in authors[receipt.owner].people if p.submitted), None)
        yield replace(receipt, time=person.submitted, draft=person.draft) if person else receipt


def _notices(
    course: Course, download: Download, store: Store, new: list[Receipt]
) -> Iterator[Note]:
    yield from (note(Finding.PASSED_OVER, file) for file in download.passed_over)
    yield from (
        note(Finding.EXCLUDED, u.owner) for u in download.uploads if u.owner in course.excluded
    )
    for receipt in new:
        submission = store.submission(receipt.owner)
        if submission.receipt.version != receipt.version and not submission.rival:
            yield note(Finding.LATER_UPLOAD, receipt.owner)
