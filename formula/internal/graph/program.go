package graph

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/sparse"
)

// Program computes the entries of an array, its outputs, and their derivatives. It is
// safe for concurrent use.
//
// It lays the variables and all arrays end to end in a vector z, which its stages fill
// in order. Each stage also gives the slopes of its results in what it reads, as links,
// and its second derivatives, as bends. The chain rule needs nothing more.
type Program struct {
	variables, size int // the lengths of x and of z
	regions         []*region
	stages          []stage
	links           []link
	slopeCount      int

	// single is the whole of a program that is one tape over the variables.
	single func() *tape

	laidOut        sync.Once
	bends          []bend
	bendCount      int
	tooLarge       bool // whether the Hessian of some tape has too many entries
	hessianPattern func() *sparse.CSR
	numbers        func() []int32 // 0, 1, 2, …

	spare       atomic.Pointer[state] // nil while a call is using it
	spareSingle atomic.Pointer[workspace]
}

// stage fills entries of z. Its index is its place in the program.
type stage interface {
	run(s *state, index int, j job)
}

// region is where an array lies in z.
type region struct {
	offset, size int
	first, end   int            // of the links that lead to it
	matrix       *kernel.Matrix // if it is a matrix times variables
	rows         func() *rowLayout
}

// link is so many slopes ∂z[to]/∂z[from], which are stored from a place on. With a
// matrix, they are its entries.
type link struct {
	from, to  Indices
	count, at int
	matrix    *kernel.Matrix
}

// NewScalar returns the program of a term that has one lane.
func NewScalar(t Term, variables int) *Program {
	return NewProgram(NewSum(1, Part{Term: t, Lanes: 1}), variables)
}

// NewProgram returns the program of a sum, for points of so many variables.
func NewProgram(outputs *Array, variables int) *Program {
	p := &Program{variables: variables, size: variables}
	(&programWriter{p, map[*Array]int{}}).offsetOf(outputs)
	p.numbers = sync.OnceValue(func() []int32 { return consecutive(variables) })
	p.hessianPattern = sync.OnceValue(p.findHessianPattern)
	if l := p.onlyLoop(); l != nil && l.count == 1 && outputs.Size == 1 {
		p.single = sync.OnceValue(func() *tape {
			t := *l.tape
			t.inputs = slices.Clone(t.inputs)
			for k := range t.inputs {
				t.inputs[k].variable = l.from[k].First
			}
			t.plan = sync.OnceValue(func() *hessianPlan { return planHessian(&t) })
			return &t
		})
	}
	return p
}

// onlyLoop returns nil unless the program is one loop.
func (p *Program) onlyLoop() *loop {
	if len(p.stages) != 1 {
		return nil
	}
	l, _ := p.stages[0].(*loop)
	return l
}

type programWriter struct {
	*Program
	offsets map[*Array]int
}

func (p *programWriter) place(load *Vertex) Indices { return load.At.shifted(p.offsetOf(load.Source)) }

// offsetOf adds the stages of an array, after those that it needs.
func (p *programWriter) offsetOf(a *Array) int {
	if a.IsVariable() {
		return a.Offset
	}
	offset, known := p.offsets[a]
	if known {
		return offset
	}
	switch a.kind {
	case arraySum:
		offset = p.addSum(a)
	case arrayProduct:
		from := p.place(a.parts[0].Term.Vertex)
		r := p.newRegion(a.Size)
		r.matrix, offset = &a.matrix, r.offset
		k := link{from: from, to: Identity.shifted(offset), matrix: r.matrix}
		p.addLink(k)
		p.stages = append(p.stages, matrixStage{k})
	default:
		part := a.parts[0]
		from := Identity.shifted(p.offsetOf(NewSum(part.Lanes, Part{part.Term, part.Lanes, Identity})))
		r := p.newRegion(a.Size)
		k := link{from: from, to: part.To.shifted(r.offset), count: part.Lanes, at: p.slopeCount}
		p.addLink(k)
		p.stages, offset = append(p.stages, &peakStage{link: k, region: r, soft: a.kind == arrayLogSumExp}), r.offset
	}
	p.offsets[a] = offset
	return offset
}

func (p *programWriter) newRegion(size int) *region {
	r := &region{offset: p.size, size: size, first: len(p.links), end: len(p.links)}
	r.rows = sync.OnceValue(func() *rowLayout { return p.layOutRows(r) })
	p.regions, p.size = append(p.regions, r), p.size+size
	return r
}

// addLink adds a link to the newest region.
func (p *Program) addLink(k link) {
	k.at = p.slopeCount
	p.links, p.slopeCount = append(p.links, k), p.slopeCount+k.count
	p.regions[len(p.regions)-1].end++
}

func (p *programWriter) addSum(a *Array) int {
	loops := make([]*loop, len(a.parts))
	for i, part := range a.parts {
		if part.Lanes == 1 {
			part.To = Indices{First: int32(part.To.At(0))}
		}
		loops[i] = newLoop(part, part.To, a.Size, p.place)
	}
	r := p.newRegion(a.Size)
	for _, l := range loops {
		l.to = l.to.shifted(r.offset)
		l.slopes = layout{make([]int, len(l.inputs)), make([]bool, len(l.inputs))}
		var folded []int32
		for k, from := range l.from {
			if from.uniform() && l.to.uniform() {
				l.slopes.at[k], l.slopes.folded[k], folded = p.slopeCount+len(folded), true, append(folded, from.First)
			}
		}
		if folded != nil {
			p.addLink(link{from: Indices{list: &folded}, to: l.to, count: len(folded)})
		}
		for k, from := range l.from {
			if !l.slopes.folded[k] {
				l.slopes.at[k] = p.slopeCount
				p.addLink(link{from: from, to: l.to, count: l.count})
			}
		}
		p.stages = append(p.stages, l)
	}
	return r.offset
}

func (p *Program) outputs() *region { return p.regions[len(p.regions)-1] }

// regionOf returns the index of the region that holds an entry of z.
func (p *Program) regionOf(entry int) int {
	i, _ := slices.BinarySearchFunc(p.regions, entry, func(r *region, entry int) int { return r.offset + r.size - 1 - entry })
	return i
}
