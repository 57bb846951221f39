"""A hard time limit, for work that does not look at the clock often enough by itself."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from exactproj.errors import InputError

DEFAULT_SECONDS = 10.0
MOST_SECONDS = 1e6
GRACE_SECONDS = 0.5  # between a deadline and its alarm


class Overdue(BaseException):
    """Not an `Exception`, so that no handler on the way swallows it."""


def require_timeout(seconds: float) -> None:
    if not 0 < seconds <= MOST_SECONDS:
        raise InputError(f"timeout {seconds}: give more than 0 and at most {MOST_SECONDS:.0f} s")


def _ring(*_: object) -> None:
    raise Overdue


@contextmanager
def alarm(seconds: float) -> Iterator[None]:
    """Raise `Overdue` after a time. An alarm inside another suspends it.

    This does nothing unless the timer is ours to use: on Unix, in the main thread.
    """
    if threading.current_thread() is not threading.main_thread() or sys.platform == "win32":
        yield
        return
    suspended = signal.getitimer(signal.ITIMER_REAL)
    if suspended[0] and signal.getsignal(signal.SIGALRM) is not _ring:
        yield
        return
    previous = signal.signal(signal.SIGALRM, _ring)
    report = sys.unraisablehook
    try:
        # A ring that lands in a finaliser is lost. That needs no report, as it rings again.
        sys.unraisablehook = lambda lost: None if lost.exc_type is Overdue else report(lost)
        signal.setitimer(signal.ITIMER_REAL, max(seconds, 1e-3), GRACE_SECONDS)
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *suspended)
        signal.signal(signal.SIGALRM, previous)
        sys.unraisablehook = report
