package curvefit

import (
	"cmp"
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/guess"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/nls"
	"github.com/optmath/optmath/internal/rows"
)

// Curve is a model written in Go. It is given one row x of the data and the parameters p,
// and may neither modify nor keep them. Outside its domain it returns NaN.
type Curve struct {
	// Func returns the curve's value. Without FuncGrad, derivatives come from differences.
	Func func(x, p []float64) float64
	// FuncGrad returns the value too, and stores its derivatives in the parameters in grad.
	FuncGrad func(grad, x, p []float64) float64
	// Names names the parameters. It may be nil if Options.Start shows how many there are.
	Names []string
	// Concurrent allows calls from several goroutines at once.
	Concurrent bool
}

// Fit fits a curve to y, with a row of x for each of its entries. For a single column
// t, x is mat.NewVecDense(len(t), t). The options may be nil.
func Fit(ctx context.Context, curve Curve, x mat.Matrix, y []float64, options *Options) (*Model, error) {
	o := *cmp.Or(options, &Options{})
	parameters := cmp.Or(len(curve.Names), len(o.Start))
	data, err := denseRows(x, o.MaxMemory)
	switch {
	case err != nil:
		return nil, err
	case curve.Func == nil && curve.FuncGrad == nil:
		return nil, check.BadInput("the curve has neither Func nor FuncGrad")
	case parameters == 0:
		return nil, check.BadInput("give Curve.Names or Options.Start, to say how many parameters there are")
	case len(y) != data.Rows:
		return nil, check.BadInput("y has %d entries, but X has %d rows", len(y), data.Rows)
	}
	f, err := newFitter(ctx, o, curve.Names, len(y), parameters)
	if err != nil {
		return nil, err
	}
	m, err := f.fitCurve(&goCurve{curve, data}, y)
	if m != nil {
		m.features = data.Cols
		m.bind = func(x kernel.Matrix) (boundCurve, error) { return &goCurve{curve, x}, nil }
	}
	return m, err
}

// LeastSquares minimizes the sum of the squares of some residuals, from x0. Where their
// Jacobian is large and sparse, so is all of the work, and the model has no standard errors.
// The model cannot predict. The options may be nil, and their Start is not read.
func LeastSquares(ctx context.Context, residuals optmath.VectorFunction, x0 []float64, options *Options) (*Model, error) {
	o := *cmp.Or(options, &Options{})
	o.Start = x0
	f, err := newFitter(ctx, o, nil, residuals.Outputs, len(x0))
	if err != nil {
		return nil, err
	}
	p, err := nls.FromVector(f.ctx, residuals, x0, o.Bounds, f.factors, o.MaxMemory)
	if err != nil {
		return nil, err
	}
	p.Huber, p.Names = o.Huber, f.names
	return f.descend(p, x0)
}

// denseRows reads x, in place if it is a dense matrix or a vector.
func denseRows(x mat.Matrix, maxMemory int64) (kernel.Matrix, error) {
	if rows.Absent(x) {
		return kernel.Matrix{}, check.BadInput("X is missing")
	}
	var data kernel.Matrix
	switch x := x.(type) {
	case *mat.VecDense:
		data = kernel.Matrix{Rows: x.Len(), Cols: 1, Stride: x.RawVector().Inc, Data: x.RawVector().Data}
	case *mat.Dense:
		data = kernel.Matrix(x.RawMatrix())
	default:
		height, width := x.Dims()
		if err := check.Fits(maxMemory, height, width, "a curve reads X as a dense matrix"); err != nil {
			return data, err
		}
		if height > 0 && width > 0 {
			data = kernel.Matrix(mat.DenseCopyOf(x).RawMatrix())
		}
	}
	if data.Rows == 0 || data.Cols == 0 {
		return data, check.BadInput("X is empty")
	}
	for i := range data.Rows {
		if !kernel.AllFinite(data.Row(i)) {
			return data, rowError(i, "X is not finite")
		}
	}
	return data, nil
}

// goCurve is a curve written in Go, with its rows.
type goCurve struct {
	Curve
	x kernel.Matrix
}

func (c *goCurve) evaluate(values, jacobian, p []float64, from int) {
	if jacobian == nil && c.Func != nil {
		for i := range values {
			values[i] = c.Func(c.x.Row(from+i), p)
		}
		return
	}
	grad := make([]float64, len(p))
	for i := range values {
		values[i] = c.FuncGrad(grad, c.x.Row(from+i), p)
		for j, k := 0, i; k < len(jacobian); j, k = j+1, k+len(values) {
			jacobian[k] = grad[j]
		}
	}
}

func (c *goCurve) describe(p *nls.Problem) {
	p.NoJacobian, p.Concurrent = c.FuncGrad == nil, c.Concurrent
}

func (c *goCurve) subset(rows []int) boundCurve {
	x := kernel.NewMatrix(len(rows), c.x.Cols)
	for i, row := range rows {
		copy(x.Row(i), c.x.Row(row))
	}
	return &goCurve{c.Curve, x}
}

func (c *goCurve) guesser(y []float64) nls.Guesser { return blindGuesser(columnsOf(c.x), y) }

func blindGuesser(columns [][]float64, y []float64) nls.Guesser {
	const draws = 400
	return nls.Guesser{Draw: guess.NewData(columns, y).Blind, Draws: draws}
}

func columnsOf(x kernel.Matrix) [][]float64 {
	if x.Stride == 1 {
		return [][]float64{x.Data[:x.Rows]}
	}
	columns := make([][]float64, x.Cols)
	for j := range columns {
		columns[j] = make([]float64, x.Rows)
		x.CopyColumn(columns[j], j)
	}
	return columns
}
