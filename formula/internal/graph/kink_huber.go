package graph

// replaceHuber turns huber(u, k) into z² + 2k(p + q) with u = z + p − q and p, q ≥ 0: the
// part of u within ±k is squared, and the rest is paid for at the slope 2k.
func (e *Epigraph) replaceHuber(v *Vertex) (replaced Term, applies bool) {
	if v.Op != OpHuber || v.Terms[0].Degree() > 1 {
		return replaced, false
	}
	b, u, k, lanes := e.b, v.Terms[0], Constant(v.C), int(v.lanes)
	z := e.add(b.Max(k.Negated(), b.Max(u.Negated(), k.Negated()).Negated()), lanes, RuleHuber, v.label)
	p := e.addPositivePart(b.Sum(u, k.Negated()), v, RuleHuber)
	q := e.addPositivePart(b.Sum(u.Negated(), k.Negated()), v, RuleHuber)
	e.Rows = append(e.Rows, Rows{b.Sum(u, z.Negated(), p.Negated(), q), lanes, true, v.label})
	return b.Sum(b.Power(z, Constant(2)), b.Multiply(Constant(2*v.C), b.Sum(p, q))), true
}
