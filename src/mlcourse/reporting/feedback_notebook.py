"""The feedback as a notebook, for an LMS that hands it out under the name of the student's own."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from nbformat import NotebookNode

from mlcourse.grading.results import Passage
from mlcourse.notebooks import dumps, new_cell
from mlcourse.reporting.feedback import Feedback, PartFeedback
from mlcourse.reporting.sentences import number

# Without a kernel's name, JupyterLab would ask for one.
METADATA = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}


def feedback_notebook(feedback: Feedback) -> bytes:
    """Return a notebook of text cells alone, which shows in full though it is not trusted."""
    cells = [_text(_summary(feedback))]
    for section in feedback.sections if feedback.score is not None else []:
        cells.append(_text([f"## {section.title}"]))
        for part in section.parts:
            cells += [_text(_results(part)), *map(_passage, part.passages)]
    for position, cell in enumerate(cells):
        cell.id = f"cell-{position}"
    notebook = NotebookNode(cells=cells, metadata=METADATA, nbformat=4, nbformat_minor=5)
    return dumps(notebook).encode()


def _summary(feedback: Feedback) -> Iterator[str]:
    yield f"# {feedback.title}"
    yield f"Feedback for {_plain(feedback.student)}"
    if feedback.score is None:
        yield "This work has no score yet. Please get in touch with your instructor."
    else:
        so_far = " so far" if feedback.provisional else ""
        yield f"**{number(feedback.score, 2)}** of {number(feedback.total)} points{so_far}"
        rows = ["| Problem | Points |", "|:--|--:|"]
        for section in feedback.sections:
            score = "not yet marked" if section.waiting else number(section.score, 2)
            rows.append(
                f"| {section.title.replace('|', '&#124;')} | {score} / {number(section.points)} |"
            )
        if feedback.extra_credit:
            rows.append(f"| Extra credit | +{number(feedback.extra_credit)} |")
        if feedback.penalty:
            rows.append(f"| Late penalty | −{number(feedback.penalty, 2)} |")
        yield "\n".join(rows)
    yield from (f"- {_plain(remark)}" for remark in feedback.remarks)


def _results(part: PartFeedback) -> Iterator[str]:
    if part.label:
        yield f"### `{part.label}`"
    told = ""
    for line in part.lines:
        yield f"{line.sign} {_plain(line.title)} ({line.tally})"
        yield from (f"- {item.points:+g}: {item.text}" for item in line.items)
        if line.problem not in ("", told):
            yield _fenced(told := line.problem)
    yield from (f"**Your grader writes:**\n\n{comment}" for comment in part.comments)


def _passage(passage: Passage) -> NotebookNode:
    pictures = dict(passage.pictures)
    blocks = [_fenced(passage.source, "python") if passage.is_code else passage.source]
    for output in passage.outputs:
        data = output.get("data", {})
        if mime := next((mime for mime in data if mime.startswith("image/")), None):
            name = f"attachment:figure-{len(pictures)}"
            pictures[name] = f"data:{mime};base64,{data[mime]}"
            blocks.append(f"![A figure]({name})")
        elif text := output.get("text") or data.get("text/plain"):
            blocks.append(_fenced(text))
    cell = _text([*blocks, *([_fenced(passage.error)] if passage.error else [])])
    for position, (name, url) in enumerate(pictures.items()):
        mime, data = url.removeprefix("data:").split(";base64,")
        cell.setdefault("attachments", {})[f"picture-{position}"] = {mime: data}
        spellings = "|".join(map(re.escape, [name, quote(name, safe="/:")]))
        link = rf"""(?<=[("'<])(\./)?({spellings})(?=[)"'> ])"""
        cell.source = re.sub(link, f"attachment:picture-{position}", cell.source)
    return cell


def _text(blocks: Iterable[str]) -> NotebookNode:
    return new_cell("markdown", "\n\n".join(blocks), "")


def _fenced(text: str, language: str = "text") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def _plain(text: str) -> str:
    """Return text in which no character is taken for Markdown or HTML."""
    return re.sub(r"[\\`*_\[\]<>&$|]", lambda sign: f"&#{ord(sign[0])};", " ".join(text.split()))
