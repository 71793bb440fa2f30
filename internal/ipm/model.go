package ipm

import (
	"slices"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
	"github.com/optmath/optmath/internal/nlp"
	"github.com/optmath/optmath/internal/run"
	"github.com/optmath/optmath/sparse"
)

// model is the problem in scaled units. A variable that its bounds fix has no
// slopes here, so no step moves it.
type model struct {
	problem *nlp.Sparse
	monitor *run.Monitor
	n, m    int
	fixed   []bool // nil if none is

	objectiveScale float64
	rowScale       []float64
	flat           bool // whether f had neither slope nor curvature at the start

	gradient []float64
	// matrix is the Newton system, and holds the Jacobian and the Hessian.
	matrix  *ldl.KKT
	learner *limitedMemory // nil if the problem has a Hessian

	right, solution, weights []float64 // scratch
}

func newModel(p *nlp.Sparse, monitor *run.Monitor) (m *model, err error) {
	m = &model{problem: p, monitor: monitor, n: p.N, m: len(p.Rows), fixed: make([]bool, p.N)}
	for j, lower := range p.Lower {
		middle := lower/2 + p.Upper[j]/2
		m.fixed[j] = check.Finite(middle) && (middle == lower || middle == p.Upper[j])
	}
	if !slices.Contains(m.fixed, true) {
		m.fixed = nil
	}
	hessian, border := p.Hessian, 0
	if hessian == nil {
		hessian, border = &sparse.CSR{Rows: m.n, Cols: m.n, Start: make([]int, m.n+1)}, 2*rememberedPairs
	}
	if m.matrix, err = ldl.NewKKT(monitor.Context(), hessian, p.Jacobian, border, monitor.MaxMemory); err != nil {
		return nil, err
	}
	if m.matrix.Threshold = firstThreshold; border > 0 {
		m.learner = newLimitedMemory(m.matrix)
	}
	m.gradient, m.rowScale, m.weights = make([]float64, m.n), make([]float64, m.m), make([]float64, m.m)
	m.right, m.solution = make([]float64, len(m.matrix.Diagonal)), make([]float64, len(m.matrix.Diagonal))
	return m, nil
}

func (m *model) isFixed(j int) bool { return m.fixed != nil && m.fixed[j] }

// values returns f and stores c. It reports whether they are finite.
func (m *model) values(c, v []float64) (f float64, ok bool) {
	f, ok = m.problem.Values(c, v[:m.n])
	kernel.Mul(c, c, m.rowScale)
	return m.objectiveScale * f, ok
}

// differentiate computes the gradient and the Jacobian, and reports whether they are finite.
func (m *model) differentiate(v []float64) bool {
	if !m.problem.Derivatives(m.gradient, m.matrix.Jacobian.Value, v[:m.n]) {
		return false
	}
	for j, fixed := range m.fixed {
		if fixed {
			m.gradient[j] = 0
		}
	}
	m.matrix.Hold(&m.matrix.Jacobian, m.fixed)
	m.scaleDerivatives()
	return kernel.AllFinite(m.gradient) && kernel.AllFinite(m.matrix.Jacobian.Value)
}

func (m *model) scaleDerivatives() {
	kernel.Scale(m.gradient, m.objectiveScale, m.gradient)
	for i, scale := range m.rowScale {
		if scale != 1 {
			_, entries := m.matrix.Jacobian.Row(i)
			kernel.Scale(entries, scale, entries)
		}
	}
}

// curve puts the Hessian of objective·f + yᵀc into the matrix, or else what has been
// learnt of it. It returns the multiple of the identity that is yet to be added.
func (m *model) curve(v []float64, objective float64, y []float64) float64 {
	if m.learner != nil {
		return m.learner.sigma
	}
	kernel.Mul(m.weights, y, m.rowScale)
	m.problem.LagrangianHessian(m.matrix.Hessian.Value, v[:m.n], objective*m.objectiveScale, m.weights)
	m.matrix.Hold(&m.matrix.Hessian, m.fixed)
	return 0
}
