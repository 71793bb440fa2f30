package cli

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/spf13/cobra"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/chart"
	"github.com/optmath/optmath/internal/lsq"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/internal/rows"
	"github.com/optmath/optmath/model"
)

// addPenalties adds --ridge and --lasso. The lasso varies fastest, so that a grid is a few paths.
func (t *trainingFlags) addPenalties(cmd *cobra.Command) (lasso *axis) {
	t.addAxis(cmd, axis{name: "ridge", usage: "the weight of the penalty ‖w‖²", values: []float64{0}, penalty: true})
	return t.addAxis(cmd, axis{name: "lasso", usage: "the weight of the penalty ‖w‖₁, or path for 100 weights", values: []float64{0}, penalty: true, word: "path"})
}

// isUsed reports whether a penalty is above 0 anywhere in the grid.
func (a *axis) isUsed() bool {
	return a.wordGiven || slices.ContainsFunc(a.values, func(v float64) bool { return v > 0 })
}

func describePenalties(ridge, lasso float64) (text string) {
	if ridge > 0 {
		text += " + " + report.Number(ridge) + "‖w‖²"
	}
	if lasso > 0 {
		text += " + " + report.Number(lasso) + "‖w‖₁"
	}
	return text
}

// lassoModels is how a command fits its models along a path.
type lassoModels[M interface {
	model.Predictor
	comparable
}] struct {
	// lassos chooses the weights for --lasso path.
	lassos func(ctx context.Context, data model.Data) ([]float64, error)
	// path fits some lassos at one ridge.
	path func(ctx context.Context, data model.Data, ridge float64, lassos []float64) iter.Seq2[M, error]
	// step describes one model of a path.
	step func(m M) pathStep
	// degree is that of the terms' powers.
	degree int
}

// choose cross-validates the grid. If that has several lassos, it also follows their path on all the rows.
func (l lassoModels[M]) choose(inv *invocation, t *trainingFlags, lasso *axis, d *trainingData) (*choice, *lassoPath, error) {
	data, err := d.load(inv)
	if err == nil && lasso.wordGiven {
		lasso.values, err = l.lassos(inv.ctx, data)
	}
	if err != nil {
		return nil, nil, err
	}
	lassos := lasso.simplestFirst()
	chosen, err := t.choosePath(inv, d, func(points []gridPoint) model.Path {
		return func(ctx context.Context, train model.Data, yield func(model.Predictor, error) bool) {
			var none M
			for first := range slices.Chunk(points, len(lassos)) {
				for m, err := range l.path(ctx, train, first[0]["ridge"], lassos) {
					if m == none {
						yield(nil, err)
						return
					} else if !yield(m, err) {
						return
					}
				}
			}
		}
	})
	if err != nil || len(lassos) == 1 || chosen.unfinished != nil {
		return chosen, nil, err
	}
	path := &lassoPath{places: map[int]int{}}
	chosen.seconds += timed(func() { err = l.follow(inv, path, data, chosen.at["ridge"], lassos) })
	if err == nil && t.standardize && inv.plotPath != "" {
		err = path.measure(data, l.degree, d.schema.Indicators(), !t.noIntercept)
	}
	return chosen, path, err
}

func (l lassoModels[M]) follow(inv *invocation, path *lassoPath, data model.Data, ridge float64, lassos []float64) error {
	var none M
	lassos = slices.DeleteFunc(slices.Clone(lassos), func(lasso float64) bool { return lasso == 0 })
	for m, err := range l.path(inv.ctx, data, ridge, lassos) {
		if m == none {
			return err
		}
		path.add(lassos[len(path.steps)], l.step(m))
		inv.progress.advance("following the path", int64(len(path.steps)), int64(len(lassos)))
	}
	return nil
}

// pathStep is one model of a path.
type pathStep struct {
	status         optmath.Status
	objective, gap float64
	// terms holds each coefficient but the intercepts, and name names one by its place.
	terms []float64
	name  func(place int) string

	lasso   float64
	nonZero int
}

// lassoPath keeps of each model only the terms that have entered.
type lassoPath struct {
	steps   []pathStep
	entered []chart.Series // in the order of entering
	places  map[int]int    // in entered, of each term
	// deviations has that of each entered term, if the penalty refers to standardized ones.
	deviations []float64
}

func (p *lassoPath) add(lasso float64, step pathStep) {
	for k := range p.entered {
		p.entered[k].Values = append(p.entered[k].Values, 0)
	}
	for term, value := range step.terms {
		if value == 0 {
			continue
		}
		if _, known := p.places[term]; !known {
			p.places[term] = len(p.entered)
			p.entered = append(p.entered, chart.Series{Name: step.name(term), Values: make([]float64, len(p.steps)+1)})
		}
		p.entered[p.places[term]].Values[len(p.steps)] = value
		step.nonZero++
	}
	step.lasso, step.terms, step.name = lasso, nil, nil
	p.steps = append(p.steps, step)
}

