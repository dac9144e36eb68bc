"""Notice that the notebook and the files beside it are of different releases."""

import hashlib
from pathlib import Path

from .specs import Handout

GRADED_ANYWAY = "Work in an older notebook is graded by the new checks, at no cost."


def stamp(content: bytes) -> str:
    """Return a short checksum of a file or a cell, whatever its line endings."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n").strip()).hexdigest()[:10]


class Release:
    """The folder that the checks were loaded from."""

    def __init__(self, checks_file: Path, content: bytes, handout: Handout) -> None:
        self.folder, self.name = checks_file.parent, checks_file.stem.removesuffix("_checks")
        self._stamps = {**handout.files, checks_file.name: stamp(content)}
        self._checks_file = checks_file.name

    def mismatch(self) -> str:
        """Return what to do about files that are missing or of another release, if any are."""
        odd = [name for name in self._stamps if not self._is_current(name)]
        if self._checks_file in odd and (self.folder / self._checks_file).is_file():
            return "The files have changed since this kernel loaded them. Restart the kernel."
        if not odd:
            return ""
        return (
            f"These files are missing, edited or from another version of {self.name}: "
            f"{', '.join(odd)}. {self._fetch_files()}"
        )

    def advice(self) -> str:
        """Return what to do when the notebook asks for something that the files lack."""
        return self.mismatch() or (
            f"If this cell came with the notebook, {self.name} has been updated, and you have "
            f"only a part of the update. {self._fetch_files()} If this remains, your notebook is "
            f"the older part: copy your answers into the latest one. {GRADED_ANYWAY}"
        )

    def _fetch_files(self) -> str:
        return (
            f"Fetch the latest {self.name}, copy all its files except the notebooks into this "
            "folder, and restart the kernel."
        )

    def _is_current(self, name: str) -> bool:
        path = self.folder / name
        return path.is_file() and stamp(path.read_bytes()) == self._stamps[name]
