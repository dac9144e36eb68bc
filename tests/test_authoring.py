"""What an author may write, and what they are told when they write something else."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell
from support import cell, graded_cell, mlcourse

from mlcourse.authoring import running

IMPORTS = "import numpy as np\nfrom scipy import stats\nfrom mlcourse.authoring.tasks import *\n"
REGION = "### BEGIN SOLUTION\n### END SOLUTION"
DOUBLE = "def f(x):\n    return 2 * x"
ONE = 'TASK = Task("f", cases=[Case("one", "f(1)"), Case("two", "f(2)", hidden=True)])\n'


def add(course, task, solution=DOUBLE, stub=REGION, test='hw03_checks.check("f")', name="f"):
    with (course.root / "solutions/hw03.py").open("a") as module:
        module.write(f"\n\n{solution}\n")
    (course.root / f"solutions/hw03_tasks/{name}.py").write_text(IMPORTS + task)
    with course.editing() as notebook:
        marks = cell(notebook, "weighted_mean").metadata.nbgrader | {"grade_id": name}
        if stub:
            notebook.cells.append(new_code_cell(stub, metadata={"nbgrader": marks}))
        notebook.cells.append(
            graded_cell(new_code_cell, f"import hw03_checks\n{test}", f"{name}-test", 1)
        )


def case(text):
    return f'TASK = Task("f", cases=[{text}])'


MISTAKES = [
    ({"task": "TASK = Task("}, "f.py, line 4", "SyntaxError"),
    ({"task": case('Case("a", "f(1)", hiden=True)')}, "f.py, line 4", "hiden"),
    ({"task": ONE.removeprefix("TASK = ")}, "f.py", "Write TASK ="),
    ({"task": ONE.replace('"f"', '"g"')}, "f.py", "does not define g"),
    ({"task": ONE.replace('"f"', '"weighted_mean"')}, "weighted_mean.py", "already"),
    ({"task": ONE.replace("cases=", 'hints="Think.", cases=')}, "f.py, line 4", "hints must be a list"),
    ({"task": ONE.replace("cases=", 'setup="import nothing_such", cases=')}, "f.py", "`setup` cannot run"),
    ({"task": ONE.replace("cases=", 'forbid=["cov"], cases=')}, "f.py", '"np.cov"'),
    ({"task": ONE.replace("cases=", 'forbid=["np.add"], cases='), "solution": "def f(x):\n    return np.add(x, x)"}, "f.py", "the solution uses np.add"),
    ({"task": ONE + "@TASK.mistake\ndef bad(x): return x"}, "f.py, line 5", "needs its advice"),
    ({"task": ONE + "TASK.style(lambda x: x + x)"}, "f.py, line 5", "at the top level"),
    ({"task": ONE + 'TASK.slip("s", SOLUTION, "3 *", "", "No.")'}, "f.py", "occurs 0 times"),
    ({"task": ONE + 'TASK.slip("s", SOLUTION, "2 *", "(", "No.")'}, "f.py", "no Python"),
    ({"task": ONE + '@TASK.mistake("No.")\ndef bad(x):\n    while True: pass'}, "f.py", "endless loop"),
    ({"task": 'TASK = Task("f")'}, "f.py", "has no cases"),
    ({"task": case('"f(1)"')}, "f.py, line 4", "list of Case or Generated"),
    ({"task": case('Case("a", "y = f(1)")')}, "f.py", "must be an expression"),
    ({"task": case('Case("a", "f(nope)")')}, "f.py", "NameError"),
    ({"task": case('Case("a", "f(None)")')}, "f.py", "fails on the reference"),
    ({"task": case('Case("a", "2")')}, "f.py", "never uses f"),
    ({"task": case('Case("a", "f(1)", expected=3)')}, "f.py", "reference solution gives 2"),
    ({"task": case('Case("a", "f(1)", atol="small")')}, "f.py", "`atol`"),
    ({"task": case('Case("a", "f(np.ones(6000))")')}, "f.py", "a slice"),
    ({"task": case('Case("a", "f(np.ones(9))", distribution=stats.norm())')}, "f.py", "at least 200"),
    ({"task": case('Case("a", "f(np.linspace(0, 1, 900))", distribution=stats.uniform())')}, "f.py", "of your draws"),
    ({"task": case('Generated("a", lambda rng, size: rng)')}, "f.py, line 4", "Code("),
    ({"task": ONE, "solution": "def f(x):\n    return object()"}, "f.py", "ends in an object"),
    ({"task": ONE, "solution": "def f(x):\n    print(x)"}, "f.py", "plot=True"),
    ({"task": case('Case("a", "f([1])")'), "solution": "def f(x):\n    return x.pop()"}, "f.py", "in_place=True"),
    ({"task": ONE, "solution": "f = 1 / 0"}, "hw03.py, line", "ZeroDivisionError"),
    ({"task": 'TASK = Choice("f", {"a": "x", "b": "y"}, withhold=True)', "solution": 'f = "c"'}, "f.py", "Choose it from"),
    ({"task": 'TASK = Choice("f", {"a": "x", "b": "y"})', "solution": 'f = "a"'}, "f.py, line 4", "withhold"),
    ({"task": ONE, "stub": ""}, "f.py", "no answer cell defines f"),
    ({"task": ONE, "stub": "def f(y):\n    ### BEGIN SOLUTION\n    ### END SOLUTION"}, "hw03.ipynb, cell 8", "same names"),
    ({"task": ONE, "test": 'hw02_checks.check("f")'}, "hw03.ipynb, cell 9", "Write hw03_checks"),
    ({"task": ONE, "test": 'print(hw03_checks.check("f"))'}, "hw03.ipynb, cell 9", "cannot read"),
]  # fmt: skip


@pytest.mark.parametrize(("parts", "place", "words"), MISTAKES, ids=[row[2] for row in MISTAKES])
def test_an_authors_mistake_gets_its_file_cause_and_remedy(small, monkeypatch, parts, place, words):
    if words == "endless loop":
        monkeypatch.setattr(running, "SECONDS", 0.5)
    add(small, **parts)
    result = mlcourse(small.root, "build")
    assert result.exit_code == 2 and place in result.stderr and words in result.stderr, (
        result.output
    )


def test_verify_notices_a_result_that_is_left_to_chance(small):
    add(small, ONE, "def f(x):\n    return x + np.random.default_rng().random()")
    small.run("build")
    result = mlcourse(small.root, "verify", "--quick")
    assert result.exit_code == 1 and "`standard_error`" in result.output


def test_generated_cases_kill_the_mutants_that_one_case_misses(small):
    solution = "def f(xs):\n    return sum(x for x in xs if x > 3)"
    add(small, case('Case("a", "f([5, 1])"), Case("b", "f([7])", hidden=True)'), solution)
    small.run("build")
    few = small.run("verify", "--quick", "--mutants")
    assert "line 16 survives as:  return sum(x for x in xs if x >= 3)" in few
    generated = case('Generated("a", lambda rng, size: rng.integers(0, 7, size).tolist())')
    (small.root / "solutions/hw03_tasks/f.py").write_text(IMPORTS + generated)
    small.run("build")
    assert "line 16" not in small.run("verify", "--quick", "--mutants")
    visible = (small.root / "release/hw03/hw03_checks.json").read_text()
    hidden = cell(nbformat.read(small.source, 4), "f-test").source
    assert (visible.count('"f(['), hidden.count("'f([")) == (20, 10)


def test_mutants_of_a_solution_that_starts_threads_come_to_an_end(small):
    solution = """\
