package deriv

import (
	"cmp"
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/sparse"
)

// Jacobian differences a vector function. Variables that share no output are given one
// colour and moved together (Curtis, Powell and Reid, J. Inst. Math. Appl. 13, 1974), so a
// banded Jacobian takes a few calls, however large it is.
type Jacobian struct {
	// Extrapolate makes the slopes of fourth order, at twice the cost.
	Extrapolate bool

	f       func(dst, x []float64)
	pattern *sparse.CSR
	columns *sparse.CSR // its transpose, whose values are the places of the entries
	colours [][]int32
	bounds  optmath.Bounds
	least   float64 // scale of a variable

	moved, center, near, far []float64
}

// NewJacobian prepares differences of f that stay within the bounds, for a run from x0.
func NewJacobian(f func(dst, x []float64), pattern *sparse.CSR, bounds optmath.Bounds, x0 []float64) *Jacobian {
	numbered := *pattern
	numbered.Value = make([]float64, len(pattern.Index))
	for e := range numbered.Value {
		numbered.Value[e] = float64(e)
	}
	m := pattern.Rows
	return &Jacobian{
		f: f, pattern: pattern, columns: numbered.Transpose(), bounds: bounds, least: cmp.Or(min(kernel.MaxAbs(x0), 1), 1),
		moved: make([]float64, len(x0)), center: make([]float64, m), near: make([]float64, m), far: make([]float64, m),
	}
}

// colour gives each variable the first colour that none of its outputs has seen.
func (d *Jacobian) colour(proceed func() bool) {
	n := d.pattern.Cols
	colourOf, barredFor := make([]int, n), slices.Repeat([]int{-1}, n+1)
	for j := 0; j < n && proceed(); j++ {
		rows, _ := d.columns.Row(j)
		for _, i := range rows {
			for e := d.pattern.Start[i]; int(d.pattern.Index[e]) < j; e++ {
				barredFor[colourOf[d.pattern.Index[e]]] = j
			}
		}
		colour := slices.IndexFunc(barredFor, func(barred int) bool { return barred != j })
		if colourOf[j] = colour; colour == len(d.colours) {
			d.colours = append(d.colours, nil)
		}
		d.colours[colour] = append(d.colours[colour], int32(j))
	}
}

// stops returns the two values at which x[j] is tried: one on either side, or both
// on the side that has room. They are a share of the usual step away.
func (d *Jacobian) stops(x []float64, j int32, share float64) (near, far float64) {
	lower, upper := d.bounds.At(int(j))
	at := x[j]
	h := min(math.Cbrt(Epsilon)*max(math.Abs(at), d.least), (upper-lower)/4)
	switch {
	case at-h < lower:
		return at + share*h, at + 2*share*h
	case at+h > upper:
		return at - share*h, at - 2*share*h
	}
	return at + share*h, at - share*h
}

// Evaluate stores the slopes. Once proceed reports false, it calls the function no more.
func (d *Jacobian) Evaluate(entries, x []float64, proceed func() bool) {
	d.estimate(entries, x, 1, proceed)
}

// Truncation stores how far the slopes at x are from those of half the step.
func (d *Jacobian) Truncation(dst, x []float64, proceed func() bool) {
	finer := make([]float64, len(dst))
	d.estimate(dst, x, 1, proceed)
	d.estimate(finer, x, 0.5, proceed)
	for k, slope := range finer {
		dst[k] = math.Abs(dst[k] - slope)
	}
}

func (d *Jacobian) estimate(entries, x []float64, share float64, proceed func() bool) {
	if d.parabolas(entries, x, share, proceed); !d.Extrapolate {
		return
	}
	fine := make([]float64, len(entries))
	d.parabolas(fine, x, share/2, proceed)
	for k, coarse := range entries {
		entries[k] = richardson(fine[k], coarse)
	}
}

// parabolas stores the slopes of the parabolas through three values.
func (d *Jacobian) parabolas(entries, x []float64, share float64, proceed func() bool) {
	if d.colours == nil {
		d.colour(proceed)
	}
	call := func(dst []float64) {
		if proceed() {
			d.f(dst, d.moved)
		}
	}
	copy(d.moved, x)
	call(d.center)
	for _, group := range d.colours {
		for _, j := range group {
			d.moved[j], _ = d.stops(x, j, share)
		}
		call(d.near)
		for _, j := range group {
			_, d.moved[j] = d.stops(x, j, share)
		}
		call(d.far)
		for _, j := range group {
			near, far := d.stops(x, j, share)
			a, b := near-x[j], far-x[j]
			d.moved[j] = x[j]
			rows, places := d.columns.Row(int(j))
			for k, i := range rows {
				slope := 0.0 // where the bounds leave no room
				if a != 0 && a != b {
					slope = (b*(d.near[i]-d.center[i])/a - a*(d.far[i]-d.center[i])/b) / (b - a)
				}
				entries[int(places[k])] = slope
			}
		}
	}
}

// Rounding returns the error of a slope in x[j] that comes from the given error of an output.
func (d *Jacobian) Rounding(x []float64, j int32, valueError float64) float64 {
	near, _ := d.stops(x, j, 1)
	return valueError / cmp.Or(math.Abs(near-x[j]), math.Inf(1))
}
