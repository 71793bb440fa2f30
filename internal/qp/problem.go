// Package qp holds what the solvers of convex quadratic programs share: the
// checked problem, a point with its evidence, and the verdict on it.
package qp

import (
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/arena"
	"github.com/optmath/optmath/internal/goldfarb"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/rows"
	"github.com/optmath/optmath/sparse"
)

// Problem is to minimize ½xᵀPx + qᵀx + Constant with Ax within Rows and x
// within Vars. The data are finite, and P holds both triangles. Its constraints
// are numbered together: the M rows, then the bounds of the N variables.
type Problem struct {
	P, A       rows.Matrix
	Q          []float64
	Constant   float64
	Rows, Vars optmath.Bounds
	// Cones share out the last rows. There Ax − Rows.Lower lies in the cone, and Rows.Upper is infinite.
	Cones []judge.SecondOrderCone
	// Definite may be set once P is known to be clearly positive definite, which rules out a ray.
	Definite bool

	// Prepare fills the rest.
	M, N         int
	Lower, Upper []float64 // of each constraint
	Curvature    []float64 // the diagonal of P

	units     []float64
	rowUnits  []float64 // 0 until they are needed
	smallest  smallest
	inherited bool // whether the units and the smallest numbers come from a problem that this one stands in for
	examined
	memory []float64
	arena  *arena.Arena
}

// New returns a prepared problem with sparse matrices. P may be nil.
// Its points and its scratch vectors live in the arena.
func New(memory *arena.Arena, p *sparse.CSR, q []float64, a *sparse.CSR, rowBounds, varBounds optmath.Bounds, cones []judge.SecondOrderCone) *Problem {
	if p == nil {
		p = &sparse.CSR{Rows: len(q), Cols: len(q), Start: arena.Make[int](memory, len(q)+1)}
	}
	problem := &Problem{P: ByRows(p), Q: q, A: ByRows(a), Rows: rowBounds, Vars: varBounds, Cones: cones, arena: memory}
	problem.Prepare()
	return problem
}

// Prepare makes the vectors of a problem whose data are in place, in the memory of the last.
func (p *Problem) Prepare() {
	p.M, p.N, p.Definite, p.units = p.A.Rows, len(p.Q), false, nil
	m, n := p.M, p.N
	if need := 4*m + 7*n; cap(p.memory) < need {
		p.memory = arena.Make[float64](p.arena, need)
	}
	free := kernel.Block(p.memory[:cap(p.memory)])
	p.Lower, p.Upper, p.Curvature = free.Vector(m+n), free.Vector(m+n), free.Vector(n)
	p.gradient, p.residual, p.terms, p.lost = free.Vector(n), free.Vector(n), free.Vector(n), free.Vector(m)
	p.residualLow, p.rowUnits = free.Vector(n), free.Vector(m)
	clear(p.rowUnits)
	for j := range p.Curvature {
		p.Curvature[j] = p.Hessian(j, j)
	}
	p.Renew()
}

// Renew takes in a change to Q or to the bounds.
func (p *Problem) Renew() {
	goldfarb.Spread(p.Lower[:p.M], p.Upper[:p.M], p.Rows)
	goldfarb.Spread(p.Lower[p.M:], p.Upper[p.M:], p.Vars)
	p.smallest = smallest{}
}

// Small reports whether the problem is cheap enough to be solved as exactly as can be, whatever the tolerance.
func (p *Problem) Small() bool { return p.M+p.N <= SmallSize }

// SmallSize is the most rows and variables that a small problem has.
const SmallSize = 200

// Hessian returns an entry of P.
func (p *Problem) Hessian(i, j int) float64 {
	if p.P.Sparse != nil {
		return p.P.Sparse.At(i, j)
	}
	return p.P.Dense.At(i, j)
}

// LinearRows returns the number of rows before those of the cones.
func (p *Problem) LinearRows() int {
	if len(p.Cones) > 0 {
		return p.Cones[0].First
	}
	return p.M
}

// InCone reports whether constraint k is a row of a cone.
func (p *Problem) InCone(k int) bool { return k < p.M && k >= p.LinearRows() }

// Side returns the bound of constraint k that a multiplier belongs to.
func (p *Problem) Side(k int, multiplier float64) float64 {
	if multiplier > 0 && !p.InCone(k) {
		return p.Upper[k]
	}
	return p.Lower[k]
}

// Set returns the feasible set.
func (p *Problem) Set() judge.ConicSet {
	return judge.ConicSet{A: Compressed(&p.A), Lower: p.Lower, Upper: p.Upper, Cones: p.Cones}
}

// Zero returns a matrix of zeros.
func Zero(m, n int) rows.Matrix {
	return ByRows(&sparse.CSR{Rows: m, Cols: n, Start: make([]int, m+1)})
}

// ByRows wraps a sparse matrix.
func ByRows(m *sparse.CSR) rows.Matrix { return rows.Matrix{Rows: m.Rows, Cols: m.Cols, Sparse: m} }

// Compressed returns a matrix as a sparse one.
func Compressed(m *rows.Matrix) *sparse.CSR {
	if m.Sparse != nil {
		return m.Sparse
	}
	var dense mat.Dense
	dense.SetRawMatrix(blas64.General(m.Dense))
	return sparse.From(&dense)
}

// Dense returns a matrix as a dense one.
func Dense(m *rows.Matrix) kernel.Matrix {
	if m.Sparse == nil {
		return m.Dense
	}
	full := kernel.NewMatrix(m.Rows, m.Cols)
	for i := range m.Rows {
		m.CopyRow(full.Row(i), i)
	}
	return full
}

// CurvatureRounding is the share of its diagonal by which rounding, in the
// entries of P and in its factorization, can move an eigenvalue.
func CurvatureRounding(n int) float64 { return float64(max(n, 8)) * 0x1p-50 }
