"""`verify` grades the solved release and the blank one, as `grade` would."""

from nbformat.v4 import new_code_cell
from support import graded_cell, mlcourse


def test_tests_that_jupyter_accepts_and_grading_gets_wrong_are_found(small, tmp_path):
    (data := tmp_path / "scale.txt").write_text("1")
    solution = small.root / "solutions/hw03.py"
    solution.write_text(solution.read_text().replace("= 1 /", f"= float(np.loadtxt('{data}')) /"))
    with small.editing() as notebook:
        notebook.cells.append(graded_cell(new_code_cell, "assert np.pi > 3", "free", 1))
    small.run("build")

    result = mlcourse(small.root, "verify")

    failed = [line for line in result.output.splitlines() if line.startswith("FAILED")]
    assert (
        result.exit_code == 1
        and len(failed) == 2
        and all("grading gives" in line for line in failed)
    )
    assert "weighted_mean-equal earns 0 of 4" in result.output
    assert "hw03/free earns 1 with no answer" in result.output
