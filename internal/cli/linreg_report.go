package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/linreg"
	"github.com/optmath/optmath/model"
)

func describeRegression(o linreg.Options) string {
	text := "minimize ‖y − Xw − b‖²"
	if o.NoIntercept {
		text = "minimize ‖y − Xw‖²"
	}
	text += describePenalties(o.Ridge, o.Lasso)
	if o.Degree > 1 {
		text += fmt.Sprintf(", with powers up to %d", o.Degree)
	}
	if o.Standardize {
		text += ", x standardized"
	}
	return text
}

// report prints and saves a single fit.
func (f *linregFlags) report(inv *invocation, data *trainingData, chosen *choice, path *lassoPath, r *regression) error {
	estimates, err := r.Table(data.schema.Terms(), f.confidence)
	if err != nil {
		return err
	}
	if o := r.options; r.iterates() {
		r.history.print("iteration")
	} else if o.Rate != 0 || o.Epochs != 0 || o.BatchSize != 0 || o.NoScaling {
		inv.printf("  --lr, --epochs, --batch-size and --no-scaling have no effect on a direct method\n")
	}
	if r.Rows > 0 && inv.readable() {
		if inv.printFitted(estimates, r.Lasso); f.showCovariance {
			inv.printCovariance(estimates, r.Covariance())
		}
		printFitStatistics(inv, r)
		printRank(inv, data, r)
		f.printTest(inv, data, r.test)
	}
	if r.Err() == nil {
		if err := f.save(inv, data.schema, r.Model); err != nil {
			return err
		}
	} else if f.savePath != "" {
		r.Message += "; the model is not saved"
	}
	r.seconds += chosen.seconds
	object := regressionJSON(data, r, estimates)
	chosen.setJSON(&object)
	path.setJSON(&object)
	return inv.finish(r.Outcome, object)
}

func (inv *invocation) printCovariance(estimates *model.Table, covariance *mat.SymDense) {
	if covariance != nil {
		inv.printMatrix("covariance", estimates, covariance)
	} else {
		inv.printf("  this fit has no standard errors, and so no covariance matrix\n")
	}
}

func printFitStatistics(inv *invocation, r *regression) {
	about := ""
	if !r.Centred {
		about = " (about 0, with no intercept)"
	}
	inv.printf("\n  R² %s%s, adjusted %s; residual deviation %s on %s of freedom\n",
		figure(r.RSquared, 6), about, figure(r.AdjustedRSquared, 6), figure(r.ResidualSD, 6), report.Count(r.DegreesOfFreedom, "degree"))
	if assumption := r.Assumption(); assumption != "" {
		inv.printf("  %s\n", assumption)
	}
	var parts []string
	if !math.IsNaN(r.FStatistic) {
		parts = append(parts, fmt.Sprintf("F(%d, %d) %s, p %s", r.TestedTerms(), r.DegreesOfFreedom, figure(r.FStatistic, 6), model.FormatP(r.FP)))
	}
	if !math.IsNaN(r.AIC) {
		parts = append(parts, fmt.Sprintf("log-likelihood %s, AIC %s, BIC %s", figure(r.LogLikelihood, 6), figure(r.AIC, 6), figure(r.BIC, 6)))
	}
	if parts != nil {
		inv.printf("  %s\n", strings.Join(parts, "; "))
	}
	if r.Lasso > 0 {
		inv.printf("  %s\n  %s\n", describeBounds(r.Objective, r.Dual), describeNonZero(r.NonZero(), len(r.Coef)))
	}
	if r.Errors != linreg.Classical {
		inv.printf("  the standard errors are robust (%s)\n", strings.ToUpper(string(r.Errors)))
	}
}

func printRank(inv *invocation, data *trainingData, r *regression) {
	if r.Rank != linreg.UnknownRank {
		inv.printf("  rank %d of %d; condition number about %s, with each column scaled to length 1\n", r.Rank, r.Rank+len(r.Dependent), figure(r.Condition, 2))
	}
	isConstant := func(j int) bool { return slices.Contains(r.Constant, j) }
	if others := slices.DeleteFunc(slices.Clone(r.Dependent), isConstant); len(others) > 0 {
		inv.printf("  dependent on the other terms: %s\n", inv.listTerms(termNames(data, r, others)))
	}
	if r.SingularValues != nil {
		inv.printf("  singular values of the scaled columns: %s\n", report.Vector(r.SingularValues))
	}
	if note := regressionNote(data, r, inv.listTerms); note != "" {
		inv.printf("  %s\n", report.Line(note))
	}
}

func regressionNote(data *trainingData, r *regression, list func([]string) string) string {
	var notes []string
	if len(r.Constant) > 0 {
		notes = append(notes, "left out as constant, and so a second intercept: "+list(termNames(data, r, r.Constant)))
	}
	if r.NoIntercept && r.Centred {
		notes = append(notes, "the columns hold an intercept of their own, so R² is measured from the mean")
	}
	if r.Note != "" {
		notes = append(notes, inFlags(r.Note))
	}
	return strings.Join(notes, "; ")
}

// termNames names some places in the model's Coef.
func termNames(data *trainingData, r *regression, places []int) []string {
	all, names := r.Names(data.schema.Terms()), []string{}
	for _, j := range places {
		names = append(names, all[j])
	}
	return names
}

func (inv *invocation) listTerms(names []string) string {
	const mostNamed = 10
	if hidden := len(names) - mostNamed; hidden > 0 && !inv.verbose {
		names = append(names[:mostNamed], fmt.Sprintf("and %d more", hidden))
	}
	return report.Line(joinNames(names))
}

func joinNames(names []string) string { return strings.Join(names, ", ") }

func regressionJSON(data *trainingData, r *regression, estimates *model.Table) report.Object {
	o := outcomeJSON(r.Outcome, r.seconds)
	o.Set("objective", r.Objective)
	o.Set("method", r.name)
	data.setJSON(&o)
	o.Set("rows", r.Rows)
	o.Set("ridge", r.options.Ridge)
	o.Set("lasso", r.Lasso)
	o.Set("dual", orNull(r.Dual, r.Lasso > 0))
	o.Set("relative_gap", orNull(r.RelativeGap, r.Lasso > 0))
	o.Set("nonzero", r.NonZero())
	setEstimatesJSON(&o, estimates)
	covariance := r.Covariance()
	o.Set("errors", cmp.Or(r.Errors, "classical"))
	o.Set("covariance", orNull(covariance, covariance != nil))
	o.Set("r_squared", r.RSquared)
	o.Set("adjusted_r_squared", r.AdjustedRSquared)
	o.Set("residual_sd", r.ResidualSD)
	o.Set("degrees_of_freedom", r.DegreesOfFreedom)
	o.Set("assumption", orNull(r.Assumption(), r.Assumption() != ""))
	o.Set("f_statistic", r.FStatistic)
	o.Set("f_p_value", r.FP)
	o.Set("log_likelihood", r.LogLikelihood)
	o.Set("aic", r.AIC)
	o.Set("bic", r.BIC)
	direct := r.Rank != linreg.UnknownRank
	o.Set("rank", orNull(r.Rank, direct))
	o.Set("dependent", orNull(termNames(data, r, r.Dependent), direct))
	o.Set("condition", orNull(r.Condition, direct))
	o.Set("digits", orNull(r.Digits, direct))
	o.Set("singular_values", orNull(r.SingularValues, r.SingularValues != nil))
	o.Set("passes", r.Passes)
	o.Set("rate", orNull(r.Rate, r.Rate > 0))
	o.Set("note", regressionNote(data, r, joinNames))
	o.Set("test", testJSON(r.test, data.schema))
	return o
}
