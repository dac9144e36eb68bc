"""Find how far a notebook leaves the global random generators without a seed.

Until then a kernel may give any numbers. So each cell gets a seed of its own, and what it draws
does not depend on whether the demonstrations above it ran.
"""

import functools
import re
import sys
from collections.abc import Mapping

from mlcourse import code
from mlcourse.engine.job import Method
from mlcourse.engine.orders import Script
from mlcourse.engine.skipping.libraries import KNOWN_PACKAGES

MAY_SEED = re.compile(
    r"""[.'"]seed\b|seed\w*\s*\(|import .*seed|[gs]et_?state|bit_generator|mtrand"""
    r"|(?<![\w.])(exec|eval|__import__)\(|import_module|runpy|%run|(?m:^run )"
)


def last_seeded_by_us(script: Script, modules: Mapping[str, str]) -> int:
    """Return the number of the last step that can start from a fresh seed."""
    local = frozenset(name.partition(".")[0] for name in modules)
    # Our checker's tests have seeds of their own.
    if script.method is Method.CHECKER or any(_may_seed(text, local) for text in modules.values()):
        return 0
    seeding = (n for n, step in enumerate(script.steps) if _may_seed(step.source, local))
    return next(seeding, len(script.steps))


@functools.lru_cache(maxsize=1024)
def _may_seed(source: str, local: frozenset[str]) -> bool:
    """A library that we do not know may set a seed under any name."""
    imported = code.imported_modules(source) if "import" in source else []
    packages = {name.partition(".")[0] for name in imported}
    return bool(
        MAY_SEED.search(source) or packages - KNOWN_PACKAGES - sys.stdlib_module_names - local
    )
