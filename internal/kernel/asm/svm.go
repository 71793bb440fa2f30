package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	areas["svm"] = func() {
		kernel("decay", "(x []float64)", decay)
		kernel("raise", "(x []float64, multiplications int)", raise)
		kernel("affine", "(dst []float64, alpha float64, x []float64, beta float64)", affine)
		kernel("maxLess", "(sign float64, x, penalty []float64) (place, largest float64)", maxLess)
		kernel("maxGain", "(top float64, x, penalty []float64, corner float64, diagonal, row []float64, floor float64) (place, largest float64)", maxGain)
		kernel("addFourSlices", "(y, x0, x1, x2, x3 []float64, w0, w1, w2, w3 float64)", addFourSlices)
	}
}

func raise(v *vectors) {
	x := v.slice("x")
	v.each(v.length("x"), 1, func(int) {
		base, power := v.load(x), v.load(x)
		v.repeat(v.integer("multiplications"), func() { asm.VMULPD(base, power, power) })
		v.store(x, power)
	})
}

func decay(v *vectors) {
	x, decayed := v.slice("x"), v.decay()
	v.each(v.length("x"), 1, func(int) { v.store(x, decayed(v.load(x))) })
}

// decay returns exp(min(x, 0)).
func (v *vectors) decay() func(x vector) vector {
	const lowest = -709 // here k = −1023, whose exponent bits spell 0
	zero, floor := v.zero(), v.constant(lowest)
	reduce, round := v.exponentAndSeries()
	return func(x vector) vector {
		k, series := reduce(v.max(floor, v.apply(asm.VMINPD, zero, x)))
		return v.mul(series, v.powerOfTwo(v.add(k, round)))
	}
}

const mantissaBits = 52

// exponentAndSeries writes x as k·ln 2 + r with |r| ≤ ½ ln 2, so that eˣ = 2ᵏeʳ, and returns k
// and the Taylor series of eʳ. Adding round gives a whole number, with its biased exponent in the low bits.
func (v *vectors) exponentAndSeries() (reduce func(x vector) (k, series vector), round vector) {
	const (
		degree       = 13 // the first term left out is below 5e-18
		exponentBias = 1023
		ln2High      = 0x1.62e42feep-1 // short enough for k·ln2High to be exact
		ln2Low       = math.Ln2 - ln2High
	)
	round = v.constant(1.5*(1<<mantissaBits) + exponentBias)
	log2e, high, low := v.constant(math.Log2E), v.constant(-ln2High), v.constant(-ln2Low)
	return func(x vector) (k, series vector) {
		k = v.sub(v.add(v.mul(x, log2e), round), round)
		r := v.addMul(v.addMul(x, k, high), k, low)
		series = v.constant(1 / math.Gamma(degree+1))
		for n := degree - 1; n >= 0; n-- {
			series = v.addMul(v.constant(1/math.Gamma(float64(n+1))), series, r)
		}
		return k, series
	}, round
}

// powerOfTwo turns a whole number that has had round added to it into 2 to that power, in place.
func (v *vectors) powerOfTwo(rounded vector) vector {
	asm.VPSLLQ(operand.Imm(mantissaBits), rounded, rounded)
	return rounded
}

func affine(v *vectors) {
	dst, alpha, x, beta := v.slice("dst"), v.scalar("alpha"), v.slice("x"), v.scalar("beta")
	v.each(v.length("dst"), 1, func(int) { v.store(dst, v.add(v.mul(alpha, v.load(x)), beta)) })
}

// search keeps each lane's largest value, and the first place where it was seen.
type search struct {
	*vectors
	largest, place vector
	places, step   vector // of the loop's current vector, and from one to the next
}

// firstPlaces is 0, 1, … 7, made on first use.
var firstPlaces *operand.Mem

func newSearch(v *vectors, floor float64) *search {
	if firstPlaces == nil {
		firstPlaces = new(asm.StaticGlobal("places"))
		asm.DataAttributes(build.RODATA | build.NOPTR)
		for place := range 8 {
			asm.AppendDatum(operand.F64(place))
		}
	}
	return &search{v, v.constant(floor), v.constant(-1), v.loadMasked(*firstPlaces, nil), v.constant(float64(v.lanes))}
}

// whereGreater sets dst to src in the lanes where x > y.
func (s *search) whereGreater(x, y, dst, src vector) {
	const greater = 0x1e
	if s.wide() {
		lanes := asm.K()
		asm.VCMPPD(operand.Imm(greater), y, x, lanes)
		asm.VMOVAPD(src, lanes, dst)
		return
	}
	lanes := s.fresh()
	asm.VCMPPD(operand.Imm(greater), y, x, lanes)
	asm.VBLENDVPD(lanes, src, dst, dst)
}

// see takes the loop's current values. NaN is never the largest.
func (s *search) see(values vector) {
	s.whereGreater(values, s.largest, s.place, s.places)
	asm.VMAXPD(s.largest, values, s.largest)
	asm.VADDPD(s.step, s.places, s.places)
}

// finish returns the first place of the largest value of all lanes, and that value.
func (s *search) finish() {
	overall := s.broadcast(s.reduce(asm.VMAXPD, s.largest, s.largest).AsX())
	s.whereGreater(overall, s.largest, s.place, s.constant(math.Inf(1)))
	s.result(0, s.reduce(asm.VMINPD, s.place))
	s.result(1, overall)
}

func maxLess(v *vectors) {
	sign, x, penalty, lowest := v.scalar("sign"), v.slice("x"), v.slice("penalty"), v.constant(math.Inf(-1))
	s := newSearch(v, math.Inf(-1))
	v.each(v.length("x"), 2, func(int) {
		value := v.sub(v.mul(sign, v.load(x)), v.load(penalty))
		if v.mask != nil { // the lanes past the end are 0, and must become −Inf
			value = v.add(value, v.apply(asm.VXORPD, v.inUse(lowest), lowest))
		}
		s.see(value)
	})
	s.finish()
}

func maxGain(v *vectors) {
	top, x, penalty := v.scalar("top"), v.slice("x"), v.slice("penalty")
	corner, diagonal, row, floor := v.scalar("corner"), v.slice("diagonal"), v.slice("row"), v.scalar("floor")
	zero, minusTwo, s := v.zero(), v.constant(-2), newSearch(v, 0)
	v.each(v.length("x"), 1, func(int) {
		d := v.inUse(v.max(v.sub(v.sub(top, v.load(x)), v.load(penalty)), zero))
		c := v.max(floor, v.addMul(v.add(corner, v.load(diagonal)), minusTwo, v.load(row)))
		s.see(v.div(v.mul(d, d), c))
	})
	s.finish()
}

func addFourSlices(v *vectors) {
	y := v.slice("y")
	var slices []reg.Register
	var weights []vector
	for i := range 4 {
		slices, weights = append(slices, v.slice(fmt.Sprint("x", i))), append(weights, v.scalar(fmt.Sprint("w", i)))
	}
	v.each(v.length("y"), 1, func(int) {
		sum := v.load(y)
		for i, x := range slices {
			v.addMul(sum, weights[i], v.load(x))
		}
		v.store(y, sum)
	})
}
