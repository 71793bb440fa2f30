"""DAQP on a sequence of QPs, each started from the active set of the last.

Its Python interface sets the problem up anew on each call, so only the time that it reports for
the solve counts. That leaves out the update of q and the bounds, which our time includes.
"""

import ctypes

import numpy as np
from timing import Array, Solver, Timed

ACTIVE, LOWER = 1, 2


def warm(p: Array, a: Array, costs: Array, limits: Array, singular: bool) -> Solver:
    """Each row of limits bounds the variables and then the rows of a, from above and, negated, from below."""
    import daqp

    settings = {"eps_prox": 1e-4, "eta_prox": 1e-9} if singular else {}
    sense = np.zeros(limits.shape[1], dtype=ctypes.c_int)

    def solve() -> Timed:
        values, seconds = [], 0.0
        for q, limit in zip(costs, limits, strict=True):
            x, _, flag, info = daqp.solve(p, q.copy(), a, limit.copy(), -limit, sense, **settings)
            if flag != 1:
                raise RuntimeError(f"exit flag {flag}")
            sense[:] = ACTIVE * (info["lam"] != 0) + LOWER * (info["lam"] < 0)
            values.append(x @ p @ x / 2 + q @ x)
            seconds += info["solve_time"]
        return Timed(values, seconds)

    return solve
