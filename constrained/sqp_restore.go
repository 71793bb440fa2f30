package constrained

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/kernel"
)

// The k-th restoration of a run cuts the squared violation by this factor to
// the k-th power, so that a run that keeps coming back ends up feasible.
const restorationFactor = 1e-2

// Before a problem that may not be convex is called infeasible, this many other
// starts are tried, about this many units away.
const widerStarts, widerSpread = 6, 2

// restore lowers the constraints' violation alone, by a run of SQP on that
// within the bounds. It ends infeasible at a local minimum above zero.
func (s *sqp) restore() ending {
	v := newViolation(s.model, s.at)
	inner := newSQP(job{s.ctx, s.Monitor, newModel(Problem{
		Objective: optmath.Function{Func: v.value, Grad: v.gradient, Hess: v.hessian}, Bounds: s.Bounds, Convex: s.Convex,
	}, s.n, s.proceed)})
	s.restorations++
	s.ceiling = v
	inner.parent, inner.goal = s, v.first*math.Pow(restorationFactor, float64(s.restorations))

	before := s.Iterations
	c := inner.run(s.at.x).reconsider()
	if !s.Convex {
		c = inner.searchWider(c, v)
	}
	s.restartAt(c.x)
	switch {
	case c.end == exhausted:
		return exhausted
	case s.Iterations > before && (v.value(c.x) <= inner.goal || s.feasible(s.at)):
		return settled
	}
	return infeasible
}

// belowCeiling reports whether a point is clearly less infeasible than where
// the last restoration began. A slight violation is always allowed.
func (s *sqp) belowCeiling(at *point) bool {
	const share, slight = 0.25, 1e-4
	return s.ceiling == nil || s.ceiling.of(at) <= max(share*s.ceiling.first, slight, s.ceiling.of(s.at))
}

// searchWider starts again from a few scattered points while the best run so
// far has ended at a local minimum of the violation above the goal.
func (s *sqp) searchWider(best candidate, v *violation) candidate {
	random := rand.New(rand.NewPCG(1, 1))
	for range widerStarts {
		least := v.value(best.x)
		if v.differentiate(v.at); best.end != settled || least <= s.goal || s.parent.feasible(v.at) {
			break
		}
		x := slices.Clone(best.x)
		for j := range x {
			x[j] += widerSpread * random.NormFloat64() * s.unit(best.x, j)
		}
		s.Project(x)
		if _, finite := s.pointAt(x); !finite {
			continue
		}
		if c := s.run(x).reconsider(); v.value(c.x) < least/2 {
			best = c
		}
	}
	return best
}

// violation is the function ½Σ(wᵢ·violationᵢ)², where the weights w bring the
// constraints to one scale.
type violation struct {
	*model
	at             *point
	weights, pulls []float64 // wᵢ², and wᵢ²·violationᵢ
	first          float64   // the value where it was set up
	sum            kernel.Matrix
}

func newViolation(m *model, at *point) *violation {
	v := &violation{model: m, at: m.newPoint(), sum: kernel.NewMatrix(m.n, m.n),
		weights: make([]float64, len(at.values)), pulls: make([]float64, len(at.values))}
	for i, g := range at.values {
		size := math.Abs(g)
		for j, slope := range at.jacobian.Row(i) {
			size = max(size, math.Abs(slope)*m.unit(at.x, j))
		}
		v.weights[i] = math.Pow(cmp.Or(size, 1), -2)
	}
	v.first = v.of(at)
	return v
}

// value is infinite where the objective is, as the main run could not go on from there.
func (v *violation) value(x []float64) float64 {
	if copy(v.at.x, x); !v.evaluate(v.at) {
		return math.Inf(1)
	}
	return v.of(v.at)
}

func (v *violation) of(at *point) (sum float64) {
	for i, g := range at.values {
		excess := v.Constraints[i].violation(g)
		v.pulls[i] = v.weights[i] * excess
		sum += v.pulls[i] * excess / 2
	}
	return sum
}

func (v *violation) gradient(grad, x []float64) {
	v.value(x)
	finite := v.differentiate(v.at)
	if kernel.MulTransVec(grad, v.at.jacobian, v.pulls); !finite {
		grad[0] = math.NaN()
	}
}

func (v *violation) hessian(hess *mat.SymDense, x []float64) {
	v.value(x)
	v.differentiate(v.at)
	v.lagrangianHessian(v.sum, v.at, 0, v.pulls)
	for i, pull := range v.pulls {
		if pull != 0 || v.Constraints[i].Equality {
			v.outer.add(v.sum, v.weights[i], v.at.jacobian.Row(i))
		}
	}
	v.outer.flush(v.sum)
	copy(hess.RawSymmetric().Data, v.sum.Data)
}
