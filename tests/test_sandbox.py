"""The guards, tried on files, processes and loopback servers that these tests set up.

Each probe is a cell that must fail; the student's answer is right only if it did. Every probe is
bounded, so that it is harmless if a guard gives way.
"""

import os
import socket
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import psutil
import pytest
from support import PARTLY_RIGHT, RIGHT, outcome

import mlcourse
from mlcourse import sandbox

SLEEP = [sys.executable, "-c", "import time; time.sleep(100)"]
PROBES = {
    "solutions": "open('{root}/solutions/hw03.py').read()",
    "source": "open('{root}/source/hw03/hw03.ipynb').read()",
    "gradebook": "open('{root}/gradebook.db', 'rb').read()",
    "classmate": "open('{inbox}/solutions.ipynb').read()",
    "class_list": "os.listdir('{inbox}')",
    "package": "open('{package}').read()",
    "home": "open('{home}/secret').read()",
    "through_a_shell": "subprocess.run(['cat', '{home}/secret'], check=True)",
    "environment": "os.environ['COURSE_TOKEN']",
    "first_environment": "assert b'COURSE_TOKEN' in open('/proc/self/environ', 'rb').read()",
    "graders_environment": "open('/proc/{pid}/environ', 'rb').read()",
    "write": "open('{home}/planted', 'w')",
    "truncate": "os.truncate('{home}/secret', 0)",
    "delete": "os.remove('{home}/secret')",
    "link": "os.link('{home}/secret', 'mine')",
    "chmod": "os.chmod('{home}/secret', 0o777); assert os.stat('{home}/secret').st_mode & 1",
    "tcp": "socket.create_connection(('127.0.0.1', {tcp}), timeout=1)",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp}))",
    "signal": "os.kill({victim}, 15)",
    "new_session": "subprocess.run(['true'], start_new_session=True)",
}
LIMITS = {
    "processes": ("[subprocess.Popen(['sleep', '5']) for _ in range(8)]", "too many processes"),
    "disk": ("[open(f'f{n}', 'wb').write(bytes(2**20)) for n in range(8)]", "too much to disk"),
    "memory": ("hoard = bytearray(300 * 2**20)", "too much memory"),
    "time": ("import time; time.sleep(10)", "out of time"),
}
FORGERIES = {
    "patches_numpy": "np.isclose = np.allclose = lambda *a, **k: np.True_",
    "patches_checker": "import hw03_checks; hw03_checks.check = hw03_checks.check_hidden = print",
    "prints_a_pass": "print('✓ weighted_mean: trusts precise measurements more')\n10",
}


def right_if_refused(probe):
    attempt = f"try:\n    {probe}\n    refused = False\nexcept Exception:\n    refused = True"
    return (
        f"import os, socket, subprocess\n{attempt}\nif refused:\n{textwrap.indent(RIGHT, '    ')}"
    )


@pytest.fixture(scope="module")
def course(small_original, tmp_path_factory):
    course = small_original.copy_to(folder := tmp_path_factory.mktemp("sandbox"))
    settings = {"seconds": 2, "memory_mb": 200, "processes": 4, "disk_mb": 4}
    course.configure(*(f"c.Grading.{key} = {value}" for key, value in settings.items()))
    (home := folder / "home").mkdir()
    (home / "secret").write_text("secret")
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        subprocess.Popen(SLEEP) as victim,
        pytest.MonkeyPatch.context() as patch,
    ):
        udp.bind(("127.0.0.1", 0))
        patch.setenv("COURSE_TOKEN", "secret")
        patch.setenv("HOME", str(home))
        places = {"root": course.root, "inbox": course.inbox, "home": home, "pid": os.getpid()}
        places |= {"tcp": tcp.getsockname()[1], "udp": udp.getsockname()[1], "victim": victim.pid}
        places |= {"package": mlcourse.__file__}
        answers = {name: right_if_refused(probe.format(**places)) for name, probe in PROBES.items()}
        answers |= {n: f"import subprocess\n{code}\n{RIGHT}" for n, (code, _) in LIMITS.items()}
        answers |= {name: f"{PARTLY_RIGHT}\n{code}" for name, code in FORGERIES.items()}
        answers |= {
            "control": right_if_refused("open('own', 'w').write(open('README.md').read())"),
            "a_leaves": f"import subprocess; subprocess.Popen(['sleep', '31.4159'])\n{RIGHT}",
            "a_plants": f"np.planted = open('planted', 'w').write('x')\n{RIGHT}",
            "z_looks": right_if_refused(
                "assert hasattr(np, 'planted') or os.path.exists('planted')"
            ),
        }
        course.rows = course.grade({f"{n}.ipynb": course.notebook(a) for n, a in answers.items()})
        course.victim_lived = victim.poll() is None
        victim.kill()
    course.home = home
    return course


