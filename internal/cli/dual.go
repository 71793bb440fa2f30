package cli

import (
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/duality"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/report"
)

type dualCommand struct {
	problem problemFlags
	lambda  vector
	seed    uint64
}

func newDual() *cobra.Command {
	d := &dualCommand{problem: problemFlags{fallback: exampleBound, point: "x0", constrained: true, maximizes: true}}
	cmd := &cobra.Command{
		Use:   "dual [FORMULA]",
		Short: "Set the Lagrange dual value beside the primal value, and give the gap",
		Long: `dual evaluates d(λ), the least value of the Lagrangian over x, and sets it beside the optimal value p*.
Without --lambda it finds the λ with the best bound. It says whether the bound is certified,
and looks for the strictly feasible point of Slater's condition.`,
		Example: `  optmath dual --lambda 1
  optmath dual "x^2 + 1" --st "(x-2)(x-4) <= 0"
  optmath dual "x" --maximize --st "x^2 = x" --st "2x <= 1"`,
	}
	d.problem.register(cmd)
	cmd.Flags().Var(&d.lambda, "lambda", "one multiplier for each constraint, in the order typed (default the best)")
	cmd.Flags().Uint64Var(&d.seed, "seed", 0, "choose other scattered starts, for a problem that is not convex")
	return solver(cmd, d.run)
}

func (d *dualCommand) run(inv *invocation, args []string) error {
	p, err := d.problem.load(inv, args)
	if err != nil {
		return err
	}
	if err := checkMultipliers(p, d.lambda); err != nil {
		return err
	}
	m := len(p.Constraints)
	r := dualReport{problem: p, primal: duality.FromFormula(p.Problem), given: d.lambda != nil}
	r.primal.Start, r.primal.Negated = p.start, p.maximize

	multipliers := make([]string, m)
	for i := range multipliers {
		multipliers[i] = p.multiplierName(i)
	}
	h := inv.watch("dual", multipliers, column{key: "dual", title: "d(λ)", value: func(it optmath.Iteration) float64 { return p.sign() * it.F }})
	watched := &duality.Options{Settings: inv.settings(h), Seed: d.seed}
	seconds := timed(func() {
		if r.given {
			r.Result, err = duality.Compare(inv.ctx, r.primal, d.lambda, watched)
		} else {
			r.Result, err = duality.Maximize(inv.ctx, r.primal, watched)
		}
	})
	if r.Result == nil {
		return p.blameStart(err)
	}
	r.options = &duality.Options{Settings: inv.settings(nil), Seed: d.seed}
	// This fails only if it is canceled, and the bound stands without it.
	r.strictPoint, err = duality.Slater(inv.ctx, r.primal, r.options)
	r.slaterKnown = err == nil

	inv.printf("%s\n%s\n", p.describe(), p.describeLagrangian())
	switch linear := p.linearDual(); {
	case linear != nil:
		inv.printLinearDual(p, linear)
	case r.Iterations > 0:
		h.print("trial")
	case inv.readable() && m > 0:
		r.printSweep(inv)
	}
	inv.table(r.summary())
	if err := inv.plotDual(&r); err != nil {
		return err
	}
	return inv.finish(r.Outcome, r.json(seconds))
}

// dualReport is what dual found. It prints values in the user's own sense.
type dualReport struct {
	*duality.Result
	problem *problem
	primal  duality.Problem
	options *duality.Options
	given   bool // whether λ was

	strictPoint []float64
	slaterKnown bool
}

// sweep returns d at multiples of λ, or of all ones if λ is zero.
func (r *dualReport) sweep(inv *invocation, factors []float64) ([]*duality.Value, error) {
	direction, primal := r.Dual.Lambda, r.primal
	if kernel.MaxAbs(direction) == 0 {
		direction = slices.Repeat([]float64{1}, len(direction))
	}
	if r.X != nil {
		primal.Start = r.X
	}
	return duality.Sweep(inv.ctx, primal, direction, factors, r.options)
}

