package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
)

// randomMatrix returns a view with a gap after each row.
func randomMatrix(rng *rand.Rand, rows, cols int) Matrix {
	stride := cols + 1 + rng.IntN(3)
	return Matrix{Rows: rows, Cols: cols, Stride: stride, Data: randomVector(rng, rows*stride)}
}

// Every shape around a tile's, and some that are blocked, packed and shared.
func productShapes() [][3]int {
	shapes := [][3]int{{0, 3, 3}, {3, 0, 3}, {3, 3, 0}, {50, 50, 1500}, {270, 130, 170}, {97, 301, 45}, {70, 70, 9}}
	for rows := 1; rows <= 17; rows++ {
		for cols := 1; cols <= 49; cols++ {
			shapes = append(shapes, [3]int{rows, cols, 1 + (rows+cols)%6})
		}
	}
	return shapes
}

func TestProductsMatchGonum(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(3, 4))
		for _, shape := range productShapes() {
			rows, cols, depth := shape[0], shape[1], shape[2]
			b := randomMatrix(rng, depth, cols)
			if len(b.Data) > 0 && rows%5 == 0 {
				b.Data[rng.IntN(len(b.Data))] = math.NaN()
			}
			check := func(name string, multiply func(Matrix, float64, Matrix, Matrix), trans blas.Transpose, a Matrix) {
				got := randomMatrix(rng, rows, cols)
				want := got
				want.Data = slices.Clone(got.Data)
				multiply(got, -0.5, a, b)
				blas64.Gemm(trans, blas.NoTrans, -0.5, blas64.General(a), blas64.General(b), 1, blas64.General(want))
				if name == "upper" {
					for i := range rows {
						copy(got.Row(i)[:min(i, cols)], want.Row(i))
					}
				}
				requireClose(t, name, got.Data, want.Data)
			}
			check("plain", AddProduct, blas.NoTrans, randomMatrix(rng, rows, depth))
			check("transposed", AddTransProduct, blas.Trans, randomMatrix(rng, depth, rows))
			check("upper", AddUpperTransProduct, blas.Trans, randomMatrix(rng, depth, rows))
		}
	})
}

func TestMatrixVectorProductsMatchTheirFormulas(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(5, 6))
		for _, shape := range append(productShapes(), [3]int{701, 203}, [3]int{3, 50001}) {
			a := randomMatrix(rng, shape[0], shape[1])
			if len(a.Data) > 0 && a.Rows%5 == 0 {
				a.Data[rng.IntN(len(a.Data))] = math.Inf(1)
			}
			x, y := randomVector(rng, a.Cols), randomVector(rng, a.Rows)
			ax, aty := make([]float64, a.Rows), make([]float64, a.Cols)
			for i := range a.Rows {
				for j := range a.Cols {
					ax[i] += a.At(i, j) * x[j]
					aty[j] += a.At(i, j) * y[i]
				}
			}
			gotAx, gotAty := slices.Clone(y), slices.Clone(x)
			MulVec(gotAx, a, x)
			MulTransVec(gotAty, a, y)
			requireClose(t, "MulVec", gotAx, ax)
			requireClose(t, "MulTransVec", gotAty, aty)
		}
	})
}

func TestUpdateAndMulVecAgreesWithItsDefinition(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		for _, n := range []int{0, 1, 7, 8, 17, 367} {
			whole := Matrix{Rows: n, Cols: n + 3, Stride: n + 3, Data: randomVector(rng, n*(n+3))}
			a, u, w, x := whole.Slice(0, n, 0, n), randomVector(rng, n), randomVector(rng, n), randomVector(rng, n)
			updated, got, want := slices.Clone(whole.Data), make([]float64, n), make([]float64, n)
			for i := range n {
				for j := range n {
					updated[i*whole.Stride+j] += u[i]*w[j] + w[i]*u[j]
					want[i] += updated[i*whole.Stride+j] * x[j]
				}
			}
			UpdateAndMulVec(got, a, u, w, x)
			requireClose(t, "the matrix", whole.Data, updated)
			requireClose(t, "the product", got, want)
		}
	})
}

func TestRowUpdateAgreesWithItsTwin(t *testing.T) {
	atEveryLength(t, func(t *testing.T, draw func() []float64) {
		got, u, w, x := draw(), draw(), draw(), draw()
		want := slices.Clone(got)
		requireClose(t, "the dot product", []float64{addTwoDot(got, 2, u, -3, w, x)}, []float64{addTwoDotGo(want, 2, u, -3, w, x)})
		requireClose(t, "the row", got, want)
	})
}
