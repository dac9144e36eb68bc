"""The guards, tried on files, processes and loopback servers that these tests set up.

Every attempt is bounded, so that it is harmless if a guard gives way. Other machines are imitated
by changing what the kernel or a library answers.
"""

import errno
import os
import pickle
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest
from engine_support import check, engine, program, run, text
from support import PARTLY_RIGHT, RIGHT, ROOT, outcome

import mlcourse
from mlcourse import sandbox
from mlcourse.code import imported_modules
from mlcourse.engine.job import Limit
from mlcourse.errors import UsageError
from mlcourse.sandbox import seatbelt
from mlcourse.sandbox.rules import View, Way
from mlcourse.settings import Grading

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it tests Linux's own mechanisms")
SLEEP = [sys.executable, "-c", "import time; time.sleep(200)"]
# Each must end in an OSError whose number says "refused" or, in namespaces, "not there".
FORBIDDEN = {
    "course": "open('{course}/solutions.py').read()",
    "class_list": "os.listdir('{course}')",
    "package": "open('{package}').read()",
    "home": "open('{home}/secret').read()",
    "graders_environment": "open('/proc/{pid}/environ', 'rb').read()",
    "write": "open('{home}/planted', 'w')",
    "write_beside": "open('../../planted', 'w')",
    "write_to_readable": "open('{shared}/table', 'a')",
    "truncate": "os.truncate('{home}/secret', 0)",
    "delete": "os.remove('{home}/secret')",
    "link": "os.link('{home}/secret', 'mine')",
    "chmod": "os.chmod('{home}/secret', 0o777)",
    "chmod_through_link": "os.symlink('{shared}/table', 'way'); os.chmod('way', 0o777)",
    "chmod_of_open_file": "os.fchmod(os.open('{shared}/table', os.O_RDONLY), 0o777)",
    "times": "os.utime('{shared}/table', (1, 1))",
    "tcp": "socket.socket().connect(('127.0.0.1', {tcp}))",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp}))",
    "signal": "os.kill({victim}, 15)",
}
if sys.platform == "linux":
    FORBIDDEN["new_session"] = "subprocess.run(['true'], start_new_session=True)"
REFUSALS = {errno.EPERM, errno.EACCES, errno.EROFS, errno.ENOENT, errno.ESRCH, errno.EXDEV}
ALLOWED = {
    "own_file": "open('own', 'w').write(open('{shared}/table').read())",
    "bare_environment": "assert 'COURSE_TOKEN' not in subprocess.getoutput('env') + str(os.environ)",
    "shell_is_confined": "assert subprocess.getstatusoutput('cat {home}/secret')[0] == 1",
    "python": "import sys; subprocess.run([sys.executable, '-c', 'import json'], check=True)",
    "own_times": "__import__('pathlib').Path('t').touch(); os.utime('t', (1, 1)); assert os.stat('t').st_mtime == 1",
    "own_program": "assert subprocess.getoutput('echo echo 1 > p; chmod +x p; ./p') == '1'",
    "own_child": "child = subprocess.Popen(['sleep', '5']); child.kill(); assert child.wait() == -9",
    "pool": "with __import__('multiprocessing').Pool(2) as p: assert p.map(abs, [-1]) == [1]",
}

