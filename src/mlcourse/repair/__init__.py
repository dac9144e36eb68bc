"""From a student's files to the notebooks that are run."""
