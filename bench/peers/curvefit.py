"""Curve fits by SciPy, as its users call it: a model in NumPy, and no Jacobian."""

import numpy as np
from scipy.optimize import curve_fit
from timing import Array, Solver


def scipy(model: str, parameters: list[str], start: Array, y: Array, **columns: Array) -> Solver:
    names = {name: getattr(np, name) for name in ("exp", "sin", "cos", "pi")} | {"atan": np.arctan} | columns
    curve = eval(f"lambda _, {', '.join(parameters)}: {model.partition('=')[2].replace('^', '**')}", names)
    np.seterr(all="ignore")

    def solve() -> list[float]:
        residuals = curve_fit(curve, None, y, start, maxfev=100_000, full_output=True)[2]["fvec"]
        return [residuals @ residuals]

    return solve
