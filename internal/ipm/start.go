package ipm

import (
	"math"

	"github.com/optmath/optmath/internal/kernel"
)

const (
	firstMu, leastWarmMu = 0.1, 1e-13
	// A start keeps so far from its bounds, relative to their size or to 1.
	coldPush, warmPush = 1e-2, 1e-12
	// A start that is this far inside by itself shows the variable's scale, and is kept.
	keptDistance           = 1e-6
	largestFirstMultiplier = 1e3
)

// start finds the first iterate (§3.6), and reports whether the problem is defined there.
func (s *phase) start(from Start) bool {
	warm, push := from.Lambda != nil || from.BoundLambda != nil, coldPush
	if warm {
		push = warmPush
	}
	s.learner.forget()
	// In small units, or far from the origin, the usual push can leave the domain.
	ok := s.startInside(from.X, push) || !warm && s.startInside(from.X, 0)
	if !ok {
		return false
	}
	for k, slack := range s.slacks {
		s.v[s.n+k] = max(-s.c[slack.row], push)
	}
	s.measure(&s.point)
	if warm {
		ok = s.startWarm(from)
	} else {
		s.mu = firstMu
		fill(s.z, 1)
		s.measureResiduals(&s.iterate)
		limit := largestFirstMultiplier
		if from.cautious { // without multipliers, the first step would not see how the constraints curve
			limit *= max(1, s.objectiveScale)
		}
		s.estimateMultipliers(limit)
	}
	s.filter, s.horizon = newFilter(s.theta, from.cautious), farther*max(1, kernel.MaxAbs(s.v[:s.n]))
	s.residuals = s.measureResiduals(&s.iterate)
	return ok
}

// startInside moves x off its bounds, and reports whether the problem is defined there.
func (s *phase) startInside(x []float64, push float64) (ok bool) {
	copy(s.v, x)
	s.problem.Project(s.v[:s.n])
	s.pushInside(func(_ int, b *bound) float64 {
		size := max(1, math.Abs(b.at))
		if b.distance(s.v) >= keptDistance*size {
			return 0
		}
		return push * size
	}, push)
	if s.scale(s.v) {
		s.f, ok = s.values(s.c, s.v[:s.n])
	}
	return ok
}

// pushInside keeps each variable at a margin from its bounds, though at no more
// than a share of the room between them.
func (s *phase) pushInside(margin func(k int, b *bound) float64, share float64) {
	for k := range s.bounds {
		b := &s.bounds[k]
		want := margin(k, b)
		if !b.alone {
			lower, upper := s.problem.At(int(b.index))
			want = min(want, share*upper-share*lower)
		}
		if b.distance(s.v) < want {
			s.v[b.index] = b.at + b.sign*want
		}
		if b.distance(s.v) <= 0 {
			s.v[b.index] = math.Nextafter(b.at, b.sign*math.Inf(1))
		}
	}
}

// startWarm takes the multipliers of an earlier solution. It sets μ by how far they
// are from solving this problem, and moves the point to about that μ's central path.
func (s *phase) startWarm(from Start) bool {
	for i, lambda := range from.Lambda {
		s.y[i] = lambda * s.objectiveScale / s.rowScale[i]
	}
	for k, b := range s.bounds {
		if slack := int(b.index) - s.n; slack >= 0 {
			s.z[k] = max(0, s.y[s.slacks[slack].row])
		} else if from.BoundLambda != nil {
			s.z[k] = max(0, -b.sign*from.BoundLambda[b.index]*s.objectiveScale)
		}
	}
	distance := s.measureResiduals(&s.iterate).errorAt(0)
	if s.mu = min(distance/100, firstMu/100); from.gain > 0 {
		s.mu = min(s.mu, s.objectiveScale*from.gain/float64(100*len(s.z)))
	}
	s.mu = max(s.mu, leastWarmMu)
	s.pushInside(func(k int, b *bound) float64 {
		if b.distance(s.v) > 2*warmPush*max(1, math.Abs(b.at)) {
			return s.mu // it was inside by itself
		}
		return s.mu / max(s.z[k], math.Sqrt(s.mu))
	}, 0.25)
	for k := range s.z {
		s.z[k] = max(s.z[k], s.mu/s.bounds[k].distance(s.v))
	}
	return s.evaluate(&s.point) && s.differentiate(s.v)
}
