"""What IPython's magics and shell lines do."""

import ast
import re
from typing import TYPE_CHECKING

from mlcourse import code
from mlcourse.engine.skipping.libraries import Trait
from mlcourse.engine.skipping.things import NOTHING, Arguments, Library, Unfathomable, Value

if TYPE_CHECKING:
    from mlcourse.engine.skipping.statements import StatementReader

AROUND_CODE = {"time", "timeit", "prun", "capture"}
ON_FILES = set("bash sh system sx writefile file ls cat cp mv rm mkdir rmdir".split())
SETTINGS = {"config", "precision", "cd", "env", "set_env", "xmode", "pprint", "autoreload"}
IDLE = set("pip conda mamba html latex markdown javascript js svg pwd autosave clear".split())
OPTIONS = re.compile(r"\A(\s*-([nrp] ?\d+|[oqtc]+)(?=\s|\Z))*\s*")
INSTALLS = re.compile(r"\s*((\S*python\S*|\{sys\.executable\}) -m )?(pip3?|conda|mamba) [^;&|>]*")


def read(reader: StatementReader, node: ast.Call) -> Value | None:
    """Return the value of a call that IPython made of a magic, or None for any other call."""
    match node:
        case ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), arguments):
            texts = [
                a.value for a in arguments if isinstance(a, ast.Constant) and type(a.value) is str
            ]
            if not texts or len(texts) != len(arguments):
                raise Unfathomable
            if method in ("system", "getoutput"):
                texts.insert(0, "pip" if INSTALLS.fullmatch(texts[0]) else "system")
            elif method not in ("run_line_magic", "run_cell_magic"):
                raise Unfathomable
            return _read_magic(reader, node, *[*texts, "", ""][:3])
    return None


def _read_magic(reader: StatementReader, site: ast.Call, name: str, line: str, body: str) -> Value:
    tracker, result = reader.tracker, frozenset([reader.tracker.new(site)])
    if name in AROUND_CODE:
        lines = body if name == "capture" else f"{OPTIONS.sub('', line)}\n{body}"
        if (tree := code.parse_as_run(lines)) is None:
            raise Unfathomable
        values = {NOTHING}
        with tracker.loop(site):
            for statement in tree.body:
                values.add(
                    reader.read(statement.value if type(statement) is ast.Expr else statement)
                )
        for variable in re.findall(r"(?<![\w-])\w+", line) if name == "capture" else []:
            reader.bind(variable, result)
        return result.union(*values)

    if name in IDLE:  # Nothing can be installed in the sandbox.
        return result
    if "{" in line or "$" in line:  # IPython puts in the values of variables and expressions.
        if re.search(r"\{[^}]*\(", line):
            raise Unfathomable
        for variable in re.findall(r"\w+", line):
            reader.load(variable, reader.scope)
    if name in ("matplotlib", "pylab") or (name == "config" and "InlineBackend" in line):
        tracker.figures_last |= (
            "close_figures" in line if name == "config" else line.strip() != "inline"
        )
        traits = Trait.STYLES
        if name == "pylab":
            _open_pylab(reader)
    elif name in ON_FILES:
        traits = Trait.WRITES
        if "--bg" in line:
            raise Unfathomable
        for variable in ["_exit_code", *re.findall(r"--(?:out|err)[ =]+(\w+)", line)]:
            tracker.update(tracker.notebook.scope, variable, result)
    elif name in SETTINGS or (name in ("load_ext", "reload_ext") and line.strip() == "autoreload"):
        traits = Trait.SETS
    else:
        raise Unfathomable
    return reader.calls.library.apply(site, traits, NOTHING, Arguments())


def _open_pylab(reader: StatementReader) -> None:
    imports = "import numpy, matplotlib; from pylab import *; from numpy import *"
    reader.read_block(ast.parse(imports).body)
    for name, path in [
        ("np", "numpy"),
        ("plt", "matplotlib.pyplot"),
        ("pyplot", "matplotlib.pyplot"),
    ]:
        reader.bind(name, frozenset([Library(path)]))
