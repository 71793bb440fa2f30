package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/model"
)

// choice is the point of the grid that a model is to be fitted at.
type choice struct {
	at      gridPoint
	seconds float64

	flags      *trainingFlags
	points     []gridPoint      // one for each trial
	selection  *model.Selection // nil if there was no cross-validation
	weighted   bool
	unfinished error
}

// choose cross-validates the grid, if it has several points or --cv asks. It
// returns an error only for bad input; see qualify for the others.
func (t *trainingFlags) choose(inv *invocation, d *trainingData,
	fit func(ctx context.Context, train model.Data, at gridPoint) (model.Predictor, error),
) (*choice, error) {
	return t.chooseBy(inv, d, func(data model.Data, points []gridPoint, v *model.Validation) (*model.Selection, error) {
		return model.CrossValidate(inv.ctx, data, points, fit, v)
	})
}

// choosePath is choose for a model that fits all points of a fold in turn, each from the one before.
func (t *trainingFlags) choosePath(inv *invocation, d *trainingData, path func(points []gridPoint) model.Path) (*choice, error) {
	return t.chooseBy(inv, d, func(data model.Data, points []gridPoint, v *model.Validation) (*model.Selection, error) {
		return model.CrossValidatePath(inv.ctx, data, len(points), path(points), v)
	})
}

func (t *trainingFlags) chooseBy(inv *invocation, d *trainingData,
	validate func(model.Data, []gridPoint, *model.Validation) (*model.Selection, error),
) (*choice, error) {
	points := t.grid()
	c := &choice{at: points[0], flags: t, points: points}
	if len(points) == 1 && t.folds == 0 {
		return c, nil
	}
	data, err := d.load(inv)
	if err != nil {
		return nil, err
	}
	c.weighted = data.Weights != nil || len(d.classWeights) > 0
	v := &model.Validation{Metric: t.metric, Folds: t.folds, Seed: t.seed, ClassWeights: d.classWeights}
	v.Observer = func(done, total int) { inv.progress.advance("cross-validating", int64(done), int64(total)) }
	c.seconds = timed(func() { c.selection, c.unfinished = validate(data, points, v) })
	if c.selection == nil || errors.Is(c.unfinished, optmath.ErrBadInput) {
		return nil, c.unfinished
	}
	c.at = points[max(c.selection.Best, 0)]
	return c, nil
}

// qualify adds to the outcome of the final fit what went wrong in choosing it.
func (c *choice) qualify(outcome *optmath.Outcome) {
	if c.selection == nil {
		return
	}
	if c.unfinished != nil {
		outcome.Status, outcome.Message = statusOf(c.unfinished), "cross-validation did not finish: "+c.unfinished.Error()
		return
	}
	failed := slices.DeleteFunc(slices.Clone(c.selection.Trials), func(t model.Trial) bool { return t.Err == nil })
	if len(failed) > 0 {
		outcome.Message += fmt.Sprintf("; cross-validation passed over %d of %d candidates, which gave no answer on some fold", len(failed), len(c.points))
	}
}

// statusOf returns the status of a run that ended with an error.
func statusOf(err error) optmath.Status {
	switch {
	case errors.Is(err, optmath.ErrCanceled):
		return optmath.Canceled
	case errors.Is(err, optmath.ErrIterationLimit):
		return optmath.IterationLimit
	case errors.Is(err, optmath.ErrDiverged):
		return optmath.Diverged
	case errors.Is(err, optmath.ErrInfeasible):
		return optmath.Infeasible
	}
	return optmath.Stalled
}

// trials returns the places of the finished trials, in the order of the flags' lists.
func (c *choice) trials() (places []int) {
	for k := range c.selection.Trials {
		places = append(places, k)
	}
	slices.SortFunc(places, func(k, l int) int { return c.flags.asTyped(c.points[k], c.points[l]) })
	return places
}

// shownAxes are those that were given, or else the first.
func (c *choice) shownAxes() []*axis {
	shown := slices.DeleteFunc(slices.Clone(c.flags.axes), func(a *axis) bool { return !a.given })
	if len(shown) == 0 {
		return c.flags.axes[:min(1, len(c.flags.axes))]
	}
	return shown
}

// print shows the trials, or of very many an even sample and the best.
func (c *choice) print(inv *invocation) {
	const mostShown = 25
	if c.selection == nil || len(c.selection.Trials) == 0 {
		return
	}
	var table report.Table
	var titles []string
	for _, a := range c.shownAxes() {
		titles = append(titles, a.title)
	}
	metric, title := c.selection.Metric, metricTitles[c.selection.Metric]
	if c.weighted {
		title = "weighted " + title
	}
	table.Header(append(titles, fmt.Sprintf("%d-fold %s", c.selection.Folds, title), "std. error")...)
	places := c.trials()
	stride := 1 + (len(places)-1)/mostShown
	for row, k := range places {
		trial, mark := &c.selection.Trials[k], ""
		switch {
		case trial.Err != nil:
			mark = string(statusOf(trial.Err))
		case k == c.selection.Best && len(c.points) > 1:
			mark = "chosen"
		}
		if row%stride != 0 && k != c.selection.Best && !inv.verbose {
			continue
		}
		var cells []any
		for _, a := range c.shownAxes() {
			cells = append(cells, c.points[k][a.name])
		}
		table.Row(append(cells, metricFigure(metric, trial.Value, 6), metricFigure(metric, trial.StandardError, 2), mark)...)
	}
	if inv.table(&table); stride > 1 && !inv.verbose {
		inv.printf("  --verbose shows all %d.\n", len(places))
	}
}

// setJSON adds the values that were chosen, and the trials.
func (c *choice) setJSON(o *report.Object) {
	if c.selection == nil {
		return
	}
	trials := []report.Object{}
	for _, k := range c.trials() {
		var object report.Object
		trial := &c.selection.Trials[k]
		for _, a := range c.shownAxes() {
			object.Set(a.name, c.points[k][a.name])
		}
		object.Set("score", trial.Value)
		object.Set("standard_error", trial.StandardError)
		if trial.Err != nil {
			object.Set("status", statusOf(trial.Err))
		} else {
			setScoreJSON(&object, &trial.Score)
		}
		trials = append(trials, object)
	}
	for _, a := range c.shownAxes() {
		o.Set(a.name, c.at[a.name])
	}
	o.Set("cv", trials)
	o.Set("cv_metric", c.selection.Metric)
	o.Set("cv_folds", c.selection.Folds)
}
