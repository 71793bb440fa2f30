package graph

import (
	"math"
	"slices"
)

// shape is a set of proved facts about a function on its domain. Convex and
// concave both include that the domain is a convex set.
type shape uint16

const (
	convex shape = 1 << iota
	concave
	nonNegative
	nonPositive
	logConvex   // exp of a convex function, or a sum of such
	squaredNorm // a sum of squares of affine or non-negative convex functions

	// These describe only a function of one argument.
	rising
	falling
	even // falling up to 0, and rising from there

	affine           = convex | concave
	positiveConstant = affine | nonNegative | logConvex | squaredNorm
)

func (s shape) is(facts shape) bool { return s&facts == facts }

// when returns s if the condition holds, and otherwise no facts.
func (s shape) when(condition bool) shape {
	if condition {
		return s
	}
	return 0
}

func (s shape) scaled(weight float64) shape {
	if weight >= 0 {
		return s
	}
	return convex.when(s.is(concave)) | concave.when(s.is(convex)) |
		nonNegative.when(s.is(nonPositive)) | nonPositive.when(s.is(nonNegative))
}

// shapeGiven applies the composition rules to an operation and its operands' shapes.
func (v *Vertex) shapeGiven(shapeOf func(Term) shape) shape {
	first, last := v.operands()
	u, w := shapeOf(first), shapeOf(last)
	switch v.Op {
	case OpSum:
		common := ^shape(0)
		for _, t := range v.Terms {
			common &= shapeOf(t)
		}
		return common
	case OpShare:
		return u.scaled(v.C)
	case OpSquare, OpWholePower, OpRealPower:
		return powerShape(v.operation, u)
	case OpHuber:
		return compose(convex|even|nonNegative, u)
	case OpElementary:
		return compose(v.F.shape, u) |
			logConvex.when(v.F == exponential && u.is(convex)) |
			convex.when(v.F == naturalLog && u.is(logConvex))
	case OpTimesLog:
		return entropyShape(last.Vertex.Terms[0], first.Vertex, shapeOf).when(u.is(affine))
	case OpQuotient:
		switch {
		case last.Degree() == 0:
			return u.times(w)
		case first.Degree() == 0:
			return compose(convex|falling|nonNegative, w).times(u).when(w.is(nonNegative))
		}
		return (convex | nonNegative).when(u.is(squaredNorm) && w.is(concave|nonNegative))
	case OpPower:
		if first.Degree() > 0 {
			return powersShape(last, u)
		}
		least := slices.Min(first.Values(first.lanes()))
		return compose(convex|nonNegative|rising.when(least > 1), w).when(least > 0)
	case OpMax:
		return u&w&convex | (u|w)&nonNegative
	}
	switch {
	case first.Degree() == 0:
		return w.times(u)
	case last.Degree() == 0:
		return u.times(w)
	}
	return nonNegative & u & w
}

// times returns the shape of a function times constants of the given shape.
func (s shape) times(constants shape) shape {
	switch {
	case constants.is(nonNegative):
		return s
	case constants.is(nonPositive):
		return s.scaled(-1)
	}
	return affine.when(s.is(affine))
}

// entropyShape is that of u·log(argument), for an affine u that the argument is
// proportional to. With u/w it is the relative entropy.
func entropyShape(argument Term, u *Vertex, shapeOf func(Term) shape) shape {
	ratio := argument.Vertex
	if ratio == u {
		return convex.scaled(argument.Weight)
	}
	switch other := ratio.Terms[len(ratio.Terms)-1]; {
	case argument.Weight <= 0 || ratio.Terms[0].Weight <= 0:
		return 0
	case ratio.Op == OpShare:
		return convex.scaled(ratio.C)
	default:
		return convex.when(shapeOf(other).is(concave|nonNegative) && (ratio.Op == OpQuotient || other.Degree() == 0))
	}
}

// powersShape is that of u^c, with a constant c for each lane.
func powersShape(exponents Term, u shape) shape {
	if exponents.Degree() > 0 || !u.is(nonNegative) {
		return 0
	}
	common := ^shape(0)
	for _, c := range exponents.Values(exponents.lanes()) {
		common &= powerShape(operation{Op: OpRealPower, C: c}, u)
	}
	return common
}

// shapeGiven returns what holds for every entry of an array that is no variable.
func (a *Array) shapeGiven(shapeOf func(Term) shape) shape {
	common := ^shape(0)
	for _, p := range a.parts {
		common &= shapeOf(p.Term)
	}
	switch a.kind {
	case arrayProduct:
		return affine
	case arrayMax, arrayLogSumExp:
		return common & (convex | nonNegative)
	}
	return common
}

func powerShape(s operation, u shape) shape {
	outer := s.powerFacts(u)
	power := compose(outer, u)
	return power | squaredNorm.when(outer.is(even) && power.is(convex)) | convex.when(0.5 <= s.C && s.C < 1 && u.is(squaredNorm))
}

// powerFacts describes a power as a function of its base, which has the given shape.
func (o *operation) powerFacts(u shape) shape {
	switch whole := o.Op != OpRealPower; {
	case whole && o.C > 0 && math.Mod(o.C, 2) == 0:
		return convex | even | nonNegative
	case whole && !u.is(nonNegative):
		return 0
	case o.C < 0:
		return convex | falling | nonNegative
	case o.C < 1:
		return concave | rising | nonNegative
	}
	// Where a convex u can be negative, the domain u ≥ 0 may have holes.
	return convex | nonNegative | rising.when(u.is(nonNegative))
}

// compose returns the shape of outer(inner(x)).
func compose(outer, inner shape) shape {
	rises := outer.is(rising) || outer.is(even) && inner.is(nonNegative)
	falls := outer.is(falling) || outer.is(even) && inner.is(nonPositive)
	keeps := func(bend, opposite shape) shape {
		return (outer & bend).when(inner.is(affine) || rises && inner.is(bend) || falls && inner.is(opposite))
	}
	return keeps(convex, concave) | keeps(concave, convex) | outer&nonNegative
}
