// Package peer runs gonum's own minimizers as an [optmath.Method], so that the
// command can set them beside ours.
package peer

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/run"
)

// The tolerance is for judging the result: gonum stops by its own rules.
var defaults = optmath.Settings{Tolerance: 1e-6, MaxIterations: 20000}

// mostEvaluationsPerStep ends a line search that would never return.
const mostEvaluationsPerStep = 5000

// Gonum is optimize.Minimize at its default settings. Its own status is quoted,
// but whether it has converged is decided as for our methods.
type Gonum struct {
	// Limited chooses optimize.LBFGS over optimize.BFGS.
	Limited bool
	// Memory is the Store of optimize.LBFGS.
	Memory int
}

// Minimize implements [optmath.Method].
func (g Gonum) Minimize(ctx context.Context, f optmath.Function, x0 []float64, s *optmath.Settings) (*optmath.Result, error) {
	monitor, err := run.NewMonitor(ctx, s, defaults)
	if err != nil {
		return nil, err
	}
	method, err := g.method(&monitor, len(x0))
	if err != nil {
		return nil, err
	}
	objective, start, err := deriv.NewObjective(f, x0)
	if err != nil {
		return nil, err
	}
	r := &recorder{Monitor: monitor, point: start}
	r.observe(0)
	problem := optimize.Problem{Func: objective.Value, Grad: objective.Gradient}
	settings := optimize.Settings{Recorder: r, InitValues: &optimize.Location{F: start.F, Gradient: slices.Clone(start.Grad)}}
	theirs, failure := optimize.Minimize(problem, x0, &settings, method)
	if failure == nil {
		r.moveTo(&theirs.Location)
	}

	result := &optmath.Result{X: r.point.X, F: r.point.F, Gradient: r.point.Grad, Evaluations: objective.Evaluations}
	if r.Exhausted() {
		result.Outcome, err = r.GiveUp("the gradient norm is %.3g", kernel.Norm(r.point.Grad))
		return result, err
	}
	said := "failure"
	if failure == nil {
		said = theirs.Status.String()
	}
	verdict, _ := run.Judge(ctx, f, x0, r.point, r.Settings)
	result.Outcome, err = r.Finish(verdict.Status, "gonum reports %s; by our test, %s", said, verdict.Message)
	return result, err
}

func (g Gonum) method(monitor *run.Monitor, n int) (optimize.Method, error) {
	switch {
	case !g.Limited:
		return &optimize.BFGS{}, monitor.Fits(n, n, "lbfgs needs no such matrix")
	case g.Memory < 0:
		return nil, check.BadInput("the memory of L-BFGS must be positive, got %d", g.Memory)
	}
	return &optimize.LBFGS{Store: g.Memory}, monitor.Fits(g.Memory, 2*n, "a smaller L-BFGS memory would fit")
}

// recorder follows gonum's run, keeps its last finite iterate, and stops it at our limits.
type recorder struct {
	run.Monitor
	point       deriv.Point
	evaluations int // since the last step
}

func (r *recorder) Init() error { return nil }

func (r *recorder) Record(at *optimize.Location, op optimize.Operation, _ *optimize.Stats) error {
	r.evaluations++
	if op == optimize.MajorIteration {
		r.moveTo(at)
	}
	if r.Exhausted() || r.evaluations > mostEvaluationsPerStep {
		return optmath.ErrIterationLimit
	}
	return nil
}

func (r *recorder) moveTo(at *optimize.Location) {
	if slices.Equal(at.X, r.point.X) || !check.Finite(at.F) || !kernel.AllFinite(at.Gradient) || r.Iterations == r.MaxIterations {
		return
	}
	step := 0.0
	if r.Watched() {
		step = floats.Distance(at.X, r.point.X, 2)
	}
	r.point.F, r.evaluations = at.F, 0
	copy(r.point.X, at.X)
	copy(r.point.Grad, at.Gradient)
	r.Iterations++
	r.observe(step)
}

func (r *recorder) observe(step float64) {
	if r.Watched() {
		r.Observe(optmath.Iteration{X: r.point.X, F: r.point.F, Gradient: r.point.Grad, GradNorm: kernel.Norm(r.point.Grad), StepLength: step})
	}
}
