"""Write what was derived into the gradebook, so that Formgrader and nbgrader's export agree."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from nbgrader.api import Gradebook

from mlcourse.gradebook.ledger import Ledger, OnDisplay
from mlcourse.gradebook.rows import Stored, read_names
from mlcourse.gradebook.writing import Changes, split_name
from mlcourse.grading.scorecard import Scorecard
from mlcourse.grading.standing import Standing


def enter(
    gradebook: Gradebook, name: str, rows: Iterable[Standing], stored: Mapping[str, Stored]
) -> None:
    """Enter every submission that was examined. The caller holds a transaction."""
    members = defaultdict(list)
    for row in rows:
        if row.card and row.card.examination.bases:
            members[row.card.receipt.owner].append(row)
    changes, names = Changes(gradebook, name), read_names(gradebook)
    for owner, group in members.items():
        # The gradebook has one penalty for a group, so it gets the mildest of the members'.
        row, held = min(group, key=lambda member: member.penalty), stored[owner]
        assert row.card
        shown = _enter_cells(changes, row.card, held)
        _enter_lateness(changes, row, held)
        ledger = replace(row.card.ledger, on_display=shown)
        ledger = _enter_name(changes, row, names[owner], ledger)
        changes.set_ledger(owner, held, ledger)
    changes.write()


def _enter_cells(changes: Changes, card: Scorecard, held: Stored) -> dict[str, OnDisplay]:
    assignment, examination = card.assignment, card.examination
    flags = {key: _flag_for(card, key) for key in card.outdated}
    for key, grade in held.grades.items():
        changes.update(
            grade,
            auto_score=examination.automatic_score(key),
            manual_score=card.by_hand.get(key),
            needs_manual_grade=card.scores[key] is None or key in flags.values(),
        )
    answered = {passage.part for passage in examination.passages if passage.is_attempt}
    for key, comment in held.comments.items():
        blank = (
            assignment.parts[key] not in answered
            and key in assignment.answer_cells[assignment.parts[key]]
        )
        mark = card.ledger.marks.get(key)
        changes.update(comment, auto_comment="No response." if blank else None)
        if (comment.manual_comment or "") != (text := mark.comment if mark else ""):
            changes.update(comment, manual_comment=text or None)
    return {
        key: OnDisplay(assignment.points.get(key, 0), examination.bases[part], flags.get(key, ""))
        for key, part in assignment.parts.items()
    }


def _flag_for(card: Scorecard, key: str) -> str:
    """A comment has no *Resolve* button of its own, so the first grade of its part lends one."""
    if key in card.scores:
        return key
    questions = card.assignment.questions_by_part.get(card.assignment.parts[key])
    return questions[0].key if questions else ""


def _enter_lateness(changes: Changes, row: Standing, held: Stored) -> None:
    assert row.card
    changes.update(held, timestamp=row.lateness.handed_in)
    for name, notebook in held.notebooks.items():
        earned = sum(row.card.earned(key) for key in row.card.scores if key.startswith(f"{name}/"))
        share = row.penalty * earned / row.card.total if row.penalty and row.card.total else None
        changes.update(notebook, late_submission_penalty=share)


def _enter_name(changes: Changes, row: Standing, held: str, ledger: Ledger) -> Ledger:
    """Give Formgrader the name from the LMS, unless a person has entered another."""
    assert row.card
    first, last = split_name(f"{row.group.replace(',', '')}," if row.group else row.name)
    name = " ".join(filter(None, [first, last]))
    if not name or name == held or held not in ("", ledger.name):
        return ledger
    changes.set_name(row.card.receipt.owner, first, last)
    return replace(ledger, name=name)
