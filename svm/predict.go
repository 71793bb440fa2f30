package svm

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/feature"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/rows"
	"github.com/optmath/optmath/internal/run"
	"github.com/optmath/optmath/sparse"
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
	labels, votes, contests := make([]float64, 0, x.Rows), make([]int, len(m.Classes)), pairs(len(m.Classes))
	err := m.eachDecision(ctx, x, func(values []float64) {
		clear(votes)
		for k, contest := range contests {
			if values[k] > 0 {
				votes[contest.positive]++
			} else {
				votes[contest.negative]++
			}
		}
		labels = append(labels, m.Classes[slices.Index(votes, slices.Max(votes))])
	})
	if err != nil {
		return nil, err
	}
	return labels, nil
}

// Decision returns the decision values w·x + b, with a row for each row of x and
// a column for each machine. They are 0 on the boundary and ±1 on the margins.
func (m *Model) Decision(ctx context.Context, x mat.Matrix) (*mat.Dense, error) {
	samples, err := m.checkSamples(x)
	if err != nil {
		return nil, err
	}
	if err := run.Fits(0, samples.Rows, len(m.Machines), "ask for fewer rows at a time"); err != nil {
		return nil, err
	}
	all := make([]float64, 0, samples.Rows*len(m.Machines))
	if err := m.eachDecision(ctx, samples, func(values []float64) { all = append(all, values...) }); err != nil {
		return nil, err
	}
	return mat.NewDense(samples.Rows, len(m.Machines), all), nil
}

func (m *Model) checkSamples(x mat.Matrix) (*rows.Matrix, error) {
	samples, err := rows.Of(x, 0)
	switch {
	case err != nil:
		return nil, err
	case len(m.Machines) == 0:
		return nil, run.BadInput("the model has not been trained")
	case samples.Cols < m.Features || samples.Cols > m.Features && samples.Sparse == nil:
		return nil, run.BadInput("X has %d columns, but the model has %d features", samples.Cols, m.Features)
	}
	return samples, samples.CheckFinite()
}

// eachDecision hands over the machines' decision values for each row in turn.
// It works in blocks of rows, so that many classes need little memory.
func (m *Model) eachDecision(ctx context.Context, x *rows.Matrix, use func(values []float64)) error {
	const blockValues, longestBlock = 1 << 20, 1 << 13
	coefficients, values := m.byTerm(), make([]float64, len(m.Machines))
	for block := range slices.Chunk(count(x.Rows), min(max(blockValues/len(values), 1), longestBlock)) {
		if err := ctx.Err(); err != nil {
			return fmt.Errorf("%w (%w)", optmath.ErrCanceled, err)
		}
		expansions := m.kernelExpansions(x, block, coefficients)
		for place, i := range block {
			for k := range values {
				values[k] = m.Machines[k].Intercept
			}
			if m.Kernel == Linear {
				addLinearTerms(values, x, i, coefficients)
			}
			for k := range expansions.Rows {
				values[k] += expansions.At(k, place)
			}
			if !kernel.AllFinite(values) {
				return run.BadInput("row %d of X is so large that its decision value overflows", i)
			}
			use(values)
		}
	}
	return nil
}

func addLinearTerms(values []float64, x *rows.Matrix, i int, coefficients *sparse.CSR) {
	index, value := x.Row(i)
	for k, v := range value {
		if j := rows.Column(index, k); j < coefficients.Rows {
			machines, weights := coefficients.Row(j)
			if len(machines) == len(values) {
				kernel.AddScaled(values, v, weights)
			} else {
				kernel.SparseAddScaled(values, v, machines, weights)
			}
		}
	}
}

// kernelExpansions returns w·x for each machine and each row of a block. It is
// empty for a linear model.
func (m *Model) kernelExpansions(x *rows.Matrix, block []int, coefficients *sparse.CSR) (expansions kernel.Matrix) {
	if m.Kernel == Linear {
		return expansions
	}
	x = x.Subset(block)
	if m.scaling != nil {
		x = x.Standardized(*m.scaling)
	}
	expansions = kernel.NewMatrix(len(m.Machines), x.Rows)
	feature.AddExpansions(expansions, feature.Function{Gamma: m.Gamma, Coef0: m.Coef0, Degree: m.Degree}, x, m.vectors, coefficients)
	return expansions
}
