package goldfarb

import (
	"cmp"
	"math"

	"github.com/optmath/optmath/internal/kernel"
)

// Span is the subspace spanned by the vectors added so far.
type Span struct {
	basis   basis
	proceed func() bool
}

// NewSpan returns the span of no vectors, in n dimensions. Once proceed, which may
// be nil, returns false, long work stops short and its results mean nothing.
func NewSpan(n int, proceed func() bool) *Span {
	var free kernel.Block = make([]float64, 2*n*n+n)
	return &Span{basis{q: free.Matrix(n, n), r: free.Matrix(n, n), scratch: free.Vector(n)}, proceed}
}

// Dim returns the dimension of the span.
func (s *Span) Dim() int { return s.basis.size }

// Truncate forgets all but the first dim vectors that were accepted.
func (s *Span) Truncate(dim int) { s.basis.size = dim }

// Add accepts each vector in turn whose angle to the span has a sine above
// leastSine, and returns how many it accepted.
func (s *Span) Add(leastSine float64, vectors ...[]float64) int {
	before := s.Dim()
	s.basis.extend(len(vectors), leastSine, s.proceed, func(i int, unit []float64) {
		kernel.Scale(unit, 1/cmp.Or(kernel.Norm(vectors[i]), 1), vectors[i])
	}, func(int) {})
	return s.Dim() - before
}

// Complement returns orthonormal rows that span the orthogonal complement. They
// are valid until the next Add.
func (s *Span) Complement() kernel.Matrix {
	n, dim := s.basis.q.Cols, s.Dim()
	// While a direction is missing, some axis has a sine of 1/√n or more.
	leastSine := 0.5 / math.Sqrt(float64(n))
	s.basis.extend(n, leastSine, s.proceed, func(j int, axis []float64) {
		clear(axis)
		axis[j] = 1
	}, func(int) {})
	s.Truncate(dim)
	return kernel.Matrix{Rows: n - dim, Cols: n, Stride: n, Data: s.basis.q.Data[dim*n:]}
}
