package interior

import (
	"context"
	"math"

	"github.com/optmath/optmath/internal/arena"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
	"github.com/optmath/optmath/sparse"
)

// normalBackend eliminates the leaves: the variables that P does not couple and few
// rows use. If all are leaves, that gives the normal equations, with the matrix −AD⁻¹Aᵀ.
// What is left, the core, is far quicker to order and factorize than K.
type normalBackend struct {
	sparseBackend         // whose factor is that of the core
	kept          []int32 // the core's variables, which its rows follow
	leaves        []int32
	core          sparse.CSR // its lower triangle, without the diagonal that factorize is given

	// These lists go leaf by leaf, and one loop runs through them all.
	terms []term // of the leaves in the rows
	pairs []term // the product of two terms of a leaf, and its place among the core's values
	own   []term // the entries that the core has from K, and their places

	inverse []float64 // of each leaf's pivot, or 0
	scaled  []float64
	inCore  []float64
	bytes   int64 // without the factor
}

// term is an entry of a sparse matrix.
type term struct {
	to, from int32
	value    float64
}

const notLeaf = -1

// chooseLeaves returns the number of rows that use each leaf, and notLeaf for the other variables.
func chooseLeaves(r *reduced, matrix *sparse.CSR) (uses []int32, leaves int) {
	const mostUses = 32 // a longer column is eliminated faster in a dense block
	uses = arena.Make[int32](r.memory, r.n)
	for _, j := range matrix.Index[matrix.Start[r.n]:] {
		uses[j]++
	}
	for i := range r.n {
		if uses[i] > mostUses {
			uses[i] = notLeaf
		}
		index, _ := matrix.Row(i)
		for _, j := range index {
			if int(j) != i {
				uses[i], uses[j] = notLeaf, notLeaf
			}
		}
	}
	for _, count := range uses {
		if count != notLeaf {
			leaves++
		}
	}
	return uses, leaves
}

// newNormalBackend reads the values of K, so they must be final.
func newNormalBackend(ctx context.Context, r *reduced, matrix *sparse.CSR, uses []int32, leaves int, maxMemory int64) (_ *normalBackend, err error) {
	b := &normalBackend{kept: arena.Room[int32](r.memory, r.n-leaves), leaves: arena.Room[int32](r.memory, leaves)}
	b.reduced, b.matrix = r, matrix
	// A variable has its place in the core, or else the span of its terms and where its next pair goes.
	type column struct{ place, first, end, pair int32 }
	columns := arena.Make[column](r.memory, r.n)
	var terms, pairs int
	for j, count := range uses {
		if count == notLeaf {
			columns[j].place, b.kept = int32(len(b.kept)), append(b.kept, int32(j))
			continue
		}
		columns[j], b.leaves = column{notLeaf, int32(terms), int32(terms), int32(pairs)}, append(b.leaves, int32(j))
		terms, pairs = terms+int(count), pairs+int(count*(count+1)/2)
	}
	order, others := r.size()-leaves, len(matrix.Index)-terms
	const bytesPerTerm = 28 // with an entry of the core
	if b.bytes = bytesPerTerm * (int64(len(matrix.Index)) + int64(pairs)); b.bytes > min(maxMemory, math.MaxInt32) {
		return nil, ldl.ErrTooLarge
	}
	b.terms, b.pairs, b.own = arena.Room[term](r.memory, terms)[:terms], arena.Room[term](r.memory, pairs)[:pairs], arena.Room[term](r.memory, others)
	start, index := arena.Make[int](r.memory, order+1)[:1], arena.Room[int32](r.memory, others+pairs)
	latest := arena.Repeat(r.memory, int32(-1), order) // the last place that each column of the core was given
	for i := range r.size() {
		if i < r.n && uses[i] != notLeaf {
			continue
		}
		row, first := int32(len(start)-1), int32(len(index))
		variables, values := matrix.Row(i)
		for k, j := range variables {
			c := &columns[j]
			if c.place != notLeaf {
				b.own, index = append(b.own, term{to: int32(len(index)), value: values[k]}), append(index, c.place)
				continue
			}
			b.terms[c.end] = term{row, j, values[k]}
			c.end++
			for _, t := range b.terms[c.first:c.end] {
				if latest[t.to] < first {
					latest[t.to], index = int32(len(index)), append(index, t.to)
				}
				b.pairs[c.pair] = term{latest[t.to], j, t.value * values[k]}
				c.pair++
			}
		}
		start = append(start, len(index))
	}
	b.core = sparse.CSR{Rows: order, Cols: order, Start: start, Index: index, Value: arena.Make[float64](r.memory, len(index))}
	b.inCore = arena.Make[float64](r.memory, order)
	r.carve(r.n, &b.inverse, &b.scaled)
	b.factor, err = ldl.NewSparseIn(ctx, r.memory, &b.core, len(b.kept), maxMemory-b.bytes)
	return b, err
}

// subtractTerms takes a matrix times x from y.
func subtractTerms(y []float64, terms []term, x []float64) {
	for _, t := range terms {
		y[t.to] -= t.value * x[t.from]
	}
}

// gather copies the core's entries of a vector.
func (b *normalBackend) gather(v []float64) []float64 {
	for k, j := range b.kept {
		b.inCore[k] = v[j]
	}
	copy(b.inCore[len(b.kept):], v[b.n:])
	return b.inCore
}

func (b *normalBackend) factorize(diagonal []float64) bool {
	curved := b.curved()
	for _, j := range b.leaves {
		pivot := diagonal[j]
		if curved {
			pivot += b.curvature(int(j))
		}
		if !(pivot > 0) {
			return false
		}
		b.inverse[j] = 1 / pivot
	}
	clear(b.core.Value)
	for _, t := range b.own {
		b.core.Value[t.to] = t.value
	}
	subtractTerms(b.core.Value, b.pairs, b.inverse)
	return b.factor.Factorize(b.gather(diagonal))
}

func (b *normalBackend) solve(v []float64) {
	x, inCore := v[:b.n], b.gather(v)
	kernel.Mul(b.scaled, x, b.inverse)
	subtractTerms(inCore, b.terms, b.scaled)
	b.factor.Solve(inCore)
	for _, t := range b.terms {
		x[t.from] -= t.value * inCore[t.to]
	}
	kernel.Mul(x, x, b.inverse)
	for k, j := range b.kept {
		x[j] = inCore[k]
	}
	copy(v[b.n:], inCore[len(b.kept):])
}

func (b *normalBackend) costs() (factorize, solve float64) {
	factorize, solve = b.factor.Costs()
	return factorize + float64(len(b.pairs)+len(b.core.Value)), solve + float64(2*len(b.terms)+4*len(b.leaves))
}
