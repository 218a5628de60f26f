"""The Bjontegaard-delta rate between two encoding ladders."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._library import Error

FEWEST_POINTS = {"pchip": 2, "cubic": 4}

Vector = NDArray[np.float64]


def _curve(name: str, rates: ArrayLike, scores: ArrayLike, fewest: int) -> tuple[Vector, Vector]:
    """The scores, rising, and the logarithms of their rates."""
    x, y = np.asarray(scores, np.float64), np.asarray(rates, np.float64)
    if x.ndim != 1 or x.shape != y.shape or len(x) < fewest:
        raise Error(f"the {name} ladder needs as many rates as scores, and at least {fewest}")
    if not (np.isfinite([x, y]).all() and (y > 0).all()):
        raise Error(f"the {name} ladder needs finite scores and positive rates")
    order = np.argsort(y)
    x, y = x[order], y[order]
    for i in np.flatnonzero(np.diff(x) <= 0):
        raise Error(
            f"the {name} ladder's score must rise with its rate, but it goes from {x[i]:g} at "
            f"{y[i]:g} to {x[i + 1]:g} at {y[i + 1]:g}: leave one of the two out"
        )
    return x, np.log(y)


def _area(x: Vector, y: Vector, low: float, high: float, method: str) -> float:
    if method == "cubic":
        integral = np.polynomial.Polynomial.fit(x, y, 3).integ()
        return float(integral(high) - integral(low))
    from scipy.interpolate import PchipInterpolator

    return float(PchipInterpolator(x, y).integrate(low, high))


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
    if method not in FEWEST_POINTS:
        raise Error(f"unknown method {method!r}; there are pchip and cubic", "name")
    anchor = _curve("anchor", anchor_rates, anchor_scores, FEWEST_POINTS[method])
    test = _curve("test", test_rates, test_scores, FEWEST_POINTS[method])
    low, high = max(anchor[0][0], test[0][0]), min(anchor[0][-1], test[0][-1])
    if low >= high:
        raise Error("the two ladders have no range of scores in common")
    difference = _area(*test, low, high, method) - _area(*anchor, low, high, method)
    return float(100 * np.expm1(difference / (high - low)))
