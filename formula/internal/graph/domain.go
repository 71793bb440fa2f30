package graph

// domainFinder collects what must be positive for some terms and their slopes to be finite.
type domainFinder struct {
	b     *Builder
	seen  map[any]bool
	parts []Part
	size  int
}

// Domain returns an array whose entries are positive inside the domain of the terms, as far
// as logarithms, roots and their like bound it.
func Domain(terms ...Term) *Array {
	d := domainFinder{b: NewBuilder(), seen: map[any]bool{}}
	for _, t := range terms {
		d.visit(t)
	}
	return NewSum(d.size, d.parts...)
}

func (d *domainFinder) visit(t Term) {
	v := t.Vertex
	if t.Degree() < BeyondQuadratic || d.seen[v] {
		return
	}
	d.seen[v] = true
	if v.Op == OpLoad {
		for _, p := range v.Source.parts {
			d.visit(p.Term)
		}
		return
	}
	for _, operand := range v.Terms {
		d.visit(operand)
	}
	switch u := v.Terms[0]; {
	case v.Op == OpRealPower, v.Op == OpPower, v.F != nil && v.F.logarithm:
		d.require(u, 0)
	case v.F == logOnePlus:
		d.require(u, 1)
	case v.F == elementaries["acosh"]:
		d.require(u, -1)
	case v.F == arcsine, v.F == arccosine, v.F == elementaries["atanh"]:
		d.require(u, 1)
		d.require(u.Negated(), 1)
	}
}

// require asks for u + shift > 0.
func (d *domainFinder) require(u Term, shift float64) {
	if u.Degree() > 0 {
		d.parts = append(d.parts, Part{d.b.Sum(u, Constant(shift)), u.lanes(), Identity.shifted(d.size)})
		d.size += u.lanes()
	}
}
