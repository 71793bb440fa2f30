package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/inspect"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/internal/run"
)

type gradCommand struct {
	problem   problemFlags
	direction vector
}

func newGrad() *cobra.Command {
	g := &gradCommand{problem: problemFlags{fallback: exampleSquare, point: "x"}}
	cmd := &cobra.Command{
		Use:   "grad [FORMULA]",
		Short: "Show a formula's exact derivatives at a point, and the kind of point",
		Long: `grad gives the value, the gradient and the Hessian at a point, by automatic differentiation.
It checks the gradient against finite differences, and tells the kind of point from the Hessian's eigenvalues.`,
		Example: `  optmath grad "x^2" --x 2
  optmath grad "x^2 - y^2" --x 0,0
  optmath grad --example rosenbrock --direction 1,0`,
	}
	g.problem.register(cmd)
	cmd.Flags().Var(&g.direction, "direction", "also give the slope along this direction, scaled to length 1")
	return solver(cmd, g.run)
}

func (g *gradCommand) run(inv *invocation, args []string) error {
	p, err := g.problem.load(inv, args)
	if err != nil {
		return err
	}
	n := len(p.start)
	if err := g.normalizeDirection(n); err != nil {
		return err
	}
	if err := check.Fits(int64(inv.maxMemory), inspectedMatrices*n, n, "minimize --method lbfgs needs no Hessian"); err != nil {
		return err
	}

	var point *inspect.Report
	var check *inspect.GradientCheck
	f := p.Objective.Function()
	seconds := timed(func() {
		point, err = run.Await(inv.ctx, func() (*inspect.Report, error) { return inspect.Point(inv.ctx, f, p.start, nil) })
		if err == nil {
			check, err = run.Await(inv.ctx, func() (*inspect.GradientCheck, error) { return inspect.CheckGradient(f, p.start) })
		}
	})
	if err != nil {
		return err
	}
	h := inv.watch("grad", p.Variables, objectiveColumn, gradNormColumn)
	h.observe(optmath.Iteration{X: p.start, F: point.F, Gradient: point.Gradient, GradNorm: kernel.Norm(point.Gradient)})

	inv.printf("f = %s%s\nat %s\n", shorten(p.typed.String()), p.describeExample(), p.describePoint(p.start))
	inv.table(derivativeTable(p.Variables, point, check, inv.verbose))
	inv.table(g.summary(point, check))

	if err := inv.plotGradient(p); err != nil {
		return err
	}

	outcome := optmath.Outcome{Status: optmath.Stopped, Message: describeKind(point)}
	o := outcomeJSON(outcome, seconds)
	o.Set("objective", point.F)
	p.setPointJSON(&o, p.start)
	g.setDerivatives(&o, point, check)
	return inv.finish(outcome, o)
}

func (g *gradCommand) normalizeDirection(n int) error {
	if g.direction == nil {
		return nil
	}
	if err := check.Vector("--direction", g.direction, n); err != nil {
		return err
	}
	length := kernel.Norm(g.direction)
	if length == 0 {
		return errors.New("--direction is zero, so it points nowhere")
	}
	for i := range g.direction {
		g.direction[i] /= length
	}
	return nil
}

// derivativeTable has a row for each variable, with the Hessian if that is small.
func derivativeTable(variables []string, point *inspect.Report, check *inspect.GradientCheck, verbose bool) *report.Table {
	const mostHessianColumns = 6
	n, titles := len(variables), []string{"", "∇f", "by differences"}
	showsHessian := n <= mostHessianColumns || verbose
	if showsHessian {
		titles = append(append(titles, "    ∇²f"), variables...)
	}
	var table report.Table
	table.Header(titles...)
	for i, name := range variables {
		if !verbose && n > mostRows && i >= firstRows && i < n-lastRows {
			if i == firstRows {
				table.Row("⋮")
			}
			continue
		}
		cells := []any{name, point.Gradient[i], check.Differences[i]}
		if showsHessian {
			cells = append(cells, report.Numeral(name))
			for j := range n {
				cells = append(cells, point.Hessian.At(i, j))
			}
		}
		table.Row(cells...)
	}
	return &table
}

func (g *gradCommand) summary(point *inspect.Report, check *inspect.GradientCheck) *report.Table {
	var table report.Table
	table.Row("value", report.Number(point.F))
	if check.OK {
		table.Row("finite differences", "agree")
	} else {
		table.Row("finite differences", "disagree: a kink, a pole or the edge of the domain may be near")
	}
	if point.Eigenvalues != nil {
		table.Row("eigenvalues of ∇²f", report.Vector(point.Eigenvalues))
		table.Row("condition number", report.Number(point.Condition))
	}
	if steepest := kernel.Norm(point.Gradient); steepest > 0 {
		downhill := make([]float64, len(point.Gradient))
		kernel.Scale(downhill, -1/steepest, point.Gradient)
		table.Row("steepest descent", fmt.Sprintf("slope %s along −∇f/‖∇f‖ = %s", report.Number(-steepest), report.Vector(downhill)))
	}
	if g.direction != nil {
		slope := kernel.Dot(point.Gradient, g.direction)
		table.Row("given direction", fmt.Sprintf("slope %s along %s", report.Number(slope), report.Vector(g.direction)))
	}
	return &table
}

func (g *gradCommand) setDerivatives(o *report.Object, point *inspect.Report, check *inspect.GradientCheck) {
	o.Set("gradient", point.Gradient)
	o.Set("hessian", point.Hessian)
	o.Set("eigenvalues", point.Eigenvalues)
	o.Set("condition_number", point.Condition)
	o.Set("stationary", point.Stationary)
	o.Set("point", point.Kind)
	o.Set("finite_differences", check.Differences)
	o.Set("differences_agree", check.OK)
	if g.direction != nil {
		o.Set("direction", []float64(g.direction))
		o.Set("directional_derivative", kernel.Dot(point.Gradient, g.direction))
	}
}

func describeKind(point *inspect.Report) string {
	switch {
	case point.Kind == inspect.Minimum:
		return "this is a local minimum: the gradient vanishes and every eigenvalue is positive"
	case point.Kind == inspect.Maximum:
		return "this is a local maximum: the gradient vanishes and every eigenvalue is negative"
	case point.Kind == inspect.Saddle:
		return "this is a saddle point: the gradient vanishes and the eigenvalues have both signs"
	case !kernel.AllFinite(point.Hessian.RawSymmetric().Data):
		return "the Hessian is not finite here, so it cannot tell the kind of point"
	case point.Stationary:
		return "the gradient vanishes, but the curvature does not settle the kind of point"
	default:
		return "this is not a stationary point: ‖∇f‖ = " + report.Number(kernel.Norm(point.Gradient))
	}
}
