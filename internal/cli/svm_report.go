package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/optmath/optmath/dataset"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/svm"
)

// Longer tables of weights, pairs or classes are cut, unless --verbose is given.
const mostSVMRows = 15

func (f *svmFlags) print(inv *invocation, data svmData, runs []*svmRun, example bool) {
	schema, first := data.file.Schema, runs[0]
	if example {
		inv.printf("the textbook's four points: (1, 1) and (2, 3) against (−1, −1) and (−3, −2)\n")
	} else {
		inv.printf("%s", describeTable(data.file))
	}
	inv.printf("%s", f.describe(first.model, schema))
	if len(runs) > 1 {
		inv.table(svmComparison(runs))
		return
	}
	if len(first.trials) > 0 {
		inv.table(f.trialsTable(first))
	}
	if len(first.model.Machines) == 1 {
		first.history.print("iteration")
		printWeights(inv, first.model, schema)
	} else {
		printPairs(inv, first.model, schema)
	}
	inv.table(first.evidenceTable())
	if first.test != nil {
		printConfusion(inv, "test", first.test, schema)
	} else if first.train != nil {
		printConfusion(inv, "training", first.train, schema)
	}
}

// describe states the problem as it was understood.
func (f *svmFlags) describe(model *svm.Model, schema *dataset.Schema) string {
	decision, notes := "w·x", []string{"C = " + report.Number(model.C)}
	switch model.Kernel {
	case svm.RBF:
		decision, notes = "w·φ(x)", append(notes, fmt.Sprintf("φ(x)·φ(z) = exp(−%s‖x − z‖²)", report.Number(model.Gamma)))
	case svm.Polynomial:
		decision, notes = "w·φ(x)", append(notes, fmt.Sprintf("φ(x)·φ(z) = (%s x·z + %s)^%d", report.Number(model.Gamma), report.Number(model.Coef0), model.Degree))
	case svm.Linear:
	}
	if !f.options.NoIntercept {
		decision = "(" + decision + " + b)"
	} else {
		decision = " " + decision
	}
	if f.classWeights != nil {
		notes = append(notes, "class weights "+report.Line(f.classWeights.String()))
	}
	if f.options.Standardize {
		notes = append(notes, "x standardized")
	}
	classes := fmt.Sprintf("%d classes, one against one", len(model.Classes))
	if len(model.Classes) == 2 {
		classes = fmt.Sprintf("y = +1 for class %s, and −1 for class %s", report.Line(schema.Label(model.Classes[1])), report.Line(schema.Label(model.Classes[0])))
	}
	return fmt.Sprintf("minimize ½‖w‖² + C Σ max(0, 1 − y%s)    %s\n%s\n", decision, strings.Join(notes, ", "), classes)
}

func percent(c *svm.Confusion) report.Numeral {
	if c == nil {
		return ""
	}
	return report.Numeral(fmt.Sprintf("%.2f%%", 100*c.Accuracy()))
}

func shortGap(gap float64) report.Numeral { return report.Numeral(report.Digits(gap, 2)) }

func svmComparison(runs []*svmRun) *report.Table {
	var table report.Table
	titles := []string{"method", "C", "iterations", "ms", "primal", "gap", "accuracy"}
	if runs[0].test != nil {
		titles = append(titles, "on test")
	}
	table.Header(titles...)
	for _, r := range runs {
		table.Row(r.method, r.model.C, r.model.Iterations, milliseconds(r.seconds),
			r.model.Primal, shortGap(r.model.RelativeGap), percent(r.train), percent(r.test))
	}
	return &table
}

func (f *svmFlags) trialsTable(r *svmRun) *report.Table {
	var table report.Table
	table.Header("C", fmt.Sprintf("%d-fold accuracy", f.folds))
	for _, trial := range r.trials {
		mark := ""
		if len(r.trials) > 1 && trial.C == r.model.C {
			mark = "chosen"
		}
		table.Row(trial.C, percent(&trial.Confusion), mark)
	}
	return &table
}

// printWeights shows a linear model's weights, or the largest of many.
func printWeights(inv *invocation, model *svm.Model, schema *dataset.Schema) {
	weights, terms := model.Weights(), schema.Terms()
	if weights == nil {
		return
	}
	shown := slices.Clone(model.Machines[0].Terms)
	cut := len(shown) > mostSVMRows && !inv.verbose
	if cut {
		slices.SortStableFunc(shown, func(i, j int32) int { return cmp.Compare(math.Abs(weights[j]), math.Abs(weights[i])) })
		shown = shown[:mostSVMRows/2]
	}
	var table report.Table
	table.Header("feature", "weight")
	for _, j := range shown {
		table.Row(terms[j], weights[j])
	}
	if inv.table(&table); cut {
		inv.printf("  These are the largest of %d; --verbose shows all.\n", len(weights))
	}
}

func printPairs(inv *invocation, model *svm.Model, schema *dataset.Schema) {
	var table report.Table
	table.Header("−1", "+1", "primal", "gap", "margin", "support vectors")
	for k := range model.Machines {
		if k == mostSVMRows && !inv.verbose {
			table.Row("⋮")
			break
		}
		m := &model.Machines[k]
		table.Row(schema.Label(m.Negative), schema.Label(m.Positive), m.Primal, shortGap(m.RelativeGap), m.Margin(), len(m.Support))
	}
	inv.table(&table)
}

func (r *svmRun) evidenceTable() *report.Table {
	var table report.Table
	model, m, summed, worst := r.model, &r.model.Machines[0], "", "(primal − dual)/primal"
	if len(model.Machines) > 1 {
		summed, worst = "summed over the pairs", "of the worst pair"
	} else {
		table.Row("intercept", m.Intercept)
		table.Row("margin", m.Margin(), "1/‖w‖, on each side")
	}
	table.Row("primal", report.Numeral(report.Digits(model.Primal, objectiveDigits)), summed)
	table.Row("dual", report.Numeral(report.Digits(model.Dual, objectiveDigits)), summed)
	table.Row("relative gap", shortGap(model.RelativeGap), worst)
	if support := len(model.Support()); support > 0 && len(model.Machines) == 1 {
		table.Row("support vectors", support, fmt.Sprintf("%d on the margin (0 < α < C), %d inside it (α = C)", m.OnMargin, m.InsideMargin))
	} else if support > 0 {
		table.Row("support vectors", support, "in any pair")
	}
	if r.train != nil {
		table.Row("accuracy", percent(r.train), fmt.Sprintf("%d of %d training rows", r.train.Correct, r.train.Rows))
	}
	if r.test != nil {
		table.Row("test accuracy", percent(r.test), fmt.Sprintf("%d of %d test rows", r.test.Correct, r.test.Rows))
	}
	return &table
}

// printConfusion shows the confusion matrix of a set of rows, such as "test".
func printConfusion(inv *invocation, set string, c *svm.Confusion, schema *dataset.Schema) {
	labels := c.Labels()
	if len(labels) > mostSVMRows && !inv.verbose {
		inv.printf("\n  --verbose shows the confusion matrix of the %d classes.\n", len(labels))
		return
	}
	var table report.Table
	titles := []string{set + ` \ predicted`}
	for _, label := range labels {
		titles = append(titles, schema.Label(label))
	}
	table.Header(titles...)
	for i, counts := range c.Matrix() {
		cells := []any{titles[1+i]}
		for _, count := range counts {
			cells = append(cells, count)
		}
		table.Row(cells...)
	}
	inv.table(&table)
}
