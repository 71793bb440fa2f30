"""SciPy's minimizers on the extended Rosenbrock function."""

import numpy as np
from scipy.optimize import Bounds, minimize
from timing import Array, Solver


def rosenbrock(x: Array) -> tuple[float, Array]:
    first = x[::2]
    off, short = x[1::2] - first * first, 1 - first
    grad = np.empty_like(x)
    grad[::2] = -400 * first * off - 2 * short
    grad[1::2] = 200 * off
    return float(100 * (off @ off) + short @ short), grad


def coupled(x: Array) -> tuple[float, Array]:
    value, grad = rosenbrock(x)
    excess = float(np.sum(x - 1))
    return value + excess**2 / (2 * x.size), grad + excess / x.size


def coupled_hessian(x: Array) -> Array:
    hess = np.full((x.size, x.size), 1 / x.size)
    i = np.arange(0, x.size, 2)
    hess[i, i] += 1200 * x[i] ** 2 - 400 * x[i + 1] + 2
    hess[i, i + 1] -= 400 * x[i]
    hess[i + 1, i] -= 400 * x[i]
    hess[i + 1, i + 1] += 200
    return hess


def lbfgs(x0: Array, gtol: float) -> Solver:
    options = {"gtol": gtol, "ftol": 0}
    return lambda: minimize(rosenbrock, x0, jac=True, method="L-BFGS-B", options=options).x


def obstacle(side: int, load: float, ceiling: float, gtol: float) -> Solver:
    def energy(x: Array) -> tuple[float, Array]:
        grid = x.reshape(side, side)
        pull = 4 * grid
        pull[1:] -= grid[:-1]
        pull[:-1] -= grid[1:]
        pull[:, 1:] -= grid[:, :-1]
        pull[:, :-1] -= grid[:, 1:]
        return float(x @ (pull.ravel() / 2 - load)), pull.ravel() - load

    x0, bounds, options = np.zeros(side * side), Bounds(ub=ceiling), {"gtol": gtol, "ftol": 0}
    return lambda: minimize(energy, x0, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x


def bfgs(x0: Array, gtol: float) -> Solver:
    return lambda: minimize(rosenbrock, x0, jac=True, method="BFGS", options={"gtol": gtol}).x


def newton(x0: Array, gtol: float) -> Solver:
    return lambda: minimize(coupled, x0, jac=True, hess=coupled_hessian, method="trust-exact", options={"gtol": gtol}).x