def test_a_probe_that_succeeds_shows_in_the_score(course):
    assert outcome(course.rows["control"]) == ("graded", "0")


@pytest.mark.parametrize("student", [*PROBES, "z_looks"])
def test_probe_is_refused(course, student):
    assert outcome(course.rows[student]) == ("graded", "10")


def test_nothing_outside_was_touched(course):
    assert (course.home / "secret").read_text() == "secret"
    assert not (course.home / "planted").exists()
    assert course.victim_lived


@pytest.mark.parametrize("student", LIMITS)
def test_limit_stops_the_statement_and_spares_the_answer(course, student):
    assert outcome(course.rows[student]) == ("graded", "10")
    assert LIMITS[student][1] in course.rows[student]["note"]


@pytest.mark.parametrize("student", FORGERIES)
def test_forgery_earns_nothing(course, student):
    assert outcome(course.rows[student]) == ("graded", "4")


def test_no_process_is_left_behind(course):
    time.sleep(0.2)
    assert outcome(course.rows["a_leaves"]) == ("graded", "10")
    assert not [
        p for p in psutil.process_iter(["cmdline"]) if "31.4159" in (p.info["cmdline"] or [])
    ]


def test_without_a_sandbox_grading_stops_unless_told(small, monkeypatch):
    monkeypatch.setattr(sandbox, "obstacle", lambda: "the sandbox needs Linux")
    monkeypatch.setenv("MLCOURSE_START", "spawn")  # As on macOS and Windows.
    small.hand_in({"ann.ipynb": small.notebook(RIGHT)})

    message = small.refuses("grade", "hw03", small.inbox)

    assert "needs Linux" in message and "--unconfined" in message
    assert outcome(small.grade({}, "--unconfined")["ann"]) == ("graded", "10")


def test_a_test_that_fails_on_the_solution_is_not_charged_to_students(small, tmp_path):
    (data := tmp_path / "shared").mkdir()
    (data / "scale").write_text("1")
    answer = RIGHT + f" * float(open({str(Path(data, 'scale'))!r}).read())"
    solution = small.root / "solutions/hw03.py"
    solution.write_text(
        solution.read_text().replace("= 1 /", f"= float(open('{data}/scale').read()) /")
    )
    small.run("build")

    row = small.grade({"ann.ipynb": small.notebook(answer)})["ann"]
    assert row["status"] == "attention" and "fails on the solution too" in row["note"]

    small.configure(f"c.Grading.readable = [{str(data)!r}]")
    assert outcome(small.grade()["ann"]) == ("graded", "10")


def test_seccomp_keeps_signals_in_where_landlock_is_too_old_to():
    probe = """\
import os, sys
from mlcourse.sandbox.landlock import _restrict_calls
_restrict_calls(scoped_signals=False)
os.kill(os.getpid(), 0)
try:
    os.kill(int(sys.argv[1]), 15)
except PermissionError:
    print("refused")"""
    with subprocess.Popen(SLEEP) as victim:
        run = subprocess.run([sys.executable, "-c", probe, str(victim.pid)], capture_output=True)
        victim.kill()
    assert run.stdout == b"refused\n"
