package lsq

import (
	"context"
	"math"
	"slices"

	"github.com/optmath/optmath/internal/dd"
)

// nullSpace holds the directions in which the coefficients can move and fit as
// well, in the user's units. Shorten moves them to the least norm of the terms'.
type nullSpace struct {
	*dd.Projector
	relativeError float64 // of the directions
	moves         []bool  // for each coefficient, whether the data leave it open
}

func (s *system) findNullSpace(ctx context.Context, scan Scan) (_ *nullSpace, err error) {
	f := s.plain
	null, sharpener := &nullSpace{moves: make([]bool, s.last)}, sharpener{system: s}
	rough := f.contraction > goal
	if rough {
		if sharpener.sums, err = s.exactGram(ctx, scan); err != nil {
			return nil, err
		}
	}
	directions := f.NullSpace(ctx)
	basis := dd.NewMatrix(directions.Size(), s.last)
	for k := range basis.Size() {
		direction, dependent := basis.Row(k), s.first+f.Order[f.Rank+k]
		s.unknowns(direction).AddScaled(dd.Of(1), directions.Row(k))
		if rough {
			null.relativeError = max(null.relativeError, sharpener.sharpen(ctx, direction, dependent))
		}
		s.unframeDirection(direction, dependent)
		for j, entry := range direction.Hi {
			null.moves[j] = null.moves[j] || entry != 0
		}
	}
	null.Projector, err = dd.NewProjector(ctx, basis, 1)
	return null, err
}

// sharpener computes directions of the null space again from the few columns
// that take part in each. A dummy trap is then as exact beside an
// ill-conditioned polynomial as it is alone.
type sharpener struct {
	*system
	sums    dd.Matrix
	support []int // the latest, which the next direction often shares
	factor  *factor
}

// sharpen improves the direction that is 1 in a dependent column, and returns
// its relative error.
func (s *sharpener) sharpen(ctx context.Context, v dd.Vector, dependent int) float64 {
	var support []int
	for k, variance := range s.plain.variance {
		// Without column j, the distance of the dependent one would grow by |vⱼ|/√variance.
		if j := s.first + k; j == 0 || variance > 0 && math.Abs(v.Hi[j]) > s.noise[dependent]*math.Sqrt(variance) {
			support = append(support, j)
		}
	}
	if s.factor == nil || !slices.Equal(support, s.support) {
		s.factorizeSupport(ctx, support)
	}
	if s.factor == nil {
		return s.plain.contraction
	}
	products := dd.NewVector(len(support))
	for k, j := range support {
		products.Set(k, s.sums.Symmetric(j, dependent))
	}
	multiples := s.factor.Solve(products)
	if left := s.sums.At(dependent, dependent).Sub(multiples.Dot(products)); left.Hi > s.noise[dependent]*s.noise[dependent] {
		return s.plain.contraction // columns that could each be spared are needed together
	}
	clear(v.Hi)
	clear(v.Lo)
	v.Set(dependent, dd.Of(1))
	for k, j := range support {
		v.Set(j, multiples.At(k).Neg())
	}
	return s.factor.contraction
}

func (s *sharpener) factorizeSupport(ctx context.Context, support []int) {
	n := len(support)
	gram, sizes, noise := dd.NewMatrix(n, n), make([]float64, n), make([]float64, n)
	for k, j := range support {
		sizes[k], noise[k] = s.sizes[j], s.noise[j]
		for l := k; l < n; l++ {
			gram.Set(k, l, s.sums.At(j, support[l]))
		}
	}
	s.support = support
	s.factor, _ = factorize(ctx, nil, gram, extended, sizes, noise) // only the context can fail it, and the projector reports that
}

// unframeDirection puts a direction of the null space in the user's units, with
// its largest term near 1. Entries that move the fit by less than the noise are
// cleared first: in other units they could outweigh the real ones.
func (s *system) unframeDirection(v dd.Vector, dependent int) {
	largest, noise := math.MinInt, s.noise[dependent]
	for j := 1; j < s.last; j++ {
		if j != dependent && math.Abs(v.Hi[j])*s.sizes[j] <= noise {
			v.Set(j, dd.Float{})
		}
		if v.Hi[j] != 0 {
			largest = max(largest, math.Ilogb(v.Hi[j])+s.frame.exponent[j])
		}
	}
	v.Set(0, s.intercept(v))
	if math.Abs(v.Hi[0])*s.sizes[0] <= noise {
		v.Set(0, dd.Float{})
	}
	for j := range s.last {
		v.Set(j, v.At(j).Ldexp(s.frame.exponent[j]-largest))
	}
}
