"""Work that no test needs is skipped, and skipping never changes a score."""

import random
import sys
from dataclasses import replace

import pytest
from engine_support import POINTS, Cell, check, engine, program, run, scores, text
from nbformat.v4 import new_code_cell
from support import RIGHT

from mlcourse.engine.job import Method

GIVEN = {
    "helpers.py": b"""\
import sys
import matplotlib.pyplot as plt
seen = []
def remember(x): seen.append(x)
def tidy(values): values.sort()
def show(values): plt.plot(values)
def call(name): return getattr(sys.modules["__main__"], name)()
"""
}
START = """\
import collections, copy, functools, heapq, io, itertools, os, random, warnings
import numpy as np
import matplotlib.pyplot as plt
import helpers
data = [3, 1, 2]
grid = np.zeros((2, 2))"""
SORTED, TOUCHED = "data == [1, 2, 3]", "grid.any()"
TABLE = "import pandas as pd\ntable = pd.DataFrame({'x': [1, 3, None]})\nlow = 0"
SCALER = "from sklearn.preprocessing import StandardScaler"
# Set-up, a cell that looks like a demonstration, and what is true only if that cell has run.
NEEDED = {
    "method": ("", "data.sort()", SORTED),
    "type_alias": ("", "type Rows[T] = list[T]", "Rows.__name__ == 'Rows'"),
    "later_annotation": ("def f(x: Later): pass", "Later = int", "f.__annotations__['x'] is int"),
    "later_in_alias": ("type Row = Later", "Later = int", "Row.__value__ is int"),
    "template": ("text = t'{data}'", "text.values[0].sort()", SORTED),
    "alias": ("other = data", "other.sort()", SORTED),
    "alias_in_container": ("box = {'k': [data]}", "box['k'][0].sort()", SORTED),
    "alias_by_append": ("box = []\nbox.append(data)", "for row in box: row.sort()", SORTED),
    "alias_returned": ("def same(x): return x", "same(data).sort()", SORTED),
    "alias_by_library": ("", "max([data], key=len).sort()", SORTED),
    "alias_after_failure": ("other = data", ["other = 1 / 0", "other.sort()"], SORTED),
    "shallow_copy": ("box = copy.copy([data])", "box[0].sort()", SORTED),
    "zipped": ("", "for n, (row, _) in enumerate(zip([data], 'a')): row.sort()", SORTED),
    "view": ("row = grid[0]", "row += 1", TOUCHED),
    "reshaped": ("", "np.asarray(grid).reshape(4)[0] = 1", TOUCHED),
    "rows": ("rows = list(grid)", "rows[0][0] = 1", TOUCHED),
    "out_keyword": ("", "np.cos(grid, out=grid)", TOUCHED),
    "out_by_position": ("", "np.add(grid, 1, grid)", TOUCHED),
    "library_in_place": ("", "np.fill_diagonal(grid, 1)", TOUCHED),
    "filter_output": ("from scipy import ndimage", "ndimage.uniform_filter(np.eye(2), 1, grid)", TOUCHED),
    "heap": ("", "heapq.heapify(data)", "data[0] == 1"),
    "unbound_method": ("", "list(map(list.sort, [data]))", SORTED),
    "bound_method": ("add = data.append", "add(4)", "4 in data"),
    "method_as_callback": ("", "list(map(data.append, [4]))", "4 in data"),
    "through_a_call": ("def f(x): x.sort()\ndef g(*a, **k): f(*a, **k)", "g(x=data)", SORTED),
    "recursion": ("def f(a, b, n):\n    if n: f(b, a, n - 1)\n    else: a.sort()", "f([], data, 1)", SORTED),
    "second_turn": ("", "x = []\nfor _ in 'ab':\n    x.sort()\n    x = data", SORTED),
    "supplied_module": ("", "helpers.tidy(data)", SORTED),
    "module_state": ("", "helpers.remember(1)", "helpers.seen == [1]"),
    "module_looks_back": ("def f(): data.sort()", "helpers.call('f')", SORTED),
    "global": ("n = 0\ndef bump():\n    global n\n    n += 1", "bump()", "n == 1"),
    "closure": ("def make():\n    n = 0\n    def f():\n        nonlocal n\n        n += 1\n        return n\n    return f\nf = make()", "f()", "f() == 2"),
    "default": ("def f(seen=[]):\n    seen.append(1)\n    return len(seen)", "f()", "f() == 2"),
    "function_attribute": ("def f(): f.n += 1\nf.n = 0", "f()", "f.n == 1"),
    "cache": ("@functools.lru_cache\ndef f(x): return x", "f(1)", "f.cache_info().misses == 1"),
    "decorator": ("def logged(f):\n    def g():\n        data.sort()\n        return f()\n    return g\n@logged\ndef f(): pass", "f()", SORTED),
    "instance": ("class A:\n    def __init__(s, x): s.x = x\n    def go(s): s.x.sort()", "A(data).go()", SORTED),
    "class_attribute": ("class A:\n    n = 0\n    def __init__(s): type(s).n += 1", "A()", "A.n == 1"),
    "inherited": ("class A:\n    def go(s): data.sort()\nclass B(A):\n    def go(s): super().go()", "B().go()", SORTED),
    "operator": ("class A:\n    def __neg__(s): data.sort()\na = A()", "-a", SORTED),
    "property": ("class A:\n    @property\n    def p(s): return data\na = A()", "a.p.sort()", SORTED),
    "cached_property": ("class A:\n    m = 1\n    @functools.cached_property\n    def w(s): return s.m\na = A()", ["print(a.w)", "a.m = 2"], "a.w == 1"),
    "iterator": ("it = iter(data)", "print(list(it))", "next(it, 0) == 0"),
    "generator": ("def f():\n    data.sort()\n    yield\ng = f()", "for _ in g: pass", SORTED),
    "generator_expression": ("g = (x.sort() for x in [data])", "any(g)", SORTED),
    "defaultdict": ("d = collections.defaultdict(int)", "d['k']", "len(d) == 1"),
    "own_generator": ("gen = np.random.default_rng(0)", "plt.hist(gen.normal(size=3))", "gen.random() != np.random.default_rng(0).random()"),
    "numpy_generator": ("np.random.seed(1)", "plt.plot(np.random.rand(3))", "np.random.rand() != np.random.RandomState(1).rand()"),
    "distribution": ("from scipy.stats import multivariate_normal as law\nfrozen = law(seed=1)", "frozen.rvs()", "frozen.rvs() != law(seed=1).rvs()"),
    "python_generator": ("random.seed(1)", "random.choice(data)", "random.random() != random.Random(1).random()"),
    "file": ("", "np.savetxt('out.txt', grid)", "os.path.exists('out.txt')"),
    "open_file": ("log = open('log', 'w', buffering=1)", "print(1, file=log)", "open('log').read()"),
    "saved_figure": ("", "plt.plot(data)\nplt.savefig('a.png', dpi=10)", "os.path.exists('a.png')"),
    "figure": ("fig, ax = plt.subplots()", "ax.set_title('t')", "fig.axes[0].get_title() == 't'"),
    "lasting_figure": ("%matplotlib agg", "plt.title('t')", "plt.gca().get_title() == 't'"),
    "style": ("", "plt.rcParams['lines.linewidth'] = 7", "plt.plot(data)[0].get_linewidth() == 7"),
    "setting": ("", "np.set_printoptions(precision=1)", "str(np.array([0.123])) == '[0.1]'"),
    "environment": ("", "os.environ.update(A='1')", "os.getenv('A')"),
    "patched_library": ("", "np.own = 1", "hasattr(np, 'own')"),
    "swapped_stdout": ("import sys\nsys.stdout = buffer = io.StringIO()", "print(1)", "buffer.getvalue()"),
    "deleted": ("x = 1", "del x", "'x' not in globals()"),
    "loop_variable": ("", "for k in range(3): plt.plot(data)", "globals().get('k') == 2"),
    "exec": ("", "exec('data.sort()')", SORTED),
    "timed": ("", "%timeit -q -n1 -r1 data.sort()", SORTED),
    "star_import": ("from numpy import *", "copyto(grid, 1)", TOUCHED),
    "loaded_part": ("import xml", "import xml.sax", "hasattr(xml, 'sax')"),
    "unknown_library": ("import queue\nq = queue.Queue()", "q.put(1)", "q.qsize() == 1"),
    "subclass": ("class A: pass", "class B(A): pass", "A.__subclasses__()"),
    "subclass_hook": ("class A:\n    def __init_subclass__(c): data.sort()", "class B(A): pass", SORTED),
    "field_factory": ("import dataclasses\n@dataclasses.dataclass\nclass A:\n    x: list = dataclasses.field(default_factory=lambda: data.sort())", "A()", SORTED),
    "destructor": ("class A:\n    def __del__(s): data.sort()\na = A()", "a = None", SORTED),
    "inherited_from_list": ("class A(list):\n    def append(s, x): super().append(x)\na = A()", "a.append(1)", "a"),
    "nameless_instance": ("class A:\n    def __neg__(s): data.sort()", "-A()", SORTED),
    "file_never_closed": ("log = open('log', 'w')\nlog.write('x')", "log = None", "open('log').read()"),
    "path": ("import pathlib\nfolder = pathlib.Path('.').resolve()", "(folder / 'a').with_suffix('.b').write_text('')", "os.path.exists('a.b')"),
    "decimal": ("import decimal\ncontext = decimal.getcontext()", "context.prec = 1", "str(decimal.Decimal(1) / 3) == '0.3'"),
    "animation": ("from matplotlib.animation import FuncAnimation\nplt.rc('animation', html='jshtml')\nfilm = FuncAnimation(plt.figure(dpi=5), lambda n: data.sort(), 1)\nplt.close()", "film", SORTED),
    "timed_function": ("import timeit", "timeit.timeit(lambda: data.sort(), number=1)", SORTED),
    "timed_text": ("import timeit", "timeit.timeit('data.sort()', 'from __main__ import data', number=1)", SORTED),
    "widget": ("import ipywidgets", "ipywidgets.interactive(lambda: data.sort()).update()", SORTED),
    "observer": ("import ipywidgets\nslider = ipywidgets.IntSlider()\nipywidgets.interactive_output(lambda n: n and data.sort(), {'n': slider})", "slider.value = 1", SORTED),
    "seed_is_none": ("from sklearn.cluster import KMeans\nnp.random.seed(1)\nseeds = [None]", "KMeans(1, random_state=seeds[0]).fit(grid)", "np.random.rand() != np.random.RandomState(1).rand()"),
    "table_in_place": (TABLE, "table.dropna(inplace=True)", "len(table) == 2"),
    "table_by_options": (TABLE, "table.dropna(**{'inplace': True})", "len(table) == 2"),
    "table_query": (TABLE, "low = 2", "len(table.query('x > @low')) == 1"),
    "fitted": (f"{SCALER}\nscaler = StandardScaler()", "scaler.fit(grid)", "hasattr(scaler, 'mean_')"),
    "fitted_step": (f"{SCALER}\nfrom sklearn.pipeline import make_pipeline\nscaler = StandardScaler()\npipe = make_pipeline(scaler)", "pipe.fit(grid)", "hasattr(scaler, 'mean_')"),
    "scaled_in_place": (f"{SCALER}\ngrid += 1", "StandardScaler(copy=False).fit_transform(grid)", "not grid.any()"),
    "unseeded_estimator": ("from sklearn.cluster import KMeans\nnp.random.seed(1)", "KMeans(1).fit(grid)", "np.random.rand() != np.random.RandomState(1).rand()"),
}  # fmt: skip
FIELD = """\
def field(x, y, charges):
    total = np.zeros_like(x)
    for q, a, b in charges:
        total += q / np.hypot(x - a, y - b)
    return total
charges = [(1, 5, 5)]
axis = np.linspace(0, 1, 3)
X, Y = np.meshgrid(axis, axis)
gen = np.random.default_rng(1)
noise = gen.normal(size=3)
class Body:
    def __init__(self, x): self.path = [x]
    def step(self): self.path.append(self.path[-1] + 1)
    def __repr__(self): return str(self.path)"""
