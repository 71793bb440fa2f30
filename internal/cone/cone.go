// Package cone studies a quadratic form on a polyhedral cone, which is what the
// second-order conditions of a constrained minimum are about.
package cone

import (
	"context"
	"math"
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

// Cone is the set of d with a·d ≤ 0 for each of the normals a.
type Cone struct {
	N       int
	Normals [][]float64
	// Context cuts the work short when it ends.
	Context context.Context
}

func (c Cone) proceed() bool { return c.Context.Err() == nil }

// Search looks for a direction d ≠ 0 in the cone with dᵀHd ≤ 0. If it returns
// none, complete reports whether that proves H positive on the cone.
//
// The lowest curvature lies inside some face of the cone, and is there the
// least eigenvalue of H on that face's span. The faces are exponentially many,
// so only a bounded number is visited.
func (c Cone) Search(h kernel.Matrix) (direction []float64, complete bool) {
	const fewestFaces, mostFaces, work = 4, 2000, 5e7
	s := search{Cone: c, h: h, span: goldfarb.NewSpan(c.N, c.proceed)}
	s.cholesky.Proceed = c.proceed
	s.facesLeft = min(max(int(work/math.Pow(float64(c.N), 3)), fewestFaces), mostFaces)
	direction = s.visit(0)
	return direction, s.facesLeft >= 0 && !s.rough && c.proceed()
}

type search struct {
	Cone
	h         kernel.Matrix
	span      *goldfarb.Span // of the normals that are tight on the current face
	facesLeft int
	rough     bool // whether a direction of least curvature could not be found
	cholesky  ldl.Cholesky
}

// visit searches the current face, then the faces of it on which a normal
// from the given one onwards is tight.
func (s *search) visit(from int) []float64 {
	if s.facesLeft--; s.facesLeft < 0 || s.span.Dim() == s.N || !s.proceed() {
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
	for i := from; i < len(s.Normals) && s.facesLeft >= 0; i++ {
		if s.span.Add(leastSine, s.Normals[i]) > 0 {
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
	kernel.InBands(z.Rows, s.proceed, func(from, to int) {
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
	if !s.proceed() || s.cholesky.Factorize(h, 0) {
		return nil
	}
	_, vectors := eigen.Decompose(s.Context, mat.NewSymDense(h.Rows, h.Data))
	if vectors == nil {
		s.rough = true
		return nil
	}
	return vectors.RawRowView(0)
}

// Project returns the direction of the cone that is nearest to v.
func (c Cone) Project(v []float64) []float64 {
	m := len(c.Normals)
	if m == 0 {
		return slices.Clone(v)
	}
	p := goldfarb.Problem{
		P:    kernel.NewMatrix(c.N, c.N),
		A:    kernel.Matrix{Rows: m, Cols: c.N, Stride: c.N, Data: slices.Concat(c.Normals...)},
		Q:    make([]float64, c.N),
		Rows: optmath.Bounds{Upper: make([]float64, m)},
	}
	for j := range v {
		p.P.Row(j)[j], p.Q[j] = 1, -v[j]
	}
	solver := goldfarb.Solver{MayPrepare: c.proceed}
	if solver.Solve(&p, nil, c.proceed) != goldfarb.Solved {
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