func (r *dualReport) printSweep(inv *invocation) {
	values, err := r.sweep(inv, []float64{0, 0.5, 1, 1.5, 2})
	if err != nil {
		return // canceled, or 2λ overflows: the bound stands without its neighbours
	}
	var table report.Table
	table.Header("λ", "d(λ)", "")
	for _, v := range values {
		if slices.Equal(v.Lambda, r.Dual.Lambda) {
			v = r.Dual
		}
		table.Row(report.Numeral(report.Vector(v.Lambda)), r.problem.sign()*v.D, r.relation(v))
	}
	inv.table(&table)
}

// relation places a value of d against p*.
func (r *dualReport) relation(v *duality.Value) string {
	switch {
	case !v.Feasible:
		return "no bound"
	case v == r.Dual && r.Closed:
		return "= p*"
	case r.problem.maximize:
		return "≥ p*"
	default:
		return "≤ p*"
	}
}

func (r *dualReport) summary() *report.Table {
	var table report.Table
	table.Row("primal", "p*", r.problem.sign()*r.Primal, r.describePrimal())
	table.Row("dual", "d(λ)", r.problem.sign()*r.Dual.D, r.describeDual())
	if !math.IsNaN(r.Gap) {
		table.Row("gap", "", r.Gap)
	}
	switch {
	case r.strictPoint != nil:
		table.Row("Slater", "", report.Numeral("holds"), "strictly feasible at "+r.problem.describePoint(r.strictPoint))
		if !r.primal.Convex && !r.Closed {
			table.Row("", "", "", "but that rules out a gap only for a convex problem, which is not proved")
		}
	case r.slaterKnown:
		table.Row("Slater", "", report.Numeral("fails"), r.whySlaterFails())
	}
	return &table
}

func (r *dualReport) whySlaterFails() string {
	for _, c := range r.primal.Constraints {
		if c.Equality && !c.Linear {
			return "the equality " + shorten(c.Name) + " is not linear"
		}
	}
	return "found no strictly feasible point"
}

func (r *dualReport) describePrimal() string {
	switch {
	case math.IsNaN(r.Primal):
		return "the solver found no feasible point"
	case math.IsInf(r.Primal, -1):
		return "the problem is unbounded"
	case r.Infeasible:
		return "the problem is infeasible"
	case math.IsInf(r.Primal, 1):
		return "no start led to a feasible point"
	case r.Optimal && !r.Attained:
		return "approached at " + r.problem.describePoint(r.X)
	case r.Optimal:
		return "at " + r.problem.describePoint(r.X)
	default:
		return "at " + r.problem.describePoint(r.X) + ", the best point found"
	}
}

func (r *dualReport) describeDual() string {
	how := map[duality.Basis]string{
		duality.ClosedForm:  "in closed form",
		duality.Convexity:   "numerically, and L is convex",
		duality.LocalSearch: "by local searches",
	}[r.Dual.Basis]
	if math.IsInf(r.Dual.D, -1) {
		how = "where L is unbounded"
	}
	if len(r.Dual.Lambda) == 0 {
		return how
	}
	return "at λ = " + report.Vector(r.Dual.Lambda) + ", " + how
}

func (r *dualReport) json(seconds float64) report.Object {
	sign := r.problem.sign()
	o := outcomeJSON(r.Outcome, seconds)
	o.Set("objective", sign*r.Primal)
	r.problem.setPointJSON(&o, r.X)
	o.Set("primal", sign*r.Primal)
	o.Set("dual", sign*r.Dual.D)
	o.Set("gap", r.Gap)
	o.Set("lambda", r.Dual.Lambda)
	o.Set("constraints", r.problem.constraintNames())
	o.Set("dual_feasible", r.Dual.Feasible)
	o.Set("certified", r.Dual.Certified())
	o.Set("basis", r.Dual.Basis)
	o.Set("convex", r.primal.Convex)
	if r.slaterKnown {
		o.Set("slater", r.strictPoint != nil)
		o.Set("slater_point", r.strictPoint)
	}
	setLinearDualJSON(&o, r.problem.linearDual())
	return o
}
