package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/inspect"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/newton"
)

type newtonCommand struct {
	problem   problemFlags
	stepping  stepFlags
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
  optmath newton --example rosenbrock --steps 30 --line-search backtracking:c=0.3,rho=0.8
  optmath newton "x^4/4 - x^2 + 2x" --x0 0 --pure --steps 4`,
	}
	n.problem.register(cmd)
	n.stepping.register(cmd, 20, "the number of steps", "the first step of a line search (default 1)")
	cmd.Flags().Float64Var(&n.tolerance, "tol", 0, "stop sooner, at this relative distance from a minimum")
	cmd.Flags().BoolVar(&n.pure, "pure", false, "take every full step, with no guard")
	return solver(cmd, n.run)
}

func (n *newtonCommand) method() (name string, method optmath.Method, err error) {
	o, err := n.stepping.options()
	switch {
	case err != nil:
		return "", nil, err
	case o.LineSearch.Rule != "" && n.pure:
		return "", nil, errors.New("--pure takes every full step, so it has no --line-search")
	case o.LineSearch.Rule != "":
		o.LineSearch.First = o.Rate
		return "damped Newton", lesson{&newton.Guarded{Steps: o.Steps, LineSearch: o.LineSearch}}, nil
	case o.Rate != 0:
		return "", nil, errIdleRate
	case n.pure:
		return "pure Newton", newton.Pure{Steps: o.Steps}, nil
	}
	return "guarded Newton", newton.Guarded{Steps: o.Steps}, nil
}

func (n *newtonCommand) run(inv *invocation, args []string) error {
	p, err := n.problem.load(inv, args)
	if err != nil {
		return err
	}
	name, method, err := n.method()
	if err != nil {
		return err
	}
	a, err := inv.attempt(p, name, method, optmath.Settings{Tolerance: n.tolerance}, true)
	if err != nil {
		return err
	}

	kind := a.kind(inv)
	order, ratio := a.order()
	_, damped := method.(lesson)
	update := "x ← x − " + wordIf(damped, "α·", "") + wordIf(len(p.start) == 1, "f′/f″", "H⁻¹∇f")
	inv.printf("%s\nby %s, %s, from %s\n", p.describe(), name, update, p.describePoint(p.start))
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
