"""JupyterLab, Formgrader and our pages in Chromium. Set PICTURES to a folder to keep screenshots."""

import contextlib
import json
import os
import subprocess
import time

import nbformat
from nbformat.v4 import new_markdown_cell, new_raw_cell
from playwright.sync_api import expect
from support import CANVAS, ENVIRONMENT, PARTLY_RIGHT, SCRIPTS, cell, column, graded_cell

from mlcourse.notebooks import grade_id

expect.set_options(timeout=90_000)
ATTACK = "<img src=x onerror='window.ran=1'><script>window.ran=1</script>"


@contextlib.contextmanager
def jupyter(browser, folder, private):
    """Yield a page that is logged in to a JupyterLab on the loopback, and that server's address."""
    names = ("JUPYTER_RUNTIME_DIR", "JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR")
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--LabApp.news_url=None"]
    options.append("--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate")
    options.append("--LabApp.extension_manager=readonly")
    environment = ENVIRONMENT | {name: str(private / name) for name in names}
    with subprocess.Popen(
        [SCRIPTS / "jupyter", "lab", *options], cwd=folder, env=environment
    ) as lab:
        try:
            while (
                not (files := list(private.glob("*/jpserver-*.json")))
                or not files[0].stat().st_size
            ):
                assert lab.poll() is None
                time.sleep(0.1)
            server = json.loads(files[0].read_text())
            with browser.new_context(viewport={"width": 1060, "height": 640}) as context:
                context.route(
                    lambda url: not url.startswith(server["url"]), lambda route: route.abort()
                )
                context.set_default_timeout(90_000)
                page = context.new_page()
                page.goto(f"{server['url']}tree?token={server['token']}")
                yield page, server["url"]
        finally:
            lab.terminate()


def picture(page, name):
    if folder := os.environ.get("PICTURES"):
        page.screenshot(path=f"{folder}/{name}.png")


def test_a_student_learns_from_a_wrong_answer(hw02, browser, tmp_path):
    with jupyter(browser, hw02.root / "release/hw02", tmp_path) as (page, url):
        page.goto(f"{url}lab/tree/hw02.ipynb")
        expect(page.get_by_text("Python 3 (ipykernel) | Idle")).to_be_visible()

        def cell_with(text):
            """Step down through the notebook, which draws only the cells that are in view."""
            for _ in range(60):
                if (
                    text
                    in (active := page.locator(".jp-Notebook .jp-Cell.jp-mod-active")).inner_text()
                ):
                    return active
                page.keyboard.press("ArrowDown")
                page.wait_for_timeout(50)
            raise AssertionError(f"No cell holds {text}")

        def answer(body):
            cell_with("def calculate_probabilities")
            page.keyboard.press("Enter")
            page.keyboard.press("Control+a")
            page.keyboard.insert_text(f"def calculate_probabilities(p, A, B):\n{body}")
            page.keyboard.press("Control+Enter")
            for words in ("adds up the outcomes", "joint and conditional"):
                check = cell_with(f'"{words}' if "adds" in words else words)
                page.keyboard.press("Control+Enter")
            return check

        page.get_by_role("button", name="No", exact=True).click()  # To Jupyter's news.
        page.keyboard.press("Control+b")  # Close the side bar.
        page.locator(".jp-Notebook .jp-Cell .jp-InputPrompt").first.click()
        cell_with("import numpy")
        page.keyboard.press("Control+Enter")
        body = "    PA, PB = p[A].sum(), p[B].sum()\n    PAB = {}\n    return PA, PB, PAB, PAB / PB, PAB / PA"
        check = answer(body.format("PA * PB"))
        expect(check).to_contain_text("only for independent events")
        expect(check).not_to_contain_text("Traceback")
        check.evaluate("cell => cell.scrollIntoView({block: 'center'})")
        picture(page, "check")

        for _ in range(3):
            page.keyboard.press("ArrowUp")
        expect(answer(body.format("p[A & B].sum()"))).to_contain_text("✓ calculate_probabilities")


HALF_DONE = {
    "calculate_probabilities": "return (\n    return",
    "sample_disk": "return sqrt(r1**2 + gen.uniform(size=n) * (r2**2 - r1**2))",
    "empirical_cdf": "x_cdf = np.hstack((xlo, np.sort(x), xhi))\n    raise NotImplementedError()",
    "count_runs": "return {}",
    "Gaussian_pdf": "return scipy.stats.multivariate_normal(mu, C).pdf(x)",
    "M_step": "print(p)",
    "check_grid_normalization": "x = np.linspace(xlo, xhi, ngrid)\n    return np.trapezoid(np.exp(fit.score_samples(x[:, None])), x)",
}
ENDLESS = (
    "def count_runs(xs):\n    i = 0\n    while i < len(xs):\n        open('looping', 'w').close()"
)


