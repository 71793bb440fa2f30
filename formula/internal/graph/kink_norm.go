package graph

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
