package judge

import (
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/goldfarb"
	"github.com/optmath/optmath/internal/kernel"
)

// settleMultipliers measures the KKT conditions, with fitted multipliers if there are
// none or a solver's own fail. If no fit passes, it leaves the least-squares multipliers
// of the constraints that are nearly active, so that a rounded x is blamed for what is
// really off.
func (e *examination) settleMultipliers(missing bool) {
	if !e.Given {
		e.dropIdleMultipliers()
	}
	if e.measureConditions(); e.m == 0 || e.KKT.Holds(e.Tolerance) || e.Given && !missing {
		return
	}
	even := slices.Repeat([]float64{1}, e.n)
	if missing { // first in the variables' own units, and by the constraints that are met exactly
		inUnits := make([]float64, e.n)
		for j, x := range e.here.X {
			inUnits[j] = 1 / e.digits(x, j)
		}
		if e.fitMultipliers(inUnits, 0); e.KKT.Holds(e.Tolerance) {
			return
		}
	}
	for _, sizes := range [][]float64{even, e.sizes} {
		if slices.Min(sizes) > 0 {
			if e.fitMultipliers(sizes, e.Tolerance); e.KKT.Holds(e.Tolerance) {
				return
			}
		}
	}
	e.fitMultipliers(even, math.Sqrt(e.Tolerance))
}

// dropIdleMultipliers clears those of a solver's multipliers that are only its error, as
// their forces are rounding beside the objective's. If one is needed after all, a fit restores it.
func (e *examination) dropIdleMultipliers() {
	at, objective := e.here, 0.0
	for j, slope := range at.Grad {
		objective += math.Abs(slope) * e.natural(j)
	}
	for i, multiplier := range at.lambda {
		columns, slopes := at.Jacobian.Row(i)
		force := 0.0
		for k, j := range columns {
			force += math.Abs(multiplier*slopes[k]) * e.natural(int(j))
		}
		if objective == 0 || force <= Roundoff*objective {
			at.lambda[i] = 0
		}
	}
}

// fitMultipliers minimizes Σ(∂L/∂xⱼ / sizeⱼ)² over the multipliers of the active and
// violated constraints and bounds, keeping their signs right. That is the dual of
// projecting −∇f on the directions that they allow.
func (e *examination) fitMultipliers(sizes []float64, activity float64) {
	at := e.here
	var fitted []int
	for i, c := range e.Constraints {
		if c.Equality || at.Values[i] >= -activity*e.rowSizes[i]-e.valueRounding(at, i) {
			fitted = append(fitted, i)
		}
	}
	if e.factored != nil && !MatrixIsCheap(e.n, e.MaxMemory) {
		e.factored.fitSparsely(sizes, fitted)
	} else {
		e.fitDensely(sizes, fitted)
	}
	e.system.forget()
	e.measureConditions()
}

func (e *examination) fitDensely(sizes []float64, fitted []int) {
	at := e.here
	projection := goldfarb.Problem{
		P: kernel.NewMatrix(e.n, e.n), Q: at.Grad, A: kernel.NewMatrix(len(fitted), e.n),
		Rows: optmath.Bounds{Lower: make([]float64, len(fitted)), Upper: make([]float64, len(fitted))},
		Vars: optmath.Bounds{Lower: make([]float64, e.n), Upper: make([]float64, e.n)},
	}
	largest := kernel.MaxAbs(sizes)
	for j, size := range sizes {
		relative := max(size/largest, deriv.Epsilon*deriv.Epsilon*deriv.Epsilon)
		projection.P.Row(j)[j] = relative * relative
		if e.activeBound(j, 1) >= 0 {
			projection.Vars.Lower[j] = math.Inf(-1)
		}
		if e.activeBound(j, -1) <= 0 {
			projection.Vars.Upper[j] = math.Inf(1)
		}
	}
	for k, i := range fitted {
		columns, slopes := at.Jacobian.Row(i)
		if kernel.SparseAddScaled(projection.A.Row(k), 1, columns, slopes); !e.Constraints[i].Equality {
			projection.Rows.Lower[k] = math.Inf(-1)
		}
	}
	clear(at.lambda)
	solver := goldfarb.Solver{MayPrepare: e.proceed}
	if solver.Solve(&projection, nil, e.proceed) == goldfarb.Solved {
		for k, i := range fitted {
			at.lambda[i] = solver.Multipliers[k]
		}
	}
}

