package constrained

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/names"
)

// SQP takes dense steps, whose cost grows as the cube of the variables. From these numbers
// on the interior-point method is faster, with sparse second derivatives and without them.
const mostDenseWithHessians, mostDenseWithout = 50, 200

// mostDenseRescued is the largest problem on which SQP is a second attempt.
const mostDenseRescued = 500

// choose returns the method to start with, and the one to turn to if that gives up.
func (j job) choose(name Method) (first, second Method, err error) {
	if name != "" && !slices.Contains(Methods(), name) {
		var known []string
		for _, method := range Methods() {
			known = append(known, string(method))
		}
		return "", "", check.BadInput("%w", names.Unknown("method", string(name), known))
	}
	dense := SQP
	if v := &j.problem.Vector; !j.HasHessians() || v.Hess == nil && v.Outputs > 0 && (v.Linear == nil || slices.Contains(v.Linear, false)) {
		dense = QuasiNewtonSQP
	}
	switch {
	case name != "":
		return name, "", nil
	case !j.isLarge():
		return dense, NonlinearInteriorPoint, nil
	case j.N <= mostDenseRescued && j.fitsDensely() == nil:
		return NonlinearInteriorPoint, dense, nil
	}
	return NonlinearInteriorPoint, "", nil
}

// isLarge reports whether the problem is better treated as a sparse one. Each of its
// single constraints is a full row, so there must be few of them.
func (j job) isLarge() bool {
	const variablesPerRow = 10
	p, most := &j.problem, mostDenseWithout
	if p.Objective.SparseHess != nil && (p.Vector.Hess != nil || p.Vector.Outputs == 0) {
		most = mostDenseWithHessians
	}
	return j.N > most && variablesPerRow*len(p.Constraints) <= j.N || j.fitsDensely() != nil
}

func (j job) fitsDensely() error {
	// The work arrays come to about this many Hessians and Jacobians.
	const hessians, jacobians = 12, 6
	return j.Fits(hessians*j.N+jacobians*j.problem.count(), j.N, "the method "+string(NonlinearInteriorPoint)+" needs no such matrix")
}

// solveBy runs one method, and names it to the observer.
func (j job) solveBy(name Method, from *Solution, note string) (*Solution, error) {
	if observe := j.Observer; observe != nil {
		defer func() { j.Observer = observe }()
		j.Observer = func(it optmath.Iteration) {
			it.Method, it.Note, note = string(name), cmp.Or(note, it.Note), ""
			observe(it)
		}
	}
	if name == NonlinearInteriorPoint {
		return j.solveSparsely(from)
	}
	dense, err := j.split()
	if err != nil {
		return nil, err
	}
	return dense.solveDensely(name, from.X)
}

// tryAgain turns to another method where the first has given up: from where that ended if
// it is feasible, and from the start. limit is the caller's on all the iterations, or 0.
func (j job) tryAgain(name Method, x0 []float64, limit int, first *Solution, firstErr error) (*Solution, error) {
	if !j.gaveUp(first) {
		return first, firstErr
	}
	starts, feasible := [][]float64{x0}, first.KKT.PrimalFeasibility.Within(j.Tolerance)
	if feasible && !slices.Equal(first.X, x0) {
		starts = [][]float64{first.X, x0}
	}
	for _, x := range starts {
		if j.MaxIterations = cmp.Or(limit, j.Iterations+defaultIterations); j.Exhausted() {
			break
		}
		j.Iterations++
		second, err := j.solveBy(name, &Solution{X: x}, fmt.Sprintf("%s gave up, so %s takes over", first.Method, name))
		if second == nil || errors.Is(err, optmath.ErrCanceled) {
			break
		}
		asLow := !feasible || second.F <= first.F+j.Tolerance*max(math.Abs(first.F), 1)
		if err == nil && asLow || second.Proved || second.Status == optmath.Unbounded {
			return second, err
		}
		if asLow && j.tellsMore(second, first) {
			first, firstErr = second, err
		}
	}
	return first, firstErr
}

// tellsMore compares two failures. It is better to have come to rest at a feasible point, and
// better still at one that meets the KKT conditions, since the verdict then says what else is wrong.
func (j job) tellsMore(s, other *Solution) bool {
	if s.Status != optmath.Stalled || !s.KKT.PrimalFeasibility.Within(j.Tolerance) {
		return false
	}
	return other.Status == optmath.IterationLimit || other.Status == optmath.Stalled && s.KKT.Holds(j.Tolerance) && !other.KKT.Holds(j.Tolerance)
}

// gaveUp reports whether another method may do better.
func (j job) gaveUp(s *Solution) bool {
	return s != nil && (s.Status == optmath.Stalled || s.Status == optmath.IterationLimit ||
		s.Status == optmath.Infeasible && !s.Proved && !j.Convex)
}
