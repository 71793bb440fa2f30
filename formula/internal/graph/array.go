package graph

import (
	"fmt"
	"math"
	"slices"

	"github.com/optmath/optmath/internal/kernel"
)

type arrayKind uint8

const (
	arrayVariable  arrayKind = iota
	arraySum                 // each entry adds up the lanes of the parts that go to it
	arrayMax                 // or is the largest of them, for one part
	arrayLogSumExp           // or their soft maximum
	arrayProduct             // a dense matrix times variables
)

// Array is a vector that vertices load from: a variable, or a result over lanes.
type Array struct {
	Size int
	// Offset is where a variable begins in a point. It is set once all are known.
	Offset int

	kind   arrayKind
	parts  []Part
	matrix kernel.Matrix // of a product, whose one part holds the variables
	facts
	label fmt.Stringer
}

// Part sends each lane of a term to an entry of an array.
type Part struct {
	Term  Term
	Lanes int
	To    Indices
}

type arrayKey struct {
	kind   arrayKind
	part   Part
	size   int
	matrix *float64
}

type loadKey struct {
	source *Array
	at     Indices
	lanes  int
}

// NewVariable returns a variable with so many entries.
func NewVariable(size int) *Array {
	return &Array{Size: size, facts: facts{degree: 1, shape: affine, reach: 1}}
}

// IsVariable reports whether the array is a part of the point.
func (a *Array) IsVariable() bool { return a.kind == arrayVariable }

// Load returns the entry of an array that each lane picks.
func (b *Builder) Load(source *Array, at Indices, lanes int) Term {
	if lanes == 1 || at.uniform() {
		at, lanes = Indices{First: int32(at.At(0))}, 1
	}
	key := loadKey{source, at, lanes}
	v := b.loads[key]
	if v == nil {
		b.spend(16 * (lanes - 1)) // its slopes and their places
		v = &Vertex{operation: operation{Op: OpLoad}, Source: source, At: at, lanes: int32(lanes), facts: source.facts}
		b.loads[key] = v
	}
	return Term{1, v}
}

// Whole returns a lane for each entry of an array.
func (b *Builder) Whole(a *Array) Term { return b.Load(a, Identity, a.Size) }

// NewSum returns the array whose entries add up the lanes that go to them.
func NewSum(size int, parts ...Part) *Array { return newArray(arraySum, size, parts) }

func newArray(kind arrayKind, size int, parts []Part) *Array {
	a := &Array{Size: size, kind: kind, parts: parts}
	for _, p := range parts {
		f := p.Term.facts()
		f.reach *= float32(p.Lanes) / float32(size)
		a.include(f)
	}
	if a.reach = max(a.reach, 1); kind == arrayMax || kind == arrayLogSumExp {
		a.degree, a.kinked = BeyondQuadratic, a.kinked || kind == arrayMax
	}
	a.shape = a.shapeGiven(func(t Term) shape { return t.facts().shape })
	return a
}

// Collect returns a lane for each entry of the sum of the parts.
func (b *Builder) Collect(size int, parts ...Part) Term {
	if !slices.ContainsFunc(parts, func(p Part) bool { return p.Term.Degree() > 0 }) {
		sums := b.Floats(size)
		for _, p := range parts {
			for lane := range p.Lanes {
				sums[p.To.At(lane)] += p.Term.Value(lane)
			}
		}
		return Column(sums)
	}
	if len(parts) > 1 {
		b.spend(16 * size)
		return b.Whole(NewSum(size, parts...))
	}
	p := parts[0]
	if p.Lanes == size && (size == 1 || p.To == Identity) {
		return p.Term
	}
	weight := p.Term.Weight
	p.Term.Weight = 1
	return Term{weight, b.reduce(arraySum, p, size).Vertex}
}

// Largest returns, for each entry, the largest of the lanes that go to it.
func (b *Builder) Largest(p Part, size int) Term { return b.peak(arrayMax, p, size) }

// LogSumExp returns, for each entry, log Σ exp of the lanes that go to it.
func (b *Builder) LogSumExp(p Part, size int) Term { return b.peak(arrayLogSumExp, p, size) }

func (b *Builder) peak(kind arrayKind, p Part, size int) Term {
	switch {
	case p.Lanes == size && (size == 1 || p.To == Identity):
		return p.Term
	case p.Term.Degree() > 0:
		return b.reduce(kind, p, size)
	}
	peaks := b.Floats(size)
	findPeaks(peaks, b.Floats(p.Lanes), p.Term.Values(p.Lanes), p.To, kind == arrayLogSumExp)
	return Column(peaks)
}

func (b *Builder) reduce(kind arrayKind, p Part, size int) Term {
	key := arrayKey{kind: kind, part: p, size: size}
	if b.arrays[key] == nil {
		b.spend(16 * size)
		b.arrays[key] = newArray(kind, size, []Part{p})
		b.arrays[key].label = b.Label
	}
	return b.Whole(b.arrays[key])
}

// MatrixTimes returns a lane for each row of a·x, if x is constant or is variables
// that lie side by side. It keeps the matrix.
func (b *Builder) MatrixTimes(a kernel.Matrix, x Term) (product Term, ok bool) {
	if x.Degree() == 0 {
		values := b.Floats(a.Rows)
		kernel.MulVec(values, a, x.Values(a.Cols))
		return Column(values), true
	}
	if v := x.Vertex; v.Op != OpLoad || !v.Source.IsVariable() || !v.At.contiguous() {
		return Term{}, false
	}
	key := arrayKey{kind: arrayProduct, part: Part{Term: Term{1, x.Vertex}, Lanes: a.Cols}, size: a.Rows, matrix: &a.Data[0]}
	if b.arrays[key] == nil {
		b.spend(16 * a.Rows)
		b.arrays[key] = &Array{
			Size: a.Rows, kind: arrayProduct, parts: []Part{key.part}, matrix: a,
			facts: facts{degree: 1, shape: affine, reach: float32(a.Cols)},
		}
	}
	return Term{x.Weight, b.Whole(b.arrays[key]).Vertex}, true
}

// findPeaks stores in each peak the maximum of the values that go to it, or its soft
// form, and in shares the slope of that peak in each value. Values that tie share.
func findPeaks(peaks, shares, values []float64, to Indices, soft bool) {
	for i := range peaks {
		peaks[i] = math.Inf(-1)
	}
	for lane, value := range values {
		peaks[to.At(lane)] = max(peaks[to.At(lane)], value)
	}
	totals := make([]float64, len(peaks))
	for lane, value := range values {
		peak := peaks[to.At(lane)]
		if shares[lane] = 0; value == peak {
			shares[lane] = 1
		} else if soft {
			shares[lane] = math.Exp(value - peak)
		}
		totals[to.At(lane)] += shares[lane]
	}
	for lane := range shares {
		shares[lane] /= totals[to.At(lane)]
	}
	if soft {
		for i, total := range totals {
			peaks[i] += math.Log(total)
		}
	}
}
