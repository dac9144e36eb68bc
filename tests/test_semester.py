"""Any order of a semester's steps gives the grades that a fresh course gives from the same facts."""

import os
import shutil

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)
from support import DEADLINE, PARTLY_RIGHT, RIGHT, column

CELL = "weighted_mean-unequal"
IDS = ("1", "2")
SEED = int(os.environ.get("SEMESTER_SEED", "1"))  # Set it to try another semester.
students, ages = st.sampled_from(IDS), st.integers(1, 5)


class Semester(RuleBasedStateMachine):
    """`work`, `marks`, `points` and `due` are the facts. The course is checked after each step."""

    def __init__(self, original, folders):
        super().__init__()
        self.original, self.folders = original, folders
        self.course = original.copy_to(folders.mktemp("semester"))
        self.work = {}  # Each student's answer, and the day on which it came.
        self.marks = {}  # Each student's share of the cell's points, and the answer that it was for.
        self.points, self.due, self.today = 6, 2, 0
        self.downloads, self.backups, self.fresh = [], {}, {}

    @initialize()
    def first_week(self):
        self.set_deadline(self.course)
        for student in IDS:
            self.upload(student, PARTLY_RIGHT)
        self.download_and_grade()

    @rule(student=students, answer=st.sampled_from([RIGHT, PARTLY_RIGHT]))
    def hand_in_again(self, student, answer):
        self.upload(student, answer)
        self.download_and_grade()
        self.check()

    @precondition(lambda self: len(self.downloads) > 1)
    @rule(age=ages)
    def grade_an_old_download(self, age):
        self.course.grade(path=self.downloads[:-1][-age:][0])
        self.course.grade({}, *self.course.roster(self.worksheet()), path=self.downloads[-1])
        self.check()

    @rule(student=students, share=st.sampled_from([0.25, 0.5, 1]))
    def mark(self, student, share):
        if self.points:
            self.course.mark(student, CELL, share * self.points)
            self.marks[student] = share, self.work[student][0]
        self.check()

    @rule(points=st.sampled_from([0, 2, 12]))
    def change_points(self, points):
        self.points = points
        self.course.set_points(CELL, points)
        self.check()

    @rule(due=st.integers(1, 6))
    def change_the_deadline(self, due):
        self.due = due
        self.set_deadline(self.course)
        self.check()

    @precondition(lambda self: self.backups)
    @rule(age=ages)
    def restore(self, age):
        path, marks = list(self.backups.items())[-age:][0]
        shutil.copy(path, self.course.root / "gradebook.db")
        self.marks = dict(marks)
        self.course.run("build")
        self.check()

    @rule(folder=st.sampled_from(["results", "results/hw03/cache", "autograded", "submitted"]))
    def delete(self, folder):
        shutil.rmtree(self.course.root / folder)
        self.backups = {path: marks for path, marks in self.backups.items() if path.exists()}
        self.check()

    def upload(self, student, answer):
        self.today += 1
        if self.work.get(student, [None])[0] != answer:  # The same work keeps its first time.
            self.work[student] = answer, self.today

    def files(self):
        return {
            f"S_{student}_assignsubmission_file/hw03.ipynb": self.original.notebook(answer)
            for student, (answer, _) in self.work.items()
        }

    def worksheet(self):
        header = "Identifier,Grade,Maximum Grade,Last modified (grade),Last modified (submission)\n"
        rows = (
            f"Participant {s},,100,-,{day} March 2027 12:00\n" for s, (_, day) in self.work.items()
        )
        return header + "".join(rows)

    def download_and_grade(self):
        self.downloads.append(self.course.download(f"day{self.today}.zip", self.files()))
        self.course.grade({}, *self.course.roster(self.worksheet()), path=self.downloads[-1])

    def set_deadline(self, course):
        deadline = DEADLINE | {"due": f"2027-03-0{self.due} 23:59"}
        course.configure(f"c.Grading.deadlines = {{'hw03': {deadline}}}")

    def fresh_grades(self):
        facts = repr((self.work, self.points))
        if facts not in self.fresh:  # Otherwise only the marks and the deadline need be entered.
            self.fresh[facts] = course = self.original.copy_to(self.folders.mktemp("fresh"))
            if self.points != 6:
                course.set_points(CELL, self.points)
            course.grade(self.files(), *course.roster(self.worksheet()))
        course = self.fresh[facts].copy_to(self.folders.mktemp("fresh"))
        self.set_deadline(course)
        for student, (share, _) in self.marks.items():
            course.mark(student, CELL, share * self.points)
        return {
            row["Identifier"]: row["Grade"] for row in course.export(self.worksheet(), "--moodle")
        }

    def check(self):
        upload, expected = self.course.export(self.worksheet(), "--moodle"), self.fresh_grades()
        statuses = column(self.course.results / "grades.csv", "student", "status")
        for student, row in zip(IDS, upload, strict=True):
            answer = self.work[student][0]
            in_doubt = self.marks.get(student, (0, answer))[1] != answer
            assert statuses[student] == ("attention" if in_doubt else "graded")
            assert row["Grade"] == expected[row["Identifier"]]
            with self.course.gradebook() as book:
                held = book.find_submission("hw03", student)
                share = (held.score - held.late_submission_penalty) / held.max_score
            assert abs(100 * share - float(row["Grade"])) < 0.006
        self.backups.setdefault(
            max(self.course.root.glob("results/backups/*.db")), dict(self.marks)
        )


def test_a_semester_with_every_step(small_original, tmp_path_factory):
    semester = Semester(small_original, tmp_path_factory)
    semester.first_week()
    semester.mark("1", 0.5)
    semester.change_points(0)
    semester.hand_in_again("1", RIGHT)
    semester.change_points(12)
    semester.grade_an_old_download(1)
    semester.mark("2", 0.25)
    semester.change_the_deadline(1)
    semester.restore(5)
    semester.delete("results")


def test_semesters_by_chance(small_original, tmp_path_factory):
    budget = settings(
        max_examples=4,
        stateful_step_count=10,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    semester = seed(SEED)(lambda: Semester(small_original, tmp_path_factory))
    run_state_machine_as_test(semester, settings=budget)
