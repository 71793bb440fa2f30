package constrained

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/nlp"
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
	at     *nlp.Point
	lambda []float64

	examiner *nlp.Examiner

	best      nlp.Candidate // the round with the least KKT residual
	bestError float64
	bestRound int
	done      bool
	err       error
}

func newSequence(j job, start *nlp.Point) *sequence {
	s := &sequence{job: j, lambda: make([]float64, len(j.Constraints)), at: start, examiner: j.NewExaminer(start), bestError: math.Inf(1)}
	s.best.At, s.unit = start, j.objectiveUnit(s.at)
	s.show(optmath.Iteration{})
	return s
}

// objectiveUnit is the textbook's 1, unless the derivatives of f are of quite
// another size. Then it is their power of ten.
func (j job) objectiveUnit(at *nlp.Point) float64 {
	const ordinaryPowers = 3
	power := math.Round(math.Log10(max(kernel.MaxAbs(at.Grad), kernel.MaxAbs(j.ObjectiveHessian(at).Data))))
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
			s.best.End = nlp.Exhausted
		}
	case rho/s.unit > mostTightness:
		s.done = true
		if s.bestError > s.Tolerance {
			if least := s.leastViolation(s.at); least.End != nlp.Settled {
				s.best = least
			}
		}
	}
	return !s.done
}

// round minimizes f plus the charges, and reports whether it moved to their
// minimum. The observer sees ρ or μ as the rate.
func (s *sequence) round(rate float64, cost charge) bool {
	result, lambda, err := s.minimizeCharged(1, cost, s.at.X, math.Inf(-1))
	if err != nil {
		s.done, s.err = true, err
		return false
	}
	s.Iterations++
	next, finite := s.PointAt(result.X)
	if !finite {
		return false
	}
	if s.ranAway(result.Status, next) {
		if result.Status == optmath.Unbounded && s.feasible(next) {
			s.best, s.done = nlp.Candidate{At: next}, true // for the judge to confirm
		}
		s.show(optmath.Iteration{Rate: rate, Note: "this round's function has no minimum"})
		return false
	}
	step := floats.Distance(next.X, s.at.X, 2)
	s.at, s.lambda = next, lambda
	s.show(optmath.Iteration{Rate: rate, StepLength: step})
	s.rank()
	s.done = s.bestError <= sequenceMargin*s.Tolerance || s.bestError <= s.Tolerance && s.Iterations-s.bestRound >= idleRounds
	return true
}

// ranAway reports whether f outgrew the charges, which a larger ρ may cure.
func (s *sequence) ranAway(status optmath.Status, next *nlp.Point) bool {
	const farOutside = 1e6
	return status == optmath.Unbounded ||
		status != optmath.Converged && s.Infeasibility(next) > farOutside*max(1, s.Infeasibility(s.at))
}

// rank keeps the round with the least KKT residual. The multipliers are fitted afresh
// where ρ·g has lost its digits.
func (s *sequence) rank() {
	verdict := s.examiner.Conditions(s.at, s.lambda)
	if _, worst := verdict.KKT.Worst(); worst.Relative < s.bestError {
		s.best, s.bestError, s.bestRound = nlp.Candidate{At: s.at, Lambda: slices.Clone(verdict.Lambda)}, worst.Relative, s.Iterations
	}
}

func (j job) feasible(at *nlp.Point) bool {
	return j.NewExaminer(at).Conditions(at, nil).KKT.PrimalFeasibility.Within(j.Tolerance)
}

// leastViolation minimizes the violations alone. A minimum above zero is the evidence
// that a method failed through no fault of its own.
func (j job) leastViolation(from *nlp.Point) nlp.Candidate {
	result, _, err := j.minimizeCharged(0, j.penalty(1), from.X, math.Inf(-1))
	if err != nil {
		return nlp.Candidate{At: from}
	}
	c := j.candidateOf(result, from)
	if result.Status == optmath.Converged && judge.InRange(result.X) && !j.feasible(c.At) {
		c.End, c.Verdict = nlp.Infeasible, &judge.Verdict{Kind: result.Kind}
	}
	return c
}

// candidateOf returns where an unconstrained minimizer ended, or else where it began.
func (j job) candidateOf(result *optmath.Result, from *nlp.Point) nlp.Candidate {
	c := nlp.Candidate{At: from}
	if at, finite := j.PointAt(result.X); finite {
		c.At = at
	} else if j.Canceled() && len(j.Constraints) == 0 {
		at.F, at.Grad, c.At = result.F, result.Gradient, at
	}
	if result.Status == optmath.IterationLimit || j.Canceled() {
		c.End = nlp.Exhausted
	}
	return c
}

func (s *sequence) show(it optmath.Iteration) {
	if !s.Watched() {
		return
	}
	slope := make([]float64, s.N)
	s.at.LagrangianGradient(slope, s.lambda)
	it.X, it.F, it.Gradient = s.at.X, s.at.F, s.at.Grad
	it.GradNorm, it.Infeasibility = kernel.Norm(slope), s.Infeasibility(s.at)
	s.Observe(it)
}

func (s *sequence) result() (nlp.Candidate, error) {
	if s.Canceled() {
		s.best.End = nlp.Exhausted
		return s.best, nil
	}
	return s.best, s.err
}
