// Package run holds what every iterative method shares: checking its input,
// counting, observing, stopping and searching along a line.
package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/deriv"
)

// Monitor keeps a run within its settings and its context, and words its
// outcome. Its Settings have the defaults filled in.
type Monitor struct {
	optmath.Settings
	// Iterations is the number taken so far. The solver advances it.
	Iterations int

	ctx context.Context
	// halted, if not nil, returns why the function may not be called any more.
	halted func() error
}

// errBudget halts a run that has used up its evaluations.
var errBudget = errors.New("the budget of evaluations is spent")

// NewMonitor checks s, which may be nil, and fills its zero fields from defaults.
func NewMonitor(ctx context.Context, s *optmath.Settings, defaults optmath.Settings) (Monitor, error) {
	m := Monitor{ctx: Punctual(ctx)}
	if s != nil {
		m.Settings = *s
	}
	switch {
	case !(m.Tolerance >= 0) || math.IsInf(m.Tolerance, 1):
		return m, check.BadInput("the tolerance must be finite and not negative, got %g", m.Tolerance)
	case m.MaxIterations < 0:
		return m, check.BadInput("the iteration limit must not be negative, got %d", m.MaxIterations)
	case m.MaxEvaluations < 0:
		return m, check.BadInput("the limit on evaluations must not be negative, got %d", m.MaxEvaluations)
	case m.MaxMemory < 0:
		return m, check.BadInput("the memory limit must not be negative, got %d", m.MaxMemory)
	}
	m.Tolerance = cmp.Or(m.Tolerance, defaults.Tolerance)
	m.MaxIterations = cmp.Or(m.MaxIterations, defaults.MaxIterations)
	m.MaxMemory = cmp.Or(m.MaxMemory, optmath.DefaultMaxMemory)
	return m, nil
}

// Watched reports whether there is an observer, so that work done only for it
// can be skipped.
func (m *Monitor) Watched() bool { return m.Observer != nil }

// Observe shows the current iteration to the observer, and numbers it.
func (m *Monitor) Observe(it optmath.Iteration) {
	if m.Watched() {
		it.Index = m.Iterations
		m.Observer(it)
	}
}

// Context returns the run's context.
func (m *Monitor) Context() context.Context { return m.ctx }

// Heed makes the run end once f says so, or its calls reach Settings.MaxEvaluations.
func (m *Monitor) Heed(f *optmath.Function, calls func() int) {
	var reason error
	halt, budget := f.Halt, m.MaxEvaluations
	if halt == nil && budget == 0 {
		return
	}
	m.halted = func() error {
		if reason == nil && halt != nil {
			reason = halt()
		}
		if reason == nil && budget > 0 && calls() >= budget {
			reason = errBudget
		}
		return reason
	}
}

// NewObjective is [deriv.NewObjective] for a function that is no longer called
// once the run has been canceled. The monitor must stay where it is.
func (m *Monitor) NewObjective(f optmath.Function, x0 []float64, bounds optmath.Bounds) (*deriv.Objective, deriv.Point, error) {
	objective := new(deriv.Objective)
	m.Heed(&f, func() int { return objective.Evaluations.Func })
	var canceled func() bool
	if m.ctx.Done() != nil || m.halted != nil { // else nothing can end the run
		canceled = m.Canceled
	}
	start, err := objective.Start(f, x0, bounds, canceled)
	return objective, start, err
}

func (m *Monitor) cause() error {
	if err := m.ctx.Err(); err != nil || m.halted == nil {
		return err
	}
	return m.halted()
}

// Canceled reports whether the context has ended, or the function may not be called any more.
func (m *Monitor) Canceled() bool { return m.cause() != nil }

// Exhausted reports whether the run has to end without an answer. If so,
// GiveUp says why.
func (m *Monitor) Exhausted() bool { return m.Iterations >= m.MaxIterations || m.Canceled() }

// GiveUp ends a run that is exhausted. The format describes how far it got. A
// cancellation's error also matches the context's own.
func (m *Monitor) GiveUp(format string, args ...any) (optmath.Outcome, error) {
	progress := fmt.Sprintf(format, args...)
	iterations := fmt.Sprintf("%d iterations", m.Iterations)
	if m.Iterations == 1 {
		iterations = "1 iteration"
	}
	cause, reason := m.cause(), "interrupted"
	switch {
	case cause == nil:
		return m.Finish(optmath.IterationLimit, "no convergence in %s; %s", iterations, progress)
	case errors.Is(cause, errBudget):
		return m.Finish(optmath.IterationLimit, "no convergence in %d evaluations; %s", m.MaxEvaluations, progress)
	case errors.Is(cause, context.DeadlineExceeded):
		reason = "time ran out"
	case m.ctx.Err() == nil:
		reason = "the function asked to stop"
	}
	outcome, err := m.Finish(optmath.Canceled, "%s after %s; %s", reason, iterations, progress)
	return outcome, fmt.Errorf("%w (%w)", err, cause)
}

// GradientNorm words the progress of a run. The norm is NaN if the run ended before its first gradient.
func GradientNorm(norm float64) string {
	if math.IsNaN(norm) {
		return "the gradient is not yet known"
	}
	return fmt.Sprintf("the gradient norm is %.3g", norm)
}

// Finish ends the run with a status and the evidence for it.
func (m *Monitor) Finish(status optmath.Status, format string, args ...any) (optmath.Outcome, error) {
	outcome := optmath.Outcome{Status: status, Message: fmt.Sprintf(format, args...), Iterations: m.Iterations}
	return outcome, outcome.Err()
}

// Fits refuses a dense matrix beyond the memory limit. The advice names what
// would fit, such as "lbfgs needs no such matrix".
func (m *Monitor) Fits(rows, cols int, advice string) error {
	return check.Fits(m.MaxMemory, rows, cols, advice)
}
