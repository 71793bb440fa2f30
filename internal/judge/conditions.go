package judge

import (
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/kernel"
)

// conditions is what the residuals of the KKT conditions are measured against. They are
// necessary for a point within the tolerance of a KKT point; the Newton step decides.
type conditions struct {
	lengths   []float64 // what the tolerance is relative to, by variable
	vanishing []bool    // whether a variable may be read as 0
	forces    []float64 // ∇f + Σλᵢ∇gᵢ
	sizes     []float64 // of the terms of each of those entries
	roundings []float64 // and their rounding
	rowSizes  []float64 // of the terms of each constraint
	// objectiveSize is how much f changes if each variable moves by its length.
	objectiveSize float64
}

// holds reports whether the residuals are within the tolerance.
func (e *examination) holds() bool {
	if e.forces == nil {
		e.measureConditions()
	}
	return e.KKT.Holds(e.Tolerance)
}

func (e *examination) feasible() bool { return e.KKT.PrimalFeasibility.Within(e.Tolerance) }

// measureConditions finds the four residuals. The rounding is first taken to be that of
// the terms that show, and is measured only if that is not enough.
func (e *examination) measureConditions() {
	if e.forces == nil {
		block := make([]float64, 5*e.n+e.m)
		for _, v := range []*[]float64{&e.lengths, &e.forces, &e.sizes, &e.roundings, &e.BoundLambda} {
			*v, block = block[:e.n:e.n], block[e.n:]
		}
		flags := make([]bool, e.n+e.m)
		e.rowSizes, e.vanishing, e.Active, e.Lambda = block, flags[:e.n], flags[e.n:], e.here.lambda
	}
	e.findLengths()
	if e.recordConditions(); !e.KKT.Holds(e.Tolerance) && !e.measured {
		e.measureErrors()
		e.recordConditions()
	}
}

// findLengths gives a variable that is negligible beside the others, both in size and in
// its effect on f, a length with which it may be all error.
func (e *examination) findLengths() {
	at, largest := e.here, Length(kernel.MaxAbs(e.here.X))
	effect := func(j int, length float64) float64 {
		return length * (math.Abs(at.Grad[j]) + e.system.stiffness(j)*length)
	}
	e.objectiveSize = 0
	for j := range e.lengths {
		e.lengths[j] = e.Length(at.X, j)
		e.objectiveSize += effect(j, e.lengths[j])
	}
	for j, x := range at.X {
		size := math.Abs(x)
		if e.vanishing[j] = size <= e.Tolerance*largest && effect(j, size) <= e.Tolerance*e.objectiveSize; e.vanishing[j] {
			e.lengths[j] = max(e.lengths[j], 2*size/e.Tolerance)
		}
	}
}

func (e *examination) length(j int) float64 {
	if e.lengths == nil {
		return e.Length(e.here.X, j)
	}
	return e.lengths[j]
}

func (e *examination) recordConditions() {
	at := e.here
	e.KKT = optmath.KKT{}
	at.lagrangianGradient(e.forces)
	e.sizeForces()
	for j, force := range e.forces {
		e.BoundLambda[j] = 0
		if side := e.activeBound(j, force); side*force < 0 {
			e.BoundLambda[j], force = -force, 0
		}
		Record(&e.KKT.Stationarity, j, force, e.roundings[j], e.sizes[j])
		if lower, upper := e.Bounds.At(j); at.X[j] < lower || at.X[j] > upper {
			Record(&e.KKT.PrimalFeasibility, e.m+j, max(lower-at.X[j], at.X[j]-upper), Roundoff*math.Abs(at.X[j]), e.lengths[j])
		}
	}
	for i, c := range e.Constraints {
		value, rounding, multiplier := at.Values[i], e.valueRounding(at, i), at.lambda[i]
		size := e.sizeRow(i)
		e.rowSizes[i], e.Active[i] = size, math.Abs(value) <= rounding+e.Tolerance*size
		Record(&e.KKT.PrimalFeasibility, i, e.violation(at, i), rounding, size)
		if c.Equality || multiplier == 0 {
			continue
		}
		weight := e.weight(i)
		if multiplier < 0 {
			Record(&e.KKT.DualFeasibility, i, multiplier, 0, -multiplier/weight)
		}
		// One factor of λg has to be negligible.
		multiplier = math.Abs(multiplier)
		Record(&e.KKT.Complementarity, i, multiplier*value, multiplier*rounding, multiplier*max(size, math.Abs(value)/weight))
	}
}