IDLE = {
    "plot": "plt.contourf(X, Y, field(X, Y, charges))\nplt.colorbar()\nplt.show()",
    "axes": "fig, axes = plt.subplots(1, 2)\nfor ax, Z in zip(axes.flat, [X, Y]):\n    ax.imshow(Z)\n    ax.set_title('z')",
    "own_array": "Z = field(X, Y, charges)\nZ[Z > 1] = 1\nZ *= 2",
    "annotated": "def g[T](x: T, b: Body) -> np.ndarray: pass\ntype Pair = tuple[Body, Body]\nplt.plot(axis)",
    "copy": "Z = X.copy()\nZ[0][0] = 5\nmore = list(charges)\nmore.append((2, 6, 6))",
    "pixels": "image = np.zeros((3, 3))\nfor i, x in enumerate(axis):\n    for j, y in enumerate(axis):\n        image[i, j] = field(x, y, charges)",
    "own_instance": "b = Body(0)\nfor _ in range(9): b.step()\nprint(b)",
    "random_before_a_seed": "plt.hist(np.random.normal(size=9))",
    "earlier_draws": "plt.plot(noise, noise.cumsum())",
    "saved_picture": "plt.plot(axis)\nplt.savefig('field.png')",
    "supplied_plot": "helpers.show(axis)",
    "reused_name": "result = field(X, Y, charges)",
    "timing": "%timeit field(X, Y, charges)",
    "asks_where_it_runs": "on_colab = 'google.colab' in str(get_ipython())",
    "install": "!pip install seaborn\n%matplotlib inline",
    "missing_module": "import not_installed\nnot_installed.draw(X)",
    "timer": "import timeit\nstart = timeit.default_timer()\ntimeit.timeit(lambda: field(X, Y, charges))",
    "slider": "from ipywidgets import interact\n@interact(q=(1, 5))\ndef show(q): plt.imshow(q * X)",
    "film": "from matplotlib.animation import FuncAnimation\nFuncAnimation(plt.figure(), lambda n: plt.plot(n * axis)).to_jshtml()",
    "estimator": "from sklearn.cluster import KMeans\nplt.plot(KMeans(2).fit(X).predict(Y))",
    "table": "import pandas as pd\npd.DataFrame(X).dropna().sort_values(0).plot.barh()",
}  # fmt: skip


