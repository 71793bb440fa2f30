package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/internal/report"
)

// roundedTolerance passes a KKT point that was typed to about four digits.
const roundedTolerance = 1e-3

type kktCommand struct {
	problem   problemFlags
	lambda    vector
	tolerance float64
}

func newKKT() *cobra.Command {
	k := &kktCommand{problem: problemFlags{fallback: exampleBound, point: "x", constrained: true, maximizes: true}}
	cmd := &cobra.Command{
		Use:   "kkt [FORMULA]",
		Short: "Check the four KKT conditions at a point",
		Long: `kkt checks stationarity, primal feasibility, dual feasibility and complementarity at a point,
for L = f + Σλᵢgᵢ with g ≤ 0 or g = 0. Without --lambda it uses the multipliers that fit best.
Where the conditions hold, the curvature tells a minimum from a saddle point or a maximum.`,
		Example: `  optmath kkt --x 1 --lambda 2
  optmath kkt "(x-2)^2 + (y-1)^2" --st "x + y <= 1" --st "x >= 0" --x 1,0
  optmath kkt "x*y" --maximize --st "x + y = 10" --x 5,5`,
	}
	k.problem.register(cmd)
	cmd.Flags().Var(&k.lambda, "lambda", "one multiplier for each constraint, in the order typed (default: the best fit)")
	cmd.Flags().Float64Var(&k.tolerance, "tol", constrained.DefaultTolerance, "the largest residual that passes, relative to the size of its terms")
	return solver(cmd, k.run)
}

func (k *kktCommand) run(inv *invocation, args []string) error {
	p, err := k.problem.load(inv, args)
	if err != nil {
		return err
	}
	if err := checkMultipliers(p, k.lambda); err != nil {
		return err
	}
	if !(k.tolerance > 0 && k.tolerance < 1) {
		return fmt.Errorf("--tol is %g, but must lie between 0 and 1", k.tolerance)
	}
	settings := inv.settings(nil)
	settings.Tolerance = k.tolerance

	var s *constrained.Solution
	seconds := timed(func() {
		s, err = constrained.CheckFormulaKKT(inv.ctx, p.Problem, p.start, k.lambda, &settings)
	})
	if s == nil {
		return p.blameStart(err)
	}
	h := inv.watch("kkt", p.Variables, objectiveColumn, infeasibilityColumn)
	h.observe(optmath.Iteration{X: s.X, F: p.sign() * s.F, Infeasibility: s.KKT.PrimalFeasibility.Absolute})

	inv.printf("%s        %s\n", strings.TrimSuffix(p.describe(), p.describeExample()), p.describeLagrangian())
	inv.printf("at %s%s\n", p.describePoint(s.X), k.describeMultipliers(p, s.Lambda))
	// For one constraint with its λ given, a table would repeat the line above.
	if len(s.Lambda) > 1 || len(s.Lambda) == 1 && (k.lambda == nil || err != nil || inv.verbose) {
		ambiguous := inv.typedAmbiguity(p, s)
		inv.table(constraintTable(p, s, ambiguous, inv.verbose))
		ambiguous.printNote(inv)
	}
	inv.printf("\n%s%s", conditionLines(p, s.KKT, k.tolerance), describeLICQ(s))

	outcome := s.Outcome
	if err == nil {
		outcome.Message = "the KKT conditions hold" + wordIf(s.Kinks == nil, "", " with a subgradient at the kink") + describeOptimum(p, s)
	} else if _, worst := s.KKT.Worst(); !worst.Within(k.tolerance) && worst.Within(roundedTolerance) {
		outcome.Message += fmt.Sprintf("; if the numbers were rounded, try --tol %g", roundedTolerance)
	}
	if err := inv.plotBalance(p, s); err != nil {
		return err
	}
	return inv.finish(outcome, solutionJSON(p, s, outcome, seconds, k.tolerance))
}

func checkMultipliers(p *problem, lambda vector) error {
	if m := len(p.Constraints); lambda != nil && len(lambda) != m {
		return fmt.Errorf("--lambda has %s, but expected %d: one for each constraint, and two for a chain such as 0 <= x <= 1",
			report.Count(len(lambda), "number"), m)
	}
	return nil
}

func (k *kktCommand) describeMultipliers(p *problem, lambda []float64) string {
	if len(lambda) == 0 {
		return ""
	}
	text := ", " + list(len(lambda), func(i int) string { return p.multiplierName(i) + " = " + report.Number(lambda[i]) })
	if k.lambda == nil {
		text += " (estimated)"
	}
	return text
}
