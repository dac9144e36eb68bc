"""The slips of an ordinary semester. None of them may end in a wrong grade."""

import os
import shutil
import zipfile

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from support import CANVAS, DEADLINE, PARTLY_RIGHT, RIGHT, Course, as_bytes, cell, outcome

from mlcourse.files import read_tree

UNEQUAL = "weighted_mean-unequal"
BEN = "Ben Late_8_assignsubmission_file/hw03.ipynb"


def worksheet(time, status="Submitted for grading"):
    return (
        "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission),Last modified (grade)\n"
        f'Participant 8,Ben Late,"{status}",,10,"{time}",-\n'
    )


ON_TIME, LATE = worksheet("1 February 2027, 9:00 AM"), worksheet("6 February 2027, 9:00 AM")


def backups(course):
    return sorted(course.root.glob("results/backups/*.db"))


def test_a_restored_backup_does_not_bring_back_old_work_and_lost_marks_are_reported(small):
    small.grade({"ann.ipynb": small.notebook(PARTLY_RIGHT), "ben.ipynb": small.notebook(RIGHT)})
    first = backups(small)[-1]
    small.mark("ben", UNEQUAL, 1)
    small.grade({"ann.ipynb": small.notebook(RIGHT)})

    shutil.copy(first, small.root / "gradebook.db")

    assert outcome(small.grade()["ann"]) == ("graded", "10")
    assert "lacks what was entered by hand since for: ben" in small.output
    with small.gradebook() as book:
        assert book.find_submission("hw03", "ann").score == 10


def test_an_extension_lifts_the_penalty_after_results_were_deleted(small):
    small.configure(f"c.Grading.deadlines = {{'hw03': {DEADLINE}}}")
    assert small.grade({BEN: small.notebook(RIGHT)}, *small.roster(LATE))["8"]["score"] == "9"

    shutil.rmtree(small.root / "results")
    small.configure("c.Grading.deadlines['hw03']['extensions'] = {'8': '2027-02-08 12:00'}")

    assert outcome(small.grade()["8"]) == ("graded", "10")
    with small.gradebook() as book:
        assert book.find_submission("hw03", "8").late_submission_penalty == 0


def test_the_download_of_another_assignment_is_refused(small):
    small.run("new", "hw04")
    other = Course(small.root, "hw04")
    with other.editing() as notebook:
        notebook.cells[0].source = "# A later homework, on other things"
    small.run("build")
    small.grade({"ann.ipynb": small.notebook(RIGHT)})
    wrong = small.download("hw04.zip", {"ann.ipynb": other.notebook(PARTLY_RIGHT)})

    assert "the work for hw04, not for hw03" in small.refuses("grade", "hw03", wrong)


def test_an_older_moodle_download_never_displaces_newer_work(small):
    small.configure(f"c.Grading.deadlines = {{'hw03': {DEADLINE}}}")
    monday = small.download("monday.zip", {BEN: small.notebook(PARTLY_RIGHT)})
    friday = small.download("friday.zip", {BEN: small.notebook(RIGHT)})

    def grade(download, *options):
        return small.grade({}, *options, path=download)["8"]

    assert outcome(grade(monday, *small.roster(ON_TIME))) == ("graded", "4")
    assert "time of their earlier work" in grade(friday, *small.roster(ON_TIME))["note"]
    assert outcome(grade(friday, *small.roster(LATE))) == ("graded", "9")
    assert outcome(grade(monday, *small.roster(ON_TIME))) == ("graded", "9")
    assert "8 has a later upload" in small.output
    assert outcome(grade(monday)) == ("attention", "9")  # Nothing says which is later.
    assert outcome(grade(friday)) == ("graded", "9")
    assert outcome(grade(monday, "--replace")) == ("graded", "4")


def test_an_older_download_that_was_never_seen_is_told_by_its_files_times(small, tmp_path):
    for day, answer in [(8, RIGHT), (4, PARTLY_RIGHT)]:
        with zipfile.ZipFile(path := tmp_path / f"{day}.zip", "w") as archive:
            entry = zipfile.ZipInfo(BEN, (2027, 1, day, 12, 0, 0))
            archive.writestr(entry, as_bytes(small.notebook(answer)))
        row = small.grade(path=path)["8"]
    assert outcome(row) == ("attention", "10") and "4.zip holds other work" in row["note"]


def test_a_worksheet_that_is_newer_than_the_download_asks_for_the_work(small):
    small.grade({BEN: small.notebook(RIGHT)}, *small.roster(ON_TIME))
    small.export(LATE, "--moodle")
    assert "lists a later submission" in small.output
    assert small.grade({}, *small.roster(LATE))["8"]["status"] == "attention"

    again = small.grade({BEN: small.notebook(RIGHT)}, *small.roster(LATE))["8"]

    assert outcome(again) == ("graded", "10")  # They did hand in the same file again.


