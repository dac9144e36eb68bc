"""The errors that are someone's to fix, as opposed to faults in this program."""


class UsageError(Exception):
    """The instructor must change something. The message gives the cause and the remedy."""


class Ungradable(Exception):
    """One student's work cannot be graded. The message gives the reason; the batch goes on."""