@pytest.fixture(scope="module")
def skipping():
    with engine(GIVEN) as started:
        yield started


@pytest.fixture(scope="module")
def thorough():
    with engine(GIVEN, run_figures=True) as started:
        yield started


@pytest.mark.parametrize("case", NEEDED)
def test_what_a_test_depends_on_is_run(skipping, case):
    setup, demonstration, effect = NEEDED[case]
    cells = [demonstration] if isinstance(demonstration, str) else demonstration
    tagged = [Cell(source, tags=("figure",)) for source in cells]
    # This test would pass if the cell were skipped, so no failure can prompt a second run.
    notebook = program(START, setup, *tagged, check(f"{POINTS} - bool({effect})"))
    notebook.notebook.cells[-1].metadata.nbgrader.points = 0
    assert scores(skipping, notebook) == [POINTS - 1]


@pytest.mark.parametrize("case", IDLE)
def test_what_no_test_depends_on_is_skipped(skipping, case):
    answer = "np.random.seed(0)\nresult = field(X, Y, charges) + np.random.rand() + noise"
    failing = check("assert Body(1).path == [1] and gen.random() and result.sum() < 0")
    # A statement is run only if all before it in its cell are, so this line would show.
    results = run(skipping, START, FIELD, f"print('ran')\n{IDLE[case]}", answer, failing)
    assert "result.sum() < 0" in text(results[-1].public)
    assert results[2].outputs == []


