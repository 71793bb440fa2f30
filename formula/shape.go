package formula

import "math"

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

	affine = convex | concave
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

// shapes applies the composition rules to each slot in turn. Some variables may
// have a known sign.
func (t *tape) shapes(signs map[int32]shape) []shape {
	shapes := make([]shape, len(t.initial))
	for i, value := range t.initial {
		shapes[i] = (affine | nonNegative | logConvex | squaredNorm).scaled(value)
	}
	for _, in := range t.inputs {
		shapes[in.slot] = affine | signs[in.variable]
	}
	logarithmOf := map[slot]slot{}
	for _, s := range t.steps {
		if s.f == naturalLog {
			logarithmOf[s.out] = s.u
		}
		if s.op == opProduct && logarithmOf[s.v] == s.u && s.u != one {
			shapes[s.out] = convex.when(shapes[s.u].is(affine)) // u·log(u)
		} else {
			shapes[s.out] = t.shapeOf(s, shapes)
		}
	}
	return shapes
}

func (t *tape) shapeOf(s step, shapes []shape) shape {
	u, v := shapes[s.u], shapes[s.v]
	switch s.op {
	case opSum, opShare:
		common := ^shape(0)
		for _, e := range t.edges[s.first:s.end] {
			common &= shapes[e.from].scaled(e.slope)
		}
		return common
	case opSquare, opWholePower, opRealPower:
		return powerShape(s, u)
	case opElementary:
		return compose(s.f.shape, u) |
			logConvex.when(s.f == exponential && u.is(convex)) |
			convex.when(s.f == naturalLog && u.is(logConvex))
	case opQuotient:
		numerator := t.initial[s.u] // 0 unless it is a constant
		return compose(convex|falling|nonNegative, v).scaled(numerator).when(numerator != 0 && v.is(nonNegative))
	case opPower:
		base := t.initial[s.u]
		return compose(convex|nonNegative|rising.when(base > 1), v).when(base > 0)
	case opMax:
		return u&v&convex | (u|v)&nonNegative
	default:
		return nonNegative & u & v
	}
}

func powerShape(s step, u shape) shape {
	switch whole := s.op != opRealPower; {
	case whole && s.c > 0 && math.Mod(s.c, 2) == 0:
		power := compose(convex|even|nonNegative, u)
		return power | squaredNorm.when(power.is(convex))
	case whole && !u.is(nonNegative):
		return 0
	case s.c < 0:
		return compose(convex|falling|nonNegative, u)
	case s.c < 1:
		return compose(concave|rising|nonNegative, u) | convex.when(s.c >= 0.5 && u.is(squaredNorm))
	}
	// Where a convex u can be negative, the domain u ≥ 0 may have holes.
	return compose(convex|nonNegative|rising.when(u.is(nonNegative)), u)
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
