package graph

import (
	"fmt"
	"hash/maphash"
	"math"
	"slices"

	"github.com/optmath/optmath/internal/kernel"
)

// Builder makes vertices. It folds constants and makes equal vertices once, but
// never reorders a sum: how that rounds is the author's choice. The terms that one
// call takes have equally many lanes, or are the same in all lanes.
type Builder struct {
	// Spend, if set, is told of memory before it is taken, in bytes.
	Spend func(bytes int)
	// Label names the kinks that are made from now on.
	Label fmt.Stringer

	seed     maphash.Seed
	steps    map[stepKey]Term
	sums     map[uint64]*Vertex
	loads    map[loadKey]*Vertex
	lists    map[uint64]*[]int32
	gathered map[gatherKey]Term
	arrays   map[arrayKey]*Array
}

type stepKey struct {
	operation
	u, v Term
}

// NewBuilder returns a builder that has made nothing.
func NewBuilder() *Builder {
	return &Builder{
		seed: maphash.MakeSeed(), steps: map[stepKey]Term{}, sums: map[uint64]*Vertex{}, loads: map[loadKey]*Vertex{},
		lists: map[uint64]*[]int32{}, gathered: map[gatherKey]Term{}, arrays: map[arrayKey]*Array{},
	}
}

func (b *Builder) spend(bytes int) {
	if b.Spend != nil {
		b.Spend(bytes)
	}
}

// Floats returns zeros that count as spent.
func (b *Builder) Floats(count int) []float64 {
	b.spend(8 * count)
	return make([]float64, count)
}

// Column returns a constant for each lane. It keeps the slice.
func Column(data []float64) Term {
	if len(data) == 1 {
		return Constant(data[0])
	}
	negative, positive := false, false
	for _, value := range data {
		if negative, positive = negative || value < 0, positive || value > 0; negative && positive {
			break
		}
	}
	s := affine | positiveConstant.when(!negative) | nonPositive.when(!positive)
	return Term{1, &Vertex{operation: operation{Op: OpColumn}, Data: data, lanes: int32(len(data)), facts: facts{shape: s}}}
}

// Sum adds the terms. It may keep or modify the slice.
func (b *Builder) Sum(terms ...Term) Term {
	for len(terms) > 1 && terms[0].Vertex == nil && terms[1].Vertex == nil {
		terms[1].Weight += terms[0].Weight
		terms = terms[1:]
	}
	if len(terms) == 1 {
		return terms[0]
	}
	var hash uint64
	for _, t := range terms {
		hash = hash*0x9e3779b97f4a7c15 + maphash.Comparable(b.seed, t.Vertex) + math.Float64bits(t.Weight)
		hash ^= hash >> 29
	}
	if known := b.sums[hash]; known != nil && slices.Equal(known.Terms, terms) {
		return Term{1, known}
	}
	sum := b.vertex(operation{Op: OpSum}, terms)
	if sum.degree == 0 {
		values := b.Floats(int(sum.lanes))
		for _, t := range terms {
			if t.Vertex == nil {
				kernel.Affine(values, 1, values, t.Weight)
			} else {
				for i, value := range t.Vertex.Data {
					values[i] += float64(t.Weight * value)
				}
			}
		}
		sum = Column(values).Vertex
		sum.Terms = terms // only to be known again
	}
	b.sums[hash] = sum
	return Term{1, sum}
}

// Multiply returns u·v.
func (b *Builder) Multiply(u, v Term) Term {
	weight := u.Weight * v.Weight
	outOfRange := math.IsInf(weight, 0) || weight == 0 && u.Weight != 0 && v.Weight != 0
	switch {
	case outOfRange:
		return b.record(operation{Op: OpProduct}, u, v)
	case u.Vertex == nil:
		return Term{weight, v.Vertex}
	case v.Vertex == nil:
		return Term{weight, u.Vertex}
	}
	u.Weight, v.Weight = 1, 1
	product, known := b.steps[stepKey{operation{Op: OpProduct}, v, u}]
	switch {
	case known:
	case u == v:
		product = b.Power(u, Constant(2))
	case proportionalLog(u, v):
		product = b.record(operation{Op: OpTimesLog}, u, v)
	case proportionalLog(v, u):
		product = b.record(operation{Op: OpTimesLog}, v, u)
	default:
		product = b.record(operation{Op: OpProduct}, u, v)
	}
	return Term{weight, product.Vertex}
}

// proportionalLog reports whether v is the logarithm of u, of u·w or of u/w.
func proportionalLog(u, v Term) bool {
	if !v.is(OpElementary) || !v.Vertex.F.logarithm {
		return false
	}
	inner := v.Vertex.Terms[0].Vertex
	return inner == u.Vertex || (inner.Op == OpShare || inner.Op == OpQuotient || inner.Op == OpProduct) && inner.Terms[0].Vertex == u.Vertex
}

// Divide returns u/v.
func (b *Builder) Divide(u, v Term) Term {
	if v.Vertex != nil {
		return b.record(operation{Op: OpQuotient}, u, v)
	}
	if fraction, _ := math.Frexp(v.Weight); math.Abs(fraction) == 0.5 {
		return b.Multiply(u, Constant(1/v.Weight)) // exact for a power of two
	}
	return b.record(operation{Op: OpShare, C: v.Weight}, u, u)
}

