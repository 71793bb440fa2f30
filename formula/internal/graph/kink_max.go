package graph

// replaceMax turns max(u, v) into t with u, v ≤ t or, if both are long, into v + p with
// p ≥ u − v and p ≥ 0. A minimum is minus the maximum of the negatives.
func (e *Epigraph) replaceMax(v *Vertex) (replaced Term, applies bool) {
	if v.Op != OpMax {
		return replaced, false
	}
	first, second, lanes := v.Terms[0], v.Terms[1], int(v.lanes)
	if isLong(first) && isLong(second) {
		excess := e.b.Sum(first, second.Negated())
		p := e.addPositivePart(excess, v, RuleExcess)
		e.atMost(excess, p, lanes, v.label, 0)
		return e.b.Sum(second, p), true
	}
	t := e.add(Term{1, v}, lanes, RuleMax, v.label)
	e.atMost(Term{1, v}, t, lanes, v.label, 0)
	return t, true
}

// replaceLargest turns the largest of some entries into a t that is at least each of them.
func (e *Epigraph) replaceLargest(a *Array) *Array {
	t, p := e.add(e.b.Whole(a), a.Size, RuleMax, a.label), a.parts[0]
	e.atMost(p.Term, e.b.Gather(t, p.To, p.Lanes), p.Lanes, a.label, 0)
	return t.Vertex.Source
}
