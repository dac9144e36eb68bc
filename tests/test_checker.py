"""What a student reads, for mistakes that no catalogue lists."""

import json
import runpy
import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from support import ROOT

from mlcourse.checker.checks import Checks
from mlcourse.checker.plain import decode, encode
from mlcourse.checker.report import CheckerFault, CheckFailed, NotAttempted

REFERENCE = runpy.run_path(str(ROOT / "solutions/hw02.py"))


@pytest.fixture
def checks(monkeypatch):
    monkeypatch.setattr(sys, "path", [str(ROOT / "release/hw02"), *sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    return Checks(ROOT / "release/hw02/hw02_checks.json")


@pytest.fixture
def uncatalogued(checks):
    for task in checks.tasks.values():
        for prop in task.properties:
            for case in prop.cases:
                case.mistakes.clear()
    return checks


def failure(checks, name, answer, ours=False, **others):
    variables = {"checks": checks, "np": np, "right": REFERENCE[name], **others}
    exec(f"{name} = {answer}", variables)
    with pytest.raises(CheckFailed) as raised:
        exec(f"checks.check({name!r})", variables)
    assert isinstance(raised.value, CheckerFault) == ours
    return raised.value


@pytest.mark.parametrize(
    ("name", "answer", "cause"),
    [
        ("Gaussian_pdf", "lambda *a: 3.7 * right(*a)", "constant factor"),
        ("Gaussian_pdf", "lambda *a: np.log(right(*a))", "logarithm"),
        ("Gaussian_pdf", "lambda *a: np.array([right(*a)])", "array for a number"),
        ("Gaussian_pdf", "lambda *a: round(right(*a), 3)", "rounded"),
        ("Gaussian_pdf", "lambda *a: np.nan", "not finite"),
        ("Gaussian_pdf", "lambda *a: print(right(*a))", "returns nothing"),
        ("Gaussian_pdf", "lambda x, mu, C: right(x, mu, np.eye(len(x)))", "argument ignored"),
        ("E_step", "lambda *a: right(*a).T", "transposed"),
        ("E_step", "lambda *a: right(*a) / right(*a).sum(1, keepdims=True)", "wrong axis"),
        ("M_step", "lambda *a: right(*a)[:2]", "wrong number of results"),
        ("empirical_cdf", "lambda *a: right(*a)[::-1]", "results swapped"),
        ("empirical_cdf", "lambda *a: [v[1:] for v in right(*a)]", "off by one"),
        ("empirical_cdf", "lambda x, *a: x.sort() or right(x, *a)", "changes an argument"),
        ("count_runs", "lambda xs: {k + 1: n for k, n in right(xs).items()}", "off by one"),
        ("count_runs", "lambda xs: {99: 0} | right(xs)", "keys with no count"),
        ("sample_disk", "lambda *a: right(*a) ** 2", "squared"),
    ],
)
def test_general_patterns_name_the_cause(uncatalogued, name, answer, cause):
    assert failure(uncatalogued, name, answer).cause == cause


def test_a_known_mistake_is_named_with_the_evidence(checks):
    error = failure(checks, "E_step", "lambda X, w, mu, C: right(X, np.ones(len(w)), mu, C)")
    assert error.cause == "weights ignored"
    assert error.advice == checks.tasks["E_step"].advice["weights ignored"]
    for label in ("Checking", "Input", "Expected", "Got", "Advice"):
        assert f"\n  {label} " in str(error)


def test_a_known_mistake_in_one_result_is_named_whatever_the_other_holds(checks):
    textbook = "lambda x, *_: (np.sort(x), np.arange(1, len(x) + 1) / len(x))"
    assert failure(checks, "empirical_cdf", textbook).cause == "no limits"


def test_an_object_that_equals_everything_fails(checks):
    agreeable = type("Yes", (float,), {"__eq__": lambda *_: True, "__sub__": lambda *_: 0.0})
    for name in ("Gaussian_pdf", "count_runs"):
        assert "not right yet" in str(failure(checks, name, "lambda *a: yes()", yes=agreeable))


def test_an_exception_shows_the_students_own_line_alone(checks, tmp_path):
    (file := tmp_path / "cell.py").write_text(
        "def count_runs(xs):\n    return np.ones(2) @ np.ones(3)"
    )
    variables = {"checks": checks, "np": np}
    exec(compile(file.read_text(), file, "exec"), variables)
    with pytest.raises(CheckFailed) as raised:
        exec("checks.check('count_runs')", variables)
    text = "\n".join(raised.value._render_traceback_())
    assert "in count_runs, line 2:  return np.ones(2) @ np.ones(3)" in text
    assert "trial.py" not in text


def test_an_untouched_answer_is_not_attempted(checks):
    def stub(*arguments):
        raise NotImplementedError

    error = failure(checks, "M_step", "stub", stub=stub)
    assert isinstance(error, NotAttempted) and 'hint("M_step", 1)' in str(error)


def test_a_broken_helper_is_pointed_to(checks):
    error = failure(
        checks, "run_prob", "lambda *a, **k: count_runs([1]) or 0.5", count_runs=lambda xs: {}
    )
    assert error.cause == "builds on count_runs"


@pytest.mark.parametrize(
    ("name", "answer", "pictures"),
    [
        ("sample_disk", "lambda r1, r2, n, gen: gen.uniform(r1, r2, n)", 1),
        ("empirical_cdf", "lambda *a: [v[1:] for v in right(*a)]", 1),
        ("Gaussian_pdf", "lambda x, mu, C: right(x, mu, 2 * C)", 1),
        ("E_step", "lambda X, w, mu, C: right(X, np.ones(len(w)), mu, C)", 1),
        ("Gaussian_pdf", "lambda *a: 1.001 * right(*a)", 0),  # The curves would coincide.
        ("Gaussian_pdf", "lambda *a: 1.7e308", 0),
        ("Gaussian_pdf", "lambda *a: None", 0),
        ("E_step", "lambda *a: right(*a).T", 0),
    ],
)
def test_a_notebook_shows_a_picture_where_it_tells(checks, name, answer, pictures):
    InteractiveShell.instance()
    try:
        with capture_output() as captured:
            failure(checks, name, answer)
    finally:
        InteractiveShell.clear_instance()
    assert sum("image/png" in output.data for output in captured.outputs) == pictures


def test_progress_and_hints(checks, capsys):
    variables = {"checks": checks, "E_step": REFERENCE["E_step"], "M_step": lambda X, p: 0}
    exec(
        "np = len = print = 0; checks.progress(); checks.hint('E_step', 3); checks.hint('E_step', 4)",
        variables,
    )
    text = capsys.readouterr().out
    for words in ("✓ E_step", "✗ M_step", "· count_runs", "1 of 10", "Hint 3 of 3", "from 1 to 3"):
        assert words in text


def test_a_fault_of_ours_is_reported_as_ours(checks):
    checks.tasks["count_runs"] = replace(checks.tasks["count_runs"], setup="import gone_missing")
    assert "not your answer" in str(failure(checks, "count_runs", "right", ours=True))


numbers = st.integers(-9, 9) | st.floats(allow_nan=False) | st.booleans()
containers = st.recursive(
    numbers | st.text(max_size=3) | st.none(),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.integers(), inner),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None)
@given(containers | st.lists(st.integers(0, 3)).map(Counter))
def test_plain_data_survives_the_trip_out_of_the_sandbox(value):
    back = decode(json.loads(json.dumps(encode(value))))
    assert back == value and type(back) is type(value)


@settings(derandomize=True, deadline=None)
@given(
    arrays(st.sampled_from([bool, int, np.float32, float]), array_shapes(min_dims=0, min_side=0))
)
def test_arrays_survive_the_trip_out_of_the_sandbox(array):
    back = decode(json.loads(json.dumps(encode(array))))
    assert back.shape == array.shape and np.array_equal(back, array, equal_nan=True)
