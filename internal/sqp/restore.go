package sqp

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/nlp"
)

// The k-th restoration of a run cuts the squared violation by this factor to
// the k-th power, so that a run that keeps coming back ends up feasible.
const restorationFactor = 1e-2

// Before a problem that may not be convex is called infeasible, this many other
// starts are tried, about this many units away.
const widerStarts, widerSpread = 6, 2

// restore lowers the constraints' violation alone, by a run of SQP on that within the
// bounds. If it cannot, it says how the main run ends.
func (s *sqp) restore() (restored bool, end nlp.Ending) {
	v := newViolation(s.Model, s.at)
	inner := newSQP(nlp.Job{Monitor: s.Monitor, Model: nlp.NewModel(nlp.Problem{
		Objective: optmath.Function{Func: v.value, Grad: v.gradient, Hess: v.hessian}, Bounds: s.Bounds, Convex: s.Convex,
	}, s.N, s.Proceed)})
	s.restorations++
	s.ceiling = v
	inner.parent, inner.goal = s, v.first*math.Pow(restorationFactor, float64(s.restorations))

	before := s.Iterations
	start, finite := inner.PointAt(s.at.X)
	if !finite {
		return false, nlp.Settled
	}
	c := inner.run(start)
	if !s.Convex {
		c = inner.searchWider(c, v)
	}
	if at, finite := s.PointAt(c.At.X); finite {
		s.restartAt(at)
	}
	switch {
	case c.End == nlp.Exhausted || s.Canceled():
		return false, nlp.Exhausted
	case s.Iterations > before && (c.At.F <= inner.goal || s.feasible(s.at)):
		return true, nlp.Settled
	case s.wasFeasible: // so the restoration has only lost its way
	case c.Verdict != nil && c.Verdict.Kind != optmath.Minimum && math.Sqrt(c.At.F) <= s.Tolerance*s.Tolerance:
		// A search cannot tell so slight a violation from constraints that touch.
	case c.Verdict != nil && c.Verdict.Status == optmath.Converged && !s.residuals().PrimalFeasibility.Within(s.Tolerance):
		s.violationVerdict = c.Verdict
		return false, nlp.Infeasible
	}
	return false, nlp.Settled
}

// belowCeiling reports whether a point is clearly less infeasible than where
// the last restoration began. A slight violation is always allowed.
func (s *sqp) belowCeiling(at *nlp.Point) bool {
	const share, slight = 0.25, 1e-4
	return s.ceiling == nil || s.ceiling.of(at) <= max(share*s.ceiling.first, slight, s.ceiling.of(s.at))
}

// searchWider starts again from a few scattered points while the best run so
// far has ended at a local minimum of the violation above the goal.
func (s *sqp) searchWider(best nlp.Candidate, v *violation) nlp.Candidate {
	random := rand.New(rand.NewPCG(1, 1))
	for range widerStarts {
		least := v.value(best.At.X)
		if v.Differentiate(v.at); best.End != nlp.Settled || least <= s.goal || s.parent.feasibleWithin(v.at, doubtfulShare) {
			break
		}
		x := slices.Clone(best.At.X)
		for j := range x {
			x[j] += widerSpread * random.NormFloat64() * s.Unit(best.At.X, j)
		}
		s.Project(x)
		start, finite := s.PointAt(x)
		if !finite {
			continue
		}
		other := newSQP(s.Job)
		other.parent, other.goal = s.parent, s.goal
		if c := other.run(start); c.At.F < least/2 {
			best = c
		}
	}
	return best
}

// violation is the function ½Σ(wᵢ·violationᵢ)², where the weights w bring the
// constraints to one scale.
type violation struct {
	*nlp.Model
	at             *nlp.Point
	weights, pulls []float64 // wᵢ², and wᵢ²·violationᵢ
	first          float64   // the value where it was set up
	sum            kernel.Matrix
}

func newViolation(m *nlp.Model, at *nlp.Point) *violation {
	v := &violation{Model: m, at: m.NewPoint(), sum: kernel.NewMatrix(m.N, m.N),
		weights: make([]float64, len(at.Values)), pulls: make([]float64, len(at.Values))}
	for i, g := range at.Values {
		size := math.Abs(g)
		for j, slope := range at.Jacobian.Row(i) {
			size = max(size, math.Abs(slope)*m.Unit(at.X, j))
		}
		v.weights[i] = math.Pow(cmp.Or(size, 1), -2)
	}
	v.first = v.of(at)
	return v
}

// value is infinite where the objective is, as the main run could not go on from there.
func (v *violation) value(x []float64) float64 {
	if copy(v.at.X, x); !v.Evaluate(v.at) {
		return math.Inf(1)
	}
	return v.of(v.at)
}

func (v *violation) of(at *nlp.Point) (sum float64) {
	for i, g := range at.Values {
		excess := v.Constraints[i].Violation(g)
		v.pulls[i] = v.weights[i] * excess
		sum += v.pulls[i] * excess / 2
	}
	return sum
}

func (v *violation) gradient(grad, x []float64) {
	v.value(x)
	finite := v.Differentiate(v.at)
	if kernel.MulTransVec(grad, v.at.Jacobian, v.pulls); !finite {
		grad[0] = math.NaN()
	}
}

func (v *violation) hessian(hess *mat.SymDense, x []float64) {
	v.value(x)
	v.Differentiate(v.at)
	v.LagrangianHessian(v.sum, v.at, 0, v.pulls)
	for i, pull := range v.pulls {
		if pull != 0 || v.Constraints[i].Equality {
			v.Outer.Add(v.sum, v.weights[i], v.at.Jacobian.Row(i))
		}
	}
	v.Outer.Flush(v.sum)
	copy(hess.RawSymmetric().Data, v.sum.Data)
}
