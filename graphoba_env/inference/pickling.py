"""Joblib, Dask and Ray hand arrays over read-only.

Kernels write to some of them. To Numba the rest are of another type, for which it would compile a
kernel again or refuse it.
"""

import operator
from typing import Any

import numpy as np


def _writable(value: Any) -> Any:
    """Return an array or a named tuple of arrays, with copies of those that are read-only."""
    if isinstance(value, np.ndarray):
        return np.require(value, requirements=("ALIGNED", "WRITEABLE", "ENSUREARRAY"))
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        fields: list[Any] = [_writable(field) for field in value]
        return value if all(map(operator.is_, fields, value)) else type(value)(*fields)
    return value


class KeptWritable:
    """An object whose attributes are made writable when it is unpickled."""

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update((name, _writable(value)) for name, value in state.items())
