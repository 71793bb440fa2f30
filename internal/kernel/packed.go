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

// DotPacked returns xᵀz and yᵀz.
func DotPacked(packed, z []float64) (xz, yz float64) {
	checkLength(len(packed) == len(z))
	return dotPacked(packed, z)
}

// AddPacked sets z += ax + by.
func AddPacked(z, packed []float64, a, b float64) {
	checkLength(len(packed) == len(z))
	addPacked(z, packed, a, b)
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

func dotPackedGo(packed, z []float64) (xz, yz float64) {
	for i, entry := range z {
		x, y := unpack(packed[i])
		xz, yz = xz+x*entry, yz+y*entry
	}
	return xz, yz
}

func addPackedGo(z, packed []float64, a, b float64) {
	for i := range z {
		x, y := unpack(packed[i])
		z[i] += a*x + b*y
	}
}
