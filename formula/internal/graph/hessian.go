package graph

import (
	"slices"

	"github.com/optmath/optmath/sparse"
)

// hessianPlan lays out the Hessian as a sum over the curved steps φ(u, v):
//
//	∇²f = Σ (∂f/∂φ)·(φuu ∇u∇uᵀ + φuv (∇u∇vᵀ + ∇v∇uᵀ) + φvv ∇v∇vᵀ).
//
// The gradients ∇u and ∇v are sparse, so a sum of terms in few variables each
// costs no more than its length.
type hessianPlan struct {
	spans     []span  // where each slot's gradient lies among the entries
	variables []int32 // of each entry, ascending within a span
	transfers []transfer
}

type span struct{ first, end int32 }

func (s span) size() int { return int(s.end - s.first) }

// transfer is one term of the chain rule: entry[to] += slope[edge]·entry[from].
type transfer struct{ to, from, edge int32 }

// planHessian returns nil where it is cheaper to take the Hessian by rows.
func planHessian(t *tape) *hessianPlan {
	const sweepsPerRow = 4
	budget := sweepsPerRow * len(t.inputs) * len(t.edges)
	p := &hessianPlan{spans: make([]span, len(t.initial))}
	for i, in := range t.inputs {
		p.spans[in.slot] = span{int32(i), int32(i + 1)}
		p.variables = append(p.variables, in.variable)
	}
	needed := t.feeding(t.curved)
	for _, s := range t.steps {
		if needed[s.out] {
			p.addGradient(t, s)
		}
		if len(p.transfers) > min(budget, maxPlanEntries) {
			return nil
		}
	}
	cost := len(p.transfers)
	t.eachOuter(func(_ int, _ bendKind, u, v slot) { cost += p.spans[u].size() * p.spans[v].size() })
	if cost > budget {
		return nil
	}
	return p
}

// bendKind picks one second derivative of a step.
type bendKind uint8

const (
	bendUU bendKind = iota
	bendUV
	bendVV
)

// eachOuter visits the outer products that make up the Hessian, by the curved step and
// the two slots whose gradients they multiply.
func (t *tape) eachOuter(visit func(curved int, kind bendKind, u, v slot)) {
	for i := range t.curved {
		s := &t.curved[i]
		uu, uv, vv := s.bends()
		if uu {
			visit(i, bendUU, s.u, s.u)
		}
		if uv {
			visit(i, bendUV, s.u, s.v)
			visit(i, bendUV, s.v, s.u)
		}
		if vv {
			visit(i, bendVV, s.v, s.v)
		}
	}
}

// hessianPattern returns nil if the pattern would be too large.
func (t *tape) hessianPattern() *sparse.CSR {
	var b patternBuilder
	if p := t.plan(); p != nil {
		t.eachOuter(func(_ int, _ bendKind, u, v slot) { b.addOuter(p.variablesOf(u), p.variablesOf(v)) })
	} else {
		all := consecutive(len(t.inputs))
		b.addOuter(all, all)
	}
	return b.build(len(t.inputs), len(t.inputs), true)
}

// maxPlanEntries keeps a plan to a few hundred megabytes.
const maxPlanEntries = 1 << 23

// feeding marks the slots on which the operands of the given steps depend.
func (t *tape) feeding(steps []step) []bool {
	marked := make([]bool, len(t.initial))
	for _, s := range steps {
		marked[s.u], marked[s.v] = true, true
	}
	for _, e := range slices.Backward(t.edges) {
		marked[e.from] = marked[e.from] || marked[e.to]
	}
	return marked
}

// addGradient lays out the gradient of a step over its operands' variables.
func (p *hessianPlan) addGradient(t *tape, s step) {
	first := len(p.variables)
	for _, e := range t.edges[s.first:s.end] {
		from := p.spans[e.from]
		p.variables = append(p.variables, p.variables[from.first:from.end]...)
	}
	slices.Sort(p.variables[first:])
	own := slices.Compact(p.variables[first:])
	p.variables = p.variables[:first+len(own)]
	p.spans[s.out] = span{int32(first), int32(len(p.variables))}

	for k := s.first; k < s.end; k++ {
		from := p.spans[t.edges[k].from]
		for entry := from.first; entry < from.end; entry++ {
			place, _ := slices.BinarySearch(own, p.variables[entry])
			p.transfers = append(p.transfers, transfer{to: int32(first + place), from: entry, edge: k})
		}
	}
}

// fillGradients computes the planned gradients from the edges' slopes, and
// returns their entries in the storage of the slice given.
func (p *hessianPlan) fillGradients(entries []float64, inputs int, slopes []edge) []float64 {
	entries = slices.Grow(entries[:0], len(p.variables))[:len(p.variables)]
	clear(entries)
	for i := range inputs {
		entries[i] = 1
	}
	for _, t := range p.transfers {
		entries[t.to] += times(slopes[t.edge].slope, entries[t.from])
	}
	return entries
}

func (p *hessianPlan) gradient(entries []float64, of slot) sparseVector {
	s := p.spans[of]
	return sparseVector{p.variables[s.first:s.end], entries[s.first:s.end]}
}

func (p *hessianPlan) variablesOf(of slot) []int32 {
	return p.variables[p.spans[of].first:p.spans[of].end]
}

// addHessian adds the Hessian at x, where the workspace was last differentiated, to zeros.
func (w *workspace) addHessian(hess upper, x []float64) {
	if plan := w.plan(); plan != nil {
		w.addHessianByPlan(hess, plan)
	} else {
		w.addHessianByRows(hess)
	}
	if doubtful := w.doubtful(); len(doubtful) > 0 {
		w.checkHessian(hess, x, doubtful)
	}
}

func (w *workspace) addHessianByPlan(hess upper, p *hessianPlan) {
	w.gradientEntries = p.fillGradients(w.gradientEntries, len(w.inputs), w.slopes)
	for i := range w.curved {
		s, second := &w.curved[i], &w.curvatures[i]
		adjoint := w.adjoints[s.out]
		u, v := p.gradient(w.gradientEntries, s.u), p.gradient(w.gradientEntries, s.v)
		if second.uu != 0 {
			hess.addOuter(times(adjoint, second.uu), &u, &u)
		}
		if second.uv != 0 {
			hess.addOuter(times(adjoint, second.uv), &u, &v)
			hess.addOuter(times(adjoint, second.uv), &v, &u)
		}
		if second.vv != 0 {
			hess.addOuter(times(adjoint, second.vv), &v, &v)
		}
	}
}

// addHessianByRows takes one Hessian-vector product for each variable. That is
// the cheaper way where many steps depend on many variables, as in a deep nest.
func (w *workspace) addHessianByRows(hess upper) {
	for _, row := range w.inputs {
		w.differentiateIn(row.slot)
		for _, column := range w.inputs {
			if column.variable >= row.variable {
				*hess.at(row.variable, column.variable) += w.adjointTangents[column.slot]
			}
		}
	}
}
