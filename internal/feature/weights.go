package feature

import (
	"slices"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/rows"
	"github.com/optmath/optmath/sparse"
)

// Weights holds several weight vectors, laid out for products with many samples.
type Weights struct {
	byFeature *rows.Matrix // a column for each vector
	byVector  *sparse.CSR  // nil if byFeature is dense
}

// NewWeights takes a vector in each row, whose entries may be in any order.
func NewWeights(vectors *sparse.CSR) *Weights {
	w := &Weights{byFeature: &rows.Matrix{Rows: vectors.Cols, Cols: vectors.Rows}}
	if vectors.Rows > 1 && 2*len(vectors.Value) < vectors.Rows*vectors.Cols {
		w.byFeature.Sparse, w.byVector = vectors.Transpose(), vectors
		return w
	}
	w.byFeature.Dense = kernel.NewMatrix(vectors.Cols, vectors.Rows)
	vectors.DoNonZero(func(k, j int, v float64) { w.byFeature.Dense.Row(j)[k] += v })
	return w
}

// Scores sets row k of dst to the products of the vectors with row first+k of x.
// Sparse rows may have further columns, whose weights are 0.
func (w *Weights) Scores(dst kernel.Matrix, x *rows.Matrix, first int) {
	if x.Sparse != nil {
		for k := range dst.Rows {
			index, value := x.Row(first + k)
			w.scoreSparse(dst.Row(k), index, value)
		}
		return
	}
	samples, weights := x.Dense.Slice(first, first+dst.Rows, 0, x.Cols), w.byFeature.Dense
	switch {
	case w.byVector != nil:
		for k := range dst.Rows {
			w.byVector.MulVec(dst.Row(k), samples.Row(k))
		}
	case dst.Cols == 1:
		kernel.MulVec(dst.Data[:dst.Rows], samples, weights.Data)
	case dst.Rows == 1:
		kernel.MulTransVec(dst.Row(0), weights, samples.Row(0))
	default:
		clear(dst.Data[:dst.Rows*dst.Cols])
		kernel.AddProduct(dst, 1, samples, weights)
	}
}

func (w *Weights) scoreSparse(dst []float64, index []int32, value []float64) {
	if features := w.byFeature.Rows; len(index) > 0 && int(index[len(index)-1]) >= features {
		known, _ := slices.BinarySearch(index, int32(features))
		index = index[:known]
	}
	if len(dst) == 1 {
		dst[0] = kernel.SparseDot(index, value, w.byFeature.Dense.Data)
		return
	}
	clear(dst)
	for k, j := range index {
		w.byFeature.AddScaled(dst, value[k], int(j))
	}
}
