package activeset

import (
	"math"

	"github.com/optmath/optmath/internal/kernel"
)

// Span is the subspace spanned by the vectors added so far.
type Span struct {
	basis                basis
	outside, coordinates []float64
}

// NewSpan returns the span of no vectors, in n dimensions.
func NewSpan(n int) *Span {
	var free block = make([]float64, 2*n*n+3*n)
	return &Span{
		basis:   basis{q: free.matrix(n, n), r: free.matrix(n, n), scratch: free.vector(n)},
		outside: free.vector(n), coordinates: free.vector(n),
	}
}

// Dim returns the dimension of the span.
func (s *Span) Dim() int { return s.basis.size }

// Truncate forgets all but the first dim vectors that were accepted.
func (s *Span) Truncate(dim int) { s.basis.size = dim }

// Add accepts v if the sine of its angle to the span is above leastSine.
func (s *Span) Add(v []float64, leastSine float64) bool {
	length := kernel.Norm(v)
	if length == 0 || s.Dim() == len(v) {
		return false
	}
	kernel.Scale(s.outside, 1/length, v)
	coordinates := s.coordinates[:s.Dim()]
	sine := s.basis.split(s.outside, coordinates)
	if sine > leastSine {
		s.basis.push(s.outside, coordinates, sine)
	}
	return sine > leastSine
}

// Complement returns orthonormal rows that span the orthogonal complement. They
// are valid until the next Add.
func (s *Span) Complement() kernel.Matrix {
	n, dim := len(s.outside), s.Dim()
	// While a direction is missing, some axis has a sine of 1/√n or more.
	leastSine := 0.5 / math.Sqrt(float64(n))
	axis := make([]float64, n)
	for j := range axis {
		axis[j] = 1
		s.Add(axis, leastSine)
		axis[j] = 0
	}
	s.Truncate(dim)
	return kernel.Matrix{Rows: n - dim, Cols: n, Stride: n, Data: s.basis.q.Data[dim*n:]}
}
