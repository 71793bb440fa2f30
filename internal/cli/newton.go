package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/inspect"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/newton"
)

type newtonCommand struct {
	problem   problemFlags
	steps     int
	tolerance float64
	pure      bool
}

func newNewton() *cobra.Command {
	n := &newtonCommand{problem: problemFlags{fallback: exampleQuartic, point: "x0", maximizes: true}}
	cmd := &cobra.Command{
		Use:   "newton [FORMULA]",
		Short: "Take Newton steps, with guards or without",
		Long: `newton takes a fixed number of steps x ← x − H⁻¹∇f, and fewer only at a fixed point.
Its guards shift a Hessian that is singular or indefinite, and shorten a step that does not improve f.
--pure turns them off, to show what they prevent.`,
		Example: `  optmath newton --x0 2
  optmath newton --example rosenbrock --steps 30
  optmath newton "x^4/4 - x^2 + 2x" --x0 0 --pure --steps 4`,
	}
	n.problem.register(cmd)
	cmd.Flags().IntVar(&n.steps, "steps", 20, "the number of steps")
	cmd.Flags().Float64Var(&n.tolerance, "tol", 0, "stop sooner, at this relative distance from a minimum")
	cmd.Flags().BoolVar(&n.pure, "pure", false, "take every full step, with no guard")
	return solver(cmd, n.run)
}

func (n *newtonCommand) run(inv *invocation, args []string) error {
	p, err := n.problem.load(inv, args)
	if err != nil {
		return err
	}
	if n.steps < 1 {
		return fmt.Errorf("--steps must be at least 1, got %d", n.steps)
	}
	name, method := "guarded Newton", optmath.Method(newton.Guarded{Steps: n.steps})
	if n.pure {
		name, method = "pure Newton", newton.Pure{Steps: n.steps}
	}
	a, err := inv.attempt(p, name, method, optmath.Settings{Tolerance: n.tolerance}, true)
	if err != nil {
		return err
	}

	kind := a.kind(inv)
	order, ratio := a.order()
	inv.printf("%s\nby %s, %s, from %s\n", p.describe(), name, wordIf(len(p.start) == 1, "x ← x − f′/f″", "x ← x − H⁻¹∇f"), p.describePoint(p.start))
	a.printEnd(inv, "step", kind)
	switch order {
	case inspect.Linear:
		inv.printf("Each step is %s times the last, so the rate is linear.\n", report.Digits(ratio, 3))
	case inspect.Quadratic:
		inv.printf("The correct digits double with each step, so the rate is quadratic.\n")
	default:
	}

	o := a.json(kind)
	o.Set("order", order)
	if !n.pure {
		o.Set("guarded_steps", a.history.notes)
	}
	if err := inv.plotNewton(p, a.history); err != nil {
		return err
	}
	return a.finish(inv, o)
}
