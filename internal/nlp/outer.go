package nlp

import "github.com/optmath/optmath/internal/kernel"

// OuterProducts adds terms weight·aaᵀ to a square matrix. A sparse a is added
// at once, and dense ones in batches, as one matrix product.
type OuterProducts struct {
	nonZero       []int32
	entries       []float64
	rows, weighed kernel.Matrix // the batch
}

// Add may leave its term in the batch, until Flush.
func (o *OuterProducts) Add(sum kernel.Matrix, weight float64, a []float64) {
	const batchSize, fewestDense, denseShare = 64, 16, 8
	if weight == 0 {
		return
	}
	if o.nonZero == nil {
		o.nonZero, o.entries = make([]int32, len(a)), make([]float64, len(a))
	}
	o.nonZero, o.entries = o.nonZero[:0], o.entries[:0]
	for j, entry := range a {
		if entry != 0 {
			o.nonZero, o.entries = append(o.nonZero, int32(j)), append(o.entries, entry)
		}
	}
	if len(o.entries) < max(fewestDense, len(a)/denseShare) {
		for k, j := range o.nonZero {
			kernel.SparseAddScaled(sum.Row(int(j)), weight*o.entries[k], o.nonZero, o.entries)
		}
		return
	}
	if o.rows.Data == nil {
		o.rows, o.weighed = kernel.NewMatrix(batchSize, len(a)), kernel.NewMatrix(batchSize, len(a))
		o.rows.Rows = 0
	}
	copy(o.rows.Row(o.rows.Rows), a)
	kernel.Scale(o.weighed.Row(o.rows.Rows), weight, a)
	if o.rows.Rows++; o.rows.Rows == batchSize {
		o.Flush(sum)
	}
}

// Flush adds the batch.
func (o *OuterProducts) Flush(sum kernel.Matrix) {
	if o.weighed.Rows = o.rows.Rows; o.rows.Rows > 0 {
		kernel.AddTransProduct(sum, 1, o.weighed, o.rows)
		o.rows.Rows = 0
	}
}
