package feature

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/rows"
)

// Kernel is the space in which a kernel is the inner product. A vector is
// stored as its coefficients: w = Σ w[i]·xᵢ.
type Kernel struct {
	*table
	system
}

// NewKernel returns the space of the rows of x under f, for a model with an
// intercept or without. It forms no matrix of more than maxOrder rows.
func NewKernel(f Function, x *rows.Matrix, intercept bool, maxOrder int) *Kernel {
	return &Kernel{table: newTable(f, x), system: system{intercept: intercept, maxOrder: maxOrder}}
}

// Size implements [Space].
func (k *Kernel) Size() int { return k.samples.Rows }

// AddSample implements [Space].
func (k *Kernel) AddSample(w []float64, times float64, i int) { w[i] += times }

// Scores implements [Space].
func (k *Kernel) Scores(dst []float64, samples []int, w, v []float64) (ww, wv float64) {
	needed := samples
	if len(samples) < k.Size() {
		needed = slices.Concat(samples, nonZeros(w), nonZeros(v))
		slices.Sort(needed)
		needed = slices.Compact(needed)
	}
	t := k.subtable(needed)
	scores, diagonal, next, size := make([]float64, len(needed)), t.diagonal(), 0, 0.0
	k.scoresIn(t, scores, w)
	for place, i := range needed {
		ww, wv, size = ww+w[i]*scores[place], wv+v[i]*scores[place], size+w[i]*w[i]*diagonal[place]
		if next < len(samples) && samples[next] == i {
			dst[next] = scores[place]
			next++
		}
	}
	// Terms of that size cancel in w·w. Rounding it up keeps the primal an upper
	// bound and the dual a lower one, so that noise cannot close the gap.
	const roundingError = 1e-15
	return math.Abs(ww) + roundingError*size, wv
}

// scoresIn sets dst to w·x for each sample x of a table.
func (k *Kernel) scoresIn(t *table, dst, w []float64) {
	clear(dst)
	terms := nonZeros(w)
	t.eachRow(k.samples.Subset(terms), func(term, from int, values []float64) {
		kernel.AddScaled(dst[from:from+len(values)], w[terms[term]], values)
	})
}

func nonZeros(w []float64) (places []int) {
	for i, v := range w {
		if v != 0 {
			places = append(places, i)
		}
	}
	return places
}

// SquaredNorm implements [Space].
func (k *Kernel) SquaredNorm(w []float64) float64 {
	ww, _ := k.Scores(nil, nil, w, w)
	return ww
}

// subtable returns the table of some samples, which are in ascending order.
func (k *Kernel) subtable(chosen []int) *table {
	if len(chosen) == k.Size() {
		return k.table
	}
	return newTable(k.Function, k.samples.Subset(chosen))
}

// EntryCost is the cost of one value of the kernel.
func (k *Kernel) EntryCost() float64 {
	const functionCost = 1
	return functionCost + vectorCost*float64(k.samples.Entries())/float64(k.samples.Rows)
}

// NewtonCost implements [Space].
func (k *Kernel) NewtonCost(free, support int) float64 {
	if free > k.maxOrder {
		return math.Inf(1)
	}
	rowsNeeded := float64(newtonSteps*free + 2*fullSteps*support)
	return float64(k.Size())*(rowsNeeded*k.EntryCost()+newtonSteps*sampleCost) + 2*newtonSteps*choleskyCost(free)
}

// Direction implements [Space].
func (k *Kernel) Direction(dw []float64, free []int, sigma float64, g []float64, gb float64) (db float64) {
	t, u := k.subtable(free), make([]float64, len(free))
	k.scoresIn(t, u, g)
	diagonal := t.diagonal()
	s := k.amongSamples(u, diagonal, sigma, gb)
	if len(free) <= k.maxOrder {
		gram := k.zeros(len(free))
		t.fill(gram, t.samples, 0)
		db = s.solveDirectly(gram)
	} else {
		db = s.solveIteratively(k.SquaredNorm(g), diagonal, func(dst, v []float64) {
			assemble(dw, k, free, v, make([]float64, len(dw)))
			k.scoresIn(t, dst, dw)
		})
	}
	assemble(dw, k, free, u, g)
	return db
}

// Basis holds the support vectors zₛ of a model, in which a weight vector is Σ cₛzₛ.
type Basis struct{ table *table }

// NewBasis takes the zₛ as rows.
func NewBasis(f Function, support *rows.Matrix) *Basis { return &Basis{newTable(f, support)} }

// Expand sets row i of terms to K(xᵢ, zₛ) for every s, so that its product with
// the cₛ is w·xᵢ. It resizes terms, and reuses its memory.
func (b *Basis) Expand(terms, x *rows.Matrix) {
	n, d := x.Rows, b.table.samples.Rows
	data := slices.Grow(terms.Dense.Data[:0], n*d)[:n*d]
	*terms = rows.Matrix{Rows: n, Cols: d, Dense: kernel.Matrix{Rows: n, Cols: d, Stride: d, Data: data}}
	b.table.fill(terms.Dense, x, 0)
}
