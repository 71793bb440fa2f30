package duality

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/sparse"
)

// deepestPoint solves the phase I problem in (x, t),
//
//	minimize t  subject to  gᵢ(x) ≤ t, the equalities, and t ≥ −1,
//
// and returns x, or nil if the solver refused it.
func (a *analysis) deepestPoint(start []float64) ([]float64, optmath.Status) {
	n := len(start)
	if !slices.ContainsFunc(a.Constraints, func(c constrained.Constraint) bool { return !c.Linear }) {
		options := &constrained.QPOptions{Settings: a.innerOptions().Settings}
		s, _ := constrained.SolveQP(a.ctx, a.linearPhaseOne(), options) // its Status tells how it ended
		if s == nil {
			return nil, optmath.Stalled
		}
		return s.X[:n], s.Status
	}
	s, err := a.minimize(a.phaseOne(), append(slices.Clone(start), a.worstInequality(start)+1))
	if err != nil {
		return nil, optmath.Stalled
	}
	return s.X[:n], s.Status
}

func (p *Problem) worstInequality(x []float64) float64 {
	worst := 0.0
	for _, c := range p.Constraints {
		if !c.Equality {
			worst = max(worst, c.Func(x))
		}
	}
	return worst
}

func (p *Problem) phaseOne() constrained.Problem {
	n := len(p.Start)
	zero := optmath.Function{
		Func: func([]float64) float64 { return 0 },
		Grad: func(grad, _ []float64) { clear(grad) },
		Hess: func(hess *mat.SymDense, _ []float64) { hess.Zero() },
	}
	lifted := constrained.Problem{Objective: plusLast(zero, n, 1), Bounds: p.phaseOneBounds(), Convex: p.Convex}
	if p.source != nil {
		if whole := constrained.FromFormula(p.source).Vector; whole.Outputs > 0 {
			lifted.Vector = minusLast(whole, n)
			lifted.Objective.SparseHess = func(_, _ []float64) {}
			lifted.Objective.HessPattern = func() *sparse.CSR { return new(sparse.Builder).Build(n+1, n+1) }
			return lifted
		}
	}
	for _, c := range p.Constraints {
		if c.Equality {
			c.Function = plusLast(c.Function, n, 0)
		} else {
			c.Function = plusLast(c.Function, n, -1)
		}
		lifted.Constraints = append(lifted.Constraints, c)
	}
	return lifted
}

// linearPhaseOne is phaseOne for linear constraints: a sparse linear program.
func (p *Problem) linearPhaseOne() constrained.QP {
	n, m := len(p.Start), len(p.Constraints)
	origin, rows := make([]float64, n), optmath.Bounds{Lower: make([]float64, m), Upper: make([]float64, m)}
	var normals sparse.Builder
	for i, c := range p.Constraints {
		for j, slope := range gradientOf(c.Function, origin) {
			if slope != 0 {
				normals.Add(i, j, slope)
			}
		}
		limit := -c.Func(origin)
		rows.Lower[i], rows.Upper[i] = limit, limit
		if !c.Equality {
			normals.Add(i, n, -1)
			rows.Lower[i] = math.Inf(-1)
		}
	}
	return constrained.QP{Q: append(make([]float64, n), 1), A: normals.Build(m, n+1), Rows: rows, Vars: p.phaseOneBounds()}
}

func (p *Problem) phaseOneBounds() (b optmath.Bounds) {
	for j := range p.Start {
		lower, upper := p.At(j)
		b.Lower, b.Upper = append(b.Lower, lower), append(b.Upper, upper)
	}
	return optmath.Bounds{Lower: append(b.Lower, -1), Upper: append(b.Upper, math.Inf(1))}
}

// plusLast returns f(x) + weight·t as a function of (x, t), where x has n entries.
func plusLast(f optmath.Function, n int, weight float64) optmath.Function {
	lifted := optmath.Function{Func: func(x []float64) float64 { return f.Func(x[:n]) + weight*x[n] }}
	if f.Grad != nil {
		lifted.Grad = func(grad, x []float64) {
			f.Grad(grad[:n], x[:n])
			grad[n] = weight
		}
	}
	if f.Hess != nil {
		lifted.Hess = func(hess *mat.SymDense, x []float64) {
			hess.Zero()
			f.Hess(hess.SliceSym(0, n).(*mat.SymDense), x[:n])
		}
	}
	return lifted
}

// minusLast returns the sparse constraints of a formula as functions of (x, t), with t taken from each inequality.
func minusLast(g constrained.VectorConstraints, n int) constrained.VectorConstraints {
	old, pattern := g.JacobianPattern, &sparse.CSR{Rows: g.Outputs, Cols: n + 1, Start: []int{0}}
	for i, equality := range g.Equality {
		if pattern.Index = append(pattern.Index, old.Index[old.Start[i]:old.Start[i+1]]...); !equality {
			pattern.Index = append(pattern.Index, int32(n))
		}
		pattern.Start = append(pattern.Start, len(pattern.Index))
	}
	slopes, lifted := make([]float64, len(old.Index)), g
	lifted.JacobianPattern, lifted.Rounding = pattern, nil
	lifted.Func = func(values, x []float64) {
		g.Func(values, x[:n])
		for i, equality := range g.Equality {
			if !equality {
				values[i] -= x[n]
			}
		}
	}
	lifted.Jacobian = func(entries, x []float64) {
		g.Jacobian(slopes, x[:n])
		for i, equality := range g.Equality {
			if copy(entries[pattern.Start[i]:], slopes[old.Start[i]:old.Start[i+1]]); !equality {
				entries[pattern.Start[i+1]-1] = -1
			}
		}
	}
	lifted.Hess = func(entries, x, weights []float64) { g.Hess(entries, x[:n], weights) }
	lifted.HessPattern = func() *sparse.CSR {
		h := g.HessPattern()
		if h == nil {
			return nil
		}
		return &sparse.CSR{Rows: n + 1, Cols: n + 1, Start: append(slices.Clip(h.Start), len(h.Index)), Index: h.Index}
	}
	return lifted
}
