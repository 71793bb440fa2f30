package nls

import (
	"math"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
)

// fold restores the triangle r of a QR factorization after rows have been put under it, by
// Householder reflections. Each row of columns is one column of those rows, and is overwritten.
func fold(r, columns kernel.Matrix, dots []float64) {
	for j := range r.Rows {
		reflect(r, columns, dots, j, 0)
	}
}

// reflect moves column j onto the diagonal, and reports whether it is longer than least.
// If not, nothing changes.
func reflect(r, columns kernel.Matrix, dots []float64, j int, least float64) bool {
	v, top := columns.Row(j), r.Row(j)[j:]
	dots = dots[:len(top)]
	rest := kernel.Matrix{Rows: len(top), Cols: len(v), Stride: columns.Stride, Data: columns.Data[j*columns.Stride:]}
	kernel.MulVec(dots, rest, v)
	length := math.Sqrt(top[0]*top[0] + dots[0])
	if length <= max(least, underflow) {
		return false
	}
	diagonal := -math.Copysign(length, top[0])
	head := top[0] - diagonal // the reflection's vector is [head, v]
	top[0] = diagonal
	for k, factor := 1, 1/(diagonal*head); k < len(top); k++ {
		move := (head*top[k] + dots[k]) * factor
		top[k] += move * head
		if column := rest.Data[k*rest.Stride:][:len(v)]; len(v) > fewRows {
			kernel.AddScaled(column, move, v)
		} else {
			for i, entry := range v {
				column[i] += move * entry
			}
		}
	}
	return true
}

// fewRows is the length of a column up to which a call costs more than its loop.
const fewRows = 12

// underflow is the length below which a column's square loses digits.
const underflow = 1e-150

// triangle is the R of [J r] = QR. Its last column holds Qᵀr.
type triangle struct {
	r     kernel.Matrix
	norms []float64
	*passes
}

func (t *triangle) linearize(at *point) {
	at.cost, t.norms = t.factorize(t.r, at.x), at.norms
	n := len(at.x)
	clear(at.slope)
	clear(at.norms)
	for i := range n {
		row := t.r.Row(i)
		for j := i; j < n; j++ {
			at.slope[j] += row[j] * row[n]
			at.norms[j] += row[j] * row[j]
		}
	}
	total := at.cost
	for j, square := range at.norms {
		at.norms[j] = math.Sqrt(square)
		total += square
	}
	if !(total <= math.MaxFloat64) {
		at.cost = math.Inf(1)
	}
}

func (t *triangle) stretch(step []float64) (sum float64) {
	for i := range step {
		entry := kernel.Dot(t.r.Row(i)[i:len(step)], step[i:])
		sum += entry * entry
	}
	return sum
}

// damped is the triangle of the last solve, and the room in which it is made.
type damped struct {
	factor, columns kernel.Matrix
	dots            []float64
	idle            []bool // the parameters that were held, or that the others span
}

func (t *triangle) solve(step, damping []float64, held []bool) {
	n, d := len(step), &t.damped
	if t.regular(damping, held) {
		copy(d.factor.Data, t.r.Data)
		clear(d.idle)
	} else {
		t.refactorize(step, damping, held)
	}
	for j := range n {
		d.dots[j] = -d.factor.At(j, n)
	}
	ldl.SolveUpper(d.factor.Slice(0, n, 0, n), d.dots[:n])
	for j := range n {
		if !held[j] {
			step[j] = d.dots[j]
		}
	}
}

// regular reports whether R serves as it is.
func (t *triangle) regular(damping []float64, held []bool) bool {
	for j := range held {
		if held[j] || damping[j] != 0 || math.Abs(t.r.At(j, j)) <= max(t.dependence()*t.norms[j], underflow) {
			return false
		}
	}
	return true
}

// refactorize folds R into the diagonal of the damping. An idle parameter gets the
// equation s = 0, once a held step has been added to the residuals.
func (t *triangle) refactorize(step, damping []float64, held []bool) {
	n, d := len(step), &t.damped
	clear(d.factor.Data)
	for j := range n + 1 {
		for i := range n {
			d.columns.Data[j*n+i] = t.r.At(i, j)
		}
	}
	for j := range n {
		if held[j] {
			kernel.AddScaled(d.columns.Row(n), step[j], d.columns.Row(j))
		}
	}
	for j := range n {
		d.factor.Row(j)[j] = damping[j]
		if d.idle[j] = held[j] || !reflect(d.factor, d.columns, d.dots, j, t.dependence()*t.norms[j]); d.idle[j] {
			for i := range j {
				d.factor.Row(i)[j] = 0
			}
			d.factor.Row(j)[j] = 1
		}
	}
}

func (t *triangle) inverseForm(v []float64) float64 {
	t.whiten(v)
	return kernel.Dot(v, v)
}

// whiten overwrites v with T⁻ᵀv, where T is the triangle of the last solve.
func (d *damped) whiten(v []float64) {
	for j, idle := range d.idle {
		if idle {
			v[j] = 0
		}
	}
	ldl.SolveUpperTrans(d.factor.Slice(0, len(v), 0, len(v)), v)
}
