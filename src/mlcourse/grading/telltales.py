"""Read in an error that the code was written for another machine, or that it holds only a typo."""

import functools
import importlib.util
import pkgutil
import re
from collections.abc import Collection, Iterator
from pathlib import PureWindowsPath

from rapidfuzz.distance import DamerauLevenshtein

from mlcourse.grading import library_changes
from mlcourse.notes import Finding

PROGRAM = re.compile(
    r"\b(latex|dvipng|ffmpeg|dot|gcc|g\+\+|gfortran|make|java|Rscript|octave|gnuplot|git)"
    r"(?:: (?:command )?not found| could not be found| unavailable|'\)?, make sure)"
    r"|(?:No such file or directory: '|Requested MovieWriter \()(ffmpeg|dot|gcc|g\+\+|gfortran)[')]"
)
MISSING_FILE = re.compile(
    r"^(?:FileNotFoundError|OSError): (?:.*No such file or directory: '(.+)'|(.+) not found\.)$",
    re.MULTILINE,
)
NO_SCREEN = re.compile(r"ImportError: Cannot load backend|Failed to import any of the following Qt")
DEFAULT_ENCODING = re.compile(r"\bopen\((?![^)]{0,300}encoding)|\.read_text\(\)")
EVERYDAY = "numpy scipy pandas matplotlib sklearn seaborn random itertools collections".split()


def telltales(said: str, own_code: str, files: Collection[str]) -> Iterator[tuple[Finding, str]]:
    """Yield what a failed cell's output shows to be lacking here. `files` are those that it had.

    The cell may have seen a hidden test, so none of its own words are passed on.
    """
    for library in dict.fromkeys(library_changes.shown_by(said, own_code)):
        yield Finding.MISSING_MODULE, f"another version of {library}"
    if NO_SCREEN.search(said):
        yield Finding.SANDBOX_RULE, "a window"
    if "UnicodeDecodeError: 'utf-8'" in said and DEFAULT_ENCODING.search(own_code):
        yield Finding.MISSING_MODULE, "the text encoding of the student's machine"
    if program := PROGRAM.search(said):
        yield Finding.MISSING_MODULE, f"the program {program[1] or program[2]}"
    paths = (quoted or bare for quoted, bare in MISSING_FILE.findall(said))
    if any(_is_elsewhere(path, own_code, files) for path in paths):
        yield Finding.FILE_MISSING, "a file that it opens by its path on the student's machine"


def _is_elsewhere(path: str, own_code: str, files: Collection[str]) -> bool:
    """Whether the student's path leaves the folder, or names a file that has another path here."""
    written = PureWindowsPath(path)  # It takes both kinds of slash, and ignores case.
    outside = bool(written.anchor) or path.startswith(("..", "~"))
    here = written.name.lower() in {PureWindowsPath(file).name.lower() for file in files}
    return written.name in own_code and (outside or here)


@functools.cache
def is_misspelt(module: str) -> bool:
    """Whether a module that is not installed is one slip away from an everyday one."""
    package, _, part = module.partition(".")
    known = EVERYDAY
    if part and package in EVERYDAY and (spec := importlib.util.find_spec(package)):
        inside = pkgutil.iter_modules(spec.submodule_search_locations or [])
        known = [f"{package}.{found.name}" for found in inside]
    return any(DamerauLevenshtein.distance(module, name) == 1 for name in known)
