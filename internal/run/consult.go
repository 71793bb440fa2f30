package run

import (
	"context"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/kernel"
)

// MostFruitless is how many better points in a row a run follows while the value of f
// cannot tell them apart. Slopes lead into a singular minimum in far fewer.
const MostFruitless = 100

// consultant is a descent's policy: when to ask the judge, and whether to follow it.
type consultant struct {
	judge     judge.Judge
	asked     int     // the iteration at which it last was
	askedF    float64 // f when that last fell
	judged    int     // the last iteration that was its step, and not the method's
	fruitless int
	kind      optmath.PointKind // of a point that has converged
	farOut    float64           // the size of x at which it is asked, whatever the steps
}

// appointJudge sets the judge up. A run that was given no tolerance takes every digit that it can.
func (d *Descent) appointJudge(exacting bool) {
	d.judge = judge.ForObjective(d.Objective, d.Tolerance, d.F, d.MaxMemory)
	d.judge.Exacting = exacting && !d.plan.Unguarded
	d.judge.Lend(d.Direction, d.plan.Hessian)
	d.askedF, d.farOut = d.F, max(kernel.MaxAbs(d.X), 1)/deriv.Epsilon
}

func (d *Descent) verdictIsDue() bool {
	return d.stuck || d.slowed || d.trigger > 0 && (d.idle >= patience || d.crawling() || d.runningOff())
}

// crawling reports whether a run has gone on for so long that a dense Newton step
// now and then costs little. It carries a method through scaling that it cannot learn.
func (d *Descent) crawling() bool {
	const longRun, interval = 300, 50
	n := len(d.X)
	if d.plan.Hessian != nil {
		n = 0 // the method's own steps cost as much
	}
	return d.Iterations >= longRun && d.Iterations >= n*n/2 && d.Iterations-d.asked >= max(interval, 2*n) && judge.MatrixIsCheap(n, d.MaxMemory)
}

// runningOff reports whether the start has become rounding beside x.
func (d *Descent) runningOff() bool {
	const interval = 4
	return d.Iterations%interval == 0 && !d.plan.Unguarded && kernel.MaxAbs(d.X) > d.farOut
}

// consult asks the judge, moves to its better point if the plan allows, and ends the run
// unless there is more to gain.
func (d *Descent) consult() {
	stuck := d.stuck
	d.stuck, d.slowed, d.idle, d.diverted = false, false, 0, true
	d.asked, d.farOut = d.Iterations, max(d.farOut, kernel.MaxAbs(d.X)/deriv.Epsilon)
	if d.fruitless++; d.F < d.askedF-d.Objective.Rounding(d.F) {
		d.askedF, d.fruitless = d.F, 0
	}
	follow := !d.plan.Unguarded && d.fruitless < MostFruitless
	d.judge.Exacting = d.judge.Exacting && follow

	d.Objective.Sharpen(&d.Point)
	verdict := d.judge.Assess(d.ctx, &judge.Point{Point: d.Point}, nil)
	if d.Canceled() {
		return
	}
	if verdict.Better != nil && follow {
		d.moveTo(&verdict.Better.Point, verdict.Note)
	}
	switch {
	case d.plan.Unguarded && d.plan.Steps > 0 && verdict.Status == optmath.Unbounded && kernel.MaxAbs(d.Grad) == 0:
		d.End(optmath.Stopped, "reached a fixed point that is no optimum, as f improves without limit away from it")
	case verdict.Status == optmath.Converged:
		d.kind = verdict.Kind
		fallthrough
	case verdict.Status != optmath.Stalled:
		d.outcome = optmath.Outcome{Status: verdict.Status, Message: verdict.Message, Iterations: d.Iterations}
		d.err = d.outcome.Err()
	case verdict.Better != nil && follow:
	case d.search.Bottomless:
		d.End(optmath.Unbounded, judge.Endless, kernel.MaxAbs(d.X))
	case d.plan.Unguarded && verdict.Stationary && d.plan.Steps > 0:
		d.End(optmath.Stopped, "reached a fixed point: %s", verdict.Message)
	case !d.plan.Unguarded || stuck || verdict.Stationary:
		d.End(verdict.Status, "%s", verdict.Message)
	}
}

func (d *Descent) moveTo(better *deriv.Point, note string) {
	copy(d.Previous.X, better.X)
	copy(d.Previous.Grad, better.Grad)
	d.Previous.F, d.Note = better.F, note
	d.Shown, d.judged = optmath.Iteration{}, d.Iterations+1
	d.Accept(1)
}

// Judge puts a point that another loop has reached from x0 to the judge, and returns the
// verdict with the evaluations that it took.
func Judge(ctx context.Context, f optmath.Function, x0 []float64, p deriv.Point, s optmath.Settings) (judge.Verdict, optmath.Evaluations) {
	var objective deriv.Objective
	start, err := objective.Start(f, x0, optmath.Bounds{}, func() bool { return ctx.Err() != nil })
	if err != nil {
		return judge.Verdict{Status: optmath.Stalled, Message: err.Error()}, objective.Evaluations
	}
	objective.Sharpen(&p)
	j := judge.ForObjective(&objective, s.Tolerance, start.F, s.MaxMemory)
	verdict := j.Assess(ctx, &judge.Point{Point: p}, nil)
	if ctx.Err() != nil {
		verdict = judge.Verdict{Status: optmath.Canceled, Message: "the stopping test was interrupted"}
	}
	return verdict, objective.Evaluations
}
