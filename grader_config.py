"""Every setting of the course, nbgrader's and ours."""

from mlcourse.plugins import plug_in

c = get_config()

# nbgrader's own commands and Formgrader use our engine, and keep hidden tests out of feedback.
plug_in(c)

c.CourseDirectory.course_id = "ml4physics"
c.ClearSolutions.code_stub = {
    "python": "# Replace the next line with your answer.\nraise NotImplementedError()"
}

# Limits on a student's code. Passing one costs only the function that did it. Time counts while
# the code computes or sleeps, not while it waits for a core, so a busy machine changes no grade.
c.Grading.seconds = 20  # For one statement, or one call of an answer.
c.Grading.total_seconds = 600  # For a whole notebook. Past this, the student gets `attention`.
c.Grading.memory_mb = 2048  # On top of the loaded libraries.
c.Grading.processes = 32
c.Grading.disk_mb = 256
c.Grading.output_kb = 500  # For one cell. More is dropped, and costs nothing.
c.Grading.submission_mb = 200  # For one student's files, unzipped.

# Code that no test needs is skipped, and a figure is drawn only in a cell that a person marks.
# True runs and draws everything, for Formgrader to show. See docs/engine.md.
c.Grading.run_figures = False

# More folders that students' code may read, such as a shared data set.
c.Grading.readable = []

# True runs students' code with all your rights, like --unconfined. See docs/sandbox.md.
c.Grading.unconfined = False

# There is no late penalty until you set one. See docs/lateness.md.
c.Grading.deadlines = {
    # "hw02": {
    #     "due": "2027-02-05 23:59",
    #     "timezone": "America/Chicago",
    #     "penalty_per_day": 10,  # Percent of the full score, for each day begun.
    #     "extensions": {"48211": "2027-02-08 23:59"},
    #     "handed_in": {"48213": "2027-02-06 09:30"},  # A time that the download lacks.
    # },
}
