"""Clarabel on a sparse QP, and HiGHS on an LP. Setup is timed with the solve; putting the problem in their form is not."""

import time
from typing import Any

import numpy as np
import scipy.sparse as sp
from timing import Array, Solver, Timed


def matrix(csr: dict[str, Any]) -> sp.csr_matrix:
    return sp.csr_matrix((csr["Value"] or [], csr["Index"] or [], csr["Start"]), shape=(csr["Rows"], csr["Cols"]))


def clarabel_qp(p: dict[str, Any], q: Array, constant: float, a: dict[str, Any], lower: Array, upper: Array) -> Solver:
    """Lower and upper bound the rows of a, and then the variables."""
    import clarabel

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


def highs_lp(p: dict[str, Any], q: Array, constant: float, a: dict[str, Any], lower: Array, upper: Array) -> Solver:
    """HiGHS with its default method. An infeasible problem has an empty answer."""
    import highspy

    columns, m = matrix(a).tocsc(), a["Rows"]
    lp = highspy.HighsLp()
    lp.num_row_, lp.num_col_, lp.col_cost_, lp.offset_ = m, len(q), q, constant
    lp.row_lower_, lp.row_upper_, lp.col_lower_, lp.col_upper_ = lower[:m], upper[:m], lower[m:], upper[m:]
    lp.a_matrix_.start_, lp.a_matrix_.index_, lp.a_matrix_.value_ = columns.indptr, columns.indices, columns.data

    def solve() -> Timed:
        highs = highspy.Highs()
        highs.setOptionValue("output_flag", False)
        highs.passModel(lp)
        start = time.perf_counter()
        highs.run()
        seconds, status = time.perf_counter() - start, highs.getModelStatus()
        if status == highspy.HighsModelStatus.kInfeasible:
            return Timed([], seconds)
        if status != highspy.HighsModelStatus.kOptimal:
            raise RuntimeError(str(status))
        return Timed([highs.getInfo().objective_function_value], seconds)

    return solve
