package ipm

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/kernel"
)

// purify follows the tangent of the central path to μ = 0, which leaves an error of order
// μ². It puts that point in s.trial.v, on the bounds that it has all but reached, and
// returns its multipliers, or nil if there is no tangent.
// The iterate stays as it is.
func (s *phase) purify() (y []float64) {
	const reached = 1e-2 // of the distance before the step
	mu, remembered, notes := s.mu, s.shifts, s.notes
	s.mu = epsilon * mu // not 0, since δc follows it
	err := s.findDirection()
	s.mu, s.shifts, s.notes = mu, remembered, notes
	kernel.Add(s.trial.v, s.v, s.step.v)
	y = make([]float64, s.m)
	kernel.Add(y, s.y, s.step.y)
	for k := range s.bounds {
		b := &s.bounds[k]
		if before, after := b.distance(s.v), b.distance(s.trial.v); after < reached*before || after <= s.resolution(b) {
			s.trial.v[b.index] = b.at
		}
	}
	if err != nil || !kernel.AllFinite(s.trial.v) || !kernel.AllFinite(y) {
		return nil
	}
	return y
}

// resolution is a distance from a bound that may be all rounding, as that adds up along a
// chain of constraints.
func (s *phase) resolution(b *bound) float64 {
	size := math.Abs(b.at)
	if !b.alone {
		lower, upper := s.problem.At(int(b.index))
		size = max(size, min(upper-lower, 1))
	}
	return epsilon * float64(4+s.m) * size
}

// farFromTheEnd reports whether that tangent was too long for the error that it leaves to be negligible. That is
// its square, but where a bound holds without a force, it goes only half of the way, and leaves as much again.
func (s *phase) farFromTheEnd() bool {
	const mendable = 30 // tolerances, which the judge's own steps make up for
	negligible := math.Sqrt(s.monitor.Tolerance)
	if slices.ContainsFunc(s.bounds, s.isUndecided) {
		negligible = min(negligible, mendable*s.monitor.Tolerance)
	}
	return kernel.MaxAbs(s.step.v[:s.n]) > negligible*max(1, kernel.MaxAbs(s.v[:s.n]))
}

// isUndecided reports whether the tangent went a part of the way to a bound.
func (s *phase) isUndecided(b bound) bool {
	const stayed = 0.9 // of the distance before the step
	after := b.distance(s.trial.v)
	return after > 0 && after < stayed*b.distance(s.v)
}
