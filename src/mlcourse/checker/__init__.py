"""The checker that students run. `build` ships this package to them as `checker.pyz`.

It may import the scientific stack, but nothing else of `mlcourse`, and itself only relatively.
"""

from . import plain  # noqa: F401 - first, since it and the handlers of containers need each other.
