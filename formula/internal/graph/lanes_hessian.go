package graph

import "github.com/optmath/optmath/internal/kernel"

// prepareHessian makes room for second derivatives.
func (w *lanes) prepareHessian(p *hessianPlan) {
	if w.curvatures != nil {
		return
	}
	w.curvatures, w.gradients = vectors(3*len(w.curved), w.width), vectors(len(p.variables), w.width)
	for k := range w.inputs {
		fill(w.gradients[k], 1)
	}
	for i, s := range w.curved { // those of squares and products never change
		_, _, second := s.derivatives(1, 1, 1)
		fill(w.curvatures[3*i], second.uu)
		fill(w.curvatures[3*i+1], second.uv)
	}
}

// eachHessianTerm visits the terms a·b of the Hessian's upper triangle, by their inputs.
func (w *lanes) eachHessianTerm(p *hessianPlan, visit func(i, j int32, a, b []float64)) {
	gradient := func(entry int32) []float64 { return w.gradients[entry][:w.count] }
	for _, g := range w.gradients[len(w.inputs):] {
		clear(g)
	}
	for _, t := range p.transfers {
		if slope := w.slopes[t.edge]; slope == nil {
			kernel.AddScaled(gradient(t.to), w.edges[t.edge].slope, gradient(t.from))
		} else {
			kernel.AddMul(gradient(t.to), slope, gradient(t.from))
		}
	}
	weight, scaled := w.weight[:w.count], w.scratch[:w.count]
	w.eachOuter(func(curved int, kind bendKind, u, v slot) {
		if !w.active[u] || !w.active[v] {
			return
		}
		kernel.Mul(weight, w.adjoint(w.curved[curved].out), w.curvatures[3*curved+int(kind)][:w.count])
		for a := p.spans[u].first; a < p.spans[u].end; a++ {
			kernel.Mul(scaled, weight, gradient(a))
			for b := p.spans[v].first; b < p.spans[v].end; b++ {
				if p.variables[a] <= p.variables[b] {
					visit(p.variables[a], p.variables[b], scaled, gradient(b))
				}
			}
		}
	})
}
