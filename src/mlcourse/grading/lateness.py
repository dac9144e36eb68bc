"""What lateness costs one student: by our deadline, or else by nbgrader's due date and plug-in."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property

from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties
from nbgrader.utils import parse_utc

from mlcourse.configuration import QUIET
from mlcourse.course import Course
from mlcourse.deadlines import Deadline
from mlcourse.errors import UsageError
from mlcourse.grading.scorecard import Scorecard
from mlcourse.lms import SYSTEMS
from mlcourse.lms.interface import Person
from mlcourse.notes import Finding, Note, note


@dataclass(frozen=True)
class Lateness:
    handed_in: datetime | None = None  # In UTC and without a zone, as nbgrader keeps it.
    penalty: float = 0  # In points.
    remark: Note | None = None
    problem: Note | None = None


@dataclass(frozen=True)
class Circumstances:
    """All that bears on one student's lateness."""

    card: Scorecard
    ids: tuple[str, ...]  # By which the configuration may name them.
    person: Person
    former_due: tuple[str, ...]  # Their due times in earlier grade files.
    extension: timedelta | None  # Granted in nbgrader.


class LatePolicy:
    def __init__(self, course: Course, name: str, due_in_nbgrader: datetime | None) -> None:
        self.course = course
        self.deadline = course.deadlines.get(name)
        self.due_in_nbgrader = due_in_nbgrader

    def assess(self, student: Circumstances) -> Lateness:
        receipt, time = student.card.receipt, _time_of(student.card)
        try:
            if self.deadline:
                return _by_deadline(self.deadline, student, time)
            if time and not receipt.lms:  # An LMS's times have no zone.
                return self._by_nbgrader(student, time)
        except (UsageError, ValueError, OverflowError) as error:
            if self.deadline or self.due_in_nbgrader:
                return Lateness(problem=note(Finding.BAD_TIME, error))
        return Lateness(remark=note(Finding.MARKED_LATE) if receipt.late else None)

    def _by_nbgrader(self, student: Circumstances, time: str) -> Lateness:
        moment, card = parse_utc(time), student.card
        due = self.due_in_nbgrader and self.due_in_nbgrader + (student.extension or timedelta())
        if not due or moment <= due:
            return Lateness(moment)
        seconds, penalty = (moment - due).total_seconds(), 0.0
        for template in card.assignment.templates:
            score = sum(
                card.earned(k) for k in map(template.key, template.cells) if k in card.scores
            )
            asked = self._plugin.late_submission_penalty(card.receipt.owner, score, seconds)
            penalty += min(max(asked or 0, 0), score)
        remark = (
            note(Finding.LATE_POINTS, seconds, penalty) if penalty else note(Finding.LATE, seconds)
        )
        return Lateness(moment, penalty, remark)

    @cached_property
    def _plugin(self) -> LateSubmissionPlugin:
        step = AssignLatePenalties(config=self.course.config, log=QUIET)
        step.init_plugin()
        return step.plugin_inst


def _time_of(card: Scorecard) -> str:
    """Return when the graded notebooks were handed in, if the download times each file."""
    origins, graded = card.receipt.origins.items(), card.examination.files
    times = [o.time for file, o in origins if any(name.startswith(file) for name in graded)]
    return max(times or [origin.time for _, origin in origins], default="") or card.receipt.time


def _by_deadline(deadline: Deadline, student: Circumstances, time: str) -> Lateness:
    moment = next(
        (deadline.handed_in[id_] for id_ in student.ids if id_ in deadline.handed_in), None
    )
    stale = not moment and student.card.submission.stale_time
    if not moment and not time:
        return _without_time(deadline, student)
    moment = moment or deadline.read_time(time)

    def seconds_late(due_in_lms: Iterable[str]) -> float:
        due = max([deadline.due_for(student.ids), *map(deadline.read_time, due_in_lms)])
        return deadline.seconds_late(due, moment)

    seconds = seconds_late(student.person.due)
    fraction = deadline.penalty(seconds)
    remark = problem = None
    if seconds:
        remark = note(Finding.LATE_PERCENT if fraction else Finding.LATE, seconds, 100 * fraction)
    if stale and deadline.penalty_per_day:
        problem = note(Finding.STALE_TIME)
    elif deadline.penalty(seconds_late([*student.person.due, *student.former_due])) < fraction:
        problem = note(Finding.EXTENSION_GONE)
    handed_in = moment.astimezone(UTC).replace(tzinfo=None)
    return Lateness(handed_in, fraction * student.card.assignment.total, remark, problem)


def _without_time(deadline: Deadline, student: Circumstances) -> Lateness:
    receipt = student.card.receipt
    excused = not deadline.penalty_per_day or not deadline.extensions.keys().isdisjoint(student.ids)
    if receipt.late and excused:
        return Lateness(remark=note(Finding.MARKED_LATE))
    if receipt.late:
        return Lateness(problem=note(Finding.LATE_WITHOUT_TIME))
    on_time = bool(receipt.lms) and SYSTEMS[receipt.lms].marks_late_work
    unknown = deadline.penalty_per_day and not on_time
    return Lateness(problem=note(Finding.NO_TIME) if unknown else None)
