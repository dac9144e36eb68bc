"""What the page can ask of the server."""

from typing import Annotated

from msgspec import Meta, Struct

Line = Annotated[str, Meta(max_length=500)]
Prose = Annotated[str, Meta(max_length=20_000)]


class Message(Struct, tag=True, kw_only=True):
    tab: Line
    marker: Line
    queue: Line
    owner: Line = ""  # Of the work on screen.
    names: bool = False  # Whether to say whose work it is.


class Show(Message):
    """Show the owner's work, or that so many places on. Without an owner, the next that waits."""

    step: int = 0


class AddUp(Message):
    """Say what these rubric items would score."""

    items: list[str]


class SaveMark(Message):
    owners: list[str]
    state: Line  # Of their pile, when it was shown.
    items: list[str]
    score: float | None
    comment: Prose


class Settle(Message):
    """Set these scores, and accept whatever else is in doubt about the owner's work."""

    state: Line
    scores: dict[str, float]
    total: float | None = None  # For all of the work, in place of `scores`.
    comment: Prose = ""
    author: Line = ""


class SaveItem(Message):
    id: Line  # "" for a new one.
    text: Line
    points: float


class Undo(Message):
    pass


class Stay(Message):
    """The page is still open."""


class Leave(Message):
    pass


AnyMessage = Show | AddUp | SaveMark | Settle | SaveItem | Undo | Stay | Leave
