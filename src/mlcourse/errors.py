"""The error that is someone's to fix, as opposed to a fault in this program."""


class UsageError(Exception):
    """The instructor must change something. The message gives the cause and the remedy."""
