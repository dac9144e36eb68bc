"""A call that has failed, and its arguments."""

import ast
from typing import Any

import numpy as np

from ..kinds.tables import is_table
from ..sources import called_name, quoted
from .scene import Scene


class FailedCall:
    """A failed call: the function, and the code and value of each argument."""

    def __init__(self, scene: Scene) -> None:
        call = scene.node
        self.scene, self.name, self.code = scene, called_name(call), quoted(call.func)
        self.function = scene.value(call.func)
        self.nodes: list[ast.expr] = call.args
        self.values = [scene.value(node) for node in call.args]
        self.named = {keyword.arg: keyword.value for keyword in call.keywords}
        self.owner: Any = getattr(self.function, "__self__", None)
        on_data = isinstance(self.owner, np.ndarray) or is_table(self.owner)
        self.data = call.func.value if on_data else (call.args or [None])[0]  # What it works on.

    def says(self, *words: str) -> bool:
        return any(word in self.scene.message for word in words)
