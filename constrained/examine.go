package constrained

import (
	"math"

	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/run"
)

// A residual is judged against the size of its terms. Terms can vanish or
// cancel, so these set limits.
const (
	// A coordinate counts as at least this large,
	smallestLength = 1e-6
	// and as this share of the largest coordinate, or of 1 if that is less.
	lengthShare = 1e-3
	// An entry of ∇L has terms of at least this share of the largest entry's.
	termShare = 1e-6
	// The constraints' terms count up to this multiple of the objective's.
	// Beyond it they cancel each other, and excuse nothing.
	mostCancellation = 1e3
	// A move of this many units is more than a correction.
	longStep = 1e-4
	// A sum is off by at most this share of its terms.
	roundoff = 16 * run.Epsilon
)

// limit is one constraint, or one side of a bound, at a point.
type limit struct {
	index            int // bounds are numbered after the constraints
	side             float64
	value, lambda    float64
	normal           []float64 // the gradient is side·normal
	equality, linear bool
	size             float64 // of the terms of value
}

func (l *limit) activeWithin(tolerance float64) bool { return math.Abs(l.value) <= tolerance*l.size }

// examination is the KKT check of one point.
type examination struct {
	*model
	at        *point
	tolerance float64

	limits   []limit
	lengths  []float64 // the size of each coordinate
	residual []float64 // ∇L
	sizes    []float64 // of the terms of each entry of ∇L
	kkt      KKT
	// objectiveSize is a generous measure of the terms of f. It only ever tightens a test.
	objectiveSize float64

	// The Hessian of the Lagrangian is the sum of these.
	objectiveHessian, constraintHessian kernel.Matrix
}

// examine measures the KKT residuals at a point. Where lambda or boundLambda
// is nil, those multipliers are estimated.
func (m *model) examine(at *point, lambda, boundLambda []float64, tolerance float64) *examination {
	return m.examineWith(m.objectiveHessianNear(at, 0), at, lambda, boundLambda, tolerance)
}

func (m *model) examineWith(objectiveHessian kernel.Matrix, at *point, lambda, boundLambda []float64, tolerance float64) *examination {
	e := &examination{
		model: m, at: at, tolerance: tolerance, lengths: make([]float64, m.n),
		residual: make([]float64, m.n), sizes: make([]float64, m.n),
		objectiveHessian: objectiveHessian, constraintHessian: kernel.NewMatrix(m.n, m.n),
	}
	floor := max(smallestLength, lengthShare*min(1, kernel.MaxAbs(at.x)))
	for j, x := range at.x {
		e.lengths[j] = max(math.Abs(x), floor)
	}
	e.objectiveSize = max(1, math.Abs(at.f)) + absDot(at.gradient, at.x)
	e.listLimits()
	if lambda == nil {
		e.estimateMultipliers()
	} else {
		e.assignMultipliers(lambda, boundLambda)
		e.measure()
	}
	return e
}

func (e *examination) listLimits() {
	m := len(e.Constraints)
	e.limits = make([]limit, 0, m+len(e.Lower)+len(e.Upper))
	for i, c := range e.Constraints {
		e.limits = append(e.limits, limit{index: i, side: 1, value: e.at.values[i], normal: e.at.jacobian.Row(i),
			equality: c.Equality, linear: c.Linear})
	}
	// Each unit vector is a window on one array.
	units := make([]float64, 2*e.n)
	units[e.n] = 1
	for j, x := range e.at.x {
		lower, upper := e.At(j)
		bound := limit{index: m + j, normal: units[e.n-j:][:e.n], equality: lower == upper, linear: true}
		if !math.IsInf(upper, 1) {
			bound.side, bound.value = 1, x-upper
			e.limits = append(e.limits, bound)
		}
		if !math.IsInf(lower, -1) && !bound.equality {
			bound.side, bound.value = -1, lower-x
			e.limits = append(e.limits, bound)
		}
	}
	for k := range e.limits {
		e.limits[k].size = absDot(e.limits[k].normal, e.lengths)
	}
}

// absDot is Σ|aⱼbⱼ|.
func absDot(a, b []float64) (sum float64) {
	for j := range a {
		sum += math.Abs(a[j] * b[j])
	}
	return sum
}

