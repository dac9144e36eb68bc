"""Where nbgrader's own commands and Formgrader call into this package."""

from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import SaveCells
from traitlets.config import Config

from mlcourse.authoring.register import SaveChangedCells


def plug_in(c: Config) -> None:
    """Call this from the course's configuration file. Later lines there override it."""
    steps = GenerateAssignment.preprocessors.default()
    c.GenerateAssignment.preprocessors = [SaveChangedCells if s is SaveCells else s for s in steps]
    c.GenerateAssignment.post_convert_hook = "mlcourse.plugins.release.add_colab_edition"
    c.Autograde.pre_convert_hook = "mlcourse.plugins.autograde.expect_our_notebooks"
    c.Autograde.exporter_class = "mlcourse.plugins.autograde.EngineExporter"
    c.Autograde.force = True  # Or nbgrader would keep the old grade for a resubmission.
    c.GenerateFeedback.exporter_class = "mlcourse.plugins.feedback.FeedbackExporter"
    c.GenerateFeedback.force = True  # Or it would keep a page from before the last mark.