def test_a_demonstration_below_an_answer_is_skipped_and_one_above_it_runs(skipping):
    results = run(skipping, "print('above')\ndef f(): return 1\nprint('below')", check("f()"))
    assert text(results[0].outputs) == "above\n"


def test_without_a_seed_a_random_demonstration_is_skipped_at_no_cost(skipping, thorough):
    draw, demonstration = check("np.random.rand()"), "print(np.random.rand())"
    # The function may set a seed, so from there on the numbers follow one another.
    cells = [START, demonstration, draw, draw, "def f(): np.random.seed(1)", demonstration, draw]
    results = run(skipping, *cells)
    assert (bool(results[1].outputs), bool(results[5].outputs)) == (False, True)
    drawn = scores(skipping, program(*cells))
    assert drawn == scores(thorough, program(*cells)) and len(set(drawn)) == 3


def test_a_test_finds_its_own_figure_as_it_was_shown(skipping):
    answer = (
        "def draw():\n    dots = plt.scatter(data, data, c=data)\n    plt.show()\n    return dots"
    )
    colours = check("assert len(draw().get_facecolors()) == 3")
    assert scores(skipping, program(START, answer, colours)) == [POINTS]


def test_a_lost_point_runs_the_demonstrations_that_share_an_instance_with_a_test(skipping):
    cells = ["class A: pass\na = A()\na.x = 1", "print(a.x)"]
    shown = [text(run(skipping, *cells, check(f"assert a.x == {n}"))[1].outputs) for n in (1, 2)]
    assert shown == ["", "1\n"]


