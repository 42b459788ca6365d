"""The exceptions that callers are expected to handle."""


class InputError(ValueError):
    """The data or the settings cannot be used. The message is one line with the cause and the remedy."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""
