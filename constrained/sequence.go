package constrained

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/kernel"
)

const (
	// tightening is the factor between one round's ρ or μ and the next's.
	tightening = 10
	// mostTightness is the growth of ρ beyond which nothing is left to gain.
	mostTightness = 1e30
	// These methods converge only linearly, so a point just within the tolerance
	// has no digit to spare. While they gain, they go on to this share of it.
	sequenceMargin = 1e-4
	// idleRounds without a gain show that there is no more to have.
	idleRounds = 3
)

// chargesForConstraints reports whether the method is a sequence. Those treat a
// constraint on one variable like any other, or there would be nothing to watch.
func (m Method) chargesForConstraints() bool {
	return m == Penalty || m == Barrier || m == AugmentedLagrangian
}

// sequence is what the penalty, barrier and augmented Lagrangian methods share:
// rounds of unconstrained minimization, each from the last one's minimum, until
// the KKT conditions hold. A round is an iteration.
type sequence struct {
	job
	unit   float64 // the first ρ or μ
	at     *point
	lambda []float64

	best      candidate // the round with the least KKT residual
	bestError float64
	bestRound int
	end       ending
	done      bool
	err       error
}

func newSequence(j job, x []float64) *sequence {
	s := &sequence{job: j, lambda: make([]float64, len(j.Constraints)), bestError: math.Inf(1)}
	s.at, _ = j.pointAt(x)
	s.best.x, s.unit = s.at.x, j.objectiveUnit(s.at)
	s.show(optmath.Iteration{})
	return s
}

// objectiveUnit is the textbook's 1, unless the derivatives of f are of quite
// another size. Then it is their power of ten.
func (m *model) objectiveUnit(at *point) float64 {
	const ordinaryPowers = 3
	power := math.Round(math.Log10(max(kernel.MaxAbs(at.gradient), kernel.MaxAbs(m.objectiveHessianNear(at, 0).Data))))
	if math.Abs(power) <= ordinaryPowers || math.IsInf(power, 0) {
		return 1
	}
	return math.Pow10(int(power))
}

// another reports whether to go on to a round at the given ρ.
func (s *sequence) another(rho float64) bool {
	switch {
	case s.done:
	case s.Exhausted():
		if s.done = true; s.bestError > s.Tolerance {
			s.end = exhausted
		}
	case rho/s.unit > mostTightness:
		s.done = true
		if s.bestError > s.Tolerance {
			if least, stuck := s.leastViolation(s.at.x); stuck {
				s.best, s.end = candidate{x: least}, infeasible
			}
		}
	}
	return !s.done
}

// round minimizes f plus the charges, and reports whether it moved to their
// minimum. The observer sees ρ or μ as the rate.
func (s *sequence) round(rate float64, cost charge) bool {
	result, lambda, err := s.minimizeCharged(1, cost, s.at.x, math.Inf(-1))
	if err != nil {
		s.done, s.err = true, err
		return false
	}
	s.Iterations++
	next, _ := s.pointAt(result.X)
	if s.ranAway(result.Status, next) {
		if result.Status == optmath.Unbounded && s.feasible(next.x) {
			s.best, s.end, s.done = candidate{x: next.x}, unbounded, true
		}
		s.show(optmath.Iteration{Rate: rate, Note: "this round's function has no minimum"})
		return false
	}
	step := floats.Distance(next.x, s.at.x, 2)
	s.at, s.lambda = next, lambda
	s.show(optmath.Iteration{Rate: rate, StepLength: step})
	s.judge(lambda)
	s.judge(nil) // ρ·g loses its digits as g nears 0, so estimate them too
	s.done = s.bestError <= sequenceMargin*s.Tolerance || s.bestError <= s.Tolerance && s.Iterations-s.bestRound >= idleRounds
	return true
}

// ranAway reports whether f outgrew the charges, which a larger ρ may cure.
func (s *sequence) ranAway(status optmath.Status, next *point) bool {
	const farOutside = 1e6
	return status == optmath.Unbounded ||
		status != optmath.Converged && s.infeasibility(next) > farOutside*max(1, s.infeasibility(s.at))
}

func (s *sequence) judge(lambda []float64) {
	e := s.examine(s.at, lambda, nil, s.Tolerance)
	if _, worst := e.kkt.Worst(); worst.Relative < s.bestError {
		s.best, s.bestError, s.bestRound = candidate{x: s.at.x, lambda: lambda}, worst.Relative, s.Iterations
	}
}

func (j job) feasible(x []float64) bool {
	at, _ := j.pointAt(x)
	return j.examine(at, make([]float64, len(j.Constraints)), nil, j.Tolerance).kkt.PrimalFeasibility.Within(j.Tolerance)
}

// leastViolation minimizes the violations alone, and reports whether they have a
// minimum above zero: the evidence that a method failed through no fault of its own.
func (j job) leastViolation(x []float64) (least []float64, stuck bool) {
	result, _, err := j.minimizeCharged(0, j.penalty(1), x, math.Inf(-1))
	if err != nil {
		return x, false
	}
	return result.X, result.Status == optmath.Converged && !j.feasible(result.X)
}

func (s *sequence) show(it optmath.Iteration) {
	if !s.Watched() {
		return
	}
	slope := make([]float64, s.n)
	s.at.lagrangianGradient(slope, s.lambda)
	it.X, it.F, it.Gradient = s.at.x, s.at.f, s.at.gradient
	it.GradNorm, it.Infeasibility = kernel.Norm(slope), s.infeasibility(s.at)
	s.Observe(it)
}

func (s *sequence) result() (candidate, error) {
	s.best.end = s.end
	return s.best, s.err
}
