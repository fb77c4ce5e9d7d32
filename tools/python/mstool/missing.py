"""Missing values: None, NaN, NaT, pandas.NA and NumPy's masked constant."""

from collections.abc import Iterable
from itertools import filterfalse
from numbers import Number
from typing import Any, NoReturn

import numpy as np

_MISSING_TYPE_NAMES = "NoneType", "NAType", "NaTType", "MaskedConstant"


def is_missing(value: Any) -> bool:
    if isinstance(value, Number | np.datetime64):
        return bool(value != value)
    return type(value).__name__ in _MISSING_TYPE_NAMES


def find_first_present(values: Iterable[Any]) -> Any:
    """Returns the first of `values` that is not missing, or None."""
    return next(filterfalse(is_missing, values), None)


def raise_missing_value(name: str, row: int) -> NoReturn:
    raise ValueError(f"{name} has a missing value in row {row}; remove that row, or fill it")


def check_not_nan(column: Any, name: str) -> None:
    """Checks only a NumPy array of floats."""
    if isinstance(column, np.ndarray) and column.dtype.kind == "f" and np.isnan(column).any():
        raise_missing_value(name, int(np.nonzero(np.isnan(np.atleast_1d(column)))[0][0]))
