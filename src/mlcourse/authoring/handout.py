"""Record what students are handed, so that the checker can tell it from what they wrote."""

import ast
from collections.abc import Iterable

from nbformat import NotebookNode
from nbgrader.utils import is_solution

from mlcourse import code
from mlcourse.authoring import regions
from mlcourse.checker.specs import Handout
from mlcourse.checker.versions import stamp
from mlcourse.files import Files
from mlcourse.notebooks import is_test


def handout_of(notebooks: Iterable[NotebookNode], beside: Files) -> Handout:
    """Return the handout. Nothing in it may come from a region that the release leaves out."""
    lines, names, cells = set(), set(), []
    for cell in (c for notebook in notebooks for c in notebook.cells if c.cell_type == "code"):
        source = cell.source
        for region in reversed(found := regions.find_regions(source, "")):
            source = regions.with_content(source, region, "pass")
        names |= code.bound_names(source)
        if is_solution(cell):
            lines |= _first_lines(source)
        elif not (found or is_test(cell)):
            cells.append(stamp(source.encode()))
    modules = {name: stamp(data) for name, data in beside.items() if name.endswith((".py", ".pyz"))}
    return Handout(sorted(lines), sorted(names), cells, dict(sorted(modules.items())))


def _first_lines(source: str) -> set[str]:
    text, tree = source.split("\n"), code.parse(source)
    statements = (node for node in ast.walk(tree) if isinstance(node, ast.stmt)) if tree else ()
    return {text[node.lineno - 1].strip() for node in statements if node.lineno <= len(text)}
