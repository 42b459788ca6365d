"""The error for a file that can be read in more than one way."""

from collections.abc import Sequence

from cchains_core.errors import InputError


class Question(InputError):
    """The data is ambiguous, and one keyword of `read_cohort` settles it.

    Attributes
    ----------
    cause
        What is in doubt, without the remedy.
    keyword, choices, suggestion
        The keyword, the values to offer for it (none for a number) and the likeliest of them. For the keyword
        ``normal``, the choices are group labels, each to be put in ``normal``, ``tumour`` or ``neither``.

    Examples
    --------
    >>> import pandas as pd
    >>> from cchains_core import read_cohort
    >>> table = pd.DataFrame({"gene": ["A", "B"], "s1": [1.5, 80.2], "s2": [9.1, 75.5]})
    >>> try:
    ...     read_cohort(table, pd.DataFrame({"sample": ["s1", "s2"], "group": ["left", "right"]}))
    ... except Question as question:
    ...     print(question.keyword, question.choices)
    normal ('left', 'right')
    """

    def __init__(
        self,
        cause: str,
        remedy: str,
        keyword: str,
        choices: Sequence[str] = (),
        suggestion: str | None = None,
    ) -> None:
        super().__init__(f"{cause}; {remedy}.")
        self.cause = f"{cause}."
        self.keyword = keyword
        self.choices = tuple(choices)
        self.suggestion = suggestion

    @property
    def without_options(self) -> str:
        """The cause alone, since the remedy is an option."""
        return self.cause
