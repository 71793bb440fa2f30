package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/constrained/qps"
	"github.com/optmath/optmath/internal/report"
)

const textbookQP = `NAME textbook example: min x², x ≥ 1
ROWS
 N f
 G x≥1
COLUMNS
 x x≥1 1
RHS
 x≥1 1
BOUNDS
 FR x
QUADOBJ
 x x 2
ENDATA`

type qpCommand struct {
	method   string
	maximize bool
	limits   optmath.Settings
}

func newQP() *cobra.Command {
	var q qpCommand
	cmd := &cobra.Command{
		Use:   "qp [FILE]",
		Short: "Solve a convex quadratic or linear program from a QPS or MPS file",
		Long: "Solve a convex quadratic or linear program, and show its active constraints and shadow prices.\n" +
			"FILE is in QPS or MPS format, fixed or free, plain, gzip or bzip2; - is standard input.",
		Example: "  optmath qp\n  optmath qp portfolio.qps\n  optmath qp model.mps.gz --method interior-point --tol 1e-9",
	}
	cmd.Flags().BoolVar(&q.maximize, "maximize", false, "maximize the objective, whatever the file says")
	cmd.Flags().StringVar(&q.method, "method", "", "active-set, interior-point or simplex (default: by the problem)")
	cmd.Flags().Float64Var(&q.limits.Tolerance, "tol", constrained.DefaultTolerance, "the largest relative KKT residual and duality gap")
	cmd.Flags().IntVar(&q.limits.MaxIterations, "max-iter", 0, "give up after this many iterations (default: the method's own)")
	return solver(cmd, q.run)
}

func (q *qpCommand) run(inv *invocation, args []string) error {
	model, err := q.read(inv, args)
	if err != nil {
		return err
	}
	r := qpReport{Model: model}
	objective := objectiveColumn
	objective.value = func(it optmath.Iteration) float64 { return r.inUserSense(it.F) }
	h := inv.watch(q.method, model.QP.VarNames, objective, infeasibilityColumn, gradNormColumn.titled("‖∇L‖"), gapColumn)
	options := &constrained.QPOptions{Settings: inv.settings(h), Method: constrained.QPMethod(q.method)}
	options.Tolerance, options.MaxIterations = cmp.Or(q.limits.Tolerance, constrained.DefaultTolerance), q.limits.MaxIterations

	tableaus, onTableau := inv.watchTableaus(q.method, len(model.QP.Q), model.Maximize)
	options.OnTableau = onTableau

	seconds := timed(func() { r.QPSolution, err = constrained.SolveQP(inv.ctx, model.QP, options) })
	if r.QPSolution == nil {
		return err
	}
	h.path.Name = string(r.Method)
	r.active = model.QP.Active(r.QPSolution)
	r.ambiguous = inv.qpAmbiguity(&r)

	inv.printf("%s", r.describe())
	tableaus.print(inv, h)
	if inv.readable() {
		r.print(inv)
		r.vertexReport().print(inv)
	}
	if err := inv.plotQP(&r, h); err != nil {
		return err
	}
	outcome := r.Outcome
	if outcome.Err() == nil {
		outcome.Message = fmt.Sprintf("converged in %s to %s: %s",
			report.Count(r.Iterations, "iteration"), report.Digits(r.inUserSense(r.F), objectiveDigits), r.Message)
	}
	return inv.finish(outcome, r.object(outcome, seconds, options.Tolerance))
}

func (q *qpCommand) read(inv *invocation, args []string) (*qps.Model, error) {
	decode := func(r io.Reader) (*qps.Model, error) {
		return qps.Read(inv.ctx, r, &qps.Options{MaxMemory: int64(inv.maxMemory), Maximize: q.maximize})
	}
	if len(args) == 0 {
		return decode(strings.NewReader(textbookQP))
	}
	return readFile(inv.ctx, args[0], decode)
}
