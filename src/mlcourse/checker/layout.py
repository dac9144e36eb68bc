"""Lay out a message. It is plain text, which suits every theme and every file format."""

import textwrap

WIDTH, MARGIN = 88, 12
PROSE = ("Checking", "Then", "Advice", "Next")

Rows = list[tuple[str, str]]


def message(title: str, rows: Rows) -> str:
    lines = [title]
    for label, text in rows:
        if label == "Input" and "\n" in text:
            # Only lines that start at the left edge can be pasted, wherever the selection begins.
            lines += [
                f"  {label:{MARGIN - 2}}# To try it, paste these lines into a cell.",
                text,
                "",
            ]
            continue
        wrapped = _wrapped(text) if label in PROSE else text.splitlines()
        lines += [f"  {'' if i else label:{MARGIN - 2}}{line}" for i, line in enumerate(wrapped)]
    return "\n".join(lines)


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(text, WIDTH - MARGIN, break_on_hyphens=False, break_long_words=False)