def f(x):
    from sklearn.cluster import KMeans
    return KMeans(2).fit(x).inertia_"""
    points = "np.repeat([[0.0], [1], [50], [51]], 300, axis=0)"  # Enough to share among threads.
    add(small, case(f'Case("a", "f({points})"), Case("b", "f(-{points})", hidden=True)'), solution)
    small.run("build")
    assert "of f kill 2 of 2 mutants" in small.run("verify", "--quick", "--mutants")


LINE = """\
class Line:
    def __init__(self, a):
        self.a = self._checked(a)

    def _checked(self, a):
        return np.float64(a)

    def __add__(self, other):
        return Line(self.a + other.a)

    def apply(self, f):
        return f(self)"""
LINE_STUB = """\
class Line:
    def __init__(self, a):
        ### BEGIN SOLUTION
        ### END SOLUTION

    ### BEGIN SOLUTION
    ### END SOLUTION"""
LINE_TASK = """\
TASK = Task("Line", cases=[
    Case("sum", "l = Line(1)\\nl.a = 5\\n(l + Line(2)).a"),
    Case("callback", "m = Line(3)\\nLine(2).apply(lambda l: l.a * m.a)", hidden=True),
])
@TASK.mistake("Add them.")
class Subtracts(Line):
    def __add__(self, other):
        return Line(self.a - other.a)
"""
COUNTING = '''\
SETUP = """
def counted():
    n = 0
    def g(x):
        nonlocal n
        n += 1
        return x
    return g, lambda: n
"""
TASK = Task("twice", setup=SETUP, cases=[
    Case("closure", "twice(np.exp)(0.0)"),
    Case("counter", "g, n = counted()\\nh = twice(g)\\nh(np.inf), {'k': -np.inf, 'j': np.nan}", hidden=True),
    Case("calls", "g, n = counted()\\ntwice(g)\\nn()", hidden=True),
])
'''
DROP = 'TASK = Task("drop", in_place=True, cases=[Case(c, f"t = pd.DataFrame({{\'x\': [{c}, None]}})\\ndrop(t)\\nt", hidden=c == "2") for c in "12"])'
ONTO = 'TASK = Task("onto", plot=True, cases=[Case(c, f"onto(plt.subplots()[1], {c})", hidden=c == "2") for c in "12"])'
TABLE = "import pandas as pd\ntable = pd.DataFrame({'x': [1.5, 2.5]})\ntable['y'] = table['x'] ** 2"


