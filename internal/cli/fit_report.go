package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/curvefit"
	"github.com/optmath/optmath/internal/chart"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/model"
)

// report prints, draws and saves the fit of the first method that converged, or else of the first.
func (c *fitCommand) report(inv *invocation, data *curveData, runs []*curveRun, chosen *choice) error {
	r := runs[max(0, slices.IndexFunc(runs, func(r *curveRun) bool { return r.Err() == nil }))]
	estimates, err := r.Table(c.confidence)
	if err != nil {
		return err
	}
	var test *model.Score
	if data.test != nil {
		if test, err = data.test.score(inv.ctx, r.Model); err != nil {
			return err
		}
	}
	outcome := c.verdict(data, r)
	if chosen.qualify(&outcome); inv.readable() {
		c.printRuns(inv, data, runs)
		c.printFit(inv, r, estimates)
		if chosen.print(inv); test != nil {
			inv.printf("  test: %s\n", describeScore(test, c.metric))
		}
	}
	if err := inv.plot(func() (*chart.Figure, error) { return c.picture(context.WithoutCancel(inv.ctx), data, r), nil }); err != nil {
		return err
	}
	if r.Err() != nil && c.savePath != "" {
		outcome.Message += "; the model is not saved"
	} else if err := c.save(inv, data.schema(), r.Model); err != nil {
		return err
	}
	o := c.json(data, r, outcome, estimates)
	o.Set("test", testJSON(test, nil))
	chosen.setJSON(&o)
	if len(runs) > 1 {
		o.Set("methods", methodsJSON(runs))
	}
	return inv.finish(outcome, o)
}

func (c *fitCommand) verdict(data *curveData, r *curveRun) optmath.Outcome {
	outcome := r.Outcome
	switch {
	case r.Status == optmath.Converged:
		outcome.Message = "converged" + wordIf(strings.HasPrefix(r.Message, "a local"), " to ", ": ") + r.Message
	case data.start != nil && (r.Status == optmath.Diverged || r.Status == optmath.Stalled):
		outcome.Message += "; without --x0, other starts are searched for"
	}
	if r.Starts > 1 {
		outcome.Message += fmt.Sprintf("; %d of %d starts ended here, and none at a better fit", r.Reached, r.Starts)
	}
	for _, note := range data.misspellings() {
		outcome.Message += "; " + note
	}
	if c.standardize {
		outcome.Message += "; --standardize changes nothing, since fit has no penalty"
	}
	return outcome
}

func (c *fitCommand) printRuns(inv *invocation, data *curveData, runs []*curveRun) {
	inv.printf("fit %s", shorten(data.typed.String()))
	if constraints := data.typed.Problem.Constraints; len(constraints) > 0 {
		inv.printf("  subject to  %s", list(len(constraints), func(i int) string { return shorten(constraints[i].Name()) }))
	}
	inv.printf("\n%s: %s\n", report.Line(data.file.Name), report.Count(data.typed.Rows, "row"))
	for _, note := range tableNotes(data.file) {
		inv.printf("  %s\n", report.Line(note))
	}
	for _, r := range runs {
		if data.start == nil && !inv.verbose && len(runs) == 1 { // the search left it nothing worth watching
			continue
		}
		inv.printf("\nby %s, from %s\n", r.Method, wordIf(r.Starts > 0 || data.start == nil, "the best point of the search", "the given start"))
		if r.history.print("iteration"); len(runs) > 1 {
			inv.printf("  %s after %s and %s\n", strings.ReplaceAll(string(r.Status), "_", " "),
				report.Count(r.Iterations, "iteration"), report.Count(r.Evaluations.Func, "evaluation"))
		}
	}
}

func (c *fitCommand) printFit(inv *invocation, r *curveRun, estimates *model.Table) {
	const mostCorrelated = 10
	inv.printEstimates(estimates)
	if n := len(r.Values); r.Covariance != nil && n-len(r.Held)-len(r.Undetermined) > 1 && (n <= mostCorrelated || inv.verbose) {
		inv.printMatrix("correlation", estimates, model.Correlations(r.Covariance))
	}
	if c.showCovariance && r.Covariance != nil {
		inv.printMatrix("covariance", estimates, r.Covariance)
	}
	freedom := residualFreedom(r.Model)
	inv.printf("\n  %s %s on %s of freedom; ", c.objectiveTitle(), figure(r.Objective, 6), report.Count(freedom, "degree"))
	if c.sigma != "" {
		inv.printf("reduced χ² %s", figure(r.ResidualSD*r.ResidualSD, 4))
	} else {
		inv.printf("residual deviation %s", figure(r.ResidualSD, 6))
	}
	inv.printf("; R² %s\n", figure(r.RSquared, 6))
	if !math.IsNaN(r.AIC) {
		inv.printf("  log-likelihood %s, AIC %s, BIC %s\n", figure(r.LogLikelihood, 6), figure(r.AIC, 6), figure(r.BIC, 6))
	}
	if c.options.Huber > 0 {
		inv.printf("  %s beyond k = %s\n", report.Count(r.Outliers, "residual"), report.Number(c.options.Huber))
	}
	if len(r.Undetermined) > 0 {
		inv.printf("  rank %d of %d; not determined by the data: %s\n", r.Rank, len(r.Values), inv.listTerms(parameterNames(r.Model, r.Undetermined)))
	}
	if len(r.Held) > 0 {
		inv.printf("  held by a constraint, and so with no standard error: %s\n", inv.listTerms(parameterNames(r.Model, r.Held)))
	}
	if len(r.Active) > 0 {
		inv.printf("  the errors take these to hold exactly: %s\n", inv.listTerms(slices.Clone(r.Active)))
	}
}

