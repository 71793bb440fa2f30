package sqp

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/nlp"
	"github.com/optmath/optmath/internal/run"
)

// The judge is also asked on the way: each time that x has grown by farther, and after
// so many iterations. It sees an endless fall, or an asymptote, long before the steps do.
const farther, interval = 1e4, 100

// run descends from a point, and goes on from any better point that the judge finds.
func (s *sqp) run(start *nlp.Point) nlp.Candidate {
	s.restartAt(start)
	s.examiner = s.NewExaminer(s.at)
	s.farOut, s.asked = farther*max(kernel.MaxAbs(start.X), 1), s.Iterations
	if s.parent == nil {
		s.observe(0, 0)
	}
	return s.searchBeside(s.settle())
}

// settle descends until the judge has its verdict.
func (s *sqp) settle() nlp.Candidate {
	for lowest, fruitless := math.Inf(1), 0; ; fruitless++ {
		end := s.descend()
		if end != nlp.Settled || s.at.F <= s.goal {
			return nlp.Candidate{At: s.at, Lambda: s.lambda(), End: end, Verdict: s.violationVerdict}
		}
		if s.at.F+s.meritNoise() < lowest {
			lowest, fruitless = s.at.F, 0
		}
		s.dropSpecks()
		s.examiner.Exacting = fruitless < run.MostFruitless
		verdict := s.examiner.Assess(s.at, s.lambda())
		switch better := verdict.Better; {
		case s.Canceled() || s.Exhausted() && verdict.Status == optmath.Stalled:
			return nlp.Candidate{At: s.at, Lambda: s.lambda(), End: nlp.Exhausted}
		case verdict.Status == optmath.Converged && better != nil && s.worthTaking(better.X) && s.moveTo(better.X, verdict.Note):
			verdict = s.afterLastStep(verdict)
		case verdict.Status == optmath.Diverged && better != nil:
			s.moveTo(better.X, verdict.Note)
			verdict.KKT = s.residuals()
		case verdict.Status == optmath.Unbounded && better != nil:
			s.moveTo(better.X, verdict.Note)
		case verdict.Status != optmath.Stalled:
		case better != nil && s.examiner.Exacting && s.moveTo(s.preferredSide(verdict), verdict.Note):
			continue
		case s.interrupted:
			continue
		}
		return nlp.Candidate{At: s.at, Lambda: s.lambda(), Verdict: &verdict}
	}
}

// afterLastStep returns the verdict at the end of the judge's last step. A strict minimum
// covers that point, so only the residuals are then new.
func (s *sqp) afterLastStep(earlier judge.Verdict) judge.Verdict {
	s.examiner.Exacting = false
	if earlier.Kind == optmath.Minimum && !s.examiner.Differenced {
		if v := s.examiner.Conditions(s.at, s.lambda()); v.KKT.Holds(s.Tolerance) {
			v.Status, v.Stationary, v.Kind, v.LICQ = earlier.Status, earlier.Stationary, earlier.Kind, earlier.LICQ
			v.Message = judge.Describe(v.KKT, s.Tolerance, s.examiner.Names)
			return v
		}
	}
	return s.examiner.Assess(s.at, s.lambda())
}

// dropSpecks clears the variables that may be only the rounding of a step, if the point is
// then no worse. At the origin, nothing else tells which constraints are active.
func (s *sqp) dropSpecks() {
	speck := judge.Roundoff * max(kernel.MaxAbs(s.at.X), 1)
	for j, x := range s.at.X {
		if s.trial.X[j] = x; math.Abs(x) <= speck {
			s.trial.X[j] = 0
		}
	}
	if s.Project(s.trial.X); slices.Equal(s.trial.X, s.at.X) || !s.Complete(s.trial) {
		return
	}
	if s.feasible(s.trial) && s.merit(s.trial) <= s.merit(s.at)+s.meritNoise() {
		s.at, s.trial = s.trial, s.at
	}
}

