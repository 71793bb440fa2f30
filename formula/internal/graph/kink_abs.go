package graph

// replaceAbs turns |u| into t with −t ≤ u ≤ t or, if u is long, into p + q with u = p − q.
func (e *Epigraph) replaceAbs(v *Vertex) (replaced Term, applies bool) {
	if v.F != absolute {
		return replaced, false
	}
	u, lanes := v.Terms[0], int(v.lanes)
	if isLong(u) {
		p, q := e.addPositivePart(u, v, RuleParts), e.addPositivePart(u.Negated(), v, RuleParts)
		e.Rows = append(e.Rows, Rows{e.b.Sum(u, p.Negated(), q), lanes, true, v.label})
		return e.b.Sum(p, q), true
	}
	t := e.add(Term{1, v}, lanes, RuleAbs, v.label)
	e.atMost(Term{1, v}, t, lanes, v.label, 0)
	return t, true
}
