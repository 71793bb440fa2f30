package duality

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/cone"
	"github.com/optmath/optmath/internal/eigen"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
)

// bowl is a weighted sum of quadratics, in units that bring the terms of each
// diagonal entry of P near 1, so that one tolerance suits every variable.
type bowl struct {
	p        *mat.SymDense
	q, qSize []float64 // qSize sums the absolute values of q's terms
	units    []float64
}

func newBowl(forms []*quadratic, weights []float64) *bowl {
	n := len(forms[0].q)
	b := &bowl{p: mat.NewSymDense(n, nil), q: make([]float64, n), qSize: make([]float64, n), units: make([]float64, n)}
	diagonalSize, rowSize := make([]float64, n), make([]float64, n)
	for k, form := range forms {
		if weights[k] == 0 {
			continue
		}
		kernel.AddWithSizes(b.q, b.qSize, weights[k], form.q)
		for i := range n {
			columns, row := form.p.Row(i)
			for l, column := range columns {
				j, entry := int(column), weights[k]*row[l]
				rowSize[i] += math.Abs(entry)
				if j == i {
					diagonalSize[i] += math.Abs(entry)
				}
				if j >= i {
					b.p.SetSym(i, j, b.p.At(i, j)+entry)
				}
			}
		}
	}
	for i := range n {
		_, exponent := math.Frexp(cmp.Or(diagonalSize[i], rowSize[i], b.qSize[i]*b.qSize[i]))
		b.units[i] = math.Ldexp(1, -exponent/2) // a power of two, so that nothing rounds
		b.q[i], b.qSize[i] = b.q[i]*b.units[i], b.qSize[i]*b.units[i]
		for j := range i + 1 {
			b.p.SetSym(j, i, b.p.At(j, i)*b.units[i]*b.units[j])
		}
	}
	return b
}

func (b *bowl) unscaled(x []float64) []float64 {
	kernel.Mul(x, x, b.units)
	return x
}

// minimize returns a minimizer, or else a ray along which the bowl falls
// without limit. It returns neither if the context ends.
func (b *bowl) minimize(ctx context.Context) (x, ray []float64) {
	n := len(b.q)
	x = make([]float64, n)
	// In these units, a curvature this large is no accident of rounding.
	const clearlyDefinite = 1e-9
	var factor ldl.Cholesky
	factor.Proceed = func() bool { return ctx.Err() == nil }
	p := ldl.Symmetric(b.p.RawSymmetric())
	if factor.Factorize(p, -clearlyDefinite) && factor.Factorize(p, 0) {
		kernel.Scale(x, -1, b.q)
		factor.Solve(x)
		return x, nil
	}
	if n > cone.LargestDecomposed && !factor.Factorize(p, clearlyDefinite) {
		shifted := mat.DenseCopyOf(b.p)
		for j := range n {
			shifted.Set(j, j, shifted.At(j, j)+clearlyDefinite)
		}
		everywhere := cone.Cone{N: n, Proceed: factor.Proceed}
		if ray, _ = everywhere.Search(kernel.Matrix{Rows: n, Cols: n, Stride: n, Data: shifted.RawMatrix().Data}); ray != nil {
			return nil, ray
		}
	}
	curvatures, axes := principalAxes(ctx, b.p)
	if curvatures == nil {
		return nil, nil
	}
	flat := rounding * max(1, kernel.MaxAbs(curvatures))
	for k, curvature := range curvatures {
		axis := mat.Col(nil, k, axes)
		slope := kernel.Dot(axis, b.q)
		switch {
		case curvature > flat:
			kernel.AddScaled(x, -slope/curvature, axis)
		case curvature < -flat || dropRounding(slope, b.slopeSize(axis)) != 0:
			kernel.Scale(axis, -math.Copysign(1, slope), axis)
			return nil, axis
		}
	}
	return x, nil
}

// principalAxes returns the eigenvalues of p, and its eigenvectors as columns. The
// diagonal p of a linear or separable problem needs no factorization.
// The results are nil if the context ends.
func principalAxes(ctx context.Context, p *mat.SymDense) ([]float64, mat.Matrix) {
	n := p.SymmetricDim()
	var diagonal mat.DiagDense
	if diagonal.DiagFrom(p); mat.Equal(p, &diagonal) {
		return diagonal.RawBand().Data, mat.NewDiagDense(n, slices.Repeat([]float64{1}, n))
	}
	values, vectors := eigen.Decompose(ctx, p) // it converges for any finite matrix
	if values == nil {
		return nil, nil
	}
	return values, vectors.T()
}

// slopeSize sums the terms of the slope along an axis. Each counts in full,
// since a computed axis is no more exact in its small entries than in its large.
func (b *bowl) slopeSize(axis []float64) float64 {
	size := 0.0
	for j, entry := range axis {
		if entry != 0 {
			size += b.qSize[j]
		}
	}
	return size
}
