"""What a student is told. Nothing in these values is for staff alone."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from mlcourse.assignment.graded_cells import GradedCell
from mlcourse.assignment.template import Assignment
from mlcourse.gradebook.rubric import Rubric, RubricItem
from mlcourse.grading.results import Outcome, Passage
from mlcourse.grading.scorecard import Scorecard
from mlcourse.grading.standing import Standing
from mlcourse.reporting.sentences import for_student, number
from mlcourse.reporting.templating import TEMPLATES
from mlcourse.submissions.collect import folder_name


@dataclass(frozen=True)
class Line:
    """One test, or one answer that a person marks."""

    title: str
    points: float
    score: float | None
    passed: bool
    by_hand: bool
    extra_credit: float
    problem: str
    items: list[RubricItem]

    @property
    def sign(self) -> str:
        return "✓" if self.passed else "·" if self.score is None else "✗"

    @property
    def tally(self) -> str:
        score = "not yet marked" if self.score is None else number(self.score, 2)
        extra = f", and {number(self.extra_credit)} of extra credit" if self.extra_credit else ""
        return f"{score} / {number(self.points)}{', marked by hand' if self.by_hand else ''}{extra}"


@dataclass(frozen=True)
class PartFeedback:
    label: str  # The answer's name, or "" if it has none that the student knows.
    by_hand: bool
    lines: list[Line]
    comments: list[str]
    passages: list[Passage]


@dataclass(frozen=True)
class Section:
    """The parts under one heading of the notebook."""

    title: str
    parts: list[PartFeedback]

    @property
    def lines(self) -> list[Line]:
        return [line for part in self.parts for line in part.lines]

    @property
    def points(self) -> float:
        return sum(line.points for line in self.lines)

    @property
    def score(self) -> float:
        return sum(line.score or 0 for line in self.lines)

    @property
    def waiting(self) -> bool:
        return any(line.score is None and line.points for line in self.lines)


@dataclass(frozen=True)
class Feedback:
    title: str
    student: str
    score: float | None
    total: float
    penalty: float
    extra_credit: float
    provisional: bool  # A person has yet to mark it, or to look at it.
    remarks: list[str]
    sections: list[Section]
    added: list[Passage]  # The student's cells that belong to no part.


def full_title(assignment: Assignment) -> str:
    name, title = assignment.name, assignment.title
    return title if name.lower() in title.lower().replace(" ", "") else f"{title} ({name})"


def feedback_file(row: Standing) -> str:
    return f"{folder_name(row.student)}.html"


def feedback_for(row: Standing, rubrics: Mapping[str, Rubric]) -> Feedback:
    assert row.card
    card, assignment = row.card, row.card.assignment
    written = defaultdict(list)
    for passage in card.examination.passages:
        written[passage.part].append(replace(passage, staff_outputs=[]))
    comments: dict[str, list[str]] = defaultdict(list)
    for key, mark in card.ledger.marks.items():
        if mark.comment:
            comments[assignment.parts.get(key, "")].append(mark.comment)
    sections: dict[str, list[PartFeedback]] = defaultdict(list)
    for part in assignment.answer_cells:
        questions = assignment.questions_by_part.get(part, [])
        if questions or comments[part]:
            lines = [_line(card, question, rubrics) for question in questions]
            label = part if part in assignment.names else ""
            title = questions[0].heading if questions else ""
            by_hand = part in assignment.by_hand
            feedback = PartFeedback(label, by_hand, lines, comments[part], written[part])
            sections[title or part].append(feedback)
    return Feedback(
        title=full_title(assignment),
        student=row.name or row.student,
        score=row.score,
        total=assignment.total,
        penalty=row.penalty,
        extra_credit=sum(card.extra_credit.values()),
        provisional=bool(row.waiting or row.problems),
        remarks=for_student(row),
        sections=[Section(title, parts) for title, parts in sections.items()],
        added=written[""],
    )


def feedback_page(feedback: Feedback) -> bytes:
    page = TEMPLATES.get_template("feedback.html").render(vars(feedback))
    return page.encode(errors="replace")


def _line(card: Scorecard, question: GradedCell, rubrics: Mapping[str, Rubric]) -> Line:
    key, score = question.key, card.scores[question.key]
    test, mark = card.examination.tests.get(key), card.ledger.marks.get(key)
    passed = score is not None and score >= question.points
    if test and not question.points:
        passed = test.outcome is Outcome.PASSED
    rubric = rubrics.get(key, Rubric()).scaled(question.points)
    return Line(
        title="Your answer" if question.by_hand else question.title,
        points=question.points,
        score=score,
        passed=passed,
        by_hand=key in card.by_hand,
        extra_credit=card.extra_credit.get(key, 0),
        problem=test.for_student if test and not passed else "",
        items=rubric.applied(mark.items) if mark else [],
    )
