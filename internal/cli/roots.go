package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/equations"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/internal/run"
)

// system is a problem of equations, and perhaps bounds.
type system struct {
	*problem
	rows   []formula.Constraint
	f      optmath.VectorFunction
	bounds optmath.Bounds
}

// asSystem returns nil if the problem has other inequalities than bounds, or is a linear program.
func (p *problem) asSystem() *system {
	equalities, others := p.partition(func(c formula.Constraint) bool { return c.Equality })
	bounds, onlyBounds := others.onlyBounds()
	curved := slices.ContainsFunc(equalities.Constraints, func(c formula.Constraint) bool { return !c.G.Affine() })
	if !onlyBounds || !curved && len(others.Constraints) > 0 {
		return nil
	}
	return &system{p, equalities.Constraints, equalities.ConstraintFunction(), bounds}
}

// constraintSet is some of a problem's constraints.
type constraintSet struct{ *formula.Problem }

func (p *problem) partition(inFirst func(formula.Constraint) bool) (first, second constraintSet) {
	first.Problem, second.Problem = &formula.Problem{Variables: p.Variables, Objective: p.Objective}, &formula.Problem{Variables: p.Variables, Objective: p.Objective}
	for _, c := range p.Constraints {
		if inFirst(c) {
			first.Constraints = append(first.Constraints, c)
		} else {
			second.Constraints = append(second.Constraints, c)
		}
	}
	return first, second
}

// onlyBounds reports whether the constraints are bounds that can all hold.
func (s constraintSet) onlyBounds() (optmath.Bounds, bool) {
	if len(s.Constraints) == 0 {
		return optmath.Bounds{}, true
	}
	bounds, start := s.Bounds(), s.ConstraintFunction().JacobianPattern.Start
	for i, c := range s.Constraints {
		if !c.G.Affine() || start[i+1]-start[i] != 1 {
			return bounds, false
		}
	}
	for j := range s.Variables {
		if check.Crossed(bounds.At(j)) {
			return bounds, false
		}
	}
	return bounds, true
}

func (s *system) solve(ctx context.Context, x0 []float64, settings *optmath.Settings) (*optmath.Result, error) {
	return equations.Solve(ctx, s.f, x0, &equations.Options{Settings: *settings, Bounds: s.bounds, Names: s.Variables})
}

// findRoot solves a system by the guarded Newton method.
func (m *minimizeCommand) findRoot(inv *invocation, s *system) error {
	h := inv.watch("newton", s.Variables, infeasibilityColumn.titled("largest residual"), stepColumn)
	settings := m.limits
	settings.MaxMemory, settings.Observer = int64(inv.maxMemory), inv.settings(h).Observer
	if m.stepping.steps > 0 {
		settings.MaxIterations = m.stepping.steps
	}
	var r *optmath.Result
	var err error
	seconds := timed(func() { r, err = s.solve(inv.ctx, s.start, &settings) })
	residuals := make([]float64, s.f.Outputs)
	if r == nil {
		s.f.Func(residuals, s.start)
		if i := slices.IndexFunc(residuals, func(v float64) bool { return !check.Finite(v) }); i >= 0 {
			return s.refuseStart(fmt.Errorf("%s is not finite at the start", s.rows[i].Name()))
		}
		return err
	}
	if r.Status == optmath.IterationLimit && r.Iterations == m.stepping.steps && r.Iterations > 0 {
		r.Status, r.Message = optmath.Stopped, fmt.Sprintf("%s; the largest residual is %.3g", run.TookSteps(r.Iterations), r.F)
	}
	s.f.Func(residuals, r.X)
	if inv.readable() {
		inv.printf("%s\nby newton, from %s\n", s.describe(), s.describePoint(s.start))
		h.print("iteration")
		inv.printf("\n%s\n", s.describePoint(r.X))
		if inv.printMatrices(s.problem, r.X); r.Err() != nil {
			inv.table(s.residualTable(residuals))
		}
	}
	if err := inv.plotConvergence(shorten(s.describe()), h); err != nil {
		return err
	}
	outcome := r.Outcome
	if err == nil {
		outcome.Message = fmt.Sprintf("found a root in %s at %s: %s", report.Count(r.Iterations, "iteration"), s.describePoint(r.X), r.Message)
	}
	o := outcomeJSON(outcome, seconds)
	o.Set("objective", 0.0)
	o.Set("method", "newton")
	s.setPointJSON(&o, r.X)
	o.Set("residual", r.F)
	o.Set("satisfied", err == nil)
	if inv.json {
		all := s.ConstraintFunction()
		values := make([]float64, all.Outputs)
		all.Func(values, r.X)
		o.Set("constraints", s.constraintNames())
		o.Set("constraint_values", values)
	}
	o.Set("evaluations", r.Evaluations)
	return inv.finish(outcome, o)
}

// residualTable lists the equations that are furthest from holding.
func (s *system) residualTable(residuals []float64) *report.Table {
	const mostShown = 10
	order := make([]int, len(residuals))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, k int) int { return cmp.Compare(residuals[k]*residuals[k], residuals[i]*residuals[i]) })
	var table report.Table
	table.Header("equation", "left − right")
	for _, i := range order[:min(mostShown, len(order))] {
		table.Row(shorten(s.rows[i].Name()), residuals[i])
	}
	return &table
}
