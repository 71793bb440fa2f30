package firstorder

import (
	"cmp"
	"context"
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/linesearch"
	"github.com/optmath/optmath/internal/run"
)

const (
	defaultTolerance = 1e-8
	defaultSteps     = 100_000
)

// Descent minimizes a function by repeating one update: take the gradient, clip
// it, and hand it to a rule. It shows a process, so it reports its last finite
// iterate, and not the best one. The zero value is plain descent with an
// exact line search.
type Descent struct {
	// Rule makes the updates. A run starts by emptying the memory of a
	// [Stateful] rule, and leaves its last step there for [Capture].
	Rule Rule
	// Schedule, if set, gives the rate of each step.
	Schedule Schedule
	// Clip, if positive, is the largest norm of a gradient that the rule sees.
	Clip float64
	// LineSearch chooses each rate of plain descent, and tries the rule's first.
	LineSearch LineSearch
	// C1, C2 and Rho are its constants, as in [optmath.LineSearch].
	C1, C2, Rho float64
	// Resume continues a saved run, given the function and x0 of that run. The
	// steps that it has taken count towards the limit.
	Resume *State
}

// Minimize implements [optmath.Method]. It converges by the test of the other
// minimizers, at a tolerance of 1e-8 and within 100,000 steps by default.
func (d Descent) Minimize(ctx context.Context, f optmath.Function, x0 []float64, s *optmath.Settings) (*optmath.Result, error) {
	monitor, err := run.NewMonitor(ctx, s, optmath.Settings{Tolerance: defaultTolerance, MaxIterations: defaultSteps})
	if err != nil {
		return nil, err
	}
	return d.descend(ctx, f, x0, monitor)
}

// Run takes the given number of steps, in place of s.MaxIterations. If s has a
// tolerance, the run has to converge within them, and ends as soon as it has.
func (d Descent) Run(ctx context.Context, f optmath.Function, x0 []float64, steps int, s *optmath.Settings) (*optmath.Result, error) {
	monitor, err := run.NewMonitor(ctx, s, optmath.Settings{})
	if err := cmp.Or(err, require(steps >= 0, "the number of steps", steps, "not be negative")); err != nil {
		return nil, err
	}
	monitor.MaxIterations = steps
	return d.descend(ctx, f, x0, monitor)
}

func (d Descent) descend(ctx context.Context, f optmath.Function, x0 []float64, monitor run.Monitor) (*optmath.Result, error) {
	r, err := d.withDefaults().start(f, x0, monitor)
	if err != nil {
		return nil, err
	}
	defer r.stepper.end()

	r.observe(0)
	for !r.ended() && !r.Exhausted() && !r.converged(ctx) {
		if r.lineSearch.Rule != FixedRate {
			r.searchStep(ctx)
		} else if err := r.ruleStep(); err != nil {
			return nil, err
		}
	}
	r.conclude(ctx)
	return &optmath.Result{Outcome: r.outcome, X: r.here.X, F: r.here.F, Gradient: r.here.Grad, Kind: r.kind, Evaluations: r.objective.Evaluations}, r.err
}

func (d Descent) withDefaults() Descent {
	if d.Rule == nil {
		d.Rule, d.LineSearch = NewSGD(1), cmp.Or(d.LineSearch, Exact)
	}
	return d
}

// descent is one run of a [Descent].
type descent struct {
	run.Monitor
	judge      judge.Judge
	kind       optmath.PointKind // of a point that has converged
	objective  *deriv.Objective
	stepper    *stepper
	lineSearch optmath.LineSearch
	searcher   linesearch.Search

	here, next deriv.Point // between steps, next is the previous point
	spare      []float64
	first      reference
	testBelow  float64 // the gradient norm at which convergence is next tested

	outcome optmath.Outcome
	err     error
}

func (d Descent) start(f optmath.Function, x0 []float64, monitor run.Monitor) (*descent, error) {
	stepper, err := newStepper(d.Rule, d.Schedule, d.Clip, len(x0))
	if err := cmp.Or(err, d.checkLineSearch()); err != nil {
		return nil, err
	}
	r := &descent{
		Monitor: monitor, stepper: stepper, lineSearch: d.search(),
		next: deriv.NewPoint(len(x0)), spare: make([]float64, len(x0)), testBelow: math.Inf(1),
	}
	objective, here, err := r.NewObjective(f, x0, optmath.Bounds{})
	if err != nil {
		return nil, err
	}
	r.objective, r.searcher.Objective, r.here, r.first = objective, objective, here, newReference(x0, here.F, here.Grad)
	r.judge = judge.ForObjective(objective, r.Tolerance, here.F, r.MaxMemory)
	if r.Iterations, err = stepper.begin(r.here.X, d.Resume); err != nil {
		return nil, err
	}
	if d.Resume != nil {
		if r.Iterations > r.MaxIterations {
			return nil, check.BadInput("the saved run has taken %d steps, more than the %d asked for in all", r.Iterations, r.MaxIterations)
		}
		if objective.Evaluate(&r.here); !r.here.Finite() && !r.Canceled() {
			return nil, check.BadInput("the function or its gradient is not finite at the saved point")
		}
	}
	return r, nil
}

