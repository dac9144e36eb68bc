"""ipykernel's own shell without a kernel around it. It can leave out some of a cell."""

import ast
import asyncio
import functools
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from ipykernel import zmqshell
from ipykernel.displayhook import ZMQShellDisplayHook
from IPython.core.compilerop import CachingCompiler
from IPython.core.formatters import DisplayFormatter
from traitlets.config import Config

from mlcourse.engine.asserts import Explainer
from mlcourse.engine.mishaps import as_credit, error_for
from mlcourse.engine.orders import Order, Rendering
from mlcourse.engine.outputs import MOST_ERRORS
from mlcourse.engine.recorder import Recorder, RecordingSession, RecordingStream


@dataclass
class Ending:
    """How a cell went."""

    errors: list[tuple[int, BaseException]] = field(default_factory=list)  # With their statements.
    credits: list[float | None] = field(default_factory=list)  # One for each value displayed.


class _Hook(ZMQShellDisplayHook):
    def quiet(self) -> bool:
        shell = Shell.instance()  # IPython looks in the history, which a judge does not keep.
        source = shell.order.source
        return ";" in source and self.semicolon_at_end_of_expression(shell.transform_cell(source))

    def fill_exec_result(self, result: Any) -> None:
        super().fill_exec_result(result)
        Shell.instance().ending.credits.append(as_credit(result))


class _Formatter(DisplayFormatter):
    def format(self, obj: Any, include: Any = None, exclude: Any = None) -> Any:
        """Draw a figure only if it is wanted. One that cannot be drawn costs nothing."""
        module, shell = sys.modules.get("matplotlib.figure"), Shell.instance()
        if not (module and isinstance(obj, module.Figure)):
            return super().format(obj, include, exclude)
        try:
            if shell.order.drawing is Rendering.PICTURE and shell.recorder.room > 0:
                from IPython.core.pylabtools import print_figure

                if picture := print_figure(obj, "png", dpi=80):
                    return {"text/plain": repr(obj), "image/png": picture}, {}
            elif shell.order.drawing is not Rendering.NOTHING:
                obj.draw_without_rendering()
        except Exception as error:
            print(f"A figure could not be drawn: {error}")
        return {"text/plain": repr(obj)}, {}


class _Compiler(CachingCompiler):
    def ast_parse(self, source: str, *args: Any, **kwargs: Any) -> ast.AST:
        """A judge runs each test many times. A transformer alters the tree, so gets its own."""
        parse = super().ast_parse if Shell.instance().ast_transformers else self._cached
        return parse(source, *args, **kwargs)

    @functools.cached_property
    def _cached(self) -> Callable[..., ast.AST]:
        return functools.lru_cache(1024)(super().ast_parse)


def _blank_lines(source: str) -> int:
    """Return how many lines IPython drops from the top of a cell."""
    return source.removesuffix(source.lstrip()).count("\n")


def _run_shell_line(cmd: str) -> int:
    """Run a `!` line through a pipe. IPython's own way needs a terminal and a new session."""
    pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    program = ["bash", "-c", cmd]
    with subprocess.Popen(program, text=True, errors="replace", **pipes) as process:
        assert process.stdout
        while text := process.stdout.read(10_000):
            print(text, end="")
    return process.returncode


