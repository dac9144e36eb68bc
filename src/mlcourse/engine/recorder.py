"""Collects what code prints and displays, in the place of a kernel's connection to a notebook."""

import base64
import io
import os
import tempfile
from typing import Any

from jupyter_client.session import Session

from mlcourse.engine.job import Output
from mlcourse.engine.outputs import PICTURES

CUT_SHORT = {"output_type": "stream", "name": "stdout", "text": "\n[Output cut short.]\n"}
DESCRIPTORS = {"stdout": 1, "stderr": 2}


class Recorder:
    def __init__(self) -> None:
        self.room = 0  # Characters that may still be kept.
        self.pid = os.getpid()
        self._outputs: list[Output] = []
        self._spill: int | None = None

    def catch_descriptors(self) -> None:
        """Also collect what C code and child processes write."""
        self._spill, path = tempfile.mkstemp()
        appending = os.open(path, os.O_WRONLY | os.O_APPEND)
        for descriptor in DESCRIPTORS.values():
            os.dup2(appending, descriptor)
        os.close(appending)
        os.unlink(path)  # noqa: PTH108

    def take(self) -> list[Output]:
        """Return the outputs since they were last taken."""
        if self._spill is not None and os.fstat(self._spill).st_size:
            self.write(
                "stdout", os.pread(self._spill, max(self.room, 0), 0).decode(errors="replace")
            )
            os.ftruncate(self._spill, 0)
        outputs, self._outputs = self._outputs, []
        return outputs

    def write(self, name: str, text: str) -> None:
        if self.room > 0 and text:
            self._keep({"output_type": "stream", "name": name, "text": text}, len(text) + 20)

    def display(self, kind: str, bundle: dict[str, Any]) -> None:
        data = {
            mime: base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)
            for mime, value in bundle.items()
            if mime in ("text/plain", *PICTURES)
        }
        if self.room > 0:
            self._keep({"output_type": kind, "data": data}, sum(map(len, data.values())) + 100)

    def add_error(self, error: Output) -> None:
        self._outputs.append(error)

    def _keep(self, output: Output, size: int) -> None:
        self.room -= size
        self._outputs.append(output if self.room > 0 else CUT_SHORT)


class RecordingSession(Session):
    """Takes the messages that ipykernel would send. Nothing is cleared: a grader reads it all."""

    recorder: Recorder

    def send(self, stream: Any, msg_or_type: Any, *args: Any, **kwargs: Any) -> None:
        match msg_or_type:
            case {"msg_type": "display_data" | "execute_result" as kind, "content": {"data": data}}:
                self.recorder.display(kind, data)


class RecordingStream(io.TextIOBase):
    encoding = "UTF-8"

    def __init__(self, name: str, recorder: Recorder) -> None:
        self.name, self._recorder = name, recorder

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text)}")
        if os.getpid() == self._recorder.pid:
            self._recorder.write(self.name, text)
        else:  # A worker of multiprocessing.
            os.write(self.fileno(), text.encode(errors="replace"))
        return len(text)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return DESCRIPTORS[self.name]
