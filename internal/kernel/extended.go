package kernel

import "math"

//go:generate go run -C asm . extended

// These kernels work in double-double arithmetic: a number is the sum hi + lo
// of two float64s, good for 32 digits (T. J. Dekker, "A floating-point
// technique for extending the available precision", 1971).

// TwoSum returns a + b rounded, and exactly what the rounding lost.
func TwoSum(a, b float64) (sum, lost float64) {
	sum = a + b
	fromB := sum - a
	return sum, (a - (sum - fromB)) + (b - fromB)
}

// AddExtended returns a + b, with an error near 1e-32·(|a| + |b|).
func AddExtended(aHi, aLo, bHi, bLo float64) (hi, lo float64) {
	sum, rest := TwoSum(aHi, bHi)
	rest += aLo + bLo
	hi = sum + rest
	return hi, rest - (hi - sum)
}

// MulExtended returns a·b.
func MulExtended(aHi, aLo, bHi, bLo float64) (hi, lo float64) {
	hi = float64(aHi * bHi) // the conversion forbids fusing this with a later sum
	return hi, math.FMA(aHi, bHi, -hi) + (aHi*bLo + aLo*bHi)
}

// Below this length, scalar code beats masked stores and the sum across lanes.
const shortExtended = 8

// AddScaledExtended sets y += αx.
func AddScaledExtended(yHi, yLo []float64, alphaHi, alphaLo float64, xHi, xLo []float64) {
	n := len(yHi)
	checkLength(len(yLo) == n && len(xHi) == n && len(xLo) == n)
	if n < shortExtended {
		addScaledExtendedGo(yHi, yLo, alphaHi, alphaLo, xHi, xLo)
		return
	}
	addScaledExtended(yHi, yLo, alphaHi, alphaLo, xHi, xLo)
}

// ScaleExtended sets x = αx.
func ScaleExtended(xHi, xLo []float64, alphaHi, alphaLo float64) {
	checkLength(len(xHi) == len(xLo))
	scaleExtended(xHi, xLo, alphaHi, alphaLo)
}

// DotExtended returns x·y.
func DotExtended(xHi, xLo, yHi, yLo []float64) (hi, lo float64) {
	n := len(xHi)
	checkLength(len(xLo) == n && len(yHi) == n && len(yLo) == n)
	var laneHi, laneLo [ExtendedTile]float64
	if n < shortExtended {
		dotExtendedGo(laneHi[:], laneLo[:], xHi, xLo, yHi, yLo)
		return laneHi[0], laneLo[0]
	}
	dotExtended(laneHi[:], laneLo[:], xHi, xLo, yHi, yLo)
	for i, part := range laneHi {
		var lost float64
		hi, lost = TwoSum(hi, part)
		lo += lost + laneLo[i]
	}
	return TwoSum(hi, lo)
}

// AddRowsExtended sets y += Aᵀx: it adds a weighted sum of the rows. The stride
// of aLo may be 0, which repeats one row.
func AddRowsExtended(yHi, yLo []float64, aHi, aLo *Matrix, xHi, xLo []float64) {
	checkLength(len(yHi) == aHi.Cols && len(yLo) == aHi.Cols && len(xHi) == aHi.Rows && len(xLo) == aHi.Rows && aHi.whole())
	if aHi.Rows > 0 && aHi.Cols > 0 {
		addRowsExtended(yHi, yLo, aHi.Data, aLo.Data[:(aHi.Rows-1)*aLo.Stride+aHi.Cols], aHi.Stride, aLo.Stride, xHi, xLo)
	}
}

// ExtendedTile must divide the number of columns in [AddExtendedGram].
const ExtendedTile = 8

var extendedTileSize = [...]int{portable: 4, avx2: 4, avx512: ExtendedTile}

// AddExtendedGram adds AᵀA to the upper triangle of hi + lo, given the
// Euclidean norms of A's columns. Entries below the diagonal may be
// overwritten with anything. For a few hundred rows, the error of entry (i, j)
// is near 1e-30·‖aᵢ‖‖aⱼ‖. The columns from width on must hold zeros.
//
// Each sum starts from the offset 3‖aᵢ‖‖aⱼ‖, so it stays within a factor of two
// of its last value and their difference is exact. What rounding lost from a
// product then costs one more multiply-add: four operations in all, not ten.
func AddExtendedGram(hi, lo, a Matrix, norms []float64, width int) {
	n := a.Cols
	checkLength(n%ExtendedTile == 0 && width <= n && len(norms) == n && a.whole() && hi.whole() && lo.whole() &&
		hi.Rows == n && hi.Cols == n && lo.Rows == n && lo.Cols == n && hi.Stride == lo.Stride)
	g := extendedGram{hi, lo, a, norms, width}
	switch {
	case a.Rows*n*n >= sharedMultiplications:
		g.addInBands()
	case n-width >= ExtendedTile/2: // after a band of half the height, the tiles end with the data
		g.addRows(0, ExtendedTile/2)
		g.addRows(ExtendedTile/2, n-ExtendedTile/2)
	default:
		g.addRows(0, n)
	}
}

