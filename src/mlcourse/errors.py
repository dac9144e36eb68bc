"""The errors that are someone's to fix, as opposed to faults in this program."""

from pathlib import Path


class UsageError(Exception):
    """The instructor must change something. The message gives the cause and the remedy."""


class OldMetadata(UsageError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} has the metadata of an older nbgrader. Back up the course, "
            "then run `nbgrader update .` in its folder."
        )