class Shell(zmqshell.ZMQInteractiveShell):
    history_manager: Any
    payload_manager: Any
    order = Order("", frozenset())  # The latest.
    ending = Ending()
    recorder: Recorder
    explainer: Explainer
    blank_lines: dict[str, int]  # By the name under which a cell was compiled.
    _between: Callable[[int], None] | None = None
    _statement = 0

    @classmethod
    def start(cls) -> Shell:
        config = Config({"HistoryManager": {"hist_file": ":memory:"}})
        cls.__name__ = "ZMQInteractiveShell"  # By this name, code tells that it is in a notebook.
        zmqshell.system = _run_shell_line
        shell = cls.instance(config=config, displayhook_class=_Hook, compiler_class=_Compiler)
        shell.explainer, shell.blank_lines = Explainer(), {}
        shell.record()
        return shell

    def init_display_formatter(self) -> None:
        self.display_formatter = _Formatter(parent=self)
        self.configurables.append(self.display_formatter)

    def record(self) -> None:
        """Start to collect this process's outputs."""
        self.recorder = Recorder()
        self.displayhook.session = self.display_pub.session = session = RecordingSession()
        session.recorder = self.recorder
        sys.stdout = RecordingStream("stdout", self.recorder)
        sys.stderr = RecordingStream("stderr", self.recorder)

    async def obey(
        self, order: Order, between: Callable[[int], None] = lambda _: None, history: bool = True
    ) -> Ending:
        """Run a cell as ipykernel does. `between` is told of each statement before it starts."""
        self.order, self.ending, self._between, self._statement = order, Ending(), between, 0
        python, problem = order.source, None
        try:
            python = self._translated(order.source)
        except Exception:
            problem = sys.exc_info()
        self.ast_transformers += [self.explainer] if order.explains else []
        result = await self.run_cell_async(
            order.source, history, transformed_cell=python, preprocessing_exc_tuple=problem
        )
        self.ast_transformers = [t for t in self.ast_transformers if t is not self.explainer]
        self._between = None
        self.events.trigger("post_execute")
        self.events.trigger("post_run_cell", result)
        self.payload_manager.clear_payload()
        return self.ending

    def pass_over(self, source: str) -> None:
        """Enter a cell in `In`, and run none of it."""
        if source.strip():
            self.history_manager.store_inputs(self.execution_count, source)
            self.execution_count += 1

    def _translated(self, source: str) -> str:
        """Return the cell as Python. A single line may depend on the variables, by automagic."""
        return self._cached(source) if "\n" in source.strip() else self.transform_cell(source)

    @functools.cached_property
    def _cached(self) -> Callable[[str], str]:
        return functools.lru_cache(1024)(self.transform_cell)  # A judge runs each test many times.

    async def run_ast_nodes(  # type: ignore[override]
        self,
        nodelist: list[ast.stmt],
        cell_name: str,
        interactivity: str = "last_expr",
        **rest: Any,
    ) -> bool:
        between, self._between = self._between, None
        if between is None:  # A cell within a cell, as under %run or %%capture.
            return await super().run_ast_nodes(nodelist, cell_name, interactivity, **rest)
        order, failed = self.order, False
        self.blank_lines[cell_name] = _blank_lines(order.source)
        for number, node in enumerate(nodelist):
            if number in order.chosen:
                self._statement = number
                between(number)
                mode = interactivity if node is nodelist[-1] or interactivity == "all" else "none"
                if await super().run_ast_nodes([node], cell_name, mode, **rest):
                    failed = True
                    if number not in order.optional:
                        break
        return failed

    def showtraceback(self, exc_tuple: Any = None, *args: Any, **kwargs: Any) -> None:
        """Record the error briefly. IPython takes a tenth of a second to colour a traceback."""
        error = self._get_exc_info(exc_tuple)[1]
        if len(self.ending.errors) < MOST_ERRORS:
            self.ending.errors.append((self._statement, error))
            values = self.explainer.explain(error)
            self.recorder.add_error(error_for(error, self.user_ns, self.blank_lines, values))

    def showsyntaxerror(self, *args: Any, **kwargs: Any) -> None:
        error = sys.exception()
        if self._between and isinstance(error, SyntaxError) and error.lineno:  # In the cell itself.
            error.lineno += _blank_lines(self.order.source)
        self.showtraceback()

    showindentationerror = showsyntaxerror

    def _format_exception_for_storage(self, *args: Any, **kwargs: Any) -> dict:
        return {}

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        """Stand in for a backend with windows, whose figures stay open from cell to cell."""
        from matplotlib_inline.config import InlineBackend

        InlineBackend.instance().close_figures = gui in (None, "inline")
        return super().enable_matplotlib("inline")

    def enable_gui(self, gui: Any = None) -> None:
        """There is no screen."""

    def ask_exit(self) -> None:
        """In Jupyter, `exit()` ends the kernel after its cell. Here the later cells still count."""

    def adopt(self, variables: dict[str, Any]) -> None:
        """Make these the notebook's variables. Functions keep the one dict as their globals."""
        self.user_ns.clear()
        self.user_ns.update(variables)


@contextmanager
def event_loop() -> Iterator[asyncio.AbstractEventLoop]:
    """Cells run under one, as in a kernel. Unlike `asyncio.run`, it leaves Ctrl-C alone."""
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    try:
        yield loop
    finally:
        loop.close()
