"""Recognise work that is only functions without state, for which no analysis is needed.

Such functions give the same results whatever has called them before. So what the tests need of
the student's cells is just the definitions, and the imports that they use.
"""

import ast
import builtins
from collections.abc import Collection, Sequence

from mlcourse import code
from mlcourse.engine.orders import Role, Step

Key = tuple[int, int]  # A step, and a statement in it.
# With these, a function could keep or reach state that its text does not show.
LOOPHOLES = frozenset("globals vars exec eval open setattr get_ipython __import__".split())
HARMLESS_BUILTINS = frozenset(vars(builtins)) - LOOPHOLES
CONSTANT_PARTS = (
    ast.Constant
    | ast.Name
    | ast.Attribute
    | ast.Load
    | ast.BinOp
    | ast.operator
    | ast.UnaryOp
    | ast.unaryop
)


def plain_definitions(steps: Sequence[Step], local: Collection[str]) -> dict[Key, str] | None:
    """Return the statements that define the answers, or None if the work is not that plain.

    `local` names the modules beside the notebook, which may hold state.
    """
    own: dict[Key, str] = {}
    others: dict[Key, tuple[ast.stmt, str]] = {}
    for number, step in enumerate(steps):
        tree, texts = code.parse_as_run(step.source), code.numbered_statements(step.source)
        if step.role is Role.LIVE_TEST or step.shown or tree is None:
            return None
        for at in () if step.is_test else step.statements:
            if step.role is Role.GIVEN or step.hinted:
                others[number, at] = tree.body[at], texts[at]
            elif _is_library_import(tree.body[at], local) or _is_stateless(tree.body[at]):
                own[number, at] = texts[at]
            else:
                return None

    bound = {name for text in own.values() for name in code.bound_names(text)}
    read = {name for text in own.values() for name in code.globals_read(text)}
    for key, (node, text) in others.items():
        if names := code.bound_names(text) & {*bound, *read, "*"}:
            if not _is_library_import(node, local):
                return None
            own[key] = text
            bound |= names
    return own if read <= bound | HARMLESS_BUILTINS else None


def _is_library_import(node: ast.stmt, local: Collection[str]) -> bool:
    if isinstance(node, ast.ImportFrom):
        modules = [node.module or ""] if all(alias.name != "*" for alias in node.names) else [""]
    elif isinstance(node, ast.Import):
        modules = [alias.name for alias in node.names]
    else:
        return False
    return all(module and module.partition(".")[0] not in local for module in modules)


def _is_stateless(node: ast.stmt) -> bool:
    if isinstance(node, ast.Assign):
        return _is_constant(node.value) and all(isinstance(t, ast.Name) for t in node.targets)
    if not isinstance(node, ast.FunctionDef) or node.decorator_list:
        return False
    defaults = filter(None, [*node.args.defaults, *node.args.kw_defaults])
    return all(map(_is_constant, defaults)) and not any(
        isinstance(part, ast.Global)
        or (isinstance(part, ast.Attribute) and (part.attr[0] == "_" or _is_stored(part)))
        for part in ast.walk(node)
    )


def _is_constant(node: ast.expr) -> bool:
    """Accept the likes of `1e-9`, `2 * np.pi` and `NDArray[np.float64]`: no call, no container."""
    return all(
        isinstance(part, CONSTANT_PARTS)
        or (isinstance(part, ast.Subscript) and isinstance(part.value, ast.Name))
        for part in ast.walk(node)
    )


def _is_stored(attribute: ast.Attribute) -> bool:
    return not isinstance(attribute.ctx, ast.Load)
