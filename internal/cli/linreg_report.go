package cli

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/linreg"
)

const mostShownTerms = 40

func describeRegression(o linreg.Options) string {
	text := "minimize ‖y − Xw − b‖²"
	if o.NoIntercept {
		text = "minimize ‖y − Xw‖²"
	}
	if o.Ridge > 0 {
		text += " + " + report.Number(o.Ridge) + "‖w‖²"
	}
	if o.Degree > 1 {
		text += fmt.Sprintf(", with powers up to %d", o.Degree)
	}
	return text
}

// report prints and saves a single fit.
func (f *linregFlags) report(inv *invocation, data *regressionData, r *regression) error {
	estimates, err := r.Estimates(f.confidence)
	if err != nil {
		return err
	}
	if o := r.options; !o.Method.Direct() {
		r.history.print("iteration")
	} else if o.Rate != 0 || o.Epochs != 0 || o.BatchSize != 0 || o.NoScaling {
		inv.printf("  --lr, --epochs, --batch-size and --no-scaling have no effect on a direct method\n")
	}
	if r.Rows > 0 && inv.readable() {
		f.printCoefficients(inv, data.termNames(r.Model), r.Model, estimates)
		f.printFitStatistics(inv, data, r)
	}
	if r.Err() == nil {
		if err := f.table.save(inv, linregKind, data.schema, r.Model); err != nil {
			return err
		}
	} else if f.table.savePath != "" {
		r.Message += "; the model is not saved"
	}
	return inv.finish(r.Outcome, f.regressionJSON(data, r, estimates))
}

// termNames matches the model's Coefficients.
func (d *regressionData) termNames(m *linreg.Model) []string {
	names := m.Names(d.schema.Terms())
	if m.NoIntercept {
		return names
	}
	return slices.Insert(names, 0, "intercept")
}

func (d *regressionData) dependentNames(m *linreg.Model) []string {
	names, dependent := m.Names(d.schema.Terms()), []string{}
	for _, j := range m.Dependent {
		dependent = append(dependent, names[j])
	}
	return dependent
}

func (f *linregFlags) printCoefficients(inv *invocation, names []string, m *linreg.Model, estimates []linreg.Estimate) {
	titles := []string{"term", "coefficient"}
	if slices.ContainsFunc(m.StandardErrors, func(e float64) bool { return !math.IsNaN(e) }) {
		titles = append(titles, "std. error", "t", "p", report.Number(100*f.confidence)+"% from", "to")
	}
	var table report.Table
	table.Header(titles...)
	shown := inv.shownTerms(len(names))
	for j, e := range estimates[:shown] {
		cells := []any{names[j], e.Value, figure(e.StandardError, 4), figure(e.T, 3), figure(e.P, 2), figure(e.Low, 4), figure(e.High, 4)}
		if inv.verbose {
			cells[1] = figure(e.Value, 16)
		}
		table.Row(cells[:len(titles)]...)
	}
	inv.table(&table)
	inv.printHiddenTerms(len(names) - shown)
}

func (inv *invocation) shownTerms(count int) int {
	if inv.verbose {
		return count
	}
	return min(count, mostShownTerms)
}

func (inv *invocation) printHiddenTerms(count int) {
	if count > 0 {
		inv.printf("  and %s; --verbose shows all\n", report.Count(count, "more term"))
	}
}

// figure rounds v to some digits, and shows a dash where it is not defined.
func figure(v float64, digits int) report.Numeral {
	if math.IsNaN(v) {
		return "–"
	}
	return report.Numeral(report.Digits(v, digits))
}

