"""Python's arguments as the core's requests, which are plain JSON data."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np

from . import _core
from ._errors import BeliefcoverError, within_limits
from ._errors import snake_case as snake_case
from ._policies import FunctionPolicy

Policy: TypeAlias = Mapping[str, Any] | FunctionPolicy
"""A policy as in JSON, such as `{"kind": "uniform"}`; or a `BeliefPolicy` or a `HistoryPolicy`."""

Progress: TypeAlias = Callable[[float], object]
"""Is called with the fraction of a long call that is done. If it raises, the call stops and raises the same."""

Source: TypeAlias = str | os.PathLike[str] | bytes | IO[bytes] | IO[str]
"""A path, an open file, or a file's content."""


def camel_case(name: str) -> str:
    return re.sub(r"_([a-z0-9])", lambda match: match[1].upper(), name)


def label(value: object) -> str:
    """A name as the core spells it: 1.0 is "1", and True is "true"."""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    return str(int(value)) if isinstance(value, float | np.floating) and value.is_integer() else str(value)


def plain(value: Any, name: str) -> Any:
    """JSON data. `name` is the field that holds it, for an error."""
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, int):
        return value if abs(value) < 2**63 else str(value)
    if isinstance(value, float):
        if not math.isfinite(value):
            raise BeliefcoverError(f"{name} holds {float(value)}. Give a finite number.")
        # So that 1e5 may be given for a count.
        return int(value) if value.is_integer() and abs(value) < 2**53 else float(value)
    if isinstance(value, Mapping):
        return {label(key): plain(item, label(key)) for key, item in value.items()}
    if hasattr(type(value), "_as_data"):
        return plain(value._as_data(), name)
    if hasattr(value, "tolist"):
        return plain(value.tolist(), name)
    if isinstance(value, Sequence):
        return [plain(item, name) for item in value]
    if callable(value) and name in ("policy", "behavior", "target"):
        raise BeliefcoverError(f"{name} is a function. Say what it reads, as BeliefPolicy(f) or HistoryPolicy(f).")
    raise BeliefcoverError(f"{name} holds a {type(value).__name__}. Give numbers, text, lists and dicts.")


def with_core_names(fields: Any) -> Any:
    """A dict whose own keys are in camel case. Keys further in are left alone, since they may be the user's names."""
    if not isinstance(fields, Mapping):
        return fields
    return {camel_case(label(key)): value for key, value in fields.items()}


def estimator_of(given: Any) -> Any:
    """An estimator from its kind, or from a dict. The kind may be in snake case."""
    fields = {"kind": given} if isinstance(given, str) else given
    if isinstance(fields, Mapping) and isinstance(fields.get("kind"), str):
        return {**fields, "kind": camel_case(fields["kind"])}
    return fields


@within_limits()
def request(**fields: Any) -> dict[str, Any]:
    """Leaves out what is None, which takes the core's default."""
    return {camel_case(name): plain(value, name) for name, value in fields.items() if value is not None}


def path_of(source: object) -> Path | None:
    """Text is a file's content if it has several lines or is JSON, and otherwise a path."""
    if isinstance(source, str) and re.search(r'[\n\r]|^\s*$|^\s*(\[\s*)?\{\s*"', source):
        return None
    return Path(source).expanduser() if isinstance(source, str | os.PathLike) else None


@within_limits()
def content(source: Any) -> bytes:
    if path := path_of(source):
        _core.check_size(size=path.stat().st_size)
        return path.read_bytes()
    data = source.read() if hasattr(source, "read") else source
    if isinstance(data, str):
        return data.encode()
    if isinstance(data, bytes | bytearray | memoryview):
        return bytes(data)
    raise BeliefcoverError(f"The source is a {type(source).__name__}. Give a path, an open file or a file's content.")


def save(text: str, path: str | os.PathLike[str] | None) -> None:
    if path is not None:
        Path(path).expanduser().write_text(text, "utf8", newline="")


def format_for(path: str | os.PathLike[str] | None, formats: Sequence[str]) -> str:
    """The format that a path's ending names. Without a path or an ending, the first."""
    ending = "" if path is None else Path(path).suffix[1:].lower()
    if ending and ending not in formats:
        raise BeliefcoverError(f"A .{ending} file can't be written. End the path in .{' or .'.join(formats)}.")
    return ending or formats[0]
