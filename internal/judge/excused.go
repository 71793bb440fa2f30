package judge

import (
	"fmt"
	"math"
	"slices"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
)

// Far out, a curved constraint such as xy ≥ 1 grows so steep in its small variable that the
// tolerance on that variable excuses any violation. It does the same for eˣ + y ≤ 0 at y = 0.

// breaksCurved reports whether a trial violates a curved constraint, or is off an active one, by
// more than the tolerance of its variables' own sizes allows.
func (e *examination) breaksCurved(t *trial) bool {
	e.measureErrors()
	for i := range e.Constraints {
		if off := math.Abs(t.Values[i]); (e.Active[i] || e.violation(t, i) > 0) && off > e.Tolerance*e.Tolerance && e.exceedsItsTerms(t, i, off) {
			return true
		}
	}
	return false
}

// exceedsItsTerms reports whether a curved constraint is off by more than its error, and than its
// variables can mend within their bounds and the tolerance of their own sizes.
func (e *examination) exceedsItsTerms(t *trial, i int, off float64) bool {
	if off == 0 || e.Constraints[i].Linear {
		return false
	}
	columns, slopes := t.Jacobian.Row(i)
	for k, j := range columns {
		x := t.X[j]
		bound, upper := e.Bounds.At(int(j))
		if (slopes[k] < 0) != (t.Values[i] < 0) {
			bound = upper
		}
		off -= math.Abs(slopes[k]) * min(e.Tolerance*Length(x)+Roundoff*math.Abs(x), math.Abs(bound-x))
	}
	return off > smallestNormal && off > e.measureErrors().Values[i]
}

// firstBroken returns a constraint whose violation exceeds its terms, or −1.
func (e *examination) firstBroken(t *trial) int {
	for i := range e.Constraints {
		if e.exceedsItsTerms(t, i, e.violation(t, i)) {
			return i
		}
	}
	return -1
}

// hasFeasibleNeighbour reports whether no constraint is broken here, or at the end of a Newton step
// within the tolerance, or with the vanishing variables at 0.
func (e *examination) hasFeasibleNeighbour() bool {
	if e.firstBroken(e.here) < 0 {
		return true
	}
	if settled := &e.trials[stepped]; e.Distance <= e.Tolerance && check.Finite(settled.F) && e.firstBroken(settled) < 0 && e.isFeasible(settled, &e.errors) {
		return true
	}
	zeros := e.trialAt(lowest)
	return e.placeZeros(zeros, e.here, func(int) float64 { return math.Inf(1) }) && e.evaluate(zeros) && e.firstBroken(zeros) < 0
}

func (e *examination) refuseBroken() Verdict {
	i := e.firstBroken(e.here)
	e.Stationary, e.KKT.PrimalFeasibility.Relative, e.KKT.PrimalFeasibility.Index = false, 1, i
	return e.stall(e.Names.ConstraintName(i) + " is violated by as much as its own terms, and no point nearby meets it: there may be no feasible point, or no best one")
}

// refuseExcusedViolation stalls, and says so, if a fall without limit begins outside the constraints.
func (e *examination) refuseExcusedViolation() bool {
	if !e.ranFar() || !e.breaksCurved(e.here) {
		return false
	}
	e.stall(fmt.Sprintf(ranOut, kernel.MaxAbs(e.here.X)))
	return true
}

// stepBreaksAConstraint reports whether the point leans on a bound that it cannot reach.
func (e *examination) stepBreaksAConstraint() bool {
	settled := &e.trials[stepped]
	return e.m > 0 && settled.X != nil && check.Finite(settled.F) && e.Distance <= e.Tolerance && e.breaksCurved(settled)
}

// mayRunOn reports whether f has fallen along a curved constraint, and nothing shows that the fall has ended.
func (e *examination) mayRunOn(seen survey) bool {
	return e.here.F < e.StartF && (seen.open || seen.lost || e.Distance > e.Tolerance && !e.regular) && e.curvedIsActive()
}

// constraintLevelsOff reports whether a curved constraint, which is violated against a direction,
// gains no slack along it however far the walk goes. It may then reach 0 only in the limit.
func (e *examination) constraintLevelsOff(v direction, far float64) bool {
	t := e.trialAt(probed)
	if e.m == 0 || !e.place(t, e.here, far, v.along) {
		return false
	}
	farValues := slices.Clone(t.Values)
	e.place(t, e.here, -stride, v.along) // a value that overflows is violated too
	return slices.ContainsFunc(slices.Concat(e.tight, e.loose), func(i int) bool {
		slight := probeMargin * (math.Abs(e.here.Values[i]) + e.allowance(e.here, i, &e.errors))
		return !e.Constraints[i].Linear && math.Abs(farValues[i]) <= slight && e.violation(t, i) > slight
	})
}