// Power returns base^exponent.
func (b *Builder) Power(base, exponent Term) Term {
	c, inner := exponent.Weight, base.Vertex
	switch {
	case base == Constant(math.E):
		return b.Apply(exponential, exponent)
	case inner == nil || exponent.Vertex != nil:
		return b.record(operation{Op: OpPower}, base, exponent)
	case c == 0:
		return Constant(1)
	case c == 1:
		return base
	case inner.F == absolute && isWhole(c/2): // an even power of |u| has no kink
		return b.Power(b.Multiply(Constant(base.Weight), inner.Terms[0]), exponent)
	case base.is(OpRealPower):
		// Apart, the steps of sqrt(u)² have the slopes ∞ and 0 at u = 0.
		if base, c = inner.Terms[0], c*inner.C; base.facts().shape.is(nonNegative) {
			return b.Power(base, Constant(c))
		}
		return b.record(operation{Op: OpRealPower, C: c}, base, base)
	case c == 2:
		return b.record(operation{Op: OpSquare, C: c}, base, base)
	case isWhole(c):
		return b.record(operation{Op: OpWholePower, C: c}, base, base)
	}
	return b.record(operation{Op: OpRealPower, C: c}, base, base)
}

// Apply returns f(u), in a form that does not overflow where it knows one.
func (b *Builder) Apply(f *Elementary, u Term) Term {
	switch s := u.facts().shape; {
	case u.Degree() == 0:
	case f == absolute && s.is(nonNegative):
		return u
	case f == absolute && s.is(nonPositive):
		return u.Negated()
	case f == logOnePlus && u.applies(exponential):
		return b.Apply(softplus, u.Vertex.Terms[0])
	case f != naturalLog:
	case u.applies(logistic):
		return b.Apply(softplus, u.Vertex.Terms[0].Negated()).Negated()
	case u.is(OpSum) && len(u.Vertex.Terms) == 2:
		for i, t := range u.Vertex.Terms {
			if t.applies(exponential) && u.Vertex.Terms[1-i] == Constant(1) {
				return b.Apply(softplus, t.Vertex.Terms[0])
			}
		}
	case u.is(OpLoad) && u.Vertex.Source.kind == arraySum && len(u.Vertex.Source.parts) == 1:
		if source, p := u.Vertex.Source, u.Vertex.Source.parts[0]; p.Term.applies(exponential) {
			p.Term = p.Term.Vertex.Terms[0]
			return b.Gather(b.LogSumExp(p, source.Size), u.Vertex.At, u.lanes())
		}
	}
	return b.record(operation{Op: OpElementary, F: f}, u, u)
}

// Abs returns |u|.
func (b *Builder) Abs(u Term) Term { return b.Apply(absolute, u) }

// Max returns the larger of u and v.
func (b *Builder) Max(u, v Term) Term { return b.record(operation{Op: OpMax}, u, v) }

// Huber returns u² up to |u| = k, and 2k|u| − k² beyond.
func (b *Builder) Huber(u Term, k float64) Term { return b.record(operation{Op: OpHuber, C: k}, u, u) }

// record applies o to u and v. An operation of one operand is given it twice.
func (b *Builder) record(o operation, u, v Term) Term {
	if u.Vertex == nil && v.Vertex == nil {
		return Constant(o.value(u.Weight, v.Weight))
	}
	key := stepKey{o, u, v}
	result, known := b.steps[key]
	switch {
	case known:
		return result
	case u.Degree() == 0 && v.Degree() == 0:
		values := b.Floats(max(u.lanes(), v.lanes()))
		for i := range values {
			values[i] = o.value(u.Value(i), v.Value(i))
		}
		result = Column(values)
	case o.binary():
		result = Term{1, b.vertex(o, []Term{u, v})}
	default:
		result = Term{1, b.vertex(o, []Term{u})}
	}
	b.steps[key] = result
	return result
}

func (b *Builder) vertex(o operation, terms []Term) *Vertex {
	v := &Vertex{operation: o, Terms: terms, lanes: 1}
	for _, t := range terms {
		v.lanes = max(v.lanes, int32(t.lanes()))
		v.include(t.facts())
	}
	switch u, last := terms[0].Degree(), terms[len(terms)-1].Degree(); {
	case o.linear(), o.Op == OpQuotient && last == 0:
	case o.Op == OpSquare, o.Op == OpProduct:
		v.degree = min(u+last, BeyondQuadratic)
	default:
		v.degree = BeyondQuadratic
	}
	v.shape = v.shapeGiven(func(t Term) shape { return t.facts().shape })
	v.roots, v.kinked, v.label = v.roots || v.isNorm(), v.kinked || v.isKink(), b.Label
	return v
}

// rebuild applies the operation of v to other operands.
func (b *Builder) rebuild(v *Vertex, operand func(k int) Term) Term {
	terms := make([]Term, len(v.Terms))
	for k := range terms {
		terms[k] = operand(k)
	}
	if slices.Equal(terms, v.Terms) {
		return Term{1, v}
	}
	outer := b.Label
	defer func() { b.Label = outer }()
	if b.Label = v.label; v.Op == OpSum {
		return b.Sum(terms...)
	}
	return b.record(v.operation, terms[0], terms[len(terms)-1])
}