func (f *linregFlags) printFitStatistics(inv *invocation, data *regressionData, r *regression) {
	inv.printf("\n  R² %s, adjusted %s; residual deviation %s on %s of freedom\n",
		figure(r.RSquared, 6), figure(r.AdjustedRSquared, 6), figure(r.ResidualSD, 6), report.Count(r.DegreesOfFreedom, "degree"))
	if r.Rank != linreg.UnknownRank {
		inv.printf("  rank %d of %d, condition number about %s\n", r.Rank, r.Rank+len(r.Dependent), figure(r.Condition, 2))
	}
	if dependent := data.dependentNames(r.Model); len(dependent) > 0 {
		const mostNamed = 10
		if hidden := len(dependent) - mostNamed; hidden > 0 && !inv.verbose {
			dependent = append(dependent[:mostNamed], fmt.Sprintf("and %d more", hidden))
		}
		inv.printf("  dependent on the other terms: %s\n", report.Line(strings.Join(dependent, ", ")))
	}
	if r.SingularValues != nil {
		inv.printf("  singular values of the scaled columns: %s\n", report.Vector(r.SingularValues))
	}
	if r.Note != "" {
		inv.printf("  %s\n", r.Note)
	}
	if data.test != nil {
		inv.printf("  test: %s\n", describeScore(&r.test))
	}
	if f.table.testPath != "" && data.test != nil && data.test.Dropped > 0 {
		inv.printf("  dropped %s with a missing value\n", report.Count(data.test.Dropped, "test row"))
	}
}

func describeScore(s *linreg.Score) string {
	return fmt.Sprintf("R² %s, RMSE %s, MAE %s on %s",
		figure(s.RSquared(), 6), figure(s.RMSE(), 6), figure(s.MAE(), 6), report.Count(s.Rows, "row"))
}

func scoreJSON(s *linreg.Score) report.Object {
	var o report.Object
	o.Set("rows", s.Rows)
	o.Set("r_squared", s.RSquared())
	o.Set("rmse", s.RMSE())
	o.Set("mae", s.MAE())
	return o
}

func (f *linregFlags) regressionJSON(data *regressionData, r *regression, estimates []linreg.Estimate) report.Object {
	o := outcomeJSON(r.Outcome, r.seconds)
	o.Set("objective", r.Objective)
	o.Set("method", r.name)
	if data.train != nil {
		setTableJSON(&o, data.train)
	}
	o.Set("rows", r.Rows)
	o.Set("terms", data.termNames(r.Model))
	o.Set("coefficients", r.Coefficients())
	setEstimates := func(key string, field func(linreg.Estimate) float64) {
		values := make([]float64, len(estimates))
		for j, e := range estimates {
			values[j] = field(e)
		}
		o.Set(key, orNull(values, r.StandardErrors != nil))
	}
	setEstimates("standard_errors", func(e linreg.Estimate) float64 { return e.StandardError })
	setEstimates("t_values", func(e linreg.Estimate) float64 { return e.T })
	setEstimates("p_values", func(e linreg.Estimate) float64 { return e.P })
	setEstimates("confidence_low", func(e linreg.Estimate) float64 { return e.Low })
	setEstimates("confidence_high", func(e linreg.Estimate) float64 { return e.High })
	o.Set("confidence", f.confidence)
	o.Set("r_squared", r.RSquared)
	o.Set("adjusted_r_squared", r.AdjustedRSquared)
	o.Set("residual_sd", r.ResidualSD)
	o.Set("degrees_of_freedom", r.DegreesOfFreedom)
	direct := r.Rank != linreg.UnknownRank
	o.Set("rank", orNull(r.Rank, direct))
	o.Set("dependent", orNull(data.dependentNames(r.Model), direct))
	o.Set("condition", orNull(r.Condition, direct))
	o.Set("digits", orNull(r.Digits, direct))
	o.Set("singular_values", orNull(r.SingularValues, r.SingularValues != nil))
	o.Set("passes", r.Passes)
	o.Set("rate", orNull(r.Rate, r.Rate > 0))
	o.Set("note", r.Note)
	o.Set("test", orNull(scoreJSON(&r.test), data.test != nil))
	return o
}

func orNull(value any, known bool) any {
	if !known {
		return nil
	}
	return value
}
