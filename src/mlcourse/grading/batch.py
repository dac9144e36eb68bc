"""Examine many submissions side by side. Nothing in one of them stops the others."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from itertools import islice

from mlcourse.engine.job import EngineFault
from mlcourse.errors import UsageError
from mlcourse.grading.grader import Examined, Grader
from mlcourse.grading.self_test import (
    examine_release,
    excuse_faulty_tests,
    faulty_tests,
    without_usual_endings,
)
from mlcourse.notes import Finding, Ungradable, note
from mlcourse.submissions.receipts import Receipt
from mlcourse.submissions.store import Store


class Batch:
    def __init__(self, grader: Grader, store: Store, jobs: int) -> None:
        self.grader, self.store = grader, store
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.jobs = jobs or cores or 1
        self.faulty: dict[str, str] = {}  # Tests that the instructor's answers fail, and how.

    def run(self, receipts: Sequence[Receipt]) -> Iterator[tuple[Receipt, Examined]]:
        """Keep every core busy, with only a few students in memory at a time."""
        if not receipts:
            return
        pool, waiting = ThreadPoolExecutor(self.jobs), iter(receipts)
        running: dict[Future[Examined], Receipt] = {}
        try:
            self_test = pool.submit(examine_release, self.grader, solved=True)
            while True:
                for receipt in islice(waiting, self.jobs + 2 - len(running)):
                    running[pool.submit(self._examine, receipt)] = receipt
                if not running:
                    return
                solved = self_test.result()
                self.faulty = faulty_tests(self.grader.assignment, solved)
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    examined = future.result()
                    excused = without_usual_endings(examined.examination, solved)
                    excused = excuse_faulty_tests(excused, self.faulty)
                    yield running.pop(future), replace(examined, examination=excused)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _examine(self, receipt: Receipt) -> Examined:
        try:
            return self.grader.examine(receipt, self.store.files(receipt))
        except Ungradable as error:
            lost = any(reason.finding is Finding.FILES_LOST for reason in error.reasons)
            return self.grader.refuse(receipt, error.reasons, provisional=lost)
        except UsageError:
            raise
        except Exception as error:
            cause = str(error) if isinstance(error, EngineFault) else repr(error)
            return self.grader.refuse(
                receipt, [note(Finding.GRADER_FAULT, cause)], provisional=True
            )
