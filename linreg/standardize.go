package linreg

import (
	"cmp"
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/lsq"
	"github.com/optmath/optmath/internal/rows"
)

// standardized fits a copy of the terms that have the deviation 1, so that the
// ridge treats them alike, and returns to the user's units.
func (f *fitter) standardized(data lsq.Block) (*Model, error) {
	if err := cmp.Or(f.terms.CheckFinite(data), f.fitsTerms(data)); err != nil {
		return nil, err
	}
	x := f.terms.Expand(data.ByRows())
	scaling := x.Standardization(!f.NoIntercept)
	if data.Weights != nil {
		weighScale(scaling.Scale, x.Standardized(scaling), data.Weights, !f.NoIntercept)
	}
	inner := *f
	inner.terms, inner.Degree, inner.Indicators = lsq.NewTerms(x.Cols, 1, nil), 0, nil
	if f.Observer != nil {
		all := make([]float64, 1+x.Cols)
		inner.Observer = func(it optmath.Iteration) {
			shown := all[len(all)-len(it.X):]
			copy(shown, it.X)
			all[0], it.X = scaling.Unscale(all[1:], all[0]), shown
			f.Observer(it)
		}
		inner.monitor.Observer = inner.Observer
	}
	m, err := inner.fit(lsq.Block{X: x.Standardized(scaling), Y: data.Y, Weights: data.Weights})
	if m != nil {
		m.Intercept = scaling.Unscale(m.Coef, m.Intercept)
		m.Features, m.Degree, m.Indicators = f.terms.Features, max(f.Degree, 1), slices.Clone(f.Indicators)
	}
	return m, err
}

// weighScale turns each scale into a weighted deviation, given the columns z that it has standardized.
func weighScale(scale []float64, z *rows.Matrix, weights []float64, centre bool) {
	const constant = 1e-14
	total, means, squares := kernel.Sum(weights), make([]float64, z.Cols), make([]float64, z.Cols)
	for i, w := range weights {
		index, value := z.Row(i)
		for k, v := range value {
			j := rows.Column(index, k)
			means[j], squares[j] = means[j]+w/total*v, squares[j]+w/total*v*v
		}
	}
	for j, variance := range squares {
		if centre {
			variance -= means[j] * means[j]
		}
		if variance > constant*squares[j] {
			scale[j] *= math.Sqrt(variance)
		}
	}
}
