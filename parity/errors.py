"""Errors that reach the user as a message and an exit status."""


class InputError(Exception):
    """The request cannot be carried out as given."""


class NoAnswerError(Exception):
    """An engine has no outputs for a case, so nothing can be established."""


class OtherBuildError(NoAnswerError):
    """The case is for another release or build of an R package than the one in use."""
