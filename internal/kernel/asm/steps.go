package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	areas["steps"] = func() {
		kernel("plainStep", "(x, grad []float64, l2, rate float64)", plainStep)
		kernel("momentumStep", "(x, grad, velocity []float64, l2, keep, gain, gradRate, rate float64)", momentumStep)
		kernel("rmsStep", "(x, grad, square, mean, velocity []float64, l2, keep, gain, eps, momentum, rate float64)", rmsStep)
		kernel("deltaStep", "(x, grad, square, moved []float64, l2, keep, gain, eps, rate float64)", deltaStep)
		kernel("adamStep", "(x, grad, mean, square, peak []float64, l2, shrink, beta1, beta2, eps, gradRate, rate float64)", adamStep)
		kernel("prefetch", "(x []float64)", prefetch)
	}
}

// eachParameter loops over x, and gives body each vector of it with its decayed
// gradient d = grad + l2·x. The body updates x in place.
func eachParameter(v *vectors, body func(x, d vector)) {
	parameters, grad, l2 := v.slice("x"), v.slice("grad"), v.scalar("l2")
	v.each(v.length("x"), 1, func(int) {
		x := v.load(parameters)
		body(x, v.addMul(v.load(grad), l2, x))
		v.store(parameters, x)
	})
}

// average sets the slice's current vector to keep·itself + a·b, and returns it.
func (v *vectors) average(slice reg.Register, keep, a, b vector) vector {
	updated := v.addMul(v.mul(keep, v.load(slice)), a, b)
	v.store(slice, updated)
	return updated
}

// deduct sets from −= a·b in place.
func deduct(from, a, b vector) { asm.VFNMADD231PD(a, b, from) }

// unlessNil runs body only for a slice that is not nil.
func (v *vectors) unlessNil(slice reg.Register, body func()) {
	skip := v.label("absent")
	asm.TESTQ(slice, slice)
	asm.JZ(skip)
	body()
	place(skip)
}

func plainStep(v *vectors) {
	rate := v.scalar("rate")
	eachParameter(v, func(x, d vector) { deduct(x, rate, d) })
}

func momentumStep(v *vectors) {
	velocity, keep, gain := v.slice("velocity"), v.scalar("keep"), v.scalar("gain")
	gradRate, rate := v.scalar("gradRate"), v.scalar("rate")
	eachParameter(v, func(x, d vector) {
		deduct(x, gradRate, d)
		deduct(x, rate, v.average(velocity, keep, gain, d))
	})
}

func rmsStep(v *vectors) {
	square, mean, velocity := v.slice("square"), v.slice("mean"), v.slice("velocity")
	keep, gain, eps, momentum, rate := v.scalar("keep"), v.scalar("gain"), v.scalar("eps"), v.scalar("momentum"), v.scalar("rate")
	sqrt := v.sqrtBesideDivision()
	eachParameter(v, func(x, d vector) {
		s := v.average(square, keep, v.mul(gain, d), d)
		v.unlessNil(mean, func() {
			m := v.average(mean, keep, gain, d)
			deduct(s, m, m)
			asm.VMAXPD(s, v.zero(), s)
		})
		move := v.div(d, v.add(sqrt(s), eps))
		v.unlessNil(velocity, func() { v.store(velocity, v.addMul(move, momentum, v.load(velocity))) })
		deduct(x, rate, move)
	})
}

func deltaStep(v *vectors) {
	square, moved := v.slice("square"), v.slice("moved")
	keep, gain, eps, rate := v.scalar("keep"), v.scalar("gain"), v.scalar("eps"), v.scalar("rate")
	sqrt := v.sqrtBesideDivision()
	eachParameter(v, func(x, d vector) {
		s := v.average(square, keep, v.mul(gain, d), d)
		delta := v.mul(v.div(d, sqrt(v.add(s, eps))), sqrt(v.add(v.load(moved), eps)))
		v.average(moved, keep, v.mul(gain, delta), delta)
		deduct(x, rate, delta)
	})
}

func adamStep(v *vectors) {
	mean, square, peak := v.slice("mean"), v.slice("square"), v.slice("peak")
	beta1, beta2, one := v.scalar("beta1"), v.scalar("beta2"), v.constant(1)
	gain1, gain2 := v.sub(one, beta1), v.sub(one, beta2)
	shrink, eps, gradRate, rate := v.scalar("shrink"), v.scalar("eps"), v.scalar("gradRate"), v.scalar("rate")
	sqrt := v.sqrtBesideDivision()
	eachParameter(v, func(x, d vector) {
		move := v.addMul(v.mul(rate, v.average(mean, beta1, gain1, d)), gradRate, d)
		s := v.average(square, beta2, v.mul(gain2, d), d)
		v.unlessNil(peak, func() {
			asm.VMAXPD(s, v.load(peak), s)
			v.store(peak, s)
		})
		asm.VFMSUB213PD(v.div(move, v.add(sqrt(s), eps)), shrink, x) // x = shrink·x − the quotient
	})
}

func prefetch(v *vectors) {
	const cacheLine = 64
	line, end, again := v.slice("x"), asm.GP64(), v.label("line")
	asm.LEAQ(operand.Mem{Base: line, Index: v.length("x"), Scale: floatSize}, end)
	asm.ANDQ(operand.I32(-cacheLine), line)
	place(again)
	asm.PREFETCHT0(operand.Mem{Base: line})
	asm.ADDQ(operand.Imm(cacheLine), line)
	asm.CMPQ(line, end)
	asm.JB(again)
}