def test_a_value_that_a_failed_cell_did_not_replace_still_counts(skipping):
    cells = ["x = 1", "x = 1 / 0", check("assert x == 1"), check("1 / 0\nx = 3"), check("x")]
    assert scores(skipping, program(*cells)) == [POINTS, 0, 1]


def test_the_tag_cannot_cost_a_point_even_where_the_analysis_is_blind(skipping):
    hidden_effect = Cell(
        "import locale\nlocale.setlocale(locale.LC_TIME, 'C.UTF-8')", tags=("figure",)
    )
    needs_it = check("import locale as again\nassert again.setlocale(again.LC_TIME) == 'C.UTF-8'")
    assert scores(skipping, program(hidden_effect, needs_it)) == [POINTS]


def test_a_notebook_that_is_too_much_to_analyse_is_run_whole(skipping):
    chain = "\n".join(f"def f{n}(): return f{n + 1}()" for n in range(400))
    results = run(skipping, f"{chain}\ndef f400(): return 1", "print('ran')", check("f0()"))
    assert (text(results[1].outputs), results[2].credit) == ("ran\n", 1)


def test_a_figure_is_drawn_only_for_a_person(skipping, thorough):
    count = "drawn = []\nfig = plt.figure()\nfig.canvas.mpl_connect('draw_event', drawn.append)"
    cells = [START, check(f"{count}\nplt.plot(data)\nplt.show()\nmin(len(drawn), 1)")]
    assert [scores(started, program(*cells)) for started in (skipping, thorough)] == [[0], [1]]


PRELUDE = """\
import copy, functools, os, random
import numpy as np
np.random.seed(0); random.seed(0)
a, b, c = [3, 1], [[2], [5]], np.arange(4.0).reshape(2, 2)
d, n, gen, it = {'k': [7]}, 0, np.random.default_rng(0), iter(range(99))
def f(x): return x
def g(x): return copy.deepcopy(x)
class Box:
    def __init__(self, x): self.x = x
    def get(self): return self.x
    def grow(self): self.x += [1]"""
NAMES = "abcd"
VALUES = """\
{v} | {v} | {v}[0] | {v}[:] | [{e}] | ({e}, {e}) | {{'k': {e}}} | {v}['k'] | f({e}) | g({e}) | list({e})
| {v}.copy() | np.asarray({e}) | np.array({e}) | {v}.T | {v} * 2 | {v} + {v} | Box({e}) | {v}.x
| {v}.get() | [x for x in {v}] | (x for x in {v}) | next(it) | [gen.random()] | [np.random.rand()]
| [random.random()] | ({e} if n else {e}) | max([{e}], key=bool) | map(f, {v}) | [n] | [1, 2]
| (lambda: {v})() | sorted({v}) | dict(k={e}) | {v}.pop() | zip({v}, {v}) | next({v})"""
STATEMENTS = """\
{v} = {e} | {v} = {e} | {v}, {v} = {e} | print({e}) | {e} | ({e}).append(n) | ({e}).reverse()
| ({e})[0] = {e} | {v} += {e} | {v} *= 2 | ({e}).grow() | ({e}).x = {e} | del {v} | n += 1 | 1 / n
| for x in {e}: x *= 2 | for {v} in {e}: pass | if n: {v} = {e} | np.random.seed(n) | list({e})
| random.shuffle({e}) | np.negative({v}, out={v}) | def f(x): x *= 2; return x | def g(x): return {v}
| def f(x): global n; n += 1; return {e} | def g(x, y={e}): y += x; return y | f = functools.cache(f)
| open('log', 'a').write('x') | try: {v} = {e}¶except Exception: n += 1"""
WITH_STATE = """\
def f(x): global n; n += 1; return x | def g(x, y=[]): y += x; return y | def f(x): return g(x)
| def g(x): np.set_printoptions(precision=3) | def f(x): f.x = [getattr(f, 'x', 0)]; return f.x"""
# A number that changes with the value, without the addresses that some objects print.
FINGERPRINT = """\
import re
shown = re.sub('0x[0-9a-f]+', '', repr({}))
sum(place * ord(letter) for place, letter in enumerate(shown)) % 9973 / 9973"""


def fill(chance, templates):
    template = chance.choice(templates.split("|")).strip().replace("¶", "\n")
    parts = template.replace("{v}", "\0").replace("{e}", "\1").format()
    return "".join(
        chance.choice(NAMES) if part == "\0" else fill(chance, VALUES) if part == "\1" else part
        for part in parts
    )


