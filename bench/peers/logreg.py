"""Logistic regression and the lasso by scikit-learn, its LIBLINEAR and glmnet. Each answers with optmath's objective."""

import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.io import mmwrite
from scipy.sparse import csr_matrix
from sklearn.datasets import load_svmlight_file
from sklearn.linear_model import LogisticRegression, lasso_path
from timing import Array, Solver, Timed

warnings.simplefilter("ignore")


def glmnet(x: "Array | csr_matrix", y: Array, family: str, lambdas: Array) -> Callable[[float], Timed]:
    """Return a fit at a threshold. Its answer has a row for each lambda, with the intercept first."""
    rscript = shutil.which("Rscript", path=Path(sys.executable).parent) or shutil.which("Rscript")
    if rscript is None:
        raise ImportError("Rscript")
    scratch = tempfile.TemporaryDirectory()
    for name, array in {"y": y, "lambda": lambdas}.items():
        array.astype(float).tofile(Path(scratch.name, name))
    if isinstance(x, np.ndarray):
        x.T.tofile(Path(scratch.name, "x"))
    else:
        mmwrite(Path(scratch.name, "x.mtx"), x, field="real")

    def fit(threshold: float) -> Timed:
        command = [rscript, str(Path(__file__).with_name("glmnet.R")), scratch.name, family, str(threshold)]
        seconds = float(subprocess.run(command, check=True, capture_output=True).stdout)
        return Timed(np.fromfile(Path(scratch.name, "coefficients")).reshape(len(lambdas), -1), seconds)

    return fit


def scikit(x: "Array | csr_matrix", y: Array, ridge: float, lasso: float, solver: str) -> Callable[[float], Timed]:
    """Return a fit at a tolerance. LIBLINEAR penalizes its intercept, so that gets a large column."""

    def fit(tolerance: float) -> Timed:
        strength = lasso + 2 * ridge
        model = LogisticRegression(
            C=1 / strength if strength else np.inf,
            l1_ratio=lasso / strength if strength else 0,
            solver=solver,
            tol=tolerance,
            max_iter=1000,
            intercept_scaling=1000 if lasso else 100,
            random_state=0,
        )
        start = time.perf_counter()
        model.fit(x, y)
        return Timed(np.append(model.intercept_, model.coef_), time.perf_counter() - start)

    return fit


def log_loss(x: "Array | csr_matrix", y: Array, theta: Array) -> float:
    return float(np.logaddexp(0, np.where(y > 0, -1, 1) * (theta[0] + x @ theta[1:])).sum())


def penalized(path: str, ridge: float, lasso: float, optimum: float, solver: str) -> Solver:
    """Return a solver at the loosest tolerance whose objective is within 1e-6 of the optimum."""
    x, y = load_svmlight_file(path)
    x.indices, x.indptr = x.indices.astype(np.int32), x.indptr.astype(np.int32)
    if solver == "glmnet":
        fit, tolerances = glmnet(x, y, "binomial", np.array([lasso / len(y)])), np.logspace(-7, -12, 6)
    else:
        fit, tolerances = scikit(x, y, ridge, lasso, solver), np.logspace(-2, -8, 13)

    def solve(tolerance: float) -> Timed:
        answer, seconds = fit(tolerance)
        theta = np.ravel(answer)
        return Timed([log_loss(x, y, theta) + ridge * theta[1:] @ theta[1:] + lasso * abs(theta[1:]).sum()], seconds)

    tolerance = next(t for t in tolerances if np.asarray(solve(t).answer)[0] <= optimum * (1 + 1e-6))
    return lambda: solve(tolerance)


def unpenalized(x: Array, y: Array) -> Solver:
    """Return L-BFGS at its default tolerance."""
    fit = scikit(x, y, 0, 0, "lbfgs")

    def solve() -> Timed:
        theta, seconds = fit(1e-4)
        return Timed([log_loss(x, y, np.asarray(theta))], seconds)

    return solve


def path(x: Array, y: Array, lassos: Array, solver: str) -> Solver:
    """Return a lasso path at the default tolerance. Centring the data is left out of scikit-learn's time."""
    alphas = lassos / (2 * len(y))
    x, y = np.asfortranarray(x - x.mean(axis=0)), y - y.mean()
    in_r = glmnet(x, y, "gaussian", alphas) if solver == "glmnet" else None

    def solve() -> Timed:
        if in_r:
            answer, seconds = in_r(1e-7)
            beta = np.asarray(answer)[:, 1:].T
        else:
            start = time.perf_counter()
            beta = lasso_path(x, y, alphas=alphas)[1]
            seconds = time.perf_counter() - start
        return Timed(((y[:, None] - x @ beta) ** 2).sum(axis=0) + lassos * abs(beta).sum(axis=0), seconds)

    return solve
