"""Keep hidden tests out of `nbgrader generate_feedback`."""

from nbformat import NotebookNode, from_dict
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, NbGraderPreprocessor


class HideHiddenTests(NbGraderPreprocessor):
    """Show each cell as grading marked it safe to show. Unmarked cells lose their outputs."""

    def preprocess_cell(
        self, cell: NotebookNode, resources: dict, index: int
    ) -> tuple[NotebookNode, dict]:
        public = cell.metadata.pop("mlcourse", {}).get("public")
        if public is not None:
            cell.update(from_dict(public))
            return cell, resources
        if cell.cell_type == "code":  # Plain nbgrader graded this notebook.
            cell.outputs = []
        for step in (ClearHiddenTests, ClearMarkScheme):
            step(parent=self, enforce_metadata=False).preprocess_cell(cell, resources, index)
        return cell, resources
