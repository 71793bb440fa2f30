package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/multistart"
)

// startsFlags ask for a search from many starts.
type startsFlags struct {
	starts int
	seed   uint64
}

func (f *startsFlags) register(cmd *cobra.Command) {
	cmd.Flags().IntVar(&f.starts, "starts", 1, "run from this many starts, spread over the bounds or around --x0, and list the minima")
	cmd.Flags().Uint64Var(&f.seed, "seed", 0, "fixes those starts")
}

// fromBestStart searches from many starts, if that is asked for, and then lets solve report on the best point.
func (m *minimizeCommand) fromBestStart(inv *invocation, p *problem, local multistart.Local, solve func() error) error {
	switch {
	case m.many.starts < 1:
		return errors.New("--starts must be at least 1")
	case m.limits.MaxEvaluations < 1 && m.problem.flags.Changed("max-evals"):
		return errors.New("--max-evals must be at least 1")
	case m.many.starts == 1:
		return solve()
	case len(m.methods) > 1:
		return errors.New("--starts takes one --method at a time")
	}
	options := &multistart.Options{Settings: m.limits, Starts: m.many.starts, Seed: m.many.seed, Bounds: p.Bounds()}
	options.MaxMemory = int64(inv.maxMemory)
	options.Observer = func(it optmath.Iteration) { inv.progress.advance("searching", int64(it.Index+1), int64(m.many.starts)) }
	var found *multistart.Result
	var err error
	seconds := timed(func() { found, err = multistart.Run(inv.ctx, local, p.start, options) })
	if found == nil {
		return p.blameStart(err)
	}
	outer, limits := inv.intercept, m.limits
	defer func() { m.limits = limits }()
	// The best run is made again, to be watched, unless that would take time or evaluations that are gone.
	if p.start = found.Start; m.limits.MaxEvaluations > 0 && err == nil || inv.ctx.Err() != nil || p.Kinked() {
		p.start, m.limits.MaxEvaluations = found.X, 0
	}
	inv.intercept = func(outcome optmath.Outcome, o report.Object) error {
		inv.intercept = outer
		inv.listMinima(p, found, &o)
		outcome.Message += "; " + wordIf(p.NoObjective && err == nil,
			fmt.Sprintf("%d starts found %s", found.Starts, report.Count(len(found.Minima), "root")), found.Summary)
		o.Set("message", inFlags(outcome.Message))
		o.Set("seconds", seconds)
		o.Set("evaluations", found.Evaluations)
		return inv.finish(outcome, o)
	}
	return solve()
}

func (inv *invocation) listMinima(p *problem, found *multistart.Result, o *report.Object) {
	const mostShown = 10
	var table report.Table
	table.Header("starts", wordIf(p.NoObjective, "residual", "f"), "at")
	minima := []report.Object{}
	for k, minimum := range found.Minima {
		var object report.Object
		object.Set("objective", p.inUserSense(minimum.F))
		object.Set("x", minimum.X)
		object.Set("starts", minimum.Starts)
		if minima = append(minima, object); inv.readable() && (k < mostShown || inv.verbose) {
			table.Row(minimum.Starts, p.inUserSense(minimum.F), p.describePoint(minimum.X))
		}
	}
	o.Set("starts", found.Starts)
	o.Set("failed_starts", found.Failed)
	if o.Set("minima", minima); len(minima) > 0 {
		inv.table(&table)
	}
	if hidden := len(minima) - mostShown; hidden > 0 && !inv.verbose {
		inv.printf("  and %d more; --verbose shows all\n", hidden)
	}
	if found.Failed > 0 {
		inv.printf("  %s did not converge\n", report.Count(found.Failed, "start"))
	}
}

// local returns the solver that minimize would use, with no report.
func (m *minimizeCommand) local(inv *invocation, p *problem) multistart.Local {
	name := m.candidates(inv, len(p.start))[0]
	if m.takesConstraints(p) {
		return localConstrained(p, constrained.Method(cmp.Or(append(m.methods, "")...)))
	}
	return func(ctx context.Context, x0 []float64, s *optmath.Settings) (*optmath.Result, error) {
		method, err := m.newMethod(p, name)
		if err != nil {
			return nil, err
		}
		return method.Minimize(ctx, p.Objective.Function(), x0, s)
	}
}

func localConstrained(p *problem, method constrained.Method) multistart.Local {
	return func(ctx context.Context, x0 []float64, s *optmath.Settings) (*optmath.Result, error) {
		counted, counts := constrained.FromFormula(p.Problem), optmath.Evaluations{}
		f := counted.Objective
		counted.Objective.Func = func(x []float64) float64 {
			counts.Func++
			return f.Func(x)
		}
		counted.Objective.FuncGrad = func(grad, x []float64) float64 {
			counts.Func, counts.Grad = counts.Func+1, counts.Grad+1
			return f.FuncGrad(grad, x)
		}
		solution, err := constrained.Solve(ctx, counted, x0, &constrained.Options{Settings: *s, Method: method})
		if solution == nil {
			return nil, err
		}
		return &optmath.Result{Outcome: solution.Outcome, X: solution.X, F: solution.F, Evaluations: counts}, err
	}
}
