package svm

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/rows"
	"github.com/optmath/optmath/model"
)

// Predict returns the label of each row of x: the class with the most votes of
// the machines, or in a tie the first such class. A *sparse.CSR may have columns
// beyond those of training, which count as features that were always 0.
func (m *Model) Predict(ctx context.Context, x mat.Matrix) ([]float64, error) {
	samples, err := m.checkSamples(x)
	if err != nil {
		return nil, err
	}
	return m.predict(ctx, samples)
}

func (m *Model) predict(ctx context.Context, x *rows.Matrix) ([]float64, error) {
	labels := make([]float64, x.Rows)
	err := m.eachBlock(ctx, x, func(first int, values kernel.Matrix) {
		votes := make([]int, len(m.Classes))
		for k := range values.Rows {
			labels[first+k] = m.Classes[vote(votes, values.Row(k))]
		}
	})
	if err != nil {
		return nil, err
	}
	return labels, nil
}

// vote returns the place of the class that wins most of its pairs.
func vote(votes []int, values []float64) (winner int) {
	clear(votes)
	for negative := range votes {
		rivals, lost := votes[negative+1:], 0
		for k, value := range values[:len(rivals)] {
			win := 0 // a number and not a branch, which would be mispredicted
			if value > 0 {
				win = 1
			}
			rivals[k] += win
			lost += win
		}
		votes[negative] += len(rivals) - lost
		if votes[negative] > votes[winner] {
			winner = negative
		}
		values = values[len(rivals):]
	}
	return winner
}

// Decision returns the decision values w·x + b, with a row for each row of x and
// a column for each machine. They are 0 on the boundary and ±1 on the margins.
func (m *Model) Decision(ctx context.Context, x mat.Matrix) (*mat.Dense, error) {
	samples, err := m.checkSamples(x)
	if err != nil {
		return nil, err
	}
	if err := check.Fits(0, samples.Rows, len(m.Machines), "ask for fewer rows at a time"); err != nil {
		return nil, err
	}
	all := kernel.NewMatrix(samples.Rows, len(m.Machines))
	if err := m.eachBlock(ctx, samples, func(first int, values kernel.Matrix) {
		kernel.Copy(all.Slice(first, first+values.Rows, 0, all.Cols), values)
	}); err != nil {
		return nil, err
	}
	return mat.NewDense(all.Rows, all.Cols, all.Data), nil
}

func (m *Model) checkSamples(x mat.Matrix) (*rows.Matrix, error) {
	samples, err := rows.Of(x, 0)
	switch {
	case err != nil:
		return nil, err
	case len(m.Machines) == 0:
		return nil, check.BadInput("the model has not been trained")
	case samples.Cols < m.Features || samples.Cols > m.Features && samples.Sparse == nil:
		return nil, check.BadInput("X has %d columns, but the model has %d features", samples.Cols, m.Features)
	}
	return samples, samples.CheckFinite()
}

// eachBlock hands over the decision values of the rows of x, a block at a time
// so that many classes need little memory. Calls may be concurrent.
func (m *Model) eachBlock(ctx context.Context, x *rows.Matrix, use func(first int, values kernel.Matrix)) error {
	d := m.decider()
	pieces := min(kernel.Workers(), 1+x.Rows/d.blockRows)
	errs := make([]error, pieces)
	kernel.Parallel(pieces, func(piece int) {
		from, to := kernel.Span(piece, pieces, x.Rows)
		errs[piece] = m.decide(ctx, d, x, from, to, use)
	})
	return cmp.Or(errs...)
}

// decide is eachBlock for the rows [from, to).
func (m *Model) decide(ctx context.Context, d *decider, x *rows.Matrix, from, to int, use func(int, kernel.Matrix)) error {
	values, terms := kernel.NewMatrix(min(d.blockRows, to-from), len(m.Machines)), new(rows.Matrix)
	intercepts := make([]float64, len(m.Machines))
	for k := range intercepts {
		intercepts[k] = m.Machines[k].Intercept
	}
	intercepts = slices.Repeat(intercepts, values.Rows)
	for first := from; first < to; first += values.Rows {
		if err := model.Canceled(ctx); err != nil {
			return err
		}
		values.Rows = min(values.Rows, to-first)
		d.scores(values, terms, x, first)
		all := values.Data[:values.Rows*values.Cols]
		if kernel.Add(all, all, intercepts[:len(all)]); !kernel.AllFinite(all) {
			place := slices.IndexFunc(all, func(v float64) bool { return !check.Finite(v) })
			return check.BadInput("row %d of X is so large that its decision value overflows", first+place/values.Cols)
		}
		use(first, values)
	}
	return nil
}
