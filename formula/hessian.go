package formula

import (
	"slices"

	"gonum.org/v1/gonum/blas/blas64"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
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

type sparseVector struct {
	index []int32
	value []float64
}

// from returns the entries from a position on.
func (v sparseVector) from(position int32) sparseVector {
	first, _ := slices.BinarySearch(v.index, position)
	return sparseVector{v.index[first:], v.value[first:]}
}

// planHessian returns nil if a plan would take more than budget multiplications.
func planHessian(t *tape, budget int) *hessianPlan {
	p := planGradients(t, t.curved, min(budget, maxPlanEntries))
	if p == nil {
		return nil
	}
	cost := len(p.transfers)
	for _, s := range t.curved {
		u, v := p.spans[s.u].size(), p.spans[s.v].size()
		if s.op != opProduct {
			u, v = max(u, v), max(u, v)
		}
		if cost += u * v; cost > budget {
			return nil
		}
	}
	return p
}

// planGradients lays out the gradients of the given steps' operands. It returns
// nil if they would take more than budget multiplications.
func planGradients(t *tape, curved []step, budget int) *hessianPlan {
	p := &hessianPlan{spans: make([]span, len(t.initial))}
	for i, in := range t.inputs {
		p.spans[in.slot] = span{int32(i), int32(i + 1)}
		p.variables = append(p.variables, in.variable)
	}
	needed := t.feeding(curved)
	for _, s := range t.steps {
		if needed[s.out] {
			p.addGradient(t, s)
		}
		if len(p.transfers) > budget {
			return nil
		}
	}
	return p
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

// addHessianByPlan adds the Hessian at the point last differentiated.
func (w *workspace) addHessianByPlan(hess blas64.Symmetric, p *hessianPlan) {
	w.gradientEntries = p.fillGradients(w.gradientEntries, len(w.inputs), w.slopes)
	for i := range w.curved {
		s, second := &w.curved[i], &w.curvatures[i]
		adjoint := w.adjoints[s.out]
		u, v := p.gradient(w.gradientEntries, s.u), p.gradient(w.gradientEntries, s.v)
		if second.uu != 0 {
			addUpperOuter(hess.Data, hess.Stride, times(adjoint, second.uu), &u, &u)
		}
		if second.uv != 0 {
			addUpperOuter(hess.Data, hess.Stride, times(adjoint, second.uv), &u, &v)
			addUpperOuter(hess.Data, hess.Stride, times(adjoint, second.uv), &v, &u)
		}
		if second.vv != 0 {
			addUpperOuter(hess.Data, hess.Stride, times(adjoint, second.vv), &v, &v)
		}
	}
}

// addUpperOuter adds the upper triangle of weight·abᵀ to a row-major matrix.
func addUpperOuter(data []float64, stride int, weight float64, a, b *sparseVector) {
	const shortestRun = 8 // of neighbouring columns that is worth a kernel's call
	columns, values := b.index, b.value
	for k, i := range a.index {
		for len(columns) > 0 && columns[0] < i {
			columns, values = columns[1:], values[1:]
		}
		row, scale, n := data[int(i)*stride:], times(weight, a.value[k]), len(columns)
		if n >= shortestRun && int(columns[n-1]-columns[0]) == n-1 && scale != 0 && check.Finite(scale) {
			kernel.AddScaled(row[columns[0]:][:n], scale, values)
			continue
		}
		for l, j := range columns {
			row[j] += times(scale, values[l])
		}
	}
}

// addHessianByRows takes one Hessian-vector product for each variable. That is
// the cheaper way where many steps depend on many variables, as in a deep nest.
func (w *workspace) addHessianByRows(hess blas64.Symmetric) {
	for _, row := range w.inputs {
		w.differentiateIn(row.slot)
		for _, column := range w.inputs {
			if column.variable >= row.variable {
				hess.Data[int(row.variable)*hess.Stride+int(column.variable)] += w.adjointTangents[column.slot]
			}
		}
	}
}
