package cd

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
)

const (
	// leastDamping is the share by which the diagonal is raised. Along a direction
	// with no curvature, Newton's step is then long but finite, and so runs on
	// until a coordinate reaches 0, as it should.
	leastDamping = 1e-13
	// Factorizing afresh costs as much as adding or removing one in so many members.
	changesPerFactorization = 12
)

// factor is the Cholesky factor of H, with the ridge, on some of its coordinates.
type factor struct {
	h       kernel.Matrix
	ridge   []float64
	members []int
	member  []bool
	damping float64

	cholesky ldl.Cholesky
	u        kernel.Matrix // with room to grow
	column   []float64
}

func (f *factor) reset(h kernel.Matrix) {
	f.h, f.members, f.damping = h, f.members[:0], leastDamping
	f.member = append(f.member[:0], make([]bool, h.Rows)...)
}

func (f *factor) diagonal(j int) float64 { return f.h.At(j, j) + 2*f.ridge[j] }

func (f *factor) wants(j int, x float64, p Penalty) bool { return p.smooth(j, x) && f.diagonal(j) > 0 }

// distance returns the size of the support of x, and how many members must come or go to match it.
func (f *factor) distance(x []float64, p Penalty) (size, changes int) {
	for j, v := range x {
		wanted := f.wants(j, v, p)
		if wanted {
			size++
		}
		if wanted != f.member[j] {
			changes++
		}
	}
	return size, changes
}

// follow makes the members the support of x. It fails if H is not finite, or the run has ended.
func (f *factor) follow(x []float64, p Penalty) bool {
	size, changes := f.distance(x, p)
	if size > f.u.Rows {
		room := min(size+size/2, len(x))
		f.u, changes = kernel.NewMatrix(room, room), size
	}
	if changes*changesPerFactorization >= size {
		f.members = f.members[:0]
		for j, v := range x {
			if f.member[j] = f.wants(j, v, p); f.member[j] {
				f.members = append(f.members, j)
			}
		}
		return f.factorize()
	}
	for k := len(f.members) - 1; k >= 0; k-- {
		if j := f.members[k]; !f.wants(j, x[j], p) {
			f.remove(k)
		}
	}
	for j, v := range x {
		if !f.member[j] && f.wants(j, v, p) {
			f.add(j)
		}
	}
	return true
}

func (f *factor) leading() kernel.Matrix { return f.u.Slice(0, len(f.members), 0, len(f.members)) }

func (f *factor) factorize() bool {
	u := f.leading()
	for ; f.damping < 1 && f.cholesky.Proceed(); f.damping *= 100 {
		for k, i := range f.members {
			from, to := f.h.Row(i), u.Row(k)
			for l, j := range f.members[k:] {
				to[k+l] = from[j]
			}
			to[k] = f.diagonal(i) * (1 + f.damping)
		}
		f.cholesky.U = u // in place
		if f.cholesky.Factorize(u, 0) {
			return true
		}
	}
	f.reset(f.h)
	return false
}

// add borders the factor with coordinate j.
func (f *factor) add(j int) {
	row, last := f.h.Row(j), len(f.members)
	f.column = f.column[:0]
	for _, i := range f.members {
		f.column = append(f.column, row[i])
	}
	ldl.SolveUpperTrans(f.leading(), f.column)
	for k, v := range f.column {
		f.u.Row(k)[last] = v
	}
	left := max(0, f.diagonal(j)-kernel.Dot(f.column, f.column))
	f.u.Row(last)[last] = math.Sqrt(left + f.damping*f.diagonal(j))
	f.members, f.member[j] = append(f.members, j), true
}

// remove drops the kth member's column, and rotates the rows back into a
// triangle (Golub and Van Loan, Matrix Computations, section 6.5).
func (f *factor) remove(k int) {
	size := len(f.members)
	for i := range size {
		row, from := f.u.Row(i)[:size], max(k, i-1)
		copy(row[from:], row[from+1:])
		if i > k {
			above, below := f.u.Row(i - 1)[i-1:size-1], row[i-1:size-1]
			length := math.Hypot(above[0], below[0])
			kernel.Rotate(above, below, above[0]/length, below[0]/length)
		}
	}
	f.member[f.members[k]] = false
	f.members = slices.Delete(f.members, k, k+1)
}

func (f *factor) solve(b []float64) {
	u := f.leading()
	ldl.SolveUpperTrans(u, b)
	ldl.SolveUpper(u, b)
}
