"""The names of the files in a Canvas or Moodle download, and in the feedback that goes back."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

# Canvas itself takes the first all-digit fields for the ids, so the name never runs past them.
# Ids have no leading zero and are not a date, which sets most hand-made file names apart.
_CANVAS = re.compile(
    r"""
    (?: (?P<late_anonymous>LATE_)? (?P<anonymous>anon_[0-9A-Za-z]+)
      | (?P<name>(?:(?!_\d+_\d+_).)*?) _ (?P<late>LATE_)?
        (?!20\d\d_1?\d_\d\d?[_.]) (?P<user>[1-9][0-9]*) )
    _ (?: (?P<attachment>[1-9][0-9]*) _ (?P<file>.+) | (?P<page>(?:link|text)\.html) )
    """,
    re.VERBOSE | re.DOTALL,
)
_MOODLE = re.compile(
    r"""
    (?:.*?/)?? (?P<name>[^/]*?) _ (?P<participant>[0-9]+)
    (?P<plugin>_assignsubmission_[a-z0-9]+ (?:_?/|_)) (?P<file>.+)
    """,
    re.VERBOSE | re.DOTALL,
)


@dataclass(frozen=True)
class Entry:
    """What the name of one downloaded file says about it."""

    lms: str  # "canvas" or "moodle"
    student: str  # Canvas user id (anonymous: "anon_<id>") or Moodle participant id
    name: str  # The person's name as the download spells it, or ""
    late: bool  # Canvas's LATE mark
    attempt: int  # Canvas attachment id (larger is later); 0 for Moodle, a link or a text entry
    filename: str  # The student's own file name, or path below their Moodle folder


def recognise(path: PurePosixPath) -> Entry | None:
    """Return whose file this is, given its path from the download's root; None if neither LMS."""
    match = _match(path)
    if match is None:
        return None
    if match.re is _MOODLE:
        name = "" if match["name"] == "Participant" else match["name"]  # Blind marking.
        return Entry("moodle", match["participant"], name, False, 0, match["file"])
    return Entry(
        lms="canvas",
        student=match["anonymous"] or match["user"],
        name=match["name"] or "",
        late=bool(match["late"] or match["late_anonymous"]),
        attempt=int(match["attachment"] or 0),
        filename=match["file"] or match["page"],
    )


def feedback_name(path: PurePosixPath) -> str:
    """Return the name in the feedback zip of the HTML page that answers a recognised file."""
    match = _match(path)
    if match is None:
        raise ValueError(f"{path} is not from a Canvas or Moodle download.")
    # Moodle skips names that start with . or ~, and Canvas those whose last field starts "link".
    own = PurePosixPath((match["file"] or match["page"]).replace("\\", "/"))
    page = own.stem.lstrip(".~") + "_feedback.html"
    if match.re is _MOODLE:
        name = match["name"].replace("_", " ")  # Moodle looks for the id in the second field.
        return f"{name}_{match['participant']}{match['plugin']}{page}"
    ids_end = match.start("file" if match["file"] else "page")
    if match["anonymous"]:
        return match.string[:ids_end] + page
    # Canvas would take an all-digit field of the name for another student's id.
    name = "_".join(f"n{field}" if field.isdigit() else field for field in match["name"].split("_"))
    return name + match.string[match.end("name") : ids_end] + page


def _match(path: PurePosixPath) -> re.Match[str] | None:
    if "__MACOSX" in path.parts or path.name.startswith("._"):
        return None
    canvas = _CANVAS.fullmatch(path.name) if len(path.parts) == 1 else None
    moodle = _MOODLE.fullmatch(str(path))
    if canvas and moodle:
        # The LMS writes the start of a name and the student the end, so the earlier id is real.
        canvas_start = max(canvas.start("user"), canvas.start("anonymous"))
        return canvas if canvas_start < moodle.start("participant") else moodle
    return canvas or moodle
