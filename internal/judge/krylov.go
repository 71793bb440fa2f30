package judge

import (
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/lincg"
)

// krylov is the system of a large problem with bounds at most. It works from products
// with the Hessian, by conjugate gradients, in four vectors of memory.
//
// It first solves for a load that has no pattern. While CG meets only positive curvature,
// it cannot reduce the load's part along a flat or negative direction. So if it solves the
// system there is none, and the answer shows how soft the softest direction is.
type krylov struct {
	e        *examination
	largest  float64   // Rayleigh quotient seen
	response []float64 // to that load
	softness float64   // about ‖H⁻¹‖, or 0
	definite bool
	found    []direction // where CG could not go on
	held     []bool      // for which the response was found
}

const (
	// unseenLoad is the residual at which the search ends. One in a thousand directions
	// has a smaller part of the load.
	unseenLoad = 1e-3
	// A Newton step leaves at most this share of the gradient, and a rough one the next.
	stepResidual, roughResidual = 1e-4, 1e-2
	// flatQuotient is a curvature that rounding hides beside the largest.
	flatQuotient = 1e-13
	// productError is that of a product from differences, beside the largest curvature.
	productError = 1e-6
)

// reset keeps the search if the last verdict was a short step over which f was a parabola.
// The probe tests whether the response still answers its load.
func (k *krylov) reset(e *examination) system {
	if !e.unchanged || !k.resolves() {
		*k = krylov{e: e, response: k.response, held: k.held}
	}
	return k
}

func (k *krylov) stiffness(int) float64 { return k.largest }

func (k *krylov) spread(dst, v []float64) { kernel.Affine(dst, 0, v, k.largest*kernel.MaxAbs(v)) }

func (k *krylov) forget() {}

func (k *krylov) factor(effort effort) bool {
	e := k.e
	switch {
	case effort == rough:
		return true
	case effort == thorough && !k.resolves() && MatrixIsCheap(e.n, e.MaxMemory):
		e.system = &e.dense
		return e.dense.factor(thorough)
	case effort == thorough:
		return false
	}
	if k.definite && slices.Equal(k.held, e.held) {
		return true
	}
	if k.response == nil {
		k.response = make([]float64, e.n)
	}
	k.held, k.found = append(k.held[:0], e.held...), nil
	for j := range k.response {
		k.response[j] = deriv.Scatter(j)
	}
	e.dropHeld(k.response)
	k.definite = k.conjugateGradients(k.response, k.response, unseenLoad, true)
	k.softness = kernel.MaxAbs(k.response)
	return k.definite || !MatrixIsCheap(e.n, e.MaxMemory)
}

// resolves reports whether products show the curvature of every direction.
func (k *krylov) resolves() bool { return k.definite && productError*k.softness*k.largest < 1 }

// conjugateGradients solves until the residual is down to goal, and reports whether it
// got there. If asked, it keeps a direction that stopped it.
func (k *krylov) conjugateGradients(dst, rhs []float64, goal float64, keep bool) bool {
	const patience, afterUnresolved = 100, 30
	e, size := k.e, kernel.MaxAbs(rhs)
	if !check.Finite(1 / size) {
		clear(dst)
		return true
	}
	defer e.release(e.used)
	cg := lincg.Solver{X: dst, Residual: e.vector(), Direction: e.vector(), Product: e.vector()}
	defer kernel.Scale(dst, size, dst)
	cg.Start(1/size, rhs)
	multiply := func(dst, v []float64) {
		e.Product(dst, &e.trials[given].Point, v)
		e.dropHeld(dst)
	}
	goal /= size
	// The residual need not fall at each step. CG gives up if it has not halved for as long
	// as it took to get there, or soon after a curvature that differences cannot resolve.
	last := math.MaxInt
	for products, least, leastAt := 0, cg.ResidualSquared, 0; cg.ResidualSquared > goal*goal; products++ {
		if cg.ResidualSquared < least/4 {
			least, leastAt = cg.ResidualSquared, products
		}
		if products > min(patience+2*leastAt, last) {
			return false
		}
		squaredLength := kernel.Dot(cg.Direction, cg.Direction)
		if cg.Least = flatQuotient * k.largest * squaredLength; !cg.Step(multiply) {
			if keep {
				v := slices.Clone(cg.Direction)
				k.found = []direction{{along: v, normal: v, negative: cg.Curvature < -cg.Least}}
			}
			return false
		}
		quotient := cg.Curvature / squaredLength
		if k.largest = max(k.largest, quotient); !e.ExactProducts && quotient < productError*k.largest {
			last = min(last, 2*products+afterUnresolved)
		}
	}
	return true
}

// solve goes on until even the softest direction cannot turn what is left into a step that matters.
func (k *krylov) solve(dst, rhs []float64, correction bool) {
	if correction && k.resolves() { // only a valley far softer than its walls needs following
		clear(dst)
		return
	}
	norm := kernel.Norm(rhs)
	goal := roughResidual * norm
	if k.softness > 0 {
		// What matters is the tolerance, or the shortest that the whole step can be.
		matters := max(k.e.Tolerance*kernel.MaxAbs(k.e.here.X), norm/k.largest)
		goal = min(stepResidual*norm, matters/k.softness/4)
	}
	k.conjugateGradients(dst, rhs, goal, false)
}

func (k *krylov) restore(dst, _ []float64) { clear(dst) }

func (k *krylov) respond(needed func(k int) float64) response {
	r := response{step: k.response, error: productError, load: func(j int) float64 {
		if k.e.isHeld(j) {
			return 0
		}
		return deriv.Scatter(j)
	}}
	for j := range k.response {
		if size := math.Abs(needed(j)); size > r.factor {
			r.factor = size
		}
	}
	return r
}

func (k *krylov) independent() bool { return true }

func (k *krylov) kind() optmath.PointKind {
	if k.definite {
		return optmath.Minimum
	}
	return optmath.Inconclusive
}

// doubtful falls back on the response, in which the softest directions outweigh the rest.
func (k *krylov) doubtful() []direction {
	if k.definite || k.found != nil || k.softness == 0 {
		return k.found
	}
	return []direction{{along: k.response, normal: k.response}}
}

func (k *krylov) admit([]float64, bool) {} // a walk bends along the bounds
