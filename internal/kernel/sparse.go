package kernel

// These loops have no vector path.

// SparseDot returns Σ value[k]·x[index[k]].
func SparseDot(index []int32, value, x []float64) float64 {
	value = value[:len(index)]
	var even, odd float64
	k := 1
	for ; k < len(index); k += 2 {
		even += value[k-1] * x[index[k-1]]
		odd += value[k] * x[index[k]]
	}
	if k == len(index) {
		even += value[k-1] * x[index[k-1]]
	}
	return even + odd
}

// SparseAddScaled adds α·value[k] to y[index[k]], for each k.
func SparseAddScaled(y []float64, alpha float64, index []int32, value []float64) {
	value = value[:len(index)]
	for k, i := range index {
		y[i] += alpha * value[k]
	}
}
