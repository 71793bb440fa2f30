package linreg

import (
	"fmt"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/sparse"
)

func BenchmarkFit(b *testing.B) {
	for _, shape := range [][2]int{{1e3, 10}, {1e6, 50}, {1e5, 500}, {1000, 20_000}} {
		b.Run(fmt.Sprintf("%dx%d", shape[0], shape[1]), func(b *testing.B) {
			x, y := noisy(shape[0], shape[1])
			run := func(name string, o Options, design func() mat.Matrix) {
				b.Run(name, func(b *testing.B) {
					for x := design(); b.Loop(); {
						m, err := Fit(b.Context(), x, y, &o)
						if err != nil {
							b.Fatal(err)
						}
						b.ReportMetric(float64(m.Passes), "passes")
					}
				})
			}
			changed := func(entry func(i, j int, v float64) float64) *mat.Dense {
				return matrixOf(shape[0], shape[1], func(i, j int) float64 { return entry(i, j, x.At(i, j)) })
			}
			plain := func() mat.Matrix { return x }
			run("default", Options{}, plain)
			for _, method := range []Method{Normal, QR, CG, SGD} {
				run(string(method), Options{Method: method, Epochs: 5}, plain)
			}
			run("weighted", Options{Weights: filled(len(y), func(i int) float64 { return float64(1 + i%5) })}, plain)
			run("transposed", Options{}, func() mat.Matrix { return mat.DenseCopyOf(x.T()).T() })
			run("offset", Options{}, func() mat.Matrix { return changed(func(_, _ int, v float64) float64 { return 1e9 + v }) })
			run("ill-conditioned", Options{}, func() mat.Matrix {
				return changed(func(i, _ int, v float64) float64 { return x.At(i, 0) + 1e-9*v })
			})
			run("collinear", Options{}, func() mat.Matrix {
				return changed(func(i, j int, _ float64) float64 { return x.At(i, max(j, 1)) })
			})
			run("sparse", Options{}, func() mat.Matrix {
				return sparse.From(changed(func(_, _ int, v float64) float64 { return max(v-2, 0) }))
			})
		})
	}
}