// ruleStep lets the rule update a copy of x, and moves there if all is finite.
func (r *descent) ruleStep() error {
	at, err := r.stepper.prepare(r.Iterations, r.here.X)
	if err != nil {
		return err
	}
	grad := r.here.Grad
	if r.stepper.lookAheader != nil {
		grad = r.next.Grad
		r.objective.Gradient(grad, at)
	} else if r.stepper.clip > 0 {
		grad = append(r.next.Grad[:0], grad...) // the result keeps the true gradient
	}
	copy(r.next.X, r.here.X)
	if !r.stepper.update(r.next.X, grad) {
		r.diverge("the gradient is not finite at the look-ahead point of step %d", r.Iterations+1)
		return nil
	}
	if kernel.AllFinite(r.next.X) {
		if r.objective.Evaluate(&r.next); r.next.Finite() {
			r.advance()
			return nil
		}
	}
	r.diverge("step %d overflows or leaves the function's domain", r.Iterations+1)
	return nil
}

// diverge ends a run at numbers that are not finite, unless that is only because it was canceled.
func (r *descent) diverge(format string, args ...any) {
	if !r.Canceled() {
		r.end(optmath.Diverged, format, args...)
	}
}

func (r *descent) advance() {
	r.here, r.next = r.next, r.here
	r.Iterations++
	if r.Watched() {
		r.observe(r.distance(r.here.X, r.next.X))
	}
}

func (r *descent) distance(a, b []float64) float64 {
	kernel.Sub(r.spare, a, b)
	return kernel.Norm(r.spare)
}

func (r *descent) observe(stepLength float64) {
	r.Observe(optmath.Iteration{
		X: r.here.X, F: r.here.F, Gradient: r.here.Grad, GradNorm: r.gradientNorm(), StepLength: stepLength, Rate: r.stepper.rate,
	})
}

func (r *descent) gradientNorm() float64 { return kernel.Norm(r.here.Grad) }

// converged ends the run at a minimum. The test is dear, so it is made only each
// time that the gradient has halved, and not while the minimum is plainly far.
func (r *descent) converged(ctx context.Context) bool {
	if r.Tolerance == 0 {
		return false
	}
	if norm := r.gradientNorm(); norm < r.testBelow {
		isFar := r.testBelow < math.Inf(1) && r.plainlyFar(norm)
		if r.testBelow = norm / 2; isFar {
			return false
		}
		if verdict := r.test(ctx); verdict.Status == optmath.Converged || norm == 0 && r.Iterations == 0 && !r.Canceled() {
			r.end(verdict.Status, "%s", verdict.Message)
		} else if verdict.Distance > 0 && verdict.Distance < math.Sqrt(r.Tolerance) {
			// So near a minimum, the distance shrinks with the gradient.
			r.testBelow = min(r.testBelow, norm*r.Tolerance/verdict.Distance)
		}
	}
	return r.ended()
}

// plainlyFar reports whether the last step's secant puts the minimum far beyond the
// tolerance. After a step along the gradient, that is a lower bound on Newton's step.
func (r *descent) plainlyFar(gradientNorm float64) bool {
	const margin = 10
	secantStep := gradientNorm / r.distance(r.here.Grad, r.next.Grad) * r.distance(r.here.X, r.next.X)
	for i := range r.spare {
		r.spare[i] = r.objective.Scale(r.here.X, i)
	}
	return secantStep > margin*max(r.Tolerance, defaultTolerance)*kernel.Norm(r.spare)
}

// test puts the current point to the judge.
func (r *descent) test(ctx context.Context) judge.Verdict {
	r.objective.Sharpen(&r.here)
	r.judge.Tolerance = r.Tolerance
	verdict := r.judge.Assess(ctx, &judge.Point{Point: r.here}, nil)
	if r.Canceled() {
		return judge.Verdict{Status: optmath.Canceled}
	}
	if verdict.Status == optmath.Converged {
		r.kind = verdict.Kind
	}
	return verdict
}

// conclude judges a run that has had its steps, or its time.
func (r *descent) conclude(ctx context.Context) {
	r.testBelow = math.Inf(1)
	switch norm := r.gradientNorm(); {
	case r.ended():
	case r.Iterations < r.MaxIterations:
		r.outcome, r.err = r.GiveUp("%s", run.GradientNorm(norm))
	case r.first.farBelow(r.here.F) || r.here.F > r.first.f && norm > farFactor*r.first.norm:
		r.end(optmath.Diverged, "the objective worsened by %.3g in %d steps", r.here.F-r.first.f, r.Iterations)
	case r.Tolerance == 0:
		r.end(optmath.Stopped, "%s; the gradient norm is %.3g", run.TookSteps(r.Iterations), norm)
	case !r.converged(ctx):
		r.outcome, r.err = r.GiveUp("%s", run.GradientNorm(norm))
	}
}

func (r *descent) end(status optmath.Status, format string, args ...any) {
	r.outcome, r.err = r.Finish(status, format, args...)
}

func (r *descent) ended() bool { return r.outcome.Status != "" }
