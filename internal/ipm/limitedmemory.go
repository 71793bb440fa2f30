package ipm

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
)

const rememberedPairs = 8

// limitedMemory is the BFGS matrix of the last few steps, written out as
// σI + Σ (bbᵀ − aaᵀ) (Nocedal and Wright, Numerical Optimization, Procedure 7.6).
// The vectors a and b border the Newton system, which so stays sparse.
type limitedMemory struct {
	sigma   float64
	pairs   []secantPair
	vectors kernel.Matrix // b and a for each pair
}

// secantPair is a step, and the change that it made to the gradient of the Lagrangian.
type secantPair struct{ s, y []float64 }

func newLimitedMemory(matrix *ldl.KKT) *limitedMemory {
	signs := matrix.Diagonal[len(matrix.Diagonal)-matrix.Border.Rows:]
	for k := range rememberedPairs {
		signs[2*k], signs[2*k+1] = -1, 1
	}
	return &limitedMemory{vectors: matrix.Border}
}

// forget drops what was learnt of another Lagrangian. l may be nil.
func (l *limitedMemory) forget() {
	if l != nil {
		l.sigma, l.pairs = 1, nil
		clear(l.vectors.Data)
	}
}

// multiply sets dst = Bs, for the matrix B of the first few pairs.
func (l *limitedMemory) multiply(dst, s []float64, pairs int) {
	kernel.Scale(dst, l.sigma, s)
	for k := range pairs {
		b, a := l.vectors.Row(2*k), l.vectors.Row(2*k+1)
		kernel.AddScaled(dst, kernel.Dot(b, s), b)
		kernel.AddScaled(dst, -kernel.Dot(a, s), a)
	}
}

// learn keeps a pair. Where it shows no positive curvature, Powell's damping
// moves y towards Bs, so that B stays positive definite.
func (l *limitedMemory) learn(s, y []float64) {
	const least = 0.2
	bs := make([]float64, len(s))
	l.multiply(bs, s, len(l.pairs))
	modelled, seen := kernel.Dot(s, bs), kernel.Dot(s, y)
	if !(modelled > 0) {
		return
	}
	if seen <= 0 {
		share := (1 - least) * modelled / (modelled - seen)
		kernel.Scale(y, share, y)
		kernel.AddScaled(y, 1-share, bs)
	}
	if len(l.pairs) == rememberedPairs {
		l.pairs = slices.Delete(l.pairs, 0, 1)
	}
	l.pairs = append(l.pairs, secantPair{s, y})
	l.sigma = kernel.Dot(s, y) / kernel.Dot(s, s)
	for k, pair := range l.pairs {
		b, a := l.vectors.Row(2*k), l.vectors.Row(2*k+1)
		l.multiply(a, pair.s, k)
		kernel.Scale(a, 1/math.Sqrt(kernel.Dot(pair.s, a)), a)
		kernel.Scale(b, 1/math.Sqrt(kernel.Dot(pair.s, pair.y)), pair.y)
	}
	if !kernel.AllFinite(l.vectors.Data) {
		l.forget()
	}
}

// differentiateAfterStep differentiates the model at the new iterate, which the
// trial point now precedes. A model of the curvature learns from the change.
func (s *phase) differentiateAfterStep() bool {
	if s.learner == nil {
		return s.differentiate(s.v)
	}
	step, change := make([]float64, s.n), make([]float64, s.n)
	addLagrangianGradient := func(sign float64) {
		s.matrix.Jacobian.MulTransVec(step, s.y)
		if kernel.AddScaled(change, sign, step); !s.restoring() {
			kernel.AddScaled(change, sign, s.gradient)
		}
	}
	if addLagrangianGradient(-1); !s.differentiate(s.v) {
		return false
	}
	addLagrangianGradient(1)
	kernel.Sub(step, s.v[:s.n], s.trial.v[:s.n])
	s.learner.learn(step, change)
	return true
}
