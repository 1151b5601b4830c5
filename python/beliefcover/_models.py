"""Models: making, reading and writing them, with their policies."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._errors import BeliefcoverError, warn
from ._logs import Log, handle_of
from ._policies import functions_in
from ._requests import Policy, Progress, Source, content, format_for, label, plain, request, save
from ._results import Written


class Model:
    """A finite POMDP. Get one from `Model.from_arrays`, `read_model`, `preset` or `fit_model`."""

    __module__ = "beliefcover"

    def __init__(self, handle: _core.Model) -> None:
        self._handle = handle

    @staticmethod
    def from_arrays(
        transition: ArrayLike,
        emission: ArrayLike,
        reward: ArrayLike,
        discount: float,
        *,
        initial: ArrayLike | None = None,
        first_emission: ArrayLike | None = None,
        states: Iterable[object] | None = None,
        actions: Iterable[object] | None = None,
        observations: Iterable[object] | None = None,
    ) -> Model:
        """Checks dense arrays, and makes a model of them.

        Args:
            transition: `[action, state, next state]`.
            emission: `[action, next state, observation]`.
            reward: `[state, action]`.
            discount: From 0 to 1.
            initial: The distribution of the first state. The default is uniform.
            first_emission: `[state, observation]`, if something is observed before the first action.
            states, actions, observations: Their names. The defaults are s0, a0, o0 and so on.
        """
        names = {"states": states, "actions": actions, "observations": observations}
        arrays = {
            "transition": numbers(transition, "transition", "action", "state", "next state"),
            "emission": numbers(emission, "emission", "action", "next state", "observation"),
            "reward": numbers(reward, "reward", "state", "action"),
            "discount": discount,
            "initial": None if initial is None else numbers(initial, "initial", "state").tolist(),
            "first_emission": (
                None if first_emission is None else numbers(first_emission, "first_emission", "state", "observation")
            ),
            **{kind: None if given is None else [label(name) for name in given] for kind, given in names.items()},
        }
        return Model(_core.Model.from_arrays(arrays))

    def to_arrays(self) -> dict[str, Any]:
        """The arguments of `from_arrays`. A reward that depends on the outcome becomes its expectation."""
        names = {"states": self.states, "actions": self.actions, "observations": self.observations}
        return {**self._handle.tables(), "discount": self.discount, "initial": self.initial, **names}

    @property
    def states(self) -> list[str]:
        """The names of the states."""
        return self._handle.states

    @property
    def actions(self) -> list[str]:
        """The names of the actions."""
        return self._handle.actions

    @property
    def observations(self) -> list[str]:
        """The names of the observations."""
        return self._handle.observations

    @property
    def discount(self) -> float:
        """The discount γ."""
        return self._handle.discount

    @property
    def initial(self) -> NDArray[np.float64]:
        """The distribution of the first state."""
        return self._handle.initial

    @property
    def warnings(self) -> list[str]:
        """Departures from the file's format that were accepted, or notes on how the model was fitted."""
        return self._handle.warnings

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self._handle == other._handle

    def __repr__(self) -> str:
        states, actions, observations = len(self.states), len(self.actions), len(self.observations)
        return f"<Model: {states} states, {actions} actions, {observations} observations>"


class Preset(NamedTuple):
    """A built-in model, with the policy that logs data and the policy to evaluate."""

    model: Model
    behavior: dict[str, Any]
    target: dict[str, Any]


def numbers(values: ArrayLike, name: str, *axes: str) -> NDArray[np.float64]:
    remedy = f"Give an array of numbers by {', '.join(axes)}."
    try:
        array = np.asarray(values, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise BeliefcoverError(f"{name} is not a regular array of numbers. {remedy}") from error
    if array.ndim != len(axes):
        raise BeliefcoverError(f"{name} has the shape {array.shape}. {remedy}")
    return array


def model_handle(model: Model) -> _core.Model:
    if not isinstance(model, Model):
        raise BeliefcoverError(f"model is a {type(model).__name__}, not a Model. Give read_model's, or a preset's.")
    return model._handle


def _warned(handle: _core.Model) -> Model:
    warn(handle.warnings)
    return Model(handle)


def preset(name: str, **settings: Any) -> Preset:
    """A built-in model and its policies, such as `preset("tiger")` or `preset("ring", states=300)`."""
    model, behavior, target = _core.preset(request(name=name, **settings))
    return Preset(Model(model), behavior, target)


def read_model(source: Source) -> Model:
    """Reads a `.pomdp`, MDP, POMDPX or JSON model, from a path or its content."""
    return _warned(_core.read_model(content(source)))


def write_model(
    model: Model, path: str | os.PathLike[str] | None = None, *, format: Literal["json", "pomdp"] | None = None
) -> Written:
    """A model as a file's `text`, which is saved if there is a `path`. The format is that path's ending, or JSON.

    It warns of anything that the format can't hold.
    """
    fields = request(format=format or format_for(path, ["json", "pomdp"]))
    written = Written.warned(_core.write_model(model_handle(model), fields))
    save(written.text, path)
    return written


def read_policy(model: Model, sources: Source | Sequence[Source]) -> dict[str, Any]:
    """Reads an `.alpha` file, a `.pg` file, a list of both, SARSOP's `.policy` or JSON."""
    files = sources if isinstance(sources, list | tuple) else [sources]
    policy = _core.read_policy(model_handle(model), [content(file) for file in files])
    warn(policy.get("warnings", []))
    return policy


def write_policy(
    model: Model,
    policy: Policy,
    path: str | os.PathLike[str] | None = None,
    *,
    format: Literal["json", "alpha", "pg"] | None = None,
) -> Written:
    """A policy as a file's `text`, which is saved if there is a `path`. The format is that path's ending, or JSON.

    It warns of anything that the format can't hold.
    """
    if any(functions_in(policy)):
        raise BeliefcoverError("A function can't be written as a policy's file. Keep its code.", "invalidPolicy")
    fields = request(format=format or format_for(path, ["json", "alpha", "pg"]))
    written = Written.warned(_core.write_policy(model_handle(model), plain(policy, "policy"), fields))
    save(written.text, path)
    return written


def fit_model(
    log: Log,
    *,
    states: int | None = None,
    discount: float | None = None,
    seed: int | None = None,
    budget: float | None = None,
    progress: Progress | None = None,
) -> Model:
    """Fits a POMDP to a log's observations. Without `states`, their number is chosen on held-out episodes."""
    fields = request(states=states, discount=discount, seed=seed, budget=budget)
    return _warned(_core.fit_model(handle_of(log), fields, progress))
