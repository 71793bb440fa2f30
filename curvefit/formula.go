package curvefit

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/guess"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/nls"
)

// FitFormula fits a typed model to the data that [formula.ReadModel] gave it, within its
// constraints. Unless the options have a start, it takes the model's own, and searches for
// what that lacks. The options may be nil.
func FitFormula(ctx context.Context, typed *formula.Model, options *Options) (*Model, error) {
	o := *cmp.Or(options, &Options{})
	if err := checkFormula(typed); err != nil {
		return nil, err
	}
	if start := typed.Start(); o.Start == nil && slices.ContainsFunc(start, check.Finite) {
		o.Start = start
	}
	f, err := newFitter(ctx, o, typed.Variables, typed.Rows, len(typed.Variables))
	if err != nil {
		return nil, err
	}
	if len(typed.Problem.Constraints) > 0 {
		if err := f.constrain(typed); err != nil {
			return nil, err
		}
	}
	m, err := f.fitCurve(typedCurve{typed}, typed.Response)
	if m != nil {
		m.setFormula(typed)
	}
	return m, err
}

func checkFormula(typed *formula.Model) error {
	switch {
	case typed == nil:
		return check.BadInput("the model is nil")
	case typed.Response == nil:
		return check.BadInput("the model needs a left side that names what was measured, as in y = %s", typed)
	case len(typed.Columns) == 0:
		return check.BadInput("the right side of the model holds no column of the data")
	}
	if unused := typed.Unused(); unused != nil {
		used := slices.DeleteFunc(slices.Clone(typed.Variables), func(name string) bool { return slices.Contains(unused, name) })
		return check.BadInput("the curve does not depend on %s; its parameters are %s", strings.Join(unused, " or "), strings.Join(used, ", "))
	}
	return nil
}

func (m *Model) setFormula(typed *formula.Model) {
	m.Columns, m.features, m.typed = typed.Columns, len(typed.Columns), typed
	rowByRow := sync.OnceValue(typedCurve{typed}.rowByRow)
	m.bind = func(x kernel.Matrix) (boundCurve, error) {
		if !rowByRow() {
			return nil, errWholeColumns
		}
		return typedCurve{typed}.with(columnsOf(x))
	}
}

var errWholeColumns = check.BadInput("the model reads whole columns, as mean(x) does, so it means nothing on other rows; write that number in its place")

// typedCurve is a typed model, with its rows.
type typedCurve struct{ *formula.Model }

func (c typedCurve) evaluate(values, jacobian, p []float64, from int) {
	c.Block(values, jacobian, p, from)
}

func (c typedCurve) describe(p *nls.Problem) {
	p.Linear = c.Linear()
	p.Concurrent, p.Whole = true, p.Linear == nil
}

// with returns the curve at other rows, which have a column for each of the model's.
func (c typedCurve) with(columns [][]float64) (typedCurve, error) {
	data := formula.Columns{}
	for j, name := range c.Columns {
		if data[name] = columns[j]; len(columns[j]) == 1 { // which would be taken for a constant
			data[name] = []float64{columns[j][0], columns[j][0]}
		}
	}
	other, err := c.WithData(data)
	return typedCurve{other}, err
}

func (c typedCurve) columns() (columns [][]float64) {
	for _, name := range c.Columns {
		columns = append(columns, c.Column(name))
	}
	return columns
}

func (c typedCurve) at(rows []int) (typedCurve, error) {
	columns := c.columns()
	for j := range columns {
		columns[j] = pick(columns[j], rows)
	}
	return c.with(columns)
}

func (c typedCurve) subset(rows []int) boundCurve {
	if c.rowByRow() {
		if part, err := c.at(rows); err == nil {
			return part
		}
	}
	return nil
}

// rowByRow reports whether a row's value stays the same among other rows, which it tries at
// a few points. That is not so where the formula reads a whole column.
func (c typedCurve) rowByRow() bool {
	rows := []int{c.Rows - 1, c.Rows / 3, c.Rows / 3}
	part, err := c.at(rows)
	if err != nil || !slices.Equal(part.Variables, c.Variables) || part.Rows != len(rows) {
		return false
	}
	const points, agreement = 8, 1e-9
	draw, random := part.guesser([]float64{1, 1, 1}).Draw, rand.New(rand.NewPCG(0, 0))
	for range points {
		p := slices.Repeat([]float64{math.NaN()}, len(c.Variables))
		draw(p, random)
		for i, row := range rows {
			var among, alone [1]float64
			c.Block(among[:], nil, p, row)
			part.Block(alone[:], nil, p, i)
			if math.Abs(among[0]-alone[0]) > agreement*math.Abs(among[0]) || math.IsNaN(among[0]) != math.IsNaN(alone[0]) {
				return false
			}
		}
	}
	return true
}

func (c typedCurve) guesser(y []float64) nls.Guesser {
	curve := c.Curve()
	if curve == nil {
		return blindGuesser(c.columns(), y)
	}
	const usualDraws, drawsPerFrequency, mostDraws = 64, 2, 4096
	data := guess.NewData(curve.Columns(nil), y)
	g := nls.Guesser{Groups: curve.Groups(), Draws: usualDraws, Draw: data.Guided(curve)}
	if curve.Waves() {
		g.Draws = min(max(usualDraws, drawsPerFrequency*len(y)), mostDraws)
	}
	return g
}

// constrain takes the bounds among a model's constraints, and keeps the rest for later.
func (f *fitter) constrain(typed *formula.Model) error {
	if err := check.Bounds("the parameters", f.Bounds, len(f.names)); err != nil {
		return err
	}
	bounds := typed.Problem.Bounds()
	for j := range f.names {
		lower, upper := f.Bounds.At(j)
		bounds.Lower[j], bounds.Upper[j] = max(bounds.Lower[j], lower), min(bounds.Upper[j], upper)
	}
	f.Bounds, f.Constraints = bounds, slices.Clone(f.Constraints)
	pattern := typed.Problem.ConstraintFunction().JacobianPattern
	for i, c := range typed.Problem.Constraints {
		if !c.G.Affine() || pattern.Start[i+1]-pattern.Start[i] != 1 {
			f.Constraints = append(f.Constraints, typedConstraint(c))
		}
	}
	return nil
}
