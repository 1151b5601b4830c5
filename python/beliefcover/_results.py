"""Results. Each is a class whose annotations say how to read the core's plain data into its attributes."""

from __future__ import annotations

import copy
import functools
import math
import reprlib
import types
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

from ._errors import warn
from ._requests import camel_case, snake_case

if TYPE_CHECKING:
    import pandas

Level = Literal["supported", "weak", "unsupported"]
Basis = Literal["exact", "estimate", "atLeast", "atMost", "infinite"]
Interval = tuple[float, float]
R = TypeVar("R", bound="Record")


class Quantity(float):
    """A float that says whether it is exact, an estimate or a bound.

    Attributes:
        value: The number, or None if it is infinite or outside the range of a float.
        log10: The logarithm of its size, which holds even then. None for zero and infinity.
        standard_error: The sampling error of an estimate, if it is known and reliable.
    """

    value: float | None
    sign: int
    log10: float | None
    basis: Basis
    standard_error: float | None

    def __new__(cls, fields: dict[str, Any]) -> Quantity:
        nearest = fields["value"]
        if nearest is None:
            nearest = fields["sign"] * (0.0 if (fields["log10"] or 0) < 0 else math.inf)
        quantity = super().__new__(cls, nearest)
        vars(quantity).update({"standard_error": None}, **{snake_case(name): item for name, item in fields.items()})
        return quantity

    def to_dict(self) -> dict[str, Any]:
        """The fields as they are in JSON."""
        fields = {camel_case(name): item for name, item in vars(self).items()}
        return {name: item for name, item in fields.items() if name != "standardError" or item is not None}

    def __reduce__(self) -> tuple[Any, ...]:
        return Quantity, (self.to_dict(),)

    def __str__(self) -> str:
        if self.value is None and self.log10 is not None:
            return f"{'-' * (self.sign < 0)}10^{self.log10:.2f}"
        return float.__repr__(self)

    def __repr__(self) -> str:
        return f"<Quantity: {self}, {self.basis}>"


class Verdict(str):
    """How far an answer can be trusted: the text "supported", "weak" or "unsupported", with its `reasons`."""

    level: Level
    reasons: list[str]

    def __new__(cls, fields: dict[str, Any]) -> Verdict:
        verdict = super().__new__(cls, fields["level"])
        vars(verdict).update(fields)
        return verdict

    def to_dict(self) -> dict[str, Any]:
        """The fields as they are in JSON."""
        return copy.deepcopy(vars(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return Verdict, (self.to_dict(),)


class Record:
    """A result whose fields are attributes. They are JavaScript's fields, in snake case."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self._fields = fields
        # The core leaves out some fields that have no value.
        vars(self).update(
            {name: _read(fields.get(camel_case(name)), kind) for name, kind in _kinds(type(self)).items()}
        )

    @classmethod
    def warned(cls: type[R], fields: dict[str, Any]) -> R:
        warn(fields["warnings"])
        return cls(fields)

    def to_dict(self) -> dict[str, Any]:
        """The whole result as plain data, with the names that it has in JavaScript and in the command's JSON."""
        return copy.deepcopy(self._fields)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Record) or self._fields.keys() != other._fields.keys():
            return False
        pairs = ((item, other._fields[name]) for name, item in self._fields.items())
        return all(np.array_equal(a, b) if isinstance(a, np.ndarray) else a == b for a, b in pairs)

    def __repr__(self) -> str:
        short = reprlib.Repr()
        short.maxother = short.maxstring = 100
        fields = (f"{name}={short.repr(getattr(self, name))}" for name in _kinds(type(self)))
        return f"{type(self).__name__}({', '.join(fields)})"


class Records(list[R]):
    """A list of results of one kind."""

    def to_frame(self) -> pandas.DataFrame:
        """A row for each. An interval is `low` and `high`, and what is withheld is NaN."""
        return frame_of([_cells(record) for record in self])


def _cells(record: Record) -> dict[str, Any]:
    cells: dict[str, Any] = {}
    for name in _kinds(type(record)):
        value = getattr(record, name)
        if name == "interval":
            cells["low"], cells["high"] = value or (math.nan, math.nan)
        elif name == "difference":
            low, high = (value and value.interval) or (math.nan, math.nan)
            cells |= {name: float(value.value) if value else math.nan, f"{name}_low": low, f"{name}_high": high}
            cells["direction"] = value and value.direction
        elif name == "value" or isinstance(value, Quantity):
            cells[name] = math.nan if value is None else float(value)
        elif isinstance(value, Verdict):
            cells[name] = value.level
        elif not isinstance(value, Record | Records):
            cells[name] = value
    return cells


_kinds: Callable[[type], dict[str, Any]] = functools.cache(get_type_hints)


def _read(value: Any, kind: Any) -> Any:
    """Plain data as the type that an annotation gives."""
    origin, parts = get_origin(kind), get_args(kind)
    if value is None:
        return None
    if origin in (Union, types.UnionType):
        return _read(value, parts[0])
    if origin in (list, Records):
        return origin(_read(item, parts[0]) for item in value)
    if origin is tuple:
        return tuple(value)
    is_ours = origin is None and isinstance(kind, type) and issubclass(kind, Record | Quantity | Verdict)
    return kind(value) if is_ours else value


def frame_of(rows: list[dict[str, Any]]) -> pandas.DataFrame:
    import pandas

    return pandas.DataFrame(rows)


class Written(Record):
    """A file's text, with a warning for anything that its format can't hold.

    A log whose roles can't be guessed has `options` too, and reads back by `read_log(text, **options)`.
    """

    text: str
    warnings: list[str]
    options: dict[str, Any] | None


class BeliefUpdate(Record):
    """The next belief, and the probability of the observation that led to it. For a batch, each has a row for each."""

    belief: NDArray[np.float64] | None
    probability: Any

    def __init__(self, belief: NDArray[np.float64] | None, probability: float | NDArray[np.float64]) -> None:
        # Reading the annotations would take longer than the update.
        self._fields = {"belief": belief, "probability": probability}
        self.belief, self.probability = belief, probability


class Beliefs(Record):
    """Beliefs, one in each row.

    Attributes:
        basis: Of reachable beliefs, "exact" if they are all of them.
        impossible_rows: Of a log's beliefs, how many observations the model rules out. The filter ignores those.
    """

    beliefs: NDArray[np.float64]
    dimension: int
    basis: Basis | None
    impossible_rows: int | None

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.beliefs, dtype) if copy else np.asarray(self.beliefs, dtype)

    def to_frame(self) -> pandas.DataFrame:
        """A row for each belief, and a column for each state's index."""
        import pandas

        return pandas.DataFrame(self.beliefs)


