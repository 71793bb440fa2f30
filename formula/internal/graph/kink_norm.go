package graph

import (
	"fmt"
)

// isNorm reports whether v is the root of a sum of squares.
func (v *Vertex) isNorm() bool {
	return v.Op == OpRealPower && v.C == 0.5 && v.Terms[0].facts().shape.is(squaredNorm)
}

// isKink counts huber, whose second derivative jumps, but not sqrt(1 + x²).
func (v *Vertex) isKink() bool {
	return v.F == absolute || v.Op == OpMax || v.Op == OpHuber || v.isNorm() && !hasPositiveConstant(v.Terms[0])
}

func hasPositiveConstant(t Term) bool {
	if t.Degree() == 0 {
		for lane := range t.lanes() {
			if t.Value(lane) <= 0 {
				return false
			}
		}
		return true
	}
	if t.Vertex.Op == OpSum {
		for _, term := range t.Vertex.Terms {
			if term.Degree() == 0 && hasPositiveConstant(term) {
				return true
			}
		}
	}
	return false
}

// Cones are constraints ‖u‖ ≤ t, one for each lane of T.
type Cones struct {
	T     Term
	Count int
	// Entries are those of the vectors u. Each lane goes to its cone.
	Entries []Part
	Label   fmt.Stringer
}

// replaceNorm turns ‖u‖ into a t with (t, u) in a second-order cone.
func (e *Epigraph) replaceNorm(v *Vertex) (replaced Term, applies bool) {
	if !v.isNorm() {
		return replaced, false
	}
	lanes := int(v.lanes)
	entries, found := e.roots(Part{v.Terms[0], lanes, Identity}, Constant(1), nil)
	if !found {
		return replaced, false
	}
	for i := range entries {
		if u := entries[i].Term; u.Degree() > 1 { // it is convex and not negative, so any bound on it will do
			entries[i].Term = e.add(u, entries[i].Lanes, RuleMax, v.label)
			e.atMost(u, entries[i].Term, entries[i].Lanes, v.label, 0)
		}
	}
	t := e.add(Term{1, v}, lanes, RuleCone, v.label)
	e.Cones = append(e.Cones, Cones{t, lanes, entries, v.label})
	return t, true
}

// roots appends the terms whose squares add up to a part, times a constant factor. It reports
// false if the part is not written as such a sum.
func (e *Epigraph) roots(p Part, factor Term, entries []Part) (_ []Part, found bool) {
	const mostTerms = 1 << 20
	b, v := e.b, p.Term.Vertex
	root := func(t Term) Term { return b.Power(t, Constant(0.5)) }
	if p.Term.Degree() == 0 {
		p.Term = root(b.Multiply(factor, p.Term))
		return append(entries, p), true
	}
	factor = b.Multiply(factor, Constant(p.Term.Weight))
	switch first, last := v.operands(); {
	case v.Op == OpSquare:
		if p.Term = first; first.Degree() > 1 && !first.facts().shape.is(convex|nonNegative) {
			p.Term = first.Negated()
		}
		p.Term = b.Multiply(root(factor), p.Term)
		return append(entries, p), factor.facts().shape.is(nonNegative)
	case v.Op == OpSum:
		for _, p.Term = range v.Terms {
			if entries, found = e.roots(p, factor, entries); !found || len(entries) > mostTerms {
				return nil, false
			}
		}
		return entries, true
	case v.Op == OpShare:
		p.Term, factor = first, b.Divide(factor, Constant(v.C))
	case v.Op == OpQuotient && last.Degree() == 0:
		p.Term, factor = first, b.Divide(factor, last)
	case v.Op == OpProduct && last.Degree() == 0:
		p.Term, factor = first, b.Multiply(factor, last)
	case v.Op == OpProduct && first.Degree() == 0:
		p.Term, factor = last, b.Multiply(factor, first)
	case v.Op == OpLoad && v.Source.kind == arraySum && v.Source.Size == p.Lanes && (p.Lanes == 1 || v.At == Identity):
		for _, inner := range v.Source.parts {
			within := Part{inner.Term, inner.Lanes, b.Compose(p.To, inner.To, inner.Lanes)}
			if entries, found = e.roots(within, b.Gather(factor, inner.To, inner.Lanes), entries); !found {
				return nil, false
			}
		}
		return entries, true
	default:
		return nil, false
	}
	return e.roots(p, factor, entries)
}

// ConeEntries returns an array with the entries (t, u…) of one cone after another, and the
// size of each.
func (e *Epigraph) ConeEntries() (entries *Array, sizes []int) {
	var parts []Part
	total := 0
	for _, c := range e.Cones {
		own := make([]int, c.Count)
		for _, p := range c.Entries {
			for lane := range p.Lanes {
				own[p.To.At(lane)]++
			}
		}
		next := make([]int, c.Count) // the place of each cone's next entry
		for i := range own {
			own[i]++
			next[i], total = total, total+own[i]
		}
		for _, p := range append([]Part{{c.T, c.Count, Identity}}, c.Entries...) {
			places := make([]int, p.Lanes)
			for lane := range places {
				places[lane] = next[p.To.At(lane)]
				next[p.To.At(lane)]++
			}
			parts = append(parts, Part{p.Term, p.Lanes, e.b.Indices(p.Lanes, func(lane int) int { return places[lane] })})
		}
		sizes = append(sizes, own...)
	}
	return NewSum(total, parts...), sizes
}
