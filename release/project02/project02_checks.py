"""The checks of project02. `mlcourse build` writes this file."""

import importlib
import sys
from pathlib import Path

_HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(_HERE / "checker.pyz"))
try:
    _checks = importlib.import_module("checker.checks").Checks(_HERE / "project02_checks.json")
except (ImportError, OSError, LookupError, TypeError, ValueError) as error:
    raise ImportError(
        f"checker.pyz or project02_checks.json is missing or of another version ({error!r}). "
        "Fetch the latest project02, copy all its files except the notebooks into this folder, "
        "and restart the kernel."
    ) from None

check = _checks.check
hint = _checks.hint
progress = _checks.progress
self_check = _checks.self_check
show_setup = _checks.show_setup
stand_in = _checks.stand_in
check_hidden = _checks.check_hidden