type extendedGram struct {
	hi, lo, a Matrix
	norms     []float64
	width     int
}

func (g extendedGram) addInBands() {
	Parallel(g.a.Cols/ExtendedTile, func(band int) { g.addRows(band*ExtendedTile, (band+1)*ExtendedTile) })
}

func (g *extendedGram) addRows(from, to int) {
	a, tile := &g.a, extendedTileSize[active]
	for i := from; i < to && a.Rows > 0; i += tile {
		for j := i; j < g.width; j += tile {
			at := i*g.hi.Stride + j
			addExtendedTile(g.hi.Data[at:], g.lo.Data[at:], g.hi.Stride, a.Data[i:], a.Data[j:], a.Stride, a.Rows, min(tile, to-i), g.norms[i:], g.norms[j:])
		}
	}
}

// SurveyColumns widens the intervals [least, most] to hold the columns of A,
// and sets squares to their sums of squares. NaN shows only in squares.
func SurveyColumns(least, most, squares []float64, a Matrix) {
	checkLength(len(least) == a.Cols && len(most) == a.Cols && len(squares) == a.Cols && a.Rows > 0 && a.whole())
	surveyColumns(least, most, squares, a.Data, a.Stride, a.Rows)
}

func addScaledExtendedGo(yHi, yLo []float64, alphaHi, alphaLo float64, xHi, xLo []float64) {
	for i := range yHi {
		hi, lo := MulExtended(alphaHi, alphaLo, xHi[i], xLo[i])
		yHi[i], yLo[i] = AddExtended(yHi[i], yLo[i], hi, lo)
	}
}

func addRowsExtendedGo(yHi, yLo, aHi, aLo []float64, hiStride, loStride int, xHi, xLo []float64) {
	for i := range xHi {
		addScaledExtendedGo(yHi, yLo, xHi[i], xLo[i], aHi[i*hiStride:], aLo[i*loStride:])
	}
}

func scaleExtendedGo(xHi, xLo []float64, alphaHi, alphaLo float64) {
	for i := range xHi {
		xHi[i], xLo[i] = MulExtended(alphaHi, alphaLo, xHi[i], xLo[i])
	}
}

func dotExtendedGo(laneHi, laneLo, xHi, xLo, yHi, yLo []float64) {
	var sumHi, sumLo float64
	for i := range xHi {
		hi, lo := MulExtended(xHi[i], xLo[i], yHi[i], yLo[i])
		sumHi, sumLo = AddExtended(sumHi, sumLo, hi, lo)
	}
	laneHi[0], laneLo[0] = sumHi, sumLo
}

func addExtendedTileGo(hi, lo []float64, sumStride int, a, b []float64, stride, depth, height int, aNorms, bNorms []float64) {
	for i := range height {
		for j := 0; j < extendedTileSize[portable]; j += 2 { // two sums at once hide each other's latency
			offset0, offset1 := float64(3*aNorms[i]*bNorms[j]), float64(3*aNorms[i]*bNorms[j+1])
			sum0, sum1, lost0, lost1 := offset0, offset1, 0.0, 0.0
			for k := 0; k < depth*stride; k += stride {
				x, y0, y1 := a[k+i], b[k+j], b[k+j+1]
				next0, next1 := sum0+x*y0, sum1+x*y1 // fused or not, lost makes up the rest
				lost0 += math.FMA(x, y0, sum0-next0)
				lost1 += math.FMA(x, y1, sum1-next1)
				sum0, sum1 = next0, next1
			}
			at := i*sumStride + j
			hi[at], lo[at] = AddExtended(hi[at], lo[at], sum0-offset0, lost0)
			hi[at+1], lo[at+1] = AddExtended(hi[at+1], lo[at+1], sum1-offset1, lost1)
		}
	}
}

func surveyColumnsGo(least, most, squares, a []float64, stride, rows int) {
	clear(squares)
	for i := range rows {
		for j, x := range a[i*stride:][:len(least)] {
			if x < least[j] {
				least[j] = x
			}
			if x > most[j] {
				most[j] = x
			}
			squares[j] += x * x
		}
	}
}
