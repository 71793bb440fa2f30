"""LIBLINEAR's dual coordinate descent, through scikit-learn, whose copy has no fixed limit of iterations."""

import time

import numpy as np
from sklearn.datasets import load_svmlight_file
from sklearn.svm import LinearSVC
from timing import Solver, Timed


def liblinear(path: str, optimum: float) -> Solver:
    """Return the solver at the loosest tolerance whose objective is within 1e-6 of the optimum."""
    x, y = load_svmlight_file(path)
    x.indices, x.indptr = x.indices.astype(np.int32), x.indptr.astype(np.int32)

    def fit(tolerance: float) -> Timed:
        model = LinearSVC(loss="hinge", dual=True, fit_intercept=False, tol=tolerance, max_iter=10**7, random_state=0)
        start = time.perf_counter()
        model.fit(x, y)
        seconds = time.perf_counter() - start
        w = model.coef_[0]
        return Timed([w @ w / 2 + np.maximum(0, 1 - y * (x @ w)).sum()], seconds)

    tolerance = next(t for t in np.logspace(-1, -7, 13) if np.asarray(fit(t).answer)[0] <= optimum * (1 + 1e-6))
    return lambda: fit(tolerance)
