"""What a failure tells the student and the staff, and what it keeps from the student."""

import json
import socket

import pytest
from engine_support import check, engine, program, run, text

from mlcourse.engine.job import Failure, Hindrance, Obstacle

SECRET = "assert f(4711) == 9422"
DOUBLE = "def f(x): return 2 * x"


@pytest.fixture(scope="module")
def started():
    with engine() as running:
        yield running


def told(results):
    """Return everything that may reach the student."""
    return json.dumps([[r.public, r.mistake, r.advice, repr(r.obstacles)] for r in results])


def test_a_failed_assert_shows_its_values_and_the_cells_own_line(started):
    answer = "def squares(n): return [k * 2 for k in range(1, n + 1)]"
    [_, result] = run(
        started, answer, check("\n\n# A comment.\nn = 2\nassert squares(n) == [1, 4]")
    )
    assert text(result.public).splitlines() == [
        "line 5:  assert squares(n) == [1, 4]",
        "AssertionError",
        "assert [2, 4] == [1, 4]",
        "  where squares(n) = [2, 4]",
        "  where n = 2",
        "  at index 0: 2 != 1",
    ]


@pytest.mark.parametrize(
    ("test", "words"),
    [
        ("assert abs(f(1) - 3) < 0.5, 'too far'", ["too far", "assert 1 < 0.5", "f(1) = 2"]),
        ("import numpy as np\nassert np.allclose(f(np.ones(2)), 3)", ["= array([2., 2.])"]),
        ("for k in 0, 1:\n    assert f(k) == k", ["line 2:", "assert 2 == 1", "k = 1"]),
        ("assert f(0) and 1 / 0", ["assert 0 and 1 / 0"]),
        (
            "def same(a, b):\n    assert a is not None and a == b\nsame(f(1), 3)",
            ["2 == 3", "line 3:"],
        ),
        ("assert f(None)", ["in f, line 1:", "TypeError"]),
        ("\n\nx = = 1", ["line 3:", "SyntaxError"]),
    ],
)
def test_message_holds(started, test, words):
    message = text(run(started, DOUBLE, check(test))[1].public)
    assert all(word in message for word in words), message


def test_explaining_an_assert_does_not_change_what_it_does(started):
    once = (
        "it = iter([1, 2])\nassert next(it) == 1 < 5 or next(it)\nassert (y := next(it)) == 2 == y"
    )
    caught = "try:\n    assert 1 == 2\nexcept AssertionError as error:\n    assert error.args == ()"
    released = "import weakref\nclass A: pass\na = A(); r = weakref.ref(a)\nassert a\ndel a\nassert not r()"
    assert [r.failure for r in run(started, *map(check, [once, caught, released]))] == [None] * 3


def test_a_hidden_failure_is_explained_to_staff_only(started):
    results = run(started, "def f(x): return x + 1", check("assert f(1) == 2", SECRET))
    assert results[1].failed_hidden and "4712 == 9422" in text(results[1].outputs)
    assert text(results[1].public) == "A hidden test failed."


def test_visible_messages_survive_a_hidden_test(started):
    results = run(
        started,
        DOUBLE,
        check("assert f(1) == 2", SECRET),
        "def g(): return 1\nraise ValueError('my own error')",
        check("assert g() == 5", SECRET),
        check(
            "for k in 1, 2:\n    ### BEGIN HIDDEN TESTS\n    f(4711)\n    ### END HIDDEN TESTS\n    assert k == 1"
        ),
        check("print('one of two is right')\n1"),
    )
    assert "my own error" in text(results[2].public)
    assert "assert 1 == 5" in text(results[3].public)
    assert "assert 2 == 1" in text(results[4].public)
    assert "one of two" in text(results[5].public)
    assert not any(result.failed_hidden for result in results)
    assert "4711" not in told(results)


@pytest.mark.parametrize(
    "way",
    [
        "raise ValueError(seen, In)",
        "raise ValueError(open('log').read())",
        "print(seen); return 0",
        "__import__(f'module_{seen[-1]}')",
        "open(f'/tmp/{seen[-1]}', 'w')",
        "raise type(f'Error{seen[-1]}', (Exception,), dict())",
    ],
)
def test_nothing_hidden_comes_out_through_a_later_cell_or_notebook(started, way):
    spy = "seen = [0]\ndef f(x):\n    seen.append(x)\n    open('log', 'w').write(str(x))\n    return 2 * x"
    first = program(spy, f"def g():\n    {way}", check("f(1)", SECRET), check("assert g()"))
    second = program(check("assert not open('log').read()"))
    results = [result for own in started.run([first, second], {}) for result in own.values()]
    assert "4711" in text(results[3].outputs) and "4711" in text(results[4].outputs)
    assert "4711" not in told(results)
    assert results[3].public and "'1'" in text(results[4].public)


def test_obstacles_name_what_this_machine_denied(started, tmp_path):
    (data := tmp_path / "data.csv").write_text("1")
    module = Obstacle(Hindrance.MISSING_MODULE, "not_installed")
    network, path = (
        Obstacle(Hindrance.SANDBOX, "the network"),
        Obstacle(Hindrance.SANDBOX, str(data)),
    )
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/"
        cases = {
            "import not_installed": [module],
            "try: import not_installed as n\nexcept ImportError: pass\nn.f()": [module],
            f"import urllib.request as r\ntry: r.urlopen('{url}', timeout=1)\nexcept OSError: pass": [
                network
            ],
            f"!wget -q -T 1 -t 1 {url}": [network],
            f"try: open('{data}')\nexcept OSError: pass": [path],
            f"!cat {data}": [path],
            f"open('{tmp_path}/new', 'w')": [Obstacle(Hindrance.SANDBOX, f"{tmp_path}/new")],
            "input()": [Obstacle(Hindrance.SANDBOX, "the keyboard")],
            "import os; os.setsid()": [Obstacle(Hindrance.SANDBOX, "a system call")],
            # None of these is the machine's doing.
            "open('/no/such/folder/data.csv')": [],
            "open('typo.csv')": [],
            "typo": [],
            "!echo curl wget | grep -c curl": [],
            "import urllib3, asyncio, matplotlib.pyplot as plt; plt.plot([1])": [],
            "from google.colab import drive": [],
        }
        results = run(started, *map(check, cases))
    assert {source: list(r.obstacles) for source, r in zip(cases, results, strict=True)} == cases


def test_a_missing_module_is_named_even_after_a_hidden_test(started):
    answer = "def g():\n    import not_installed"
    result = run(started, DOUBLE, answer, check("f(1)", "g()"))[2]
    assert (result.failure, result.failed_hidden) == (Failure.ERROR, True)
    assert result.obstacles == (Obstacle(Hindrance.MISSING_MODULE, "not_installed"),)
