package duality

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// resolution is the share of its natural size to which λ is located.
const resolution = 1e-15

// ellipsoid is {centre + axes·u : ‖u‖ ≤ 1}, measured in the sizes of λ. Keeping
// the axes, and not their square, lets it grow very thin.
type ellipsoid struct {
	sizes  []float64
	centre *mat.VecDense
	axes   *mat.Dense
}

func newEllipsoid(sizes []float64, radius float64) *ellipsoid {
	m := len(sizes)
	axes := mat.DenseCopyOf(mat.NewDiagDense(m, slices.Repeat([]float64{radius}, m)))
	return &ellipsoid{sizes, mat.NewVecDense(m, nil), axes}
}

// multipliers returns the centre. An entry that is all but zero becomes zero,
// since d is often finite only there.
func (e *ellipsoid) multipliers() []float64 {
	lambda := make([]float64, len(e.sizes))
	for i, size := range e.sizes {
		lambda[i] = size * dropRounding(e.centre.AtVec(i), 1)
	}
	return lambda
}

// cut becomes the smallest ellipsoid around the half toward which normal points.
// It returns how far normalᵀλ could rise from the old centre, and reports false
// if there is nothing left to cut.
func (e *ellipsoid) cut(normal []float64) (rise float64, ok bool) {
	m := float64(len(e.sizes))
	scaled := mat.NewVecDense(len(e.sizes), floats.MulTo(make([]float64, len(e.sizes)), normal, e.sizes))
	var toward, reach mat.VecDense
	toward.MulVec(e.axes.T(), scaled)
	rise = toward.Norm(2)
	if !(rise > resolution*scaled.Norm(2)) || math.IsInf(rise, 1) {
		return rise, false
	}
	toward.ScaleVec(1/rise, &toward)
	reach.MulVec(e.axes, &toward)
	e.centre.AddScaledVec(e.centre, 1/(m+1), &reach)

	along, across := m/(m+1), 1.0 // in one dimension, this is bisection
	if m > 1 {
		across = m / math.Sqrt(m*m-1)
	}
	e.axes.Scale(across, e.axes)
	e.axes.RankOne(e.axes, along-across, &reach, &toward)
	return rise, true
}
