"""Show what the checker advises for each of a set of beginners' slips, beside the true cause.

    python benchmarks/advice.py benchmarks/beginners/hw02.txt [RELEASE_FOLDER]

A set holds right answers as a beginner would write them, each under `=== assignment function`.
After `---`, each line `old => new ## cause` spoils that answer in one place, and each
`+++ cause` opens a whole wrong attempt. Whether a piece of advice is true has to be read:
docs/advice.md has the rule and the counts.
"""

import contextlib
import io
import linecache
import re
import sys
import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import nbformat

from mlcourse.notebooks import grade_id

ROOT = Path(__file__).parent.parent
STUB_LINE = re.compile(r"^( *)raise NotImplementedError\(\)", re.MULTILINE)


@dataclass(frozen=True)
class Sample:
    assignment: str
    name: str
    right: str
    spoiled: str
    change: str
    cause: str


def read_set(path: Path) -> Iterator[Sample]:
    for block in path.read_text(encoding="utf-8").split("=== ")[1:]:
        heading, _, rest = block.partition("\n")
        right, _, wrong = rest.partition("---\n")
        slips, *attempts = wrong.split("+++ ")
        for line in slips.splitlines():
            change, cause = line.split(" ## ")
            old, new = change.replace("\\n", "\n").split(" => ")
            if old not in right:
                raise ValueError(f"{heading} holds no {old!r}")
            yield Sample(*heading.split(), right, right.replace(old, new, 1), change, cause)
        for attempt in attempts:
            cause, _, body = attempt.partition("\n")
            yield Sample(*heading.split(), right, body, "(a whole attempt)", cause)


class Notebook:
    """A released notebook after its set-up cell, with the right answers of a set."""

    def __init__(self, folder: Path, answers: dict[str, str]) -> None:
        cells = nbformat.read(folder / f"{folder.name}.ipynb", 4).cells
        self.sources = {grade_id(cell): cell.source for cell in cells}
        self.variables = {"__name__": "__main__"}
        self.module = f"{folder.name}_checks"
        sys.path.insert(0, str(folder))
        self.run(f"{self.sources['set-up']}\nimport {self.module}")
        for name, body in answers.items():
            self.answer(name, body)

    def run(self, source: str) -> None:
        label = f"<cell {len(linecache.cache)}>"
        linecache.cache[label] = (0, None, source.splitlines(keepends=True), label)
        with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            exec(compile(source, label, "exec"), self.variables)

    def answer(self, name: str, body: str) -> None:
        stub = self.sources[name]
        if not body.startswith((f"def {name}", "class ")):
            body = STUB_LINE.sub(lambda line: textwrap.indent(body, line[1]), stub)
        self.run(body)

    def failure(self, name: str, body: str) -> AssertionError | None:
        self.answer(name, body)
        try:
            self.run(f"{self.module}.check({name!r})")
        except AssertionError as failure:
            return failure
        return None


def failures(path: Path, releases: Path) -> Iterator[tuple[Sample, AssertionError | None]]:
    samples = list(read_set(path))
    for assignment in dict.fromkeys(sample.assignment for sample in samples):
        own = [sample for sample in samples if sample.assignment == assignment]
        answers = {sample.name: sample.right for sample in own}
        notebook = Notebook(releases / assignment, answers)
        for name, right in answers.items():
            for sample in (sample for sample in own if sample.name == name):
                yield sample, notebook.failure(name, sample.spoiled)
            notebook.answer(name, right)


if __name__ == "__main__":
    sys.dont_write_bytecode = True
    releases = Path(sys.argv[2]) if sys.argv[2:] else ROOT / "release"
    advised = failed = 0
    for number, (sample, failure) in enumerate(failures(Path(sys.argv[1]), releases), 1):
        advice = failure.advice if failure else "(It passes.)"
        failed += failure is not None
        advised += bool(failure and failure.cause and advice)
        print(f"{number}. {sample.change}  ## {sample.cause}\n    {advice or '(No advice.)'}")
    print(f"\n{advised} of the {failed} slips that fail get advice that names a cause.")
