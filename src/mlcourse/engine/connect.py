"""Ask the host for a new process."""

import socket
from collections.abc import Iterable
from enum import StrEnum
from multiprocessing.connection import Connection
from pathlib import Path

SOCKET = "host"  # In the engine's folder.


class Service(StrEnum):
    JUDGE = "judge"
    KERNEL = "kernel"
    PROBE = "probe"


def connect(folder: Path, service: Service, modules: Iterable[str] = ()) -> Connection:
    """Return a connection to a new fork of the host, which first loads the modules for good."""
    with socket.socket(socket.AF_UNIX) as link:
        link.connect(str(folder / SOCKET))
        connection = Connection(link.detach())
    connection.send_bytes(" ".join([service, *modules]).encode())
    return connection
