"""What a student reads after interrupting their code: the input, and where it was."""

import ast
from contextlib import suppress

from .calling import Namespace, describe, own_steps
from .exceptions.scene import Scene
from .exceptions.wording import described
from .layout import Rows, message
from .sources import quoted


class Interrupted(KeyboardInterrupt):
    """Jupyter shows its message alone. Like any interrupt, it ends Run All."""

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


def interrupted(title: str, code: str, stop: BaseException, namespace: Namespace) -> Interrupted:
    rows = [("Input", code), ("Your code", "\n".join(describe(stop, namespace).lines))]
    with suppress(Exception):  # The student's code may not have been running, or have no source.
        rows += _running_loop(Scene(stop, own_steps(stop, namespace), ()))
    return Interrupted(message(title, rows))


def _running_loop(scene: Scene) -> Rows:
    """Return the rows on the `while` loop that was interrupted, if one was running."""
    is_loop = isinstance(scene.statement, ast.While)
    loop = scene.statement if is_loop else scene.around(scene.statement, ast.While)
    if not loop and scene.caller:
        return _running_loop(scene.caller)
    if not loop:
        return [("Next", "If it had run for long, look for a loop that does more than it must.")]
    names = {node.id: node for node in ast.walk(loop.test) if isinstance(node, ast.Name)}
    own = [node for name, node in names.items() if name in scene.locals]
    values = "\n".join(f"{node.id}: {described(scene.value(node))}" for node in own)
    advice = f"The loop {quoted(loop)} on line {loop.lineno} was still running. Does every pass "
    return [
        ("Values", values),
        ("Next", advice + "bring it nearer to its end, also on this input?"),
    ]
