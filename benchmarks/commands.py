"""Time every command on each assignment. Usage: commands.py [CLASS SIZE ...]"""

import sys
import tempfile
from pathlib import Path

from common import clone, make_class, new_course, run

from mlcourse.files import zipped


def show(folder: Path, command: str, remark: str = "", memory: bool = False) -> None:
    cost = run(folder, f"mlcourse {command}", memory=memory)
    peak = f", {cost.megabytes:.0f} MB" if memory else ""
    print(
        f"{command.split(' -')[0] + remark:56} {cost.seconds:7.2f} s, CPU {cost.cpu:.1f} s{peak}",
        flush=True,
    )


def time_class(course: Path, name: str, label: str, notebooks: list[bytes]) -> None:
    """Take a Canvas download through the week."""
    course, ids = (
        clone(course, f"{name}-{label}-{len(notebooks)}"),
        range(1000, 1000 + len(notebooks)),
    )
    download = {
        f"doe_{n}_{n + 5000}_{name}.ipynb": work for n, work in zip(ids, notebooks, strict=True)
    }
    (course / "class.zip").write_bytes(zipped(download))
    rows = [f"Student,ID,{name} (1)", "Points Possible,,100", *(f"Doe,{n}," for n in ids)]
    (course / "canvas.csv").write_text("\n".join(rows))
    who = f", {len(notebooks)} {label}"
    show(course, f"grade {name} class.zip --roster canvas.csv", who, memory=True)
    show(course, f"grade {name} class.zip --roster canvas.csv", who + ", unchanged")
    show(course, f"export {name} --canvas canvas.csv --out up", who)


def main(folder: Path, sizes: list[int]) -> None:
    course = new_course(folder)
    for command in ("--help", "init ../other", "demo"):
        show(course, command)
    show(clone(course, "new"), "new hw03")
    for name in sorted(path.name for path in (course / "release").iterdir()):
        show(folder / "other", f"build {name}", ", first")
        for command in ("build", "verify", "answers", "gradescope"):
            show(course, f"{command} {name}")
        for size in sizes:
            time_class(course, name, "students", make_class(course, name, size))
    # A blank release computes nothing, so what more of them add is our own cost.
    for size in (3, 63):
        time_class(
            course, "hw02", "blanks", [(course / "release/hw02/hw02.ipynb").read_bytes()] * size
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), [int(size) for size in sys.argv[1:]] or [3, 30, 300])
