"""From the instructor's notebook to a verified release."""
