"""Code runs as in a real kernel. Every case is scored by both, and the right score is stated."""

import json

import pytest
from engine_support import POINTS, Cell, check, engine, nbgrader_scores, program, run, scores, text

from mlcourse.engine.job import NO_SCORE, Failure, Limit
from mlcourse.files import write_tree, zipped

SWAP = "import io, sys\nold, sys.stdout = sys.stdout, io.StringIO()\n{}\nsaid = sys.stdout.getvalue()\nsys.stdout = old\n"
TOOLS = {"cells": [{"cell_type": "code", "source": "def tool(): return 7", "metadata": {}, "outputs": [], "execution_count": None}], "metadata": {}, "nbformat": 4, "nbformat_minor": 2}  # fmt: skip
GIVEN = {
    "log.txt": b"curl one\nwget two\ncurl three\n",
    "tools.ipynb": json.dumps(TOOLS).encode(),
    "script.py": b"from_script = 11\n",
    "simulate": b"#!/bin/sh\necho 42\n",
    "data.zip": zipped({"inside.txt": b"5"}),
}
POOL = "import multiprocessing as mp\ndef square(x): return x * x\n"
PASS = {
    "swapped_stdout": ["def greet(): print('hi')", check(SWAP.format("greet()") + "assert said == 'hi\\n'")],
    "history": ["print('a demonstration')", check("assert 'a demonstration' in In[-2]")],
    "last_output": ["6 * 7", "None", "5;", check("assert _ == 42 and 42 in Out.values()")],
    "timeit_result": ["timing = %timeit -o -q -n1 -r1 sum(range(9))", check("assert timing.best > 0")],
    "time_magic": ["%%time\ntimed = 3", "%time other = 4", check("assert timed + other == 7")],
    "capture": ["%%capture caught\nprint('x')", check("assert caught.stdout == 'x\\n'")],
    "task": ["import asyncio\nasync def one(): return 1\ntask = asyncio.create_task(one())", check("assert await task == 1")],
    "task_between_cells": ["ran = []\nasync def note(): ran.append(1)\nkept = asyncio.ensure_future(note())", check("assert ran == [1]")],
    "seterr": ["import numpy as np\nbefore = np.seterr(divide='raise')", check("assert np.seterr(**before)['divide'] == 'raise'")],
    "warning_filter": ["import warnings\nwarnings.simplefilter('error', BytesWarning)", check("assert warnings.filters[0][2] is BytesWarning")],
    "skip_execution": ["kept = 1", Cell("kept = 2", tags=("skip-execution",)), check("assert kept == 1")],
    "grep": ["count = !grep -c curl log.txt", check("assert count == ['2'] and count.s == '2'")],
    "exit_code": ["!exit 3", check("assert _exit_code == 3")],
    "expansion": ["word = 'wget'\n!grep $word log.txt > found.txt", check("assert open('found.txt').read() == 'wget two\\n'")],
    "bash_cell": ["%%bash --out answer\necho $((6 * 7))", check("assert answer.strip() == '42'")],
    "run_notebook": ["%run tools.ipynb", check("assert tool() == 7")],
    "run_script": ["%run script.py", check("assert from_script == 11")],
    "automagic": ["mkdir made", check("import os\nassert os.path.isdir('made')")],
    "written_module": ["%%writefile mine.py\nvalue = 9", "import mine", check("assert mine.value == 9")],
    "executable": [check("import subprocess\nassert subprocess.check_output('./simulate') == b'42\\n'")],
    "chmod": ["%%writefile own.sh\n#!/bin/sh\necho 8", "!chmod +x own.sh", check("out = !./own.sh\nassert out == ['8']")],
    "os_chmod": ["open('plain', 'w').close()\nos.chmod('plain', 0o640)", check("assert os.stat('plain').st_mode & 0o777 == 0o640")],
    "touch_and_copy": ["import pathlib, shutil\npathlib.Path('new').touch()\nshutil.copy2('simulate', 'again')", check("assert os.path.exists('new') and os.access('again', os.X_OK)")],
    "zip": ["import zipfile\nzipfile.ZipFile('data.zip').extractall()", check("assert open('inside.txt').read() == '5'")],
    "pool": [POOL, check("with mp.Pool(2) as pool:\n    assert pool.map(square, [1, 2]) == [1, 4]")],
    "thread_pool": ["from multiprocessing.pool import ThreadPool", check("with ThreadPool(40) as pool:\n    assert pool.map(abs, [-1]) == [1]")],
    "executor": [POOL, check("from concurrent.futures import ProcessPoolExecutor as E\nwith E(2) as e:\n    assert list(e.map(square, [3])) == [9]")],
    "shared_value": [POOL + "def add(v, q):\n    with v.get_lock(): v.value += 1\n    q.put(1)", check("v, q = mp.Value('i', 0), mp.Queue()\nps = [mp.Process(target=add, args=(v, q)) for _ in 'ab']\nfor p in ps: p.start()\nfor p in ps: q.get()\nfor p in ps: p.join()\nassert v.value == 2")],
    "killed_child": [check("child = subprocess.Popen(['sleep', '9'])\nchild.terminate()\nassert child.wait() == -15")],
    "pickled_class": ["import pickle\nclass Point: pass", check("assert type(pickle.loads(pickle.dumps(Point()))) is Point")],
    "source": ["def documented():\n    return 1  # why", check("import inspect\nassert '# why' in inspect.getsource(documented)")],
    "patched": ["def inner(): return 1\ndef outer(): return inner()", check("from unittest.mock import patch\nwith patch('__main__.inner', return_value=2):\n    assert outer() == 2")],
    "patched_input": ["def ask(): return input('?')", check("with patch('builtins.input', return_value='y'):\n    assert ask() == 'y'")],
    "cached_later_import": ["import functools\n@functools.cache\ndef root(x): return cmath.sqrt(x)", "import cmath", check("assert root(-1) == 1j")],
    "logging_handler": ["import logging\nlog = logging.getLogger('own')\nbuffer = io.StringIO()\nlog.addHandler(logging.StreamHandler(buffer))", "log.error('x')", check("assert buffer.getvalue() == 'x\\n'")],
    "knows_notebook": [check("assert type(get_ipython()).__name__ == 'ZMQInteractiveShell' and __name__ == '__main__'")],
    "future": ["from __future__ import annotations", "def typed(x: Unknown): return x", check("assert typed(1) == 1")],
    "figure_is_closed": ["import matplotlib.pyplot as plt\nplt.plot([1, 2])", check("assert not plt.get_fignums()")],
    "figure_is_laid_out": ["fig, ax = plt.subplots(layout='constrained')\nleft = ax.get_position().x0", check("assert ax.get_position().x0 != left")],
    "help_and_widgets": ["len?\nfrom ipywidgets import interact\ninteract(lambda n=1: n)\nafter = 1", check("assert after == 1")],
    "false": [check("False")],
    "quiet_number": [check("0;")],
}  # fmt: skip
FAIL = {
    "prints": ["def quiet(): print('oops')", check(SWAP.format("quiet()") + "assert not said")],
    "input": ["def menu():\n    while input() != 'q': pass", check("menu()")],
    "error_ends_cell": ["print(1 / 0)\nlate = 1", check("late")],
    "syntax_error_ends_cell": ["early = 1\ndef (", check("early")],
    "captured_error": [check("%%capture\nassert False")],
    "broken_repr": ["class Bad:\n    def __repr__(self): return 1 / 0", check("Bad()")],
    "system_exit": [check("sys.exit(0)")],
    "unknown_magic": [check("%no_such_magic")],
    "raises_exception_tag": [check("assert False", tags=("raises-exception",))],
    "zero": [check("0.0")],
}
CASES = PASS | FAIL
FIRST = "import io, os, subprocess, sys, asyncio\nimport matplotlib.pyplot as plt\nfrom unittest.mock import patch"


