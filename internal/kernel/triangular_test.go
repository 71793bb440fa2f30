package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func TestTriangularSolvesUndoAProduct(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 2))
		for n := 1; n < 22; n++ {
			for rows := range n + 1 {
				u, whole := NewMatrix(rows, n), mat.NewDense(n, n, nil)
				for i := range n {
					whole.Set(i, i, 1)
				}
				for k := range u.Data {
					i, j := k/n, k%n
					if u.Data[k] = random.Float64() - 0.5; i == j {
						u.Data[k] += 2
					}
					if j >= i {
						whole.Set(i, j, u.Data[k])
					}
				}
				want := floats.Span(make([]float64, n+1), 1, 2)[:n]
				var plain, transposed mat.VecDense
				plain.MulVec(whole, mat.NewVecDense(n, want))
				transposed.MulVec(whole.T(), mat.NewVecDense(n, want))
				x, y := plain.RawVector().Data, transposed.RawVector().Data
				SolveUpper(u, x)
				SolveUpperTrans(u, y)
				if !floats.EqualApprox(slices.Concat(x, y), slices.Concat(want, want), 1e-12) {
					t.Fatalf("%d rows of %d: %v and %v", rows, n, x, y)
				}
			}
		}
	})
}
