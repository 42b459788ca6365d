"""The exceptions that callers are expected to handle."""

import re


class InputError(ValueError):
    """The data or the settings cannot be used. The message is one line with the cause and the remedy.

    A command's option appears in it only in brackets, as in "give a sample sheet (--samples)".

    Examples
    --------
    >>> InputError("There are no groups; give a sample sheet (--samples).").without_options
    'There are no groups; give a sample sheet.'
    """

    @property
    def without_options(self) -> str:
        """The message for someone who is not using a command."""
        return re.sub(r" \(--[^()]*\)", "", str(self))


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it.

    Examples
    --------
    >>> from cchains_core import Cohort, discover
    >>> def stop(step, done):
    ...     raise Cancelled
    >>> discover(Cohort.from_array([[1, 0, 0], [1, 1, 0]], binary=True), progress=stop)
    Traceback (most recent call last):
    cchains_core.errors.Cancelled
    """
