package graph

import (
	"fmt"
	"slices"
)

// Epigraph replaces kinks by new variables and smooth constraints. A kink that the objective
// or a constraint rises with, such as |u|, may be replaced by any t ≥ |u|, since nothing is
// gained by a t above it (Grant and Boyd, Graph implementations for nonsmooth convex
// programs, 2008). Each kink's file has its own rule.
type Epigraph struct {
	b         *Builder
	Variables int // the old and the new

	Added []Added
	Rows  []Rows
	Cones []Cones
	// Kept names the kinks that cannot be replaced, because they are not convex where they stand.
	Kept []fmt.Stringer

	bounded map[boundKey]Term
	arrays  map[boundKey]*Array
}

// Rule is a way to replace a kink.
type Rule uint8

// The rules, by what they replace the kink with.
const (
	RuleAbs    Rule = iota // t, where −t ≤ u ≤ t
	RuleParts              // p + q, where u = p − q and p, q ≥ 0
	RuleMax                // t, where t is at least each argument
	RuleExcess             // v + p, where p ≥ u − v and p ≥ 0
	RuleHuber              // z² + 2k(p + q), where u = z + p − q and p, q ≥ 0
	RuleCone               // t, where ‖u‖ ≤ t
)

// Added is a new variable. At a point of the old problem it has the value Tight.
type Added struct {
	*Array
	Tight Term
	Rule  Rule
	Label fmt.Stringer
}

// Rows are new constraints: each lane of the term is at most 0, or is 0.
type Rows struct {
	Term     Term
	Lanes    int
	Equality bool
	Label    fmt.Stringer
}

// direction says whether a term may be replaced by a larger one, a smaller one, or neither.
type direction int8

const (
	above   direction = 1
	below   direction = -1
	exactly direction = 0
)

func (d direction) times(weight float64) direction {
	if weight < 0 {
		return -d
	}
	return d
}

type boundKey struct {
	of any
	direction
}

// NewEpigraph begins to rewrite a problem of so many variables.
func NewEpigraph(variables int) *Epigraph {
	return &Epigraph{b: NewBuilder(), Variables: variables, bounded: map[boundKey]Term{}, arrays: map[boundKey]*Array{}}
}

// Rewrite returns a term without the kinks of t that can be replaced. Unless it is to be exact,
// as in an equality, it may exceed t, and equals it where the new variables are tight.
func (e *Epigraph) Rewrite(t Term, exact bool) Term {
	if exact {
		return e.bound(t, exactly)
	}
	return e.bound(t, above)
}

func (e *Epigraph) bound(t Term, d direction) Term {
	if f := t.facts(); !f.kinked && !f.roots {
		return t
	}
	key := boundKey{t.Vertex, d.times(t.Weight)}
	result, known := e.bounded[key]
	if !known {
		result = e.boundVertex(t.Vertex, key.direction)
		e.bounded[key] = result
	}
	return e.b.Multiply(Constant(t.Weight), result)
}

func (e *Epigraph) boundVertex(v *Vertex, d direction) Term {
	if v.Op == OpLoad {
		return e.b.Load(e.boundArray(v.Source, d), v.At, int(v.lanes))
	}
	if d == above {
		for _, rule := range [...]func(*Vertex) (Term, bool){e.replaceAbs, e.replaceMax, e.replaceHuber, e.replaceNorm} {
			if replaced, applies := rule(v); applies {
				return replaced
			}
		}
	}
	if v.isKink() && v.Op != OpHuber {
		e.keep(v.label)
	}
	return e.b.rebuild(v, func(k int) Term { return e.bound(v.Terms[k], v.passes(k, d)) })
}

func (e *Epigraph) boundArray(a *Array, d direction) *Array {
	key := boundKey{a, d}
	switch {
	case e.arrays[key] != nil:
	case a.kind == arrayMax && d == above:
		e.arrays[key] = e.replaceLargest(a)
	default:
		if a.kind == arrayMax {
			e.keep(a.label)
		}
		parts := slices.Clone(a.parts)
		for i := range parts {
			parts[i].Term = e.bound(parts[i].Term, d)
		}
		e.arrays[key] = newArray(a.kind, a.Size, parts)
	}
	return e.arrays[key]
}

func (e *Epigraph) keep(label fmt.Stringer) {
	if label != nil && !slices.Contains(e.Kept, label) {
		e.Kept = append(e.Kept, label)
	}
}

// passes returns the direction in which an operand may move, if v may move in the given one.
// It passes only through a function that is convex in that direction.
func (v *Vertex) passes(k int, d direction) direction {
	own, other := v.Terms[k].facts().shape, v.Terms[len(v.Terms)-1-k]
	var outer shape
	switch {
	case v.Op == OpSum, v.Op == OpMax:
		return d
	case v.Op == OpShare:
		return d.times(v.C)
	case v.Op == OpProduct && other.Degree() == 0, v.Op == OpQuotient && k == 0 && other.Degree() == 0:
		outer = affine | rising.when(other.facts().shape.is(nonNegative)) | falling.when(other.facts().shape.is(nonPositive))
	case v.Op == OpElementary:
		outer = v.F.shape
	case v.Op == OpHuber:
		outer = convex | even
	case !v.binary():
		outer = v.powerFacts(own)
	}
	switch {
	case d == above && !outer.is(convex), d == below && !outer.is(concave):
		return exactly
	case outer.is(rising), outer.is(even) && own.is(nonNegative):
		return d
	case outer.is(falling), outer.is(even) && own.is(nonPositive):
		return -d
	}
	return exactly
}

// add returns a new variable with a lane for each of the tight term's.
func (e *Epigraph) add(tight Term, lanes int, rule Rule, label fmt.Stringer) Term {
	a := NewVariable(lanes)
	a.Offset, e.Variables = e.Variables, e.Variables+lanes
	e.Added = append(e.Added, Added{a, tight, rule, label})
	return e.b.Whole(a)
}

// addPositivePart returns a new variable that is at least 0, and is tight at max(u, 0).
func (e *Epigraph) addPositivePart(u Term, v *Vertex, rule Rule) Term {
	p := e.add(e.b.Max(u, Constant(0)), int(v.lanes), rule, v.label)
	e.Rows = append(e.Rows, Rows{Term: p.Negated(), Lanes: int(v.lanes), Label: v.label})
	return p
}

// atMost requires u ≤ limit. For a max or an abs, that holds for each of its pieces, and needs
// no variable of its own.
func (e *Epigraph) atMost(u, limit Term, lanes int, label fmt.Stringer, depth int) {
	const deepest = 8 // a piece may be shared, and is then visited twice
	if v := u.Vertex; u.Weight > 0 && v != nil && depth < deepest && (v.Op == OpMax || v.F == absolute) {
		pieces := v.Terms
		if v.F == absolute {
			pieces = []Term{pieces[0], pieces[0].Negated()}
		}
		for _, piece := range pieces {
			e.atMost(e.b.Multiply(Constant(u.Weight), piece), limit, lanes, label, depth+1)
		}
		return
	}
	row := e.b.Sum(e.bound(u, above), limit.Negated())
	e.Rows = append(e.Rows, Rows{Term: row, Lanes: lanes, Label: label})
}

// isLong reports whether u is affine in so many variables that it should be written only once.
func isLong(u Term) bool { return u.Degree() <= 1 && u.Reach() > 4 }
