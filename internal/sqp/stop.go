package sqp

import (
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/nlp"
)

const (
	// A step is negligible below this share of the tolerance. Going so far past
	// the KKT check costs Newton's method about one iteration.
	stepShare = 1e-3
	// The same for a run that has to be content with less.
	doubtfulShare = 0.25
	// smallestLength only ends the steps; the judge goes on if it is too long for a variable.
	smallestLength = 1e-6
	// A run has settled after this many steps in a row that rounding hides.
	mostIdleSteps = 4
	// BFGS gets this many iterations for each variable, and for as many more.
	quasiNewtonBudget = 10
)

// negligible reports whether a step changes no coordinate enough to matter.
func (s *sqp) negligible(step []float64) bool {
	for j, x := range s.at.X {
		size := math.Abs(x)
		if math.Abs(step[j]) > stepShare*s.Tolerance*judge.Length(max(size, smallestLength))+2*deriv.Epsilon*size {
			return false
		}
	}
	return true
}

// feasible reports whether the constraints hold with room to spare for the judge.
func (s *sqp) feasible(at *nlp.Point) bool { return s.feasibleWithin(at, stepShare) }

// feasibleWithin reports whether they hold to a share of the tolerance.
func (s *sqp) feasibleWithin(at *nlp.Point, share float64) bool {
	for i, g := range at.Values {
		c := &s.Constraints[i]
		if c.Violation(g) == 0 {
			continue
		}
		allowed := s.Noise(&c.Function)
		for j, slope := range at.Jacobian.Row(i) {
			allowed += math.Abs(slope) * (share*s.Tolerance*judge.Length(at.X[j]) + judge.Roundoff*math.Abs(at.X[j]))
		}
		if math.Abs(g) > allowed {
			return false
		}
	}
	return true
}

// goodEnough lowers the aim once Newton steps have broken down repeatedly, as
// they do near a minimum without multipliers.
func (s *sqp) goodEnough() bool { return s.restorations > 1 && s.holdsWithin(doubtfulShare) }

// holdsWithin reports whether the KKT conditions hold to a share of the tolerance.
func (s *sqp) holdsWithin(share float64) bool { return s.residuals().Holds(share * s.Tolerance) }

// residuals measures the conditions with the method's own curvature. They only end the
// steps; the verdict is taken afresh.
func (s *sqp) residuals() optmath.KKT {
	s.examiner.Curvature = s.hessian
	defer func() { s.examiner.Curvature = kernel.Matrix{} }()
	return s.examiner.Conditions(s.at, s.lambda()).KKT
}
