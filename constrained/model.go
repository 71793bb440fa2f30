package constrained

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/run"
)

// model evaluates a problem in n variables.
type model struct {
	Problem
	n int
	// proceed is false once the context has ended. Long work then stops short.
	proceed func() bool
	// domain confines the points at which differences evaluate a function.
	domain optmath.Bounds

	// differencers supply the derivatives that a function lacks. They are made
	// on first use.
	differencers map[*optmath.Function]*run.Objective
	term         *mat.SymDense // one function's Hessian
	restrictor
	outer outerProducts

	lastCurvature *objectiveCurvature
}

// objectiveCurvature is ∇²f at x.
type objectiveCurvature struct {
	x       []float64
	hessian kernel.Matrix
}

// point is x with the values and first derivatives of a problem there.
type point struct {
	x        []float64
	f        float64
	values   []float64 // of the constraints
	gradient []float64
	jacobian kernel.Matrix // a row for each constraint
}

func newModel(p Problem, n int, proceed func() bool) *model {
	m := &model{Problem: p, n: n, proceed: proceed, domain: p.Bounds, lastCurvature: new(objectiveCurvature)}
	if n > 0 {
		m.term = mat.NewSymDense(n, nil)
	}
	return m
}

func (m *model) newPoint() *point {
	return &point{
		x: make([]float64, m.n), gradient: make([]float64, m.n),
		values: make([]float64, len(m.Constraints)), jacobian: kernel.NewMatrix(len(m.Constraints), m.n),
	}
}

// pointAt evaluates everything at x, and reports whether it is all finite.
func (m *model) pointAt(x []float64) (*point, bool) {
	at := m.newPoint()
	copy(at.x, x)
	return at, m.evaluate(at) && m.differentiate(at)
}

// evaluate fills in the values at at.x, and reports whether they are finite.
func (m *model) evaluate(at *point) bool {
	at.f = m.Objective.Func(at.x)
	for i := range m.Constraints {
		at.values[i] = m.Constraints[i].Func(at.x)
	}
	return check.Finite(at.f) && kernel.AllFinite(at.values)
}

// differentiate fills in the gradients at at.x, and reports whether they are finite.
func (m *model) differentiate(at *point) bool {
	m.gradientOf(&m.Objective, at.gradient, at.x)
	for i := range m.Constraints {
		m.gradientOf(&m.Constraints[i].Function, at.jacobian.Row(i), at.x)
	}
	return kernel.AllFinite(at.gradient) && kernel.AllFinite(at.jacobian.Data)
}

// objectiveHessianNear returns ∇²f at a point within a relative distance of the given one.
// It must not be written to. One place is often examined more than once, and
// differences of differences are dear.
func (m *model) objectiveHessianNear(at *point, distance float64) kernel.Matrix {
	last := m.lastCurvature
	near := last.x != nil
	for j, x := range last.x {
		near = near && math.Abs(x-at.x[j]) <= distance*math.Abs(x)
	}
	if !near {
		last.x, last.hessian = append(last.x[:0], at.x...), kernel.NewMatrix(m.n, m.n)
		m.lagrangianHessian(last.hessian, at, 1, nil)
	}
	return last.hessian
}

// lagrangianHessian stores weight·∇²f + Σλᵢ∇²gᵢ in both triangles of dst.
// Entries that are not finite, as on the edge of a domain, count as zero.
func (m *model) lagrangianHessian(dst kernel.Matrix, at *point, weight float64, lambda []float64) {
	clear(dst.Data)
	m.addHessian(dst, weight, &m.Objective, at.x, at.gradient)
	for i, multiplier := range lambda {
		if c := &m.Constraints[i]; !c.Linear {
			m.addHessian(dst, multiplier, &c.Function, at.x, at.jacobian.Row(i))
		}
	}
	if !kernel.AllFinite(dst.Data) {
		for k, entry := range dst.Data {
			if !check.Finite(entry) {
				dst.Data[k] = 0
			}
		}
	}
	kernel.Mirror(dst)
}

// addHessian adds weight·∇²f to the upper triangle of dst.
func (m *model) addHessian(dst kernel.Matrix, weight float64, f *optmath.Function, x, grad []float64) {
	if weight == 0 || !m.proceed() {
		return
	}
	if r := m.restrict(f, x, grad); r != nil {
		r.addHessian(dst, weight, grad)
		return
	}
	m.term.Zero()
	if f.Hess != nil {
		f.Hess(m.term, x)
	} else if differencer := m.differencer(f, x); differencer != nil {
		differencer.Hessian(m.term, &run.Point{X: x, Grad: grad})
	}
	kernel.AddScaled(dst.Data, weight, m.term.RawSymmetric().Data)
}

// gradientOf stores ∇f(x) in grad.
func (m *model) gradientOf(f *optmath.Function, grad, x []float64) {
	if f.Grad != nil {
		f.Grad(grad, x)
	} else if f.FuncGrad != nil {
		f.FuncGrad(grad, x)
	} else if r := m.restrict(f, x, nil); r != nil {
		r.gradient(grad)
	} else if differencer := m.differencer(f, x); differencer != nil {
		differencer.Gradient(grad, x)
	} else {
		grad[0] = math.NaN()
	}
}

// differencer is nil until it is asked for at a point where f is finite.
func (m *model) differencer(f *optmath.Function, x []float64) *run.Objective {
	if m.differencers == nil {
		m.differencers = map[*optmath.Function]*run.Objective{}
	}
	if m.differencers[f] == nil {
		differencer, first, err := run.NewBoundedObjective(*f, slices.Clone(x), m.domain)
		if err != nil {
			return nil
		}
		// A variable on a bound and an active constraint are often 0, which says
		// nothing of their scales.
		units := make([]float64, m.n)
		for j := range units {
			units[j] = m.unit(x, j)
			differencer.LeastScale = append(differencer.LeastScale, min(units[j], 1))
		}
		if f != &m.Objective && !hasGradient(f) {
			differencer.LeastSize = 1 // a guess, for a rough gradient that gives the real size
			differencer.Gradient(first.Grad, x)
			for j := range units { // beside a pole, the slope holds for far less than a unit
				units[j] = min(units[j], max(math.Abs(x[j]), differencer.SmoothOver(j)))
			}
			differencer.LeastSize = absDot(first.Grad, units)
		}
		m.differencers[f] = differencer
	}
	return m.differencers[f]
}

func hasGradient(f *optmath.Function) bool { return f.Grad != nil || f.FuncGrad != nil }

// unit is a length over which the functions may be expected to change in x[j].
func (m *model) unit(x []float64, j int) float64 {
	unit := max(math.Abs(x[j]), 1)
	if lower, upper := m.domain.At(j); lower < upper {
		return min(unit, upper-lower)
	}
	return unit
}

// hasHessians reports whether every function that needs a Hessian has one.
func (m *model) hasHessians() bool {
	return m.Objective.Hess != nil &&
		!slices.ContainsFunc(m.Constraints, func(c Constraint) bool { return c.Hess == nil && !c.Linear })
}

// lagrangianGradient stores ∇f + Σλᵢ∇gᵢ in dst.
func (at *point) lagrangianGradient(dst, lambda []float64) {
	copy(dst, at.gradient)
	for i, multiplier := range lambda {
		if multiplier != 0 {
			kernel.AddScaled(dst, multiplier, at.jacobian.Row(i))
		}
	}
}

// infeasibility is the largest violation of a constraint.
func (m *model) infeasibility(at *point) (largest float64) {
	for i, g := range at.values {
		violation := m.Constraints[i].violation(g)
		largest = max(largest, violation, -violation)
	}
	return largest
}
