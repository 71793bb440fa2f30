package graph

import (
	"slices"

	"github.com/optmath/optmath/internal/guess"
)

// variable returns the place of the one variable that a vertex loads in all lanes.
func (v *Vertex) variable() (j int, ok bool) {
	if v.Op != OpLoad || !v.Source.IsVariable() || !v.At.uniform() {
		return 0, false
	}
	return v.Source.Offset + v.At.At(0), true
}

// Scalars lists the variables of a term, those nearest its top first. It reports false if
// the term reads anything else than single variables and columns.
func (t Term) Scalars() (variables []int, ok bool) {
	seen := map[*Vertex]bool{nil: true}
	for queue := []Term{t}; len(queue) > 0; queue = queue[1:] {
		v := queue[0].Vertex
		if seen[v] || v.Op == OpColumn {
			continue
		}
		if j, isVariable := v.variable(); isVariable {
			variables = append(variables, j)
		} else if v.Op == OpLoad {
			return nil, false
		}
		seen[v], queue = true, append(queue, v.Terms...)
	}
	return variables, true
}

// AffineIn reports whether a term of [Term.Scalars] is affine in the marked variables, all together.
func (t Term) AffineIn(marked []bool) bool {
	degrees := map[*Vertex]int{nil: 0}
	var degree func(v *Vertex) int // 2 stands for anything but affine
	degree = func(v *Vertex) int {
		d, known := degrees[v]
		if known || v.Op == OpColumn {
			return d
		}
		if j, isVariable := v.variable(); isVariable && marked[j] {
			return 1
		}
		for k, operand := range v.Terms {
			switch own := degree(operand.Vertex); {
			case v.linear(), v.Op == OpQuotient && k == 0:
				d = max(d, own)
			case v.Op == OpProduct:
				d += own
			default:
				d += 2 * own
			}
		}
		degrees[v] = min(d, 2)
		return degrees[v]
	}
	return degree(t.Vertex) <= 1
}

// Curve writes a term of [Term.Scalars] out as a tree, or returns nil if that would be large.
func (t Term) Curve() *guess.Term {
	const mostNodes = 2000
	w := curveWriter{room: mostNodes}
	if tree := w.term(t); w.room > 0 {
		return tree
	}
	return nil
}

type curveWriter struct{ room int }

func (w *curveWriter) term(t Term) *guess.Term {
	if w.room--; t.Vertex == nil || w.room <= 0 {
		return &guess.Term{Kind: guess.Constant, Value: t.Weight}
	}
	if t.Weight != 1 {
		return product([]*guess.Term{w.term(Constant(t.Weight)), w.term(Term{1, t.Vertex})}, 1, 1)
	}
	v := t.Vertex
	if j, isVariable := v.variable(); isVariable {
		return &guess.Term{Kind: guess.Parameter, Index: j}
	} else if v.Op == OpColumn {
		return &guess.Term{Kind: guess.Column, Column: v.Data}
	}
	var operands []*guess.Term
	for _, operand := range v.Terms {
		operands = append(operands, w.term(operand))
	}
	switch v.Op {
	case OpSum:
		return &guess.Term{Kind: guess.Sum, Operands: operands}
	case OpShare:
		return product(append(operands, w.term(Constant(v.C))), 1, -1)
	case OpSquare, OpWholePower, OpRealPower:
		return product(operands, v.C)
	case OpProduct, OpTimesLog:
		return product(operands, 1, 1)
	case OpQuotient:
		return product(operands, 1, -1)
	case OpPower:
		return &guess.Term{Kind: guess.Power, Operands: operands}
	}
	return &guess.Term{Kind: v.kindOfCall(), Operands: operands, Func: v.value}
}

func (v *Vertex) kindOfCall() guess.Kind {
	switch {
	case v.F == exponential:
		return guess.Exponential
	case v.Op == OpMax || v.F == absolute:
		return guess.Homogeneous
	case slices.Contains([]*Elementary{Function("sin"), Function("cos"), Function("tan")}, v.F):
		return guess.Periodic
	}
	return guess.Other
}

// product joins factors, and takes in those of any that is a product itself.
func product(factors []*guess.Term, powers ...float64) *guess.Term {
	p := &guess.Term{Kind: guess.Product}
	for i, factor := range factors {
		if factor.Kind != guess.Product || !isWhole(powers[i]) {
			p.Operands, p.Powers = append(p.Operands, factor), append(p.Powers, powers[i])
			continue
		}
		for k, inner := range factor.Operands {
			p.Operands, p.Powers = append(p.Operands, inner), append(p.Powers, powers[i]*factor.Powers[k])
		}
	}
	return p
}
