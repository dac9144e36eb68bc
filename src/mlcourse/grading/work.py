"""Sort a student's cells into the assignment's parts, and tell what a mark on each rests on."""

import base64
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from nbgrader.utils import is_solution

from mlcourse import code
from mlcourse.assignment.template import Assignment
from mlcourse.engine.job import Output, Result
from mlcourse.files import Files, digest
from mlcourse.gradebook.ledger import Basis
from mlcourse.grading.results import Passage, TestResult
from mlcourse.notebooks import grade_id, has_points, is_test
from mlcourse.repair.rebuild import Rebuilt, Slot

FEWEST_WORDS = 5  # Of a text that could be an answer, rather than a name or a heading.
LARGEST_PICTURE = 3 * 2**20
PICTURE_STARTS = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg"}


@dataclass(frozen=True)
class Run:
    """A rebuilt notebook, with each cell's part and what it did, by position."""

    rebuilt: Rebuilt
    parts: list[str]
    results: Mapping[int, Result]

    def __iter__(self) -> Iterator[tuple[Slot, str, Result]]:
        for number, (slot, part) in enumerate(zip(self.rebuilt.slots, self.parts, strict=True)):
            yield slot, part, self.results.get(number, Result())


def sort_into_parts(assignment: Assignment, rebuilt: Rebuilt) -> list[str]:
    """Return each cell's part, or "". The student's cells around a written answer belong to it."""
    template, slots = rebuilt.template, rebuilt.slots
    homes = {
        name: assignment.parts[template.key(template.cells[number])]
        for number, names in template.answers.items()
        for name in names
    }
    parts, above = [], ""
    for slot in slots:
        part = assignment.parts.get(template.key(slot.cell), "")
        if grade_id(slot.cell):
            above = part if _is_marked_by_hand(slot) else ""
        elif slot.is_students:
            defined = code.functions(slot.cell.source) if slot.cell.cell_type == "code" else []
            part = next((homes[name] for name in defined if name in homes), above)
        elif slot.cell.source.strip():
            above = ""
        parts.append(part)
    for number, slot in enumerate(slots):
        if _is_marked_by_hand(slot) and is_solution(slot.cell) and not slot.is_students:
            while number and not parts[number - 1] and _could_answer(slots[number - 1], slot):
                parts[number - 1], number = parts[number], number - 1
    return parts


def blank_answers(rebuilt: Rebuilt, parts: list[str]) -> list[str]:
    """Return the answers for marking by hand that the student has written nowhere."""
    pairs = list(zip(rebuilt.slots, parts, strict=True))
    written = {part for slot, part in pairs if slot.is_students}
    strays = [slot for slot, part in pairs if not part and _is_prose(slot)]
    return [
        rebuilt.template.key(slot.cell)
        for slot, part in pairs
        if _is_marked_by_hand(slot) and is_solution(slot.cell) and part not in written
        if slot.cell.cell_type == "code" or not strays
    ]


def passages(run: Run, marked_by_hand: Container[str], beside: Files) -> Iterator[Passage]:
    for slot, part, result in run:
        if not is_solution(slot.cell) and not slot.is_students:
            continue
        shown = part in marked_by_hand
        yield Passage(
            part=part,
            is_code=slot.cell.cell_type == "code",
            source=slot.cell.source,
            is_attempt=slot.is_students,
            error=error_text(result.public) if slot.is_students else "",
            pictures=_pictures(slot, beside) if slot.cell.cell_type != "code" else {},
            outputs=result.public if shown else [],
            staff_outputs=result.outputs if shown and result.outputs != result.public else [],
        )


def error_text(outputs: Sequence[Output]) -> str:
    return "\n".join(output["evalue"] for output in outputs if output["output_type"] == "error")


def answer_fingerprint(assignment: Assignment, part: str, texts: Mapping[str, str]) -> str:
    """Ignore spacing, in which the notebook that Formgrader shows differs from the student's."""
    cells = assignment.answer_cells[part]
    return digest(["".join(texts.get(key, "").split()) for key in cells])


def answer_likeness(written: Sequence[Passage], parts: Container[str]) -> dict[str, str]:
    """Return a fingerprint of what a marker sees of each of the parts that was attempted."""
    seen = defaultdict(list)
    for passage in written:
        if passage.is_attempt and passage.part in parts:
            text = passage.source if passage.is_code else passage.source.split()
            seen[passage.part].append(
                (text, passage.pictures, passage.outputs, passage.staff_outputs)
            )
    return {part: digest(shown) for part, shown in seen.items()}


def bases(
    assignment: Assignment,
    version: str,
    texts: Mapping[str, str],
    written: Sequence[Passage],
    tests: Mapping[str, TestResult],
) -> dict[str, Basis]:
    """Return what each part's marks rest on. `texts` has the answer cells, by key."""
    found = {}
    for part, cells in assignment.answer_cells.items():
        questions = assignment.questions_by_part.get(part, [])
        own = [(passage.source, passage.pictures) for passage in written if passage.part == part]
        verdicts = [tests[q.key].outcome for q in questions if q.key in tests]
        # A task with no answer cell may rest on anything that was handed in.
        context = digest(own, verdicts) if cells else version
        found[part] = Basis(version, answer_fingerprint(assignment, part, texts), context)
    return found


def _is_marked_by_hand(slot: Slot) -> bool:
    return has_points(slot.cell) and not is_test(slot.cell)


def _is_prose(slot: Slot) -> bool:
    given = len(slot.original.source.split()) if slot.original else 0
    return slot.cell.cell_type != "code" and len(slot.cell.source.split()) - given >= FEWEST_WORDS


def _could_answer(slot: Slot, stub: Slot) -> bool:
    return _is_prose(slot) or (slot.original is None and slot.cell.cell_type == stub.cell.cell_type)


def _pictures(slot: Slot, beside: Files) -> dict[str, str]:
    """Return the pictures that were pasted into a text, and those that it links to."""
    found = {
        f"attachment:{name}": f"data:{mime};base64,{''.join(data.split())}"
        for name, bundle in slot.cell.get("attachments", {}).items()
        for mime, data in bundle.items()
        if slot.is_students and mime in PICTURE_STARTS.values()
    }
    for name, content in beside.items():
        linked = name in slot.cell.source or quote(name, errors="replace") in slot.cell.source
        for start, mime in PICTURE_STARTS.items() if linked else []:
            if content.startswith(start) and len(content) <= LARGEST_PICTURE:
                found[name] = f"data:{mime};base64,{base64.b64encode(content).decode()}"
    return found
