package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/firstorder"
	"github.com/optmath/optmath/internal/catalog"
	"github.com/optmath/optmath/internal/linesearch"
	"github.com/optmath/optmath/internal/names"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/neldermead"
	"github.com/optmath/optmath/newton"
	"github.com/optmath/optmath/newton/quasi"
	"github.com/optmath/optmath/univariate"
)

// stepFlags set how a method steps, as an exercise would: --steps, --line-search and --lr.
type stepFlags struct {
	flags  *pflag.FlagSet
	steps  int
	search string
	rate   float64
}

const searchUsage = "choose each step by this `search`: exact, backtracking:c=1e-4,rho=0.5 or wolfe:c1=1e-4,c2=0.9"

func (f *stepFlags) register(cmd *cobra.Command, steps int, stepsUsage, rateUsage string) {
	f.flags = cmd.Flags()
	f.flags.IntVar(&f.steps, "steps", steps, stepsUsage)
	f.flags.StringVar(&f.search, "line-search", "", searchUsage)
	f.flags.Float64Var(&f.rate, "lr", 0, rateUsage)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("line-search", cobra.FixedCompletions(linesearch.Rules(), cobra.ShellCompDirectiveNoFileComp)))
}

func (f *stepFlags) options() (o catalog.Options, err error) {
	if f.steps < 1 && f.flags.Changed("steps") {
		return o, fmt.Errorf("--steps must be at least 1, got %d", f.steps)
	}
	if !(f.rate > 0) && f.flags.Changed("lr") {
		return o, fmt.Errorf("--lr must be positive, got %g", f.rate)
	}
	o = catalog.Options{Rate: f.rate, Steps: f.steps}
	o.LineSearch, err = catalog.NewLineSearch(catalog.ParseSpec(f.search))
	return o, err
}

var errIdleRate = errors.New("--lr is the rate of a first-order rule, or the first step of a line search: add --line-search")

// suits refuses a method that its formula or its options make meaningless.
func (p *problem) suits(method optmath.Method) error {
	if _, linear := method.(*firstorder.LinearCG); linear {
		if _, _, _, quadratic := p.Objective.Quadratic(); !quadratic {
			return errors.New("linear-cg takes only a quadratic formula; cg takes any")
		}
	}
	return nil
}

// checkConstrainedMethod refuses a name that is not among the methods for constraints.
func checkConstrainedMethod(method string) error {
	known := []string{string(constrained.ActiveSet), string(constrained.Simplex)}
	for _, name := range constrained.Methods() {
		known = append(known, string(name))
	}
	slices.Sort(known)
	switch name := catalog.ParseSpec(method).Name; {
	case method == "" || slices.Contains(known, method):
		return nil
	case name == "golden":
		return errors.New("golden takes no constraints: leave out --st, and give its interval as --method golden:from=0,to=1")
	case slices.Contains(catalog.MinimizerNames(), name) || slices.Contains(catalog.RuleNames(), name):
		return fmt.Errorf("%s takes no constraints; with --st, the methods are %s", name, strings.Join(known, ", "))
	}
	return names.Unknown("method", method, known)
}

// lesson is a method whose table is to show what a textbook's does.
type lesson struct{ optmath.Method }

type numberedMatrix struct {
	index int
	rows  [][]float64
}

// ofStep marks a column that describes the step to a row's point.
func ofStep(key, title string, value func(optmath.Iteration) float64) column {
	return column{key: key, title: title, value: value, text: func(it optmath.Iteration) string {
		if it.Direction == nil {
			return ""
		}
		return report.Number(value(it))
	}}
}

// columnsOf returns the columns of a method's table in a textbook.
func columnsOf(method optmath.Method, variables int) []column {
	columns := []column{objectiveColumn, gradNormColumn, stepColumn}
	direction := column{title: wordIf(variables <= mostShownVariables, "direction", ""), text: func(it optmath.Iteration) string {
		if it.Direction == nil || variables > mostShownVariables {
			return ""
		}
		return report.Vector(it.Direction)
	}}
	alpha := ofStep("rate", "α", rateColumn.value)
	switch method.(type) {
	case *univariate.Golden:
		end := func(key, title string, i int) column {
			return column{key: key, title: title, value: func(it optmath.Iteration) float64 { return it.Bracket[i] }}
		}
		return []column{objectiveColumn, end("from", "a", 0), end("to", "b", 1), {key: "width", title: "b − a", value: stepColumn.value}}
	case *neldermead.Method:
		return []column{objectiveColumn, stepColumn.titled("width"), {title: "move", text: func(it optmath.Iteration) string { return it.StepKind }}}
	case *newton.Dogleg, *newton.TrustRegion:
		_, named := method.(*newton.Dogleg)
		return append(columns, ofStep("radius", "radius", func(it optmath.Iteration) float64 { return it.Radius }),
			ofStep("ratio", "ρ", func(it optmath.Iteration) float64 { return it.Ratio }),
			column{title: wordIf(named, "step", ""), text: func(it optmath.Iteration) string { return it.StepKind }})
	case *firstorder.CG, *firstorder.LinearCG:
		return []column{objectiveColumn, gradNormColumn, stepColumn.titled(""), ofStep("beta", "β", func(it optmath.Iteration) float64 { return it.Beta }), direction, alpha}
	case *newton.Guarded, *newton.CG, *quasi.BFGS, *quasi.DFP, *quasi.SR1, *quasi.LBFGS, *firstorder.Steepest, *firstorder.Subgradient, *univariate.Secant:
		return []column{objectiveColumn, gradNormColumn, stepColumn.titled(""), direction, alpha}
	}
	return columns
}

// keepMatrix copies the matrix with which an iteration's step was taken.
func (a *attempt) keepMatrix(it optmath.Iteration) {
	const mostMatrices = 4
	if it.InverseHessian != nil && len(it.X) <= mostShownVariables && a.history.inv.readable() && (len(a.matrices) < mostMatrices || a.history.inv.verbose) {
		a.matrices = append(a.matrices, numberedMatrix{it.Index - 1, a.problem.matrixInUserSense(it.InverseHessian)})
	}
}

func (p *problem) matrixInUserSense(rows [][]float64) (signed [][]float64) {
	for _, row := range rows {
		signed = append(signed, p.allInUserSense(row))
	}
	return signed
}

// printInverseHessians shows the first estimates and the last, each under the number of its point.
func (a *attempt) printInverseHessians(inv *invocation) {
	if a.InverseHessian == nil || len(a.X) > mostShownVariables {
		return
	}
	var table report.Table
	for _, m := range append(slices.Clip(a.matrices), numberedMatrix{a.Iterations, a.problem.matrixInUserSense(a.InverseHessian)}) {
		for i, row := range m.rows {
			cells := []any{wordIf(i == 0, fmt.Sprint("H", m.index), "")}
			for _, entry := range row {
				cells = append(cells, entry)
			}
			table.Row(cells...)
		}
	}
	inv.printf("\nThe estimates of the inverse Hessian:\n%s", &table)
	if a.Iterations > 0 && (len(a.matrices) == 0 || a.matrices[0].index > 0) {
		inv.printf("The first step scaled I by sᵀy/yᵀy. To start from H0 = I, as textbooks do, add :h0=identity to the method.\n")
	}
}
