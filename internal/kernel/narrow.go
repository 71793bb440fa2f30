package kernel

import "math"

//go:generate go run -C asm . narrow

// A product with a narrow matrix is mostly the cost of calls, so these kernels
// take all of its rows in one.

// narrow reports whether a is that narrow, and not empty.
func (m *Matrix) narrow() bool {
	const mostCols, mostRows = 32, 128
	return 0 < m.Cols && m.Cols <= mostCols && 0 < m.Rows && m.Rows <= mostRows
}

// Project sets c = Mx and x −= Mᵀc, which for orthonormal rows removes from x its
// part within their span. It returns the squared length of what is left.
func (m *Matrix) Project(c, x []float64) float64 {
	checkLength(len(c) == m.Rows && len(x) == m.Cols && m.whole())
	if m.narrow() {
		return projectRows(c, m.Data, m.Stride, x)
	}
	if m.Rows > 0 {
		MulVec(c, *m, x)
		AddTransVec(x, -1, *m, c)
	}
	return Dot(x, x)
}

// AddWithSizes adds αx to sum, and the magnitudes of those terms to sizes.
func AddWithSizes(sum, sizes []float64, alpha float64, x []float64) {
	checkLength(len(sum) == len(x) && len(sizes) == len(x))
	addWithSizes(sum, sizes, alpha, x)
}

func addWithSizesGo(sum, sizes []float64, alpha float64, x []float64) {
	for j, entry := range x {
		sum[j] += alpha * entry
		sizes[j] += math.Abs(alpha * entry)
	}
}

func projectRowsGo(dst, a []float64, stride int, x []float64) float64 {
	dotRowsGo(dst, a, stride, x)
	addRowsGo(x, a, stride, -1, dst)
	return dotGo(x, x)
}

func dotRowsGo(dst, a []float64, stride int, x []float64) {
	for i := range dst {
		dst[i] = dotGo(a[i*stride:][:len(x)], x)
	}
}

func addRowsGo(y, a []float64, stride int, alpha float64, x []float64) {
	for i, weight := range x {
		addScaledToGo(y, y, alpha*weight, a[i*stride:])
	}
}