class Cover(Record):
    """An ε-net of some beliefs. It can be given wherever an abstraction goes.

    Attributes:
        centers, center_beliefs: The rows that are centres, and the beliefs in them.
        assignment: For each row, the index in `centers` of its nearest centre.
        radius: The largest distance from a row to its centre.
    """

    centers: NDArray[np.uint32]
    center_beliefs: NDArray[np.float64]
    assignment: NDArray[np.uint32]
    radius: float

    def _as_data(self) -> dict[str, Any]:
        return {"kind": "cover", "centers": self.center_beliefs}

    def to_frame(self) -> pandas.DataFrame:
        """A row for each belief, with the index of its `ball` and the row of that ball's `center`."""
        import pandas

        return pandas.DataFrame({"ball": self.assignment, "center": self.centers[self.assignment]})


class RuleColumn(Record):
    """A column that a rule can test: its `categories`, or the `range` of its numbers."""

    name: str
    categories: list[str] | None
    range: Interval | None


class FdvfRatio(Record):
    """The FDVF ratio, at the deepest `step` that could be enumerated."""

    ratio: Quantity
    step: int


class CoverageCoefficients(Record):
    """Each is 1 where the behaviour policy is the target, and grows as the data covers the target less well."""

    bellman: Quantity
    l2: Quantity
    linf: Quantity
    fdvf: FdvfRatio | None

    def _quantities(self) -> dict[str, Quantity]:
        found = {"bellman": self.bellman, "l2": self.l2, "linf": self.linf}
        return found if self.fdvf is None else {**found, "fdvf": self.fdvf.ratio}


class Coverage(Record):
    """Coverage on histories and on an abstraction, with the `centers` of a cover that was built from its radius."""

    history: CoverageCoefficients
    abstract: CoverageCoefficients
    centers: NDArray[np.float64] | None
    cover_basis: Basis | None

    def __init__(self, fields: dict[str, Any]) -> None:
        super().__init__({**fields, "centers": np.array(fields["centers"])} if "centers" in fields else fields)

    def to_frame(self) -> pandas.DataFrame:
        """A row for each coefficient on each space. `log10` holds where `value` is past the range of a float."""
        return frame_of(
            [
                {"space": space, "coefficient": name, "value": float(found), "log10": found.log10, "basis": found.basis}
                for space in ("history", "abstract")
                for name, found in getattr(self, space)._quantities().items()
            ]
        )


class Condition(Record):
    """One of the paper's conditions, with its two sides."""

    name: str
    left: Quantity
    right: Quantity
    met: bool


class Constant(Record):
    """One of a theorem's constants."""

    name: str
    meaning: str
    value: Quantity


class Guarantee(Record):
    """A theorem's bound on one abstraction, and what it is made of."""

    epsilon: float
    size: int | None
    coverage: Quantity
    bound: Quantity
    l2_coverage: Quantity | None
    l2_bound: Quantity | None
    abstraction_error: Quantity
    certificate: Quantity | None
    conditions: Records[Condition]


class Guarantees(Record):
    """One theorem's bound for each abstraction, and for histories. `best` is an index in `abstractions`."""

    abstractions: Records[Guarantee]
    best: int | None
    histories: Guarantee
    trivial: Quantity
    constants: Records[Constant]
    notes: list[str]

    def to_frame(self) -> pandas.DataFrame:
        """A row for each abstraction."""
        return frame_of(
            [
                {
                    "epsilon": row.epsilon,
                    "size": row.size,
                    "coverage": float(row.coverage),
                    "coverage_basis": row.coverage.basis,
                    "bound": float(row.bound),
                    "bound_basis": row.bound.basis,
                }
                for row in self.abstractions
            ]
        )


class Solution(Record):
    """A policy, with bounds on the optimal value."""

    policy: dict[str, Any]
    lower: float
    upper: float
    converged: bool
    beliefs: int
    work: float
