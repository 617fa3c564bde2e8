"""Checks of arguments, whose errors name the argument and the value.

Examples:
    >>> from graphoba_env import checks
    >>> checks.whole_number("depth", 0)
    Traceback (most recent call last):
    ValueError: depth must be a whole number of at least 1, got 0
"""

import math
from collections.abc import Collection, Hashable, Sequence
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

__all__ = ["numbers", "one_of", "positive_number", "whole_number"]

Choice = TypeVar("Choice")


def whole_number(name: str, value: object, least: int = 1) -> int:
    """Check that a value is a whole number.

    Args:
        name: What the error calls the argument.
        value: What was passed.
        least: The smallest number allowed.

    Returns:
        The value as an int.

    Raises:
        ValueError: It is too small, a bool, or no whole number.
    """
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, got {value!r}")
    return int(value)


def positive_number(name: str, value: object) -> float:
    """Check that a value is a finite number above 0.

    Args:
        name: What the error calls the argument.
        value: What was passed.

    Returns:
        The value as a float.

    Raises:
        ValueError: It is anything else.
    """
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise ValueError(f"{name} must be a finite number above 0, got {value!r}")
    return float(value)


def beta_parameters(name: str, value: Sequence[float]) -> tuple[float, float]:
    """Return the two parameters of a Beta distribution as floats."""
    if np.shape(value) != (2,):
        raise ValueError(f"{name} must be the two parameters of a Beta, got {value!r}")
    return positive_number(name, value[0]), positive_number(name, value[1])


def one_of(name: str, value: Choice, known: Collection[object]) -> Choice:
    """Check that a value is one of some choices.

    Args:
        name: What the error calls the argument.
        value: What was passed.
        known: The choices, which the error lists.

    Returns:
        The value.

    Raises:
        ValueError: It is none of them.
    """
    if value not in list(known):
        raise ValueError(f"unknown {name} {value!r}; known: {', '.join(map(str, known))}")
    return value


def numbers(name: str, values: ArrayLike, low: float, high: float) -> np.ndarray:
    """Check that one number, or each of an array, is finite and in a range.

    Args:
        name: What the error calls the argument.
        values: What was passed.
        low: The smallest number allowed.
        high: The largest.

    Returns:
        A new float array of the same shape.

    Raises:
        ValueError: An entry is out of range, or no number.
    """
    try:
        array = np.array(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers only: {error}") from None
    good = np.isfinite(array) & (array >= low) & (array <= high)
    require(name, array, good, f"must be a finite number from {low:g} to {high:g}")
    return array


def indices(name: str, values: ArrayLike, size: int, what: str) -> np.ndarray:
    """Return an integer array whose entries all lie in [0, size)."""
    array = np.asarray(values)
    if array.dtype.kind not in "iub":
        array = numbers(name, values, -math.inf, math.inf)
        require(name, array, array == np.round(array), "must be a whole number")
    require(name, array, (array >= 0) & (array < size), f"must be {what}, 0 to {size - 1}")
    return array.astype(np.int64, copy=False)


def require(name: str, array: np.ndarray, good: np.ndarray, rule: str) -> None:
    """Name the first entry of `array` that is not `good`."""
    if not good.all():
        where = np.unravel_index(np.argmin(good), good.shape)
        place = f"[{', '.join(map(str, where))}]" if where else ""
        raise ValueError(f"{name}{place} {rule}, got {array[where]}")


def in_vertex_order(values: Any, names: Sequence[Hashable] | None = None) -> Any:
    """Put a pandas object's rows in vertex order, if its index holds their numbers or `names`.

    Anything else is returned as it is.
    """
    if not hasattr(values, "sort_index"):
        return values
    row_of = {key: row for row, key in enumerate(values.index)}
    for keys in range(len(values)), names:
        if keys is not None and len(keys) == len(values) and row_of.keys() == set(keys):
            return values.iloc[[row_of[key] for key in keys]]
    return values


def read_only(array: np.ndarray) -> np.ndarray:
    """Return a view that cannot be written to."""
    view = array.view()
    view.setflags(write=False)
    return view
