"""Time each test cell as a student's kernel runs it, and all of them with their hidden cases."""

import contextlib
import gc
import io
import sys
import time
from pathlib import Path

import matplotlib
from common import answer_sets
from threadpoolctl import threadpool_limits

from mlcourse.authoring.examples import answered
from mlcourse.notebooks import grade_id, has_tag, is_test

ROOT = Path(__file__).parent.parent


def seconds_by_cell(notebook: Path, answers: dict[str, str]) -> dict[str, float]:
    """Run the set-up, the answers and the tests, in the notebook's order."""
    gc.freeze()  # A student's kernel would not have the catalogues' objects to look through.
    variables, seconds = {"__name__": "__main__"}, {}
    for cell in answered(notebook.read_bytes(), answers).cells:
        if cell.cell_type == "code" and not has_tag(cell, "figure"):
            start = time.process_time()
            with contextlib.redirect_stdout(io.StringIO()), contextlib.chdir(notebook.parent):
                exec(cell.source, variables)
            if is_test(cell):
                seconds[grade_id(cell)] = time.process_time() - start
    return seconds


if __name__ == "__main__":
    sys.dont_write_bytecode = True
    matplotlib.use("agg")
    for release in sorted((ROOT / "release").iterdir()):
        name, sets = release.name, answer_sets(ROOT, release.name)
        sys.path.insert(0, str(release))
        threadpool_limits(1)  # Idle threads spin, and would be counted.
        for style in ("vectorised", "loops"):
            visible = seconds_by_cell(release / f"{name}.ipynb", sets[style])
            graded = seconds_by_cell(ROOT / "source" / name / f"{name}.ipynb", sets[style])
            slowest = max(visible, key=visible.__getitem__)
            print(
                f"{name:9} {style:10}  slowest visible check {visible[slowest]:.2f} s ({slowest}), "
                f"all graded checks {sum(graded.values()):.2f} s of CPU"
            )