// measure finds the deviations of the terms, by which the picture makes their coefficients comparable.
func (p *lassoPath) measure(data model.Data, degree int, indicators []bool, centre bool) error {
	x, err := rows.Of(data.X, 0)
	if err != nil {
		return err
	}
	scale := lsq.NewTerms(x.Cols, degree, indicators).Expand(x).Standardization(centre).Scale
	p.deviations = make([]float64, len(p.entered))
	for term, place := range p.places {
		p.deviations[place] = scale[term%len(scale)]
	}
	return nil
}

// print lists the terms in the order in which they enter.
func (p *lassoPath) print(inv *invocation) {
	if p == nil || len(p.entered) == 0 {
		return
	}
	var names []string
	for _, term := range p.entered {
		names = append(names, term.Name)
	}
	inv.printf("  as the lasso falls, the terms enter in this order: %s\n", inv.listTerms(names))
	if failed := slices.DeleteFunc(slices.Clone(p.steps), func(s pathStep) bool { return s.status == optmath.Converged }); len(failed) > 0 {
		inv.printf("  %d of the path's %d fits did not converge, the first at %s\n", len(failed), len(p.steps), report.Number(failed[0].lasso))
	}
}

func (p *lassoPath) setJSON(o *report.Object) {
	if p == nil {
		return
	}
	steps, terms := []report.Object{}, []report.Object{}
	for _, s := range p.steps {
		var step report.Object
		step.Set("lasso", s.lasso)
		step.Set("status", s.status)
		step.Set("objective", s.objective)
		step.Set("relative_gap", s.gap)
		step.Set("nonzero", s.nonZero)
		steps = append(steps, step)
	}
	for _, series := range p.entered {
		var term report.Object
		term.Set("term", series.Name)
		term.Set("coefficients", series.Values)
		terms = append(terms, term)
	}
	o.Set("path", steps)
	o.Set("path_terms", terms)
}

// picture puts the path and the cross-validation curve before a model's own figure,
// if a penalty was chosen. Of two penalties it varies the lasso, at the chosen ridge.
func (p *lassoPath) picture(c *choice, target string, fit *chart.Figure) *chart.Figure {
	if c.selection == nil || c.selection.Best < 0 || len(c.points) == 1 {
		return fit
	}
	varied, held := "ridge", "lasso"
	if p != nil {
		varied, held = held, varied
	}
	s := chart.Selection{
		Title:   fmt.Sprintf("choosing the %s for %s: %s", varied, target, report.Number(c.at[varied])),
		Penalty: varied, Chosen: c.at[varied], Metric: fmt.Sprintf("%d-fold %s", c.selection.Folds, metricTitles[c.selection.Metric]),
	}
	for k, trial := range c.selection.Trials {
		if at := c.points[k]; at[held] == c.at[held] && at[varied] > 0 {
			s.Weights, s.Scores, s.Errors = append(s.Weights, at[varied]), append(s.Scores, trial.Value), append(s.Errors, trial.StandardError)
		}
	}
	if p != nil && len(p.steps) == len(s.Weights) {
		s.Coefficients, s.Deviations = p.entered, p.deviations
	}
	return chart.Choice(s).Then(fit)
}

// printFitted shows a table of estimates. If they are too many, the zeros of a lasso are left out first.
func (inv *invocation) printFitted(t *model.Table, lasso float64) {
	if lasso == 0 || inv.shownTerms(len(t.Estimates)) == len(t.Estimates) {
		inv.printEstimates(t)
		return
	}
	short := *t
	short.Estimates, short.Extra = nil, slices.Clone(t.Extra)
	for k := range short.Extra {
		short.Extra[k].Values = nil
	}
	for i, e := range t.Estimates {
		if e.Value != 0 {
			short.Estimates = append(short.Estimates, e)
			for k, column := range t.Extra {
				short.Extra[k].Values = append(short.Extra[k].Values, column.Values[i])
			}
		}
	}
	inv.printEstimates(&short)
}

func describeBounds(objective, dual float64) string {
	return fmt.Sprintf("objective %s, and the dual shows that none is below %s", figure(objective, 10), figure(dual, 10))
}

func describeNonZero(nonZero, all int) string {
	return fmt.Sprintf("the lasso keeps %d of %s", nonZero, report.Count(all, "coefficient"))
}
