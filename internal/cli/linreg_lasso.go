package cli

import (
	"context"
	"iter"

	"github.com/optmath/optmath/linreg"
	"github.com/optmath/optmath/model"
)

// lassoModels fits paths by the first method.
func (f *linregFlags) lassoModels(inv *invocation, d *trainingData) lassoModels[*linreg.Model] {
	options := func(data model.Data, ridge float64) *linreg.Options {
		runs, _ := f.regressions(gridPoint{"ridge": ridge}) // run has seen any error
		o := runs[0].options
		o.MaxMemory, o.Indicators, o.Weights = int64(inv.maxMemory), d.schema.Indicators(), data.Weights
		return &o
	}
	var names []string
	return lassoModels[*linreg.Model]{
		degree: f.fitOptions.Degree,
		lassos: func(ctx context.Context, data model.Data) ([]float64, error) {
			return linreg.Lassos(ctx, data.X, data.Y, options(data, 0))
		},
		path: func(ctx context.Context, data model.Data, ridge float64, lassos []float64) iter.Seq2[*linreg.Model, error] {
			return linreg.Path(ctx, data.X, data.Y, lassos, options(data, ridge))
		},
		step: func(m *linreg.Model) pathStep {
			if names == nil {
				names = m.Names(d.schema.Terms())
			}
			return pathStep{status: m.Status, objective: m.Objective, gap: m.RelativeGap, terms: m.Coef, name: func(j int) string { return names[j] }}
		},
	}
}
