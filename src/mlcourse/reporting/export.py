"""Write the two files that an LMS takes back: the grades, and the feedback."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

from mlcourse.files import Files, write_whole, zipped
from mlcourse.grading.pipeline import ClassResults
from mlcourse.grading.standing import Standing, Status
from mlcourse.lms.gradefile import GradeFile, transfers, upload_rows
from mlcourse.lms.interface import Column, Lms
from mlcourse.reporting import sentences
from mlcourse.reporting.feedback import feedback_for, feedback_page
from mlcourse.reporting.feedback_notebook import feedback_notebook
from mlcourse.reporting.spreadsheet import as_csv, inert

GRADES, FEEDBACK = "grades.csv", "feedback.zip"


def write_export(
    results: ClassResults, file: GradeFile, column: Column, out: Path
) -> Iterator[str]:
    """Write the two files into `out`, and yield what the instructor should know and do."""
    rows = [row for row in results.standings if row.card]
    listed = [(row.person.id, row) for row in rows if row.person and row.person.id in file.people]
    count, total = Counter(id_ for id_, _ in listed), results.assignment.total or 1
    sure = {id_: row for id_, row in listed if count[id_] == 1}
    fractions = {id_: row.score / total for id_, row in sure.items() if row.score is not None}
    moved = transfers(file, column, fractions)
    header, *grades = upload_rows(file, column, moved)
    pages, unreturned = _feedback_files(results, rows, file.lms)
    write_whole(out / GRADES, as_csv([header, *(map(inert, row) for row in grades)]))
    write_whole(out / FEEDBACK, zipped(pages))

    changed = sentences.counted(sum(transfer.changes for transfer in moved), "grade")
    yield f"Wrote {out / GRADES}: {changed} changed in '{column.header}'."
    yield f"Wrote {out / FEEDBACK}: {sentences.counted(len(pages), 'file')}."
    for transfer in moved:
        yield from sentences.about_transfer(transfer)
    for row in rows:
        who = sentences.who(row.student, row.name)
        if not row.person or row.person.id not in sure:
            yield f"{who}: no one student in {file.sheet.path.name} fits, so not exported."
        if row.status is Status.ATTENTION and not row.only_waits:
            state = "has no score" if row.score is None else "has a score, but needs attention"
            yield f"{who} {state}: {sentences.summary(row, waiting=False)}."
    if waiting := sum(bool(row.waiting) for row in rows):
        to_mark = sentences.still_to_mark(results.assignment.name, waiting)
        yield f"{to_mark} This export has only their points so far."
    if unreturned:
        yield (
            f"{file.lms.title} can take no feedback file for these, so it is only in "
            f"results/{results.assignment.name}/feedback: {', '.join(unreturned)}."
        )
    yield from (f"{n}. {step}" for n, step in enumerate(file.lms.steps, start=1))


def _feedback_files(
    results: ClassResults, rows: list[Standing], lms: Lms
) -> tuple[Files, list[str]]:
    """Return the feedback under the LMS's names, and the students whom none reaches."""
    files: Files = {}
    unreturned = []
    sharing = Counter(_feedback_name(row, lms) for row in rows)
    # One file serves a whole group, so it says nothing of any one member.
    for row in sorted(rows, key=lambda row: row.penalty):
        name = _feedback_name(row, lms)
        if name is None:
            unreturned.append(row.student)
        elif name not in files:
            feedback = feedback_for(row, results.rubrics)
            if sharing[name] > 1:
                feedback = replace(feedback, student=row.group or feedback.student)
            write = feedback_notebook if lms.feedback_is_a_notebook else feedback_page
            files[name] = write(feedback)
    return files, sorted(unreturned)


def _feedback_name(row: Standing, lms: Lms) -> str | None:
    assert row.card
    receipt, graded = row.card.receipt, row.card.examination.files
    if receipt.lms != lms.name or not receipt.origins:
        return None
    # The newest file, as the LMS ignores feedback on an upload that was superseded.
    file = max(
        receipt.origins,
        key=lambda f: (".ipynb" in f.lower(), receipt.origins[f].attempt, f in graded),
    )
    path = receipt.members.get(row.student, receipt.origins[file].path)
    return lms.feedback_name(PurePosixPath(path), receipt.owner)
