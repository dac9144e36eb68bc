"""The marked regions of a cell: check their markers, and rewrite those that `build` owns."""

import re
import textwrap
from dataclasses import dataclass

from nbformat import NotebookNode

from mlcourse.errors import UsageError
from mlcourse.files import digest
from mlcourse.notebooks import grade_id

MARKER = re.compile(r"\b(BEGIN|END) (SOLUTION|HIDDEN TESTS|MARK SCHEME)(.*)")
CHECKSUM = re.compile(r" \(checksum (\w+)\)")
NEAR_MARKER = re.compile(r"^\s*#+\s*(begin|end)[\s_-]*(solution|hidden[\s_-]*test)s?\W*$", re.I)


@dataclass(frozen=True)
class Region:
    kind: str
    label: str  # What follows the opening marker.
    begin: int  # The lines of the two markers.
    end: int


def find_regions(source: str, where: str) -> list[Region]:
    """Return the regions. A marker that nbgrader would miss could leak one, so it is an error."""
    regions, opened = [], None
    for number, line in enumerate(source.split("\n")):
        place = f"{where}, line {number + 1}"
        if not (marker := MARKER.search(line)):
            if NEAR_MARKER.match(line):
                raise UsageError(
                    f"{place}: nbgrader does not know the marker '{line.strip()}'. "
                    "Spell it like ### BEGIN SOLUTION or ### END HIDDEN TESTS."
                )
        elif marker[1] == "BEGIN" and opened:
            break
        elif marker[1] == "BEGIN":
            opened = (marker[2], marker[3].strip(" :"), number)
        elif opened and opened[0] == marker[2]:
            regions.append(Region(*opened, number))
            opened = None
        else:
            raise UsageError(
                f"{place}: END {marker[2]} closes nothing. Add ### BEGIN {marker[2]} above it."
            )
    if opened:
        raise UsageError(
            f"{where}, line {opened[2] + 1}: BEGIN {opened[0]} is never closed. "
            f"Add ### END {opened[0]} below it."
        )
    return regions


def content(source: str, region: Region) -> str:
    return textwrap.dedent("\n".join(source.split("\n")[region.begin + 1 : region.end])).strip()


def with_content(source: str, region: Region, text: str) -> str:
    lines = source.split("\n")
    opening = lines[region.begin]
    indent = opening[: len(opening) - len(opening.lstrip())]
    lines[region.begin + 1 : region.end] = [textwrap.indent(text, indent)]
    return "\n".join(lines)


def without(source: str, regions: list[Region]) -> str:
    dropped = {n for region in regions for n in range(region.begin, region.end + 1)}
    return "\n".join(line for n, line in enumerate(source.split("\n")) if n not in dropped)


def describe(file: str, number: int, cell: NotebookNode) -> str:
    return f"{file}, cell {number + 1}" + (f" ({grade_id(cell)})" if grade_id(cell) else "")


def record_written(cell: NotebookNode, old: str, new: str, where: str, home: str) -> None:
    """Record what `build` writes, so that next time it can tell its own text from an edit."""
    old_mark, new_mark = (digest([line.rstrip() for line in t.splitlines()]) for t in (old, new))
    known = [cell.metadata.get("mlcourse", {}).get("written"), *CHECKSUM.findall(cell.source)]
    if old and old_mark not in (new_mark, *known):
        raise UsageError(
            f"{where} was edited inside a region that build writes, and building would discard "
            f"that edit. Move it to {home}, empty the region, and build again."
        )
    cell.metadata["mlcourse"] = {"written": new_mark}


def hide_record(cell: NotebookNode, region: Region) -> None:
    """Move that record from the metadata, which students get, to a marker, which they do not.

    A text as short as `answer = "b"` is easily guessed from its checksum.
    """
    lines, mark = cell.source.split("\n"), cell.metadata["mlcourse"].pop("written")
    lines[region.end] = f"{CHECKSUM.sub('', lines[region.end]).rstrip()} (checksum {mark})"
    cell.source = "\n".join(lines)
