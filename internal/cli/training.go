package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/optmath/optmath/internal/catalog"
	"github.com/optmath/optmath/internal/names"
	"github.com/optmath/optmath/model"
)

// The scores of each kind of model. The first is the default.
var (
	regressionMetrics  = []model.Metric{model.RMSE, model.MAE, model.RSquared}
	classMetrics       = []model.Metric{model.Accuracy, model.BalancedAccuracy, model.F1}
	probabilityMetrics = append([]model.Metric{model.LogLoss}, classMetrics...)
)

// trainingFlags are the flags that work alike for every model. A command calls
// register and addAxis, then check, open, choose and scoreTest, and last save.
type trainingFlags struct {
	tableFlags
	standardize, noIntercept bool
	seed                     uint64

	metrics      []model.Metric
	metric       model.Metric
	holdout      float64
	folds        int
	axes         []*axis
	classWeights nameList
	changed      func(flag string) bool
}

// register adds the flags of a model that is linear in its columns, and is scored by these metrics.
func (t *trainingFlags) register(cmd *cobra.Command, metrics []model.Metric) {
	t.tableFlags.register(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&t.noIntercept, "no-intercept", false, "keep b at 0; the first text column then keeps all its levels")
	flags.BoolVar(&t.standardize, "standardize", false, "let the penalty refer to columns of deviation 1, which changes the problem")
	t.registerScoring(cmd, metrics)
}

// registerScoring adds the flags that hold rows out and score them.
func (t *trainingFlags) registerScoring(cmd *cobra.Command, metrics []model.Metric) {
	flags := cmd.Flags()
	t.metrics, t.changed, t.options.Labels = metrics, flags.Changed, metrics[0].OfClasses()
	if t.options.Labels {
		flags.Var(&t.classWeights, "class-weight", "multiply the loss and the score by class: `label=weight,…` or balanced")
	}
	flags.Float64Var(&t.holdout, "holdout", 0, "keep this `share` of the rows out of the fit, and score the model on them")
	flags.IntVar(&t.folds, "cv", 0, "cross-validate on this many `folds` (default 5, if there is a grid to choose from)")
	flags.StringVar((*string)(&t.metric), "score", string(metrics[0]), "the `metric` to choose by: "+strings.Join(t.metricNames(), ", "))
	flags.Uint64Var(&t.seed, "seed", 0, "fixes the held-out rows, the folds and the order of the rows")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("score", cobra.FixedCompletions(t.metricNames(), cobra.ShellCompDirectiveNoFileComp)))
}

func (t *trainingFlags) metricNames() (known []string) {
	for _, metric := range t.metrics {
		known = append(known, string(metric))
	}
	return known
}

// check refuses what is wrong whatever the data are.
func (t *trainingFlags) check(hasFile bool) error {
	for _, name := range []string{"target", "features", "drop", "categorical", "weights", "holdout"} {
		if t.changed(name) && !hasFile {
			return fmt.Errorf("--%s needs a data file", name)
		}
	}
	typed := strings.ReplaceAll(strings.ToLower(string(t.metric)), "-", "_")
	if t.metric = model.Metric(typed); typed == "r2" {
		t.metric = model.RSquared
	}
	switch {
	case !slices.Contains(t.metrics, t.metric):
		return fmt.Errorf("--score: %w", names.Unknown("metric", typed, t.metricNames()))
	case !(0 <= t.holdout && t.holdout < 1):
		return fmt.Errorf("--holdout must be a share below 1, such as 0.2; got %g", t.holdout)
	case t.holdout > 0 && t.testPath != "":
		return errors.New("give either --holdout or --test")
	case t.changed("cv") && t.folds < 2:
		return fmt.Errorf("--cv needs at least 2 folds, got %d", t.folds)
	}
	for _, a := range t.axes {
		if err := a.check(); err != nil {
			return err
		}
	}
	return nil
}

// weightsOfClasses reads --class-weight.
func (t *trainingFlags) weightsOfClasses(y []float64, levels []string) (model.ClassWeights, error) {
	if slices.Equal(t.classWeights, nameList{"balanced"}) {
		return model.BalancedWeights(y), nil
	}
	weights := model.ClassWeights{}
	for _, entry := range t.classWeights {
		at := strings.LastIndex(entry, "=")
		if at < 0 {
			return nil, fmt.Errorf("--class-weight takes label=weight or balanced, got %q", entry)
		}
		label, badLabel := parseLabel(entry[:at], levels)
		weight, badWeight := catalog.ParseNumber(entry[at+1:])
		if err := errors.Join(badLabel, badWeight); err != nil {
			return nil, fmt.Errorf("--class-weight: %w", err)
		}
		weights[label] = weight
	}
	return weights, nil
}

func parseLabel(text string, levels []string) (float64, error) {
	if levels == nil {
		return catalog.ParseNumber(text)
	}
	if place := slices.Index(levels, text); place >= 0 {
		return float64(place), nil
	}
	return 0, names.Unknown("class", text, levels)
}
