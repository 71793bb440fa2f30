package cli

import (
	"fmt"
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/logreg"
	"github.com/optmath/optmath/model"
)

func describeLogistic(d *trainingData, r *classification) string {
	o, names, linear := r.options, r.classNames(d), "w·x + b"
	if o.NoIntercept {
		linear = "w·x"
	}
	text := "minimize Σ log-loss" + describePenalties(o.Ridge, o.Lasso)
	if o.Standardize {
		text += ", x standardized"
	}
	switch {
	case len(names) == 2:
		return fmt.Sprintf("%s, where %s is the log-odds of %s against %s", text, linear, report.Line(names[1]), report.Line(names[0]))
	case r.Baseline:
		return fmt.Sprintf("%s, where each class's %s is its log-odds against %s", text, linear, report.Line(names[0]))
	}
	return fmt.Sprintf("%s, where the probabilities are the softmax of each class's %s", text, linear)
}

// report prints and saves a single fit.
func (f *logregFlags) report(inv *invocation, data *trainingData, chosen *choice, path *lassoPath, r *classification) (err error) {
	var estimates *model.Table
	if r.Separation == nil {
		if estimates, err = r.Table(data.schema.Terms(), r.classNames(data), f.confidence); err != nil {
			return err
		}
	}
	if o := r.options; !o.Method.HasRate() && (o.Rate != 0 || o.Epochs != 0 || o.BatchSize != 0) {
		inv.printf("  --lr, --epochs and --batch-size have no effect on %s\n", o.Method)
	}
	if r.history.print("iteration"); r.Separation == nil && inv.readable() {
		f.print(inv, data, r, estimates)
	}
	if r.Err() == nil {
		if err := f.save(inv, data.schema, r.Model); err != nil {
			return err
		}
	} else if f.savePath != "" {
		r.Message += "; the model is not saved"
	}
	r.seconds += chosen.seconds
	object := f.json(data, r, estimates)
	chosen.setJSON(&object)
	path.setJSON(&object)
	return inv.finish(r.Outcome, object)
}

func (f *logregFlags) print(inv *invocation, data *trainingData, r *classification, estimates *model.Table) {
	if inv.printFitted(estimates, r.Lasso); f.showCovariance {
		inv.printCovariance(estimates, r.Covariance())
	}
	inv.printf("\n  log-likelihood %s, null %s; pseudo-R² %s\n", figure(r.LogLikelihood, 6), figure(r.NullLogLikelihood, 6), figure(r.PseudoRSquared, 4))
	if !math.IsNaN(r.AIC) {
		if inv.printf("  AIC %s, BIC %s", figure(r.AIC, 6), figure(r.BIC, 6)); r.Tested > 0 {
			inv.printf("; likelihood ratio χ²(%d) %s, p %s", r.Tested, figure(r.LikelihoodRatio, 6), model.FormatP(r.LikelihoodRatioP))
		}
		inv.printf("\n")
	}
	if !math.IsNaN(r.Dual) {
		inv.printf("  %s\n", describeBounds(r.Objective, r.Dual))
	}
	if r.Lasso > 0 {
		inv.printf("  %s\n", describeNonZero(r.NonZero(), len(r.Coef)*r.Features))
	}
	if len(r.Dependent) > 0 {
		inv.printf("  left out, as the other terms span them: %s\n", inv.listTerms(featureNames(data, r.Dependent)))
	}
	if r.train == nil {
		return
	}
	weighted := data.table.Weights != nil || len(data.classWeights) > 0
	inv.printf("  train: %s%s\n", describeScore(r.train, f.metric), unweighted(weighted))
	if f.printTest(inv, data, r.test); r.test != nil {
		printConfusion(inv, "test", &r.test.Confusion, data.schema)
	} else {
		printConfusion(inv, "train", &r.train.Confusion, data.schema)
	}
}

// unweighted says of a weighted fit's training score that it is not weighted too.
func unweighted(weightedFit bool) string {
	return wordIf(weightedFit, ", each counted once, without its weight", "")
}

func featureNames(data *trainingData, features []int) []string {
	all, names := data.schema.Terms(), []string{}
	for _, j := range features {
		names = append(names, all[j])
	}
	return names
}

