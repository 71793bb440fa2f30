// Package nlp evaluates a nonlinear program with dense derivatives, for the solvers and the judge.
package nlp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/kernel"
)

// Model evaluates a problem in N variables.
type Model struct {
	Problem
	N int
	// Proceed is false once the run has been canceled. The functions are then no longer
	// called, their results are NaN, and long work stops short.
	Proceed func() bool
	// Domain confines the points at which differences evaluate a function.
	Domain optmath.Bounds
	Outer  OuterProducts

	// differencers supply the derivatives that a function lacks. They are made
	// on first use.
	differencers map[*optmath.Function]*deriv.Objective
	term         *mat.SymDense // one function's Hessian
	sharp        bool          // whether differences of values are of fourth order
	restrictor

	// The objective's last Hessian, and where it was taken.
	curvature   kernel.Matrix
	curvatureAt []float64
}

// Point is x with the values and first derivatives of a problem there.
type Point struct {
	deriv.Point
	Values   []float64     // of the constraints
	Jacobian kernel.Matrix // a row for each of them
}

// NewModel returns a model of p in n variables.
func NewModel(p Problem, n int, proceed func() bool) *Model {
	return &Model{Problem: p, N: n, Proceed: proceed, Domain: p.Bounds}
}

// NewPoint returns room for a point.
func (m *Model) NewPoint() *Point {
	return &Point{deriv.NewPoint(m.N), make([]float64, len(m.Constraints)), kernel.NewMatrix(len(m.Constraints), m.N)}
}

func (m *Model) valueOf(f *optmath.Function, x []float64) float64 {
	if !m.Proceed() {
		return math.NaN()
	}
	return f.Func(x)
}

// PointAt evaluates everything at x, and reports whether it is all finite.
func (m *Model) PointAt(x []float64) (*Point, bool) {
	at := m.NewPoint()
	copy(at.X, x)
	return at, m.Complete(at)
}

// Complete is Evaluate and then Differentiate, in one call of each function if all can do both.
func (m *Model) Complete(at *Point) bool {
	if m.Objective.FuncGrad == nil || slices.ContainsFunc(m.Constraints, func(c Constraint) bool { return c.FuncGrad == nil }) {
		return m.Evaluate(at) && m.Differentiate(at)
	}
	both := func(f *optmath.Function, grad []float64) float64 {
		if !m.Proceed() {
			return math.NaN()
		}
		return f.FuncGrad(grad, at.X)
	}
	at.F = both(&m.Objective, at.Grad)
	for i := range m.Constraints {
		at.Values[i] = both(&m.Constraints[i].Function, at.Jacobian.Row(i))
	}
	return at.Finite() && kernel.AllFinite(at.Values) && kernel.AllFinite(at.Jacobian.Data)
}

// Evaluate fills in the values at at.x, and reports whether they are finite.
func (m *Model) Evaluate(at *Point) bool {
	at.F = m.valueOf(&m.Objective, at.X)
	for i := range m.Constraints {
		at.Values[i] = m.valueOf(&m.Constraints[i].Function, at.X)
	}
	return check.Finite(at.F) && kernel.AllFinite(at.Values)
}

// Differentiate fills in the gradients at at.x, and reports whether they are finite.
func (m *Model) Differentiate(at *Point) bool {
	m.GradientOf(&m.Objective, at.Grad, at.X)
	for i := range m.Constraints {
		m.GradientOf(&m.Constraints[i].Function, at.Jacobian.Row(i), at.X)
	}
	return kernel.AllFinite(at.Grad) && kernel.AllFinite(at.Jacobian.Data)
}

// ObjectiveHessian returns ∇²f, which must not be written to. One place is often
// examined more than once, and differences of differences are dear.
func (m *Model) ObjectiveHessian(at *Point) kernel.Matrix {
	if m.curvatureAt == nil {
		m.curvature = kernel.NewMatrix(m.N, m.N)
	}
	if !slices.Equal(m.curvatureAt, at.X) {
		m.curvatureAt = append(m.curvatureAt[:0], at.X...)
		m.LagrangianHessian(m.curvature, at, 1, nil)
	}
	return m.curvature
}

