"""The folder in which one student's code runs."""

import shutil
import tempfile
from pathlib import Path

from mlcourse.engine.orders import Job
from mlcourse.files import write_tree

WORK, HOME = "work", "home"  # Libraries keep their caches and temporary files in the second.
PROGRAM_STARTS = (b"#!", b"\x7fELF")


class Scratch:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._fill()

    def _fill(self) -> None:
        setup, files = self._job.setup, self._job.files
        self._folder = tempfile.TemporaryDirectory(dir=setup.folder, ignore_cleanup_errors=True)
        self.path = Path(self._folder.name)
        (self.path / HOME).mkdir()
        shutil.copytree(setup.folder / "given", self.path / WORK, copy_function=shutil.copyfile)
        write_tree(self.path / WORK, files)
        # A download keeps no permissions, so a student's own programs are known by their start.
        own = [name for name, content in files.items() if content.startswith(PROGRAM_STARTS)]
        for name in [*setup.executable, *own]:
            (self.path / WORK / name).chmod(0o755)

    def renew(self) -> None:
        self.close()
        self._fill()

    def close(self) -> None:
        self._folder.cleanup()
