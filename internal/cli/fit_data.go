package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/curvefit"
	"github.com/optmath/optmath/dataset"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/names"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/model"
)

// curveData is a typed model with the rows that it is fitted to. It is the formula.Data
// through which the model reads them, so that their weights come from the same rows.
type curveData struct {
	file         *dataset.File
	ctx          context.Context
	weightColumn string
	columns      formula.Columns

	typed *formula.Model
	start []float64  // nil if none was given
	test  *curveData // nil without --test or --holdout
}

func (d *curveData) Names() []string { return d.file.Names() }

func (d *curveData) Load(wanted []string) ([][]float64, error) {
	all := slices.Clone(wanted)
	if d.weightColumn != "" && !slices.Contains(all, d.weightColumn) {
		all = append(all, d.weightColumn)
	}
	columns, err := d.file.Columns(d.ctx, all)
	if err != nil {
		return nil, err
	}
	d.columns = formula.Columns{}
	for j, name := range all {
		d.columns[name] = columns[j]
	}
	if d.file.Rows == 1 && d.typed == nil {
		return nil, fmt.Errorf("%s has only 1 row, which is too few for a curve", d.file.Name)
	}
	return columns[:len(wanted)], nil
}

func (d *curveData) weights() []float64 { return d.columns[d.weightColumn] }

// read reads the model with its data, its start and the rows to score it on.
func (c *fitCommand) read(inv *invocation, path, text string) (*curveData, error) {
	if strings.Contains(path, "=") && !strings.Contains(text, "=") && !inv.exists(path) {
		return nil, errors.New("the data file comes before the model")
	}
	text, err := readFormula(inv.ctx, text)
	if err != nil {
		return nil, err
	}
	d := &curveData{ctx: inv.ctx, weightColumn: cmp.Or(c.sigma, c.weights)}
	if d.file, err = inv.openNumbers(path, c.tableFlags.options); err != nil {
		return nil, err
	}
	if d.weightColumn != "" && !slices.Contains(d.Names(), d.weightColumn) {
		return nil, fmt.Errorf("%s: %w", wordIf(c.sigma != "", "--sigma", "--weights"), names.Unknown("column", d.weightColumn, d.Names()))
	}
	options, err := c.problem.options(&problemFiles{inv: inv, options: c.tableFlags.options})
	if err != nil {
		return nil, err
	}
	options.Data = d
	if d.typed, err = formula.ReadModel(text, options); err != nil {
		return nil, err
	}
	if c.problem.start != nil {
		if err := d.typed.Problem.SetStart(startText(c.problem.start)); err != nil {
			return nil, fmt.Errorf("--x0: %w", err)
		}
	}
	if start := d.typed.Start(); slices.ContainsFunc(start, check.Finite) {
		d.start = start
	}
	return c.setTestAside(inv, d)
}

func (c *fitCommand) setTestAside(inv *invocation, d *curveData) (_ *curveData, err error) {
	switch {
	case d.typed.Response == nil: // the fit will refuse it
	case c.holdout > 0:
		train, test, err := dataOf(d.rowNumbers(true).table).Holdout(c.holdout, false, c.seed)
		if err != nil {
			return nil, err
		}
		kept, err := d.subset(train.X)
		if err == nil {
			kept.test, err = d.subset(test.X)
		}
		return kept, err
	case c.testPath != "":
		d.test = &curveData{ctx: inv.ctx, typed: d.typed}
		if d.test.file, err = inv.openNumbers(c.testPath, c.tableFlags.options); err != nil {
			return nil, err
		}
		if _, err := d.test.Load(slices.DeleteFunc(d.columns.Names(), func(name string) bool { return d.typed.Column(name) == nil })); err != nil {
			return nil, err
		}
		err = d.test.bind(d.typed)
	}
	return d, err
}

func (d *curveData) bind(typed *formula.Model) (err error) {
	columns := formula.Columns{}
	for name, column := range d.columns {
		if columns[name] = column; len(column) == 1 { // which would be taken for a constant
			columns[name] = []float64{column[0], column[0]}
		}
	}
	d.typed, err = typed.WithData(columns)
	return err
}

