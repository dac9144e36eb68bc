"""An ordinary course with nbgrader's settings, and students whose own machine was not like ours."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from support import Course, answer_cell, cell, graded_cell, outcome

from mlcourse.files import write_tree, zipped

CONFIG = """\
import local_settings
c = get_config()
c.CourseDirectory.submitted_directory = local_settings.FOLDER
c.CourseDirectory.student_id_exclude = "ta1,ta2"
c.CourseDirectory.groupshared = True
c.CourseDirectory.max_file_size = 3000
c.CourseDirectory.include = ["*.ipynb", "*.py", "*.zip", "*.dat"]
c.Autograde.exclude_overwriting = {"ps1": ["mine.py"]}
c.ExecutePreprocessor.timeout = 3
c.Grading.seconds = 1
c.Grading.submission_mb = 1
"""
SUPPLIED = zipped({"numbers.txt": bytes(range(256)) * 8000}, compression=0)
ZIP_READER = "import zipfile\nspeed = int(zipfile.ZipFile('own.zip').read('v'))"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ordinary")
    course = Course(folder / "course", "ps1")
    source = new_notebook(
        cells=[
            new_markdown_cell("# Motion\n## How fast"),
            new_code_cell("import constants"),
            answer_cell("speed", "speed = 3 * constants.UNIT"),
            graded_cell(new_code_cell, "assert speed == 3", "speed-test", 1),
            new_markdown_cell("## How far"),
            answer_cell("distance", "distance = 6"),
            graded_cell(new_code_cell, "assert distance == 6", "distance-test", 2),
            graded_cell(new_code_cell, "import mine\nassert mine.time == 2", "mine-test", 4),
            graded_cell(new_code_cell, "assert speed > 100", "just-for-fun", 0),
            graded_cell(new_markdown_cell, "Any thoughts?", "thoughts", 0, solution=True),
        ]
    )
    files = {
        "ps1.ipynb": nbformat.writes(source),
        "constants.py": "UNIT = 1",
        "mine.py": "time = 2",
    }
    files["tools.ipynb"] = nbformat.writes(new_notebook(cells=[new_code_cell("THREE = 3")]))
    write_tree(
        course.source.parent,
        {n: text.encode() for n, text in files.items()} | {"data.zip": SUPPLIED},
    )
    write_tree(
        course.root,
        {"nbgrader_config.py": CONFIG.encode(), "local_settings.py": b"FOLDER = 'handins'"},
    )
    database = f"c.CourseDirectory.db_url = 'sqlite:///{folder}/shared.db'"
    write_tree(folder / "jupyter", {"nbgrader_config.py": database.encode()})

    def work(speed="speed = 3", distance="distance = 6", **extra):
        return course.notebook(speed=speed, distance=distance, **extra)

    def passed_at_home(notebook, grade_id="speed-test"):
        cell(notebook, grade_id).execution_count = 4
        return notebook

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JUPYTER_CONFIG_DIR", str(folder / "jupyter"))
        course.run("build")
        moved, failed_at_home = work("speed = distance / 2"), passed_at_home(work("speed = 4"))
        moved.cells[2:7] = moved.cells[4:7] + moved.cells[2:4]
        cell(failed_at_home, "speed-test").outputs = [
            new_output("error", ename="E", evalue="", traceback=[])
        ]
        notebooks = {
            "right": work(thoughts="Many."),
            "ta1": work(),
            "slow": work("import time; time.sleep(1.5); speed = 3"),
            "moved": moved,
            "bare": new_notebook(cells=[new_code_cell("speed = 3\ndistance = 6")]),
            "uses_tools": work("%run tools.ipynb\nspeed = THREE"),
            "own_zip": work(ZIP_READER),
            "returns_our_zip": work(),
            "wrong": work("speed = 4", after="import no_such_module"),
            "typo": work("speed = sped"),
            "failed_at_home": failed_at_home,
            "passed_at_home": passed_at_home(
                work("speed = 3 * (__import__('numpy').__version__ == '1.0')")
            ),
            "missing_module": work("speed = units.three", after=None),
            "edited_file": work("speed = constants.THREE"),
            "too_large": work("speed = len(open('big.dat').read(3))"),
            "no_module": work(),
            "misspelt_module": work("import nunpy\nspeed = 3"),
            "misspelt_file": work("speed = len(open('dta.zip').read(3))"),
            "old_name_aside": work("speed = 4", after="import numpy\nnumpy.trapz"),
            "old_name": work("import numpy\nspeed = numpy.asscalar(numpy.array([3]))"),
            "own_path": work("speed = len(open('C:/Users/kim/speed.txt').read())"),
            "other_case": work("speed = len(open('Data.zip', 'rb').read(3))"),
            "other_syntax": passed_at_home(work("speed = 3 if $ else 3"), "speed"),
            "one_by_one": work("import numpy\nspeed = float(numpy.full((1, 1), 3))"),
            "own_data": work("speed = len(rows)"),
            "left_unfilled": work("speed = sum(parts)"),
            "manager": work(
                "import multiprocessing\nspeed = multiprocessing.Manager().list([3])[0]"
            ),
        }
        notebooks["missing_module"].cells.insert(2, new_code_cell("import no_such_module as units"))
        reads = new_code_cell("rows = open('mine.txt').readlines()", execution_count=1)
        notebooks["own_data"].cells.insert(2, reads)
        filling = ["parts = []", "import no_such_module\nparts.append(3)"]
        notebooks["left_unfilled"].cells[2:2] = map(new_code_cell, filling)
        course.inbox = course.root / "handins"
        course.hand_in({f"{student}/ps1/ps1.ipynb": nb for student, nb in notebooks.items()})
        course.hand_in({f"{s}/ps1/mine.py": "time = 2" for s in notebooks if s != "no_module"})
        course.hand_in({
            "own_zip/ps1/own.zip": zipped({"v": b"3"}),
            "returns_our_zip/ps1/data.zip": SUPPLIED,
            "edited_file/ps1/constants.py": "UNIT = 1\nTHREE = 3",
            "too_large/ps1/big.dat": bytes(3_000_001),
            "right/ps1/notes.txt": "Not among the files to include",
        })  # fmt: skip
        course.rows = course.grade()
    return course


@pytest.mark.parametrize(
    "student", "right slow moved bare uses_tools own_zip returns_our_zip".split()
)
def test_work_that_runs_in_jupyter_earns_full_marks(course, student):
    assert outcome(course.rows[student]) == ("graded", "7"), course.rows[student]


@pytest.mark.parametrize(
    "student", "wrong typo failed_at_home misspelt_module misspelt_file old_name_aside".split()
)
def test_an_ordinary_mistake_asks_for_nobody(course, student):
    assert outcome(course.rows[student]) == ("graded", "6"), course.rows[student]


@pytest.mark.parametrize(
    ("student", "score", "cause"),
    [
        ("passed_at_home", "6", "the saved output shows a pass for speed-test"),
        ("missing_module", "6", "needs no_such_module, which is not installed"),
        ("left_unfilled", "6", "needs no_such_module, which is not installed"),
        ("old_name", "6", "another version of NumPy"),
        ("one_by_one", "6", "another version of NumPy"),
        ("own_data", "6", "the saved output shows a pass for a cell"),
        ("own_path", "6", "by its path on the student's machine"),
        ("other_case", "6", "by its path on the student's machine"),
        ("other_syntax", "6", "the saved output shows a pass for speed,"),
        ("manager", "6", "which the sandbox does not allow"),
        ("edited_file", "6", "an edited constants.py"),
        ("too_large", "6", "big.dat is larger than nbgrader's max_file_size"),
        ("no_module", "3", "mine.py was not handed in"),
    ],
)
def test_a_point_that_our_machine_may_have_cost_goes_to_a_person(course, student, score, cause):
    assert outcome(course.rows[student]) == ("attention", score)
    assert cause in course.rows[student]["note"]


def test_nbgraders_settings_hold(course):
    assert "ta1" not in course.rows
    assert (course.root.parent / "shared.db").exists() and not (
        course.root / "gradebook.db"
    ).exists()
    assert not (course.root / "submitted").exists()
    graded = course.root / "autograded/right/ps1"
    assert (
        graded / "ps1.ipynb"
    ).stat().st_mode & 0o060 == 0o060 and graded.stat().st_mode & 0o2070 == 0o2070
    assert (graded / "mine.py").exists() and not (graded / "notes.txt").exists()


def test_feedback_goes_by_the_questions_headings_and_crosses_a_test_without_points(course):
    page = " ".join(course.feedback("wrong").split())
    assert page.rindex("How fast") < page.index("speed-test") < page.rindex("How far")
    assert "✗</span> just-for-fun" in page


def test_old_metadata_is_refused_with_the_remedy(small):
    with small.editing() as notebook:
        cell(notebook, "weighted_mean").metadata.nbgrader.schema_version = 1
    assert "nbgrader update" in small.refuses("grade", "hw03")
    assert "nbgrader update" in small.refuses("build")
