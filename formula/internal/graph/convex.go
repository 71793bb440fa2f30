package graph

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/kernel"
)

// Prover proves functions convex on their domains, by the composition rules (Boyd and
// Vandenberghe, Convex Optimization, §3.2) and the Hessians of their quadratic terms.
type Prover struct {
	b         *Builder
	variables int
	signs     []shape // of each variable; nil if none is known
	shapes    map[any]shape
	quadratic map[quadraticKey]quadraticPart
}

// NewProver returns a prover for functions of so many variables.
func NewProver(variables int) *Prover {
	return &Prover{b: NewBuilder(), variables: variables, shapes: map[any]shape{}, quadratic: map[quadraticKey]quadraticPart{}}
}

// Assume narrows the domain to where a variable has a sign. It must come
// before any proof.
func (p *Prover) Assume(variable int, sign float64) {
	if p.signs == nil {
		p.signs = make([]shape, p.variables)
	}
	p.signs[variable] |= nonNegative.scaled(sign)
}

// Convex reports whether it finds a proof for every lane.
func (p *Prover) Convex(t Term) bool {
	const mostFactorizations = 1000
	if t.facts().shape.is(convex) || p.shapeOf(t).is(convex) {
		return true
	}
	// Terms such as xy are not convex alone, but x² + xy + y² is.
	part := p.quadraticPart(t)
	if !part.restConvex || part.lanes() > mostFactorizations {
		return false
	}
	for lane := range part.lanes() {
		if !p.semidefinite(p.b.Gather(part.Term, Indices{First: int32(lane)}, 1)) {
			return false
		}
	}
	return true
}

func (p *Prover) semidefinite(t Term) bool {
	return NewScalar(t, p.variables).semidefinite()
}

// shapeOf improves on the shape that a vertex was made with, by the signs assumed and by
// the Hessians of quadratic operands.
func (p *Prover) shapeOf(t Term) shape {
	v := t.Vertex
	if t.Degree() == 0 || t.Degree() == 1 && p.signs == nil {
		return t.facts().shape
	}
	s, known := p.shapes[v]
	switch {
	case known:
	case v.Op == OpLoad:
		s = p.shapeOfLoad(v)
	case v.degree == BeyondQuadratic && !v.linear():
		s = v.shapeGiven(p.shapeOfOperand)
	default:
		s = v.shapeGiven(p.shapeOf)
	}
	p.shapes[v] = s
	return s.scaled(t.Weight)
}

// shapeOfOperand recognizes the xᵀPx in sqrt(xᵀPx) and in exp(xᵀPx + qᵀx).
func (p *Prover) shapeOfOperand(t Term) shape {
	s := p.shapeOf(t)
	if t.Degree() != 2 || t.lanes() > 1 || s&affine != 0 || t.Reach() < 2 || t.Vertex.Op == OpProduct || len(p.shapes) > mostOperandsFactorized {
		return s
	}
	slope := make([]float64, p.variables)
	program := NewScalar(t, p.variables)
	if !program.semidefinite() {
		return s
	}
	atZero := program.Gradient(slope, make([]float64, p.variables), 0)
	return s | convex | (nonNegative | squaredNorm).when(atZero >= 0 && kernel.MaxAbs(slope) == 0)
}

// mostOperandsFactorized keeps a proof quick, in a graph with more vertices than this.
const mostOperandsFactorized = 200

func (p *Prover) shapeOfLoad(v *Vertex) shape {
	if !v.Source.IsVariable() {
		s, known := p.shapes[v.Source]
		if !known {
			s = v.Source.shapeGiven(p.shapeOf)
			p.shapes[v.Source] = s
		}
		return s
	}
	common := nonNegative | nonPositive
	for lane := range int(v.lanes) {
		common &= p.signs[v.Source.Offset+v.At.At(lane)]
	}
	return affine | common
}

// quadraticPart is the terms of degree 2 or less in a function's outermost sums.
type quadraticPart struct {
	Term
	restConvex bool
}

type quadraticKey struct {
	vertex  *Vertex
	negated bool
}

func (p *Prover) quadraticPart(t Term) quadraticPart {
	if t.Degree() <= 2 {
		return quadraticPart{t, true}
	}
	sign := math.Copysign(1, t.Weight)
	key := quadraticKey{t.Vertex, sign < 0}
	part, known := p.quadratic[key]
	if !known {
		part = p.splitVertex(t.Vertex, sign)
		p.quadratic[key] = part
	}
	part.Weight *= math.Abs(t.Weight)
	return part
}

func (p *Prover) splitVertex(v *Vertex, sign float64) quadraticPart {
	restConvex := true
	within := func(t Term, factor float64) Term {
		part := p.quadraticPart(Term{t.Weight * factor, t.Vertex})
		restConvex = restConvex && part.restConvex
		return part.Term
	}
	var part Term
	switch {
	case v.Op == OpSum:
		part = p.b.rebuild(v, func(k int) Term { return within(v.Terms[k], sign) })
	case v.Op == OpShare:
		part = within(v.Terms[0], sign/v.C)
	case v.Op == OpLoad && v.Source.kind == arraySum:
		parts := slices.Clone(v.Source.parts)
		for i := range parts {
			parts[i].Term = within(parts[i].Term, sign)
		}
		part = p.b.Gather(p.b.Collect(v.Source.Size, parts...), v.At, int(v.lanes))
	default:
		restConvex = p.shapeOf(Term{sign, v}).is(convex)
	}
	return quadraticPart{part, restConvex}
}