// rowNumbers returns the rows as package model splits them, if they are needed. Their X holds only their numbers.
func (d *curveData) rowNumbers(needed bool) *trainingData {
	if !needed {
		return nil
	}
	numbers := mat.NewDense(d.typed.Rows, 1, nil)
	numbers.Apply(func(i, _ int, _ float64) float64 { return float64(i) }, numbers)
	return &trainingData{table: &dataset.Table{X: numbers, Y: d.typed.Response}}
}

// subset returns the rows with some numbers.
func (d *curveData) subset(numbers mat.Matrix) (*curveData, error) {
	part, rows := *d, mat.Col(nil, 0, numbers)
	part.columns = formula.Columns{}
	for name, column := range d.columns {
		for _, row := range rows {
			part.columns[name] = append(part.columns[name], column[int(row)])
		}
	}
	err := part.bind(d.typed)
	return &part, err
}

// features returns the X from which the model predicts its rows.
func (d *curveData) features() mat.Matrix {
	x := mat.NewDense(len(d.columns[d.typed.Columns[0]]), len(d.typed.Columns), nil)
	for j, name := range d.typed.Columns {
		x.SetCol(j, d.columns[name])
	}
	return x
}

// score returns how well a model predicts the rows.
func (d *curveData) score(ctx context.Context, m *curvefit.Model) (*model.Score, error) {
	predicted, err := m.Predict(context.WithoutCancel(ctx), d.features())
	if err != nil {
		return nil, err
	}
	score := &model.Score{}
	score.Add(model.Predictions{Truth: d.typed.Response[:len(predicted)], Predicted: predicted})
	return score, nil
}

// byRowNumber predicts the rows whose numbers it is given.
type byRowNumber struct {
	model *curvefit.Model
	all   *curveData
}

func (b byRowNumber) Predict(ctx context.Context, numbers mat.Matrix) ([]float64, error) {
	part, err := b.all.subset(numbers)
	if err != nil {
		return nil, err
	}
	return b.model.Predict(ctx, part.features())
}

// explain adds the file and the row's own cells to an error in one row. Rows that were left out make its number a poor guide.
func (d *curveData) explain(err error) error {
	bad, inRow := errors.AsType[*curvefit.RowError](err)
	if !inRow {
		return err
	}
	var cells []string
	for _, name := range d.columns.Names() {
		cells = append(cells, name+" = "+report.Number(d.columns[name][bad.Row]))
	}
	kept := wordIf(d.typed.Rows < d.file.Rows+d.file.Dropped, " of those that are used", "")
	return fmt.Errorf("%s, row %d%s (%s): %s", d.file.Name, bad.Row+1, kept, strings.Join(cells, ", "), bad.Reason)
}

// schema says how predict is to read a file. A left side that is a formula is no column of one, so it is not scored.
func (d *curveData) schema() *dataset.Schema {
	schema := model.Columns(d.typed.Columns, strings.Trim(d.typed.Left(), "`"))
	for name, column := range d.columns {
		if &column[0] == &d.typed.Response[0] && !slices.Contains(d.typed.Columns, name) {
			schema.Target.Name = name
		}
	}
	schema.Columns, schema.Decimal, schema.Separator = d.Names(), d.file.Schema.Decimal, d.file.Schema.Separator
	return schema
}

// misspellings names each parameter that looks like a slip for a column, and would silently be fitted.
func (d *curveData) misspellings() (notes []string) {
	const shortest = 4
	for _, parameter := range d.typed.Variables {
		column := names.Nearest(parameter, d.Names())
		if !strings.EqualFold(parameter, column) && len(column) >= shortest && !strings.HasPrefix(parameter, column) {
			notes = append(notes, fmt.Sprintf("%s is no column, so it was fitted as a parameter; did you mean the column %s?", parameter, column))
		}
	}
	return append(notes, caseSlips(d.typed.Problem, d.Names())...)
}
