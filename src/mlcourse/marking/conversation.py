"""Answer one message from a marker's page."""

import sqlite3
from collections import defaultdict, deque
from typing import Any

from sqlalchemy.exc import DatabaseError

from mlcourse.errors import UsageError
from mlcourse.marking import actions, views
from mlcourse.marking.actions import Change, ChangedMeanwhile
from mlcourse.marking.claims import Claims
from mlcourse.marking.desk import Desk, Regraded
from mlcourse.marking.messages import (
    AddUp,
    Leave,
    Message,
    SaveItem,
    SaveMark,
    Settle,
    Show,
    Stay,
    Undo,
)
from mlcourse.marking.queues import ATTENTION, Pile, attention_pile, piles, queue_ids
from mlcourse.reporting.sentences import number

UNDO_STEPS = 50
GONE = "This is no longer part of the assignment. Reload the page."
Reply = dict[str, Any]


class Conversation:
    def __init__(self, desk: Desk) -> None:
        self.desk, self.claims = desk, Claims(desk.course, desk.name)
        self._history: dict[str, deque[Change]] = defaultdict(lambda: deque(maxlen=UNDO_STEPS))

    def reply(self, message: Message) -> Reply:
        """Return what to show next, with an `error` if what was asked could not be done."""
        try:
            try:
                return self._reply(message)
            except Regraded:
                self.desk.load()
                return self._reply(message)
        except (UsageError, OSError) as error:
            return {"error": str(error)}
        except (DatabaseError, sqlite3.Error) as error:
            cause = getattr(error, "orig", error)
            return {"error": f"The gradebook cannot be used just now ({cause}). Try again."}

    def _reply(self, message: Message) -> Reply:
        desk = self.desk
        if isinstance(message, Leave):
            self.claims.take(message.tab, message.marker, message.queue, [])
            return {}
        if isinstance(message, AddUp):
            if message.queue not in desk.assignment.questions:
                raise UsageError(GONE)
            return {"score": number(desk.rubric(message.queue).score(message.items), 2)}
        desk.catch_up()
        if isinstance(message, Stay):
            self.claims.renew(message.tab)
            return {"queues": views.overview(desk)}
        if isinstance(message, Show):
            queue = message.queue if message.queue in queue_ids(desk) else self._first_queue()
            if message.owner in desk.cards:
                return self._show(message, queue, message.owner, message.step)
            return self._show_next(message, queue)
        try:
            return self._act(message)
        except ChangedMeanwhile as conflict:
            desk.catch_up()
            error = "This changed while you were looking: see above it. Save again to replace that."
            return self._show(message, message.queue, conflict.owner) | {"error": error}

    def _act(self, message: Message) -> Reply:
        desk, history = self.desk, self._history[message.marker]
        owners = [message.owner, *(message.owners if isinstance(message, SaveMark) else [])]
        if not message.marker.strip():
            raise UsageError("Type your name at the top first, so that each mark says who gave it.")
        if message.queue not in queue_ids(desk) or set(owners) - {"", *desk.cards}:
            raise UsageError(GONE)
        if isinstance(message, Undo):
            if not history:
                raise UsageError("There is nothing to undo.")
            actions.undo(desk, history[-1])
            change = history.pop()
        elif isinstance(message, SaveMark):
            history.append(change := actions.save_mark(desk, message))
        elif isinstance(message, SaveItem):
            history.append(change := actions.save_item(desk, message))
        else:
            assert isinstance(message, Settle)
            history.append(change := actions.settle(desk, message))
        if any(before.author != after.author for before, after in change.ledgers.values()):
            desk.load()  # It changes who is missing.
        if isinstance(message, Undo | SaveItem) and change.owner:
            return self._show(message, change.queue, change.owner)
        return self._show_next(message, change.queue)

    def _first_queue(self) -> str:
        queues = views.overview(self.desk)
        return next((q["id"] for q in queues if q["done"] < q["total"]), queues[0]["id"])

    def _show_next(self, message: Message, queue: str) -> Reply:
        """Show the first work that waits and that nobody else has, from the last shown onwards."""
        found = piles(self.desk, queue)
        start = next((n for n, pile in enumerate(found) if message.owner in pile.owners), 0)
        waiting = [pile for pile in found[start:] + found[:start] if not pile.done]
        answer, _ = self.claims.take(
            message.tab, message.marker, queue, [p.answer for p in waiting]
        )
        pile = next((pile for pile in waiting if pile.answer == answer), None)
        return self._view(message, queue, pile) | {"elsewhere": 0 if pile else len(waiting)}

    def _show(self, message: Message, queue: str, owner: str, step: int = 0) -> Reply:
        found = piles(self.desk, queue)
        place = next((n for n, pile in enumerate(found) if owner in pile.owners), None)
        if place is None and (queue != ATTENTION or step):
            return self._show_next(message, queue)
        pile = (
            attention_pile(self.desk, owner)
            if place is None
            else found[(place + step) % len(found)]
        )
        _, taken = self.claims.take(message.tab, message.marker, queue, [pile.answer])
        return self._view(message, queue, pile) | {"also_here": taken.get(pile.answer)}

    def _view(self, message: Message, queue: str, pile: Pile | None) -> Reply:
        desk = self.desk
        view: Reply = {"queues": views.overview(desk), "queue": queue, "owners": []}
        if queue != ATTENTION:
            view |= views.question_view(desk, queue)
        if pile is None:
            first = piles(desk, queue)[:1]
            return view | {"first": first[0].owners[0] if first else ""}
        view |= {"owners": pile.owners, "state": pile.state}
        if queue == ATTENTION:
            return view | views.attention_view(desk, pile.owners[0], message.names)
        return view | views.answer_view(desk, queue, pile, message.names)
