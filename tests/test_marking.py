"""Two markers on `mlcourse mark` in Chromium, and the feedback and report that come of it."""

import base64
import contextlib
import io
import re
import signal
import subprocess
import urllib.error
import urllib.request

import pytest
from matplotlib.image import imsave
from nbformat.v4 import new_code_cell
from playwright.sync_api import expect
from support import ENVIRONMENT, PARTLY_RIGHT, RIGHT, SCRIPTS, cell, graded_cell, outcome

SCHEME = """\
### BEGIN SOLUTION
Variances add, so weights go as $1/\\sigma^2$.

- [3] Names the variance
- [2] Gives an example
- [-1] Wrong units
### END SOLUTION"""
ATTACK = (
    "<script>window.ran=1</script><img src=x onerror='window.ran=1'> ![](http://127.0.0.1:9/a.png) "
    "[x](javascript:window.ran=1) $\\href{javascript:window.ran=1}{y}\\text{<img src=x onerror=window.ran=1>}$"
)
ANSWERS = {
    "ann": "For lam<lam0 and x>1, $\\frac{1}{\\sigma^2}$ wins. ![](attachment:a.png) ![](plots/b.png)",
    "ben": "Because  of the variance.",
    "cy": "Because of the variance.\n",
    "di": ATTACK,
}
ROSTER = "Student,ID,SIS Login ID,Section,HW 3 (7)\nPoints Possible,,,,17\n" + "".join(
    f"{login.title()} Example,{n},{login},{'AB'[n % 2]},\n"
    for n, login in enumerate([*ANSWERS, "ed", "flo", "gus", "hal"], start=1)
)
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def graded(small_original, tmp_path_factory):
    course = small_original.copy_to(tmp_path_factory.mktemp("marking"))
    with course.editing() as notebook:
        plot = "### BEGIN SOLUTION\npass\n### END SOLUTION"
        notebook.cells.append(graded_cell(new_code_cell, plot, "plot", 2, solution=True))
    course.add_question(scheme=SCHEME)
    imsave(image := io.BytesIO(), [[0, 1], [1, 0]], format="png")
    files = {f"{s}/hw03.ipynb": course.notebook(RIGHT, why=text) for s, text in ANSWERS.items()}
    ann = files["ann/hw03.ipynb"]
    cell(ann, "why").attachments = {
        "a.png": {"image/png": base64.b64encode(image.getvalue()).decode()}
    }
    cell(ann, "plot").source = "import matplotlib.pyplot as plt\nplt.plot([1, 3, 2]);"
    files |= {
        "ann/plots/b.png": image.getvalue(),
        "ed.ipynb": course.notebook(PARTLY_RIGHT),
        "flo.ipynb": course.notebook(RIGHT.replace("weighted_mean", "mean")),
        "gus.pdf": b"%PDF",
    }
    course.grade(files, *course.roster(ROSTER))
    return course


@pytest.fixture
def course(graded, tmp_path):
    return graded.copy_to(tmp_path)


