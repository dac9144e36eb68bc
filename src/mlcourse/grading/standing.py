"""Where each student stands: their submission's scorecard, the roster and the deadline."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from functools import cached_property
from pathlib import PurePath

from mlcourse.files import digest
from mlcourse.gradebook.rows import Stored
from mlcourse.grading.lateness import Circumstances, Lateness, LatePolicy
from mlcourse.grading.scorecard import Scorecard
from mlcourse.lms.interface import Person
from mlcourse.notes import Finding, Note, note
from mlcourse.submissions.receipts import moment_of
from mlcourse.submissions.roster import Authors, Roster, find_authors


class Status(StrEnum):
    GRADED = auto()
    ATTENTION = auto()
    MISSING = auto()


@dataclass(frozen=True)
class Standing:
    """One row of the results. The members of a group share their `card`."""

    student: str
    name: str
    person: Person | None = None  # On the roster.
    card: Scorecard | None = None  # None if nothing was handed in.
    lateness: Lateness = Lateness()
    doubts: tuple[Note, ...] = ()  # About who handed it in, and when.
    group: str = ""
    candidates: tuple[Person, ...] = ()  # Namesakes whose work it may be.

    @property
    def penalty(self) -> float:
        return max(0, min(self.lateness.penalty, self.card.total or 0)) if self.card else 0

    @property
    def score(self) -> float | None:
        total = self.card.total if self.card else None
        return None if total is None else total - self.penalty

    @cached_property
    def problems(self) -> list[Note]:
        """What a person must look at, other than answers that wait for their mark."""
        return [problem for problem in self._all_problems if problem not in self.accepted]

    @cached_property
    def accepted(self) -> dict[Note, str]:
        """The problems that were looked at and let stand, each with who did so."""
        if not self.card:
            return {}
        markers = self.card.ledger.accepted
        ids = {problem: problem_id(self.card, problem) for problem in self._all_problems}
        return {problem: markers[id_] for problem, id_ in ids.items() if id_ in markers}

    @property
    def _all_problems(self) -> list[Note]:
        of_the_work = self.card.problems if self.card else []
        return [*of_the_work, *self.doubts, *filter(None, [self.lateness.problem])]

    @property
    def refusal(self) -> tuple[Note, ...]:
        return self.card.examination.refusal if self.card and self.card.is_refused else ()

    @property
    def waiting(self) -> list[Note]:
        if not self.card or self.refusal:
            return []
        return self.card.about_parts(Finding.UNMARKED, self.card.unmarked)

    @property
    def only_waits(self) -> bool:
        """Whether a mark is all that it needs, which is routine and no problem."""
        return bool(self.waiting) and not self.problems

    @property
    def remarks(self) -> list[Note]:
        if not self.card:
            return []
        receipt = self.card.receipt
        return [
            *self.card.examination.remarks,
            *(note(Finding.LEFT_OUT, file) for file in receipt.left_out),
            *([note(Finding.RENAMED_STUDENT, receipt.spelled)] if receipt.spelled else []),
            *([note(Finding.GROUP_WORK, self.group)] if self.group else []),
            *filter(None, [self.lateness.remark]),
        ]

    @cached_property
    def status(self) -> Status:
        if self.refusal or self.problems or self.waiting:
            return Status.ATTENTION
        return Status.GRADED if self.card else Status.MISSING


def problem_id(card: Scorecard, problem: Note) -> str:
    """A person who accepts a problem does so for this work alone."""
    return digest(card.receipt.version, problem.finding.value, problem.details)


def standings(
    cards: Mapping[str, Scorecard],
    roster: Roster,
    policy: LatePolicy,
    stored: Mapping[str, Stored],
    names: Mapping[str, str],
) -> list[Standing]:
    """Return a row for everyone who handed in work or is on the roster. `names` are nbgrader's."""
    authors = find_authors(roster, [card.receipt for card in cards.values()])
    rows = []
    for owner, card in cards.items():
        if person := roster.people.get(card.ledger.author):
            authors[owner] = Authors((person,))
        for row in _rows_of(card, authors[owner], roster):
            name = row.name or ("" if row.group else names.get(owner) or card.receipt.name)
            doubts = (*row.doubts, *_doubts_about_version(card, row.person or Person(owner)))
            row = replace(row, name=name, doubts=doubts)
            rows.append(with_scorecard(row, card, roster, policy, stored.get(owner, Stored())))

    present = {row.person.id for row in rows if row.person}
    namesakes = {person.id for found in authors.values() for person in found.candidates}
    for person in roster.people.values() if roster.complete else []:
        if person.id not in present:
            doubts = (note(Finding.NAMESAKE, person.name),) if person.id in namesakes else ()
            rows.append(Standing(person.id, person.name, person, doubts=doubts))
    return sorted(_with_unique_ids(rows), key=lambda row: row.student)


def with_scorecard(
    row: Standing, card: Scorecard, roster: Roster, policy: LatePolicy, stored: Stored
) -> Standing:
    """Return the row with this scorecard, and with what lateness then costs."""
    person = row.person or Person(row.student)
    former_due = roster.former_due.get(person.id, ())
    student = Circumstances(card, (row.student, person.id), person, former_due, stored.extension)
    return replace(row, card=card, lateness=policy.assess(student))


def _rows_of(card: Scorecard, authors: Authors, roster: Roster) -> Iterator[Standing]:
    receipt, people = card.receipt, {person.id: person for person in authors.people}
    strangers = (note(Finding.NOT_ON_ROSTER),) if roster.complete else ()
    if receipt.members or authors.is_group:
        members = list(receipt.members or people)
        for member in members:
            person = people.get(member)
            group = person.group if person and person.group else ", ".join(members)
            name = person.name if person else ""
            yield Standing(
                member, name, person, card, doubts=() if person else strangers, group=group
            )
    elif authors.people:
        yield Standing(receipt.owner, authors.people[0].name, authors.people[0], card)
    else:
        doubts = (note(Finding.NAMESAKE, receipt.name),) if authors.candidates else strangers
        yield Standing(receipt.owner, "", None, card, doubts=doubts, candidates=authors.candidates)


def _doubts_about_version(card: Scorecard, person: Person) -> Iterator[Note]:
    submission = card.submission
    if rival := submission.rival:
        yield note(Finding.OLDER_VERSION, PurePath(rival.download).name)
    if card.receipt.draft:
        yield note(Finding.DRAFT)
    if card.receipt.time and person.submitted not in submission.times:
        held, listed = moment_of(card.receipt.time), moment_of(person.submitted)
        if card.receipt.lms and held and listed and listed > held:
            yield note(Finding.NEWER_IN_LMS, person.submitted)


def _with_unique_ids(rows: list[Standing]) -> Iterator[Standing]:
    """Ask a person about anyone with two submissions, and give every row an id of its own."""
    owners = defaultdict(list)
    for row in rows:
        if row.card and (row.person or row.group):
            owners[row.person.id if row.person else row.student].append(row.card.receipt.owner)
    taken: set[str] = set()
    for row in sorted(rows, key=lambda row: row.person is None):
        theirs = owners.get(row.person.id if row.person else row.student, [])
        if row.card and len(theirs) > 1:
            doubt = note(Finding.TWO_SUBMISSIONS, " and ".join(theirs))
            row = replace(row, doubts=(*row.doubts, doubt))
        while row.student in taken:
            row = replace(row, student=f"{row.student}+")
        taken.add(row.student)
        yield row
