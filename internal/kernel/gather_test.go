package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestListedRowsAreGatheredAndScattered(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		rng, index, value := rand.New(rand.NewPCG(1, 2)), []int32{0, 2, 3}, []float64{2, -1, 0.5}
		for cols := 1; cols < 28; cols++ {
			a, y := Matrix{Rows: 5, Cols: cols, Stride: cols + 1, Data: randomVector(rng, 5*(cols+1))}, randomVector(rng, cols)
			wantY, wantA := slices.Clone(y), slices.Clone(a.Data)
			for j := range cols {
				wantY[j] += 2*a.At(0, j) - a.At(2, j) + a.At(3, j)/2
				for k, i := range index {
					wantA[int(i)*a.Stride+j] += value[k] * wantY[j]
				}
			}
			GatherRows(y, &a, index, value)
			ScatterRows(&a, index, value, y)
			GatherRows(y, &a, nil, nil)
			requireClose(t, "y", y, wantY)
			requireClose(t, "A", a.Data, wantA)
		}
	})
}
