"""OpenBLAS, as the limit that the matrix kernels aim for."""

import scipy.linalg
from timing import Array, Solver


def gram(a: Array) -> Solver:
    return lambda: (a.T @ a)[0]


def product(a: Array) -> Solver:
    b = a.copy()
    return lambda: (a @ b)[0]


def cholesky(a: Array) -> Solver:
    return lambda: scipy.linalg.cholesky(a.T, check_finite=False)[0]
