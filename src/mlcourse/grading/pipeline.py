"""From facts to grades: every command that shows or exports a grade goes through `grade_class`.

One submission's own path is `grader.Grader.examine`.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from nbgrader.api import Gradebook

from mlcourse.assignment.loading import is_registered, load_assignment
from mlcourse.assignment.template import Assignment
from mlcourse.course import Course
from mlcourse.errors import UsageError
from mlcourse.facts import read_fact, write_fact
from mlcourse.gradebook import back_up, open_gradebook
from mlcourse.gradebook.marks import current_ledger
from mlcourse.gradebook.rows import Stored, read_class, read_names, transaction
from mlcourse.gradebook.rubric import Rubric, read_rubrics
from mlcourse.gradebook.writing import add_submissions
from mlcourse.grading.adopt import adopt_marks
from mlcourse.grading.batch import Batch
from mlcourse.grading.cache import ResultCache
from mlcourse.grading.enter import enter
from mlcourse.grading.grader import Grader
from mlcourse.grading.intake import Facts, Request, take_in
from mlcourse.grading.lateness import LatePolicy
from mlcourse.grading.results import Examination
from mlcourse.grading.scorecard import Scorecard
from mlcourse.grading.standing import Standing, standings
from mlcourse.notes import Finding, Note, note
from mlcourse.submissions.receipts import Receipt, Submission
from mlcourse.submissions.roster import Roster

# Starts a bar for so many students, and returns the function that advances it by one.
ProgressBar = Callable[[int], Callable[[], None]]


@dataclass(frozen=True)
class Session:
    """One assignment, open for grading."""

    course: Course
    gradebook: Gradebook
    assignment: Assignment


@dataclass(frozen=True)
class ClassResults:
    assignment: Assignment
    roster: Roster
    rubrics: dict[str, Rubric]  # By cell.
    standings: list[Standing]
    asked_for: set[str]  # The owners of the work that was downloaded or named.
    ran: set[str]  # The owners of the work that had to be run.
    notices: list[Note]
    backup: Path | None


@contextmanager
def open_session(course: Course, name: str) -> Iterator[Session]:
    if unknown := course.deadlines.keys() - set(course.assignments()):
        raise UsageError(
            f"c.Grading.deadlines names '{min(unknown)}', which is no assignment. Correct it."
        )
    with course.locked(), open_gradebook(course) as gradebook:
        if not is_registered(course, gradebook, name):
            from mlcourse.authoring.build import build  # Slow to import, and seldom needed.

            build(course, name)
            gradebook.db.expire_all()
        yield Session(course, gradebook, load_assignment(course, gradebook, name))


def grade_class(
    session: Session, request: Request, progress: ProgressBar | None = None
) -> ClassResults:
    course, gradebook, assignment = session.course, session.gradebook, session.assignment

    # Store the new facts.
    facts = take_in(course, assignment, request)
    backup = back_up(course, gradebook)
    with transaction(gradebook):
        stored = read_class(gradebook, assignment.name)
        adopt_marks(course, gradebook, assignment, stored)
    submissions = _submissions(course, facts, stored)

    # Run whatever the cache has no results for.
    cache = ResultCache(course, assignment)
    cached = {owner: cache.read(submission.receipt) for owner, submission in submissions.items()}
    pending = [
        submissions[owner].receipt
        for owner, known in cached.items()
        if owner in facts.chosen
        and (not known or request.force or (request.retry and known.provisional))
    ]
    advance = progress(len(pending)) if progress and pending else lambda: None
    private = [request.download] if request.download else []
    with closing(Grader(course, assignment, private)) as grader:
        batch = Batch(grader, facts.store, request.jobs)
        for receipt, examined in batch.run(pending):
            cached[receipt.owner] = cache.write(receipt, examined)
            advance()

    # Derive all else again, for everyone. People may have marked while the work ran.
    with transaction(gradebook):
        rows = _derive(session, facts.roster, submissions, cached)
    notices = [
        *facts.notices,
        *(
            note(Finding.FAILS_ON_SOLUTION, key.partition("/")[2], why)
            for key, why in batch.faulty.items()
        ),
        *_strangers_in_deadline(session, rows),
        *_lost_marks(session, rows),
    ]
    backup = back_up(course, gradebook) or backup
    ran = {receipt.owner for receipt in pending}
    asked_for = facts.chosen if request.only else facts.downloaded
    rubrics = read_rubrics(gradebook, assignment.name)
    return ClassResults(assignment, facts.roster, rubrics, rows, asked_for, ran, notices, backup)


def _derive(
    session: Session,
    roster: Roster,
    submissions: Mapping[str, Submission],
    examinations: Mapping[str, Examination | None],
) -> list[Standing]:
    """Add the marks, the roster and the deadline, and enter the result. Needs a transaction."""
    gradebook, assignment, name = session.gradebook, session.assignment, session.assignment.name
    stored = read_class(gradebook, name)
    new = [o for o in submissions if examinations[o] and not stored.get(o, Stored()).id]
    if new:
        add_submissions(gradebook, name, new)
        stored |= read_class(gradebook, name, new)
    cards = {}
    for owner, submission in submissions.items():
        not_run = Examination(refusal=submission.receipt.refusal or (note(Finding.NOT_RUN),))
        ledger = current_ledger(stored.get(owner, Stored()), assignment.points)
        cards[owner] = Scorecard(assignment, submission, examinations[owner] or not_run, ledger)
    policy = LatePolicy(session.course, name, gradebook.find_assignment(name).duedate)
    rows = standings(cards, roster, policy, stored, read_names(gradebook))
    enter(gradebook, name, rows, stored)
    return rows


def _submissions(
    course: Course, facts: Facts, stored: Mapping[str, Stored]
) -> dict[str, Submission]:
    """Return everyone's work, but for students who were excluded or removed through nbgrader."""
    removed = {owner for owner, held in stored.items() if not held.id} - facts.downloaded
    lost = (note(Finding.FILES_LOST),)
    found = {owner: Submission(Receipt(owner, "", refusal=lost)) for owner in stored}
    found |= {owner: facts.store.submission(owner) for owner in facts.store.owners}
    return {o: found[o] for o in sorted(found.keys() - removed - course.excluded)}


def _strangers_in_deadline(session: Session, rows: list[Standing]) -> Iterator[Note]:
    if deadline := session.course.deadlines.get(session.assignment.name):
        known = {row.student for row in rows} | {row.person.id for row in rows if row.person}
        for student in sorted({*deadline.extensions, *deadline.handed_in} - known):
            yield note(Finding.UNKNOWN_IN_DEADLINE, student)


def _lost_marks(session: Session, rows: list[Standing]) -> Iterator[Note]:
    """Say once if the gradebook is older than one that we have seen, as after a restore."""
    path = session.course.facts(session.assignment.name) / "revisions.json"
    seen = read_fact(path, dict[str, int]) or {}
    now = {row.card.receipt.owner: row.card.ledger.revision for row in rows if row.card}
    if behind := [owner for owner in now if now[owner] < seen.get(owner, 0)]:
        yield note(Finding.MARKS_LOST, ", ".join(behind), session.course.results("backups"))
    write_fact(path, {owner: revision for owner, revision in now.items() if revision})