@contextlib.contextmanager
def server(course):
    command = [SCRIPTS / "mlcourse", "mark", "hw03", "--port", "0", "--no-browser"]
    environment = ENVIRONMENT | {"JUPYTER_RUNTIME_DIR": str(course.root.parent / "runtime")}
    with subprocess.Popen(
        command, cwd=course.root, env=environment, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield next(
                found[0] for line in process.stdout if (found := re.search(r"http\S+", line))
            )
        finally:
            process.send_signal(signal.SIGINT)


@contextlib.contextmanager
def window(browser, url, **options):
    """Yield a page that may ask nothing of any other address, and may have no error."""
    with browser.new_context(viewport={"width": 1280, "height": 640}, **options) as context:
        page, faults = context.new_page(), []
        own = url.partition("mark?")[0] if url.startswith("http") else "file:"
        context.route(
            lambda to: not to.startswith(own), lambda r: (faults.append(r.request.url), r.abort())
        )
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(url)
        yield page
        assert faults == [] and page.evaluate("window.ran") is None


@contextlib.contextmanager
def marker(browser, url, name, queue="hw03/why"):
    with window(browser, f"{url}#queue={queue}") as page:
        expect(page.locator("#marker")).to_be_focused()
        page.keyboard.type(f"{name}\n")
        yield page


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        expect(page.locator("body")).to_have_attribute("aria-busy", "false")


def go_to(page, words):
    for _ in range(8):
        if words in page.inner_text("#work"):
            return
        press(page, "ArrowRight")
    raise AssertionError(f"No answer holds {words}")


def scores(course, cell_id="why"):
    with course.gradebook() as book:
        found = {
            s: book.find_grade(cell_id, "hw03", "hw03", s).manual_score for s in [*ANSWERS, "flo"]
        }
    return {student: score for student, score in found.items() if score is not None}


def fits(page):
    page.set_viewport_size({"width": 390, "height": 800})
    return page.evaluate("document.documentElement.scrollWidth") <= 390


def test_two_markers_mark_a_question_with_the_keyboard(course, browser):
    with (
        server(course) as url,
        marker(browser, url, "Tia") as tia,
        marker(browser, url, "Uma") as uma,
    ):
        with pytest.raises(urllib.error.HTTPError, match="403"):
            urllib.request.urlopen(url.replace("mark?token", "message?x"), data=b"{}")
        expect(tia.locator("#work")).to_contain_text("2 identical answers")
        expect(tia.locator("#question math")).to_have_count(2)
        expect(tia.locator("#count")).to_have_text("2 of 6")  # The blank ones.
        assert "variance" not in uma.inner_text("#work") and "Example" not in tia.inner_text(
            "#work"
        )
        press(tia, "n")
        expect(tia.locator("#who")).to_have_text("Ben Example; Cy Example")

        press(tia, "3")
        expect(tia.locator("#score")).to_have_attribute("placeholder", "4")
        press(tia, "1")
        expect(tia.locator("#score")).to_have_attribute("placeholder", "2")
        press(tia, "Enter")
        assert scores(course) == {"ben": 2, "cy": 2}
        assert tia.inner_text("#work").split()[2:] != uma.inner_text("#work").split()
        press(tia, "u")
        assert scores(course) == {}
        press(tia, "1", "2", "Enter")

        go_to(tia, "lam<lam0 and x>1")
        expect(tia.locator("#work > .written img")).to_have_count(2)
        expect(tia.locator("#work mfrac")).to_have_count(1)
        press(tia, "s", "7", "c", "O", "K", "Enter")
        expect(tia.locator("#error")).to_have_text(
            "Not saved. 7 is out of range: give from 0 to 5."
        )
        expect(tia.locator("#comment")).to_have_value("OK")
        tia.set_viewport_size({"width": 1280, "height": 400})  # The rubric no longer fits.
        for box in ("#error", "#score", "#save"):
            expect(tia.locator(box)).to_be_in_viewport(ratio=1)

        go_to(uma, "lam<lam0")
        press(uma, "2", "Enter")
        tia.fill("#score", "4")
        press(tia, "Enter")
        expect(tia.locator("#work")).to_contain_text("Marked 2 by Uma")
        assert scores(course)["ann"] == 2
        press(tia, "Enter")
        press(uma, "u")
        expect(uma.locator("#error")).to_contain_text("cannot be undone")

        go_to(uma, "window.ran")
        assert uma.locator("#work :is(script, img, [href^=javascript])").count() == 0
        press(uma, "r")
        uma.keyboard.type("Off topic\t0")
        press(uma, "Enter", "4", "Enter")
        expect(uma.locator("#count")).to_have_text("6 of 6")

        uma.get_by_label("Change item 2").click()
        uma.fill("#item-points", "1.5")
        press(uma, "Enter")
        assert scores(course) == {"ann": 4, "ben": 4.5, "cy": 4.5, "di": 0}
        assert fits(uma)
        uma.goto(url.partition("mark?")[0] + "report.html")
        uma.locator("#progress").get_by_role("link", name="why").click()
        expect(uma.locator("#count")).to_have_text("6 of 6")

    report = (course.results / "report.html").read_text()
    assert "why, Tia:" in report and "6 of 6" in report and ">14.5<" in report
    assert "Gives an example" in course.feedback("ben") and "Wrong units" not in course.feedback(
        "ben"
    )
    assert outcome(course.grade({}, "--force", path=course.root / "submitted")["ben"]) == (
        "graded",
        "14.5",
    )
    assert course.export(ROSTER)[2]["HW 3 (7)"] == "14.50"


def test_attention_is_a_queue_and_marks_survive_a_grade_at_the_same_moment(course, browser):
    course.mark("ed", "weighted_mean-unequal", 1)
    with server(course) as url, marker(browser, url, "Tia", "attention") as tia:
        expect(tia.locator("#work")).to_contain_text("defines no function of that name")
        expect(tia.locator("#work")).to_contain_text("def mean(")
        press(tia, "s", "3", "Enter")
        expect(tia.locator("#work")).to_contain_text("it holds no notebook")
        press(tia, "Enter")
        expect(tia.locator("#error")).to_contain_text("no score to accept")
        press(tia, "s", "0", "Enter")
        expect(tia.locator("#work")).to_contain_text("Nothing waits")

        tia.select_option("#queue", "hw03/why")
        expect(tia.locator("#work")).to_contain_text("2 identical answers")
        course.hand_in(
            {"ed.ipynb": course.notebook(RIGHT), "cy.ipynb": course.notebook(RIGHT, why="New.")}
        )
        command = [SCRIPTS / "mlcourse", "grade", "hw03", course.inbox]
        with subprocess.Popen(command, cwd=course.root, stdout=subprocess.PIPE) as run:
            go_to(tia, "lam<lam0")
            while run.poll() is None:
                press(tia, "s", "1", "Enter")
                go_to(tia, "lam<lam0")
        assert run.returncode == 0 and scores(course) == {"ann": 1}
        go_to(tia, "New.")

        tia.select_option("#queue", "attention")
        expect(tia.locator("#work")).to_contain_text("the test now gives 6")
        press(tia, "Enter")

    rows = course.grade(path=course.root / "submitted")
    assert [outcome(rows[s]) for s in ("ed", "flo", "gus")] == [
        ("graded", "5"),
        ("graded", "3"),
        ("graded", "0"),
    ]
    assert "accepted by Tia" in rows["flo"]["note"]


def test_a_mark_that_cannot_be_saved_stays_on_screen(course, browser):
    with contextlib.ExitStack() as pages:
        with server(course) as url:
            tia = pages.enter_context(marker(browser, url, "Tia"))
        press(tia, "1", "Enter")
        expect(tia.locator("#error")).to_contain_text("Not saved. The server does not answer")
        expect(tia.locator(".apply").first).to_have_attribute("aria-pressed", "true")


def test_the_feedback_page(course, browser):
    with course.gradebook() as book:
        book.find_comment("why", "hw03", "hw03", "ann").manual_comment = "Mind $\\sqrt{N}$."
        book.find_grade("weighted_mean-unequal", "hw03", "hw03", "ed").extra_credit = 6
        book.db.commit()
    course.run("report", "hw03")

    with window(browser, (course.results / "feedback/ann.html").as_uri()) as page:
        expect(page.get_by_role("heading", name="Explain why")).to_be_visible()
        expect(page.locator(".written")).to_contain_text("lam<lam0 and x>1")
        expect(page.locator(".comment msqrt")).to_be_visible()
        assert (
            page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 3
        )
        assert fits(page) and "Variances add" not in page.content()
        page.goto((course.results / "feedback/ed.html").as_uri())
        expect(page.locator("table")).to_contain_text("Extra credit")
        expect(page.locator(".problem")).to_contain_text("the plain mean")
        page.goto((course.results / "feedback/di.html").as_uri())


def test_the_class_report(course, browser):
    with window(browser, (course.results / "report.html").as_uri()) as page:
        names = page.locator("#students tbody tr:visible td:first-child")
        expect(page.locator("#attention tr")).to_have_count(2)  # Not those who wait for a mark.
        expect(page.locator("#progress tr").last).to_contain_text("2 of 6")
        expect(page.locator("#parts tr").last).to_contain_text("0.0 / 5")
        expect(page.get_by_text("Of the 2 students whose work is wholly marked")).to_be_visible()
        mistake = page.locator(".mistake", has_text="the plain mean")
        mistake.locator("summary").click()
        expect(mistake).to_contain_text(re.compile("Ed Example.*np.mean", re.DOTALL))

        page.get_by_role("button", name="Score").click()
        page.select_option("#section", "B")
        expect(names).to_contain_text(["Gus", "Ed", "Ann", "Cy"])
        assert fits(page)
