// Package cone studies a quadratic form on a polyhedral cone, which is what the
// second-order conditions of a constrained minimum are about.
package cone

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/eigen"
	"github.com/optmath/optmath/internal/goldfarb"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
)

// An angle with a smaller sine than this is zero.
const leastSine = 1e-9

// LargestDecomposed is the order up to which all eigenvectors are affordable.
const LargestDecomposed = 300

// Cone is the set of d with a·d = 0 for each tight a and a·d ≤ 0 for each loose a.
type Cone struct {
	N            int
	Tight, Loose [][]float64
	// Proceed, if not nil, cuts the work short by returning false.
	Proceed func() bool
}

func (c Cone) stopped() bool { return c.Proceed != nil && !c.Proceed() }

// Search looks for a direction d ≠ 0 in the cone with dᵀHd ≤ 0. If it returns
// none, complete reports whether that proves H positive on the cone.
//
// The lowest curvature lies inside some face of the cone, and is there the
// least eigenvalue of H on that face's span. The faces are exponentially many,
// so only a bounded number is visited.
func (c Cone) Search(h kernel.Matrix) (direction []float64, complete bool) {
	const fewestFaces, mostFaces, work = 4, 2000, 5e7
	s := search{Cone: c, h: h, span: goldfarb.NewSpan(c.N, c.Proceed)}
	s.cholesky.Proceed = c.Proceed
	s.facesLeft = min(max(int(work/math.Pow(float64(c.N), 3)), fewestFaces), mostFaces)
	s.span.Add(leastSine, c.Tight...)
	direction = s.visit(0)
	return direction, s.facesLeft >= 0 && !s.rough && !c.stopped()
}

type search struct {
	Cone
	h         kernel.Matrix
	span      *goldfarb.Span // of the normals that are tight on the current face
	facesLeft int
	rough     bool // whether a direction of least curvature was only approximate
	cholesky  ldl.Cholesky
}

// visit searches the current face, then the faces of it on which a loose normal
// from the given one onwards is tight.
func (s *search) visit(from int) []float64 {
	if s.facesLeft--; s.facesLeft < 0 || s.span.Dim() == s.N || s.stopped() {
		return nil
	}
	lowest := s.lowestOnSpan()
	if lowest == nil {
		return nil
	}
	for range 2 {
		if inside := s.Project(lowest); kernel.Norm(inside) > leastSine && curvature(s.h, inside) <= 0 {
			return inside
		}
		kernel.Scale(lowest, -1, lowest)
	}
	dim := s.span.Dim()
	for i := from; i < len(s.Loose) && s.facesLeft >= 0; i++ {
		if s.span.Add(leastSine, s.Loose[i]) > 0 {
			if direction := s.visit(i + 1); direction != nil {
				return direction
			}
			s.span.Truncate(dim)
		}
	}
	return nil
}

// lowestOnSpan returns the unit direction of least curvature on the current
// face's span, or nil if that curvature is positive.
func (s *search) lowestOnSpan() []float64 {
	if s.span.Dim() == 0 {
		return s.lowest(s.h)
	}
	z := s.span.Complement()
	columns, reduced := kernel.NewMatrix(s.N, z.Rows), kernel.NewMatrix(z.Rows, z.Rows)
	kernel.Transpose(columns, z)
	kernel.InBands(z.Rows, s.Proceed, func(from, to int) {
		zh := kernel.NewMatrix(to-from, s.N)
		kernel.AddProduct(zh, 1, z.Slice(from, to, 0, s.N), s.h)
		kernel.AddProduct(reduced.Slice(from, to, 0, z.Rows), 1, zh, columns)
	})
	lowest := s.lowest(reduced)
	if lowest == nil {
		return nil
	}
	direction := make([]float64, s.N)
	kernel.MulTransVec(direction, z, lowest)
	return direction
}

// lowest returns the unit eigenvector of h's least eigenvalue, unless that is positive.
func (s *search) lowest(h kernel.Matrix) []float64 {
	if s.stopped() || s.cholesky.Factorize(h, 0) {
		return nil
	}
	if h.Rows > LargestDecomposed {
		s.rough = true
		return s.inverseIteration(h)
	}
	// At this order it is too quick to need interrupting.
	_, vectors := eigen.Decompose(context.Background(), mat.NewSymDense(h.Rows, h.Data))
	if vectors == nil {
		s.rough = true
		return nil
	}
	return vectors.RawRowView(0)
}

// inverseIteration approximates that eigenvector, at the cost of a few factorizations.
func (s *search) inverseIteration(h kernel.Matrix) []float64 {
	const iterations = 100
	if _, ok := s.cholesky.Regularize(h); !ok {
		return nil
	}
	v, random := make([]float64, h.Rows), rand.New(rand.NewPCG(1, 1))
	for j := range v {
		v[j] = random.NormFloat64()
	}
	for i := 0; i < iterations && !s.stopped(); i++ {
		s.cholesky.Solve(v)
		kernel.Scale(v, 1/kernel.Norm(v), v)
	}
	return v
}

// Project returns the direction of the cone that is nearest to v.
func (c Cone) Project(v []float64) []float64 {
	m := len(c.Tight) + len(c.Loose)
	if m == 0 {
		return slices.Clone(v)
	}
	p := goldfarb.Problem{
		P:    kernel.NewMatrix(c.N, c.N),
		A:    kernel.Matrix{Rows: m, Cols: c.N, Stride: c.N, Data: slices.Concat(slices.Concat(c.Tight, c.Loose)...)},
		Q:    make([]float64, c.N),
		Rows: optmath.Bounds{Lower: make([]float64, m), Upper: make([]float64, m)},
	}
	for j := range v {
		p.P.Row(j)[j], p.Q[j] = 1, -v[j]
	}
	for i := len(c.Tight); i < m; i++ {
		p.Rows.Lower[i] = math.Inf(-1)
	}
	solver := goldfarb.Solver{MayPrepare: c.Proceed}
	if solver.Solve(&p, nil, c.Proceed) != goldfarb.Solved {
		return make([]float64, c.N)
	}
	return solver.X
}

// curvature returns dᵀHd.
func curvature(h kernel.Matrix, d []float64) (sum float64) {
	for i, entry := range d {
		sum += entry * kernel.Dot(h.Row(i), d)
	}
	return sum
}
