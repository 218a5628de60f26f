"""The Bjontegaard-delta rate between two encoding ladders."""

import ctypes
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _abi
from ._library import c_text, call


def _points(rates: ArrayLike, scores: ArrayLike) -> tuple[Any, int]:
    """None at all if they do not pair, which the library refuses."""
    x, y = np.asarray(rates, np.float64), np.asarray(scores, np.float64)
    pairs = list(zip(x, y, strict=True)) if x.ndim == 1 and x.shape == y.shape else []
    return _abi.array_of(_abi.VmafxPoint, pairs), len(pairs)


def bd_rate(
    anchor_rates: ArrayLike,
    anchor_scores: ArrayLike,
    test_rates: ArrayLike,
    test_scores: ArrayLike,
    *,
    method: Literal["pchip", "cubic"] = "pchip",
) -> float:
    """By how many percent the test ladder's bit rate exceeds the anchor's at equal quality.

    It is the mean over the scores that both reach, so -30 is a saving of 30%. "pchip" joins the
    points piecewise; "cubic" is Bjontegaard's single polynomial.
    """
    anchor, test = _points(anchor_rates, anchor_scores), _points(test_rates, test_scores)
    percent = ctypes.c_double()
    call("bd_rate", *anchor, *test, c_text(str(method)), percent)
    return percent.value
