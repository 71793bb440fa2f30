package lsq

import (
	"context"
	"math"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/dd"
	"github.com/optmath/optmath/internal/kernel"
)

// system is the normal equations of a problem, in the frame of its moments.
// Its vectors have an entry for the ones, which stays 0 if there is no
// intercept, and one for each term.
type system struct {
	Problem
	*Moments
	first, last int // the unknowns are the columns [first, last), and y is column last

	sizes, spreads, noise []float64 // for each column
	penalty               []float64
	atOrigin              dd.Vector // the row that x = 0 has in the frame

	plain, penalized *factor    // the same, if there is no ridge
	null             *nullSpace // nil if all columns take part in the fit
	singularValues   []float64
}

// newSystem factorizes the normal equations. It uses m up. Only a null space needs the scan, which may be nil.
func (p Problem) newSystem(ctx context.Context, m *Moments, scan Scan) (*system, error) {
	if err := checkTotalWeight(m.Rows, m.gram.At(0, 0).Hi); err != nil {
		return nil, err
	}
	s := &system{Problem: p, Moments: m, first: 1, last: 1 + p.Terms.Count, sizes: m.norms()}
	if p.Intercept {
		s.first = 0
	}
	s.measureColumns()
	var err error
	if s.plain, err = s.factorizePlain(ctx); err != nil {
		return nil, err
	}
	if s.plain.Rank < len(s.plain.Order) {
		if s.arithmetic == reflected { // too rough for the rank and the null space
			return nil, ErrSingular
		}
		if s.null, err = s.findNullSpace(ctx, scan); err != nil {
			return nil, err
		}
	}
	s.penalized = s.plain
	if p.Ridge > 0 {
		if s.penalized, err = s.factorizePenalized(ctx); err != nil {
			return nil, err
		}
	}
	if p.Route == SVD {
		s.singularValues, err = s.penalized.useSVD(ctx)
	}
	return s, err
}

func checkTotalWeight(rows int, total float64) error {
	const least, most = 1e-100, 1e100
	switch {
	case rows == 0:
		return check.BadInput("there are no rows to fit, or all their weights are 0")
	case !(least <= total && total <= most):
		return check.BadInput("the weights sum to %g, but must sum to between %g and %g", total, least, most)
	}
	return nil
}

// measureColumns sets the level below which a column's digits are rounding.
// That follows the size of its numbers, not their spread, except that a narrow
// column such as a timestamp is trusted down to its last bits.
func (s *system) measureColumns() {
	const lastBits, trustedShare = 2.5e-16, 1e-3
	s.spreads, s.noise = s.arena.Floats(s.last+1), s.arena.Floats(s.last)
	s.noise[0] = s.sizes[0] * lastBits * lastBits // so that the ones are the first pivot
	s.atOrigin = s.arena.Vector(s.last)
	s.atOrigin.Set(0, dd.Of(1))
	for j := 1; j < s.last; j++ {
		s.atOrigin.Set(j, s.frame.origin(j).Neg())
		s.spreads[j] = s.spread(j, s.Intercept)
		size := s.normAbout(j, s.atOrigin.At(j))
		s.noise[j] = max(min(dependence*size, trustedShare*s.spreads[j]), lastBits*size, s.arithmetic.resolution()*s.sizes[j])
	}
	s.spreads[s.last] = s.spread(s.last, s.Intercept)
}

// factorizePlain takes the triangle of reflections as it is, unless the rank is in
// doubt, or it starts with the ones and the problem does not.
func (s *system) factorizePlain(ctx context.Context) (*factor, error) {
	if s.arithmetic == reflected && s.Intercept {
		f := newFactor(dd.OfTriangle(s.r.Slice(0, s.last, 0, s.last)), reflected, s.sizes)
		if f.standsAbove(s.noise) && !f.slow() {
			return f, nil
		}
	}
	return s.factorize(ctx)
}

func (s *system) factorize(ctx context.Context) (*factor, error) {
	return factorize(ctx, s.arena, s.gram.Slice(s.first, s.last, s.first, s.last), s.arithmetic, s.sizes[s.first:], s.noise[s.first:])
}

func (s *system) unknowns(v dd.Vector) dd.Vector { return v.Slice(s.first, s.last) }

// intercept returns the value at x = 0 of the linear function v, in y's frame.
func (s *system) intercept(v dd.Vector) dd.Float { return v.Dot(s.atOrigin) }

// sensitivities returns how far each coefficient can move when the fitted
// values move by a vector of length 1. The first is the user's intercept, which
// is not the coefficient of the ones if columns are shifted.
func (s *system) sensitivities(f *factor) []float64 {
	moves := s.arena.Floats(s.last)
	for k, variance := range f.variance {
		moves[s.first+k] = math.Sqrt(variance)
	}
	if s.Intercept && kernel.MaxAbs(s.atOrigin.Hi[1:]) > 0 {
		moves[0] = kernel.Norm(f.Forward(s.atOrigin).Hi)
	}
	return moves
}

// unframe returns β in the user's units, the intercept first.
func (s *system) unframe(beta dd.Vector) dd.Vector {
	user := dd.NewVector(s.last)
	user.Set(0, s.intercept(beta).Add(s.frame.origin(s.last)).Ldexp(-s.frame.exponent[s.last]))
	for j := 1; j < s.last; j++ {
		user.Set(j, beta.At(j).Ldexp(s.frame.exponent[j]-s.frame.exponent[s.last]))
	}
	return user
}
