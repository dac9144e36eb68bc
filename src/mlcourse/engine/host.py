"""Import each library once, then fork a judge, a kernel or a probe for each connection.

Every student's process is a copy of this one. So it starts with a bare environment, and never
reads a test or a submission. It ends, with all its descendants, when its standard input closes.
"""

import gc
import importlib
import os
import pickle
import select
import shutil
import signal
import socket
import sys
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

import psutil

from mlcourse import sandbox
from mlcourse.engine import judge, kernel
from mlcourse.engine.connect import SOCKET, Service
from mlcourse.engine.orders import Order
from mlcourse.engine.shell import Shell, event_loop
from mlcourse.engine.watchdog import signal_group
from mlcourse.sandbox import probe

# Much is imported only when first used, which would otherwise be once for each student.
FIRST_USES = {
    "numpy": "import numpy.fft, numpy.linalg, numpy.ma, numpy.polynomial, numpy.random",
    "matplotlib.pyplot": "import matplotlib.pyplot as plt; plt.subplots(); plt.close()",
    "sklearn": "import numpy, sklearn.preprocessing as p; p.StandardScaler().fit(numpy.eye(2))",
}


def main(folder: Path) -> None:
    report = os.dup(1)
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    with event_loop() as loop:
        loop.run_until_complete(Shell.start().obey(Order("pass", frozenset([0])), history=False))
    loaded: set[str] = set()
    with suppress(EOFError):  # The command has ended already.
        _load(["numpy", *pickle.load(sys.stdin.buffer)], loaded)
        sandbox.load(pickle.load(sys.stdin.buffer))
        _fork_on_request(_listen(folder, report), loaded)
    _end_descendants()
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)  # Unloading the libraries takes a third of a second.


def _listen(folder: Path, report: int) -> socket.socket:
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(str(folder / SOCKET))
    listener.listen(socket.SOMAXCONN)
    with suppress(BrokenPipeError):  # The command has ended already, and so shall we.
        os.write(report, b"listening\n")
    os.close(report)
    return listener


def _fork_on_request(listener: socket.socket, loaded: set[str]) -> None:
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with Connection(listener.accept()[0].detach()) as connection, suppress(EOFError):
            service, *modules = connection.recv_bytes().decode().split()
            _load(modules, loaded)
            if not os.fork():
                listener.close()
                _serve(Service(service), connection)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


def _load(modules: list[str], loaded: set[str]) -> None:
    for module in modules:
        if module not in loaded:
            loaded.add(module)
            with suppress(Exception):  # It is no module, or the cell that needs it will say why.
                importlib.import_module(module)
    for module in [module for module in FIRST_USES if module in sys.modules]:
        with suppress(Exception):
            exec(FIRST_USES.pop(module), {})
    gc.freeze()  # Or each child's collector would touch, and so copy, every page.


def _serve(service: Service, connection: Connection) -> None:
    """Do a child's work, and never return."""
    complaints = os.dup(2) if service is Service.JUDGE else None
    try:
        nowhere = os.open(os.devnull, os.O_RDWR)
        for standard in range(3):
            os.dup2(nowhere, standard)
        os.close(nowhere)
        if service is Service.JUDGE:
            judge.serve(connection)
        elif service is Service.KERNEL:
            os.closerange(3, connection.fileno())
            os.closerange(connection.fileno() + 1, 1024)
            kernel.serve(connection)
        else:
            _probe(connection)
    except Exception:
        if complaints:
            os.write(complaints, traceback.format_exc().encode())
    finally:
        os._exit(0)


def _probe(connection: Connection) -> None:
    rules, folder, targets = connection.recv()
    os.chdir(folder)
    try:
        sandbox.confine(rules, folder)
    except Exception as error:
        connection.send(f"it did not start ({error!r})")
    else:
        connection.send(" and ".join(f"it could {deed}" for deed in probe.breaches(targets)))


def _end_descendants() -> None:
    for child in psutil.Process().children(recursive=True):
        signal_group(child.pid, signal.SIGKILL)
        with suppress(psutil.Error):
            child.kill()
    with suppress(ChildProcessError):
        while True:
            os.wait()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
