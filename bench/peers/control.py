"""DAQP on a sequence of QPs, each started from the active set of the last.

From version 0.8, a Model keeps the factorizations and takes an update of q and the bounds. An older
version's Python interface sets the problem up anew on each call. With iterations_only, the time is the
one that DAQP reports for its iterations, without any set-up, update or check.
"""

import ctypes
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from timing import Array, Solver, Timed

ACTIVE, LOWER = 1, 2


def warm(p: Array, a: Array, costs: Array, limits: Array, singular: bool, iterations_only: bool) -> Solver:
    """Each row of limits bounds the variables and then the rows of a, from above and, negated, from below."""
    import daqp

    settings = {"eps_prox": 1e-4, "eta_prox": 1e-9} if singular else {}
    sense = np.zeros(limits.shape[1], dtype=ctypes.c_int)

    def set_up_and_solve(cost: Array, upper: Array, lower: Array) -> tuple[Any, ...]:
        return tuple(daqp.solve(p, cost, a, upper, lower, sense, **settings))

    def update_and_solve(cost: Array, upper: Array, lower: Array) -> tuple[Any, ...]:
        model.update(None, cost, None, upper, lower)
        return tuple(model.solve())

    tick: Callable[[Array, Array, Array], Any] = set_up_and_solve
    if hasattr(daqp, "Model"):
        model, tick = daqp.Model(), update_and_solve
        model.settings = settings
        # In 0.8.3 an update gives wrong answers if there are bounds on variables, so those become rows.
        rows = np.vstack([np.eye(len(p)), a])
        model.setup(p, costs[0].copy(), rows, limits[0].copy(), -limits[0], sense.copy())

    def solve() -> Timed:
        values, seconds = [], 0.0
        for q, limit in zip(costs, limits, strict=True):
            cost, upper, lower = q.copy(), limit.copy(), -limit
            start = time.perf_counter()
            x, _, flag, info = tick(cost, upper, lower)
            seconds += info["solve_time"] if iterations_only else time.perf_counter() - start
            if flag != 1:
                raise RuntimeError(f"exit flag {flag}")
            sense[:] = ACTIVE * (info["lam"] != 0) + LOWER * (info["lam"] < 0)
            values.append(x @ p @ x / 2 + q @ x)
        return Timed(values, seconds)

    return solve
