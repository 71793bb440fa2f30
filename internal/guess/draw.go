package guess

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Guided returns a function that gives a value to each parameter of the curve that is NaN in x.
func (d *Data) Guided(curve *Term) func(x []float64, random *rand.Rand) {
	return func(x []float64, random *rand.Rand) { d.draw(curve, x, random) }
}

func (d *Data) draw(curve *Term, x []float64, random *rand.Rand) {
	g := drawing{Data: d, x: x, random: random, rows: d.sample(random), pivot: random.IntN(sampleRows)}
	y := d.y[g.rows[g.pivot]]
	g.draw(curve, wish{size: math.Abs(y), sign: math.Copysign(1, y)})
	for j, v := range x {
		if math.IsNaN(v) { // it cancels out of the formula
			x[j] = 1
		}
	}
}

// drawing is one draw in progress. It goes down the formula with a wish for each term.
type drawing struct {
	*Data
	x      []float64
	random *rand.Rand
	rows   [sampleRows]int
	pivot  int // the one of them at which sizes are compared
}

// wish is what a term's free parameters should make of it.
type wish struct {
	size float64
	sign float64 // 0 leaves it open
	// bySpread means the size of the term's change from row to row, and not of its value.
	bySpread bool
	// A sum that has a free constant term passes through level at some row.
	level float64
	// phase marks the argument of a periodic function.
	phase bool
}

// draw settles the free parameters of a term, and returns its values.
func (g *drawing) draw(t *Term, w wish) (v values) {
	if !(w.size > 0 && w.size <= math.MaxFloat64) {
		w.size = 1
	}
	switch t.Kind {
	case Constant:
		return filled(t.Value)
	case Column:
		for i, row := range g.rows {
			v[i] = t.Column[row]
		}
		return v
	case Parameter:
		if g.free(t) {
			if w.sign == 0 {
				w.sign = likelySign(g.random)
			}
			g.x[t.Index] = w.sign * w.size
		}
		return filled(g.x[t.Index])
	case Sum:
		return g.sum(t, w)
	case Product:
		return g.product(t, w)
	case Power:
		return g.power(t, w)
	}
	return g.call(t, w)
}

func (g *drawing) free(t *Term) bool {
	return t.Kind == Parameter && math.IsNaN(g.x[t.Index]) || slices.ContainsFunc(t.Operands, g.free)
}

// scalable reports whether free parameters can give the term any size.
func (g *drawing) scalable(t *Term) bool {
	switch t.Kind {
	case Parameter:
		return g.free(t)
	case Product:
		return slices.ContainsFunc(t.Operands, g.scalable)
	case Power:
		return g.scalable(t.Operands[0])
	case Sum, Homogeneous:
		return !slices.ContainsFunc(t.Operands, func(o *Term) bool { return !g.scalable(o) })
	}
	return false
}

// measure returns the size of some values, in the sense of a wish.
func (g *drawing) measure(v values, w wish) float64 {
	size := math.Abs(v[g.pivot])
	if spread := v.spread(); spread > 0 && w.phase {
		return spread
	} else if spread > 0 && w.bySpread {
		size = math.Abs(v[g.pivot] - v[g.pivot^1])
	}
	for i := 0; !(size > 0 && size <= math.MaxFloat64) && i < sampleRows; i++ {
		size = math.Abs(v[i])
	}
	return size
}

// product settles the factors that have a size of their own, and lets the last make up the rest.
func (g *drawing) product(t *Term, w wish) values {
	v, done := filled(1), make([]bool, len(t.Operands))
	for range t.Operands {
		next, others := -1, 0
		for i, o := range t.Operands {
			if !done[i] {
				if others++; next < 0 || g.urgency(o) > g.urgency(t.Operands[next]) {
					next = i
				}
			}
		}
		part, power := wish{size: jitter(g.random)}, t.Powers[next]
		if others == 1 {
			part = wish{size: math.Pow(w.size/g.measure(v, w), 1/power), sign: w.sign * math.Copysign(1, v[g.pivot])}
			if v.spread() == 0 && power == 1 {
				part.bySpread, part.phase, part.level = w.bySpread, w.phase, w.level/v[0]
			} else if w.phase {
				part.sign = 1
			}
		}
		if math.Mod(power, 2) != math.Copysign(1, power) { // its sign is lost, or must be +
			part.sign = 1
		}
		v.multiply(g.draw(t.Operands[next], part), power)
		done[next] = true
	}
	return v
}

