package graph

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/sparse"
)

// bend is so many second derivatives in z[a] and z[b], which are stored from a place on.
// With their stage's adjoint in them, and g for a gradient in the variables, each adds
// value·g(a)g(a)ᵀ to the Hessian if it is diagonal, and else value·(g(a)g(b)ᵀ + g(b)g(a)ᵀ).
type bend struct {
	a, b      Indices
	diagonal  bool
	count, at int
	// places gives each that is between two variables its place in the Hessian's pattern.
	places []int32
}

func (p *Program) addBend(a, b Indices, diagonal bool, count int) (at int) {
	at = p.bendCount
	if count > 0 {
		p.bends, p.bendCount = append(p.bends, bend{a: a, b: b, diagonal: diagonal, count: count, at: at}), at+count
	}
	return at
}

func (p *Program) layOutBends() {
	for _, stage := range p.stages {
		switch stage := stage.(type) {
		case *peakStage:
			if stage.bendsAt = p.addBend(stage.from, stage.from, true, stage.count); stage.soft {
				results := Identity.shifted(stage.region.offset)
				p.addBend(results, results, true, stage.region.size)
			}
		case *loop:
			if stage.affine {
				continue
			}
			if stage.pairs = stage.hessianPattern(); stage.pairs == nil {
				p.tooLarge = true
				return
			}
			p.layOutLoop(stage)
		}
	}
}

// layOutLoop makes one bend of the folded pairs on the diagonal, one of those off it,
// and one for each other pair.
func (p *Program) layOutLoop(l *loop) {
	l.bends = layout{make([]int, len(l.pairs.Index)), make([]bool, len(l.pairs.Index))}
	for _, diagonal := range [...]bool{true, false} {
		var as, bs []int32
		var folded []int
		for i, a := range l.from {
			for k := l.pairs.Start[i]; k < l.pairs.Start[i+1]; k++ {
				switch j := int(l.pairs.Index[k]); {
				case diagonal != (i == j):
				case a.uniform() && l.from[j].uniform():
					as, bs, folded = append(as, a.First), append(bs, l.from[j].First), append(folded, k)
				default:
					l.bends.at[k] = p.addBend(a, l.from[j], diagonal, l.count)
				}
			}
		}
		at := p.addBend(Indices{list: &as}, Indices{list: &bs}, diagonal, len(folded))
		for i, k := range folded {
			l.bends.at[k], l.bends.folded[k] = at+i, true
		}
	}
}

// HessianPattern returns where the upper triangle of any output's Hessian can be
// non-zero, or nil if that would be too large.
func (p *Program) HessianPattern() *sparse.CSR { return p.hessianPattern() }

func (p *Program) findHessianPattern() *sparse.CSR {
	if p.laidOut.Do(p.layOutBends); p.tooLarge {
		return nil
	}
	builder := patternBuilder{shares: make([]rowShare, 0, p.bendCount)}
	for _, b := range p.bends {
		for l := range b.count {
			i, j := b.a.At(l), b.b.At(l)
			if max(i, j) < p.variables {
				builder.shares = append(builder.shares, rowShare{int32(min(i, j)), ^int32(max(i, j))})
			} else if builder.addOuter(p.variablesOf(i), p.variablesOf(j)); i != j {
				builder.addOuter(p.variablesOf(j), p.variablesOf(i))
			}
		}
	}
	pattern := builder.build(p.variables, p.variables, true)
	for k := 0; pattern != nil && k < len(p.bends); k++ {
		b := &p.bends[k]
		b.places = make([]int32, b.count)
		for l := range b.places {
			if i, j := b.a.At(l), b.b.At(l); max(i, j) < p.variables {
				b.places[l] = int32(place(pattern, int32(min(i, j)), int32(max(i, j))))
			}
		}
	}
	return pattern
}

// bend leaves the bends of Σ weights·outputs.
func (s *state) bend(weights []float64) {
	if slices.Equal(s.weights, weights) {
		return
	}
	s.laidOut.Do(s.layOutBends)
	s.sweepAdjoints(weights)
	s.bends = zeros(s.bends, s.bendCount)
	for i, stage := range s.stages {
		if l, isLoop := stage.(*loop); !s.tooLarge && (!isLoop || !l.affine) {
			stage.run(s, i, jobBends)
		}
	}
	s.weights = append(s.weights[:0], weights...)
}

// addHessian adds the Hessian of Σ weights·outputs to zeros.
func (s *state) addHessian(hess upper, weights []float64) {
	if s.bend(weights); s.tooLarge {
		fill(hess.data, math.NaN())
		return
	}
	for k := range s.Program.bends {
		b := &s.Program.bends[k]
		values := s.bends[b.at:][:b.count]
		if s.addGram(hess, b, values) {
			continue
		}
		for l, value := range values {
			i, j := b.a.At(l), b.b.At(l)
			if i == j && !b.diagonal {
				value *= 2
			}
			switch {
			case value == 0:
			case max(i, j) >= s.variables:
				u, v := s.row(i), s.row(j)
				if hess.addOuter(value, &u, &v); i != j {
					hess.addOuter(value, &v, &u)
				}
			case hess.pattern != nil:
				hess.data[b.places[l]] += value
			default:
				*hess.at(int32(i), int32(j)) += value
			}
		}
	}
}

// addGram adds Aᵀdiag(values)A by matrix products, if the bend is in the rows of Ax.
func (s *state) addGram(hess upper, b *bend, values []float64) bool {
	first := int(b.a.First)
	if !b.diagonal || !b.a.contiguous() || first < s.variables {
		return false
	}
	r := s.regions[s.regionOf(first)]
	if r.matrix == nil || b.count < shortestRun || !kernel.AllFinite(values) {
		return false
	}
	columns, n := s.variablesOf(first), r.matrix.Cols
	s.gram = zeros(s.gram, n*(n+widestChunk))
	gram := kernel.Matrix{Rows: n, Cols: n, Stride: n, Data: s.gram[:n*n]}
	for from := 0; from < b.count; from += widestChunk {
		rows := r.matrix.Slice(first-r.offset+from, first-r.offset+min(from+widestChunk, b.count), 0, n)
		scaled := kernel.Matrix{Rows: rows.Rows, Cols: n, Stride: n, Data: s.gram[n*n:][:rows.Rows*n]}
		for i := range rows.Rows {
			kernel.Scale(scaled.Row(i), values[from+i], rows.Row(i))
		}
		kernel.AddUpperTransProduct(gram, 1, rows, scaled)
	}
	for i := range n {
		hess.addOuter(1, &sparseVector{columns[i : i+1], unitWeight}, &sparseVector{columns[i:], gram.Row(i)[i:]})
	}
	return true
}

// hessianTimes returns the Hessian of Σ weights·outputs times v.
func (s *state) hessianTimes(v, weights []float64) []float64 {
	s.bend(weights)
	s.tangents, s.moved = zeros(s.tangents, s.size), zeros(s.moved, s.size)
	copy(s.tangents, v)
	s.push(s.tangents)
	for k := range s.Program.bends {
		b := &s.Program.bends[k]
		for l, value := range s.bends[b.at:][:b.count] {
			i, j := b.a.At(l), b.b.At(l)
			if s.moved[i] += times(value, s.tangents[j]); !b.diagonal {
				s.moved[j] += times(value, s.tangents[i])
			}
		}
	}
	if s.pull(s.moved); s.tooLarge {
		fill(s.moved, math.NaN())
	}
	return s.moved[:s.variables]
}
