package goldfarb

import (
	"slices"

	"github.com/optmath/optmath/internal/kernel"
)

// workspace is the state of a solve, in the coordinates y = U(x − X).
type workspace struct {
	panel     kernel.Matrix // U, and beside it these two
	normals   kernel.Matrix // a column for each constraint
	inverse   kernel.Matrix // U⁻ᵀ, which holds the normals of the variables' bounds
	scale     []float64     // what brings each normal to unit length
	low, high []float64     // each constraint's bounds, as given

	working []member
	basis   basis

	y, gradient []float64 // the correction, and the Lagrangian's gradient at y = 0
	reach       float64   // the largest move of y in this round, which sets its rounding error
	values      []float64 // AX, then X
	guesses     []member
	pricing

	residual, outside, coordinates, rates []float64

	memory []float64
}

// allocate cuts every array out of one block, which is kept between solves.
func (s *Solver) allocate() {
	n, m := len(s.problem.Q), s.problem.A.Rows
	watched := m
	if s.problem.Vars.Lower != nil || s.problem.Vars.Upper != nil {
		watched += n
	}
	if len(s.X) == n && len(s.values) == m+n && len(s.scale) == watched {
		return
	}
	// The multipliers may be the caller's warm start, so they stay in place.
	s.Multipliers = slices.Grow(s.Multipliers[:0], m+n)[:m+n]
	most := min(n, watched)
	s.working = slices.Grow(s.working[:0], most)

	const cacheLine = 8
	stride := (2*n + m + cacheLine - 1) / cacheLine * cacheLine
	need := (stride+most)*n + most*most + 5*n + 3*most + 7*watched + m + n
	s.memory = slices.Grow(s.memory[:0], need)[:need]
	free := kernel.Block(s.memory)
	s.panel = kernel.Matrix{Rows: n, Cols: 2*n + m, Stride: stride, Data: free.Vector(n * stride)}
	s.normals, s.inverse = s.panel.Slice(0, n, n, n+watched), s.panel.Slice(0, n, n+m, s.panel.Cols)
	s.basis.q, s.basis.r, s.basis.scratch = free.Matrix(most, n), free.Matrix(most, most), free.Vector(most)
	s.X, s.y, s.gradient, s.residual, s.outside = free.Vector(n), free.Vector(n), free.Vector(n), free.Vector(n), free.Vector(n)
	s.coordinates, s.rates, s.values = free.Vector(most), free.Vector(most), free.Vector(m+n)
	s.scale, s.low, s.high = free.Vector(watched), free.Vector(watched), free.Vector(watched)
	s.lower, s.upper, s.heights, s.distances = free.Vector(watched), free.Vector(watched), free.Vector(watched), free.Vector(watched)
}

// Reserve gives the arrays that grow on demand the most that the prepared problem
// can need, whatever its Q and bounds become.
func (s *Solver) Reserve() {
	n, watched := s.normals.Rows, s.normals.Cols
	s.guesses = slices.Grow(s.guesses[:0], watched)
	s.basis.reserve(min(batchSize, watched))
	if group := s.groupSize(); group > 0 {
		places := watched/group + 1
		s.shortlist, s.listed.Data = slices.Grow(s.shortlist[:0], places), slices.Grow(s.listed.Data[:0], n*places)
	}
}
