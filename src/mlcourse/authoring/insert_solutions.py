"""Copy the reference solutions into the regions of the notebook's answer cells."""

import ast
import textwrap
from collections.abc import Collection
from dataclasses import dataclass

from nbformat import NotebookNode
from nbgrader.utils import is_solution

from mlcourse import code
from mlcourse.authoring import excerpts, regions
from mlcourse.errors import UsageError
from mlcourse.notebooks import CHECK_CALL, grade_id, has_tag, is_test

Definition = ast.FunctionDef | ast.ClassDef
PLACE = "__solution__"  # Stands for a region while the rest of its cell is parsed.


def insert_solutions(
    notebook: NotebookNode, file: str, module: str, module_file: str, tasks: Collection[str]
) -> set[str]:
    """Fill each answer cell that the solutions module has something for. Return what they bind."""
    cells = {n: cell for n, cell in enumerate(notebook.cells) if cell.cell_type == "code"}
    stubs = {
        number: _Stub.of(cell, regions.describe(file, number, cell))
        for number, cell in cells.items()
        if is_solution(cell)
    }
    answers = {name for stub in stubs.values() for name in stub.names}
    whole = {}
    for number, stub in stubs.items():
        if stub.is_open:
            named = [grade_id(stub.cell), *_checked_below(notebook, number)]
            others = {grade_id(other.cell) for other in stubs.values() if other is not stub}
            whole[number] = [
                n for n in dict.fromkeys(named) if n in tasks and n not in answers | others
            ]
            answers.update(whole[number])
    given = [c.source for c in cells.values() if not (is_solution(c) or has_tag(c, "figure"))]
    solutions = _Solutions(module, module_file, answers, given)
    for number, stub in stubs.items():
        if whole.get(number):
            _write(
                stub, [excerpts.whole_source(module, whole[number], answers, given)], module_file
            )
            regions.hide_record(stub.cell, *regions.find_regions(stub.cell.source, file))
            stub.cell.metadata["mlcourse"]["answers"] = whole[number]
        elif stub.names & solutions.defined:
            _write(stub, solutions.for_regions(stub), module_file)
    return {name for stub in stubs.values() for name in code.bound_names(stub.cell.source)}


@dataclass
class _Stub:
    """An answer cell, and its code with `PLACE` for each region."""

    cell: NotebookNode
    where: str
    regions: list[regions.Region]
    body: list[ast.stmt]

    @classmethod
    def of(cls, cell: NotebookNode, where: str) -> _Stub:
        found, source = regions.find_regions(cell.source, where), cell.source
        for region in reversed(found):
            source = regions.with_content(source, region, PLACE)
        if not (tree := code.parse(source)) and not code.parse(cell.source):
            raise UsageError(f"{where} is no valid Python. Check its syntax and its indentation.")
        return cls(cell, where, found, tree.body if tree else [])

    @property
    def names(self) -> set[str]:
        return {node.name for node in self.body if isinstance(node, Definition)}

    @property
    def is_open(self) -> bool:
        """Whether its one region lies outside any definition, and so takes whole ones."""
        return len(self.regions) == 1 and any(map(_is_place, self.body))


@dataclass
class _Solutions:
    module: str
    file: str
    answers: set[str]
    given: list[str]

    @property
    def defined(self) -> set[str]:
        return {node.name for node in ast.parse(self.module).body if isinstance(node, Definition)}

    def for_regions(self, stub: _Stub) -> list[str]:
        """Return the text of each region of a cell that gives the `def` or `class` lines."""
        texts = []
        for node in stub.body:
            if isinstance(node, Definition) and node.name in self.defined:
                text = excerpts.definition(self.module, node.name)
                texts += self._inside(node, ast.parse(text).body[0], text, stub.where)
        if not texts or len(texts) != len(stub.regions):
            raise UsageError(
                f"{stub.where} must have one solution region in each function that {self.file} "
                "solves. Put ### BEGIN SOLUTION and ### END SOLUTION once into its body."
            )
        return texts

    def _inside(
        self, stub: Definition, solved: ast.stmt | None, text: str, where: str
    ) -> list[str]:
        if not any(map(_is_place, ast.walk(stub))):
            return []
        if isinstance(stub, ast.FunctionDef) and isinstance(solved, ast.FunctionDef):
            if not set(wanted := excerpts.parameters(solved)) <= set(excerpts.parameters(stub)):
                raise UsageError(
                    f"{where}: in {self.file}, {stub.name} takes ({', '.join(wanted)}). "
                    "Give the parameters the same names in both."
                )
            return [excerpts.function_body(solved, text, self.module, self.answers, self.given)]
        if not (isinstance(stub, ast.ClassDef) and isinstance(solved, ast.ClassDef)):
            raise UsageError(f"{where}: {self.file} has no such {stub.name}. Make the two agree.")
        methods = {node.name: node for node in solved.body if isinstance(node, Definition)}
        shown = {node.name for node in stub.body if isinstance(node, Definition)}
        if (absent := methods.keys() - shown) and not any(map(_is_place, stub.body)):
            raise UsageError(
                f"{where} lacks the methods {sorted(absent)} that {stub.name} has in {self.file}. "
                "Add them, or a solution region between the methods, which will take them."
            )
        texts = []
        for node in stub.body:
            if isinstance(node, Definition):
                texts += self._inside(node, methods.get(node.name), text, where)
            elif _is_place(node):
                texts.append(self._members(solved, text, shown))
        return texts

    def _members(self, solved: ast.ClassDef, text: str, shown: set[str]) -> str:
        """Return what a class holds beyond its docstring and the methods that the cell shows."""
        pieces, lines = [], text.split("\n")
        for node in solved.body[bool(ast.get_docstring(solved)) :]:
            if getattr(node, "name", "") in shown:
                continue
            start = min(n.lineno for n in [node, *getattr(node, "decorator_list", [])]) - 1
            if isinstance(node, ast.FunctionDef):  # Each method brings what it needs.
                head = textwrap.dedent("\n".join(lines[start : node.body[0].lineno - 1]))
                body = excerpts.function_body(node, text, self.module, self.answers, self.given)
                pieces.append(f"{head}\n{textwrap.indent(body, '    ')}")
            else:
                pieces.append(textwrap.dedent("\n".join(lines[start : node.end_lineno])))
        return "\n\n".join(pieces) or "pass"


def _is_place(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and getattr(node.value, "id", "") == PLACE


def _checked_below(notebook: NotebookNode, number: int) -> list[str]:
    """Return the answers that are checked between an answer cell and the next."""
    names = []
    for cell in notebook.cells[number + 1 :]:
        if cell.cell_type == "code" and is_solution(cell):
            break
        names += [call["function"] for call in CHECK_CALL.finditer(cell.source) if is_test(cell)]
    return names


def _write(stub: _Stub, texts: list[str], home: str) -> None:
    cell = stub.cell
    old = "\n".join(regions.content(cell.source, region) for region in stub.regions).strip()
    regions.record_written(cell, old, "\n".join(texts), stub.where, home)
    for region, text in reversed(list(zip(stub.regions, texts, strict=True))):
        cell.source = regions.with_content(cell.source, region, text)
