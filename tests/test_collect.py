"""Who handed in what, for each layout of a download."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlcourse.errors import UsageError
from mlcourse.files import write_tree, zipped
from mlcourse.submissions.collect import Expected, collect


def sorted_out(path):
    expected = Expected("hw02", ["hw02"], ["hw02", "lab02"], (), path.name == "submitted")
    found = collect(path, expected).uploads
    return {s.owner: sorted(f for f, item in s.items.items() if item.read) for s in found}


LAYOUTS = [
    ("jane.doe.ipynb bob.ipynb.txt README.md grades.csv .DS_Store", {"jane.doe": ["hw02.ipynb"], "bob": ["bob.ipynb.txt"]}),
    ("class/ann.ipynb class/bob.ipynb", {"ann": ["hw02.ipynb"], "bob": ["hw02.ipynb"]}),
    ("ann/hw02.ipynb ann/Untitled1.ipynb", {"ann": ["Untitled1.ipynb", "hw02.ipynb"]}),
    ("ann/hw02/a.ipynb ann/lab02/b.ipynb", {"ann": ["a.ipynb"]}),
    ("hw_2_1_ann.ipynb hw_2_1_bob.ipynb", {"hw_2_1_ann": ["hw02.ipynb"], "hw_2_1_bob": ["hw02.ipynb"]}),
    ("x/doe_11_901_a.ipynb x/doe_12_902_a.ipynb x/doe_12_903_b.pdf", {"11": ["a.ipynb"], "12": ["a.ipynb", "b.pdf"]}),
    ("wang_wei.ipynb wang_fang.pdf li_na.ipynb li_wei.ipynb", {"wang_wei": ["hw02.ipynb"], "wang_fang": ["wang_fang.pdf"], "li_na": ["hw02.ipynb"], "li_wei": ["hw02.ipynb"]}),
    ("ann.ipynb ann.pdf s_1.ipynb s_2.ipynb", {"ann": ["ann.pdf", "hw02.ipynb"], "s_1": ["hw02.ipynb"], "s_2": ["hw02.ipynb"]}),
    ("Doe_7_assignsubmission_file/hw02.ipynb", {"7": ["hw02.ipynb"]}),
]  # fmt: skip


@pytest.mark.parametrize(("names", "expected"), LAYOUTS)
def test_a_folder_and_its_zip_sort_alike(tmp_path, names, expected):
    files = dict.fromkeys(names.split(), b"x")
    write_tree(tmp_path / "download", files)
    (tmp_path / "download.zip").write_bytes(zipped(files))
    assert sorted_out(tmp_path / "download") == sorted_out(tmp_path / "download.zip") == expected


@pytest.mark.parametrize(
    "names",
    [
        "Doe.J-hw02.ipynb Doe.J-helper.py Roe.M-hw02.ipynb",
        "ann_work.ipynb ann_report.pdf bob_work.ipynb bob_report.pdf",
        "ann_2027-02-04_1030.ipynb ann_2027-02-05_0915.ipynb bob_2027-02-05_0915.ipynb",
        "ann.ipynb ann(1).ipynb bob.ipynb",
    ],
)
def test_one_persons_files_are_never_several_students(tmp_path, names):
    write_tree(tmp_path, dict.fromkeys(names.split(), b"x"))
    with pytest.raises(UsageError, match="seem to be one person's files"):
        sorted_out(tmp_path)


CANVAS = {"doe_11_901_hw02.ipynb": b"x", "roe_12_902_hw02.ipynb": b"y"}


@pytest.mark.parametrize(
    "files",
    [
        {"submissions.zip": zipped(CANVAS), "gradebook.csv": b"x"},
        {"submissions.zip": zipped(CANVAS)} | CANVAS,
        {f"A/{name}": b"x" for name in CANVAS} | {"B/poe_13_903_hw02.ipynb": b"x"},
    ],
)
def test_a_class_is_never_one_student(tmp_path, files):
    write_tree(tmp_path, files)
    with pytest.raises(UsageError, match="holds the work of 2 students"):
        sorted_out(tmp_path)


def test_a_student_who_hands_in_an_lms_download_stops_nobody(tmp_path):
    write_tree(tmp_path, {"ann.zip": zipped(CANVAS), "bob.ipynb": b"x"})
    assert list(sorted_out(tmp_path)) == ["ann", "bob"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"], ids=["macOS", "Windows"])
def test_names_survive_a_zip_that_does_not_say_how_it_spells_them(tmp_path, encoding):
    name = "zoë".encode(encoding)
    ascii_only = zipped({f"{'Q' * len(name)}.ipynb": b"x"})
    (tmp_path / "class.zip").write_bytes(ascii_only.replace(b"Q" * len(name), name))
    assert list(sorted_out(tmp_path / "class.zip")) == ["zoë"]


def test_in_submitted_a_new_download_outranks_our_copy_and_other_assignments_do_not_count(tmp_path):
    names = "ann.txt ann/hw02/old.ipynb bob/lab02/b.ipynb cy/hw02/c.ipynb cy/lab02/d.ipynb"
    write_tree(tmp_path / "submitted", dict.fromkeys(names.split(), b"x"))
    assert sorted_out(tmp_path / "submitted") == {"ann": ["ann.txt"], "cy": ["c.ipynb"]}


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.sets(st.text("aA<>\"*_ é'=", min_size=1, max_size=4), min_size=2, max_size=6))
def test_two_students_are_never_merged_and_no_id_holds_markup(tmp_path_factory, names):
    path = tmp_path_factory.mktemp("class") / "class.zip"
    path.write_bytes(zipped({f"{name}.ipynb": b"x" for name in names}))
    students = sorted_out(path)
    assert len(students) == len(names) and not set('<>"*') & set("".join(students))
