"""What relsim raises and warns of."""


class RelsimError(Exception):
    """A fault the user can mend. The message names the cause and the remedy."""


class ResumableError(RelsimError):
    """The machine or the cluster stopped a run, and not its input, so the finished work is kept."""


class UnknownTermWarning(UserWarning):
    """A term is not in the model, so a score of 0 means "unknown" and not "dissimilar"."""
