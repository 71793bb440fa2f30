package cli

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/dataset"
	"github.com/optmath/optmath/linreg"
	"github.com/optmath/optmath/model"
)

// syntheticHouses has features of very different sizes, so that scaling matters.
func syntheticHouses() *trainingData {
	const rows = 1000
	random := rand.New(rand.NewPCG(1, 2))
	x, y := mat.NewDense(rows, 3, nil), make([]float64, rows)
	for i := range rows {
		bedrooms, age := float64(1+random.IntN(5)), float64(random.IntN(80))
		area := 400 + 300*bedrooms + float64(random.IntN(900))
		x.SetRow(i, []float64{area, bedrooms, age})
		y[i] = 50 + 0.1*area + 10*bedrooms - 0.5*age + 15*random.NormFloat64()
	}
	return &trainingData{
		schema: model.Columns([]string{"area", "bedrooms", "age"}, "price"), table: &dataset.Table{X: x, Y: y},
		example: "synthetic houses: 1000 rows, price = 50 + 0.1·area + 10·bedrooms − 0.5·age + noise",
	}
}

// fit gives r its model. It returns an error only if there is none.
func (r *regression) fit(inv *invocation, d *trainingData) (err error) {
	o, shared := r.options, inv.settings(r.history)
	o.MaxMemory, o.Observer, o.Indicators = shared.MaxMemory, shared.Observer, d.schema.Indicators()
	if d.table != nil {
		o.Weights = d.table.Weights
		r.seconds = timed(func() { r.Model, err = linreg.Fit(inv.ctx, d.table.X, d.table.Y, &o) })
	} else {
		var reading float64
		r.seconds = timed(func() { r.Model, err = linreg.FitStream(inv.ctx, d.schema.Width(), d.source(inv, &reading), &o) })
		r.seconds -= reading
	}
	if r.Model == nil {
		return err
	}
	return nil
}

// source streams the training rows, and adds up the seconds spent waiting for them.
func (d *trainingData) source(inv *invocation, reading *float64) linreg.Source {
	return func(visit func(mat.Matrix, []float64, []float64) error) (err error) {
		var solving float64
		*reading += timed(func() {
			err = d.train.Scan(inv.ctx, func(block *dataset.Table) (err error) {
				solving += timed(func() { err = visit(block.X, block.Y, block.Weights) })
				return err
			})
		})
		*reading -= solving
		return err
	}
}

// score scores every run on the test rows.
func (f *linregFlags) score(inv *invocation, d *trainingData, runs []*regression) error {
	var models []model.Predictor
	for _, r := range runs {
		models = append(models, r.Model)
	}
	scores, err := f.scoreTest(inv.ctx, d, models...)
	for k, r := range runs {
		r.test = scores[k]
		d.noteUnscored(&r.Outcome, r.test)
	}
	return err
}