func (e *examination) proceed() bool { return e.ctx.Err() == nil }

// chooseWorkingSet holds the equalities, and whatever is active and pressed on.
func (e *examination) chooseWorkingSet() {
	forces := e.here.Grad
	if e.m > 0 {
		forces = e.forces
	}
	for i, c := range e.Constraints {
		if c.Equality {
			e.tight = append(e.tight, i)
		}
	}
	for i, c := range e.Constraints {
		switch {
		case c.Equality || !e.Active[i] && e.here.Values[i] < 0:
		case e.here.lambda[i] > 0 || !e.Active[i] || e.exceedsItsTerms(e.here, i, e.violation(e.here, i)):
			e.tight = append(e.tight, i)
		default:
			e.loose = append(e.loose, i)
		}
	}
	if e.bounded() && e.held == nil {
		e.held = make([]bool, e.n)
	}
	for j := range e.held {
		side := e.activeBound(j, forces[j])
		if e.held[j] = side*forces[j] < 0 && e.needsBound(j, forces[j]) || e.fixed(j); side != 0 && !e.held[j] {
			e.looseBounds = append(e.looseBounds, j)
		}
	}
	e.findResidual(e.here)
}

// needsBound reports whether x[j] is on a bound, or has a force that only the bound can
// balance. In a large problem, many a variable comes within the tolerance of a bound that
// it does not touch, as a path does where it sets out from one.
func (e *examination) needsBound(j int, force float64) bool {
	lower, upper := e.Bounds.At(j)
	x := e.here.X[j]
	return e.Sparse == nil || x <= lower || x >= upper || math.Abs(force) > e.roundings[j]+e.Tolerance*e.sizes[j]
}

func (e *examination) fixed(j int) bool {
	lower, upper := e.Bounds.At(j)
	return lower == upper
}

// loosenDoubtful lets go of the inequalities and bounds whose multipliers may be 0, as
// they change by their own size between the given points. It reports whether there were any.
func (e *examination) loosenDoubtful(settled, probe *trial) bool {
	before := len(e.loose) + len(e.looseBounds)
	e.tight = slices.DeleteFunc(e.tight, func(i int) bool {
		if e.Constraints[i].Equality || e.exceedsItsTerms(e.here, i, e.violation(e.here, i)) || !mayBeZero(e.here.lambda[i], settled.lambda[i], probe.lambda[i]) {
			return false
		}
		e.loose = append(e.loose, i)
		return true
	})
	if e.held != nil {
		defer e.release(e.used)
		var forces [3][]float64
		for k, t := range [...]*trial{e.here, settled, probe} {
			forces[k] = e.vector()[:e.n]
			t.lagrangianGradient(forces[k])
		}
		for j, held := range e.held {
			if held && !e.fixed(j) && (mayBeZero(forces[0][j], forces[1][j], forces[2][j]) || e.measured && math.Abs(forces[0][j]) <= e.errors.Grad[j]) {
				e.held[j], e.looseBounds = false, append(e.looseBounds, j)
			}
		}
	}
	e.findResidual(e.here)
	return len(e.loose)+len(e.looseBounds) > before
}

func mayBeZero(at, settled, probe float64) bool {
	return !(math.Abs(at) > 2*(math.Abs(settled-at)+math.Abs(probe-settled)))
}

// equationsConflict looks for a violation of linear constraints that the Newton step cannot
// remove. A small move meets each of them, but none meets all, so the size of x is no excuse.
func (e *examination) equationsConflict(settled *trial) bool {
	for _, i := range e.tight {
		if e.Constraints[i].Linear {
			columns, slopes := e.here.Jacobian.Row(i)
			size := 0.0
			for k, j := range columns {
				size += math.Abs(slopes[k]) * e.travelled(int(j))
			}
			Record(&e.KKT.PrimalFeasibility, i, min(e.violation(e.here, i), e.violation(settled, i)), probeMargin*e.valueRounding(e.here, i), size)
		}
	}
	return !e.feasible()
}

// multipliersExist reports whether the multipliers are more than an effect of the error in x.
// The last test is dear, so it waits for a sign that the gradients may be dependent.
func (e *examination) multipliersExist(settled *trial, near bool) bool {
	if near && !e.forcesHold(settled, false) || !e.LICQ && e.forcesCancel(touching) {
		return false
	}
	unsteady := func(i int) bool { return mayBeZero(e.here.lambda[i], settled.lambda[i], e.trials[probed].lambda[i]) }
	return e.regular && e.LICQ && !e.forcesCancel(math.Sqrt(touching)) && !slices.ContainsFunc(e.tight, unsteady) || e.examineConstraints()
}

