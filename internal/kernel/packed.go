package kernel

import "math"

//go:generate go run -C asm . packed

// A packed vector holds two vectors x and y in the room of one. Each entry keeps
// its upper 32 bits: the whole range of a float64, and 6 digits.

// Pack replaces x by x and y together.
func Pack(x, y []float64) {
	checkLength(len(x) == len(y))
	pack(x, y)
}

// Unpack undoes Pack, but for its rounding.
func Unpack(x, y []float64) {
	for i, both := range x {
		x[i], y[i] = unpack(both)
	}
}

// MulPacked stores xᵀz and yᵀz in dst, for each packed row of a in turn.
func MulPacked(dst []float64, a Matrix, z []float64) {
	checkLength(len(dst) == 2*a.Rows && len(z) == a.Cols)
	for k := 0; k < a.Rows; k += streams {
		var products [2 * streams]float64
		dotPacked(products[:], a.streamsFrom(k), z)
		copy(dst[2*k:], products[:])
	}
}

// AddPacked adds to z the x and y of each packed row of a, with a weight for each.
func AddPacked(z []float64, a Matrix, weights []float64) {
	checkLength(len(weights) == 2*a.Rows && len(z) == a.Cols)
	for k := 0; k < a.Rows; k += streams {
		var padded [2 * streams]float64
		copy(padded[:], weights[2*k:])
		addPacked(z, a.streamsFrom(k), padded[:])
	}
}

// streams is how many rows are read side by side, which memory serves half again as fast as one.
const streams = 5

// streamsFrom returns the rows from k on, and nil where they run out.
func (m *Matrix) streamsFrom(k int) (rows [streams][]float64) {
	for i := range min(streams, m.Rows-k) {
		rows[i] = m.Row(k + i)
	}
	return rows
}

func packGo(x, y []float64) {
	upperHalf := func(v float64) uint64 { return (math.Float64bits(v) + 1<<31) >> 32 }
	for i := range x {
		x[i] = math.Float64frombits(upperHalf(x[i])<<32 | upperHalf(y[i]))
	}
}

func unpack(both float64) (x, y float64) {
	bits := math.Float64bits(both)
	return math.Float64frombits(bits >> 32 << 32), math.Float64frombits(bits << 32)
}

func dotPackedGo(products []float64, rows [streams][]float64, z []float64) {
	for k, packed := range rows {
		var xz, yz float64
		for i, both := range packed {
			x, y := unpack(both)
			xz, yz = xz+x*z[i], yz+y*z[i]
		}
		products[2*k], products[2*k+1] = xz, yz
	}
}

func addPackedGo(z []float64, rows [streams][]float64, weights []float64) {
	for k, packed := range rows {
		a, b := weights[2*k], weights[2*k+1]
		for i, both := range packed {
			x, y := unpack(both)
			z[i] += a*x + b*y
		}
	}
}
