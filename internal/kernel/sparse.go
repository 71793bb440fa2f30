package kernel

//go:generate go run -C asm . sparse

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

// SparseRows is some rows of a sparse.CSR that has passed its Validate. The
// kernels check no index, which is most of what they gain.
type SparseRows struct {
	Cols  int
	Start []int
	Index []int32
	Value []float64
}

func (a *SparseRows) has(rows, cols int) bool {
	return len(a.Start) == rows+1 && a.Cols == cols && a.Start[rows] <= min(len(a.Index), len(a.Value))
}

// MulVec sets dst = Ax.
func (a *SparseRows) MulVec(dst, x []float64) {
	if checkLength(a.has(len(dst), len(x))); len(dst) > 0 {
		dotSparseRows(dst, a.Start, a.Index, a.Value, x)
	}
}

// AddTransVec sets y += Aᵀx.
func (a *SparseRows) AddTransVec(y, x []float64) {
	if checkLength(a.has(len(x), len(y))); len(x) > 0 {
		addSparseRows(y, a.Start, a.Index, a.Value, x)
	}
}

func dotSparseRowsGo(dst []float64, start []int, index []int32, value, x []float64) {
	for i := range dst {
		dst[i] = SparseDot(index[start[i]:start[i+1]], value[start[i]:], x)
	}
}

func addSparseRowsGo(y []float64, start []int, index []int32, value, x []float64) {
	for i, factor := range x {
		SparseAddScaled(y, factor, index[start[i]:start[i+1]], value[start[i]:])
	}
}

// AddTails adds to y each tail of a row, times its first entry. A tail is the
// places [from, to) of some entries, at least one. No place or index is checked.
func AddTails(y []float64, tails [][2]int32, index []int32, value []float64) {
	if checkLength(len(index) == len(value)); len(tails) > 0 {
		addTails(y, tails, index, value)
	}
}

func addTailsGo(y []float64, tails [][2]int32, index []int32, value []float64) {
	for _, tail := range tails {
		SparseAddScaled(y, value[tail[0]], index[tail[0]:tail[1]], value[tail[0]:])
	}
}

// SparseDotExtended is SparseDot in double-double. The indices must rise.
func SparseDotExtended(index []int32, valueHi, valueLo, xHi, xLo []float64) (hi, lo float64) {
	checkListed(index, valueHi, valueLo, xHi, xLo)
	return sparseDotExtended(index, valueHi, valueLo, xHi, xLo)
}

// SparseAddExtended is SparseAddScaled in double-double. The indices must rise.
func SparseAddExtended(yHi, yLo []float64, alphaHi, alphaLo float64, index []int32, valueHi, valueLo []float64) {
	checkListed(index, valueHi, valueLo, yHi, yLo)
	sparseAddExtended(yHi, yLo, alphaHi, alphaLo, index, valueHi, valueLo)
}

func checkListed(index []int32, valueHi, valueLo, hi, lo []float64) {
	n := len(index)
	checkLength(len(valueHi) == n && len(valueLo) == n && len(hi) == len(lo) && (n == 0 || index[0] >= 0 && int(index[n-1]) < len(hi)))
}

func sparseDotExtendedGo(index []int32, valueHi, valueLo, xHi, xLo []float64) (hi, lo float64) {
	for k, j := range index {
		product, rest := MulExtended(valueHi[k], valueLo[k], xHi[j], xLo[j])
		hi, lo = AddExtended(hi, lo, product, rest)
	}
	return hi, lo
}

func sparseAddExtendedGo(yHi, yLo []float64, alphaHi, alphaLo float64, index []int32, valueHi, valueLo []float64) {
	for k, j := range index {
		product, rest := MulExtended(alphaHi, alphaLo, valueHi[k], valueLo[k])
		yHi[j], yLo[j] = AddExtended(yHi[j], yLo[j], product, rest)
	}
}