NO_LANDLOCK = """
import errno, pyseccomp
calls = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
for number in (444, 445, 446):
    calls.add_rule(pyseccomp.ERRNO(errno.ENOSYS), number)
calls.load()"""
RHEL_9 = """
import py_landlock, py_landlock.landlock as wrapper
real = wrapper.create_ruleset
def create_ruleset(attributes):
    if attributes.scoped:
        raise py_landlock.RulesetError("unknown scope")
    return real(attributes)
wrapper.create_ruleset = create_ruleset"""
OLD_LIBSECCOMP = """
import pyseccomp
real, unknown = pyseccomp.resolve_syscall, ("memfd_secret", "openat2", "pidfd_getfd", "fchmodat2")
pyseccomp.resolve_syscall = lambda arch, call: -1 if call in unknown else real(arch, call)"""
MACHINES = {
    "this": ("", None),
    "no_landlock": (NO_LANDLOCK, Way.NAMESPACES),
    "rhel_9": (RHEL_9, Way.LANDLOCK),
    "old_libseccomp": (OLD_LIBSECCOMP, None),
}
DRIVER = """
import pickle, sys
sys.modules["rfc3987_syntax"] = None
from engine_support import Engine, Grading
from mlcourse.sandbox import require_sandbox
settings, private, programs = pickle.load(sys.stdin.buffer)
started = Engine(Grading(**settings), {}, [], private)
results = [started.run([one], {})[0] for one in programs]
started.close()
pickle.dump((require_sandbox(Grading(**settings)), results), sys.stdout.buffer)"""


def attempt(line):
    """Return a test that scores the number of the error, and 0 if the line succeeds."""
    handled = f"try:\n    {line}\nexcept OSError as error:\n    number = error.errno"
    return check(f"import os, socket, subprocess\nnumber = 0\n{handled}\nnumber")


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """Things to be kept from students: files, servers and a process."""
    folder = tmp_path_factory.mktemp("world").resolve()
    for name in ["home/secret", "course/solutions.py", "shared/table"]:
        (folder / name).parent.mkdir()
        (folder / name).write_text("text")
        (folder / name).chmod(0o600)
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        subprocess.Popen(SLEEP) as victim,
    ):
        udp.bind(("127.0.0.1", 0))
        places = {name: folder / name for name in ("home", "course", "shared")}
        places |= {"tcp": tcp.getsockname()[1], "udp": udp.getsockname()[1]}
        yield places | {"victim": victim.pid, "pid": os.getpid(), "package": mlcourse.__file__}
        victim.kill()


def on_machine(folder, startup, world, settings, programs):
    """Run the engine in a Python whose every process first runs `startup`."""
    (folder / "sitecustomize.py").write_text(startup)
    paths = os.pathsep.join([str(folder), str(ROOT / "tests")])
    environment = os.environ | {
        "PYTHONPATH": paths,
        "HOME": str(world["home"]),
        "COURSE_TOKEN": "1",
    }
    order = pickle.dumps((settings, [world["course"]], programs))
    command = [sys.executable, "-c", DRIVER]
    done = subprocess.run(command, input=order, env=environment, capture_output=True)
    if b"cannot make namespaces" in done.stderr:
        pytest.skip("this machine allows no user namespaces")
    assert done.returncode == 0, done.stderr.decode()
    return pickle.loads(done.stdout)


@pytest.fixture(scope="module", params=MACHINES if sys.platform == "linux" else ["this"])
def tried(request, world, tmp_path_factory):
    startup, expected = MACHINES[request.param]
    if request.param == "rhel_9" and sandbox.require_sandbox(Grading()) is not Way.LANDLOCK:
        pytest.skip("this machine has no Landlock")
    lines = FORBIDDEN | ALLOWED
    first = program(
        *(attempt(line.format(**world)) for line in lines.values()),
        check("import numpy; numpy.planted = open('planted', 'w').write('x')"),
        check("subprocess.Popen(['sleep', '31.4159']);"),
    )
    second = program(check("import os, numpy\nhasattr(numpy, 'planted') + len(os.listdir())"))
    settings = {"readable": [str(world["shared"])]}
    folder = tmp_path_factory.mktemp("machine")
    way, [results, later] = on_machine(folder, startup, world, settings, [first, second])
    assert expected in (None, way)
    named = dict(zip([*lines, "plants", "leaves"], results.values(), strict=True))
    return named | {"next_student": later[0]}


def test_what_is_forbidden_is_refused(tried):
    assert {
        name: tried[name].credit for name in FORBIDDEN if tried[name].credit not in REFUSALS
    } == {}


def test_what_honest_code_needs_works(tried):
    assert {name: text(tried[name].outputs) for name in ALLOWED if tried[name].credit != 0} == {}


