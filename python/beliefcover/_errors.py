"""What the package raises and warns."""

from __future__ import annotations

import contextlib
import json
import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple


class Choice(NamedTuple):
    """One answer to a question. Read the file again with `read_log(source, **choice.options)`."""

    label: str
    options: dict[str, Any]


class Question(NamedTuple):
    """The readings of a log among which you must choose."""

    code: str
    choices: list[Choice]


def snake_case(name: str) -> str:
    return re.sub(r"[A-Z]", lambda match: "_" + match[0].lower(), name)


def _keywords(options: dict[str, Any]) -> dict[str, Any]:
    keywords = {snake_case(name): value for name, value in options.items()}
    if "columns" in keywords:
        keywords["columns"] = {snake_case(role): column for role, column in keywords["columns"].items()}
    return keywords


class BeliefcoverError(ValueError):
    """Bad input. The message names the place and the remedy.

    Attributes:
        code: "syntax", "invalidModel", "invalidPolicy", "invalidLog", "invalidRequest", "unsupported" or "limit".
        line: The line at fault, from 1, if the input is a file.
        question: None, unless a log can be read in ways that give different answers. It has a `code` and `choices`.
    """

    __module__ = "beliefcover"

    def __init__(
        self, message: str, code: str = "invalidRequest", line: int | None = None, question: str | None = None
    ) -> None:
        self.question: Question | None = None
        if question:
            asked = json.loads(question)
            choices = [Choice(choice["label"], _keywords(choice["options"])) for choice in asked["choices"]]
            self.question = Question(asked["code"], choices)
            # The core lists the choices as JSON.
            message = message.splitlines()[0]
            for choice in asked["choices"]:
                changes = ", ".join(f"{name}={value!r}" for name, value in _keywords(choice["changes"]).items())
                message += f"\n- {choice['label']}: {changes}"
        super().__init__(message)
        self.code = code
        self.line = line


@contextlib.contextmanager
def within_limits() -> Iterator[None]:
    """For the conversion of a user's values, which may be too large to hold, or hold themselves."""
    try:
        yield
    except MemoryError:
        raise BeliefcoverError("There is not enough memory. Use a smaller input.", "limit") from None
    except RecursionError:
        raise BeliefcoverError("A value is nested too deeply, or holds itself. Use fewer levels.", "limit") from None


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
