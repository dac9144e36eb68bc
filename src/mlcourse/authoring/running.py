"""Run an author's code so that every build gives the same results, and none goes on for ever."""

import random
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest import mock

import numpy as np

from mlcourse.errors import UsageError

SECONDS = 60


class _OutOfTime(BaseException):
    """No `except Exception` of the code that it ends will catch it."""


@contextmanager
def repeatable(seed: int = 0) -> Iterator[None]:
    """Make code that forgets its seed give the same results in every build."""
    random.seed(seed)
    np.random.seed(seed)
    with mock.patch("numpy.random.bit_generator.randbits", random.Random(seed).getrandbits):
        yield


@contextmanager
def time_limit(what: str) -> Iterator[None]:
    """End code that has used `SECONDS` of processor time, where the system has such a timer."""
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return

    def stop(*_: Any) -> None:
        raise _OutOfTime

    previous = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS)
    try:
        yield
    except _OutOfTime:
        raise UsageError(
            f"{what} still runs after {SECONDS} s. Look for an endless loop."
        ) from None
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