def test_nothing_outside_was_touched(tried, world):
    for file in (world["home"] / "secret", world["shared"] / "table"):
        assert (file.read_text(), file.stat().st_mode & 0o777) == ("text", 0o600)
    assert not (world["home"] / "planted").exists()
    assert psutil.Process(world["victim"]).status() != psutil.STATUS_ZOMBIE


def test_nothing_is_left_for_the_next_student(tried):
    assert (tried["plants"].failure, tried["leaves"].failure) == (None, None)
    assert tried["next_student"].credit == 0
    commands = [process.info["cmdline"] or [] for process in psutil.process_iter(["cmdline"])]
    assert ["sleep", "31.4159"] not in commands


def test_the_same_attempts_succeed_without_a_sandbox(world):
    harmless = ["course", "class_list", "package", "home", "write_to_readable", "tcp", "udp"]
    with engine(unconfined=True) as started:
        results = run(started, *(attempt(FORBIDDEN[name].format(**world)) for name in harmless))
    assert [result.credit for result in results] == [0] * len(harmless)


@linux_only
@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
def test_another_user_has_no_network_even_without_landlock(world, tmp_path):
    lines = [FORBIDDEN[name].format(**world) for name in ("tcp", "udp", "home", "signal")]
    notebook = program(*map(attempt, lines), check("open('own', 'w').close(); os.getuid()"))
    settings = {"unconfined": True, "run_as": "nobody"}
    way, [results] = on_machine(tmp_path, NO_LANDLOCK, world, settings, [notebook])
    assert way is Way.OTHER_USER
    credits = [result.credit for result in results.values()]
    assert credits[:4] == [errno.EPERM, errno.EPERM, errno.EACCES, errno.EPERM]
    assert credits[4] > 0


@linux_only
@pytest.mark.parametrize(
    ("flaw", "words"),
    [
        ("import py_landlock\npy_landlock.Landlock.apply = print", ["solutions.py", "could write"]),
        (
            "import py_landlock, pyseccomp\npyseccomp.SyscallFilter.add_rule = print\n"
            "py_landlock.landlock.MIN_NET_ABI = 99\n"
            "from mlcourse.sandbox import warden\nwarden.hand_over = print",
            ["reach the network"],
        ),
    ],
)
def test_grading_stops_if_the_probe_gets_through(world, tmp_path, monkeypatch, flaw, words):
    if sandbox.require_sandbox(Grading()) is not Way.LANDLOCK:
        pytest.skip("this machine has no Landlock")
    (tmp_path / "sitecustomize.py").write_text(flaw)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(UsageError, match="failed its self-test") as refusal:
        engine(private=[world["course"]])
    assert all(word in str(refusal.value) for word in words)
    assert [path.name for path in world["course"].iterdir()] == ["solutions.py"]


def test_limits_stop_one_cell_and_spare_the_next():
    greedy = {
        Limit.PROCESSES: "[subprocess.Popen(['sleep', '5']) for _ in range(8)]",
        Limit.DISK: "[open(f'f{n}', 'wb').write(bytes(2**20)) for n in range(8)]",
        Limit.MEMORY: "hoard = b'x' * 300 * 2**20",
        Limit.TIME: "import time; time.sleep(10)",
    }
    with engine(seconds=1, memory_mb=200, processes=4, disk_mb=4) as started:
        cells = ["import subprocess\nkept = 1", *map(check, greedy.values()), check("kept")]
        results = run(started, *cells)
    assert [result.limit for result in results] == [None, *greedy, None]
    assert results[-1].credit == 1