@pytest.fixture(scope="module")
def started():
    with engine(GIVEN, executable=["simulate"], seconds=3) as running:
        yield running


@pytest.fixture(scope="module")
def by_nbgrader(tmp_path_factory):
    """All the cases in one notebook, since a kernel is slow to start."""
    write_tree(folder := tmp_path_factory.mktemp("kernel"), GIVEN)
    (folder / "simulate").chmod(0o755)
    # By default, Python 3.14 gives a pool's workers none of a notebook's functions.
    forking = "import multiprocessing\nmultiprocessing.set_start_method('fork')"
    cells = [forking, *(cell for case in CASES.values() for cell in case)]
    return dict(zip(CASES, nbgrader_scores(program(FIRST, *cells), folder), strict=True))


@pytest.mark.parametrize("case", CASES)
def test_score_is_that_of_a_real_kernel(started, by_nbgrader, case):
    right = POINTS if case in PASS else 0
    assert by_nbgrader[case] == right
    results = run(started, FIRST, *CASES[case])
    assert scores(started, program(FIRST, *CASES[case])) == [right], [
        text(r.outputs) for r in results
    ]


@pytest.mark.parametrize(
    ("ending", "credit"),
    [
        ("np.float64(0.0)", 0),
        ("np.mean([1, 2])", 1.5),
        ("np.int8(1)", 1),
        ("np.array(0.5)", 0.5),
        ("fractions.Fraction(1, 2)", 0.5),
        ("np.False_", NO_SCORE),
        ("np.nan", NO_SCORE),
        ("1 - 3", NO_SCORE),
        ("np.True_", None),
        ("'1'", None),
        ("np.zeros(1)", None),
        ("print('1', file=sys.stderr); logging.error('x'); warnings.warn('y')", None),
    ],
)
def test_a_test_gives_the_number_that_it_ends_in(started, ending, credit):
    [_, result] = run(
        started, "import numpy as np, fractions, logging, sys, warnings", check(ending)
    )
    assert (result.failure, result.credit) == (None, credit)


