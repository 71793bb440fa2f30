package nls

import (
	"context"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/kernel"
)

// FromVector returns the problem whose residuals are the outputs of f, each times its
// factor. The factors may be nil, and may change between evaluations.
func FromVector(ctx context.Context, f optmath.VectorFunction, x0 []float64, bounds optmath.Bounds, factors []float64, maxMemory int64) (*Problem, error) {
	parameters := len(x0)
	if err := checkVector(f, parameters, bounds); err != nil {
		return nil, err
	}
	p := &Problem{Rows: f.Outputs, Parameters: parameters, Bounds: bounds, Whole: true, NoJacobian: f.Jacobian == nil}
	pattern := f.JacobianPattern
	isSparse := pattern != nil && !worthDense(f.Outputs, parameters, len(pattern.Index))
	// Dense differences do not read the pattern, and a full one lacks nothing.
	if (isSparse || pattern != nil && f.Jacobian != nil) && len(pattern.Index) < f.Outputs*parameters && kernel.AllFinite(x0) {
		counted := f
		counted.Func = func(r, x []float64) {
			p.Spent.Func++
			f.Func(r, x)
		}
		if err := deriv.CheckPattern("JacobianPattern", counted, bounds, x0, func() bool { return ctx.Err() == nil }); err != nil {
			return nil, err
		}
	}
	if isSparse {
		if f.Jacobian == nil {
			differences := deriv.NewJacobian(f.Func, pattern, bounds, x0)
			f.Jacobian = func(entries, x []float64) { differences.Evaluate(entries, x, func() bool { return ctx.Err() == nil }) }
		}
		p.Sparse = scaledSparse(f, factors)
		return p, nil
	}
	if err := check.Fits(maxMemory, 3*f.Outputs, parameters, "a JacobianPattern that is sparse needs no such matrix"); err != nil {
		return nil, err
	}
	var entries []float64
	if pattern != nil {
		entries = make([]float64, len(pattern.Index))
	} else if f.Jacobian != nil {
		entries = make([]float64, f.Outputs*parameters)
	}
	p.Evaluate = func(r, jacobian, x []float64, _ int) {
		f.Func(r, x)
		if jacobian != nil {
			f.Jacobian(entries, x)
			toColumns(jacobian, entries, f)
		}
		if factors != nil {
			ScaleRows(r, jacobian, factors)
		}
	}
	return p, nil
}

// ScaleRows multiplies each residual and its derivatives by a factor. A factor of 0 drops
// its row, even one that is not finite.
func ScaleRows(r, jacobian, factors []float64) {
	kernel.Mul(r, r, factors)
	for from := 0; from < len(jacobian); from += len(r) {
		column := jacobian[from:][:len(r)]
		kernel.Mul(column, column, factors)
	}
	for i, factor := range factors {
		if factor == 0 {
			r[i] = 0
			for k := i; k < len(jacobian); k += len(r) {
				jacobian[k] = 0
			}
		}
	}
}

func checkVector(f optmath.VectorFunction, parameters int, bounds optmath.Bounds) error {
	if f.Func == nil || f.Outputs <= 0 || parameters == 0 {
		return check.BadInput("the function needs Func, Outputs and a start: it has %d outputs, and the start %d entries", f.Outputs, parameters)
	}
	if pattern := f.JacobianPattern; pattern != nil {
		if pattern.Rows != f.Outputs || pattern.Cols != parameters {
			return check.BadInput("JacobianPattern is %d × %d, but there are %d outputs and %d variables", pattern.Rows, pattern.Cols, f.Outputs, parameters)
		}
		whole := *pattern
		whole.Value = make([]float64, len(pattern.Index))
		if err := whole.Validate(); err != nil {
			return check.BadInput("JacobianPattern: %w", err)
		}
	}
	return check.Bounds("x", bounds, parameters)
}

// worthDense reports whether a QR factorization of a sparse Jacobian costs little more than a
// sparse one. It is more accurate, and gives the rank and the standard errors.
func worthDense(rows, cols, nonzeros int) bool {
	const cheapWork, fullShare = 1e7, 0.25
	return float64(rows)*float64(cols)*float64(cols) <= cheapWork || float64(nonzeros) >= fullShare*float64(rows)*float64(cols)
}

func toColumns(columns, entries []float64, f optmath.VectorFunction) {
	rows, cols := f.Outputs, len(columns)/f.Outputs
	pattern := f.JacobianPattern
	if pattern == nil {
		kernel.Transpose(kernel.Matrix{Rows: cols, Cols: rows, Stride: rows, Data: columns}, kernel.Matrix{Rows: rows, Cols: cols, Stride: cols, Data: entries})
		return
	}
	clear(columns)
	for i := range rows {
		for e := pattern.Start[i]; e < pattern.Start[i+1]; e++ {
			columns[int(pattern.Index[e])*rows+i] = entries[e]
		}
	}
}

func scaledSparse(f optmath.VectorFunction, factors []float64) *optmath.VectorFunction {
	scaled, start := f, f.JacobianPattern.Start
	if factors == nil {
		return &scaled
	}
	scaled.Func = func(r, x []float64) {
		f.Func(r, x)
		ScaleRows(r, nil, factors)
	}
	scaled.Jacobian = func(entries, x []float64) {
		f.Jacobian(entries, x)
		for i, factor := range factors {
			if row := entries[start[i]:start[i+1]]; factor == 0 {
				clear(row)
			} else {
				kernel.Scale(row, factor, row)
			}
		}
	}
	return &scaled
}