// urgency orders the parts of a sum or a product. Those with the least freedom go first.
func (g *drawing) urgency(t *Term) int {
	switch {
	case !g.free(t):
		return 3
	case !g.scalable(t):
		return 2
	case t.varies():
		return 1
	}
	return 0
}

// sum gives each term that is free to have it about the size of the terms before it.
func (g *drawing) sum(t *Term, w wish) (v values) {
	shifted := slices.ContainsFunc(t.Operands, func(o *Term) bool { return g.urgency(o) == 0 })
	done, first := make([]bool, len(t.Operands)), true
	for urgency := 3; urgency >= 0; urgency-- {
		for i, o := range t.Operands {
			if done[i] || g.urgency(o) < urgency {
				continue
			}
			part := wish{size: w.size, sign: w.sign, bySpread: w.bySpread && shifted, phase: w.phase}
			switch {
			case first:
			case urgency == 0 && w.phase:
				part = wish{size: 2 * math.Pi * g.random.Float64(), sign: 1}
			case urgency == 0 && v.spread() > 0:
				part = g.shift(v, w)
			case !w.phase && !w.bySpread:
				part = wish{size: g.measure(v, wish{}) * jitter(g.random)}
			}
			v.add(g.draw(o, part))
			done[i], first = true, false
		}
	}
	return v
}

// shift returns a wish for a constant that is added to values that vary. It cancels them at
// some row, as the place of a peak does; or just outside their range; or is only of their size.
func (g *drawing) shift(v values, w wish) wish {
	row := g.random.IntN(sampleRows)
	g.pivot = row ^ 1
	shift := w.level - v[row]
	switch g.random.IntN(8) {
	case 0:
		shift = w.level - slices.Min(v[:]) + v.spread()*jitter(g.random)/4
	case 1:
		shift = w.level - slices.Max(v[:]) - v.spread()*jitter(g.random)/4
	case 2, 3:
		return wish{size: math.Abs(v[row]) * jitter(g.random)}
	}
	return wish{size: math.Abs(shift), sign: math.Copysign(1, shift)}
}

func (g *drawing) power(t *Term, w wish) values {
	base, exponent := t.Operands[0], t.Operands[1]
	var u, v values
	if exponent.varies() { // as in 10^(a − x), or rᵗ
		if !g.free(exponent) {
			v = g.draw(exponent, wish{})
			u = g.draw(base, wish{size: math.Exp(-likelySign(g.random) * jitter(g.random) / g.measure(v, wish{})), sign: 1})
		} else {
			u = g.draw(base, wish{size: jitter(g.random), sign: 1})
			v = g.draw(exponent, wish{size: jitter(g.random), bySpread: true})
		}
	} else {
		v = g.draw(exponent, wish{size: math.Sqrt(jitter(g.random))})
		u = g.draw(base, wish{size: math.Pow(w.size, 1/v[0]), sign: 1})
	}
	for i := range u {
		u[i] = math.Pow(u[i], v[i])
	}
	return u
}

func (g *drawing) call(t *Term, w wish) values {
	inner := wish{size: 2 * jitter(g.random), bySpread: t.Operands[0].Kind == Sum || g.random.IntN(2) == 0}
	switch t.Kind {
	case Homogeneous:
		inner = wish{size: w.size * jitter(g.random)}
	case Exponential:
		inner.level = math.Log(w.size)
		if !t.varies() && t.Operands[0].Kind == Parameter { // exp(b) is a factor like any other
			inner = wish{size: math.Abs(inner.level), sign: math.Copysign(1, inner.level)}
		}
	case Periodic:
		highest := math.Pi * float64(max(g.distinct-1, 2)) // radians over all rows, at Nyquist's frequency
		inner = wish{size: math.Pow(highest, math.Sqrt(g.random.Float64())), phase: t.varies()}
		if !inner.phase {
			inner.size = math.Pi * g.random.Float64()
		}
	}
	if t.Kind != Homogeneous {
		g.pivot = g.random.IntN(sampleRows)
	}
	u := g.draw(t.Operands[0], inner)
	v := u
	if len(t.Operands) > 1 {
		v = g.draw(t.Operands[1], inner)
	}
	for i := range u {
		u[i] = t.Func(u[i], v[i])
	}
	return u
}
