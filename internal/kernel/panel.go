package kernel

import "math"

//go:generate go run -C asm . panel

// ThinPanel is how many rows can be read side by side, as these kernels do.
const ThinPanel = 16

// Eliminate overwrites a thin panel, the leading rows of a symmetric matrix UᵀSU,
// with those of U. It reports whether the pivots are finite and have the signs
// of S. Entries below the diagonal are ignored, and may be overwritten.
func Eliminate(panel Matrix, sign []float64) bool {
	checkLength(len(sign) == panel.Rows && panel.Rows <= min(ThinPanel, panel.Cols) && panel.whole())
	if panel.Rows > 0 {
		var weights [ThinPanel]float64
		eliminateRows(panel.Data, panel.Stride, panel.Cols, sign, weights[:])
	}
	for i := range sign {
		if root := panel.At(i, i); !(root > 0 && root <= math.MaxFloat64) {
			return false
		}
	}
	return true
}

// ColumnSquares sets dst to the sum of squares of each column.
func ColumnSquares(dst []float64, a Matrix) {
	checkLength(len(dst) == a.Cols && a.whole())
	clear(dst)
	for i := 0; i < a.Rows && a.Cols > 0; i += ThinPanel {
		addSquares(dst, a.Data[i*a.Stride:], a.Stride, min(ThinPanel, a.Rows-i))
	}
}

// Overshoot sets dst to how far each x lies outside its bounds, times a scale,
// and returns the largest such distance. NaN lies outside nothing.
func Overshoot(dst, x, lower, upper, scale []float64) float64 {
	checkLength(len(x) == len(dst) && len(lower) == len(dst) && len(upper) == len(dst) && len(scale) == len(dst))
	return overshoot(dst, x, lower, upper, scale)
}

// Transpose sets dst = srcᵀ. They must not overlap.
func Transpose(dst, src Matrix) {
	checkLength(dst.Rows == src.Cols && dst.Cols == src.Rows && dst.whole() && src.whole())
	const together = 8 // rows of src, which fill a cache line of each row of dst
	i := 0
	for ; i+together <= src.Rows && src.Cols > 0; i += together {
		r0, r1, r2, r3 := fourRows(src.Data[i*src.Stride:], src.Stride, src.Cols)
		r4, r5, r6, r7 := fourRows(src.Data[(i+4)*src.Stride:], src.Stride, src.Cols)
		for j := range r0 {
			to := (*[together]float64)(dst.Data[j*dst.Stride+i:])
			to[0], to[1], to[2], to[3], to[4], to[5], to[6], to[7] = r0[j], r1[j], r2[j], r3[j], r4[j], r5[j], r6[j], r7[j]
		}
	}
	for ; i < src.Rows && src.Cols > 0; i++ {
		for j, entry := range src.Row(i) {
			dst.Data[j*dst.Stride+i] = entry
		}
	}
}

// Mirror copies the upper triangle of a square matrix to the lower.
func Mirror(a Matrix) {
	for top := 0; top < a.Rows; top += ThinPanel {
		end := min(top+ThinPanel, a.Rows)
		for i := top; i < end; i++ {
			for j := top; j < i; j++ {
				a.Data[i*a.Stride+j] = a.At(j, i)
			}
		}
		if end < a.Rows {
			Transpose(a.Slice(end, a.Rows, top, end), a.Slice(top, end, end, a.Cols))
		}
	}
}

// CopyColumn stores column j in dst.
func (m *Matrix) CopyColumn(dst []float64, j int) {
	for i := range dst[:m.Rows] {
		dst[i] = m.At(i, j)
	}
}

// InBands splits a long job on n rows, so that it can be cut short: between
// bands it asks proceed, which may be nil. It reports whether all were done.
func InBands(n int, proceed func() bool, work func(from, to int)) bool {
	for from := 0; from < n; from += blockRows {
		if from > 0 && proceed != nil && !proceed() {
			return false
		}
		work(from, min(from+blockRows, n))
	}
	return true
}

func eliminateRowsGo(a []float64, stride, cols int, sign, weights []float64) {
	for i, expected := range sign {
		for r := range i {
			weights[r] = sign[r] * a[r*stride+i]
		}
		row := a[i*stride:][i:cols]
		addTileGo(row, 0, -1, weights, 0, 1, a[i:], stride, 1, len(row), i)
		scaleGo(row, expected/math.Sqrt(expected*row[0]), row)
	}
}

func addSquaresGo(sums, a []float64, stride, rows int) {
	for i := range rows {
		for j, entry := range a[i*stride:][:len(sums)] {
			sums[j] += entry * entry
		}
	}
}

func overshootGo(dst, x, lower, upper, scale []float64) (largest float64) {
	for i, entry := range x {
		outside := 0.0
		if entry < lower[i] {
			outside = lower[i] - entry
		}
		if entry-upper[i] > outside {
			outside = entry - upper[i]
		}
		if dst[i] = outside * scale[i]; dst[i] > largest {
			largest = dst[i]
		}
	}
	return largest
}
