package cli

import (
	"fmt"
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/linreg"
	"github.com/optmath/optmath/model"
)

// compare prints several fits side by side.
func (f *linregFlags) compare(inv *invocation, data *trainingData, chosen *choice, path *lassoPath, runs []*regression) error {
	distances, err := distancesFromExact(inv, data, runs)
	if err != nil {
		return err
	}
	printRegressionCosts(inv, runs, distances, runs[0].test != nil)

	var objects []report.Object
	var outcomes []optmath.Outcome
	var names []string
	var tables []*model.Table
	seconds, objective := chosen.seconds, math.Inf(1)
	for i, r := range runs {
		estimates, err := r.Table(data.schema.Terms(), f.confidence)
		if err != nil {
			return err
		}
		outcomes, names, tables = append(outcomes, r.Outcome), append(names, r.name), append(tables, estimates)
		object := regressionJSON(data, r, estimates)
		object.Set("distance", distances[i])
		objects, seconds = append(objects, object), seconds+r.seconds
		if r.Objective < objective {
			objective = r.Objective
		}
	}
	inv.printSideBySide(names, tables)
	for _, r := range runs {
		inv.printf("  %s: %s\n", r.name, r.Message)
	}
	outcome := comparedOutcome(outcomes)
	o := outcomeJSON(outcome, seconds)
	o.Set("objective", objective)
	o.Set("runs", objects)
	chosen.setJSON(&o)
	path.setJSON(&o)
	return inv.finish(outcome, o)
}

// distancesFromExact measures each run against the default fit with its ridge.
func distancesFromExact(inv *invocation, d *trainingData, runs []*regression) ([]float64, error) {
	exact := map[float64]*linreg.Model{}
	for _, r := range runs {
		if r.options.Method == linreg.Automatic {
			exact[r.options.Ridge] = r.Model
		}
	}
	distances := slices.Repeat([]float64{math.NaN()}, len(runs))
	for i, r := range runs {
		if exact[r.options.Ridge] == nil {
			reference := regression{options: r.options}
			reference.options.Method, reference.options.Settings = linreg.Automatic, optmath.Settings{}
			if err := reference.fit(inv, d); err != nil {
				return nil, fmt.Errorf("the exact fit to compare with: %w", err)
			}
			exact[r.options.Ridge] = reference.Model
		}
		if reference := exact[r.options.Ridge]; reference.Err() == nil {
			distances[i] = r.Distance(reference)
		}
	}
	return distances, nil
}

func printRegressionCosts(inv *invocation, runs []*regression, distances []float64, tested bool) {
	titles := []string{"method", "status", "ms", "passes", "objective", "R²", "from exact", "test RMSE"}
	if !tested {
		titles = titles[:len(titles)-1]
	}
	var table report.Table
	table.Header(titles...)
	for i, r := range runs {
		cells := []any{
			r.name, string(r.Status), milliseconds(r.seconds), r.Passes,
			figure(r.Objective, 9), figure(r.RSquared, 6), figure(distances[i], 2),
		}
		if tested {
			cells = append(cells, figure(r.test.Errors.RMSE(), 6))
		}
		table.Row(cells...)
	}
	inv.table(&table)
}

func milliseconds(seconds float64) report.Numeral {
	return report.Numeral(fmt.Sprintf("%.2f", 1000*seconds))
}

// printSideBySide shows the coefficients that each method found.
func (inv *invocation) printSideBySide(methods []string, fits []*model.Table) {
	var table report.Table
	table.Header(append([]string{"term"}, methods...)...)
	terms := fits[0].Estimates
	shown := inv.shownTerms(len(terms))
	for j, term := range terms[:shown] {
		cells := []any{term.Name}
		for _, fit := range fits {
			cells = append(cells, fit.Estimates[j].Value)
		}
		table.Row(cells...)
	}
	inv.table(&table)
	inv.printHiddenTerms(len(terms) - shown)
	inv.printf("\n")
}

// comparedOutcome fails only if the comparison was cut short, or no method
// has an answer: that one of them fails is a finding.
func comparedOutcome(runs []optmath.Outcome) optmath.Outcome {
	outcome, answered := optmath.Outcome{Status: optmath.Converged}, 0
	for _, r := range runs {
		outcome.Iterations += r.Iterations
		if r.Status != optmath.Converged {
			outcome.Status = optmath.Stopped
		}
		if r.Err() == nil {
			answered++
		}
	}
	outcome.Message = fmt.Sprintf("%d of %d methods gave a fit", answered, len(runs))
	if slices.ContainsFunc(runs, func(r optmath.Outcome) bool { return r.Status == optmath.Canceled }) {
		outcome.Status = optmath.Canceled
	} else if answered == 0 {
		outcome.Status = runs[0].Status
	}
	return outcome
}
