"""CVXPY with Clarabel on fits with kinks. Stating the problem is timed with its solve."""

import cvxpy as cp
import numpy as np
from timing import Array, Solver


def cvxpy_fit(kind: str, a: Array, b: Array) -> Solver:
    def objective(x: cp.Variable) -> cp.Expression:
        residual = a @ x - b
        if kind == "lasso":
            return cp.sum_squares(residual) + 100 * cp.norm1(x)
        if kind == "groups":
            return cp.norm(residual) + sum(cp.norm(x[k : k + 5]) for k in range(0, a.shape[1], 5))
        return cp.norm1(residual) if kind == "absolute" else cp.norm_inf(residual)

    def solve() -> Array:
        problem = cp.Problem(cp.Minimize(objective(cp.Variable(a.shape[1]))))
        value = problem.solve(solver=cp.CLARABEL)
        if problem.status != cp.OPTIMAL:
            raise RuntimeError(problem.status)
        return np.array([value])

    return solve
