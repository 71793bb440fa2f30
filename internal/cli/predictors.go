package cli

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/dataset"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/rows"
	"github.com/optmath/optmath/model"
)

// furtherColumns are what --interval or --probability add to each prediction.
type furtherColumns struct {
	key    string // in JSON, of a list for each row
	titles []string
	of     func(ctx context.Context, x mat.Matrix) (*mat.Dense, error)
}

// furtherColumns returns nil if none are asked for.
func (p *predictCommand) furtherColumns(saved *model.Saved) (*furtherColumns, error) {
	kind := saved.Model.Signature().Kind
	intervals, hasIntervals := saved.Model.(model.IntervalModel)
	classifier, hasProbabilities := saved.Model.(model.ProbabilityModel)
	switch {
	case p.interval != 0 && !hasIntervals:
		return nil, fmt.Errorf("--interval: a model of %s has no intervals", kind)
	case p.probability && !hasProbabilities:
		return nil, fmt.Errorf("--probability: a model of %s gives no probabilities; one of logreg does", kind)
	case p.interval != 0 && !p.probability:
		return intervalColumns(intervals, p.interval), nil
	case p.probability:
		columns := &furtherColumns{key: "probabilities", of: classifier.Probabilities}
		for _, class := range classifier.Signature().Classes {
			columns.titles = append(columns.titles, "p("+saved.Schema.Label(class)+")")
		}
		if p.interval != 0 {
			return columns.followedBy(intervalColumns(intervals, p.interval)), nil
		}
		return columns, nil
	}
	return nil, nil
}

func (c *furtherColumns) followedBy(next *furtherColumns) *furtherColumns {
	return &furtherColumns{key: next.key, titles: slices.Concat(c.titles, next.titles), of: func(ctx context.Context, x mat.Matrix) (*mat.Dense, error) {
		left, err := c.of(ctx, x)
		if err != nil {
			return nil, err
		}
		right, err := next.of(ctx, x)
		if err != nil {
			return nil, err
		}
		var both mat.Dense
		both.Augment(left, right)
		return &both, nil
	}}
}

// intervalColumns gives a classifier the interval of its probability, and a
// regression those of a new observation and of the mean.
func intervalColumns(m model.IntervalModel, confidence float64) *furtherColumns {
	titles, isClassifier := []string{"low", "high", "mean_low", "mean_high"}, m.Signature().Classes != nil
	if isClassifier {
		titles = []string{"probability", "low", "high"}
	}
	return &furtherColumns{key: "intervals", titles: titles, of: func(ctx context.Context, x mat.Matrix) (*mat.Dense, error) {
		intervals, err := m.Intervals(ctx, x, confidence)
		if err != nil {
			return nil, err
		}
		columns := mat.NewDense(len(intervals), len(titles), nil)
		for i, interval := range intervals {
			if isClassifier {
				columns.SetRow(i, []float64{interval.Value, interval.MeanLow, interval.MeanHigh})
			} else {
				columns.SetRow(i, []float64{interval.Low, interval.High, interval.MeanLow, interval.MeanHigh})
			}
		}
		return columns, nil
	}}
}

// predictBlock predicts and scores the rows of a block, apart from incomplete ones.
func predictBlock(ctx context.Context, m model.Model, block *dataset.Table, out *predictions, score *model.Score) error {
	incomplete, err := fillIncomplete(block.X)
	if err != nil {
		return err
	}
	predicted, err := m.Predict(ctx, block.X)
	if err != nil {
		return err
	}
	var further *mat.Dense
	if out.further != nil {
		if further, err = out.further.of(ctx, block.X); err != nil {
			return err
		}
	}
	var known model.Predictions
	for i, value := range predicted {
		if !incomplete[i] && block.Y != nil && !math.IsNaN(block.Y[i]) {
			known.Truth, known.Predicted = append(known.Truth, block.Y[i]), append(known.Predicted, value)
		}
		var figures []float64
		if further != nil {
			figures = further.RawRowView(i)
		}
		out.add(value, figures, !incomplete[i])
	}
	score.Add(known)
	return nil
}

// fillIncomplete marks the rows that miss a value. As models take only finite
// rows, it overwrites each with a complete one, or with ones if there is none.
func fillIncomplete(x mat.Matrix) ([]bool, error) {
	samples, err := rows.Of(x, 0)
	if err != nil {
		return nil, err
	}
	incomplete, complete := make([]bool, samples.Rows), -1
	for i := range incomplete {
		_, value := samples.Row(i)
		if incomplete[i] = !kernel.AllFinite(value); !incomplete[i] {
			complete = i
		}
	}
	for i := range incomplete {
		if index, value := samples.Row(i); incomplete[i] && index == nil && complete >= 0 {
			samples.CopyRow(value, complete)
		} else if incomplete[i] {
			for k := range value {
				value[k] = 1
			}
		}
	}
	return incomplete, nil
}