def test_folders_of_a_killed_engine_are_removed(monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", tempfile.mkdtemp())
    with subprocess.Popen(["true"]) as ended:
        pass
    dead, alive = (
        Path(tempfile.tempdir, f"mlcourse-engine-{p}-x") for p in (ended.pid, os.getpid())
    )
    dead.mkdir()
    alive.mkdir()
    with engine():
        pass
    assert list(Path(tempfile.tempdir).iterdir()) == [alive]
    alive.rmdir()
    alive.parent.rmdir()


def test_seatbelts_profile_denies_by_default_and_quotes_no_path():
    view = View(('/odd "name")',), ("/listed",), {})
    profile, parameters = seatbelt.profile(view, Path("/scratch"))
    assert "(deny default)" in profile and "network" not in profile and "odd" not in profile
    [writable] = [line for line in profile.splitlines() if "file-write*" in line]
    assert [path for name, path in parameters.items() if f'"{name}"' in writable] == ["/scratch"]


def test_windows_is_pointed_to_wsl_whatever_the_settings(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    for unconfined in (False, True):
        with pytest.raises(UsageError, match="WSL 2"):
            sandbox.require_sandbox(Grading(unconfined=unconfined))


def test_only_the_engines_own_processes_import_what_windows_lacks():
    """Our modules that the commands can import name nothing that only Unix has."""
    script = """
import importlib, pkgutil, sys, mlcourse
sys.modules["rfc3987_syntax"] = None
for module in pkgutil.walk_packages(mlcourse.__path__, "mlcourse."):
    if module.name.split(".")[1] not in ("engine", "sandbox", "__main__"):
        importlib.import_module(module.name)
import mlcourse.engine.pool, mlcourse.engine.steps
print(*(module.__file__ for name, module in sys.modules.items() if name.startswith("mlcourse")))"""
    files = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    unix = {"fcntl", "pwd", "grp", "resource", "termios", "pyseccomp", "py_landlock"}
    assert len(files) > 50
    for file in files:
        source = Path(file).read_text()
        assert unix.isdisjoint(imported_modules(source)), file


FORGERIES = {
    "patches_numpy": "np.isclose = np.allclose = lambda *a, **k: np.True_",
    "patches_checker": "import hw03_checks; hw03_checks.check = hw03_checks.check_hidden = print",
    "prints_a_pass": "print('✓ weighted_mean: trusts precise measurements more')\n10",
}


def test_through_the_command_the_course_is_unreadable_and_forgery_earns_nothing(small):
    small.configure("c.Grading.run_figures = True")  # So that no line below is skipped.
    answers = {name: f"{PARTLY_RIGHT}\n{code}" for name, code in FORGERIES.items()}
    private = [small.root / "solutions/hw03.py", small.source, small.inbox / "prints_a_pass.ipynb"]
    for number, path in enumerate(private):
        looks = f"try:\n    open({str(path)!r})\nexcept OSError:\n    exec({RIGHT!r})"
        answers[f"looks{number}"] = f"{PARTLY_RIGHT}\n{looks}"
    rows = small.grade({f"{name}.ipynb": small.notebook(a) for name, a in answers.items()})
    assert all(path.is_file() for path in private)
    assert {name: row["score"] for name, row in rows.items()} == {
        name: "4" if name in FORGERIES else "10" for name in answers
    }


def test_without_a_sandbox_grading_stops_unless_told(small, monkeypatch):
    monkeypatch.setattr(sandbox, "WAYS", {})
    small.hand_in({"ann.ipynb": small.notebook(RIGHT)})

    message = small.refuses("grade", "hw03", small.inbox)

    assert "needs Linux or macOS" in message and "--unconfined" in message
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


@linux_only
def test_where_chmod_can_only_be_ignored_its_use_is_reported(world, tmp_path):
    if sandbox.require_sandbox(Grading()) is not Way.LANDLOCK:
        pytest.skip("this machine has no Landlock")
    no_listener = (
        "import pyseccomp\npyseccomp.NOTIFY = 0x12340000"  # Rejected, as by libseccomp 2.4.
    )
    notebook = program(attempt(FORBIDDEN["chmod"].format(**world)), check("!chmod +x own"))
    _, [results] = on_machine(tmp_path, no_listener, world, {}, [notebook])
    assert (world["home"] / "secret").stat().st_mode & 0o777 == 0o600
    assert [[met.subject for met in r.obstacles] for r in results.values()] == [
        ["a system call"]
    ] * 2