// preferredSide returns the judge's better point. Where a restoration may leave a saddle
// point either way, it lets the objective choose.
func (s *sqp) preferredSide(verdict judge.Verdict) []float64 {
	x := verdict.Better.X
	if s.parent == nil || !verdict.Stationary {
		return x
	}
	best := s.scratch[:len(x)]
	copy(best, x)
	for j, centre := range s.at.X {
		mirrored := 2*centre - x[j]
		if lower, upper := s.At(j); s.Canceled() || mirrored == x[j] || mirrored < lower || mirrored > upper {
			continue
		}
		before := s.parent.Objective.Func(best)
		if best[j] = mirrored; !(s.Objective.Func(best) <= (verdict.Better.F+s.at.F)/2 && !s.Canceled() && s.parent.Objective.Func(best) < before) {
			best[j] = x[j]
		}
	}
	return best
}

// verdictIsDue reports whether the steps should pause for the judge.
func (s *sqp) verdictIsDue() bool {
	size := kernel.MaxAbs(s.at.X)
	if s.interrupted = (size > s.farOut || s.Iterations-s.asked >= interval) && s.feasible(s.at); s.interrupted {
		s.farOut, s.asked = max(s.farOut, farther*size), s.Iterations
	}
	return s.interrupted
}

// worthTaking reports whether a last step matters to some variable, however small that is.
func (s *sqp) worthTaking(x []float64) bool {
	for j, entry := range x {
		if move := math.Abs(entry - s.at.X[j]); move > stepShare*s.Tolerance*judge.Length(entry)+judge.Roundoff*math.Abs(entry) {
			return true
		}
	}
	return false
}

// moveTo takes a step that is not the method's own, and reports whether it could.
func (s *sqp) moveTo(x []float64, note string) bool {
	if copy(s.trial.X, x); s.Exhausted() || !s.Complete(s.trial) {
		return false
	}
	length := floats.Distance(s.trial.X, s.at.X, 2)
	s.at, s.trial = s.trial, s.at
	s.subproblem.reset()
	s.shortest, s.idle, s.note = math.Inf(1), 0, note
	s.Iterations++
	s.observe(length, 1)
	return true
}

// searchBeside starts afresh beside a point where the active constraints have dependent
// gradients. The judge's walks cannot follow such constraints, and where the feasible set
// pinches to a point, it may widen again.
func (s *sqp) searchBeside(best nlp.Candidate) nlp.Candidate {
	const starts, firstOffset, shrink = 3, 0.5, 10
	offset := firstOffset
	for k := 0; k < starts && s.inDoubt(best); k, offset = k+1, offset/shrink {
		other := newSQP(s.Job)
		other.parent, other.goal, other.examiner = s.parent, s.goal, s.NewExaminer(best.At)
		other.farOut, other.asked = s.farOut, s.Iterations
		other.at = s.NewPoint()
		copy(other.at.X, best.At.X)
		if !other.moveTo(s.beside(best.At, offset, k), "left a point that may be no minimum") {
			continue
		}
		if c := other.settle(); c.Verdict != nil && c.End == nlp.Settled && other.isBetter(c, best) {
			best = c
		}
	}
	return best
}

func (s *sqp) inDoubt(c nlp.Candidate) bool {
	v := c.Verdict
	return c.End == nlp.Settled && v != nil && !v.LICQ && !s.Convex && !s.Exhausted() &&
		(v.Status == optmath.Stalled || v.Status == optmath.Converged && v.Kind != optmath.Minimum)
}

// beside returns a point about so many units downhill, and a little to one side.
func (s *sqp) beside(at *nlp.Point, units float64, which int) []float64 {
	x, steepest := slices.Clone(at.X), cmp.Or(kernel.MaxAbs(at.Grad), 1)
	for j := range x {
		x[j] += units * s.Unit(at.X, j) * (deriv.Scatter(which*s.N+j)/8 - at.Grad[j]/steepest)
	}
	s.Project(x)
	return x
}

// isBetter reports whether a candidate is feasible and clearly lower, or as low with a verdict.
func (s *sqp) isBetter(c, best nlp.Candidate) bool {
	if !c.Verdict.KKT.PrimalFeasibility.Within(s.Tolerance) {
		return false
	}
	margin := s.Tolerance * nlp.AbsDot(best.At.Grad, best.At.X)
	margin = min(margin, s.Tolerance*kernel.Norm(best.At.Grad)) + s.meritNoise() + s.hiddenNoise()
	settles := c.Verdict.Status != optmath.Stalled && best.Verdict.Status == optmath.Stalled
	return c.At.F < best.At.F-margin || settles && c.At.F <= best.At.F+margin
}
