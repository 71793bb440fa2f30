"""Support vector machines by LIBLINEAR and scikit-learn."""

import time
from collections.abc import Callable

import liblinear
import numpy as np
from scipy.sparse import csr_matrix
from sklearn.datasets import load_svmlight_file
from sklearn.svm import SVC, LinearSVC
from timing import Array, Solver, Timed


def scikit_trainer(x: csr_matrix, y: Array) -> Callable[[float], Timed]:
    """Return the like of liblinear.trainer for scikit-learn's copy, which has no fixed limit of iterations."""

    def fit(tolerance: float) -> Timed:
        model = LinearSVC(loss="hinge", dual=True, fit_intercept=False, tol=tolerance, max_iter=10**7, random_state=0)
        start = time.perf_counter()
        model.fit(x, y)
        return Timed(model.coef_[0], time.perf_counter() - start)

    return fit


def linear(path: str, optimum: float, system: bool) -> Solver:
    """Return a LIBLINEAR at the loosest tolerance whose objective is within 1e-6 of the optimum."""
    x, y = load_svmlight_file(path)
    x.indices, x.indptr = x.indices.astype(np.int32), x.indptr.astype(np.int32)
    fit = (liblinear.trainer if system else scikit_trainer)(x, y)

    def solve(tolerance: float) -> Timed:
        weights, seconds = fit(tolerance)
        w = np.asarray(weights)
        return Timed([w @ w / 2 + np.maximum(0, 1 - y * (x @ w)).sum()], seconds)

    def suffices(tolerance: float) -> bool:
        tries = 10 if system else 1  # its order of samples cannot be seeded
        return all(np.asarray(solve(tolerance).answer)[0] <= optimum * (1 + 1e-6) for _ in range(tries))

    tolerance = next(filter(suffices, np.logspace(-1, -7, 13)))
    return lambda: solve(tolerance)


def predict(x: Array, y: Array, kernel: str, gamma: float, rows: int) -> Solver:
    """Return the prediction of the first rows by a model of them all."""
    model = SVC(kernel=kernel, gamma=gamma, tol=1e-6).fit(x, y)
    return lambda: model.predict(x[:rows])


def train(x: Array, y: Array, kernel: str, gamma: float, rows: int) -> Solver:
    """Return the training, at a tolerance that is looser than ours. Its answer is the labels of the first rows."""

    def fit() -> Timed:
        start = time.perf_counter()
        model = SVC(kernel=kernel, gamma=gamma).fit(x, y)
        seconds = time.perf_counter() - start
        return Timed(model.predict(x[:rows]), seconds)

    return fit
