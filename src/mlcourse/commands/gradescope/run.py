"""Grade one submission inside Gradescope's container, and write its results file."""

import json
import os
import pickle
import shutil
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from mlcourse import sandbox
from mlcourse.configuration import CONFIG_FILE
from mlcourse.course import Course
from mlcourse.files import write_whole
from mlcourse.gradebook.ledger import Ledger
from mlcourse.grading.batch import Batch
from mlcourse.grading.grader import Grader
from mlcourse.grading.results import Outcome
from mlcourse.grading.scorecard import Scorecard
from mlcourse.grading.standing import Standing
from mlcourse.reporting.sentences import for_student
from mlcourse.submissions.store import Store

STUDENT = "student"


def run_autograder(root: Path) -> None:
    assignment = pickle.loads((root / "source" / "assignment.pickle").read_bytes())
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(root / "source" / CONFIG_FILE, folder)
        course = Course.find(Path(folder))
        if sandbox.obstacle():
            # The container is the sandbox. Another user keeps the tests and results out of reach.
            course.settings.unconfined = True
            course.settings.run_as = "nobody" if os.geteuid() == 0 else ""
        work = course.submitted(assignment.name, STUDENT)
        shutil.copytree(root / "submission", work, symlinks=True)
        store = Store(course, assignment.name, assignment.given)
        store.adopt_submitted([STUDENT])
        submission = store.submission(STUDENT)
        with closing(Grader(course, assignment, [root / "source"])) as grader:
            [(_, examined)] = Batch(grader, store, jobs=1).run([submission.receipt])
    card = Scorecard(assignment, submission, examined.examination, Ledger())
    results = _results(Standing(STUDENT, "", card=card))
    write_whole(root / "results" / "results.json", json.dumps(results, indent=1))


def _results(row: Standing) -> dict:
    if not row.card or row.score is None:
        reasons = "; ".join(for_student(row))
        return {"score": 0, "output": f"Please hand in your notebook again. It was {reasons}."}
    tests: list[dict] = []
    for key, question in row.card.assignment.questions.items():
        if not question.by_hand:
            test = row.card.examination.tests.get(key)
            tests.append(
                {
                    "name": f"{question.part}: {question.title}",
                    "number": str(len(tests) + 1),
                    "score": row.card.earned(key),
                    "max_score": question.points,
                    "status": "passed" if test and test.outcome is Outcome.PASSED else "failed",
                    "output": test.for_student if test else "",
                    "output_format": "text",
                    "visibility": "after_published",  # Or resubmitting would probe hidden tests.
                }
            )
    summary = "\n".join(["Your notebook was received and graded.", *for_student(row)])
    results = {"output": summary, "output_format": "text", "tests": tests}
    return results if tests else results | {"score": 0}  # Gradescope needs one or the other.


if __name__ == "__main__":
    run_autograder(Path(sys.argv[1]))
