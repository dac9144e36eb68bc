"""nbgrader's gradebook: open it, back it up, and keep what people enter in it."""

from mlcourse.gradebook.backups import back_up
from mlcourse.gradebook.connection import open_gradebook

__all__ = ["back_up", "open_gradebook"]
