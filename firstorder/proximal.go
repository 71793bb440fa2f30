package firstorder

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/run"
)

// Penalty is a convex function g that may have kinks, but has a simple proximal step.
type Penalty interface {
	// Value returns g(x).
	Value(x []float64) float64
	// Prox replaces x by the z that minimizes g(z) + ‖z − x‖²/(2·rate).
	Prox(x []float64, rate float64)
}

// SoftThreshold moves v towards 0 by t, and stops there. It is the proximal step of |v|.
func SoftThreshold(v, t float64) float64 { return v - max(-t, min(v, t)) }

// L1 is the penalty Σ wⱼ|xⱼ|. It has a weight for each variable, or one for all.
type L1 []float64

func (w L1) weight(j int) float64 { return w[min(j, len(w)-1)] }

// Value implements [Penalty].
func (w L1) Value(x []float64) (sum float64) {
	for j, v := range x {
		sum += w.weight(j) * math.Abs(v)
	}
	return sum
}

// Prox implements [Penalty].
func (w L1) Prox(x []float64, rate float64) {
	for j, v := range x {
		x[j] = SoftThreshold(v, rate*w.weight(j))
	}
}

func (w L1) check(variables int) error {
	if len(w) != 1 && len(w) != variables || len(w) == 0 {
		return check.BadInput("L1 has %d weights for %d variables, but needs one for each or one for all", len(w), variables)
	}
	return cmp.Or(notNegative("a weight of L1", slices.Min(w)), notNegative("a weight of L1", slices.Max(w)))
}

// Proximal minimizes f + g for a smooth convex f and a penalty g, by a step of
// gradient descent on f and then the proximal step of g:
//
//	x ← prox(x − rate·∇f(x))
//
// With [L1] that is ISTA, and accelerated it is FISTA (A. Beck and M. Teboulle,
// SIAM J. Imaging Sci. 2, 2009). A result's F is f + g, and its Gradient is that of f.
type Proximal struct {
	Penalty Penalty
	// Accelerate takes each step from a point ahead of x, as Nesterov's method does.
	Accelerate bool
	// Rate is safe up to 1/L, where L bounds the curvature of f. If it is 0, it is found by backtracking.
	Rate float64
}

// Minimize implements [optmath.Method]. It converges once f + g no longer falls,
// and each entry of a subgradient is within the tolerance, 1e-8 by default, of the
// largest that this entry of ∇f has been. That test knows nothing of g, and is no
// duality gap: for a lasso, linreg and logreg give a proof.
func (p Proximal) Minimize(ctx context.Context, f optmath.Function, x0 []float64, s *optmath.Settings) (*optmath.Result, error) {
	r, err := p.start(ctx, f, x0, s)
	if err != nil {
		return nil, err
	}
	for !r.Exhausted() {
		before := r.value
		if !r.step() {
			return r.fail()
		}
		flat := math.Abs(before-r.value) <= 4*deriv.Epsilon*(math.Abs(r.here.F)+math.Abs(r.value-r.here.F))
		if worst := r.imbalance(); worst <= r.Tolerance && (flat || worst <= r.Tolerance*r.Tolerance) {
			return r.result(r.Finish(optmath.Converged, "the objective no longer falls, and a subgradient is within %.2g of 0 beside the gradients seen", worst))
		} else if slices.Equal(r.here.X, r.from.X) && slices.Equal(r.here.X, r.last.X) {
			return r.result(r.Finish(optmath.Stalled, "a step at the rate %.3g is lost in rounding; the variables may need scaling", r.rate))
		}
	}
	return r.result(r.GiveUp("the objective is %.6g", r.value))
}

// Run takes the given number of steps, in place of s.MaxIterations, and tests nothing.
func (p Proximal) Run(ctx context.Context, f optmath.Function, x0 []float64, steps int, s *optmath.Settings) (*optmath.Result, error) {
	r, err := p.start(ctx, f, x0, s)
	if err := cmp.Or(err, require(steps >= 0, "the number of steps", steps, "not be negative")); err != nil {
		return nil, err
	}
	for r.MaxIterations = steps; r.Iterations < steps; {
		if r.Canceled() {
			return r.result(r.GiveUp("the objective is %.6g", r.value))
		} else if !r.step() {
			return r.fail()
		}
	}
	return r.result(r.Finish(optmath.Stopped, "took %d steps; the objective is %.6g", steps, r.value))
}

// proximalRun has come from last to here, by a step that began at from.
type proximalRun struct {
	Proximal
	run.Monitor
	objective              *deriv.Objective
	last, from, here, next deriv.Point
	value, rate, t         float64
	seen, scratch          []float64 // seen holds the largest size of each entry of ∇f
}

