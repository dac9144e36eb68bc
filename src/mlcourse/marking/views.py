"""What the page is sent: pieces of HTML, and the values for its form."""

import re
from typing import Any

from jinja2 import ChoiceLoader, PackageLoader

from mlcourse.gradebook.rubric import AUTHORS_ITEM
from mlcourse.grading.results import Outcome
from mlcourse.marking.desk import Desk
from mlcourse.marking.queues import ATTENTION, Pile, answer_passages, progress, queue_ids
from mlcourse.notes import Finding
from mlcourse.reporting import sentences
from mlcourse.reporting.feedback import feedback_file, full_title
from mlcourse.reporting.markdown import render_line
from mlcourse.reporting.templating import TEMPLATES

PAGES = TEMPLATES.overlay(
    loader=ChoiceLoader([PackageLoader("mlcourse.marking"), PackageLoader("mlcourse.reporting")])
)
REGION_MARKER = re.compile(r"^.*\b(BEGIN|END) (SOLUTION|MARK SCHEME)\b.*\n?", re.MULTILINE)
WHO_IS_IT = (Finding.NAMESAKE, Finding.NOT_ON_ROSTER)


def page(desk: Desk, xsrf: str) -> str:
    title = full_title(desk.assignment)
    return PAGES.get_template("mark.html").render(title=title, name=desk.name, xsrf=xsrf)


def overview(desk: Desk) -> list[dict[str, Any]]:
    """Return each queue with how far it is done."""
    found = []
    for queue in queue_ids(desk):
        done, total = progress(desk, queue)
        found.append({"id": queue, "label": _label(desk, queue), "done": done, "total": total})
    return found


def _label(desk: Desk, queue: str) -> str:
    if queue == ATTENTION:
        return "Needs attention"
    question = desk.assignment.questions[queue]
    headings = [other.heading for other in desk.assignment.questions.values() if other.by_hand]
    alone = question.heading and headings.count(question.heading) == 1
    return question.heading if alone else f"{question.heading} {question.part}".strip()


def question_view(desk: Desk, key: str) -> dict[str, Any]:
    question = desk.assignment.questions[key]
    scheme = AUTHORS_ITEM.sub("", REGION_MARKER.sub("", question.scheme))
    rubric = [
        {"id": item.id, "text": item.text, "html": render_line(item.text), "points": item.points}
        for item in desk.rubric(key).items
    ]
    html = PAGES.get_template("question.html").render(question=question, scheme=scheme)
    return {"question": html, "rubric": rubric, "points": question.points}


def answer_view(desk: Desk, key: str, pile: Pile, names: bool) -> dict[str, Any]:
    card = desk.cards[pile.owners[0]]
    mark, passages = card.ledger.marks.get(key), answer_passages(card, key)
    html = PAGES.get_template("answer.html").render(
        rows=[row for owner in pile.owners for row in desk.rows[owner]],
        count=len(pile.owners),
        names=names,
        passages=passages,
        rest=[p for p in card.examination.passages if p.is_attempt and p not in passages],
        elsewhere=any(not passage.part for passage in passages),
        mark=mark,
        score=card.by_hand.get(key),
        outdated=key in card.outdated,
        feedback_file=feedback_file,
    )
    items, score = mark.items if mark else (), card.scores[key]
    typed = None if score == desk.rubric(key).score(items) else score
    return {"work": html, "items": items, "score": typed, "comment": mark.comment if mark else ""}


def attention_view(desk: Desk, owner: str, names: bool) -> dict[str, Any]:
    card, rows, assignment = desk.cards[owner], desk.rows[owner], desk.assignment
    problems = [problem for row in rows for problem in [*row.problems, *row.accepted]]
    parts = card.parts_of({key for problem in problems for key in problem.cells})
    tests = card.examination.tests
    nameless = any(problem.finding in WHO_IS_IT for problem in problems)
    values = {
        "card": card,
        "rows": rows,
        "names": names,
        "reasons": dict.fromkeys(text for row in rows for text in sentences.problems(row)),
        "settled": dict.fromkeys(text for row in rows for text in sentences.accepted(row)),
        "remarks": dict.fromkeys(sentences.sentence(n) for row in rows for n in row.remarks),
        "parts": parts,
        "other_parts": [part for part in assignment.answer_cells if part not in parts],
        "failures": {k: t for k, t in tests.items() if t.outcome is not Outcome.PASSED},
        "people": (rows[0].candidates or [row.person for row in desk.absent]) if nameless else [],
        "folder": desk.course.submitted(desk.name, owner),
        "feedback_file": feedback_file,
    }
    return {"work": PAGES.get_template("attention.html").render(values), "points": assignment.total}