def test_a_lost_gradebook_stops_everything_and_names_the_backup(small):
    small.grade({"ann.ipynb": small.notebook(PARTLY_RIGHT)})
    small.mark("ann", UNEQUAL, 3)
    small.grade()
    count = len(backups(small))
    small.grade()
    small.run("build")
    assert len(backups(small)) == count

    (small.root / "gradebook.db").unlink()

    assert str(backups(small)[-1]) in small.refuses("grade", "hw03", small.inbox)
    assert str(backups(small)[-1]) in small.refuses("build")
    shutil.copy(backups(small)[-1], small.root / "gradebook.db")
    assert outcome(small.grade()["ann"]) == ("graded", "7")

    (small.root / "gradebook.db").unlink()
    shutil.rmtree(small.root / "results")
    assert "has no copy" in small.refuses("grade", "hw03")
    small.nbgrader("db", "student", "list")
    assert outcome(small.grade()["ann"]) == ("graded", "4") and "lacks what" in small.output


def test_a_draft_counts_once_it_is_submitted_and_downloaded_again(small):
    draft = worksheet("31 January 2027, 9:00 AM", "Draft (not submitted)")
    small.grade({BEN: small.notebook(RIGHT)}, *small.roster(draft))

    small.export(ON_TIME, "--moodle")  # The files may have changed before it was submitted.
    assert "lists a later submission" in small.output

    again = small.grade({BEN: small.notebook(RIGHT)}, *small.roster(ON_TIME))
    assert outcome(again["8"]) == ("graded", "10")


def test_a_mark_keeps_its_share_of_the_points(small):
    small.grade({"ann.ipynb": small.notebook(PARTLY_RIGHT)})
    small.mark("ann", UNEQUAL, 3)
    for points, score in [(12, 10), (0, 4), (2, 5)]:
        small.set_points(UNEQUAL, points)
        with small.gradebook() as book:  # Formgrader shows it at once.
            assert book.find_grade(UNEQUAL, "hw03", "hw03", "ann").manual_score == points / 2
        assert outcome(small.grade()["ann"]) == ("graded", str(score))


def test_a_mark_is_in_doubt_while_the_work_is_not_what_it_was_given_for(small):
    answer = "def weighted_mean(x, sigma):\n    return np.average(x, weights=weigh(sigma))"
    wrong, right = (small.notebook(answer, before=f"weigh = lambda s: s**{n}") for n in (0, -2.0))
    small.grade({"ann.ipynb": wrong})
    small.mark("ann", UNEQUAL, 2)

    assert outcome(small.grade({"ann.ipynb": right})["ann"]) == ("attention", "6")
    assert outcome(small.grade({"ann.ipynb": wrong})["ann"]) == ("graded", "6")


def test_what_could_change_a_result_is_noticed(small, tmp_path, monkeypatch):
    (library := tmp_path / "site/numpy_addon-1.0.dist-info").mkdir(parents=True)
    (library / "METADATA").write_text("Name: numpy-addon\nVersion: 1.0")
    monkeypatch.syspath_prepend(library.parent)
    small.grade({"ann.ipynb": small.notebook(RIGHT), "ben.ipynb": small.notebook(RIGHT)})

    library.rename(library.with_name("numpy_addon-2.0.dist-info"))
    small.grade()
    assert "unchanged" not in small.output

    cache = small.results / "cache/ann"
    cache.write_bytes(cache.read_bytes().replace(b'"score": 6', b'"score": 1'))
    assert outcome(small.grade()["ann"]) == ("graded", "10") and "1 unchanged" in small.output

    assert list(small.grade({}, "--student", "ben", "--force")) == ["ben"]
    assert "unchanged" not in small.output
    assert "no work of 'bne'" in small.refuses("grade", "hw03", "--student", "bne")

    task = small.root / "solutions/hw03_tasks/weighted_mean.py"
    task.write_text(task.read_text().replace("8.2", "8.3"))
    assert "mlcourse build hw03" in small.refuses("grade", "hw03", small.inbox)


def test_an_answer_typed_into_the_release_reaches_no_student(small):
    lacking = small.notebook()
    lacking.cells.remove(cell(lacking, "weighted_mean"))
    secret = RIGHT + "  # The instructor's"
    nbformat.write(small.notebook(secret, before=secret), small.root / "release/hw03/hw03.ipynb")
    with small.editing() as notebook:
        notebook.cells.append(new_code_cell(f"{secret}, tried out in the source"))

    assert outcome(small.grade({"ann.ipynb": lacking})["ann"]) == ("graded", "0")
    assert "The instructor" not in small.feedback("ann")


