"""Have nbgrader load a course's configuration, and refuse the mistakes that it would pass over."""

import contextlib
import difflib
import logging
import sys
import traceback
from pathlib import Path
from typing import Any

from nbgrader.apps.baseapp import NbGrader
from traitlets import HasTraits, TraitError
from traitlets.config import Config, Configurable

from mlcourse.errors import UsageError

CONFIG_FILE = "nbgrader_config.py"
QUIET = logging.Logger("nbgrader", logging.CRITICAL + 1)  # For nbgrader's classes: we raise.


class _Loader(NbGrader):
    """nbgrader's own application, which raises where it would log and go on, or exit."""

    def init_syspath(self) -> None:
        # Last, not first: a student's file that strays into the course must not shadow a module.
        if str(Path.cwd()) not in sys.path:
            sys.path.append(str(Path.cwd()))

    def migrate_config(self) -> None:
        """Leave the user's home alone."""

    def exit(self, exit_status: Any = 0) -> None:
        raise sys.exception() or SystemExit(exit_status)


def read_config(folder: Path) -> Config:
    """Return the configuration that nbgrader's commands get when they are run in the folder."""
    loader = _Loader(raise_config_file_errors=True, log=QUIET)
    try:
        with contextlib.chdir(folder):
            loader.initialize([])
    except TraitError as error:
        _check_settings(loader.config)
        raise UsageError(f"{error} Correct it in the course's configuration file.") from None
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        places = [(f.filename, f.lineno) for f in frames if f.filename.endswith("_config.py")]
        if isinstance(error, SyntaxError):
            places.append((error.filename or CONFIG_FILE, error.lineno))
        file, line = places[-1] if places else (CONFIG_FILE, 1)
        raise UsageError(
            f"{Path(file).name}, line {line}: {type(error).__name__}: {error}. Correct that line."
        ) from None
    _check_settings(loader.config)
    root = folder / loader.config.CourseDirectory.get("root", "")
    loader.config.CourseDirectory.root = str(root.resolve())
    return loader.config


def _check_settings(config: Config) -> None:
    """Refuse misspelt names and wrong values, most of which traitlets would pass over."""
    classes, pending = {}, [Configurable]
    while pending:
        classes[pending[-1].__name__] = pending[-1]
        pending += pending.pop().__subclasses__()
    remedy = "Correct it in the course's configuration file."
    for section, values in config.items():
        if section not in classes:
            # Other sections may belong to plug-ins that are not loaded.
            if guess := difflib.get_close_matches(section, ["Grading", "CourseDirectory"], 1, 0.8):
                raise UsageError(f"c.{section} is unknown: did you mean c.{guess[0]}? {remedy}")
            continue
        traits = classes[section].class_traits(config=True)
        for key, value in values.items():
            if key not in traits:
                guess = difflib.get_close_matches(key, traits, 1, 0.8)
                if guess or section == "Grading":
                    known = ", ".join(guess or sorted(traits))
                    raise UsageError(f"c.{section}.{key} is no setting. Try: {known}. {remedy}")
            elif value is None and traits[key].allow_none:
                continue
            elif not hasattr(value, "get_value"):  # A list or dict still being added to.
                try:
                    getattr(traits[key], "validate", lambda *_: None)(HasTraits(), value)
                except TraitError as error:
                    cause = str(error).replace(" of a HasTraits instance", "")
                    raise UsageError(f"c.{section}.{key}: {cause} {remedy}") from None
