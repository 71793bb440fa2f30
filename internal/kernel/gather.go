package kernel

//go:generate go run -C asm . gather

// GatherRows adds Σ value[k]·A.Row(index[k]) to y. The indices must rise.
func GatherRows(y []float64, a *Matrix, index []int32, value []float64) {
	if listsRows(y, a, index, value) {
		gatherRows(y, a.Data, a.Stride, index, value)
	}
}

// ScatterRows adds value[k]·y to A.Row(index[k]), for each k. The indices must rise.
func ScatterRows(a *Matrix, index []int32, value, y []float64) {
	if listsRows(y, a, index, value) {
		scatterRows(y, a.Data, a.Stride, index, value)
	}
}

func listsRows(y []float64, a *Matrix, index []int32, value []float64) bool {
	n := len(index)
	checkLength(len(y) == a.Cols && len(value) == n && a.whole() && (n == 0 || index[0] >= 0 && int(index[n-1]) < a.Rows))
	return n > 0
}

func gatherRowsGo(y, a []float64, stride int, index []int32, value []float64) {
	for k, i := range index {
		addScaledToGo(y, y, value[k], a[int(i)*stride:])
	}
}

func scatterRowsGo(y, a []float64, stride int, index []int32, value []float64) {
	for k, i := range index {
		row := a[int(i)*stride:][:len(y)]
		addScaledToGo(row, row, value[k], y)
	}
}