def open_notebook(page, url, name):
    page.goto(f"{url}lab/tree/{name}?reset")
    expect(page.get_by_text("Python 3 (ipykernel) | Idle")).to_be_visible()


def choose(page, menu, command):
    page.get_by_role("menuitem", name=menu, exact=True).click()
    page.locator(f".lm-Menu [data-command='{command}']").click()


def saved_outputs(page, path, until, words):
    """Save until that cell shows the words, and return what each cell shows, by its ID."""
    for _ in range(180):
        page.keyboard.press("Control+s")
        page.wait_for_timeout(500)
        with contextlib.suppress(FileNotFoundError, ValueError):  # Jupyter is still writing it.
            shown = {grade_id(one): text_of(one) for one in nbformat.read(path, 4).cells}
            if words in shown[until]:
                return shown
    raise AssertionError(f"{until} never showed {words!r}")


def text_of(one):
    outputs = one.get("outputs", [])
    return "".join(out.get("text", "") + "\n".join(out.get("traceback", [])) for out in outputs)


def pictures_of(page, name, path, *grade_ids):
    for wanted in grade_ids if os.environ.get("PICTURES") else []:
        cells = [grade_id(one) for one in nbformat.read(path, 4).cells]
        page.locator(".jp-Notebook .jp-Cell:visible .jp-InputPrompt").last.click(force=True)
        for key in ["ArrowUp"] * len(cells) + ["ArrowDown"] * cells.index(wanted):
            page.keyboard.press(key)
        page.wait_for_timeout(500)
        page.locator(".jp-Cell.jp-mod-active").evaluate("c => c.scrollIntoView({block: 'center'})")
        picture(page, f"{name}-{wanted}")


def test_run_all_reaches_the_end_of_a_blank_and_a_half_done_notebook(hw02, browser, tmp_path):
    folder = hw02.root / "release/hw02"
    half = hw02.notebook()
    for name, body in HALF_DONE.items():
        stub = cell(half, name)
        stub.source = stub.source.replace("raise NotImplementedError()", body)
    cell(half, "count_runs").source = cell(half, "count_runs").source.replace("_runs", "Runs")
    nbformat.write(half, folder / "half.ipynb")

    shown = {}
    with jupyter(browser, folder, tmp_path) as (page, url):
        for name in ("hw02", "half"):
            open_notebook(page, url, f"{name}.ipynb")
            choose(page, "Run", "runmenu:run-all")
            shown[name] = saved_outputs(page, folder / f"{name}.ipynb", "show-progress", " of 10")
            looks = ("sample_disk-inverse", "show-ring", "show-progress")
            pictures_of(page, name, folder / f"{name}.ipynb", *looks)

    blank, half = shown.values()
    assert [key for key, text in blank.items() if "Traceback" in text] == []
    assert [key for key, text in half.items() if "Traceback" in text] == []
    assert blank["show-ring"] == "This cell waits for sample_disk (not attempted)."
    assert blank["show-progress"].count("not attempted") == 10
    assert half["show-ring"].startswith("This cell waits for sample_disk, which fails")
    assert half["show-poor-start"].endswith("This cell waits for E_step (not attempted).")
    assert "np.sqrt" in half["sample_disk-inverse"]
    for line in (
        "✗ calculate_probabilities its cell has a syntax error",
        "✗ empirical_cdf `raise NotImplementedError` is left in empirical_cdf",
        "✗ count_runs you wrote countRuns",
        "· run_prob not attempted",
        "✓ Gaussian_pdf passes",
        "✓ check_grid_normalization passes",
        "2 of 10",
    ):
        assert line in " ".join(half["show-progress"].split())


