package activeset

import (
	"slices"

	"github.com/optmath/optmath/internal/kernel"
)

// workspace is the state of a solve, in the coordinates y = U(x − X).
type workspace struct {
	inverse kernel.Matrix // U⁻¹
	normals kernel.Matrix // one of unit length for each constraint
	scale   []float64     // what made each normal so

	working []member
	basis   basis

	y, gradient  []float64 // the correction, and the Lagrangian's gradient at y = 0
	reach        float64   // the largest move of y in this round, which sets its rounding error
	values       []float64 // AX, then X
	lower, upper []float64 // the bounds on normal·y

	residual, outside, coordinates, rates, heights []float64

	memory []float64
}

// allocate cuts every array out of one block, which is kept between solves.
func (s *Solver) allocate() {
	n, m := len(s.problem.Q), s.problem.A.Rows
	watched := m
	if s.problem.Vars.Lower != nil || s.problem.Vars.Upper != nil {
		watched += n
	}
	// The multipliers may be the caller's warm start, so they stay in place.
	s.Multipliers = slices.Grow(s.Multipliers[:0], m+n)[:m+n]
	most := min(n, watched)
	s.working, s.basis.size = slices.Grow(s.working[:0], most), 0

	need := (n+watched+most)*n + most*most + 5*n + 3*most + 4*watched + m + n
	s.memory = slices.Grow(s.memory[:0], need)[:need]
	free := block(s.memory)
	s.inverse, s.normals = free.matrix(n, n), free.matrix(watched, n)
	s.basis.q, s.basis.r, s.basis.scratch = free.matrix(most, n), free.matrix(most, most), free.vector(most)
	s.X, s.y, s.gradient, s.residual, s.outside = free.vector(n), free.vector(n), free.vector(n), free.vector(n), free.vector(n)
	s.coordinates, s.rates = free.vector(most), free.vector(most)
	s.scale, s.lower, s.upper, s.heights = free.vector(watched), free.vector(watched), free.vector(watched), free.vector(watched)
	s.values = free.vector(m + n)
}

// block is memory that has not been handed out yet.
type block []float64

func (b *block) vector(length int) (v []float64) {
	v, *b = (*b)[:length:length], (*b)[length:]
	return v
}

func (b *block) matrix(rows, cols int) kernel.Matrix {
	return kernel.Matrix{Rows: rows, Cols: cols, Stride: cols, Data: b.vector(rows * cols)}
}
