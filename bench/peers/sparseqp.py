"""Clarabel on a sparse QP. Its setup is timed with its solve; putting the problem in conic form is not."""

from typing import Any

import clarabel
import numpy as np
import scipy.sparse as sp
from timing import Array, Solver


def matrix(csr: dict[str, Any]) -> sp.csr_matrix:
    return sp.csr_matrix((csr["Value"] or [], csr["Index"] or [], csr["Start"]), shape=(csr["Rows"], csr["Cols"]))


def clarabel_qp(p: dict[str, Any], q: Array, constant: float, a: dict[str, Any], lower: Array, upper: Array) -> Solver:
    """Lower and upper bound the rows of a, and then the variables."""
    rows = sp.vstack([matrix(a), sp.identity(len(q))], format="csr")
    equal = lower == upper
    above, below = ~equal & np.isfinite(upper), ~equal & np.isfinite(lower)
    hessian = sp.triu(matrix(p), format="csc")
    normals = sp.vstack([rows[equal], rows[above], -rows[below]], format="csc")
    sides = np.concatenate([upper[equal], upper[above], -lower[below]])
    cones = [clarabel.ZeroConeT(int(equal.sum())), clarabel.NonnegativeConeT(int(above.sum() + below.sum()))]
    settings = clarabel.DefaultSettings()
    settings.verbose = False

    def solve() -> Array:
        solution = clarabel.DefaultSolver(hessian, q, normals, sides, cones, settings).solve()
        if solution.status != clarabel.SolverStatus.Solved:
            raise RuntimeError(str(solution.status))
        return np.array([solution.obj_val + constant])

    return solve
