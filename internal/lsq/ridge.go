package lsq

import (
	"context"
	"math"
	"slices"

	"github.com/optmath/optmath/internal/dd"
)

// factorizePenalized factorizes the normal equations with the ridge.
//
// A column that is dependent only to its rounding would let a small ridge fit
// that rounding. So, as with no ridge, the fit is by the independent columns
// alone and then moves to the least norm, which is the norm that is penalized.
// That needs a sharp null space. Columns that only fade into dependence, as
// high powers do, are all kept for as long as the ridge tells them apart.
func (s *system) factorizePenalized(ctx context.Context) (*factor, error) {
	const largest = 1e290 // past this a coefficient is 0 to any precision, and a sum could overflow
	const sharp = 1e-14
	s.penalty = s.arena.Floats(s.last)
	for j := 1; j < s.last; j++ {
		s.penalty[j] = min(math.Ldexp(s.Ridge, 2*s.frame.exponent[j]), largest)
		s.gram.AddAt(j, j, dd.Of(s.penalty[j]))
		s.sizes[j] = math.Hypot(s.sizes[j], math.Sqrt(s.penalty[j]))
	}
	if s.null == nil {
		return s.factorize(ctx)
	}
	independent, err := s.factorizeIndependent(ctx)
	if err != nil {
		return nil, err
	}
	usable := independent.Rank == s.plain.Rank
	if usable && !independent.slow() && s.null.relativeError <= sharp {
		return independent, nil
	}
	all, err := s.factorize(ctx)
	switch {
	case err == nil && all.Rank == len(all.Order):
		s.null = nil
	case err == nil && usable:
		return independent, nil
	}
	return all, err
}

// factorizeIndependent takes the part of the ridge that acts along the null
// space, ridge·QᵀQ for an orthonormal basis Q, out of the independent columns.
func (s *system) factorizeIndependent(ctx context.Context) (*factor, error) {
	gram, along := s.gram.Clone(), s.null.Gram()
	for j := 1; j < s.last; j++ {
		for k := j; k < s.last; k++ {
			gram.AddAt(j, k, along.At(j, k).Mul(dd.Of(-s.Ridge)).Ldexp(s.frame.exponent[j]+s.frame.exponent[k]))
		}
	}
	noise := slices.Clone(s.noise[s.first:])
	for _, k := range s.plain.Dependent() {
		noise[k] = math.Inf(1)
	}
	return factorize(ctx, s.arena, gram.Slice(s.first, s.last, s.first, s.last), s.arithmetic, s.sizes[s.first:], noise)
}

// penaltyAt returns the ridge's part of the objective. If slope is not empty,
// it subtracts half of that part's gradient from it.
func (s *system) penaltyAt(beta, slope dd.Vector) (total dd.Float) {
	if s.Ridge > 0 && s.null != nil {
		beta = s.unframe(beta)
		s.null.Shorten(beta)
		for j := range s.last {
			beta.Set(j, beta.At(j).Ldexp(s.frame.exponent[s.last]-s.frame.exponent[j]))
		}
	}
	for j := 1; j < len(s.penalty); j++ {
		pull := beta.At(j).Mul(dd.Of(s.penalty[j]))
		total = total.Add(pull.Mul(beta.At(j)))
		if slope.Len() > 0 {
			slope.AddAt(j, pull.Neg())
		}
	}
	return total
}
