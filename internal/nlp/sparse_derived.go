package nlp

import (
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/sparse"
)

// LinearPart returns the rows that are linear, as Ax ≤ b or Ax = b. It takes them at a
// point with finite slopes, but measures the constants next to the origin, where they are exact.
func (s *Sparse) LinearPart(at *judge.Point) (a *sparse.CSR, b []float64, rows []int) {
	origin := make([]float64, s.N)
	s.Project(origin)
	s.evaluateVector(origin)
	var entries sparse.Builder
	for k, i := range s.general {
		if !s.exactlyLinear(i) {
			continue
		}
		if s.singleAt(i) != nil {
			s.evaluateSingle(i, origin)
		}
		columns, slopes := at.Jacobian.Row(k)
		for e, j := range columns {
			entries.Add(len(rows), int(j), slopes[e])
		}
		b, rows = append(b, kernel.SparseDot(columns, slopes, origin)-s.values[i]), append(rows, k)
	}
	return entries.Build(len(rows), s.N), b, rows
}

// Elastic returns the problem of least violation, with a start at the given point:
//
//	minimize Σ (p + n)  subject to  weights·c(x) − p + n ≤ 0 or = 0,  p, n ≥ 0,
//
// where only an equality has an n. Its variables are x, and then each row's p and n.
func (s *Sparse) Elastic(at *judge.Point, weights []float64, maxMemory int64) (*Sparse, []float64) {
	n, m := s.N, len(s.Rows)
	x0, pattern := slices.Clone(at.X), &sparse.CSR{Rows: m, Start: []int{0}}
	c := Vector{Equality: make([]bool, m), Linear: make([]bool, m)}
	for i, row := range s.Rows {
		columns, _ := at.Jacobian.Row(i)
		pattern.Index, x0 = append(append(pattern.Index, columns...), int32(len(x0))), append(x0, max(weights[i]*at.Values[i], 0))
		if c.Equality[i], c.Linear[i] = row.Equality, row.Linear; row.Equality {
			pattern.Index, x0 = append(pattern.Index, int32(len(x0))), append(x0, max(-weights[i]*at.Values[i], 0))
		}
		pattern.Start = append(pattern.Start, len(pattern.Index))
	}
	size := len(x0)
	pattern.Cols, c.Outputs, c.JacobianPattern = size, m, pattern
	signs := [...]float64{-1, 1}
	own := func(i int) int { return s.Jacobian.Start[i+1] - s.Jacobian.Start[i] }
	c.Func = func(dst, x []float64) {
		if _, finite := s.Values(dst, x[:n]); !finite {
			dst[0] = math.NaN()
		}
		kernel.Mul(dst, dst, weights)
		for i := range dst {
			dst[i] += kernel.SparseDot(pattern.Index[pattern.Start[i]+own(i):pattern.Start[i+1]], signs[:], x)
		}
	}
	gradient, slopes, scaled := make([]float64, n), make([]float64, len(s.Jacobian.Index)), make([]float64, m)
	c.Jacobian = func(entries, x []float64) {
		s.Derivatives(gradient, slopes, x[:n])
		for i, weight := range weights {
			row := entries[pattern.Start[i]:pattern.Start[i+1]]
			kernel.Scale(row[:own(i)], weight, slopes[s.Jacobian.Start[i]:][:own(i)])
			copy(row[own(i):], signs[:])
		}
	}
	if s.Hessian != nil {
		padded := &sparse.CSR{Rows: size, Cols: size, Index: s.Hessian.Index}
		padded.Start = slices.Concat(s.Hessian.Start, slices.Repeat([]int{len(padded.Index)}, size-n))
		c.HessPattern = func() *sparse.CSR { return padded }
		c.Hess = func(entries, x, lambda []float64) {
			kernel.Mul(scaled, lambda, weights)
			s.LagrangianHessian(entries, x[:n], 0, scaled)
		}
	}
	p := Problem{Objective: sumFrom(n, size), Convex: s.single.Convex, Bounds: optmath.Bounds{
		Lower: slices.Concat(s.Lower, make([]float64, size-n)), Upper: slices.Concat(s.Upper, slices.Repeat([]float64{math.Inf(1)}, size-n)),
	}}
	return NewSparse(NewModel(p, size, s.Proceed), c, x0, true, maxMemory), x0
}

// sumFrom is the sum of the variables from one on.
func sumFrom(first, n int) optmath.Function {
	return optmath.Function{
		Func: func(x []float64) float64 { return kernel.Sum(x[first:]) },
		Grad: func(grad, x []float64) {
			clear(grad[:first])
			kernel.Affine(grad[first:], 0, x[first:], 1)
		},
		SparseHess:  func(_, _ []float64) {},
		HessPattern: func() *sparse.CSR { return &sparse.CSR{Rows: n, Cols: n, Start: make([]int, n+1)} },
	}
}

// ReduceMultipliers undoes [Box.Expand] for the multipliers.
func (b *Box) ReduceMultipliers(lambda, boundLambda []float64) (general, ofBounds []float64) {
	general, ofBounds = make([]float64, len(b.general)), slices.Clone(boundLambda)
	for k, i := range b.general {
		general[k] = lambda[i]
	}
	for i, s := range b.simple {
		ofBounds[s.variable] += s.slope * lambda[i]
	}
	return general, ofBounds
}

// Contains reports whether x is within the box.
func (b *Box) Contains(x []float64) bool {
	projected := slices.Clone(x)
	b.Project(projected)
	return slices.Equal(projected, x)
}
