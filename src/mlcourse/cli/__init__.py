"""The command line: each command parses, calls a step and prints.

Steps are imported inside the commands, because nbgrader takes seconds to import and `--help`
should not wait for it.
"""

from mlcourse.cli import authoring, grading
from mlcourse.cli.shared import app

__all__ = ["app", "authoring", "grading"]
