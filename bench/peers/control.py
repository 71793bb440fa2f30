"""DAQP on a sequence of QPs, each started from the active set of the last.

Its Python interface sets the problem up anew on each call. With iterations_only, the time is the one
that it reports for its iterations, without that set-up, the update of q and the bounds, or any check.
"""

import ctypes
import time

import numpy as np
from timing import Array, Solver, Timed

ACTIVE, LOWER = 1, 2


def warm(p: Array, a: Array, costs: Array, limits: Array, singular: bool, iterations_only: bool) -> Solver:
    """Each row of limits bounds the variables and then the rows of a, from above and, negated, from below."""
    import daqp

    settings = {"eps_prox": 1e-4, "eta_prox": 1e-9} if singular else {}
    sense = np.zeros(limits.shape[1], dtype=ctypes.c_int)

    def solve() -> Timed:
        values, seconds = [], 0.0
        for q, limit in zip(costs, limits, strict=True):
            cost, upper, lower = q.copy(), limit.copy(), -limit
            start = time.perf_counter()
            x, _, flag, info = daqp.solve(p, cost, a, upper, lower, sense, **settings)
            seconds += info["solve_time"] if iterations_only else time.perf_counter() - start
            if flag != 1:
                raise RuntimeError(f"exit flag {flag}")
            sense[:] = ACTIVE * (info["lam"] != 0) + LOWER * (info["lam"] < 0)
            values.append(x @ p @ x / 2 + q @ x)
        return Timed(values, seconds)

    return solve
