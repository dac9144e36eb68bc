"""What waits for a person: one queue for each question, and one for all that needs attention."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from mlcourse.files import digest
from mlcourse.grading.results import Passage
from mlcourse.grading.scorecard import Scorecard
from mlcourse.marking.desk import Desk

ATTENTION = "attention"  # The other queues go by their cell's key.


@dataclass(frozen=True)
class Pile:
    """Identical answers that have the same mark, and so are marked together."""

    answer: str  # A fingerprint of the answer,
    state: str  # and one of that and its mark, by which a change is noticed.
    owners: list[str]
    done: bool


def queue_ids(desk: Desk) -> list[str]:
    questions = desk.assignment.questions.values()
    return [*(question.key for question in questions if question.by_hand), ATTENTION]


def piles(desk: Desk, queue: str) -> list[Pile]:
    """Return the queue in an order that marking does not change: the commonest answer first."""
    if queue == ATTENTION:
        everyone = (attention_pile(desk, owner) for owner in desk.cards)
        return [pile for pile in everyone if _was_flagged(desk, pile)]
    alike = defaultdict(list)
    for owner, card in desk.cards.items():
        if not card.examination.refusal:
            answer = answer_id(card, queue)
            alike[answer, _mark_id(card, queue), _is_done(card, queue)].append(owner)
    found = [Pile(a, a + mark, owners, done) for (a, mark, done), owners in alike.items()]
    sizes: Counter[str] = Counter()
    for pile in found:
        sizes[pile.answer] += len(pile.owners)
    return sorted(found, key=lambda pile: (-sizes[pile.answer], pile.answer, pile.owners))


def progress(desk: Desk, queue: str) -> tuple[int, int]:
    """Return how many submissions of the queue are done, and how many it has."""
    if queue == ATTENTION:
        done = [pile.done for pile in piles(desk, queue)]
    else:
        done = [_is_done(c, queue) for c in desk.cards.values() if not c.examination.refusal]
    return sum(done), len(done)


def attention_pile(desk: Desk, owner: str) -> Pile:
    done = not any(row.refusal or row.problems for row in desk.rows[owner])
    return Pile(owner, state_of(desk.cards[owner], ATTENTION), [owner], done)


def state_of(card: Scorecard, queue: str) -> str:
    if queue == ATTENTION:
        return f"{card.receipt.version}-{card.ledger.revision}"
    return answer_id(card, queue) + _mark_id(card, queue)


def answer_passages(card: Scorecard, key: str) -> list[Passage]:
    """Return the answer; or if it is not where it belongs, whatever else the student added."""
    part, written = card.assignment.parts[key], card.examination.passages
    own = [passage for passage in written if passage.part == part and passage.is_attempt]
    if key in card.examination.blank or (own and card.assignment.answer_cells[part]):
        return own
    return own + [passage for passage in written if not passage.part]


def answer_id(card: Scorecard, key: str) -> str:
    part = card.assignment.parts[key]
    if key in card.examination.blank:
        return "blank"
    # Work that is not in an answer cell may rest on anything that was handed in.
    in_place = card.assignment.answer_cells[part] and card.examination.answers.get(part)
    return in_place or card.receipt.version


def _mark_id(card: Scorecard, key: str) -> str:
    mark = card.ledger.marks.get(key)
    if mark is None:
        return ""
    return digest(
        (card.by_hand.get(key), mark.extra_credit, mark.comment, mark.items, key in card.outdated)
    )


def _is_done(card: Scorecard, key: str) -> bool:
    return key not in card.unmarked and key not in card.outdated


def _was_flagged(desk: Desk, pile: Pile) -> bool:
    card = desk.cards[pile.answer]
    return not pile.done or bool(
        card.ledger.accepted or card.examination.problems or card.examination.refusal
    )