func residualFreedom(m *curvefit.Model) int {
	if m.DegreesOfFreedom != model.Normal {
		return m.DegreesOfFreedom
	} else if m.Rank == curvefit.UnknownRank {
		return m.Rows - len(m.Values)
	}
	return m.Rows - m.Rank
}

func parameterNames(m *curvefit.Model, places []int) []string {
	names := []string{}
	for _, j := range places {
		names = append(names, m.Names[j])
	}
	return names
}

func (c *fitCommand) json(data *curveData, r *curveRun, outcome optmath.Outcome, estimates *model.Table) report.Object {
	o := outcomeJSON(outcome, r.seconds)
	o.Set("objective", r.Objective)
	o.Set("method", r.Method)
	o.Set("model", data.typed.String())
	setTableJSON(&o, data.file)
	o.Set("rows", r.Rows)
	o.Set("target", data.schema().Target.Name)
	setEstimatesJSON(&o, estimates)
	o.Set("values", byName(data.typed.Problem.Shapes, r.Values))
	o.Set("covariance", orNull(r.Covariance, r.Covariance != nil))
	o.Set("correlations", orNull(model.Correlations(r.Covariance), r.Covariance != nil))
	freedom := residualFreedom(r.Model)
	o.Set("r_squared", r.RSquared)
	o.Set("adjusted_r_squared", 1-(1-r.RSquared)*float64(r.Rows-1)/cmp.Or(float64(freedom), math.NaN()))
	o.Set("residual_sd", r.ResidualSD)
	o.Set("degrees_of_freedom", freedom)
	o.Set("log_likelihood", r.LogLikelihood)
	o.Set("aic", r.AIC)
	o.Set("bic", r.BIC)
	o.Set("rank", orNull(r.Rank, r.Rank != curvefit.UnknownRank))
	o.Set("dependent", parameterNames(r.Model, r.Undetermined))
	o.Set("held", parameterNames(r.Model, r.Held))
	o.Set("runaway", parameterNames(r.Model, r.Runaways))
	o.Set("outliers", orNull(r.Outliers, c.options.Huber > 0))
	o.Set("starts", orNull(r.Starts, r.Starts > 0))
	o.Set("reached", orNull(r.Reached, r.Starts > 0))
	o.Set("evaluations", r.Evaluations)
	return o
}

func methodsJSON(runs []*curveRun) (all []report.Object) {
	for _, r := range runs {
		o := outcomeJSON(r.Outcome, r.seconds)
		o.Set("method", r.Method)
		o.Set("objective", r.Objective)
		o.Set("coefficients", r.Values)
		o.Set("evaluations", r.Evaluations)
		all = append(all, o)
	}
	return all
}

func (c *fitCommand) picture(ctx context.Context, data *curveData, r *curveRun) *chart.Figure {
	typed := data.typed
	sampler := rowSampler{total: typed.Rows}
	picture := chart.Curve{
		Title: typed.String() + sampler.describe(), Target: typed.Left(), Feature: typed.Columns[0], Descent: r.history.path,
		Band: report.Number(100*c.confidence) + "% confidence band",
	}
	predicted := make([]float64, typed.Rows)
	typed.Block(predicted, nil, r.Values, 0)
	for i, y := range typed.Response {
		if !sampler.chooses(i) || c.weights != "" && data.weights()[i] == 0 {
			continue
		}
		picture.Actual, picture.Predicted = append(picture.Actual, y), append(picture.Predicted, predicted[i])
		if picture.X = append(picture.X, data.columns[picture.Feature][i]); c.sigma != "" {
			picture.Sigma = append(picture.Sigma, data.weights()[i])
		}
	}
	if _, err := r.Predict(ctx, mat.NewDense(1, 1, picture.X[:1])); err == nil { // so it is a curve in one column
		picture.Trace = func(xs []float64) (curve, low, high []float64) {
			intervals, _ := r.Intervals(ctx, mat.NewVecDense(len(xs), xs), c.confidence)
			for _, at := range intervals {
				curve, low, high = append(curve, at.Value), append(low, at.MeanLow), append(high, at.MeanHigh)
			}
			return curve, low, high
		}
	}
	return chart.CurveFit(picture)
}
