"""What a student reads after interrupting their code: the input, and where it was."""

from contextlib import suppress

from .calling import Namespace, describe, own_steps
from .exceptions.scene import Scene
from .exceptions.statements import running_loop
from .layout import message


class Interrupted(KeyboardInterrupt):
    """Jupyter shows its message alone. Like any interrupt, it ends Run All."""

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


def interrupted(title: str, code: str, stop: BaseException, namespace: Namespace) -> Interrupted:
    rows = [("Input", code), ("Your code", "\n".join(describe(stop, namespace).lines))]
    with suppress(Exception):  # The student's code may not have been running, or have no source.
        rows += running_loop(Scene(stop, own_steps(stop, namespace), ()))
    return Interrupted(message(title, rows))
