"""What the package raises and warns."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterable


class BeliefcoverError(ValueError):
    """Bad input. The message names the place and the remedy.

    Attributes:
        code: "syntax", "invalidModel", "invalidPolicy", "invalidLog", "invalidRequest", "unsupported" or "limit".
        line: The line at fault, from 1, if the input is a file.
    """

    __module__ = "beliefcover"

    def __init__(self, message: str, code: str = "invalidRequest", line: int | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.line = line


class BeliefcoverWarning(UserWarning):
    """Something was guessed, assumed or left out. The same texts are in the result's `warnings`."""

    __module__ = "beliefcover"


def warn(messages: Iterable[str]) -> None:
    """Warns at the line of the user's code that called the package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    for message in messages:
        warnings.warn(message, BeliefcoverWarning, stacklevel=level)
