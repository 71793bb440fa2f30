package cli

import (
	"errors"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/model"
)

// solveCommand is minimize for a text that states its own sense.
type solveCommand struct {
	minimizeCommand
	standardErrors bool
	sweep          string
}

func newSolve() *cobra.Command {
	s := &solveCommand{}
	s.problem = problemFlags{point: "x0", constrained: true, maximizes: true, statesSense: true}
	cmd := &cobra.Command{
		Use:   "solve PROBLEM",
		Short: "Solve a problem that is typed as a book prints it",
		Long: `solve takes an objective after min or max, and constraints after s.t., from its argument or from @FILE.
The text may have vectors, matrices, sums, columns of data, and kinks such as abs, max and norms.
With no objective, it finds a point that meets the constraints. The methods are those of minimize.`,
		Example: `  optmath solve "max 3x + 5y s.t. x <= 4; 2y <= 12; 3x + 2y <= 18; x, y >= 0"
  optmath solve "let A = [1 2 3; 1 0 -1]; min norm(x, 1) s.t. A x = [6, 0]"
  optmath solve "x^2 + y^2 = 4; exp(x) + y = 1" --x0 x=1,y=-1
  optmath solve "max x*y s.t. 2x + 4y <= m; x, y >= 0" --sweep m=40,80,120`,
	}
	s.register(cmd)
	cmd.Flags().BoolVar(&s.standardErrors, "standard-errors", false, "read the objective as a log-likelihood, negated if it is minimized, and give standard errors")
	cmd.Flags().StringVar(&s.sweep, "sweep", "", "solve for each of a constant's `values`, as in m=50,100,150")
	return solver(cmd, s.run)
}

func (s *solveCommand) run(inv *invocation, args []string) error {
	if len(args) == 0 && s.problem.example == "" {
		return errors.New(`solve needs a problem, such as "min x^2 + y^2 s.t. x + y = 1", or @FILE`)
	}
	if len(s.methods) > 1 && (s.sweep != "" || s.standardErrors) {
		return errors.New("--sweep and --standard-errors take one --method at a time")
	}
	if s.sweep != "" {
		return s.runSweep(inv, args)
	}
	p, err := s.problem.load(inv, args)
	if err != nil {
		return err
	}
	return s.solveOne(inv, p)
}

func (s *solveCommand) solveOne(inv *invocation, p *problem) error {
	if p.NoObjective && s.standardErrors {
		return errors.New("--standard-errors needs a likelihood to maximize, but the problem has no objective")
	} else if p.NoObjective {
		return s.meetConstraints(inv, p)
	}
	if s.standardErrors {
		outer := inv.intercept
		inv.intercept = func(outcome optmath.Outcome, o report.Object) error {
			if inv.intercept = outer; outcome.Status == optmath.Converged {
				if err := inv.addStandardErrors(p, &o); err != nil {
					return err
				}
			}
			return inv.finish(outcome, o)
		}
	}
	return s.minimize(inv, p)
}

// meetConstraints solves a problem with no objective.
func (m *minimizeCommand) meetConstraints(inv *invocation, p *problem) error {
	if s := p.asSystem(); s != nil && (len(m.methods) == 0 || slices.Equal(m.methods, []string{"newton"})) {
		return m.fromBestStart(inv, p, s.solve, func() error { return m.findRoot(inv, s) })
	}
	return m.minimize(inv, p)
}

func (inv *invocation) addStandardErrors(p *problem, o *report.Object) error {
	settings := inv.settings(nil)
	binding := make([]float64, len(p.Constraints))
	for i := range binding {
		if p.solution.Active[i] {
			binding[i] = p.solution.Lambda[i]
		}
	}
	covariance, err := constrained.Covariance(p.Problem, p.answer, binding, &settings)
	if err != nil {
		return err
	}
	errs := make([]float64, len(p.answer))
	for j := range errs {
		if errs[j] = math.NaN(); covariance != nil {
			errs[j] = math.Sqrt(max(0, covariance.At(j, j)))
		}
	}
	o.Set("standard_errors", byName(p.Shapes, errs))
	if covariance == nil {
		inv.printf("\nThere are no standard errors: the likelihood is flat, or has a kink, along some direction.\n")
		return nil
	}
	table, err := model.Parameters{Names: p.Variables, Values: p.answer, StandardErrors: errs, DegreesOfFreedom: model.Normal}.Table(0.95)
	if err == nil {
		inv.printEstimates(table)
	}
	if len(p.Constraints) > 0 {
		inv.printf("  The errors take the constraints that bind to hold exactly.\n")
	}
	return err
}
