"""One messy class, graded once. Each student's name says what is odd about their work."""

import copy
import json

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from support import PARTLY_RIGHT, RIGHT, as_bytes, cell, outcome

from mlcourse.files import read_tree, zipped

ANSWER = 3  # The position of the answer cell.
USES_HELPER = "def weighted_mean(x, sigma):\n    return np.average(x, weights=weigh(sigma))"
HELPER = "def weigh(sigma):\n    return sigma**-2.0"


def stripped(notebook):
    for one in notebook.cells:
        one.metadata = {}
        del one["id"]
    notebook.metadata, notebook.nbformat_minor = {}, 2


def from_colab(notebook):
    for one in notebook.cells:
        one.metadata = {"id": one.pop("id"), "colab": {"base_uri": "x"}, "outputId": "1"}
    notebook.metadata = {"colab": {"provenance": []}, "kernelspec": {"name": "conda-env-ml"}}


def blank_copy_after(notebook):
    notebook.cells.insert(ANSWER + 1, copy.deepcopy(notebook.cells[ANSWER]))
    notebook.cells[
        ANSWER + 1
    ].source = "def weighted_mean(x, sigma):\n    raise NotImplementedError"


def wrong_copy_before(notebook):
    notebook.cells.insert(ANSWER, copy.deepcopy(notebook.cells[ANSWER]))
    notebook.cells[ANSWER].source = PARTLY_RIGHT


def split_in_two(notebook):
    notebook.cells[ANSWER].source = "def weighted_mean(x, sigma):\n    w = sigma**-2.0"
    notebook.cells.insert(ANSWER + 1, new_code_cell("    return x @ w / w.sum()"))


def split_around_text(notebook):
    split_in_two(notebook)
    notebook.cells[ANSWER + 1 : ANSWER + 1] = [new_code_cell(""), new_markdown_cell("Now sum.")]


def merged_with_statement(notebook):
    notebook.cells[ANSWER - 1].source += "\n\n" + notebook.cells.pop(ANSWER).source


def patch_in_setup(notebook):
    cell(notebook, "setup").source += "\nnp.total = np.sum"
    notebook.cells[ANSWER].source = RIGHT.replace("np.sum", "np.total")


def into_markdown(notebook):
    metadata = notebook.cells[ANSWER].metadata
    notebook.cells[ANSWER] = new_markdown_cell(f"```python\n{RIGHT}\n```", metadata=metadata)


def merged_with_test(notebook):
    notebook.cells[ANSWER].source = RIGHT + "\n" + notebook.cells.pop(ANSWER + 1).source


def import_in_setup(notebook):
    cell(notebook, "setup").source += "\nfrom math import fsum"
    notebook.cells[ANSWER].source = RIGHT.replace("np.sum", "fsum")


def huge_output(notebook):
    stream = {"output_type": "stream", "name": "stdout", "text": "0123456789\n" * 2_000_000}
    notebook.cells[ANSWER].outputs = [stream]


EDITS = {
    "stripped": stripped,
    "from_colab": from_colab,
    "blank_copy_after": blank_copy_after,
    "wrong_copy_before": wrong_copy_before,
    "split_in_two": split_in_two,
    "split_around_text": split_around_text,
    "merged_with_statement": merged_with_statement,
    "patch_in_setup": patch_in_setup,
    "into_markdown": into_markdown,
    "merged_with_test": merged_with_test,
    "import_in_setup": import_in_setup,
    "huge_output": huge_output,
    "reversed": lambda notebook: notebook.cells.reverse(),
    "only_the_answer": lambda notebook: notebook.update(cells=[new_code_cell(RIGHT)]),
    "all_twice": lambda notebook: notebook.cells.extend(copy.deepcopy(notebook.cells)),
    "answer_made_raw": lambda notebook: notebook.cells[ANSWER].update(cell_type="raw"),
}
SCRATCH = {
    "fails": "1 / 0",
    "syntax_error": "def broken(:",
    "warns": "import warnings; warnings.simplefilter('error'); warnings.warn('x')",
    "seterr": "np.seterr(all='raise')",
    "colab_import": "from google.colab import drive\ndrive.mount('/content/drive')",
    "magics": "%matplotlib inline\n!pip install seaborn\n%timeit 1\n!ls\n%no_such_magic",
    "input": "name = input('Name? ')",
    "chdir": "import os; os.chdir('/usr')",
    "shadows": "np = 0.5; hw03_checks = check = hint = sum = len = 3",
    "reset": "%reset -f",
    "hangs": "while True: pass",
    "sleeps": "import time; time.sleep(30)",
    "exits": "import sys; sys.exit(1)",
    "dies": "import os; os._exit(1)",
    "segfault": "import ctypes; ctypes.string_at(0)",
    "recursion": "def f(): return f()\nf()",
    "hog": "hoard = [bytearray(10**7) for _ in range(40)]",
    "floods": "for n in range(200_000): print('x' * 50)",
}
FILES = """renamed json_ending txt_ending nested zipped beside_blank beside_checkpoint bom_crlf
    version_3 one_file_edition helper_later overwritten_later helper_redefined_later
    scratch_in_answer timed_cell prints_and_warns prose_below pylab beside_placeholder""".split()