// LagrangianHessian stores weight·∇²f + Σλᵢ∇²gᵢ in both triangles of dst.
// Entries that are not finite, as on the edge of a domain, count as zero.
func (m *Model) LagrangianHessian(dst kernel.Matrix, at *Point, weight float64, lambda []float64) {
	clear(dst.Data)
	m.addHessian(dst, weight, &m.Objective, at.X, at.Grad)
	for i, multiplier := range lambda {
		if c := &m.Constraints[i]; !c.Linear {
			m.addHessian(dst, multiplier, &c.Function, at.X, at.Jacobian.Row(i))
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
func (m *Model) addHessian(dst kernel.Matrix, weight float64, f *optmath.Function, x, grad []float64) {
	if weight == 0 || !m.Proceed() {
		return
	}
	if m.term == nil {
		m.term = mat.NewSymDense(m.N, nil)
	}
	if r := m.restrict(f, x, grad); r != nil {
		r.addHessian(dst, weight, grad)
		return
	}
	m.term.Zero()
	if f.Hess != nil {
		f.Hess(m.term, x)
	} else if differencer := m.differencer(f, x); differencer != nil {
		differencer.Extrapolate = false // the judge's probe checks a Hessian with the sharper slopes
		differencer.Hessian(m.term, &deriv.Point{X: x, Grad: grad})
	}
	kernel.AddScaled(dst.Data, weight, m.term.RawSymmetric().Data)
}

// GradientOf stores ∇f(x) in grad.
func (m *Model) GradientOf(f *optmath.Function, grad, x []float64) {
	if !m.Proceed() {
		grad[0] = math.NaN()
	} else if f.Grad != nil {
		f.Grad(grad, x)
	} else if f.FuncGrad != nil {
		f.FuncGrad(grad, x)
	} else if r := m.restrict(f, x, nil); r != nil {
		r.gradient(grad)
	} else if differencer := m.differencer(f, x); differencer != nil {
		differencer.Extrapolate = m.sharp
		differencer.Gradient(grad, x)
	} else {
		grad[0] = math.NaN()
	}
}

// differencer is nil until it is asked for at a point where f is finite.
func (m *Model) differencer(f *optmath.Function, x []float64) *deriv.Objective {
	if m.differencers == nil {
		m.differencers = map[*optmath.Function]*deriv.Objective{}
	}
	if m.differencers[f] == nil {
		if !m.Proceed() {
			return nil
		}
		differencer := new(deriv.Objective)
		first, err := differencer.Start(*f, slices.Clone(x), m.Domain, func() bool { return !m.Proceed() })
		if err != nil {
			return nil
		}
		// A variable on a bound and an active constraint are often 0, which says
		// nothing of their scales.
		units := make([]float64, m.N)
		for j := range units {
			units[j] = m.Unit(x, j)
			differencer.LeastScale = append(differencer.LeastScale, min(units[j], 1))
		}
		if f != &m.Objective && !hasGradient(f) {
			differencer.LeastSize = 1 // a guess, for a rough gradient that gives the real size
			differencer.Gradient(first.Grad, x)
			for j := range units { // beside a pole, the slope holds for far less than a unit
				units[j] = min(units[j], max(math.Abs(x[j]), differencer.SmoothOver(j)))
			}
			differencer.LeastSize = AbsDot(first.Grad, units)
		}
		m.differencers[f] = differencer
	}
	return m.differencers[f]
}

func hasGradient(f *optmath.Function) bool { return f.Grad != nil || f.FuncGrad != nil }

// Unit is a length over which the functions may be expected to change in x[j].
func (m *Model) Unit(x []float64, j int) float64 {
	unit := max(math.Abs(x[j]), 1)
	if lower, upper := m.Domain.At(j); lower < upper {
		return min(unit, upper-lower)
	}
	return unit
}

// HasHessians reports whether every function that needs a Hessian has one.
func (m *Model) HasHessians() bool {
	return m.Objective.Hess != nil &&
		!slices.ContainsFunc(m.Constraints, func(c Constraint) bool { return c.Hess == nil && !c.Linear })
}

// LagrangianGradient stores ∇f + Σλᵢ∇gᵢ in dst.
func (at *Point) LagrangianGradient(dst, lambda []float64) {
	copy(dst, at.Grad)
	for i, multiplier := range lambda {
		if multiplier != 0 {
			kernel.AddScaled(dst, multiplier, at.Jacobian.Row(i))
		}
	}
}

// Infeasibility is the largest violation of a constraint.
func (m *Model) Infeasibility(at *Point) (largest float64) {
	for i, g := range at.Values {
		violation := m.Constraints[i].Violation(g)
		largest = max(largest, violation, -violation)
	}
	return largest
}

// AbsDot is Σ|aⱼbⱼ|.
func AbsDot(a, b []float64) (sum float64) {
	for j := range a {
		sum += math.Abs(a[j] * b[j])
	}
	return sum
}

// Noise returns the error in the values of one of the problem's functions, if it has
// fewer digits than a float64.
func (m *Model) Noise(f *optmath.Function) float64 {
	if r := m.restrictions[f]; r != nil && r.part != nil {
		return r.part.Noise(&r.part.Constraints[0].Function)
	}
	if differencer := m.differencers[f]; differencer != nil {
		return differencer.Noise()
	}
	return 0
}

// NotFinite names the function that has no value or no gradient at a point.
func (m *Model) NotFinite(at *Point) string {
	notFinite := func(v float64) bool { return !check.Finite(v) }
	if i := slices.IndexFunc(at.Values, notFinite); i >= 0 {
		return m.ConstraintName(i) + " is not finite"
	}
	if !check.Finite(at.F) {
		return "the objective is not finite"
	}
	if k := slices.IndexFunc(at.Jacobian.Data, notFinite); k >= 0 {
		return m.ConstraintName(k/m.N) + " has no finite gradient"
	}
	return "the objective has no finite gradient"
}
