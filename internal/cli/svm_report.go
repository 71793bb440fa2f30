package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/optmath/optmath/dataset"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/model"
	"github.com/optmath/optmath/svm"
)

// Longer tables of weights, pairs or classes are cut, unless --verbose is given.
const mostSVMRows = 15

func (f *svmFlags) print(inv *invocation, data *trainingData, chosen *choice, runs []*svmRun) {
	schema, first := data.schema, runs[0]
	inv.printf("%s%s", data.describe(), f.describe(first.model, schema))
	chosen.print(inv)
	if len(runs) > 1 {
		inv.table(svmComparison(runs))
		return
	}
	if conflict := conflictingRows(first.model); conflict != nil {
		var numbers []string
		for _, row := range conflict {
			numbers = append(numbers, strconv.Itoa(row))
		}
		inv.printf("\n  no boundary separates these training rows: %s\n", inv.listTerms(numbers))
		return
	}
	if len(first.model.Machines) == 1 {
		first.history.print("iteration")
		printWeights(inv, first.model, schema)
		first.printSamples(inv, data)
	} else {
		printPairs(inv, first.model, schema)
	}
	inv.table(first.evidenceTable(f.metric, len(data.classWeights) > 0))
	if first.test != nil {
		printConfusion(inv, "test", &first.test.Confusion, schema)
		data.printDropped(inv)
	} else if first.train != nil {
		printConfusion(inv, "training", &first.train.Confusion, schema)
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
	if !f.noIntercept {
		decision = "(" + decision + " + b)"
	} else {
		decision = " " + decision
	}
	if f.classWeights != nil {
		notes = append(notes, "class weights "+report.Line(f.classWeights.String()))
	}
	if f.standardize {
		notes = append(notes, "x standardized")
	}
	classes := fmt.Sprintf("%d classes, one against one", len(model.Classes))
	if len(model.Classes) == 2 {
		classes = fmt.Sprintf("y = +1 for class %s, and −1 for class %s", report.Line(schema.Label(model.Classes[1])), report.Line(schema.Label(model.Classes[0])))
	}
	problem := "minimize ½‖w‖² + C Σ max(0, 1 − y%s)"
	if math.IsInf(model.C, 1) {
		problem = "minimize ½‖w‖² subject to y%s ≥ 1"
	}
	return fmt.Sprintf(problem+"    %s\n%s\n", decision, strings.Join(notes, ", "), classes)
}

func percent(s *model.Score) report.Numeral {
	if s == nil {
		return ""
	}
	return metricFigure(model.Accuracy, s.Confusion.Accuracy(), 0)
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

// printSamples shows each row's part in a model of two classes, if the rows are few or --verbose asks.
func (r *svmRun) printSamples(inv *invocation, data *trainingData) {
	const mostShown = 30
	if len(r.model.Machines[0].Support) == 0 || r.samples == nil || len(r.samples) > mostShown && !inv.verbose {
		return
	}
	// The gap proves the margins to about this, so smaller figures are noise.
	round := func(v float64) float64 { return math.Round(v*1e6) / 1e6 }
	var table report.Table
	table.Header("row", "class", "α", "y·f(x)", "slack")
	for i, s := range r.samples {
		role := ""
		switch margin := round(s.Margin); {
		case margin <= 0:
			role = "misclassified"
		case s.Alpha >= r.model.C*cmp.Or(data.classWeights[data.table.Y[i]], 1) && margin < 1:
			role = "inside the margin"
		case s.Alpha > 0:
			role = "on the margin"
		}
		table.Row(i+1, data.schema.Label(data.table.Y[i]), s.Alpha, round(s.Margin), round(s.Slack), role)
	}
	inv.table(&table)
}

// conflictingRows returns the numbers, from 1, of training rows that a hard margin cannot separate, or nil.
func conflictingRows(m *svm.Model) (numbers []int) {
	for k := 0; k < len(m.Machines) && numbers == nil; k++ {
		for _, i := range m.Machines[k].Conflict {
			numbers = append(numbers, i+1)
		}
	}
	return numbers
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

func (r *svmRun) evidenceTable(asked model.Metric, weighted bool) *report.Table {
	var table report.Table
	trained, m, summed, worst := r.model, &r.model.Machines[0], "", "(primal − dual)/primal"
	if len(trained.Machines) > 1 {
		summed, worst = "summed over the pairs", "of the worst pair"
	} else {
		intercept := m.Intercept
		if math.Abs(intercept) <= rounding { // beside 1, the decision value on the margin
			intercept = 0
		}
		table.Row("intercept", intercept)
		table.Row("margin", m.Margin(), "1/‖w‖, on each side")
	}
	table.Row("primal", report.Numeral(report.Digits(trained.Primal, objectiveDigits)), summed)
	table.Row("dual", report.Numeral(report.Digits(trained.Dual, objectiveDigits)), summed)
	table.Row("relative gap", shortGap(trained.RelativeGap), worst)
	if support := len(trained.Support()); support > 0 && len(trained.Machines) == 1 {
		table.Row("support vectors", support, fmt.Sprintf("%d on the margin (0 < α < C), %d inside it (α = C)", m.OnMargin, m.InsideMargin))
	} else if support > 0 {
		table.Row("support vectors", support, "in any pair")
	}
	if r.train != nil {
		table.Row("accuracy", percent(r.train), fmt.Sprintf("%d of %d training rows%s", r.train.Confusion.Correct, r.train.Rows(), unweighted(weighted)))
	}
	if r.test != nil {
		table.Row("test accuracy", percent(r.test), fmt.Sprintf("%d of %d test rows", r.test.Confusion.Correct, r.test.Rows()))
	}
	if asked != model.Accuracy && r.test != nil {
		table.Row("test "+metricTitles[asked], metricFigure(asked, r.test.Value(asked), 6))
	} else if asked != model.Accuracy && r.train != nil {
		table.Row(metricTitles[asked], metricFigure(asked, r.train.Value(asked), 6), "on the training rows"+unweighted(weighted))
	}
	return &table
}