def test_failures_have_kinds(started):
    cells = [
        "missing",
        "raise NotImplementedError",
        "def (",
        "1 / 0",
        "input()",
        "def f(): x += 1\nf()",
    ]
    assert [result.failure for result in run(started, *map(check, cells))] == [
        Failure.UNDEFINED,
        Failure.NOT_ATTEMPTED,
        Failure.SYNTAX,
        Failure.ERROR,
        Failure.ERROR,
        Failure.ERROR,
    ]


def test_a_test_can_read_its_own_notebook_and_the_next_finds_its_files(started):
    first = program("open('result.txt', 'w').write('9')", check("assert open('a.ipynb').read()"))
    second = program(check("assert open('result.txt').read() == '9'"))
    results = started.run([first, second], {"a.ipynb": b"{}"})
    assert [r.failure for own in results for r in own.values()] == [None] * 3


def test_outputs_of_a_marked_cell_include_figures_and_child_processes(started):
    source = "import os, matplotlib.pyplot as plt\nos.system('echo child')\nplt.plot([1, 2]);"
    [result] = run(started, Cell(source, shown=True))
    assert "child" in text(result.outputs)
    assert [len(o["data"]["image/png"]) > 1000 for o in result.outputs if "data" in o] == [True]


def test_time_out_keeps_what_the_cell_had_done_and_a_crash_repeats_no_write():
    with engine(seconds=0.3) as started:
        results = run(
            started,
            "import os\nopen('log', 'a').write('x')",
            "done = []\nwhile True: done[:] = [1]\nlate = 1",
            check("assert done == [1] and 'late' not in dir()"),
            check("os._exit(1)"),
            check("try:\n    while True: pass\nexcept BaseException: pass"),
            check("assert open('log').read() == 'x'"),
        )
    assert [r.limit for r in results] == [None, Limit.TIME, None, Limit.CRASH, Limit.TIME, None]
    assert [bool(r.failure) for r in results] == [False, True, False, True, True, False]
