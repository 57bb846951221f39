"""The errors that reach users, and the exit statuses of the command line."""

from enum import IntEnum


class Status(IntEnum):
    OK = 0
    WRONG = 1
    BAD_INPUT = 2
    UNDECIDED = 3


class ExactprojError(Exception):
    """An error whose message is complete as it stands: it is shown without a traceback."""

    status = Status.BAD_INPUT


class InputError(ExactprojError, ValueError):
    """Bad input. The message names the place and the cause."""


class NotCertified(ExactprojError, ArithmeticError):
    """The input is good, but no answer could be certified."""

    status = Status.UNDECIDED
