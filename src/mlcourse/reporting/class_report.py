"""The class report, for staff: who needs a look, how marking stands, and what went wrong most."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from statistics import mean, median

from mlcourse.assignment.graded_cells import GradedCell
from mlcourse.assignment.template import Assignment
from mlcourse.grading.results import Outcome
from mlcourse.grading.scorecard import Scorecard
from mlcourse.grading.standing import Standing, Status
from mlcourse.notes import Finding, note
from mlcourse.reporting import sentences
from mlcourse.reporting.feedback import feedback_file, full_title
from mlcourse.reporting.templating import TEMPLATES

BINS = 10
MARKING_PORT = 8877
MISTAKES = (Outcome.FAILED, Outcome.UNDEFINED, Outcome.STOPPED)

Scored = Sequence[tuple[Standing, Scorecard]]


@dataclass(frozen=True)
class PartSummary:
    """Of the students whose score for the part is complete."""

    name: str
    points: float
    scores: list[float]
    not_attempted: list[Standing]

    @property
    def passed(self) -> float:
        return mean(score >= self.points - 1e-9 for score in self.scores)

    @property
    def mean(self) -> float:
        return mean(self.scores)


@dataclass(frozen=True)
class CommonMistake:
    part: str
    sentence: str
    students: list[Standing]
    example: str


@dataclass(frozen=True)
class MarkingProgress:
    question: GradedCell
    marked: int
    answers: int


def class_report(assignment: Assignment, rows: list[Standing], marking_url: str = "") -> bytes:
    scored = [(row, row.card) for row in rows if row.card and row.score is not None]
    complete = [row.score or 0 for row, card in scored if not card.unmarked]
    total = assignment.total
    bins = Counter(min(int(BINS * score / (total or 1) + 1e-9), BINS - 1) for score in complete)
    reasons = defaultdict(list)
    for row in rows:
        for reason in sentences.problems(row):
            reasons[reason].append(row)
    page = TEMPLATES.get_template("report.html").render(
        assignment=assignment,
        title=full_title(assignment),
        written=f"{datetime.now().astimezone():%Y-%m-%d %H:%M:%S %Z}",
        marking=marking_url or f"http://localhost:{MARKING_PORT}/mark",
        rows=rows,
        sections=sorted({row.person.section for row in rows if row.person} - {""}),
        reasons=sorted(reasons.items(), key=lambda item: len(item[1])),
        troubled=[row for row in rows if row.refusal or row.problems],
        missing=[row for row in rows if row.status is Status.MISSING],
        blank=[row for row, _ in scored if note(Finding.NOTHING_ATTEMPTED) in row.remarks],
        progress=_progress(assignment, scored),
        complete=len(complete),
        incomplete=len(scored) - len(complete),
        summary={"median": median(complete), "mean": mean(complete)} if complete else None,
        bins=[(n * total / BINS, (n + 1) * total / BINS, bins[n]) for n in range(BINS)],
        parts=[_part_summary(assignment, part, scored) for part in assignment.part_points],
        mistakes=_commonest_mistakes(assignment, scored),
        summary_of=sentences.summary,
        status_of=sentences.status,
        feedback_file=feedback_file,
    )
    return page.encode(errors="replace")


def _progress(assignment: Assignment, scored: Scored) -> list[MarkingProgress]:
    cards = {card.receipt.owner: card for _, card in scored}.values()  # A group's counts once.
    return [
        MarkingProgress(q, sum(card.scores[q.key] is not None for card in cards), len(cards))
        for q in assignment.questions.values()
        if q.by_hand and q.points and cards
    ]


def _part_summary(assignment: Assignment, part: str, scored: Scored) -> PartSummary:
    keys = [question.key for question in assignment.questions_by_part[part]]
    scores = [card.parts[part] for _, card in scored if set(keys).isdisjoint(card.unmarked)]
    skipped = [row for row, card in scored if _is_skipped(card, part, keys)]
    return PartSummary(part, assignment.part_points[part], scores, skipped)


def _is_skipped(card: Scorecard, part: str, keys: list[str]) -> bool:
    tests, blank = card.examination.tests, card.examination.blank
    written = [passage.is_attempt for passage in card.examination.passages if passage.part == part]
    untouched = bool(written) and not any(written) and not card.parts[part]
    return untouched or all(
        key in blank or (key in tests and tests[key].outcome is Outcome.NOT_ATTEMPTED)
        for key in keys
    )


def _commonest_mistakes(assignment: Assignment, scored: Scored) -> list[CommonMistake]:
    """Count each student once for each part: by the first cause named, or the first test failed."""
    students, examples = defaultdict(list), defaultdict(list)
    words: dict[tuple[str, str], str] = {}
    for row, card in scored:
        tests = card.examination.tests
        for part, questions in assignment.questions_by_part.items():
            failed = [q for q in questions if q.key in tests and tests[q.key].outcome in MISTAKES]
            if not failed or _is_skipped(card, part, [q.key for q in questions]):
                continue
            question = next((q for q in failed if tests[q.key].advice), failed[0])
            test = tests[question.key]
            kind = part, test.mistake if test.advice else sentences.about_test(question.title, test)
            words.setdefault(kind, sentences.about_test(question.title, test))
            students[kind].append(row)
            code = (p.source for p in card.examination.passages if p.part == part and p.is_code)
            examples[kind].append("\n\n".join(code))
    mistakes = [
        CommonMistake(k[0], words[k], students[k], min(examples[k], key=len)) for k in words
    ]
    return sorted(mistakes, key=lambda mistake: -len(mistake.students))
