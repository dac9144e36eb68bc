"""Make `nbgrader generate_feedback` write our page, which holds no hidden test."""

from collections import defaultdict

from mlcourse.course import Course
from mlcourse.grading.pipeline import ClassResults
from mlcourse.grading.standing import Standing
from mlcourse.plugins.exporter import GradingExporter
from mlcourse.reporting.feedback import feedback_for, feedback_page


class FeedbackExporter(GradingExporter):
    extension = ".html"

    def files_for(self, course: Course, results: ClassResults, row: Standing) -> dict[str, str]:
        page = feedback_page(feedback_for(row, results.rubrics)).decode()
        return defaultdict(lambda: page)  # One page covers all of the assignment's notebooks.
