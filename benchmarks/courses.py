"""Two ordinary nbgrader assignments, without tags, and their classes."""

from dataclasses import dataclass
from pathlib import Path

import nbformat
from common import run
from nbformat.v4 import new_code_cell, new_notebook

from mlcourse.files import write_tree


@dataclass(frozen=True)
class Problem:
    """An answer, its tests, and the cells that follow them."""

    signature: str
    body: str
    mistake: tuple[str, str]  # Some text of the body, and what a student writes instead.
    test: str
    hidden: str
    given: str = ""  # The instructor's demonstration.
    own: str = ""  # One that every other student adds.


SETUP = """\
%matplotlib inline
import matplotlib.pyplot as plt
import numpy as np
dipole = [(1.0, -1.01, 0.0), (-1.0, 1.01, 0.0)]"""

PICTURES = [
    Problem(
        "potential(x, y, charges)",
        "return sum(q / np.hypot(x - a, y - b) for q, a, b in charges)",
        ("q /", "abs(q) /"),
        "assert abs(potential(0.0, 2.0, dipole)) < 1e-12",
        "assert np.isclose(potential(3.0, 4.0, [(2, 0, 0)]), 0.4)",
        """\
X, Y = np.meshgrid(np.linspace(-3, 3, 400), np.linspace(-3, 3, 400))
V = np.clip(potential(X, Y, dipole), -2, 2)
plt.contourf(X, Y, V, 40, cmap="RdBu_r")
plt.colorbar(label="potential")
plt.show()""",
        """\
ring = [((-1) ** k, np.cos(k * np.pi / 3), np.sin(k * np.pi / 3)) for k in range(6)]
ax = plt.figure().add_subplot(projection="3d")
ax.plot_surface(X, Y, np.clip(potential(X, Y, ring), -2, 2), cmap="coolwarm")
plt.show()""",
    ),
    Problem(
        "field(x, y, charges)",
        """\
Ex = Ey = 0
for q, a, b in charges:
    r = np.hypot(x - a, y - b)
    Ex, Ey = Ex + q * (x - a) / r**3, Ey + q * (y - b) / r**3
return Ex, Ey""",
        ("r**3", "r**2"),
        "assert np.allclose(field(2.0, 0.0, [(1, 0, 0)]), (0.25, 0))",
        "assert np.isclose(field(0.0, 0.0, dipole)[0], 2 / 1.01**2)",
        """\
fig, axes = plt.subplots(1, 2, figsize=(10, 4))
for ax, charges in zip(axes, [dipole, [(1, -1.01, 0), (1, 1.01, 0)]]):
    Ex, Ey = field(X, Y, charges)
    ax.streamplot(X, Y, Ex, Ey, color=np.log(np.hypot(Ex, Ey)), density=1.5)
    ax.set_aspect("equal")
plt.show()""",
    ),
    Problem(
        "escape_time(z, c, limit)",
        """\
for n in range(limit):
    if abs(z) > 2:
        return n
    z = z * z + c
return limit""",
        ("return n", "return n + 1"),
        "assert escape_time(0, 0, 50) == 50\nassert escape_time(0, 1, 50) == 3",
        "assert escape_time(3, 0, 50) == 0",
        """\
image = np.zeros((400, 600))
for i, y in enumerate(np.linspace(-1, 1, 400)):
    for j, x in enumerate(np.linspace(-2, 1, 600)):
        image[i, j] = escape_time(0, complex(x, y), 200)
plt.imshow(image, extent=(-2, 1, -1, 1), cmap="magma")
plt.show()""",
        """\
axis = np.linspace(-1.5, 1.5, 400)
for c in -0.8 + 0.156j, 0.285 + 0.01j:
    plt.imshow([[escape_time(complex(x, y), c, 300) for x in axis] for y in axis])
    plt.show()""",
    ),
    Problem(
        "newton_root(z)",
        "for _ in range(40):\n    z = z - (z**3 - 1) / (3 * z**2)\nreturn z",
        ("range(40)", "range(4)"),
        "assert abs(newton_root(9 + 0j) - 1) < 1e-9",
        "assert abs(newton_root(-1 + 1j) - np.exp(2j * np.pi / 3)) < 1e-9",
        """\
line = np.linspace(-2, 2, 800)
plt.imshow(np.angle(newton_root(line + 1j * line[:, None])), cmap="twilight")
plt.show()""",
    ),
]

COMPUTATION = [
    Problem(
        "count_primes(n)",
        "return sum(all(k % d for d in range(2, int(k**0.5) + 1)) for k in range(2, n))",
        ("range(2, n)", "range(1, n)"),
        "assert count_primes(200_000) == 17984",
        "assert count_primes(100_000) == 9592",
    ),
    Problem(
        "orbit_radius(steps)",
        """\
r, v, dt = 1 + 0j, 1j, 10 / steps
for _ in range(steps):
    v -= dt * r / abs(r) ** 3
    r += dt * v
return abs(r)""",
        ("v -=", "v +="),
        "assert abs(orbit_radius(3_000_000) - 1) < 1e-4",
        "assert abs(orbit_radius(1_000_000) - 1) < 1e-4",
    ),
]


def _cell(source: str, grade_id: str, points: int = 0, answer: bool = False) -> dict:
    marks = {"grade_id": grade_id, "grade": bool(points), "solution": answer, "locked": not answer}
    marks |= {"task": False, "schema_version": 3} | ({"points": points} if points else {})
    return new_code_cell(source, metadata={"nbgrader": marks})


def _definition(problem: Problem, body: str) -> str:
    return f"def {problem.signature}:\n" + "\n".join(f"    {line}" for line in body.split("\n"))


def ordinary_course(root: Path, problems: list[Problem], students: list[str]) -> Path:
    """Write and release `ps1`, and hand it in. Every third student gets one problem wrong."""
    cells = [_cell(SETUP, "setup")]
    for n, problem in enumerate(problems):
        solved = _definition(problem, f"### BEGIN SOLUTION\n{problem.body}\n### END SOLUTION")
        tests = f"{problem.test}\n### BEGIN HIDDEN TESTS\n{problem.hidden}\n### END HIDDEN TESTS"
        cells += [_cell(solved, f"answer{n}", answer=True), _cell(tests, f"test{n}", points=2)]
        cells.append(_cell(problem.given, f"given{n}"))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    source = nbformat.writes(new_notebook(cells=cells, metadata={"kernelspec": kernel}))
    write_tree(root, {"source/ps1/ps1.ipynb": source.encode(), "nbgrader_config.py": b""})
    run(root, "nbgrader generate_assignment ps1")

    for number, student in enumerate(students):
        notebook = nbformat.read(root / "release/ps1/ps1.ipynb", 4)
        for n, problem in reversed(list(enumerate(problems))):
            wrong = number % 3 == 0 and number // 3 % len(problems) == n
            body = problem.body.replace(*problem.mistake) if wrong else problem.body
            notebook.cells[3 * n + 1].source = f"# By {student}\n{_definition(problem, body)}"
            if problem.own and number % 2:
                notebook.cells.insert(3 * n + 4, new_code_cell(problem.own))
        write_tree(root, {f"submitted/{student}/ps1/ps1.ipynb": nbformat.writes(notebook).encode()})
    return root
