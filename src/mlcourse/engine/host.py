"""Import an assignment's libraries once, then fork a judge or a kernel for each connection.

Every student's process is a copy of this one. So it starts with a bare environment, and never
reads a test or a submission. It ends, with all its descendants, when its standard input closes.
"""

import gc
import importlib
import multiprocessing
import os
import shutil
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection, Listener
from multiprocessing.util import get_temp_dir
from pathlib import Path

import psutil

from mlcourse import sandbox
from mlcourse.engine import judge, kernel
from mlcourse.engine.shell import Shell
from mlcourse.engine.watchdog import kill_group

# Only Linux forks safely after these libraries have loaded. Elsewhere each child imports them.
START_METHOD = os.environ.get("MLCOURSE_START", "fork" if sys.platform == "linux" else "spawn")


def main(folder: str, modules: list[str]) -> None:
    listener = Listener(backlog=64)
    threading.Thread(target=_end_with_parent, args=[folder], daemon=True).start()
    print(listener.address, flush=True)
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    if START_METHOD == "fork":
        _warm_up(modules)
    while True:
        with listener.accept() as connection, suppress(EOFError):
            arguments = (connection.recv_bytes(), connection, listener.address)
            context = multiprocessing.get_context(START_METHOD)
            context.Process(target=_serve, args=arguments).start()  # type: ignore[attr-defined]


def _warm_up(modules: list[str]) -> None:
    with Shell.start().capturing(0):
        Shell.instance().execute("0", last=True)
        sandbox.obstacle()
        for module in ["mlcourse.engine.figures", *modules]:
            with suppress(Exception):  # It is no module, or the cell that needs it will say why.
                importlib.import_module(module)
    gc.freeze()  # Or each child's collector would touch, and so copy, every page.


def _serve(role: bytes, connection: Connection, address: str) -> None:
    Shell.start()
    importlib.import_module("mlcourse.engine.figures")  # The sandbox hides this package.
    if role == b"judge":
        judge.serve(connection, address)
    else:
        kernel.serve(connection)


def _end_with_parent(folder: str) -> None:
    os.read(0, 1)
    for child in psutil.Process().children(recursive=True):
        kill_group(child.pid)
        with suppress(psutil.Error):
            child.kill()
    shutil.rmtree(get_temp_dir(), ignore_errors=True)  # It holds the listener's socket.
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