// examineConstraints moves the point as far as the tight constraints cannot tell, given
// what they are off by and their rounding. If their gradients turn on the way they may be
// dependent, and LICQ fails. If the forces then no longer balance, the multipliers exist
// only through that error, and it reports false.
func (e *examination) examineConstraints() (multipliersExist bool) {
	const shrink, mostShrinkings = 4, 200
	if !slices.ContainsFunc(e.tight, func(i int) bool { return !e.Constraints[i].Linear }) {
		return true
	}
	e.measureErrors()
	nearby := e.trialAt(lowest)
	defer e.release(e.used)
	doubt, move := e.vector(), e.vector()
	clear(doubt)
	for _, i := range e.tight {
		doubt[e.n+i] = probeMargin * deriv.Scatter(i) * (math.Abs(e.here.Values[i]) + e.valueRounding(e.here, i))
	}
	e.system.restore(move, doubt)
	unnoticed := func() bool {
		return !slices.ContainsFunc(e.tight, func(i int) bool {
			return !e.Constraints[i].Linear && !(math.Abs(nearby.Values[i]-e.here.Values[i]) <= 2*math.Abs(doubt[e.n+i]))
		})
	}
	share := 1.0
	for k := 0; k < mostShrinkings && !(e.place(nearby, e.here, share, move) && unnoticed()); k++ {
		share /= shrink
	}
	if share == 1 {
		return true
	}
	e.LICQ = false
	return e.forcesHold(nearby, true)
}

// touching is the error in the gradients of curved constraints that touch: the root of Roundoff.
const touching = 0x1p-24

// forcesCancel reports whether curved constraints pull against each other so hard that the
// slope of f is less than a share of their forces.
func (e *examination) forcesCancel(share float64) bool {
	work := func(j int, force float64) float64 { return math.Abs(force) * e.natural(j) }
	objective, hardest := 0.0, 0.0
	for j, slope := range e.here.Grad {
		objective += work(j, slope)
	}
	for i, multiplier := range e.here.lambda {
		if multiplier == 0 || e.Constraints[i].Linear || slices.Contains(e.loose, i) {
			continue
		}
		columns, slopes := e.here.Jacobian.Row(i)
		for k, j := range columns {
			if !e.isHeld(int(j)) {
				hardest = max(hardest, work(int(j), multiplier*slopes[k]))
			}
		}
	}
	return objective > 0 && share*hardest > objective
}

// barelyInfeasible reports whether the violations are far below the tolerance in natural lengths.
func (e *examination) barelyInfeasible() bool {
	for i := range e.m {
		columns, slopes := e.here.Jacobian.Row(i)
		size := 0.0
		for k, j := range columns {
			size += math.Abs(slopes[k]) * e.natural(int(j))
		}
		if e.violation(e.here, i) > e.Tolerance*e.Tolerance*size {
			return false
		}
	}
	return true
}

// forcesHold reports whether the constraints' gradients, times the multipliers of a nearby point,
// turn by little beside the slope of f on the way there. If singly is set, that must also
// be so in each variable whose own slope is steady, which does not depend on units.
func (e *examination) forcesHold(nearby *trial, singly bool) bool {
	defer e.release(e.used)
	turn, before, here := e.vector()[:e.n], e.vector()[:e.n], *e.here
	here.lambda = nearby.lambda
	here.lagrangianGradient(before)
	nearby.lagrangianGradient(turn)
	for j := range turn {
		turn[j] = math.Abs(turn[j] - nearby.Grad[j] - before[j] + e.here.Grad[j])
		if slope := math.Abs(e.here.Grad[j]); singly && !e.isHeld(j) && turn[j] > slope/4 && slope > 4*math.Abs(nearby.Grad[j]-e.here.Grad[j]) {
			return false
		}
		turn[j] = max(turn[j]-e.roundings[j], 0)
	}
	e.dropHeld(turn)
	return kernel.MaxAbs(turn) <= max(kernel.MaxAbs(e.here.Grad), kernel.MaxAbs(nearby.Grad))/4
}