// assignMultipliers gives the limits their multipliers. Without boundLambda,
// an active bound takes whatever force of the right sign is left over.
func (e *examination) assignMultipliers(lambda, boundLambda []float64) {
	leftOver := make([]float64, e.n)
	e.at.lagrangianGradient(leftOver, lambda)
	for k := range e.limits {
		l := &e.limits[k]
		j := l.index - len(lambda)
		switch {
		case j < 0:
			l.lambda = lambda[l.index]
			continue
		case boundLambda != nil:
			l.lambda = l.side * boundLambda[j]
		case l.activeWithin(e.tolerance):
			l.lambda = -l.side * leftOver[j]
		}
		if !l.equality {
			l.lambda = max(l.lambda, 0)
		}
	}
}

// multipliers returns those of the constraints and of the bounds.
func (e *examination) multipliers() (lambda, boundLambda []float64) {
	m := len(e.Constraints)
	all := make([]float64, m+e.n)
	for _, l := range e.limits {
		all[l.index] += l.side * l.lambda
	}
	return all[:m:m], all[m:]
}

// measure finds the four residuals for the limits' multipliers.
func (e *examination) measure() {
	e.kkt = KKT{}
	lambda, boundLambda := e.multipliers()
	e.lagrangianHessian(e.constraintHessian, e.at, 0, lambda)
	e.sizeStationarity()

	e.at.lagrangianGradient(e.residual, lambda)
	kernel.AddScaled(e.residual, 1, boundLambda)
	for j, r := range e.residual {
		judge.Record(&e.kkt.Stationarity, j, r, 0, e.sizes[j])
	}
	for k := range e.limits {
		l := &e.limits[k]
		if l.equality || l.value > 0 {
			judge.Record(&e.kkt.PrimalFeasibility, l.index, l.value, 0, l.size)
		}
		if l.equality || l.lambda == 0 {
			continue
		}
		weight := e.weight(l)
		if l.lambda < 0 {
			judge.Record(&e.kkt.DualFeasibility, l.index, l.lambda, 0, -l.lambda/weight)
		}
		// One factor of λg has to be negligible, and so has the product.
		size := max(math.Abs(l.lambda)*l.size, math.Abs(l.value)*math.Abs(l.lambda)/weight)
		judge.Record(&e.kkt.Complementarity, l.index, l.lambda*l.value, 0, min(size, e.objectiveSize))
	}
}

// sizeStationarity sums the terms of each entry of ∇L. Besides the gradients
// these hold curvature times length, the terms that cancel within ∇f at a free
// minimum. Lengths count up to 1, so that a far origin excuses only rounding.
func (e *examination) sizeStationarity() {
	reach, forces := make([]float64, e.n), make([]float64, e.n)
	for j, length := range e.lengths {
		reach[j] = min(length, 1) + length*roundoff/max(e.tolerance, roundoff)
	}
	for _, l := range e.limits {
		if l.lambda != 0 {
			for j, slope := range l.normal {
				forces[j] += math.Abs(l.lambda * slope)
			}
		}
	}
	for j, slope := range e.at.gradient {
		e.sizes[j] = math.Abs(slope) + absDot(e.objectiveHessian.Row(j), reach)
	}
	ceiling := mostCancellation * kernel.MaxAbs(e.sizes)
	floor := termShare * max(kernel.MaxAbs(e.at.gradient), min(kernel.MaxAbs(forces), ceiling))
	if !hasGradient(&e.Objective) {
		floor = max(floor, termShare*kernel.MaxAbs(e.sizes)) // differences are no finer
	}
	for j := range e.sizes {
		if forces[j] != 0 || !e.fadesAway(j) {
			e.sizes[j] += floor
		}
		e.sizes[j] += min(forces[j]+absDot(e.constraintHessian.Row(j), reach), ceiling)
		// Beside a pole at 0, the curvature over the least length is no guide.
		if x := math.Abs(e.at.x[j]); x < e.lengths[j] {
			e.sizes[j] = min(e.sizes[j], e.objectiveSize/x)
		}
	}
}

// fadesAway reports whether f has its minimum in x[j] a long way off, however
// small the slope is, as exp(x) does.
func (e *examination) fadesAway(j int) bool {
	curvature := e.objectiveHessian.At(j, j)
	return hasGradient(&e.Objective) && curvature > 0 && math.Abs(e.at.gradient[j]) > longStep*e.unit(e.at.x, j)*curvature
}

// weight is the largest share that a limit's multiplier has in an entry of ∇L.
// With a vanishing gradient there is no telling, and it counts in full.
func (e *examination) weight(l *limit) (weight float64) {
	if kernel.MaxAbs(l.normal) == 0 && l.lambda != 0 {
		return 1
	}
	for j, slope := range l.normal {
		if force := math.Abs(l.lambda * slope); force > 0 {
			weight = max(weight, min(force/e.sizes[j], 1))
		}
	}
	return weight
}