// sizeRow is how much constraint i changes if each variable moves by its length. Reading
// variables as 0 excuses only what that would take away.
func (e *examination) sizeRow(i int) float64 {
	columns, slopes := e.here.Jacobian.Row(i)
	size, generous, left := 0.0, 0.0, e.here.Values[i]
	for k, j := range columns {
		generous += math.Abs(slopes[k]) * e.lengths[j]
		if !e.vanishing[j] {
			size += math.Abs(slopes[k]) * e.lengths[j]
			continue
		}
		size += math.Abs(slopes[k]) * e.Length(e.here.X, int(j))
		left -= slopes[k] * e.here.X[j]
	}
	if math.Abs(left) <= e.Tolerance*max(size, math.Abs(e.here.Values[i])) {
		return generous
	}
	return size
}

// sizeForces sums the terms of each entry of ∇L. Besides the slope of f, they hold the
// curvature times the lengths. The constraints' forces may cancel each other, so they
// count only up to a multiple of the objective's; and a multiplier that is all error
// leaves a force that is as small a share of it.
func (e *examination) sizeForces() {
	at, used := e.here, e.used
	defer e.release(used)
	pulls := e.vector()[:e.n]
	clear(pulls)
	for i, multiplier := range at.lambda {
		columns, slopes := at.Jacobian.Row(i)
		for k, j := range columns {
			pulls[j] += math.Abs(multiplier * slopes[k])
		}
	}
	e.system.spread(e.sizes, e.lengths)
	e.system.spread(e.roundings, at.X)
	for j, slope := range at.Grad {
		e.sizes[j] += math.Abs(slope)
		e.roundings[j] = Roundoff * (e.roundings[j] + math.Abs(slope) + pulls[j])
	}
	if e.measured {
		kernel.Add(e.roundings, e.roundings, e.errors.Grad)
	}
	largest := kernel.MaxAbs(e.sizes)
	for j, pull := range pulls {
		if pull > 0 {
			e.sizes[j] += min(max(pull, e.Tolerance*largest), largest/math.Sqrt(e.Tolerance))
		}
	}
}

// weight is the largest share that a multiplier has in an entry of ∇L. With a vanishing
// gradient there is no telling, and it counts in full.
func (e *examination) weight(i int) (weight float64) {
	columns, slopes := e.here.Jacobian.Row(i)
	if kernel.MaxAbs(slopes) == 0 {
		return 1
	}
	for k, j := range columns {
		if force := math.Abs(e.here.lambda[i] * slopes[k]); force > 0 {
			weight = max(weight, min(force/e.sizes[j], 1))
		}
	}
	return weight
}

// activeBound returns 1 if x[j] is at its upper bound, within the tolerance, −1 at its
// lower, and otherwise 0. At both, it is the side that the force presses on.
func (e *examination) activeBound(j int, force float64) float64 {
	lower, upper := e.Bounds.At(j)
	if math.IsInf(lower, -1) && math.IsInf(upper, 1) {
		return 0
	}
	x := e.here.X[j]
	reach := e.Tolerance*e.length(j) + Roundoff*math.Abs(x)
	switch atLower, atUpper := x-lower <= reach, upper-x <= reach; {
	case atUpper && (!atLower || force < 0):
		return 1
	case atLower:
		return -1
	}
	return 0
}
