"""Numbers of any type as floats, without losing what a float cannot hold."""

from __future__ import annotations

import numbers
import sys
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# Integers up to this size are floats too.
EXACT = 2**53


def as_array(values: Any) -> Array:
    """The values in their own type, with None or NaN for any that are missing."""
    # NumPy imports `ma` when it is first named, which takes as long as a large join.
    if "numpy.ma" in sys.modules and np.ma.isMaskedArray(values) and np.ma.is_masked(values):
        return np.where(np.ma.getmaskarray(values), np.array(np.nan, dtype=object), values.data)
    if hasattr(values, "detach"):
        values = values.detach()
        # NumPy has no such type, and float32 holds all of its values.
        if "bfloat16" in str(getattr(values, "dtype", "")):
            values = values.float()
    if hasattr(values, "__dlpack__") and not hasattr(values, "__array__"):
        return np.from_dlpack(values)
    try:
        array = np.asarray(values)
    except ValueError:
        return np.array(values, dtype=object)
    # NumPy rounds a large integer that stands among floats or nulls.
    if array.dtype == np.float64 and not isinstance(values, np.ndarray):
        is_integer = "int" in str(getattr(values, "dtype", getattr(values, "type", "int"))).lower()
        if is_integer and np.any(np.abs(array) >= EXACT):
            listed = (getattr(values, name, None) for name in ("to_pylist", "to_list"))
            return np.array(next((method() for method in listed if method), values), dtype=object)
    return array


def is_missing(value: Any) -> bool:
    return value is None or value is getattr(sys.modules.get("pandas"), "NA", None)


def split(array: Array) -> tuple[Array, Array | None]:
    """The nearest floats, contiguous, and what rounding to them lost, if anything."""
    kind = array.dtype.kind
    size = array.dtype.itemsize
    if kind == "f" and size <= 8:
        return np.require(array, np.float64 if size == 8 else np.float32, ["C", "A"]), None
    if kind in "iu" and (
        size < 8 or not array.size or -EXACT <= int(array.min()) <= int(array.max()) <= EXACT
    ):
        return np.ascontiguousarray(array, np.float64), None
    if kind in "iu":
        low = array % 2048
        high = (array - low).astype(np.float64)
        floats = high + low
        lost = (high - floats) + low
    elif kind == "f":
        with np.errstate(all="ignore"):
            floats = array.astype(np.float64)
            lost = np.where(np.isfinite(floats), array - floats, 0).astype(np.float64)
    elif kind == "O":
        pairs = np.array([_split_one(value) for value in array.flat], np.float64)
        floats, lost = pairs.reshape(-1, 2).T.reshape(2, *array.shape)
    else:
        raise TypeError(f"expected bounds that are floats or integers, but got {array.dtype}")
    return np.ascontiguousarray(floats), lost if lost.any() else None


def _split_one(value: Any) -> tuple[float, float]:
    if is_missing(value):
        return np.nan, 0
    if not isinstance(value, (numbers.Real, Decimal)):
        raise TypeError(f"expected a bound that is a number, but got {type(value).__name__}")
    try:
        nearest = float(value)
    except OverflowError:
        return np.inf, 0
    return nearest, int(value) - int(nearest) if isinstance(value, numbers.Integral) else 0


def ranks(floats: Array, lost: Array) -> Array:
    """Small floats that are in the same order as the exact numbers."""
    is_finite = np.isfinite(floats)
    ranked = floats.astype(np.float64)
    # Complex numbers sort by their real part first.
    ranked[is_finite] = np.unique(floats[is_finite] + 1j * lost[is_finite], return_inverse=True)[1]
    return ranked
