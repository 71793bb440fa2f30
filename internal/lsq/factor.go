package lsq

import (
	"context"
	"errors"
	"math"

	"github.com/optmath/optmath/internal/dd"
)

// ErrSingular says that float64 gave no factor worth using.
var ErrSingular = errors.New("the Gram matrix is singular in float64")

// The errors of each arithmetic, relative to the norms of the columns, with a
// margin for long sums.
const (
	roundedError  = 1e-14
	extendedError = 1e-29
)

// A column is dependent if the others come within this share of its norm. That
// is just above the rounding of numbers saved with 15 digits.
const dependence = 3e-14

// resolution returns the least share of a column's norm that a factor can tell from 0.
func (a arithmetic) resolution() float64 {
	if a == reflected {
		return 30 * roundedError
	}
	return 3 * math.Sqrt(extendedError)
}

// factor solves systems in a Gram matrix G, and knows how well.
type factor struct {
	*dd.Cholesky
	solve    func(dd.Vector) dd.Vector
	variance []float64 // the diagonal of G⁻¹

	// inflation is Σ‖aⱼ‖²(G⁻¹)ⱼⱼ, which bounds the condition of G once its
	// diagonal is scaled to 1.
	inflation float64
	// contraction bounds the share of an error e that one correction leaves,
	// measured as ‖Ae‖.
	contraction float64
	reflected   bool
}

// factorize factorizes the Gram matrix of columns that have the given norms,
// and whose digits below noise mean nothing.
func factorize(ctx context.Context, arena *dd.Arena, g dd.Matrix, a arithmetic, sizes, noise []float64) (*factor, error) {
	var chol *dd.Cholesky
	var err error
	if a != rounded {
		chol, err = dd.Pivoted(ctx, arena, g, noise)
	} else if chol = dd.Rounded(g); chol == nil {
		err = ErrSingular
	}
	if err != nil {
		return nil, err
	}
	f := newFactor(chol, a, sizes)
	if a == rounded && !f.standsAbove(noise) {
		return nil, ErrSingular
	}
	if a != rounded && extendedError*f.inflation > 1 {
		f.dropRoundedPivots(sizes)
		f = newFactor(chol, a, sizes)
	}
	return f, nil
}

func newFactor(chol *dd.Cholesky, a arithmetic, sizes []float64) *factor {
	f := &factor{Cholesky: chol, solve: chol.Solve, variance: chol.InverseDiagonal()}
	for j, variance := range f.variance {
		f.inflation += sizes[j] * sizes[j] * variance
	}
	switch a {
	case rounded:
		f.contraction = roundedError * f.inflation
	case extended:
		f.contraction = extendedError * f.inflation
	case reflected:
		f.allowForRounding()
	}
	return f
}

// allowForRounding counts the error of reflecting or rotating the columns in float64.
func (f *factor) allowForRounding() {
	f.contraction, f.reflected = max(f.contraction, roundedError*math.Sqrt(f.inflation)), true
}

// standsAbove reports whether each column is further from all the others than its noise.
func (f *factor) standsAbove(noise []float64) bool {
	for j, variance := range f.variance {
		if !(noise[j]*noise[j]*variance < 1) {
			return false
		}
	}
	return true
}

// dropRoundedPivots lowers the rank while the last pivot is within the errors
// of G. Those grow with the multiples of the other columns that come nearest to
// its own, so a dependent column can seem to stand above its noise.
func (f *factor) dropRoundedPivots(sizes []float64) {
	for ; f.Rank > 0; f.Rank-- {
		last, unit := f.Order[f.Rank-1], dd.NewVector(len(f.Order))
		unit.Set(last, dd.Of(1))
		multiples, extent := f.Solve(unit).Hi, 0.0 // each over the squared pivot
		for j, multiple := range multiples {
			extent = math.Hypot(extent, sizes[j]*multiple/multiples[last])
		}
		if extendedError*extent*extent*multiples[last] <= 1 {
			return
		}
	}
}

// slow reports whether a float64 factor is too rough to go on with. If it is
// not, it refines in a few passes, its rank is beyond doubt, and its standard
// errors have six digits.
func (f *factor) slow() bool {
	const slowest = 1e-4
	return f.contraction > slowest
}

// leftBy bounds the error ‖Ae‖ that a step leaves, given its length ‖A·step‖ and
// its extent Σ‖aⱼ‖|stepⱼ|. An error of G acts on the extent, which gives the
// tighter bound unless the step's parts cancel.
func (f *factor) leftBy(length, extent float64) float64 {
	if f.reflected {
		return f.contraction * length
	}
	return f.contraction * min(length, extent/math.Sqrt(max(f.inflation, 1)))
}
