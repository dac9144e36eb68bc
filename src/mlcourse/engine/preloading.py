"""Which libraries the host loads once for all students. This module must stay quick to import."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from mlcourse import code
from mlcourse.files import Files, read_tree

PLOTTING = ("matplotlib", "mpl_toolkits", "seaborn")  # No case of our checker needs these.


def libraries_of(cells: Iterable[str], beside: Files) -> list[str]:
    """Return the installed modules that the cells, and the modules beside them, import."""
    own = [text.decode(errors="replace") for name, text in beside.items() if name.endswith(".py")]
    sources = [*own, *cells]
    local = {name.split("/")[0].removesuffix(".py") for name in beside}
    found = dict.fromkeys(m for source in sources for m in code.imported_modules(source))
    lazy = ["tables"] if any("read_hdf" in source for source in sources) else []  # By pandas.
    return [module for module in found if module.split(".")[0] not in local] + lazy


def for_checker(libraries: Iterable[str]) -> list[str]:
    """Return those that our checker's cases may use, on both sides of the sandbox's wall."""
    return [module for module in libraries if not module.startswith(PLOTTING)]


def foreseen(name: str) -> list[str]:
    """Guess what the checker will need, before nbgrader has said where the assignment is."""
    release = Path("release", name)
    with suppress(OSError, ValueError, LookupError, TypeError):  # `grade` will say what is wrong.
        if (release / "checker.pyz").is_file():
            cells = json.loads((release / f"{name}.ipynb").read_bytes())["cells"]
            sources = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
            return for_checker(libraries_of(sources, read_tree(release)))
    return []
