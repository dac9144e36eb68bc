"""An IPython shell without a kernel around it, which collects outputs as a notebook would."""

import base64
import io
import re
import subprocess
import sys
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from mlcourse.checker.calling import Namespace, describe
from mlcourse.engine.job import Output, error_output

# These need a screen, a person or a network, or only measure. None changes a result.
IDLE_MAGICS = {"matplotlib", "pip", "conda", "timeit", "autoreload", "debug", "pdb"}
IDLE_COMMANDS = re.compile(r"\b(pip3?|conda|mamba|apt|apt-get|wget|curl|git clone)\b")


class _Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, name: str) -> None:
        self.name = name

    def write(self, text: str) -> int:
        Shell.instance().emit({"output_type": "stream", "name": self.name, "text": text}, len(text))
        return len(text)


class _Publisher(DisplayPublisher):
    def publish(self, data: Any, *args: Any, **kwargs: Any) -> None:
        Shell.instance().show(data)

    def clear_output(self, wait: bool = False) -> None:
        """Keep everything: a grader wants to see it."""


class _Hook(DisplayHook):
    def __call__(self, result: Any = None) -> None:
        if result is not None and not Shell.instance().quiet:
            self.update_user_ns(result)
            Shell.instance().show(self.compute_format_data(result)[0], "execute_result")


class Shell(InteractiveShell):
    outputs: list[Output]
    room = 0  # Characters of output that may still be kept.
    quiet = False

    @classmethod
    def start(cls) -> "Shell":
        config = Config({"HistoryManager": {"enabled": False}})
        shell = cls.instance(config=config, display_pub_class=_Publisher, displayhook_class=_Hook)
        assert shell.display_formatter
        shell.display_formatter.active_types = ["text/plain", "image/png", "image/jpeg"]
        # nbgrader fails a test for anything on stderr, and a warning is no failure.
        warnings.showwarning = lambda text, kind, *_, **__: print(f"{kind.__name__}: {text}")
        return shell

    @contextmanager
    def capturing(self, room: int) -> Iterator[list[Output]]:
        self.outputs, self.room = [], room
        with redirect_stdout(_Stream("stdout")), redirect_stderr(_Stream("stderr")):
            yield self.outputs

    def execute(self, source: str, last: bool) -> BaseException | None:
        """Run a statement, and return its error. A cell's last shows its value and the figures."""
        self.quiet = not last or source.rstrip().endswith(";")
        result = self.run_cell(source)
        error = result.error_before_exec or result.error_in_exec
        if last or error:
            self.show_figures()
        if error:
            self.outputs.append(error_output(type(error).__name__, self._explain(error)))
        return error

    def _explain(self, error: BaseException) -> str:
        if hasattr(error, "_render_traceback_"):
            return "\n".join(error._render_traceback_())
        if isinstance(error, SyntaxError):
            return "".join(traceback.format_exception_only(error))
        raised = describe(error, self.user_ns)
        return "\n".join([*raised.lines, f"{raised.kind}: {raised.message}".removesuffix(": ")])

    def emit(self, output: Output, size: int) -> None:
        if self.room <= 0:
            return
        self.room -= size + 20
        if self.room <= 0:
            output = {"output_type": "stream", "name": "stdout", "text": "\n[Output cut short.]\n"}
        self.outputs.append(output)

    def show(self, data: dict[str, Any], kind: str = "display_data") -> None:
        data = {
            mime: base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)
            for mime, value in data.items()
        }
        output, size = {"output_type": kind, "data": data}, sum(map(len, data.values()))
        if kind == "execute_result" and size < 100:  # It may be a test's partial credit.
            self.outputs.append(output)
        else:
            self.emit(output, size)

    def show_figures(self) -> None:
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            for number in pyplot.get_fignums():
                picture = io.BytesIO()
                try:
                    if self.room > 0:
                        pyplot.figure(number).savefig(picture, format="png", dpi=80)
                        self.show({"image/png": picture.getvalue(), "text/plain": "<Figure>"})
                except Exception as error:
                    print(f"A figure could not be drawn: {error}")
                pyplot.close(number)

    def adopt(self, variables: Namespace) -> None:
        """Make these the notebook's variables. Functions keep the one dict as their globals."""
        self.user_ns.clear()
        self.user_ns.update(variables)

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        if magic_name in IDLE_MAGICS:
            return None
        return super().run_line_magic(magic_name, line, _stack_depth + 1)

    def enable_matplotlib(self, gui: str | None = None) -> tuple[None, str]:
        """Keep the grading backend, and let `%pylab` go on to its imports."""
        return None, "agg"

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        if IDLE_COMMANDS.search(cmd):
            return [] if split else ""
        text = subprocess.getoutput(self.var_expand(cmd, depth=depth + 2), errors="replace")
        return text.splitlines() if split else text

    def system(self, cmd: str) -> None:
        """Run a shell line. IPython's own way needs a terminal, which the sandbox has not."""
        for line in self.getoutput(cmd, depth=1):
            print(line)

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        """Leave it to `execute`: IPython takes a tenth of a second to colour a traceback."""

    showsyntaxerror = showindentationerror = showtraceback

    def ask_exit(self) -> None:
        raise SystemExit
