package judge

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/kernel"
)

// tangent eliminates one variable for each tight constraint, which leaves the directions
// that keep them all (Nocedal and Wright, Numerical Optimization, §15.3). A gradient
// depends on the earlier ones if all its entries cancel, and that does not depend on units.
type tangent struct {
	// The gradients of the constraints in rows are lower·upper. Row k of upper is 0 in the
	// pivots before its own.
	lower, upper kernel.Matrix
	rows, pivots []int
	// remaining lists the variables that are neither held nor pivots. Row k of basis moves
	// the k-th of them by 1; it is empty if there are no pivots.
	remaining []int
	basis     kernel.Matrix
}

// cancelled is the share of its terms below which an entry counts as 0. The gradients of
// curved constraints are no better than the point, which is known to √ε where they touch.
const cancelledLinear, cancelledCurved = 64 * Roundoff, 1e-9

func (t *tangent) eliminate(e *examination) {
	most := min(len(e.tight), e.n)
	t.rows, t.pivots, t.remaining = t.rows[:0], t.pivots[:0], t.remaining[:0]
	if most > 0 {
		t.lower, t.upper = kernel.NewMatrix(most, most), kernel.NewMatrix(most, e.n)
	}
	for _, i := range e.tight {
		if len(t.rows) < most && e.proceed() {
			t.add(e, i)
		}
	}
	for j := range e.n {
		if !e.isHeld(j) && !slices.Contains(t.pivots, j) {
			t.remaining = append(t.remaining, j)
		}
	}
	if len(t.pivots) == 0 {
		return
	}
	t.basis = kernel.NewMatrix(len(t.remaining), e.n)
	for k, j := range t.remaining {
		z := t.basis.Row(k)
		z[j] = 1
		t.backSubstitute(z, nil)
	}
}

func (t *tangent) add(e *examination, i int) {
	defer e.release(e.used)
	k := len(t.rows)
	row, terms, cancelled := t.upper.Row(k), e.vector()[:e.n], cancelledLinear
	if !e.Constraints[i].Linear || e.Differenced {
		cancelled = cancelledCurved
	}
	clear(row)
	clear(terms)
	columns, slopes := e.here.Jacobian.Row(i)
	kernel.SparseAddScaled(row, 1, columns, slopes)
	e.dropHeld(row)
	for l, pivot := range t.pivots {
		share := 0.0
		if math.Abs(row[pivot]) > cancelled*terms[pivot] {
			share = row[pivot] / t.upper.At(l, pivot)
			kernel.AddWithSizes(row, terms, -share, t.upper.Row(l))
		}
		t.lower.Row(k)[l], row[pivot] = share, 0
	}
	pivot, largest := -1, 0.0
	for j, entry := range row {
		if size := math.Abs(entry); size <= cancelled*terms[j] {
			row[j] = 0
		} else if size *= e.natural(j); size > largest {
			pivot, largest = j, size
		}
	}
	if pivot >= 0 {
		t.rows, t.pivots = append(t.rows, i), append(t.pivots, pivot)
	}
}

// backSubstitute sets the pivots of x, which are 0, so that upper·x is b, or 0 for nil.
func (t *tangent) backSubstitute(x, b []float64) {
	for k := len(t.pivots) - 1; k >= 0; k-- {
		left := -kernel.Dot(t.upper.Row(k), x)
		if b != nil {
			left += b[k]
		}
		x[t.pivots[k]] = left / t.upper.At(k, t.pivots[k])
	}
}

// particular stores a move of the pivots that changes each constraint i by values[i].
func (t *tangent) particular(dst, values, scratch []float64) {
	for k, i := range t.rows {
		scratch[k] = values[i] - kernel.Dot(t.lower.Row(k)[:k], scratch[:k])
	}
	clear(dst)
	t.backSubstitute(dst, scratch)
}

// multipliers stores those with which the gradients add up to force in the pivots. It
// overwrites force.
func (t *tangent) multipliers(dst, force, scratch []float64) {
	for k, pivot := range t.pivots {
		if scratch[k] = force[pivot] / t.upper.At(k, pivot); scratch[k] != 0 {
			kernel.AddScaled(force, -scratch[k], t.upper.Row(k))
		}
	}
	clear(dst)
	for k := len(t.rows) - 1; k >= 0; k-- {
		dst[t.rows[k]] = scratch[k]
		kernel.AddScaled(scratch[:k], -scratch[k], t.lower.Row(k)[:k])
	}
}

// reduce stores the slope of a gradient along each direction of the basis.
func (t *tangent) reduce(dst, gradient []float64) {
	for k, j := range t.remaining {
		if dst[k] = gradient[j]; len(t.pivots) > 0 {
			dst[k] = kernel.Dot(t.basis.Row(k), gradient)
		}
	}
}

// extend adds a combination of the basis to x.
func (t *tangent) extend(x, weights []float64) {
	for k, j := range t.remaining {
		if len(t.pivots) > 0 {
			kernel.AddScaled(x, weights[k], t.basis.Row(k))
		} else {
			x[j] += weights[k]
		}
	}
}