def test_the_one_file_edition_needs_only_its_set_up_and_an_interrupt_is_brief(
    hw02, browser, tmp_path
):
    notebook = nbformat.read(hw02.root / "release/hw02/hw02_colab.ipynb", 4)
    cell(notebook, "count_runs").source = ENDLESS
    kept = ("set-up", "count_runs", "count_runs-lengths", "show-progress")
    notebook.cells = [cell(notebook, name) for name in kept]
    (folder := tmp_path / "alone").mkdir()
    nbformat.write(notebook, path := folder / "alone.ipynb")

    with jupyter(browser, folder, tmp_path) as (page, url):
        open_notebook(page, url, path.name)
        choose(page, "Kernel", "runmenu:restart-and-run-all")
        page.get_by_role("button", name="Confirm Kernel Restart").click()
        for _ in range(900):
            if (folder / "looping").exists():
                break
            page.wait_for_timeout(100)
        choose(page, "Kernel", "kernelmenu:interrupt")
        shown = saved_outputs(page, path, "count_runs-lengths", "interrupted")
        pictures_of(page, "alone", path, "set-up", "count_runs-lengths")

    told = shown["count_runs-lengths"]
    assert told.startswith("count_runs: interrupted") and len(told.splitlines()) < 10
    assert "count_runs(" in told and "`while i < len(xs):`" in told and "i: the integer 0" in told
    assert shown["set-up"] == shown["show-progress"] == ""  # An interrupt still ends Run All.


def test_a_mark_from_formgrader_is_exported_and_no_script_runs(small, browser, tmp_path):
    with small.editing() as notebook:
        notebook.cells.append(graded_cell(new_markdown_cell, "Because.", "why", 10, solution=True))
    small.run("build")
    shows = f"""\
from IPython.display import *
print("{ATTACK}")
display(HTML("{ATTACK}"), Javascript("window.ran=1"), Markdown("{ATTACK}"))
display({{"image/svg+xml": "<svg onload='window.ran=1'/>", "image/png": "\\">{ATTACK}"}}, raw=True)
raise ValueError("{ATTACK}")"""
    work = small.notebook(
        f"{PARTLY_RIGHT} # {ATTACK}", after=shows, why=f"{ATTACK} [see](javascript:window.ran=1)"
    )
    work.cells += [
        new_raw_cell(ATTACK),
        new_markdown_cell(ATTACK, metadata={"tags": [f'">{ATTACK}']}),
    ]
    small.grade({"doejane_101_9001_<img src=x onerror=window.ran=1>.ipynb": work})
    small.nbgrader("generate_feedback", "hw03")
    with small.gradebook() as book:
        submission = book.find_submission_notebook("hw03", "hw03", "101").id

    def assert_harmless(page):
        page.wait_for_load_state("load")
        assert "onerror" in page.locator("body").text_content()
        assert page.evaluate("window.ran") is None
        assert page.locator("a[href^='javascript']").count() == 0

    with jupyter(browser, small.root, tmp_path) as (page, url):
        page.goto(f"{url}formgrader/submissions/{submission}/")
        expect(page.locator("#weighted_mean-equal")).to_have_attribute("placeholder", "4")
        assert_harmless(page)
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.fill("#why", "7")
            page.keyboard.press("Tab")
        for path in (
            "feedback/101/hw03/hw03.html",
            "results/hw03/feedback/101.html",
            "results/hw03/report.html",
        ):
            page.goto("about:blank")
            page.set_content((small.root / path).read_text())
            assert_harmless(page)

    (sheet := tmp_path / "canvas.csv").write_text(CANVAS)
    small.run("export", "hw03", "--canvas", sheet, "--out", tmp_path / "up")
    assert column(tmp_path / "up/grades.csv", "ID", "Homework 3 (71)")["101"] == "11.00"


def test_the_class_report_leads_to_feedback_and_formgrader_shows_the_work(hw02, browser, tmp_path):
    hw02.grade(path=hw02.root / "examples/hw02")
    with hw02.gradebook() as book:
        submission = book.find_submission_notebook("hw02", "hw02", "carmen").id

    with browser.new_context(viewport={"width": 1060, "height": 1240}) as context:
        page = context.new_page()
        page.goto((hw02.results / "report.html").as_uri())
        expect(page.locator("table").first).to_contain_text("cut off")
        picture(page, "report")
        page.set_viewport_size({"width": 1060, "height": 1050})
        page.get_by_role("link", name="hiro").click()
        expect(page.locator(".problem").first).to_contain_text("only for independent events")
        picture(page, "feedback")

    with jupyter(browser, hw02.root, tmp_path) as (page, url):
        page.goto(f"{url}formgrader/submissions/{submission}/")
        failure = page.locator(".output_error").first
        expect(failure).to_contain_text("count_runs: not right yet")
        failure.evaluate("output => output.scrollIntoView({block: 'end'})")
        picture(page, "formgrader")