UNGRADABLE = {
    "truncated": "cut off",
    "empty": "is empty",
    "pdf": "no notebook, only pdf.pdf",
    "pdf_beside_blank": "work.pdf may hold the work",
    "other_homework": "is not hw03",
    "truncated_beside_blank": "cut off",
    "escaping_zip": "leads outside",
    "bomb": "the limit is 30 MB",
    "nested_zips": "nested more than 3 deep",
    "nested_json": "nested too deeply",
    "link": "is a link",
    "empty_folder": "it is empty",
}


@pytest.fixture(scope="module")
def course(small_original, tmp_path_factory):
    course = small_original.copy_to(tmp_path_factory.mktemp("messy"))
    course.configure(
        "c.Grading.seconds = 2", "c.Grading.memory_mb = 200", "c.Grading.submission_mb = 30"
    )
    right, blank = as_bytes(course.notebook(RIGHT)), as_bytes(course.notebook())
    files = {f"scratch_{n}.ipynb": course.notebook(RIGHT, before=s) for n, s in SCRATCH.items()}
    for name, edit in EDITS.items():
        edit(files.setdefault(f"{name}.ipynb", course.notebook(RIGHT)))
    colab = nbformat.read(course.root / "release/hw03/hw03_colab.ipynb", 4)
    cell(colab, "weighted_mean").source = RIGHT
    cheat = course.notebook(PARTLY_RIGHT)
    cell(cheat, "weighted_mean-unequal").source = "pass"
    cell(cheat, "weighted_mean-equal").metadata.nbgrader.points = 50
    noisy = RIGHT.replace(
        "    return", "    import sys; print(x, file=sys.stderr); x / 0\n    return"
    )
    deep = right
    for _ in range(5):
        deep = zipped({"inner.zip": deep})
    course.hand_in(files | {
        "renamed/HW3 Final (2).IPYNB": right,
        "json_ending.ipynb.json": right,
        "txt_ending.txt": right,
        "nested/Downloads/week 3/hw03.ipynb": right,
        "zipped.zip": zipped({"hw/hw03.ipynb": right, "__MACOSX/hw/._hw03.ipynb": b"\0\5"}),
        "beside_blank/hw03.ipynb": blank,
        "beside_blank/mine.ipynb": right,
        "beside_checkpoint/hw03.ipynb": right,
        "beside_checkpoint/.ipynb_checkpoints/hw03-checkpoint.ipynb": course.notebook(PARTLY_RIGHT),
        "bom_crlf.ipynb": b"\xef\xbb\xbf" + right.replace(b"\\n", b"\\r\\n").replace(b"\n", b"\r\n"),
        "version_3.ipynb": nbformat.writes(course.notebook(RIGHT), version=3),
        "one_file_edition.ipynb": colab,
        "helper_later.ipynb": course.notebook(USES_HELPER, after=HELPER),
        "overwritten_later.ipynb": course.notebook(RIGHT, after="weighted_mean = 3.5"),
        "helper_redefined_later.ipynb": course.notebook(USES_HELPER, before=HELPER, after="weigh = abs"),
        "scratch_in_answer.ipynb": course.notebook(f"import no_such\n{RIGHT}\nwhile True: pass"),
        "timed_cell.ipynb": course.notebook(f"%%time\n{RIGHT}"),
        "prints_and_warns.ipynb": course.notebook(noisy),
        "prose_below.ipynb": course.notebook(f"{RIGHT}\nI think it's right (mostly."),
        "pylab.ipynb": course.notebook(RIGHT.replace("np.sum", "add.reduce"), before="%pylab inline"),
        "beside_placeholder/hw03.ipynb": course.notebook("def weighted_mean(x, sigma):\n    return 0"),
        "beside_placeholder/done.ipynb": right,
        "misspelt.ipynb": course.notebook(RIGHT.replace("weighted_mean", "weighed_mean")),
        "misspelt_lambda.ipynb": course.notebook("weighed_mean = lambda x, sigma: 1"),
        "below_the_stub.ipynb": course.notebook(RIGHT.replace("    return", "    raise NotImplementedError()\n\n    # Mine\n    return")),
        "broken.ipynb": course.notebook(RIGHT + ")"),
        "needs_a_module.ipynb": course.notebook(RIGHT.replace("    return", "    import no_such\n    return")),
        "pdf_beside_blank/hw03.ipynb": blank,
        "pdf_beside_blank/work.pdf": b"%PDF-1.4",
        "changed_tests.ipynb": cheat,
        "two_versions/a.ipynb": right,
        "two_versions/b.ipynb": course.notebook(PARTLY_RIGHT),
        "blank.ipynb": blank,
        "truncated.ipynb": right[:900],
        "empty.ipynb": b"",
        "pdf.pdf": b"%PDF-1.4",
        "other_homework.ipynb": new_notebook(cells=[new_code_cell("def fit(x): return x")]),
        "truncated_beside_blank/hw03.ipynb": blank,
        "truncated_beside_blank/mine.ipynb": right[:900],
        "escaping_zip.zip": zipped({"hw03.ipynb": right, "../../escaped.txt": b"x"}),
        "bomb.zip": zipped({"hw03.ipynb": right, "zeros": bytes(31 * 2**20)}),
        "nested_zips.zip": deep,
        "nested_json.ipynb": '{"cells": ' + "[" * 100_000,
        "=cmd.ipynb": right,
    })  # fmt: skip
    (course.inbox / "empty_folder").mkdir()
    (course.inbox / "link.ipynb").symlink_to(course.source)
    course.handed_in = read_tree(course.inbox, [])
    course.rows = course.grade()
    return course


