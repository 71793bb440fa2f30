"""DAQP for dense QPs, and SciPy's SLSQP for nonlinear problems."""

import ctypes
import re
from collections.abc import Callable
from typing import Any

import numpy as np
from timing import Array, Solver


def dense_qp(p: Array, q: Array, a: Array, b: Array) -> Solver:
    import daqp

    lower, sense = np.full(len(b), -1e30), np.zeros(len(b), dtype=ctypes.c_int)

    def solve() -> Array:
        x, _, flag, _ = daqp.solve(p, q, a, b, lower, sense)
        if flag != 1:
            raise RuntimeError(f"exit flag {flag}")
        answer: Array = x
        return answer

    return solve


def chain(goal: Array, gradients: bool) -> Solver:
    """SLSQP on the nearest point with each pair of neighbours in the unit disc, vectorized."""
    import scipy.optimize

    first = np.arange(len(goal) - 1)

    def jacobian(x: Array) -> Array:
        slopes = np.zeros((len(first), len(x)))
        slopes[first, first], slopes[first, first + 1] = -2 * x[:-1], -2 * x[1:]
        return slopes

    discs = {"type": "ineq", "fun": lambda x: 1 - x[:-1] ** 2 - x[1:] ** 2, "jac": jacobian if gradients else None}

    def solve() -> list[float]:
        result = scipy.optimize.minimize(
            lambda x: x @ x / 2 - goal @ x,
            np.zeros(len(goal)),
            method="SLSQP",
            jac=(lambda x: x - goal) if gradients else None,
            constraints=discs,
            options={"ftol": 1e-9, "maxiter": 1000},
        )
        if not result.success:
            raise RuntimeError(result.message)
        return [result.fun]

    return solve


def slsqp(objective: str, constraints: list[str], start: Array) -> Solver:
    """SLSQP at its best: exact gradients in plain Python, bounds as bounds, one call for all constraints."""
    import scipy.optimize
    import sympy

    variables = sympy.symbols(f"x1:{len(start) + 1}")

    def compiled(expression: object) -> Callable[[Array], Any]:
        function = sympy.lambdify([variables], expression, "math")
        return lambda x: np.array(function(x.tolist()), dtype=float)

    def gradient(expression: sympy.Expr) -> list[sympy.Expr]:
        return [expression.diff(v) for v in variables]

    bounds = [[-np.inf, np.inf] for _ in variables]
    groups: dict[str, list[Any]] = {}
    for text in constraints:
        if bound := re.fullmatch(r"x(\d+) ([<>])= ([-+.\de]+)", text):
            bounds[int(bound[1]) - 1][bound[2] == "<"] = float(bound[3])
            continue
        left, relation, right = re.split(r"([<>]?=)", text)
        g = sympy.sympify(f"({right})-({left})" if relation == "<=" else f"({left})-({right})")
        groups.setdefault("eq" if relation == "=" else "ineq", []).append(g)

    f = sympy.sympify(objective)
    arguments = {
        "jac": compiled(gradient(f)),
        "bounds": scipy.optimize.Bounds(*np.array(bounds).T) if np.isfinite(bounds).any() else None,
        "constraints": [
            {"type": kind, "fun": compiled(group), "jac": compiled([gradient(g) for g in group])}
            for kind, group in groups.items()
        ],
        "options": {"ftol": 1e-9, "maxiter": 1000},
    }
    value_of = sympy.lambdify([variables], f, "math")

    def solve() -> list[float]:
        result = scipy.optimize.minimize(lambda x: float(value_of(x.tolist())), start, method="SLSQP", **arguments)
        if not result.success:
            raise RuntimeError(result.message)
        return [result.fun]

    return solve
