"""Imports run one way, and the tool knows nothing of any one assignment."""

import ast
import re
from collections import Counter

from support import ROOT

from mlcourse.code import imported_modules
from mlcourse.notes import Finding
from mlcourse.reporting.sentences import WORDS

PACKAGE = ROOT / "src/mlcourse"
LAYERS = """
    checker errors notes files facts code settings notebooks times deadlines lms configuration
    course gradebook sandbox engine authoring assignment submissions repair grading reporting
    marking commands plugins cli __main__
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


def test_no_two_classes_share_a_name():
    trees = (ast.parse(path.read_text()) for path in MODULES)
    names = Counter(n.name for tree in trees for n in tree.body if isinstance(n, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_every_finding_has_its_sentence():
    assert WORDS.keys() == set(Finding)
