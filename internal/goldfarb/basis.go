package goldfarb

import (
	"math"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
)

const (
	// A unit normal depends on the basis if less than this lies outside it.
	dependentBelow = 1e-11
	// A projection that leaves less than this of a unit normal has lost digits,
	// and is repeated.
	reprojectBelow = 0.1
)

// basis is the factorization N = RᵀQ of the matrix whose rows are the active
// normals. Q has orthonormal rows and R is upper triangular.
type basis struct {
	size    int
	q, r    kernel.Matrix
	scratch []float64
	batch   []float64 // for extend
}

func (b *basis) span() kernel.Matrix { return b.q.Slice(0, b.size, 0, b.q.Cols) }

// project removes from v its part along the last rows of Q, one for each of the
// coordinates, and stores those.
func (b *basis) project(v, coordinates []float64) (length float64) {
	span := b.q
	span.Rows, span.Data = len(coordinates), span.Data[(b.size-len(coordinates))*span.Stride:]
	return math.Sqrt(span.Project(coordinates, v))
}

// split is project for a unit normal and all of Q, to full accuracy. It returns
// the length of what is left.
func (b *basis) split(normal, coordinates []float64) float64 {
	return b.reproject(normal, coordinates, b.project(normal, coordinates))
}

func (b *basis) reproject(normal, coordinates []float64, length float64) float64 {
	if length < reprojectBelow {
		correction := b.scratch[:b.size]
		length = b.project(normal, correction)
		kernel.AddScaled(coordinates, 1, correction)
	}
	return length
}

// push appends a normal, given as split leaves it.
func (b *basis) push(outside, coordinates []float64, length float64) {
	k := b.size
	kernel.Scale(b.q.Row(k), 1/length, outside)
	for i, c := range coordinates {
		b.r.Data[i*b.r.Stride+k] = c
	}
	b.r.Data[k*b.r.Stride+k] = length
	b.size++
}

// remove deletes normal j, and restores R by Givens rotations. It rotates the
// coordinates of a vector along, and returns the direction that left the span,
// to which the last coordinate now belongs.
func (b *basis) remove(j int, coordinates []float64) (freed []float64) {
	b.size--
	for i := 0; i <= b.size; i++ {
		row, from := b.r.Row(i), max(j, i-1)
		copy(row[from:b.size], row[from+1:])
	}
	for i := j; i < b.size; i++ {
		upper, lower := b.r.Row(i)[i:b.size], b.r.Row(i + 1)[i:b.size]
		radius := math.Sqrt(upper[0]*upper[0] + lower[0]*lower[0])
		cos, sin := upper[0]/radius, lower[0]/radius
		kernel.Rotate(upper, lower, cos, sin)
		kernel.Rotate(b.q.Row(i), b.q.Row(i+1), cos, sin)
		coordinates[i], coordinates[i+1] = cos*coordinates[i]+sin*coordinates[i+1], cos*coordinates[i+1]-sin*coordinates[i]
	}
	return b.q.Row(b.size)
}

// solve stores R⁻¹c in dst: the combination of normals with coordinates c.
func (b *basis) solve(dst, c []float64) {
	copy(dst, c)
	ldl.SolveUpper(b.triangle(), dst)
}

func (b *basis) triangle() kernel.Matrix { return b.r.Slice(0, b.size, 0, b.size) }
