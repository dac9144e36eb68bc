"""What a marker can change. Each action is stored whole or not at all, and can be undone."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from mlcourse.errors import UsageError
from mlcourse.gradebook.ledger import Ledger, Mark
from mlcourse.gradebook.rubric import Rubric, RubricItem, write_rubric
from mlcourse.grading.scorecard import Scorecard
from mlcourse.grading.standing import problem_id
from mlcourse.marking.desk import Desk
from mlcourse.marking.messages import SaveItem, SaveMark, Settle
from mlcourse.marking.queues import ATTENTION, state_of
from mlcourse.notes import Finding
from mlcourse.reporting.sentences import number


class ChangedMeanwhile(Exception):
    """The work or its mark is no longer what the marker saw."""

    def __init__(self, owner: str) -> None:
        self.owner = owner


@dataclass(frozen=True)
class Change:
    """What one action did, for undoing it."""

    queue: str
    owner: str
    ledgers: Mapping[str, tuple[Ledger, Ledger]]  # Before and after, by owner.
    rubric: tuple[Rubric, Rubric] | None = None


def save_mark(desk: Desk, message: SaveMark) -> Change:
    key, rubric = message.queue, desk.rubric(message.queue)
    items = tuple(item.id for item in rubric.applied(message.items))
    score = rubric.score(items) if message.score is None else message.score
    if score is None:
        raise UsageError("Choose a rubric item, or type a score.")
    _check_range(score, desk.assignment.points[key])
    with desk.editing(message.owners) as cards:
        ledgers = {}
        for owner, card in cards.items():
            if state_of(card, key) != message.state:
                raise ChangedMeanwhile(owner)
            mark = _mark(
                card, key, message.marker, score=score, comment=message.comment.strip(), items=items
            )
            ledgers[owner] = card.ledger.edited(marks=card.ledger.marks | {key: mark})
        write_rubric(desk.gradebook, desk.name, key, desk.rubric(key))
        return Change(key, message.owner, _put(cards, ledgers))


def settle(desk: Desk, message: Settle) -> Change:
    owner, assignment, scores = message.owner, desk.assignment, message.scores
    if message.total is not None:
        _check_range(message.total, assignment.total)
        share = message.total / (assignment.total or 1)
        scores = {key: round(share * points, 10) for key, points in assignment.points.items()}
    for key, score in scores.items():
        _check_range(score, assignment.points.get(key, -1))
    with desk.editing([owner]) as cards:
        card = cards[owner]
        if state_of(card, ATTENTION) != message.state:
            raise ChangedMeanwhile(owner)
        if not card.examination.bases:
            raise UsageError("This work has not been run. Run `mlcourse grade` first.")
        marks = {key: _mark(card, key, message.marker) for key in card.outdated}
        marks |= {
            key: _mark(card, key, message.marker, score=n, items=()) for key, n in scores.items()
        }
        if message.comment.strip():
            key = next(iter(scores or assignment.points))
            earlier = marks.get(key) or _mark(card, key, message.marker)
            marks[key] = replace(earlier, comment=f"{earlier.comment}\n\n{message.comment}".strip())
        ledger = card.ledger.edited(marks=card.ledger.marks | marks)
        marked = replace(card, ledger=ledger)
        if marked.is_refused or any(not assignment.questions[k].by_hand for k in marked.unmarked):
            raise UsageError("There is no score to accept. Type one, even if it is 0.")
        problems = [problem for row in desk.rows[owner] for problem in row.problems]
        accepted = {
            problem_id(card, problem): message.marker
            for problem in problems
            if problem.finding is not Finding.CHANGED_UNDER_MARK  # Those marks are now confirmed.
        }
        ledger = ledger.edited(
            accepted=ledger.accepted | accepted, author=message.author or ledger.author
        )
        return Change(ATTENTION, owner, _put(cards, {owner: ledger}))


def save_item(desk: Desk, message: SaveItem) -> Change:
    """Add an item or change one, and with it the score of every answer that has it."""
    key, points = message.queue, desk.assignment.points[message.queue]
    if not message.text.strip():
        raise UsageError("Say what the item is for.")
    if not abs(message.points) <= points:
        raise UsageError(f"An item can be worth from -{number(points)} to {number(points)}.")
    item = RubricItem(message.id or uuid.uuid4().hex[:16], message.text.strip(), message.points)
    with desk.editing(_having(desk, key, item.id)) as cards:
        old = desk.rubric(key)
        new = replace(old, items=tuple(({i.id: i for i in old.items} | {item.id: item}).values()))
        ledgers = {}
        for owner, card in cards.items():
            mark = card.ledger.marks.get(key)
            if mark and item.id in mark.items and key in card.by_hand:
                # A score that was typed over the rubric's moves by as much as that does.
                shift = (new.score(mark.items) or 0) - (old.score(mark.items) or 0)
                score = round(min(max(card.by_hand[key] + shift, 0), points), 10)
                marks = card.ledger.marks | {key: replace(mark, score=score, out_of=points)}
                ledgers[owner] = card.ledger.edited(marks=marks)
        write_rubric(desk.gradebook, desk.name, key, new)
        desk.changed.update(cards)  # Their feedback quotes the item.
        return Change(key, message.owner, _put(cards, ledgers), (old, new))


def undo(desk: Desk, change: Change) -> None:
    overtaken = UsageError("That cannot be undone, because someone has built on it since.")
    with desk.editing(change.ledgers) as cards:
        ledgers = {}
        for owner, (before, after) in change.ledgers.items():
            now = cards[owner].ledger
            keys = [key for key, mark in after.marks.items() if before.marks.get(key) != mark]
            if any(now.marks.get(key) != after.marks[key] for key in keys):
                raise overtaken
            marks = {key: mark for key, mark in now.marks.items() if key not in keys}
            marks |= {key: before.marks[key] for key in keys if key in before.marks}
            ledgers[owner] = now.edited(marks=marks)
            if change.queue == ATTENTION:
                ledgers[owner] = ledgers[owner].edited(
                    accepted=before.accepted, author=before.author
                )
        if change.rubric:
            old, new = change.rubric
            users = {
                o
                for item in set(new.items) - set(old.items)
                for o in _having(desk, change.queue, item.id)
            }
            if desk.rubric(change.queue) != new or users - cards.keys():
                raise overtaken
            write_rubric(desk.gradebook, desk.name, change.queue, old)
            desk.changed.update(cards)
        _put(cards, ledgers)


def _check_range(score: float, points: float) -> None:
    if not 0 <= score <= points:
        raise UsageError(f"{number(score)} is out of range: give from 0 to {number(points)}.")


def _mark(card: Scorecard, key: str, marker: str, **entered: Any) -> Mark:
    """Return the cell's mark with what was entered, as given for the work that counts now."""
    points = card.assignment.points.get(key, 0)
    earlier = card.ledger.marks.get(key, Mark(None, points))
    basis = card.examination.bases[card.assignment.parts[key]]
    out_of = points if "score" in entered else earlier.out_of
    return replace(earlier, **entered, out_of=out_of, basis=basis, marker=marker)


def _having(desk: Desk, key: str, item: str) -> list[str]:
    marks = ((owner, card.ledger.marks.get(key)) for owner, card in desk.cards.items())
    return [owner for owner, mark in marks if mark and item in mark.items]


def _put(
    cards: dict[str, Scorecard], ledgers: Mapping[str, Ledger]
) -> dict[str, tuple[Ledger, Ledger]]:
    """Give the cards their new ledgers, and return each one's before and after."""
    pairs = {owner: (cards[owner].ledger, ledger) for owner, ledger in ledgers.items()}
    cards.update({owner: replace(cards[owner], ledger=ledger) for owner, ledger in ledgers.items()})
    return pairs
