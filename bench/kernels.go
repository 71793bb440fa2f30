package main

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
)

// twinRow times a kernel beside its pure-Go twin. Setup returns one call of it.
func twinRow(name, size string, setup func() func() []float64) row {
	return row{work: "Kernel: " + name, size: size, prepare: func(*lab) (contest, error) {
		side := func() contender {
			call := setup()
			return inGo("optmath", func() ([]float64, error) { return call(), nil })
		}
		return contest{ours: side(), peers: []contender{side().withoutVectors()}, agree: within(1e-10)}, nil
	}}
}

// vectorRow is twinRow for a kernel on three vectors.
func vectorRow(name string, call func(dst, x, y []float64)) row {
	const n = 1000
	return twinRow(name, fmt.Sprint("n = ", n), func() func() []float64 {
		dst, x, y := make([]float64, n), normals(1, n), normals(2, n)
		return func() []float64 { call(dst, x, y); return dst }
	})
}

func init() {
	const side = 64
	matrixRow := func(name string, call func(dst, a kernel.Matrix)) row {
		return twinRow(name, fmt.Sprint(side, " × ", side), func() func() []float64 {
			dst, a := kernel.NewMatrix(side, side), kernel.Matrix(randomDense(side, side).RawMatrix())
			return func() []float64 { call(dst, a); return dst.Row(0) }
		})
	}
	rows = append(rows,
		vectorRow("Dot", func(dst, x, y []float64) { dst[0] = kernel.Dot(x, y) }),
		vectorRow("Sum", func(dst, x, _ []float64) { dst[0] = kernel.Sum(x) }),
		vectorRow("MaxAbs", func(dst, x, _ []float64) { dst[0] = kernel.MaxAbs(x) }),
		vectorRow("Add", kernel.Add),
		vectorRow("Sub", kernel.Sub),
		vectorRow("Mul", kernel.Mul),
		vectorRow("Scale", func(dst, x, _ []float64) { kernel.Scale(dst, 0.5, x) }),
		vectorRow("AddScaled", func(dst, x, _ []float64) { kernel.AddScaled(dst, 0.5, x) }),
		vectorRow("AddScaledTo", func(dst, x, y []float64) { kernel.AddScaledTo(dst, y, 0.5, x) }),
		vectorRow("AddScaledDot", func(dst, x, y []float64) { dst[0] = kernel.AddScaledDot(y, 0.5, x, x) }),
		matrixRow("MulSymmetricVec", func(dst, a kernel.Matrix) { kernel.MulSymmetricVec(dst.Row(0), a, a.Row(0)) }),
		matrixRow("MulVec", func(dst, a kernel.Matrix) { kernel.MulVec(dst.Row(0), a, a.Row(0)) }),
		matrixRow("MulTransVec", func(dst, a kernel.Matrix) { kernel.MulTransVec(dst.Row(0), a, a.Row(0)) }),
		matrixRow("AddProduct", func(dst, a kernel.Matrix) { kernel.AddProduct(dst, 1, a, a) }),
		productRow(2000), gramRow(1e6, 50), gramRow(1e5, 500), choleskyRow(200), choleskyRow(2000),
	)
}

func randomDense(rows, cols int) *mat.Dense { return mat.NewDense(rows, cols, normals(3, rows*cols)) }

// blasRow times a matrix kernel beside OpenBLAS.
func blasRow(name, function string, height, width int, gigaflops float64, setup func(a *mat.Dense) func() ([]float64, error)) row {
	size := fmt.Sprintf("%d × %d, %.3g GFLOP", height, width, gigaflops)
	return row{work: "Kernel: " + name, size: size, prepare: func(l *lab) (contest, error) {
		a := randomDense(height, width)
		ours := inGo("optmath", setup(a))
		return contest{ours: ours, peers: []contender{l.python("OpenBLAS", function, inputs{"a": a})}, agree: within(1e-10)}, nil
	}}
}

func productRow(n int) row {
	return blasRow("product", "blas.product", n, n, 2e-9*float64(n*n*n), func(a *mat.Dense) func() ([]float64, error) {
		return func() ([]float64, error) {
			c := kernel.NewMatrix(n, n)
			kernel.AddProduct(c, 1, kernel.Matrix(a.RawMatrix()), kernel.Matrix(a.RawMatrix()))
			return c.Row(0), nil
		}
	})
}

func gramRow(n, p int) row {
	return blasRow("Gram matrix", "blas.gram", n, p, 1e-9*float64(n*p*p), func(a *mat.Dense) func() ([]float64, error) {
		return func() ([]float64, error) {
			c := kernel.NewMatrix(p, p)
			kernel.AddUpperTransProduct(c, 1, kernel.Matrix(a.RawMatrix()), kernel.Matrix(a.RawMatrix()))
			return c.Row(0), nil
		}
	})
}

func choleskyRow(n int) row {
	return blasRow("Cholesky", "blas.cholesky", n, n, 1e-9*float64(n*n*n)/3, func(a *mat.Dense) func() ([]float64, error) {
		for i := range n {
			for j := range i {
				a.Set(i, j, a.At(j, i))
			}
			a.Set(i, i, float64(n))
		}
		return func() ([]float64, error) {
			var c ldl.Cholesky
			if !c.Factorize(kernel.Matrix(a.RawMatrix()), 0) {
				return nil, errors.New("not positive definite")
			}
			return c.U.Row(0), nil
		}
	})
}
