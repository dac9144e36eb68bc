"""Time each test cell as a student's kernel runs it, and all of them with their hidden cases."""

import contextlib
import io
import sys
import time
from pathlib import Path

import nbformat
from common import answer_sets

from mlcourse.notebooks import grade_id, is_test

ROOT = Path(__file__).parent.parent


def seconds_by_cell(notebook: Path, answers: dict[str, str]) -> dict[str, float]:
    cells, variables, seconds = nbformat.read(notebook, 4).cells, {}, {}
    setup = next(cell.source for cell in cells if cell.cell_type == "code")
    for source in [setup, *answers.values()]:
        exec(source, variables)
    for cell in filter(is_test, cells):
        start = time.process_time()
        with contextlib.redirect_stdout(io.StringIO()):
            exec(cell.source, variables)
        seconds[grade_id(cell)] = time.process_time() - start
    return seconds


if __name__ == "__main__":
    sys.dont_write_bytecode = True
    for release in sorted((ROOT / "release").iterdir()):
        name, sets = release.name, answer_sets(ROOT, release.name)
        sys.path.insert(0, str(release))
        for style in ("vectorised", "loops"):
            visible = seconds_by_cell(release / f"{name}.ipynb", sets[style])
            graded = seconds_by_cell(ROOT / "source" / name / f"{name}.ipynb", sets[style])
            slowest = max(visible, key=visible.__getitem__)
            print(
                f"{name:6} {style:10}  slowest visible check {visible[slowest]:.2f} s ({slowest}), "
                f"all graded checks {sum(graded.values()):.2f} s of CPU"
            )
