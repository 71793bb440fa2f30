"""The system's own LIBLINEAR 2.30, called as a C library, so that no wrapper's time is counted."""

import ctypes
import time
from collections.abc import Callable
from ctypes import byref, c_double, c_int, c_void_p

import numpy as np
from scipy.sparse import csr_matrix
from timing import Array, Timed

HINGE_DUAL = 3  # the solver that -s 3 names
SILENCE = ctypes.CFUNCTYPE(None, ctypes.c_char_p)(lambda _: None)


class Problem(ctypes.Structure):
    _fields_ = (("rows", c_int), ("columns", c_int), ("y", c_void_p), ("x", c_void_p), ("bias", c_double))


class Parameter(ctypes.Structure):
    _fields_ = (
        ("solver", c_int),
        ("tolerance", c_double),
        ("c", c_double),
        ("weight_count", c_int),
        ("weight_labels", c_void_p),
        ("weights", c_void_p),
        ("p", c_double),
        ("start", c_void_p),
    )


def trainer(x: csr_matrix, y: Array) -> Callable[[float], Timed]:
    """Return a function from a tolerance to the weights, with C = 1 and no intercept."""
    try:
        library = ctypes.CDLL("liblinear.so.4")
    except OSError as error:
        raise ImportError from error
    library.train.restype, library.get_decfun_coef.restype = c_void_p, c_double
    library.set_print_string_function(SILENCE)

    # A row is a run of (index from 1, value), which the index -1 ends.
    rows, columns = x.shape
    nodes = np.zeros(x.nnz + rows, np.dtype([("index", np.intc), ("value", np.double)], align=True))
    nodes["index"], nodes["value"] = np.insert(x.indices + 1, x.indptr[1:], -1), np.insert(x.data, x.indptr[1:], 0)

    def fit(tolerance: float) -> Timed:
        starts = nodes.ctypes.data + nodes.itemsize * (x.indptr[:-1] + np.arange(rows))
        problem = Problem(rows, columns, y.ctypes.data, starts.ctypes.data, -1)
        start = time.perf_counter()
        model = c_void_p(library.train(byref(problem), byref(Parameter(HINGE_DUAL, tolerance, 1))))
        seconds = time.perf_counter() - start
        weights = [library.get_decfun_coef(model, j + 1, 0) for j in range(columns)]
        library.free_and_destroy_model(byref(model))
        return Timed(weights, seconds)

    return fit