func (p Proximal) start(ctx context.Context, f optmath.Function, x0 []float64, s *optmath.Settings) (*proximalRun, error) {
	monitor, err := run.NewMonitor(ctx, s, optmath.Settings{Tolerance: defaultTolerance, MaxIterations: defaultSteps})
	if l1, is := p.Penalty.(L1); is {
		err = cmp.Or(err, l1.check(len(x0)))
	} else if p.Penalty == nil {
		err = check.BadInput("Proximal has no Penalty")
	}
	if err := cmp.Or(err, checkRate(p.Rate)); err != nil {
		return nil, err
	}
	objective, here, err := monitor.NewObjective(f, x0, optmath.Bounds{})
	if err != nil {
		return nil, err
	}
	n := len(x0)
	r := &proximalRun{
		Proximal: p, Monitor: monitor, objective: objective, here: here, last: deriv.NewPoint(n), from: deriv.NewPoint(n), next: deriv.NewPoint(n),
		value: here.F + p.Penalty.Value(here.X), rate: cmp.Or(p.Rate, 1), t: 1, seen: make([]float64, n), scratch: make([]float64, n),
	}
	r.Observe(optmath.Iteration{X: here.X, F: r.value, Gradient: here.Grad})
	return r, nil
}

// step reports false if it finds no finite point.
func (r *proximalRun) step() bool {
	r.lookAhead()
	const mostTries = 2100 // from the largest rate to the least
	fits := r.try()
	for tries := 0; fits && r.Rate == 0 && r.Iterations == 0 && tries < 200 && !r.Canceled(); tries++ { // 1 is only a guess
		r.rate *= 2
		fits = r.try() && kernel.MaxAbs(r.scratch) > 0
	}
	for tries := 0; !fits; tries++ {
		if r.Rate > 0 || tries == mostTries || r.Canceled() {
			return false
		}
		r.rate /= 2
		fits = r.try()
	}
	r.last, r.here, r.next = r.here, r.next, r.last
	r.value = r.here.F + r.Penalty.Value(r.here.X)
	r.Iterations++
	if r.Watched() {
		kernel.Sub(r.scratch, r.here.X, r.last.X)
		r.Observe(optmath.Iteration{X: r.here.X, F: r.value, Gradient: r.here.Grad, Rate: r.rate, StepLength: kernel.Norm(r.scratch)})
	}
	return true
}

// lookAhead sets the point from which the next step begins.
func (r *proximalRun) lookAhead() {
	if r.Accelerate {
		t := (1 + math.Sqrt(1+4*r.t*r.t)) / 2
		if r.Iterations > 0 {
			kernel.Sub(r.scratch, r.here.X, r.last.X)
			kernel.AddScaledTo(r.from.X, r.here.X, (r.t-1)/t, r.scratch)
			if r.objective.Evaluate(&r.from); r.from.Finite() {
				r.t = t
				return
			}
		}
	}
	copy(r.from.X, r.here.X)
	copy(r.from.Grad, r.here.Grad)
	r.from.F, r.t = r.here.F, 1
}

// try takes the step at the current rate. Backtracking accepts it if the
// curvature of f along it is at most 1/rate, which the gradients still show
// where the values have run out of digits.
func (r *proximalRun) try() bool {
	kernel.AddScaledTo(r.next.X, r.from.X, -r.rate, r.from.Grad)
	if r.Penalty.Prox(r.next.X, r.rate); !kernel.AllFinite(r.next.X) {
		return false
	}
	r.objective.Evaluate(&r.next)
	kernel.Sub(r.scratch, r.next.X, r.from.X)
	bend := 0.0
	for j, moved := range r.scratch {
		bend += moved * (r.next.Grad[j] - r.from.Grad[j])
	}
	return r.next.Finite() && (r.Rate > 0 || r.rate*bend <= kernel.Dot(r.scratch, r.scratch))
}

// imbalance returns the largest entry of ∇f(x) + (y − x)/rate − ∇f(y), which is a
// subgradient of f + g after a step from y to x, beside the largest of that entry of ∇f.
func (r *proximalRun) imbalance() (worst float64) {
	for j, x := range r.here.X {
		r.seen[j] = max(r.seen[j], math.Abs(r.here.Grad[j]), math.Abs(r.from.Grad[j]))
		residual := math.Abs(r.here.Grad[j] - r.from.Grad[j] + (r.from.X[j]-x)/r.rate)
		if r.seen[j] > 0 { // a step too short to change x hides a slope of this size
			residual += deriv.Epsilon * math.Abs(x) / r.rate
		}
		if residual > 0 {
			worst = max(worst, residual/r.seen[j])
		}
	}
	return worst
}

func (r *proximalRun) fail() (*optmath.Result, error) {
	if r.Canceled() {
		return r.result(r.GiveUp("the objective is %.6g", r.value))
	}
	return r.result(r.Finish(optmath.Diverged, "step %d, at the rate %.3g, led to a value that is not finite", r.Iterations+1, r.rate))
}

func (r *proximalRun) result(outcome optmath.Outcome, err error) (*optmath.Result, error) {
	return &optmath.Result{Outcome: outcome, X: r.here.X, F: r.value, Gradient: r.here.Grad, Evaluations: r.objective.Evaluations}, err
}
