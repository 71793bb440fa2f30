package logreg

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/rows"
	"github.com/optmath/optmath/model"
)

// eachRow visits the rows of x with a score for each class, whose softmax is its probability.
func (m *Model) eachRow(ctx context.Context, x mat.Matrix, begin func(*rows.Matrix), visit func(i int, scores []float64)) error {
	const rowsBetweenChecks = 1024
	samples, err := rows.Of(x, 0)
	if err := cmp.Or(m.validate(), err); err != nil {
		return err
	}
	if samples.Cols != m.Features {
		return check.BadInput("X has %d columns, but the model has %d features", samples.Cols, m.Features)
	}
	begin(samples)
	scores := make([]float64, len(m.Classes))
	for i := range samples.Rows {
		if i%rowsBetweenChecks == 0 && ctx.Err() != nil {
			return model.Canceled(ctx)
		}
		scores[0] = 0
		for k, coef := range m.Coef {
			score := m.Intercept[k] + samples.Dot(i, coef)
			if !check.Finite(score) {
				return cmp.Or(samples.CheckFinite(), check.BadInput("the log-odds of row %d of X overflow", i))
			}
			scores[len(scores)-len(m.Coef)+k] = score
		}
		visit(i, scores)
	}
	return nil
}

// softmax turns scores into probabilities.
func softmax(scores []float64) {
	top, total := floats.Max(scores), 0.0
	for k, score := range scores {
		if scores[k] = 1; score < top {
			scores[k] = math.Exp(score - top)
		}
		total += scores[k]
	}
	for k := range scores {
		scores[k] /= total
	}
}

// Predict returns the label of the likeliest class for each row of x. A tie goes to the smaller label.
func (m *Model) Predict(ctx context.Context, x mat.Matrix) (labels []float64, err error) {
	err = m.eachRow(ctx, x, func(samples *rows.Matrix) { labels = make([]float64, samples.Rows) },
		func(i int, scores []float64) { labels[i] = m.Classes[floats.MaxIdx(scores)] })
	if err != nil {
		return nil, err
	}
	return labels, nil
}

// Probabilities has a row for each row of x, and a column for each class.
func (m *Model) Probabilities(ctx context.Context, x mat.Matrix) (p *mat.Dense, err error) {
	err = m.eachRow(ctx, x, func(samples *rows.Matrix) { p = mat.NewDense(samples.Rows, len(m.Classes), nil) },
		func(i int, scores []float64) {
			softmax(scores)
			p.SetRow(i, scores)
		})
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Intervals gives each row of x a probability, with its confidence interval in
// MeanLow and MeanHigh: that of the second of two classes, or that of the likeliest
// of more. The interval is Wald's for the log-odds of that class, and so lies
// between 0 and 1. It needs a fit with standard errors.
func (m *Model) Intervals(ctx context.Context, x mat.Matrix, confidence float64) (intervals []model.Interval, err error) {
	critical, err := model.CriticalValue(confidence, model.Normal)
	if err != nil {
		return nil, err
	}
	if m.root.Rows == 0 {
		return nil, check.BadInput("the model has no covariance: that needs a fit by Newton's method with no penalty, "+
			"and is saved for up to %d coefficients", mostSavedCovariances)
	}
	var samples *rows.Matrix
	row, gradient, product := make([]float64, 1+m.Features), make([]float64, m.root.Cols), make([]float64, m.root.Rows)
	begin := func(of *rows.Matrix) { samples, intervals, row[0] = of, make([]model.Interval, of.Rows), 1 }
	err = m.eachRow(ctx, x, begin, func(i int, scores []float64) {
		class := 1
		if len(scores) > 2 {
			class = floats.MaxIdx(scores)
		}
		own := scores[class]
		scores[class] = math.Inf(-1)
		logOdds := own - floats.LogSumExp(scores)
		softmax(scores) // minus these are the derivatives of the log-odds in the other scores
		scores[class] = -1
		samples.CopyRow(row[1:], i)
		for k, slope := range scores[len(scores)-len(m.Coef):] {
			kernel.Scale(gradient[k*len(row):][:len(row)], slope, row)
		}
		kernel.MulVec(product, m.root, gradient)
		reach := critical * kernel.Norm(product)
		intervals[i] = model.Interval{
			Value: logistic(logOdds), MeanLow: logistic(logOdds - reach), MeanHigh: logistic(logOdds + reach), Low: math.NaN(), High: math.NaN(),
		}
	})
	if err != nil {
		return nil, err
	}
	return intervals, nil
}

func logistic(logOdds float64) float64 { return 1 / (1 + math.Exp(-logOdds)) }
