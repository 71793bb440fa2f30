package nlp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/kernel"
)

const (
	// A function is restricted if the problem has this many variables,
	fewestToRestrict = 32
	// or this many if its derivatives come from values,
	fewestFromValues = 8
	// and it depends on no more than this share of them.
	mostRestrictedShare = 0.25
	// A move of this many units shows what a function depends on nearby.
	longStep = 1e-4
)

// restriction is a constraint as a function of the few variables that it has
// been seen to depend on. Its derivatives then cost what those few do, where a
// dense Hessian for each of many constraints would outweigh all other work.
type restriction struct {
	whole     *Model
	f         *optmath.Function
	variables []int  // ascending
	part      *Model // in those variables, with the function as its one constraint

	z, slopes []float64 // a point and a gradient of the part
	curvature kernel.Matrix
}

// restrictor is what the restrictions of one model share.
type restrictor struct {
	restrictions    map[*optmath.Function]*restriction // nil for a function of many variables
	probe, from, to []float64

	centre []float64             // the latest x,
	moved  map[float64][]float64 // and where moves of so many units take it
}

// restrict returns f restricted around x, or nil if that would save little. The
// gradient at x is needed only if f has its own.
func (m *Model) restrict(f *optmath.Function, x, grad []float64) *restriction {
	if m.N < fewestFromValues || m.N < fewestToRestrict && hasGradient(f) || f == &m.Objective {
		return nil
	}
	if m.restrictions == nil {
		m.restrictor = restrictor{
			restrictions: map[*optmath.Function]*restriction{}, moved: map[float64][]float64{},
			probe: make([]float64, m.N), from: make([]float64, m.N), to: make([]float64, m.N),
		}
	}
	r, seen := m.restrictions[f]
	if !seen {
		r = &restriction{whole: m, f: f}
		m.restrictions[f] = r
	}
	if r == nil {
		return nil
	}
	if !slices.Equal(x, m.centre) {
		m.centre = append(m.centre[:0], x...)
		for units, moved := range m.moved {
			m.moved[units] = moved[:0]
		}
	}
	if hasGradient(f) {
		r.learnFromSlopes(x, grad)
	} else {
		r.learnFromValues(x, m.valueOf(f, x), 0, m.N)
	}
	if r.tooWide() {
		m.restrictions[f] = nil
		return nil
	}
	if r.part == nil || r.part.N < len(r.variables) {
		r.rebuild()
	}
	r.part.sharp = m.sharp
	copy(m.probe, x)
	r.gather(r.z, x)
	return r
}

func (r *restriction) tooWide() bool {
	return !r.whole.Proceed() || float64(len(r.variables)) > mostRestrictedShare*float64(r.whole.N)
}

func (r *restriction) include(j int) {
	if place, known := slices.BinarySearch(r.variables, j); !known {
		r.variables = slices.Insert(r.variables, place, j)
	}
}

// displace makes the probe x, with the variables in [from, to) moved by about
// a number of units each.
func (r *restriction) displace(x []float64, units float64, from, to int) {
	m := r.whole
	copy(m.probe, x)
	copy(m.probe[from:to], m.movedBy(units)[from:to])
}

// movedBy returns the centre with all its variables moved, which the constraints share.
func (m *Model) movedBy(units float64) []float64 {
	x, moved := m.centre, m.moved[units]
	if len(moved) > 0 {
		return moved
	}
	for j := range x {
		lower, upper := m.Domain.At(j)
		move := units * math.Abs(deriv.Scatter(j)) * m.Unit(x, j) // unequal, or they would cancel in (x − y)⁴
		if move > 0 && x[j] >= upper || move < 0 && x[j] <= lower {
			move = -move
		}
		moved = append(moved, min(max(x[j]+move, lower), upper))
	}
	m.moved[units] = moved
	return moved
}

// learnFromSlopes includes the variables that have a slope at x or beside it.
func (r *restriction) learnFromSlopes(x, grad []float64) {
	m := r.whole
	r.displace(x, longStep, 0, m.N)
	m.GradientOf(r.f, m.to, m.probe)
	for j, slope := range grad {
		if slope != 0 || m.to[j] != 0 {
			r.include(j)
		}
	}
}

