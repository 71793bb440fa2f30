package graph

import (
	"context"
	"math"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
)

// semidefinite reports whether a program of degree 2 is shown to be convex.
//
// Its Hessian may be singular, and then has to be given the benefit of its
// rounding. That could hide a term such as −1e-20·x² beside (x − y)², so the
// program itself is asked about the direction in which the Hessian is flattest.
func (p *Program) semidefinite() bool {
	const (
		roundingPerRow, mostRoundedRows = 0x1p-50, 2000
		largestFactor                   = 64 << 20 // bytes, which keeps the proof under a second
	)
	upper := p.quadraticForm(0)
	if upper == nil {
		return false
	}
	diagonal, beside := make([]float64, upper.Rows), make([]float64, upper.Rows)
	upper.DoNonZero(func(i, j int, entry float64) {
		if i == j {
			diagonal[i] = entry
		} else {
			beside[i] += math.Abs(entry)
			beside[j] += math.Abs(entry)
		}
	})
	coupled, dominant := 0, true
	for i, entry := range diagonal {
		if entry < 0 {
			return false
		}
		if beside[i] > 0 {
			coupled++
		}
		dominant = dominant && beside[i] <= entry
	}
	share := float64(min(coupled, mostRoundedRows)) * roundingPerRow
	shifts, clearly := make([]float64, upper.Rows), true
	for i, entry := range diagonal {
		if shifts[i] = entry * share; beside[i] == 0 {
			shifts[i] = 1 // the row stands alone, and may be 0
		}
		clearly = clearly && beside[i] <= entry*(1-share)
	}
	if clearly {
		return true
	}
	factor, err := ldl.NewSparse(context.Background(), upper, upper.Rows, largestFactor)
	if err != nil || !factor.Factorize(shifts) {
		return dominant
	}
	flattest := make([]float64, upper.Rows)
	for i, entry := range diagonal {
		if beside[i] > 0 {
			flattest[i] = math.Cos(float64(i)) / math.Sqrt(entry)
		}
	}
	for range 3 { // inverse iteration
		kernel.Mul(flattest, flattest, diagonal)
		factor.Solve(flattest)
		kernel.Scale(flattest, 1/kernel.MaxAbs(flattest), flattest)
	}
	return p.CurvatureSign(flattest, 0) >= 0
}

// CurvatureSign returns the sign of the curvature of an output of degree 2 along
// a direction, or 0 if rounding cannot tell. The direction's largest entry should be near 1.
func (p *Program) CurvatureSign(direction []float64, output int) int {
	const far, slack = 0x1p300, 4 // so far out, the terms of lower degree are lost
	x, scratch := make([]float64, len(direction)), make([]float64, len(direction))
	sum, rounding := 0.0, 0.0
	for _, step := range [...]float64{far, -far} {
		kernel.Scale(x, step, direction)
		sum += p.Value(x, output)
		rounding += p.Rounding(scratch, x, output)
		// The direction is rounded too.
		p.Gradient(scratch, x, output)
		kernel.Mul(scratch, scratch, x)
		_, moved, _ := kernel.Magnitudes(scratch, x)
		rounding += 0x1p-52 * moved
	}
	switch {
	case sum > slack*rounding:
		return 1
	case sum < -slack*rounding:
		return -1
	}
	return 0
}
