package lsq

import (
	"context"
	"math"

	"github.com/optmath/optmath/internal/dd"
)

// leastNorm moves a solution along the null space until its terms'
// coefficients have the least norm, in the user's units. The coefficients that
// can move are not determined by the data, and get the sensitivity NaN.
func (s *system) leastNorm(ctx context.Context, user dd.Vector, sensitivity []float64) error {
	f := s.penalized
	if f.Rank == len(f.Order) {
		return nil
	}
	null := f.NullSpace()
	basis := dd.NewMatrix(null.Size(), s.last)
	for k := range null.Size() {
		direction := basis.Row(k)
		s.unknowns(direction).AddScaled(dd.Of(1), null.Row(k))
		s.unframeDirection(direction, s.noise[s.first+f.Order[f.Rank+k]])
		for j := range sensitivity {
			if direction.Hi[j] != 0 {
				sensitivity[j] = math.NaN()
			}
		}
	}
	projector, err := dd.NewProjector(ctx, basis, 1)
	if err == nil {
		projector.Shorten(user)
	}
	return err
}

// unframeDirection puts a direction of the null space in the user's units, with
// its largest term near 1. Entries that move the fit by less than the noise are
// cleared first: in other units they could outweigh the real ones.
func (s *system) unframeDirection(v dd.Vector, noise float64) {
	largest := math.MinInt
	for j := 1; j < s.last; j++ {
		if v.Hi[j] != 1 && math.Abs(v.Hi[j])*s.sizes[j] <= noise {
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
