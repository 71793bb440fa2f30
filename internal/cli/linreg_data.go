package cli

import (
	"errors"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/dataset"
	"github.com/optmath/optmath/linreg"
)

// regressionData is the rows that linreg fits, and those that it scores.
type regressionData struct {
	schema *dataset.Schema
	train  *dataset.File  // nil for the synthetic example
	table  *dataset.Table // nil if the rows are streamed
	test   *dataset.File  // nil without --test or --holdout
	opened []*dataset.File
}

func (f *linregFlags) open(inv *invocation, args []string, runs []*regression) (d *regressionData, err error) {
	if len(args) == 0 {
		d = syntheticHouses()
	} else {
		file, err := f.table.open(inv, args[0])
		if err != nil {
			return nil, err
		}
		d = &regressionData{schema: file.Schema, train: file, opened: []*dataset.File{file}}
	}
	if f.holdout > 0 {
		d.train, d.test, err = d.train.Split(f.holdout, f.options.Seed)
	} else if d.test, err = f.table.openTest(inv, d.schema); d.test != nil {
		d.opened = append(d.opened, d.test)
	}
	if err == nil && d.table == nil && (anyIterative(runs) || d.train.Sparse()) {
		d.table, err = d.train.Load(inv.ctx)
	}
	if err != nil {
		d.close()
	}
	return d, err
}

func (d *regressionData) close() {
	for _, file := range d.opened {
		_ = file.Close() // it was only read
	}
}

const syntheticDescription = "synthetic houses: 1000 rows, price = 50 + 0.1·area + 10·bedrooms − 0.5·age + noise\n"

// syntheticHouses has features of very different sizes, so that scaling matters.
func syntheticHouses() *regressionData {
	const rows = 1000
	random := rand.New(rand.NewPCG(1, 2))
	x, y := mat.NewDense(rows, 3, nil), make([]float64, rows)
	for i := range rows {
		bedrooms, age := float64(1+random.IntN(5)), float64(random.IntN(80))
		area := 400 + 300*bedrooms + float64(random.IntN(900))
		x.SetRow(i, []float64{area, bedrooms, age})
		y[i] = 50 + 0.1*area + 10*bedrooms - 0.5*age + 15*random.NormFloat64()
	}
	schema := &dataset.Schema{
		Features: []dataset.Column{{Name: "area"}, {Name: "bedrooms"}, {Name: "age"}}, Target: dataset.Column{Name: "price"},
		Columns: []string{"area", "bedrooms", "age", "price"},
	}
	return &regressionData{schema: schema, table: &dataset.Table{X: x, Y: y}}
}

func (d *regressionData) describe() string {
	if d.train == nil {
		return syntheticDescription
	}
	return describeTable(d.train)
}

// fit gives r its model. It returns an error only if there is none.
func (d *regressionData) fit(inv *invocation, r *regression) (err error) {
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
func (d *regressionData) source(inv *invocation, reading *float64) linreg.Source {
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

// score scores every run on the test rows, in one pass. If time runs out, the
// fits are still reported, with no scores.
func (d *regressionData) score(inv *invocation, runs []*regression) error {
	if d.test == nil {
		return nil
	}
	err := d.test.Scan(inv.ctx, func(block *dataset.Table) error {
		for _, r := range runs {
			predicted, err := r.Predict(block.X)
			if err != nil {
				return err
			}
			r.test.Add(predicted, block.Y)
		}
		return nil
	})
	if cause := inv.ctx.Err(); cause != nil && errors.Is(err, cause) {
		d.test = nil
		for _, r := range runs {
			r.Status, r.Message = optmath.Canceled, "stopped before the test rows were scored; "+r.Message
		}
		return nil
	}
	return err
}
