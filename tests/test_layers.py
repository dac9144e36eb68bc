"""Imports run one way, and the tool knows nothing of any one assignment."""

import ast
import re

from support import ROOT

from mlcourse.code import imported_modules

PACKAGE = ROOT / "src/mlcourse"
LAYERS = """
    checker errors files code settings notebooks lms course gradebook sandbox engine
    authoring grading reporting plugins commands cli __main__
""".split()  # Each may import only those before it.
MODULES = [
    p for p in PACKAGE.rglob("*.py") if "starter" not in p.parts and p != PACKAGE / "__init__.py"
]


def test_imports_run_one_way():
    for path in MODULES:
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        used = {
            m.split(".")[1] for m in imported_modules(path.read_text()) if m.startswith("mlcourse.")
        }
        allowed = set() if own == "checker" else set(LAYERS[: LAYERS.index(own) + 1])
        assert used <= allowed, path


def test_the_tool_names_no_function_of_an_assignment():
    modules = [ast.parse(path.read_text()) for path in (ROOT / "solutions").glob("*.py")]
    names = {n.name for module in modules for n in module.body if isinstance(n, ast.FunctionDef)}
    tasks = names & {path.stem for path in (ROOT / "solutions").glob("*_tasks/*.py")}
    assert len(tasks) > 10
    for path in MODULES:
        assert not tasks.intersection(re.findall(r"\w+", path.read_text())), path