def something(chance):
    return chance.choice([fill(chance, VALUES), chance.choice(NAMES), "os.path.getsize('log')"])


def ordinary_notebook(chance):
    cells = [chance.choice([PRELUDE, PRELUDE.replace("np.random.seed(0); random.seed(0)", "")])]
    for _ in range(3):
        for _ in range(chance.randint(3, 9)):
            lines = [fill(chance, STATEMENTS) for _ in range(chance.choice([1, 1, 1, 2]))]
            cells.append("\n".join(lines))
        cells.append(check(FINGERPRINT.format(something(chance))))
    return program(*cells)


def notebook_for_our_checker(chance):
    """The instructor's demonstrations call the student's functions, and show what they return."""
    looks_at = chance.choice([something(chance), "n", "f([n])", "g([2])", "np.get_printoptions()"])
    *steps, score = FINGERPRINT.format(looks_at).splitlines()
    cells = [PRELUDE, "\n    ".join(["def answer():", *steps, f"return {score}"])]
    for _ in range(chance.randint(2, 6)):
        cells.append(fill(chance, chance.choice([STATEMENTS, WITH_STATE])))
        demonstration = "print(f([1])) | print(g([1])) | print(answer()) | print({e})"
        cells.append(Cell(fill(chance, chance.choice([demonstration, STATEMENTS])), locked=True))
    return replace(program(*cells, check("answer()")), method=Method.CHECKER, answers=("answer",))


@pytest.mark.parametrize(
    ("make", "least_scored"), [(ordinary_notebook, 60), (notebook_for_our_checker, 30)]
)
def test_skipping_never_changes_the_score_of_a_random_notebook(
    skipping, thorough, make, least_scored
):
    spared = scored = 0
    for seed in range(60):
        notebook = make(random.Random(seed))
        [few], [every] = (started.run([notebook], {}) for started in (skipping, thorough))
        for position in (int(name[1:]) for name in notebook.full):
            one, other = few[position], every[position]
            assert (one.failure, one.credit) == (other.failure, other.credit), seed
            scored += one.credit is not None
        spared += sum(bool(every[n].outputs) and not few[n].outputs for n in every)
    assert scored > least_scored and spared > 2 * least_scored  # Or this would prove little.


def test_with_our_checker_a_figure_cell_runs_for_the_answers_that_it_bears_on(small):
    with small.editing() as notebook:
        marks = {"locked": True, "grade": False, "solution": False, "schema_version": 3}
        for name, source in [
            ("data", "one = 1\nnp.savetxt('one.txt', [1])"),
            ("demo", "weighted_mean(np.ones(2), np.ones(2))"),
        ]:
            metadata = {"nbgrader": marks | {"grade_id": name}, "tags": ["figure"]}
            notebook.cells.insert(4, new_code_cell(source, metadata=metadata))
    small.run("build")
    spoilt = RIGHT.replace(
        "    return",
        "    if SEEN: return 0\n    if x.tolist() == [1, 1]: SEEN.append(1)\n    return",
    )
    answers = {
        "plain": RIGHT,
        "reads_its_variable": f"{RIGHT} * one",
        "reads_its_file": f"{RIGHT} * float(np.loadtxt('one.txt'))",
        "is_spoilt_by_it": f"SEEN = []\n{spoilt}",
    }
    files = {f"{student}.ipynb": small.notebook(answer) for student, answer in answers.items()}

    skipped = {student: row["score"] for student, row in small.grade(files).items()}
    small.configure("c.Grading.run_figures = True")

    assert skipped == dict.fromkeys(answers, "10") | {"is_spoilt_by_it": "0"}
    assert skipped == {student: row["score"] for student, row in small.grade().items()}


@pytest.mark.skipif(sys.version_info < (3, 15), reason="lazy imports came with Python 3.15")
def test_a_demonstration_that_sets_off_a_lazy_import_is_run(skipping):
    cells = ["import numpy as np\nlazy import seeds", "np.random.seed(2)", "print(seeds.SEED)"]
    test = check(f"{POINTS} - (np.random.rand() == np.random.RandomState(1).rand())")
    files = {"seeds.py": b"import numpy as np\nnp.random.seed(SEED := 1)"}
    assert scores(skipping, program(*cells, test), files) == [POINTS - 1]
