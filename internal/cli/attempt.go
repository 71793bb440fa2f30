package cli

import (
	"fmt"
	"strings"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/inspect"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/univariate"
)

const (
	mostMeasured      = 1 << 17 // iterations that are kept to measure the order
	inspectedMatrices = 5       // of n × n entries, which it takes to classify a point
)

// attempt is one method's run on an unconstrained formula. Its result is that of
// the minimized objective; its history and reports are in the user's own sense.
type attempt struct {
	*optmath.Result
	problem *problem
	method  string
	history *history
	seconds float64
	// stepLengths are those since the judge last moved the point, if the run is watched.
	// ownSteps is the longest such stretch, up to its last step that needed no safeguard.
	stepLengths []float64
	ownSteps    []float64
	matrices    []numberedMatrix // the first inverse Hessians
	// confined says that the method kept to an interval, so that its answer may be no minimum of f.
	confined bool
}

// attempt runs a method within the tolerance and iterations of limits. If measured
// is false, the run is watched only if the flags need that. An error is bad input.
func (inv *invocation) attempt(p *problem, name string, method optmath.Method, limits optmath.Settings, measured bool) (*attempt, error) {
	lesson, textbook := method.(lesson)
	if textbook {
		method = lesson.Method
	}
	if err := p.suits(method); err != nil {
		return nil, err
	}
	columns := []column{objectiveColumn, gradNormColumn, stepColumn}
	if textbook {
		columns = columnsOf(method, len(p.Variables))
	}
	a := &attempt{problem: p, method: name, history: inv.watch(name, p.Variables, columns...)}
	if golden, is := method.(*univariate.Golden); is {
		a.confined = golden.From != golden.To
	}
	settings := inv.settings(a.history)
	settings.Tolerance, settings.MaxIterations, settings.MaxEvaluations = limits.Tolerance, limits.MaxIterations, limits.MaxEvaluations
	if settings.Observer != nil || measured {
		settings.Observer = a.observe
	}
	f := p.Objective.Function()
	var err error
	a.seconds = timed(func() { a.Result, err = method.Minimize(inv.ctx, f, p.start, &settings) })
	if a.Result == nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return a, nil
}

func (a *attempt) observe(it optmath.Iteration) {
	if it.Index > 0 && it.Index <= mostMeasured {
		a.stepLengths = append(a.stepLengths, it.StepLength)
		if strings.Contains(it.Note, "the judge") { // whose jump would pass for the method's progress
			a.stepLengths = nil
		} else if it.Note == "" && len(a.stepLengths) >= len(a.ownSteps) {
			a.ownSteps = a.stepLengths
		}
	}
	a.keepMatrix(it)
	it.F = a.problem.inUserSense(it.F)
	a.history.observe(it)
}

func (a *attempt) order() (order inspect.Order, ratio float64) {
	return inspect.ConvergenceOrder(a.ownSteps)
}

// kind classifies the final point in the user's own sense, if memory and time allow.
func (a *attempt) kind(inv *invocation) inspect.PointKind {
	if n := len(a.X); check.Fits(int64(inv.maxMemory), inspectedMatrices*n, n, "") != nil || inv.ctx.Err() != nil {
		return inspect.Inconclusive
	}
	kind, err := inspect.Kind(inv.ctx, a.problem.typed.Function(), a.X, a.problem.start)
	if err != nil {
		return inspect.Inconclusive
	}
	return kind
}

func (a *attempt) json(kind inspect.PointKind) report.Object {
	gradient := make([]float64, len(a.X))
	copy(gradient, a.problem.allInUserSense(a.Gradient))
	o := outcomeJSON(a.Outcome, a.seconds)
	o.Set("objective", a.problem.inUserSense(a.F))
	o.Set("method", a.method)
	a.problem.setPointJSON(&o, a.X)
	o.Set("gradient", gradient)
	o.Set("gradient_norm", kernel.Norm(gradient))
	o.Set("point", kind)
	o.Set("evaluations", a.Evaluations)
	if a.InverseHessian != nil {
		o.Set("inverse_hessian", a.problem.matrixInUserSense(a.InverseHessian))
	}
	return o
}

// finish ends the command. For a reader, a verdict of convergence names the answer.
func (a *attempt) finish(inv *invocation, o report.Object) error {
	outcome, p := a.Outcome, a.problem
	if a.Status == optmath.Converged {
		outcome.Message = fmt.Sprintf("converged to f = %s at %s: %s", report.Number(p.inUserSense(a.F)), p.describePoint(a.X), a.Message)
	}
	return inv.finish(outcome, o)
}

// printEnd shows the iterations and the final point.
func (a *attempt) printEnd(inv *invocation, counter string, kind inspect.PointKind) {
	p := a.problem
	a.history.print(counter)
	a.printInverseHessians(inv)
	inv.printf("\nat %s:  f = %s\n", p.describePoint(a.X), report.Number(p.inUserSense(a.F)))
	inv.printMatrices(p, a.X)
	switch optimum := wordIf(p.maximize, "maximum", "minimum"); {
	case a.Status == optmath.Converged && !a.confined && p.Objective.Convex():
		inv.printf("The formula is %s, so this is a global %s.\n", wordIf(p.maximize, "concave", "convex"), optimum)
	case kind == inspect.Saddle:
		inv.printf("The curvature proves that this is a saddle point.\n")
	case kind != inspect.Inconclusive:
		inv.printf("The curvature proves that this is a local %s.\n", kind)
	case a.Status == optmath.Converged && !a.confined:
		inv.printf("The second-derivative test is inconclusive here.\n")
	}
}
