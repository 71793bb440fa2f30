package cli

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/chart"
	"github.com/optmath/optmath/internal/rows"
	"github.com/optmath/optmath/logreg"
)

// plotLogistic draws the first model, and where a textbook method is at work, the gap of each.
func (inv *invocation) plotLogistic(data *trainingData, chosen *choice, path *lassoPath, runs []*classification) error {
	return inv.plot(func() (*chart.Figure, error) {
		ctx := context.WithoutCancel(inv.ctx) // the rows and the grid are few
		r, target := runs[0], data.schema.Target.Name
		c := chart.Classifier{View: inv.picture.view(), Title: "logistic regression for " + target, Features: data.schema.Terms(), Classes: r.classNames(data), LogOdds: true}
		if r.Separation != nil {
			c.Title = "separated classes of " + target + ", which have no best fit"
		}
		c.Decide = func(grid *mat.Dense) ([]float64, error) { return logisticDecision(ctx, r.Model, grid) }
		sampler := rowSampler{total: len(data.table.Y)}
		x, picked, err := sampler.pick(data.table)
		if err != nil {
			return nil, err
		}
		decided, err := logisticDecision(ctx, r.Model, x)
		if err != nil {
			return nil, err
		}
		for k, i := range picked {
			if class, known := slices.BinarySearch(r.Classes, data.table.Y[i]); known {
				row := chart.Row{Number: i + 1, Class: class, Decision: decided[k]}
				for j := range min(r.Features, len(row.X)) {
					row.X[j] = x.At(k, j)
				}
				c.Rows = append(c.Rows, row)
			}
		}
		if c.ShowsRows() {
			c.Title += sampler.describe()
		} else if score, err := scoreRows(ctx, r.Model, dataOf(data.table)); err == nil {
			c.Confusion = score.Confusion.Matrix()
		}
		var histories []*history
		for _, r := range runs {
			if len(runs) > 1 || r.Method != logreg.Newton {
				histories = append(histories, r.history)
			}
		}
		figure, err := chart.Classification(c, pathsOf(histories)...)
		if err != nil {
			return nil, err
		}
		return path.picture(chosen, target, figure), nil
	})
}

// logisticDecision returns the log-odds for two classes, and otherwise the index of each predicted class.
func logisticDecision(ctx context.Context, m *logreg.Model, x mat.Matrix) ([]float64, error) {
	if len(m.Classes) > 2 {
		labels, err := m.Predict(ctx, x)
		return classIndices(labels, m.Classes), err
	}
	samples, err := rows.Of(x, 0)
	if err != nil {
		return nil, err
	}
	logOdds := make([]float64, samples.Rows)
	for i := range logOdds {
		logOdds[i] = m.Intercept[0] + samples.Dot(i, m.Coef[0])
	}
	return logOdds, nil
}