def test_the_solution_of_every_form_of_answer_gets_full_marks(small):
    answers = {
        "Line": (LINE_TASK.replace("TASK = ", "from hw03 import Line\nTASK = "), LINE, LINE_STUB),
        "twice": (COUNTING, "def twice(g):\n    g(1)\n    return lambda x: g(g(x))", REGION),
        "drop": (DROP, "def drop(t):\n    t.dropna(inplace=True)", REGION),
        "onto": (ONTO, "def onto(ax, y):\n    ax.plot([0, 1], [y, 0])", REGION),
        "table": ('TASK = Task("table")', TABLE, REGION),
        "fit": ('TASK = Task("fit", withhold=True, cases=[Case("mean", "fit.mean()")])', "from scipy import stats\nfit = stats.norm(3.25)", REGION),
    }  # fmt: skip
    for name, (task, solution, stub) in answers.items():
        add(small, task, solution, stub, f'hw03_checks.check("{name}")', name)
    small.run("build")
    small.run("verify", "--quick")
    source = nbformat.read(small.source, 4)
    solved = {name: cell(source, name).source for name in answers}
    wrong = {
        "Line": LINE.replace("+ other", "- other"),
        "twice": "def twice(g):\n    return lambda x: g(g(x))",
        "drop": "def drop(t):\n    return t.dropna()",
        "onto": "def onto(ax, y):\n    ax.plot([0, 1], [1, 0])",
        "table": TABLE.replace("** 2", "* 2"),
        "fit": "from scipy import stats\nfit = stats.norm(3.0)",
    }
    rows = small.grade(
        {"ann.ipynb": small.notebook(**solved), "bob.ipynb": small.notebook(**wrong)}
    )
    assert {name: rows["ann"][name] for name in answers} == dict.fromkeys(answers, "1")
    assert {name: rows["bob"][name] for name in answers} == dict.fromkeys(answers, "0")