def test_work_that_is_marked_wholly_by_hand_is_graded(small):
    renamed = small.notebook(RIGHT.replace("weighted_mean", "mean"))
    rows = small.grade({"ann.ipynb": renamed, "ben.pdf": b"%PDF"})
    assert [outcome(row) for row in rows.values()] == [("attention", "0"), ("attention", "")]

    for student in rows:
        small.mark(student, "weighted_mean-equal", 4)
        small.mark(student, UNEQUAL, 5)

    assert [outcome(row) for row in small.grade().values()] == [("graded", "9")] * 2
    assert "not graded" not in small.feedback("ben")


def test_a_written_answer_counts_wherever_it_was_typed(small):
    small.add_question()
    text = "Because precise points deserve more weight."
    files = {
        f"{name}.ipynb": small.notebook(RIGHT)
        for name in ("below", "above", "top", "inside", "blank")
    }
    files["continued.ipynb"] = small.notebook(RIGHT, why="First,")
    files["below.ipynb"].cells.append(new_markdown_cell(text))
    files["continued.ipynb"].cells.append(new_markdown_cell(text))
    files["above.ipynb"].cells.insert(-1, new_markdown_cell(text))
    files["top.ipynb"].cells.insert(1, new_markdown_cell(text))
    files["inside.ipynb"].cells[-2].source += f"\n\n{text}"

    rows = small.grade(files)

    assert outcome(rows.pop("blank")) == ("graded", "10")
    for student, row in rows.items():
        assert outcome(row) == ("attention", "10") and "to be marked" in row["note"]
        assert text in small.feedback(student)
    small.mark("continued", "why", 5)
    files["continued.ipynb"].cells[-1].source = "No idea."
    assert "changed after it was marked" in small.grade(files)["continued"]["note"]


def test_names_are_remembered_and_reach_formgrader(small):
    small.grade({"doejane_101_9001_hw03.ipynb": small.notebook(RIGHT)}, *small.roster(CANVAS))
    small.grade({"roemax_103_9002_hw03.ipynb": small.notebook(RIGHT)})

    assert "Feedback for Roe, Max" in small.feedback("103")
    with small.gradebook() as book:
        assert [(s.first_name, s.last_name) for s in book.students] == [
            ("Jane", "Doe"),
            ("Max", "Roe"),
        ]


def test_a_stranger_can_be_left_out_without_losing_anything(small):
    files = {
        "doejane_101_9001_hw03.ipynb": small.notebook(RIGHT),
        "x_555_9002_hw03.ipynb": small.notebook(RIGHT),
    }
    assert small.grade(files, *small.roster(CANVAS))["555"]["note"] == "not on the roster"

    small.configure("c.CourseDirectory.student_id_exclude = '555'")

    assert (
        list(small.grade()) == ["101"] and "555 is in nbgrader's student_id_exclude" in small.output
    )
    assert read_tree(small.root / "submitted/555")


def test_renaming_an_assignment_that_holds_marks_is_refused(small):
    small.grade({"ann.ipynb": small.notebook(PARTLY_RIGHT)})
    small.mark("ann", UNEQUAL, 3)
    (small.root / "source/hw03").rename(small.root / "source/hw3")

    assert "seems to have been renamed to hw3" in small.refuses("grade", "hw3", small.inbox)


def test_no_file_is_passed_over_without_a_word_even_in_a_path_with_brackets(
    small_original, tmp_path
):
    course = small_original.copy_to(tmp_path / "Spring [A]")
    course.run("build")
    names = [
        "rahman.md/hw03.ipynb",
        "readme.ipynb",
        "CAMPUS\\x.ipynb",
        os.fsdecode(b"J\xf6rg/h\xe4.ipynb"),
    ]
    rows = course.grade(
        dict.fromkeys(names, course.notebook(RIGHT)) | {"notes.md": "", ".old/a.ipynb": ""}
    )

    assert [outcome(row) for row in rows.values()] == [("graded", "10")] * 4
    assert {"rahman.md", "readme"} < rows.keys()
    assert any("calls them 'CAMPUS\\x'" in row["note"] for row in rows.values())
    assert "notes.md seems to be nobody's work" in course.output and ".old/a.ipynb" in course.output


@pytest.mark.parametrize("damage", [b"{", b'{"format": 99, "content": []}'])
def test_facts_that_cannot_be_read_stop_the_run(small, damage):
    small.hand_in({"ann.ipynb": small.notebook(RIGHT)})
    (facts := small.root / "facts/hw03").mkdir(parents=True)
    (facts / "receipts.json").write_bytes(damage)
    assert "receipts.json" in small.refuses("grade", "hw03", small.inbox)
