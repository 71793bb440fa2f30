package constrained

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/linesearch"
	"github.com/optmath/optmath/internal/nlp"
	"github.com/optmath/optmath/internal/run"
)

// solveByProjectedGradient minimizes over a simple set by
//
//	x ← P(x − t·∇f(x))
//
// where P gives the nearest point of the set, and t is fixed, or shrinks until f
// falls enough. See Bertsekas, Nonlinear Programming, section 2.3.
func solveByProjectedGradient(j job, start *nlp.Point) (nlp.Candidate, error) {
	search := j.options.LineSearch
	switch err := linesearch.Check(search); {
	case err != nil:
		return nlp.Candidate{}, err
	case search.Rule != "" && search.Rule != optmath.Backtracking:
		return nlp.Candidate{}, check.BadInput("the path of %s bends, so its only line search is %s", ProjectedGradient, optmath.Backtracking)
	case !(j.options.Rate >= 0) || !check.Finite(j.options.Rate):
		return nlp.Candidate{}, check.BadInput("the rate must be positive and finite, got %g", j.options.Rate)
	case len(j.Constraints) == 0 && j.options.Rate == 0:
		return j.descendInBox(start)
	}
	set, err := j.newSimpleSet(start)
	if err != nil {
		return nlp.Candidate{}, err
	}
	return j.descendInSet(set, start)
}

// descendInBox runs on the minimizers' loop, whose search clamps each trial point.
func (j job) descendInBox(start *nlp.Point) (nlp.Candidate, error) {
	settings := j.Settings
	settings.Tolerance *= sequenceMargin
	// A caller who counts the iterations gets only those of the method.
	plan := run.Plan{Bounds: j.Bounds, LineSearch: j.options.LineSearch, Unguarded: j.options.MaxIterations > 0}
	d, err := run.NewDescent(j.Context(), j.Objective, start.X, &settings, plan)
	if err != nil {
		return nlp.Candidate{}, err
	}
	for t := 0.0; d.Continue(); {
		kernel.Scale(d.Direction, -1, d.Grad)
		if t == 0 {
			t = linesearch.FirstStep(d.X, d.Direction)
		}
		t = d.Backtrack(2 * t)
	}
	result, _ := d.Result()
	j.Iterations = result.Iterations
	return j.candidateOf(result, start), nil
}

func (j job) descendInSet(set *simpleSet, start *nlp.Point) (nlp.Candidate, error) {
	x := make([]float64, j.N)
	if !set.project(x, start.X) {
		return nlp.Candidate{}, check.BadInput("%s finds no point that meets %s and the bounds; try %s", ProjectedGradient, j.ConstraintName(0), SQP)
	}
	at, finite := j.PointAt(x)
	if !finite && !j.Canceled() {
		return nlp.Candidate{}, j.notFinite(at)
	}
	t := cmp.Or(j.options.Rate, linesearch.FirstStep(at.X, at.Grad))
	j.showInSet(set, at, t, optmath.Iteration{})
	for !j.Exhausted() {
		var next *nlp.Point
		if next, t = j.stepInSet(set, at, t); next == nil {
			break
		}
		length := floats.Distance(next.X, at.X, 2)
		at = next
		j.Iterations++
		j.showInSet(set, at, t, optmath.Iteration{StepLength: length, Rate: t})
		if length <= j.Tolerance*sequenceMargin*cmp.Or(kernel.Norm(at.X), kernel.Norm(x)) {
			return nlp.Candidate{At: at}, nil
		}
	}
	if j.Exhausted() {
		return nlp.Candidate{At: at, End: nlp.Exhausted}, nil
	}
	return nlp.Candidate{At: at}, nil
}

// showInSet gives as the gradient's norm that of the part which the set lets act.
func (j job) showInSet(set *simpleSet, at *nlp.Point, t float64, it optmath.Iteration) {
	if !j.Watched() {
		return
	}
	x, y := make([]float64, j.N), make([]float64, j.N)
	if check.Finite(t) && set.project(x, floats.AddScaledTo(y, at.X, -t, at.Grad)) {
		it.GradNorm = floats.Distance(x, at.X, 2) / t
	}
	it.X, it.F, it.Gradient = at.X, at.F, at.Grad
	j.Observe(it)
}

// stepInSet returns the next point and its rate, given the last rate, or nil if no step moves.
func (j job) stepInSet(set *simpleSet, at *nlp.Point, last float64) (*nlp.Point, float64) {
	search, fixed := j.options.LineSearch, j.options.Rate > 0
	t := 2 * last
	if fixed {
		t = j.options.Rate
	} else if search.Rule != "" {
		t = cmp.Or(search.First, 1)
	}
	x, y, step := make([]float64, j.N), make([]float64, j.N), make([]float64, j.N)
	for ; t > 0 && check.Finite(t) && !j.Canceled(); t *= cmp.Or(search.Rho, 0.5) {
		floats.AddScaledTo(y, at.X, -t, at.Grad)
		if !set.project(x, y) || floats.Equal(x, at.X) || floats.Equal(y, at.X) {
			break
		}
		next, finite := j.PointAt(x)
		slope, change := kernel.Dot(at.Grad, floats.SubTo(step, x, at.X)), next.F-at.F
		enough := change <= cmp.Or(search.C1, 1e-4)*slope
		// Where rounding hides the change in f, a step is safe if t is below 1 over the curvature along it.
		if math.Abs(change) <= 16*deriv.Epsilon*(math.Abs(at.F)+nlp.AbsDot(at.Grad, x)) {
			enough = t*(kernel.Dot(next.Grad, step)-slope) <= kernel.Dot(step, step)
		}
		if finite && (fixed || enough) {
			return next, t
		} else if fixed {
			break
		}
	}
	return nil, last
}
