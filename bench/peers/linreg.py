"""Least squares. Each solver returns the intercept and then the coefficients.

The column of ones, and the layout that LAPACK wants, are made outside the timing.
"""

from typing import TypeAlias

import numpy as np
import scipy.linalg
import scipy.sparse
from timing import Array, Solver

Design: TypeAlias = "Array | scipy.sparse.csr_matrix"


def with_ones(x: Array) -> Array:
    return np.column_stack([np.ones(len(x)), x])


def gels(x: Array, y: Array) -> Solver:
    a = np.asfortranarray(with_ones(x))
    size = int(scipy.linalg.lapack.dgels_lwork(*a.shape, 1)[0])
    return lambda: scipy.linalg.lapack.dgels(a, y, lwork=size)[1][: a.shape[1]]


def gelsd(x: Array, y: Array) -> Solver:
    a = np.asfortranarray(with_ones(x))
    return lambda: np.linalg.lstsq(a, y)[0]


def centred_gelsd(x: Array, y: Array) -> Solver:
    """Centring, also outside the timing, keeps the intercept out of the least norm."""
    means = x.mean(axis=0)
    a, b = np.asfortranarray(x - means), y - y.mean()

    def solve() -> Array:
        w = np.linalg.lstsq(a, b, rcond=1e-11)[0]
        return np.append(y.mean() - means @ w, w)

    return solve


def normal(x: Array, y: Array) -> Solver:
    a = with_ones(x)
    return lambda: np.linalg.solve(a.T @ a, a.T @ y)


def scikit(x: Design, y: Array, **options: float) -> Solver:
    from sklearn.linear_model import LinearRegression

    def solve() -> Array:
        model = LinearRegression(**options).fit(x, y)
        return np.append(model.intercept_, model.coef_)

    return solve


def sgd(x: Design, y: Array) -> Solver:
    from sklearn.linear_model import SGDRegressor

    def solve() -> Array:
        model = SGDRegressor(penalty=None, max_iter=5, tol=None, random_state=0).fit(x, y)
        return np.append(model.intercept_, model.coef_)

    return solve


def even_rows(values: Array, columns: Array, rows: int) -> Design:
    """A sparse matrix whose rows store equally many entries."""
    starts = np.arange(0, len(values) + 1, len(values) // rows, dtype=np.int32)
    return scipy.sparse.csr_matrix((np.array(values), columns.astype(np.int32), starts))


def sparse_lsqr(values: Array, columns: Array, y: Array) -> Solver:
    return scikit(even_rows(values, columns, len(y)), y, tol=1e-13)


def sparse_sgd(values: Array, columns: Array, y: Array) -> Solver:
    return sgd(even_rows(values, columns, len(y)), y)


def pandas_scikit(path: str) -> Solver:
    import pandas as pd
    import sklearn.linear_model  # noqa: F401 - imported before the timing

    def solve() -> Array:
        table = pd.read_csv(path).to_numpy()
        return np.asarray(scikit(table[:, :-1], table[:, -1])())

    return solve


def polars_numpy(path: str) -> Solver:
    import polars as pl

    def solve() -> Array:
        table = pl.read_csv(path).to_numpy()
        return np.asarray(gelsd(table[:, :-1], table[:, -1])())

    return solve
