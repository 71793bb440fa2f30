package constrained

import (
	"cmp"
	"math"
	"slices"

	"github.com/optmath/optmath/inspect"
	"github.com/optmath/optmath/internal/activeset"
	"github.com/optmath/optmath/internal/cone"
	"github.com/optmath/optmath/internal/kernel"
)

// A point and its multipliers are taken to be uncertain by this multiple of
// the tolerance. What could change within that is not proved.
const doubt = 10

// secondOrder is what curvature says about a KKT point.
type secondOrder struct {
	kind inspect.PointKind
	// critical is the cone of feasible directions along which f is level to
	// first order, in coordinates x/scale.
	critical cone.Cone
	scale    []float64
	// descent is a direction of that cone along which L curves down, or nil.
	descent []float64
}

// classify applies the second-order conditions (Nocedal and Wright, Numerical
// Optimization, §12.5): a KKT point is a strict minimum if ∇²L is positive on
// the critical cone, and no minimum if it is negative somewhere on it.
func (e *examination) classify(nearby *point, licq bool) secondOrder {
	hessian, margin, scale := e.scaledCurvature(nearby)
	s := secondOrder{kind: inspect.Inconclusive, scale: scale, critical: cone.Cone{N: e.n, Proceed: e.proceed}}
	pressed, allLinear := false, true
	for k := range e.limits {
		l := &e.limits[k]
		if !l.equality && !l.activeWithin(e.tolerance) {
			continue
		}
		normal := make([]float64, e.n)
		kernel.Mul(normal, l.normal, scale)
		kernel.Scale(normal, l.side, normal)
		if l.equality || e.weight(l) > doubt*e.tolerance {
			s.critical.Tight = append(s.critical.Tight, normal)
			pressed = pressed || !l.equality
		} else {
			s.critical.Loose = append(s.critical.Loose, normal)
		}
		allLinear = allLinear && l.linear
	}

	// search looks for curvature of sign·∇²L that is at most share·margin.
	shifted := kernel.NewMatrix(e.n, e.n)
	search := func(sign, share float64) ([]float64, bool) {
		kernel.Scale(shifted.Data, sign, hessian.Data)
		for j := range e.n {
			shifted.Row(j)[j] -= share * margin[j]
		}
		return s.critical.Search(shifted)
	}
	if level, complete := search(1, 1); level == nil && complete {
		s.kind = inspect.Minimum
		return s
	}
	// Without a constraint qualification, the cone may hold no feasible path.
	if s.descent, _ = search(1, -1); s.descent != nil && (licq || allLinear) {
		s.kind = inspect.Saddle
		if rising, complete := search(-1, 1); rising == nil && complete && !pressed {
			s.kind = inspect.Maximum
		}
	}
	return s
}

// scaledCurvature returns ∇²L in coordinates x/scale, where its rows are of
// like size, and a diagonal matrix that outweighs its uncertainty.
func (e *examination) scaledCurvature(nearby *point) (hessian kernel.Matrix, margin, scale []float64) {
	const leastMargin = 1e-12
	hessian, uncertainty := kernel.NewMatrix(e.n, e.n), kernel.NewMatrix(e.n, e.n)
	lambda, _ := e.multipliers()
	e.lagrangianHessian(uncertainty, nearby, 1, lambda)
	kernel.Add(hessian.Data, e.objectiveHessian.Data, e.constraintHessian.Data)
	for k, h := range hessian.Data {
		uncertainty.Data[k] = 2*math.Abs(uncertainty.Data[k]-h) + doubt*e.tolerance*math.Abs(e.constraintHessian.Data[k])
	}

	margin, scale = make([]float64, e.n), make([]float64, e.n)
	for j := range scale {
		if size := kernel.MaxAbs(hessian.Row(j)) + kernel.MaxAbs(uncertainty.Row(j)); size > 0 {
			scale[j] = 1 / math.Sqrt(size)
		}
	}
	// A variable with no curvature has no scale of its own.
	usual := cmp.Or(slices.Max(scale), 1)
	for j := range scale {
		if scale[j] == 0 {
			scale[j] = usual
		}
	}
	for j := range scale {
		kernel.Mul(hessian.Row(j), hessian.Row(j), scale)
		kernel.Scale(hessian.Row(j), scale[j], hessian.Row(j))
		margin[j] = leastMargin + scale[j]*kernel.Dot(uncertainty.Row(j), scale)
	}
	return hessian, margin, scale
}

// nearbyPoint is a point that the tolerance cannot tell from the examined one.
// It has only the gradients that can differ.
func (e *examination) nearbyPoint() *point {
	x := slices.Clone(e.at.x)
	for j := range x {
		move := e.tolerance*min(e.lengths[j], 1) + roundoff*e.lengths[j]
		if curvature := e.objectiveHessian.At(j, j) + e.constraintHessian.At(j, j); curvature != 0 {
			newtonStep := math.Abs(e.residual[j] / curvature)
			move += min(newtonStep, doubt*e.tolerance*e.unit(x, j))
		}
		move *= doubt * unequalShare(j)
		if _, upper := e.domain.At(j); x[j]+move >= upper {
			move = -move
		}
		x[j] += move
	}
	e.domain.Project(x)
	nearby := e.newPoint()
	copy(nearby.x, x)
	e.gradientOf(&e.Objective, nearby.gradient, x)
	for i := range e.Constraints {
		if c := &e.Constraints[i]; !c.Linear {
			e.gradientOf(&c.Function, nearby.jacobian.Row(i), x)
		}
	}
	if !kernel.AllFinite(nearby.gradient) || !kernel.AllFinite(nearby.jacobian.Data) {
		return e.at
	}
	return nearby
}

// licq reports whether the active limits have independent gradients. One that
// changes by as much as its size on the way to the nearby point counts as zero.
func (e *examination) licq(nearby *point) bool {
	// Curved limits may touch within the tolerance, and the angle is then 0.
	leastSine := max(termShare*e.tolerance, roundoff)
	if slices.ContainsFunc(e.limits, func(l limit) bool { return !l.linear && l.activeWithin(e.tolerance) }) {
		leastSine = max(e.tolerance/doubt, roundoff)
	}
	var normals [][]float64
	for _, l := range e.limits {
		if !l.equality && !l.activeWithin(e.tolerance) {
			continue
		}
		if len(normals) == e.n {
			return false
		}
		normal := make([]float64, e.n)
		if !l.linear {
			if kernel.Sub(normal, nearby.jacobian.Row(l.index), l.normal); kernel.MaxAbs(normal) >= kernel.MaxAbs(l.normal) {
				return false
			}
		}
		for j, slope := range l.normal {
			normal[j] = slope * e.unit(e.at.x, j)
		}
		normals = append(normals, normal)
	}
	return activeset.NewSpan(e.n, e.proceed).Add(leastSine, normals...) == len(normals)
}