func (f *logregFlags) json(data *trainingData, r *classification, estimates *model.Table) report.Object {
	const mostCovariances = 100
	o := outcomeJSON(r.Outcome, r.seconds)
	o.Set("objective", r.Objective)
	o.Set("method", r.name)
	data.setJSON(&o)
	o.Set("rows", r.Rows)
	o.Set("classes", labelsJSON(r.Classes, data.schema))
	o.Set("ridge", r.options.Ridge)
	o.Set("lasso", r.Lasso)
	o.Set("separation", separationJSON(data, r.Separation))
	if r.Separation != nil { // the coefficients are only where the run ended
		o.Set("coefficients", nil)
		return o
	}
	setEstimatesJSON(&o, estimates)
	if o.Set("covariance", nil); r.Rank > 0 && r.StandardErrors != nil && (f.showCovariance || len(r.StandardErrors) <= mostCovariances) {
		o.Set("covariance", r.Covariance())
	}
	o.Set("dual", orNull(r.Dual, !math.IsNaN(r.Dual)))
	o.Set("relative_gap", orNull(r.RelativeGap, !math.IsNaN(r.RelativeGap)))
	o.Set("nonzero", r.NonZero())
	o.Set("log_likelihood", r.LogLikelihood)
	o.Set("null_log_likelihood", r.NullLogLikelihood)
	o.Set("pseudo_r_squared", r.PseudoRSquared)
	unpenalized := !math.IsNaN(r.AIC)
	o.Set("aic", orNull(r.AIC, unpenalized))
	o.Set("bic", orNull(r.BIC, unpenalized))
	o.Set("likelihood_ratio", orNull(r.LikelihoodRatio, r.Tested > 0))
	o.Set("likelihood_ratio_p_value", orNull(r.LikelihoodRatioP, r.Tested > 0))
	o.Set("rank", orNull(r.Rank, unpenalized))
	o.Set("dependent", orNull(featureNames(data, r.Dependent), unpenalized))
	o.Set("passes", r.Passes)
	o.Set("rate", orNull(r.Rate, r.Rate > 0))
	if r.train != nil {
		setScoreJSON(&o, r.train)
		o.Set("confusion", confusionJSON(&r.train.Confusion, data.schema))
	}
	o.Set("test", testJSON(r.test, data.schema))
	return o
}

func separationJSON(data *trainingData, s *logreg.Separation) any {
	if s == nil {
		return nil
	}
	var o report.Object
	o.Set("complete", s.Complete())
	o.Set("rows", s.Rows)
	o.Set("classes", labelsJSON(append([]float64{}, s.Apart...), data.schema))
	o.Set("terms", featureNames(data, s.Features))
	o.Set("intercepts", s.Intercept)
	o.Set("direction", s.Coef)
	return o
}

// compare prints several fits side by side.
func (f *logregFlags) compare(inv *invocation, data *trainingData, chosen *choice, path *lassoPath, runs []*classification) error {
	if runs[0].Separation != nil {
		return f.report(inv, data, chosen, path, runs[0])
	}
	var table report.Table
	var objects []report.Object
	var outcomes []optmath.Outcome
	var names []string
	var tables []*model.Table
	table.Header("method", "status", "ms", "iterations", "passes", "objective", "gap", "accuracy")
	seconds, objective := chosen.seconds, math.Inf(1)
	for _, r := range runs {
		estimates, err := r.Table(data.schema.Terms(), r.classNames(data), f.confidence)
		if err != nil {
			return err
		}
		accuracy := math.NaN()
		if r.train != nil {
			accuracy = r.train.Confusion.Accuracy()
		}
		table.Row(r.name, string(r.Status), milliseconds(r.seconds), r.Iterations, r.Passes,
			figure(r.Objective, 10), figure(r.RelativeGap, 2), metricFigure(model.Accuracy, accuracy, 0))
		objects, outcomes = append(objects, f.json(data, r, estimates)), append(outcomes, r.Outcome)
		names, tables, seconds = append(names, r.name), append(tables, estimates), seconds+r.seconds
		if r.Objective < objective {
			objective = r.Objective
		}
	}
	inv.table(&table)
	inv.printSideBySide(names, tables)
	for _, r := range runs {
		inv.printf("  %s: %s\n", r.name, inFlags(r.Message))
	}
	outcome := comparedOutcome(outcomes)
	o := outcomeJSON(outcome, seconds)
	o.Set("objective", objective)
	o.Set("runs", objects)
	chosen.setJSON(&o)
	path.setJSON(&o)
	return inv.finish(outcome, o)
}
