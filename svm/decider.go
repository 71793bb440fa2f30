package svm

import (
	"cmp"
	"sync"

	"github.com/optmath/optmath/internal/feature"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/rows"
	"github.com/optmath/optmath/sparse"
)

// decider is a model's coefficients, laid out for prediction. That takes far
// longer than predicting a row, so it is done once, on first use.
type decider struct {
	once    sync.Once
	weights *feature.Weights
	// expand sets terms to those of some rows. It is nil for a linear model.
	expand    func(terms, x *rows.Matrix)
	scaling   *rows.Standardization
	blockRows int
}

func (m *Model) decider() *decider {
	d := cmp.Or(m.prepared, new(decider)) // a model that was filled in by hand keeps none
	d.once.Do(func() {
		d.weights, d.scaling = feature.NewWeights(m.coefficients()), m.scaling
		values := len(m.Machines)
		if function, features := m.function(), m.Features; m.Expanded {
			d.expand = func(terms, x *rows.Matrix) { *terms = *function.Expand(x, features) }
		} else if m.Kernel != Linear {
			d.expand = feature.NewBasis(function, m.vectors).Expand
		}
		if d.expand != nil {
			values += m.terms()
		}
		d.blockRows = blockRows(values, m.Features)
	})
	return d
}

// blockRows chooses how many rows to predict at a time, if each makes so many
// values. A block should stay in the cache, but with many features it matters
// more that its rows share one pass over the model.
func blockRows(values, features int) int {
	const cachedValues, mostValues, sharingRows, mostRows = 1 << 16, 1 << 21, 64, 1 << 10
	wanted := max(cachedValues/values, min(features/2, sharingRows))
	return max(min(wanted, mostValues/values, mostRows), 1)
}

// coefficients returns a row for each machine, with a column for each term.
func (m *Model) coefficients() *sparse.CSR {
	c := &sparse.CSR{Rows: len(m.Machines), Cols: m.terms(), Start: make([]int, len(m.Machines)+1)}
	for k := range m.Machines {
		c.Start[k+1] = c.Start[k] + len(m.Machines[k].Terms)
	}
	c.Index, c.Value = make([]int32, c.Start[c.Rows]), make([]float64, c.Start[c.Rows])
	for k := range m.Machines {
		index, value := c.Row(k)
		copy(index, m.Machines[k].Terms)
		copy(value, m.Machines[k].Coefficients)
	}
	return c
}

// scores sets row k of dst to each machine's w·x for row first+k of x. A kernel
// model uses terms as work space.
func (d *decider) scores(dst kernel.Matrix, terms, x *rows.Matrix, first int) {
	if d.expand == nil {
		d.weights.Scores(dst, x, first)
		return
	}
	x = x.Subset(count(first, first+dst.Rows))
	if d.scaling != nil {
		x = x.Standardized(*d.scaling)
	}
	d.expand(terms, x)
	d.weights.Scores(dst, terms, 0)
}
