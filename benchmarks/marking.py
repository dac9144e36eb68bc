"""Mark lab02's written answer with `mlcourse mark` and with Formgrader, in Chromium.

Usage: marking.py [STUDENTS]. Formgrader is timed on the first 20 students, and scaled up.
"""

import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import mean, median, quantiles

from common import ENVIRONMENT, make_class, new_course, run
from nbgrader.api import Gradebook
from playwright.sync_api import Page, sync_playwright

from mlcourse.files import write_tree

CELL, SAMPLE = "error-meaning", 20
SENTENCES = [
    "The background under the peak fluctuates too, by about $\\sqrt{750} \\approx 27$ events.",
    "The width is a free parameter, and a wider peak takes in more background.",
    "More replicas leave the error as it is, and only measure it to $1/\\sqrt{2B}$.",
    "To halve it takes four times the data: $$\\frac{\\sigma_S}{S} \\propto N^{-1/2}.$$",
    "The shape of the background may be wrong, and every replica shares that bias.",
    "One could refit with a polynomial and quote the change in $S$.",
]


def written_class(course: Path, size: int) -> dict[str, bytes]:
    """Return notebooks of which one in 15 has no written answer. No two others are the same."""
    chance, files = random.Random(size), {}
    for number, content in enumerate(make_class(course, "lab02", size)):
        notebook = json.loads(content)
        for cell in notebook["cells"]:
            if cell["metadata"].get("nbgrader", {}).get("grade_id") == CELL and number % 15:
                cell["source"] = "\n\n".join(
                    [*chance.sample(SENTENCES, 4), f"I found $S = {number}$."]
                )
        files[f"student{number}.ipynb"] = json.dumps(notebook).encode()
    return files


@contextmanager
def serving(course: Path, command: str) -> Iterator[str]:
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command.split(), cwd=course, env=ENVIRONMENT, **options) as server:
        try:
            urls = (re.search(r"http://\S+token=\w+", line) for line in server.stdout)
            url = next(filter(None, urls))[0]
            threading.Thread(
                target=server.stdout.read, daemon=True
            ).start()  # Or its log would fill.
            yield url
        finally:
            server.send_signal(signal.SIGINT)


def ours(page: Page, url: str) -> tuple[int, list[float]]:
    """Apply one rubric item to each answer. Return the keystrokes, and each wait."""
    page.goto(url)
    page.wait_for_selector("body[aria-busy=false]")
    page.keyboard.type("Marker\n")
    keys, waits = 0, []
    while page.is_visible("#entry"):
        page.keyboard.press("1")
        if not waits and (folder := os.environ.get("PICTURES")):
            page.screenshot(path=f"{folder}/marking.png")
        start = time.perf_counter()
        page.keyboard.press("Enter")
        page.wait_for_function("() => document.body.ariaBusy === 'false'")
        waits.append(time.perf_counter() - start)
        keys += 2
    return keys, waits


def formgrader(page: Page, url: str, submissions: list[str]) -> tuple[int, list[float]]:
    """Reach the box with Tab, type a score, save it with Tab, and go on with Ctrl-full stop."""
    page.goto(url)
    keys, waits = 0, []
    for submission in submissions:
        start = time.perf_counter()
        page.goto(f"{url.partition('/lab?')[0]}/formgrader/submissions/{submission}/#{CELL}")
        page.wait_for_function(
            f"() => document.getElementById('{CELL}')?.placeholder !== undefined"
        )
        page.wait_for_load_state("networkidle")
        waits.append(time.perf_counter() - start - 0.5)  # "Idle" is half a second of silence.
        page.fill(f"#{CELL}", "7")
        page.keyboard.press("Tab")
        keys += 3  # Generous: it counts no key or scroll to reach the box.
    return keys, waits


def main(folder: Path, size: int) -> None:
    course = new_course(folder)
    write_tree(folder / "inbox", written_class(course, size))
    run(course, "mlcourse grade lab02 ../inbox")
    with Gradebook(f"sqlite:///{course}/gradebook.db") as book:
        submissions = [s.id for s in book.notebook_submissions("lab02", "lab02")][:SAMPLE]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.context.route(re.compile(r"^https?://(?!localhost|127\.0\.0\.1)"), lambda r: r.abort())
        with serving(course, "mlcourse mark lab02 --no-browser") as url:
            keys, waits = ours(page, url)
        slow = quantiles(waits, n=100)[94]
        print(f"mlcourse mark  {keys:5} keys {sum(waits):6.1f} s of waiting", end="  ")
        print(f"median {median(waits):.3f} s, 95% under {slow:.3f} s, longest {max(waits):.3f} s")
        with serving(course, "jupyter lab --no-browser --allow-root -y") as url:
            keys, waits = formgrader(page, url, submissions)
        scaled = f"{keys * size // len(waits):5} keys {size * mean(waits):6.1f} s of waiting"
        print(f"Formgrader     {scaled}  median {median(waits):.3f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 300)
