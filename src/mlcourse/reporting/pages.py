"""Write each student's feedback page and the class report."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median

from jinja2 import Environment, PackageLoader, StrictUndefined

from mlcourse.files import Files, write_tree
from mlcourse.grading.assignment import Assignment
from mlcourse.reporting.rows import Row, part_points
from mlcourse.reporting.spreadsheet import number

BINS = 10
COMMONEST = 12
REPORT = "report.html"

_TEMPLATES = Environment(
    loader=PackageLoader("mlcourse.reporting"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["number"] = lambda value: number(value if value is None else round(value, 2))


def feedback_page(assignment: Assignment, row: Row) -> bytes:
    """Return the page for a student. Its template is given nothing that is for staff alone."""
    sections = defaultdict(list)
    for entry in row.record.entries:
        key = (entry.notebook, entry.cell)
        sections[entry.part].append(
            {
                "kind": entry.kind,
                "title": entry.title,
                "source": entry.source,
                "problem": entry.public,
                "score": row.cells.get(key),
                "points": assignment.points.get(key),
                "by_hand": key in row.by_hand,
            }
        )
    comments = defaultdict(list)
    for key, comment in row.comments.items():
        comments[assignment.parts[key]].append(comment)
    page = _TEMPLATES.get_template("feedback.html").render(
        title=assignment.title,
        student=row.record.origin.name or row.student,
        score=row.score,
        penalty=row.penalty,
        parts=row.parts,
        points=part_points(assignment),
        unmarked={assignment.parts[key] for key, score in row.cells.items() if score is None},
        remarks=[*row.record.attention, *row.remarks],
        sections=sections,
        comments=comments,
    )
    return page.encode(errors="replace")


def write_pages(folder: Path, assignment: Assignment, rows: list[Row]) -> None:
    for row in rows:
        if not row.missing:
            write_tree(folder, {f"feedback/{row.student}.html": feedback_page(assignment, row)})
    write_tree(folder, _report(assignment, rows))


@dataclass
class PartSummary:
    name: str
    points: float
    passed: float  # The share of students with full marks.
    mean: float


def _report(assignment: Assignment, rows: list[Row]) -> Files:
    points, scored = part_points(assignment), [row for row in rows if row.score is not None]
    total, scores = sum(points.values()), [row.score or 0 for row in scored]
    bins = Counter(min(int(BINS * score / (total or 1) + 1e-9), BINS - 1) for score in scores)
    parts = [
        PartSummary(
            part,
            full,
            mean(row.parts[part] >= full - 1e-9 for row in scored),
            mean(row.parts[part] for row in scored),
        )
        for part, full in (points.items() if scored else [])
    ]
    reasons = defaultdict(list)
    for row in rows:
        for reason in row.attention:
            reasons[reason].append(row)
    page = _TEMPLATES.get_template("report.html").render(
        title=assignment.title,
        rows=rows,
        reasons=sorted(reasons.items(), key=lambda item: len(item[1])),
        missing=[row for row in rows if row.missing],
        total=total,
        points=points,
        summary={"median": median(scores), "mean": mean(scores)} if scores else None,
        bins=[(n * total / BINS, (n + 1) * total / BINS, bins[n]) for n in range(BINS)],
        parts=parts,
        mistakes=_commonest_mistakes(scored),
    )
    return {REPORT: page.encode(errors="replace")}


def _commonest_mistakes(rows: list[Row]) -> list[tuple[tuple[str, str], int]]:
    """Count each student once for each part, by the first cause that the checker named."""
    counts: Counter[tuple[str, str]] = Counter()
    for row in rows:
        causes = {e.part: e.cause for e in row.record.entries[::-1] if e.kind == "test" and e.cause}
        counts.update(
            item for item in causes.items() if item[1] not in ("not attempted", "not defined")
        )
    return counts.most_common(COMMONEST)
