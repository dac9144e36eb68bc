"""Notebooks that use our checker, whose tests run outside the sandbox."""

from dataclasses import replace

import nbformat
import pytest
from engine_support import Cell, check, engine, program, text
from support import PARTLY_RIGHT, RIGHT

from mlcourse.engine.job import Failure, Limit, Method
from mlcourse.files import read_tree


@pytest.fixture(scope="module")
def started(small_original):
    with engine(read_tree(small_original.root / "release/hw03"), seconds=0.5) as running:
        yield running


@pytest.fixture(scope="module")
def checks(small_original):
    """The tests of the assignment that `mlcourse new` writes, as released."""
    cells = nbformat.read(small_original.root / "release/hw03/hw03.ipynb", 4).cells
    return [check(one.source) for one in cells if 'check("weighted_mean"' in one.source]


def run(started, *cells, answers=("weighted_mean",)):
    notebook = replace(
        program("import numpy as np", *cells), method=Method.CHECKER, answers=answers
    )
    return list(started.run([notebook], {})[0].values())[1:]


def test_an_answer_may_use_a_variable_of_a_figure_cell_and_the_rest_is_skipped(started, checks):
    figure = Cell("gen = np.random.RandomState(1)\nprint('a long demonstration')", tags=("figure",))
    results = run(started, figure, RIGHT + " + 0 * gen.uniform()", *checks)
    assert [result.failure for result in results] == [None] * (2 + len(checks))
    assert results[0].outputs == []


@pytest.mark.parametrize("wrapper", ["functools.partial", "functools.wraps(len)", "Wrapper"])
def test_a_wrapped_answer_may_need_a_later_import(started, checks, wrapper):
    own = "class Wrapper:\n    def __init__(s, f): s.f = f\n    def __call__(s, *a): return s.f(*a)"
    answer = f"import functools\n{own}\n@{wrapper}\n" + RIGHT.replace("np.sum", "math.fsum")
    results = run(started, answer, *checks, "import math")
    assert [text(result.outputs) for result in results if result.failure] == []


def test_a_statement_that_came_too_early_gets_another_turn(started, checks):
    later = RIGHT.replace("weighted_mean", "helper")
    results = run(started, "weighted_mean = helper", *checks, later)
    assert [result.failure for result in results] == [Failure.UNDEFINED] + [None] * (
        len(checks) + 1
    )


def test_a_limit_costs_one_statement_and_a_syntax_error_keeps_its_line(started, checks):
    hangs = f"scale = 1\nwhile scale: scale += 0\n{RIGHT} * scale"
    results = run(started, hangs, "unused = 1\n\nx = = 1", *checks)
    assert results[0].limit is Limit.TIME
    assert results[1].failure is Failure.SYNTAX and "line 3" in text(results[1].public)
    assert not any(result.failure for result in results[2:])


def test_an_answer_that_is_data_is_tested_as_it_stood(started):
    cells = ["counts = []", "counts.append(1)", check("assert counts == [1]"), "counts.append(2)"]
    assert not any(result.failure for result in run(started, *cells, answers=("counts",)))


def test_the_checkers_advice_survives_a_hidden_test_in_the_sandbox(started, checks):
    live = check("assert callable(weighted_mean)", "secret = 4711", tags=("live",))
    plain = run(started, PARTLY_RIGHT, *checks)[1:]
    after = run(started, PARTLY_RIGHT, live, *checks)[2:]
    assert any(result.advice and result.mistake for result in plain)
    told = [[(text(r.public), r.advice) for r in own if r.failure] for own in (plain, after)]
    assert told[0] == told[1]


def test_earlier_draws_from_the_global_generator_do_not_reach_a_test(started):
    first_draw = check("import numpy as np\nassert draw() == np.random.RandomState(0).rand()")
    cells = ["def draw(): return np.random.rand()", "print(draw())", first_draw, first_draw]
    results = run(started, *cells, answers=("draw",))
    assert [(result.outputs, result.failure) for result in results] == [([], None)] * 4


@pytest.mark.parametrize(
    ("litter", "limit"),
    [
        ("[subprocess.Popen(['sleep', '9']) for _ in range(count)]", Limit.PROCESSES),
        ("[Path(uuid.uuid4().hex).write_bytes(bytes(2**20)) for _ in range(count)]", Limit.DISK),
    ],
)
def test_what_one_answer_leaves_behind_is_not_charged_to_the_next(litter, limit):
    cells = [
        "import subprocess, time, uuid\nfrom pathlib import Path",
        f"def first(count=3): {litter}; time.sleep(0.3)",
        "def second(): first()",
        "def greedy(): first(9); time.sleep(5)",
        *map(check, ["first()", "second()", "greedy()", "second()"]),
    ]
    with engine(processes=5, disk_mb=5) as limited:
        results = run(limited, *cells, answers=("first", "second", "greedy"))[-4:]
    assert [result.limit for result in results] == [None, None, limit, None]
    assert [bool(result.failure) for result in results] == [False, False, True, False]
