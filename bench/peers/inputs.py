"""Files into matrices, each of which gives its target as the answer, and eigenvalues."""

import numpy as np
from timing import Array, Solver


def pandas_csv(path: str) -> Solver:
    import pandas as pd

    return lambda: np.asarray(pd.read_csv(path, header=None).to_numpy()[:, -1])


def polars_csv(path: str) -> Solver:
    import polars as pl

    return lambda: np.asarray(pl.read_csv(path, has_header=False).to_numpy()[:, -1])


def scikit_libsvm(path: str) -> Solver:
    from sklearn.datasets import load_svmlight_file

    return lambda: np.asarray(load_svmlight_file(path)[1])


def eigenvalues(upper: Array) -> Solver:
    return lambda: np.asarray(np.linalg.eigvalsh(upper, UPLO="U"))
