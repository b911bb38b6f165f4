"""The kinds of failure that are the input's fault and not ours."""


class UserError(ValueError):
    """A mistake that the user can mend. The command line shows it as one line, with no traceback."""


class BadRecord(UserError):
    """One unusable record. A job writes it to `rejects/` and goes on."""


class BadLayout(BadRecord):
    """A record or file in which no text can be found. If all the input is like that, the job does not start."""


class EmptyText(BadRecord):
    """A record whose text field holds nothing."""