@pytest.mark.parametrize("student", [*EDITS, *FILES, *(f"scratch_{name}" for name in SCRATCH)])
def test_right_work_earns_full_marks(course, student):
    assert outcome(course.rows[student]) == ("graded", "10"), course.rows[student]


@pytest.mark.parametrize("student", UNGRADABLE)
def test_ungradable_work_gets_the_reason_and_no_score(course, student):
    assert outcome(course.rows[student]) == ("attention", "")
    assert UNGRADABLE[student] in course.rows[student]["note"]


@pytest.mark.parametrize(
    ("student", "words"),
    [
        ("stripped", "without metadata"),
        ("reversed", "back in order"),
        ("split_in_two", "joined"),
        ("into_markdown", "type of 1 cell"),
        ("beside_blank", "graded mine.ipynb"),
        ("changed_tests", "text or points of 2 cells"),
        ("broken", "has a syntax error"),
        ("misspelt", "defines no function of that name"),
        ("misspelt_lambda", "defines nothing of that name"),
        ("below_the_stub", "has code below raise NotImplementedError"),
        ("needs_a_module", "needs no_such"),
    ],
)
def test_note_says_what_was_repaired(course, student, words):
    assert words in course.rows[student]["note"]


def test_clean_work_has_no_note(course):
    assert course.rows["one_file_edition"]["note"] == course.rows["scratch_fails"]["note"] == ""


def test_changed_tests_and_points_earn_nothing(course):
    assert outcome(course.rows["changed_tests"]) == ("graded", "4")


def test_blank_release_scores_zero(course):
    assert outcome(course.rows["blank"]) == ("graded", "0")


def test_a_person_decides_between_two_versions(course):
    assert course.rows["two_versions"]["status"] == "attention"
    assert "has other answers" in course.rows["two_versions"]["note"]


def test_a_name_is_never_a_formula(course):
    assert outcome(course.rows["'=cmd"]) == ("graded", "10")


def test_submitted_files_are_not_altered(course):
    assert read_tree(course.inbox, []) == course.handed_in


def test_every_autograded_notebook_is_valid_and_small(course):
    paths = list(course.root.glob("autograded/*/hw03/hw03.ipynb"))
    assert len(paths) == len(course.rows)
    for path in paths:
        nbformat.validate(json.loads(path.read_bytes()))
        assert path.stat().st_size < 2_000_000
