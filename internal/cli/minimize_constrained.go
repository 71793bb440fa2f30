package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/internal/catalog"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/internal/run"
)

// minimizeConstrained is minimize for a problem with --st. Of the settings, it
// takes the tolerance and the iteration limit.
func minimizeConstrained(inv *invocation, p *problem, method string, given optmath.Settings, asked catalog.Options) error {
	objective := objectiveColumn
	objective.value = func(it optmath.Iteration) float64 { return p.inUserSense(it.F) }
	columns := []column{objective, infeasibilityColumn, gradNormColumn.titled("‖∇L‖"), stepColumn.titled("")}
	if title, weighted := weightTitles[constrained.Method(method)]; weighted {
		columns = append(columns, rateColumn.titled(title))
	}
	const mostForSQP = 50
	if method == string(constrained.NonlinearInteriorPoint) || method == "" && len(p.Variables) > mostForSQP {
		columns = append(columns, muColumn, rateColumn.titled("α"))
	}
	h := inv.watch(method, p.Variables, columns...)
	options := &constrained.Options{Settings: inv.settings(h), Method: constrained.Method(method)}
	options.Tolerance, options.MaxIterations = cmp.Or(given.Tolerance, constrained.DefaultTolerance), given.MaxIterations
	options.MaxEvaluations = given.MaxEvaluations

	if err := cmp.Or(checkConstrainedMethod(method), setStepping(options, asked)); err != nil {
		return err
	}
	tableaus, onTableau := inv.watchTableaus(method, len(p.Variables), p.maximize)
	options.OnTableau = onTableau

	var s *constrained.Solution
	var err error
	seconds := timed(func() { s, err = constrained.SolveFormula(inv.ctx, p.Problem, p.start, options) })
	if s == nil {
		return p.blameStart(err)
	}

	if s.Status == optmath.IterationLimit && s.Iterations == asked.Steps {
		s.Status, s.Message = optmath.Stopped, run.TookSteps(asked.Steps)
	}
	h.path.Name = string(s.Method)
	h.hideUnusedBarrier()
	inv.printf("%s\nby %s\n", p.describe(), s.Method)
	inv.printRewriting(s.Kinks)
	tableaus.print(inv, h)
	if inv.readable() {
		inv.printf("\n%s%s\n", p.describePoint(s.X), wordIf(p.NoObjective, "", ", f = "+report.Number(p.inUserSense(s.F))))
		inv.printMatrices(p, s.X)
		if s.Ray != nil {
			inv.printf("The ray from there has the direction %s.\n", p.describeEntries(s.Ray))
		}
	}
	ambiguous := inv.typedAmbiguity(p, s)
	if len(p.Constraints) > 0 {
		inv.table(constraintTable(p, s, ambiguous, inv.verbose))
	}
	ambiguous.printNote(inv)
	// Where there is no optimum, the conditions for one say nothing.
	if !slices.Contains([]optmath.Status{optmath.Infeasible, optmath.Unbounded, optmath.Diverged}, s.Status) {
		inv.printf("\n%s%s", conditionLines(p, s.KKT, options.Tolerance), describeLICQ(s))
	}

	vertex := p.vertexReport(s)
	vertex.print(inv)

	outcome := s.Outcome
	if err == nil {
		outcome.Message = fmt.Sprintf("converged in %s: %s%s", report.Count(s.Iterations, "iteration"), s.Message, describeOptimum(p, s)+describeKeptKinks(p, s.Kinks))
	}
	o := solutionJSON(p, s, outcome, seconds, options.Tolerance)
	o.Set("method", s.Method)
	inv.addGap(&o, p, s)
	vertex.setJSON(&o)
	ambiguous.setJSON(&o, len(p.Constraints))
	if s.Ray != nil {
		o.Set("ray", s.Ray)
	}
	if err := inv.plotBalance(p, s, h); err != nil {
		return err
	}
	return inv.finish(outcome, o)
}

// setStepping passes on --steps, --lr and --line-search.
func setStepping(options *constrained.Options, asked catalog.Options) error {
	if asked.Steps > 0 {
		options.MaxIterations = min(cmp.Or(options.MaxIterations, asked.Steps), asked.Steps)
	}
	if options.LineSearch = asked.LineSearch; asked.LineSearch.Rule != "" {
		options.LineSearch.First = asked.Rate
	} else {
		options.Rate = asked.Rate
	}
	if (asked.Rate != 0 || asked.LineSearch.Rule != "") && options.Method != constrained.ProjectedGradient {
		return fmt.Errorf("with constraints, --lr and --line-search are for --method %s", constrained.ProjectedGradient)
	}
	return nil
}

func isConstrainedMethod(m constrained.Method) bool {
	return m == constrained.Method(constrained.Simplex) || m == constrained.Method(constrained.ActiveSet) || slices.Contains(constrained.Methods(), m)
}

func constrainedMethodNames() string {
	methods := append(constrained.Methods(), constrained.Method(constrained.Simplex))
	return list(len(methods), func(i int) string { return string(methods[i]) })
}

var muColumn = column{key: "mu", title: "μ", value: func(it optmath.Iteration) float64 { return it.Mu }}

// hideUnusedBarrier drops μ and α from the table if the problem went to a solver that has neither.
func (h *history) hideUnusedBarrier() {
	k := slices.IndexFunc(h.columns, func(c column) bool { return c.key == muColumn.key })
	if k >= 0 && len(h.head) > 0 && h.head[0].values[len(h.shownVariables())+k] == 0 {
		h.columns[k].title, h.columns[k+1].title = "", ""
	}
}

// weightTitles names the weight that a textbook method reports as its rate.
var weightTitles = map[constrained.Method]string{
	constrained.Penalty: "ρ", constrained.AugmentedLagrangian: "ρ", constrained.Barrier: "μ", constrained.ProjectedGradient: "rate",
}