// learnFromValues includes those of the variables in [from, to) that change the
// value, by moving all the unknown ones at once and bisecting.
func (r *restriction) learnFromValues(x []float64, value float64, from, to int) {
	const farthest = 1e6 // as far as a difference would look for a change
	valueWith := func(known []float64, units float64, from, to int) float64 {
		r.displace(x, units, from, to)
		for _, j := range r.variables {
			r.whole.probe[j] = known[j]
		}
		return r.whole.valueOf(r.f, r.whole.probe)
	}
	changes := func(units float64) bool { return valueWith(x, units, from, to) != value }
	changesNearby := func() bool { // as y does in x·(1 + y), once x is no longer 0
		nearby := r.whole.movedBy(longStep)
		return valueWith(nearby, longStep, from, to) != valueWith(nearby, longStep, 0, 0)
	}
	if r.tooWide() || !slices.ContainsFunc([]float64{longStep, -1, farthest, -farthest}, changes) && !changesNearby() {
		return
	}
	known := len(r.variables)
	if middle := (from + to) / 2; middle > from {
		r.learnFromValues(x, value, from, middle)
		r.learnFromValues(x, value, middle, to)
	}
	if len(r.variables) > known {
		r.learnFromValues(x, value, from, to) // some may act only together, as in a product at 0
		return
	}
	for j := from; j < to; j++ {
		r.include(j)
	}
}

func (r *restriction) gather(part, whole []float64) {
	for k, j := range r.variables {
		part[k] = whole[j]
	}
}

func (r *restriction) scatter(whole, part []float64) []float64 {
	for k, j := range r.variables {
		whole[j] = part[k]
	}
	return whole
}

func (r *restriction) rebuild() {
	k := len(r.variables)
	p := Problem{Constraints: []Constraint{{Function: r.function()}}}
	for _, j := range r.variables {
		lower, upper := r.whole.Domain.At(j)
		p.Lower, p.Upper = append(p.Lower, lower), append(p.Upper, upper)
	}
	r.part, r.z, r.slopes, r.curvature = NewModel(p, k, r.whole.Proceed), make([]float64, k), make([]float64, k), kernel.NewMatrix(k, k)
}

// function holds the other variables where the probe has them.
func (r *restriction) function() optmath.Function {
	m, f := r.whole, r.f
	part := optmath.Function{Func: func(z []float64) float64 { return f.Func(r.scatter(m.probe, z)) }}
	if hasGradient(f) {
		part.Grad = func(grad, z []float64) {
			m.GradientOf(f, m.to, r.scatter(m.probe, z))
			r.gather(grad, m.to)
		}
	}
	switch {
	case f.HessVec != nil: // Hess may clear all of a large matrix
		part.HessVec = func(dst, z, v []float64) {
			clear(m.from)
			f.HessVec(m.to, r.scatter(m.probe, z), r.scatter(m.from, v))
			r.gather(dst, m.to)
		}
	case f.Hess != nil:
		part.Hess = func(hess *mat.SymDense, z []float64) {
			r.eachPair(func(_, _, i, j int) { m.term.SetSym(i, j, 0) })
			f.Hess(m.term, r.scatter(m.probe, z))
			r.eachPair(func(k, l, i, j int) { hess.SetSym(k, l, m.term.At(i, j)) })
		}
	}
	return part
}

// eachPair visits the part's upper triangle: its entry (k, l) is the whole's (i, j).
func (r *restriction) eachPair(visit func(k, l, i, j int)) {
	for k, i := range r.variables {
		for l := k; l < len(r.variables); l++ {
			visit(k, l, i, r.variables[l])
		}
	}
}

// gradient stores the whole gradient at the point of the restriction.
func (r *restriction) gradient(grad []float64) {
	if clear(grad); len(r.z) > 0 {
		r.part.GradientOf(&r.part.Constraints[0].Function, r.slopes, r.z)
		r.scatter(grad, r.slopes)
	}
}

// addHessian adds weight times the Hessian there to the upper triangle of dst.
func (r *restriction) addHessian(dst kernel.Matrix, weight float64, grad []float64) {
	if clear(r.curvature.Data); len(r.z) > 0 {
		r.gather(r.slopes, grad)
		r.part.addHessian(r.curvature, weight, &r.part.Constraints[0].Function, r.z, r.slopes)
		r.eachPair(func(k, l, i, j int) { dst.Row(i)[j] += r.curvature.At(k, l) })
	}
}
