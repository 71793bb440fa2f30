package constrained

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/optmath/optmath/internal/ldl"
	"github.com/optmath/optmath/sparse"
)

// AmbiguousPrices takes the gradients of the active constraints as the rows of a
// matrix, and reports which of them are combinations of the others. Their multipliers
// can be traded against each other, so each is only one of the prices between the
// optimum's slopes on its two sides. A row of zeros is not marked. It fails if the
// context ends, or if its factorization needs over maxMemory bytes.
func AmbiguousPrices(ctx context.Context, normals *sparse.CSR, maxMemory int64) ([]bool, error) {
	a := equilibrated(normals)
	// A bound takes up whatever the other rows leave in its column, so both stay out.
	boundOf := map[int32]int{}
	var rest sparse.Builder
	for i := range a.Rows {
		if index, _ := a.Row(i); len(index) == 1 {
			boundOf[index[0]] = i
		}
	}
	y, random := make([]float64, a.Rows), rand.New(rand.NewPCG(1, 1))
	a.DoNonZero(func(i, j int, v float64) {
		if bound, held := boundOf[int32(j)]; !held {
			y[i] = 1 + random.Float64()
			rest.Add(i, a.Rows+j, v)
		} else if bound != i {
			y[i] = 1 + random.Float64()
		}
	})
	if err := keepDependence(ctx, y, rest.Build(a.Rows+a.Cols, a.Rows+a.Cols), maxMemory); err != nil {
		return nil, err
	}
	left := make([]float64, a.Cols)
	a.MulTransVec(left, y)
	for j, i := range boundOf {
		y[i] = left[j]
	}
	const noise = 1e-6
	ambiguous := make([]bool, len(y))
	for i := range y {
		ambiguous[i] = math.Abs(y[i]) > noise
	}
	return ambiguous, nil
}

// keepDependence leaves of y its part with Aᵀy = 0, given the triangle [0 A; 0 0].
// It applies δ(AAᵀ + δI)⁻¹, which passes δ/(δ + σ²) along a singular value σ. The
// shift δ is well above the rounding of AAᵀ, and repeating it sharpens the cut.
func keepDependence(ctx context.Context, y []float64, triangle *sparse.CSR, maxMemory int64) error {
	const delta, repeats = 1e-12, 4
	diagonal := make([]float64, triangle.Rows)
	for k := range diagonal {
		if diagonal[k] = -1; k < len(y) {
			diagonal[k] = delta
		}
	}
	system, err := ldl.NewIndefinite(ctx, triangle, maxMemory)
	if err != nil {
		return err
	}
	system.Threshold = 1e-8
	if _, err = system.Factorize(diagonal); err != nil {
		return err
	}
	b := make([]float64, triangle.Rows)
	for range repeats {
		clear(b[copy(b, y):])
		system.Solve(b)
		for i := range y {
			y[i] = delta * b[i]
		}
	}
	return nil
}

// equilibrated scales each row, and then each column, to a largest entry of 1.
func equilibrated(a *sparse.CSR) *sparse.CSR {
	rowSizes, columnSizes := make([]float64, a.Rows), make([]float64, a.Cols)
	each := func(visit func(i, j int, v float64)) {
		a.DoNonZero(func(i, j int, v float64) {
			if v != 0 { // a zero may be stored
				visit(i, j, v)
			}
		})
	}
	each(func(i, _ int, v float64) { rowSizes[i] = max(rowSizes[i], math.Abs(v)) })
	each(func(i, j int, v float64) { columnSizes[j] = max(columnSizes[j], math.Abs(v)/rowSizes[i]) })
	var scaled sparse.Builder
	each(func(i, j int, v float64) { scaled.Add(i, j, v/rowSizes[i]/columnSizes[j]) })
	return scaled.Build(a.Rows, a.Cols)
}
