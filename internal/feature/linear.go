package feature

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/rows"
)

// Linear is the space of the features as they are. A vector is its weights.
type Linear struct {
	*rows.Matrix
	system
	// Graded says that the columns differ hugely in size, so that only a system among them keeps its digits.
	Graded bool

	moments   moments
	direction []float64 // (dw, db)

	rowLength float64 // the mean number of entries
	shared    float64 // the mean number of columns that two rows share
}

// NewLinear returns the space of the rows of x, for a model with an intercept
// or without. It forms no matrix of more than maxOrder rows.
func NewLinear(x *rows.Matrix, intercept bool, maxOrder int) *Linear {
	l := &Linear{Matrix: x, system: system{intercept: intercept, maxOrder: maxOrder}}
	for _, count := range x.ColumnCounts() {
		density := float64(count) / float64(x.Rows)
		l.rowLength += density
		l.shared += density * density
	}
	return l
}

// Size implements [Space].
func (l *Linear) Size() int { return l.Cols }

// AddSample implements [Space].
func (l *Linear) AddSample(w []float64, times float64, i int) { l.AddScaled(w, times, i) }

// Scores implements [Space].
func (l *Linear) Scores(dst []float64, samples []int, w, v []float64) (ww, wv float64) {
	if l.Sparse == nil && len(samples) == l.Rows {
		l.MulVec(dst, w)
	} else {
		pieces := min(kernel.Workers(), 1+int(float64(len(samples))*l.RowCost()/sharedCost))
		kernel.Parallel(pieces, func(piece int) {
			from, to := kernel.Span(piece, pieces, len(samples))
			for k := from; k < to; k++ {
				dst[k] = l.Dot(samples[k], w)
			}
		})
	}
	return kernel.Dot(w, w), kernel.Dot(w, v)
}

// SquaredNorm implements [Space].
func (l *Linear) SquaredNorm(w []float64) float64 { return kernel.Dot(w, w) }

// RowCost is the cost of one product with a row.
func (l *Linear) RowCost() float64 {
	if l.Sparse == nil {
		return l.rowLength * vectorCost
	}
	return l.rowLength
}

// NewtonCost implements [Space].
func (l *Linear) NewtonCost(free, _ int) float64 {
	// Newton's method soon leaves no more free samples than features.
	free = min(free, 2*l.Cols)
	direction := min(l.featuresCost(free), l.samplesCost(free), l.iterativeCost(free))
	return fullSteps*float64(l.Rows)*(l.RowCost()+sampleCost) + newtonSteps*(stepCost+direction)
}

const usualCGSteps = 200

func (l *Linear) iterativeCost(free int) float64 {
	if min(free, l.Cols) <= min(l.maxOrder, 1000) {
		return math.Inf(1)
	}
	return usualCGSteps * 2 * float64(free) * l.RowCost()
}

func (l *Linear) featuresCost(free int) float64 {
	return l.factorCost(l.Cols, float64(free)*l.rowLength*l.rowLength/2)
}

func (l *Linear) samplesCost(free int) float64 {
	return l.factorCost(free, float64(free)*float64(free)*l.shared/2)
}

// factorCost is the cost of forming a matrix from so many products, and factoring it.
func (l *Linear) factorCost(order int, products float64) float64 {
	if order > l.maxOrder {
		return math.Inf(1)
	}
	if l.Sparse == nil {
		products *= productCost
	}
	return products + choleskyCost(order)
}

// Direction implements [Space]. It solves among the features or among the free
// samples, whichever are fewer. Among the features, their units cost no digits,
// so that way is worth some extra work.
func (l *Linear) Direction(dw []float64, free []int, sigma float64, g []float64, gb float64) (db float64) {
	const fewFeatures = 200
	direct, iterative := l.samplesCost(len(free)), l.iterativeCost(len(free))
	if l.Cols <= l.maxOrder && (l.Graded || l.Cols <= fewFeatures) || l.featuresCost(len(free)) < 2*min(direct, iterative) {
		return l.solveAmongFeatures(dw, free, sigma, g, gb)
	}
	x, u := l.Subset(free), make([]float64, len(free))
	x.MulVec(u, g)
	diagonal := x.SquaredNorms()
	s := l.amongSamples(u, diagonal, sigma, gb)
	if direct <= iterative {
		gram := l.zeros(len(free))
		x.Transposed().AddGram(gram, 1)
		db = s.solveDirectly(gram)
	} else {
		db = s.solveIteratively(l.SquaredNorm(g), diagonal, func(dst, v []float64) {
			x.MulTransVec(dw, v)
			x.MulVec(dst, dw)
		})
	}
	assemble(dw, l, free, u, g)
	return db
}

// solveAmongFeatures forms the Hessian, divided by σ, with b as its last row.
func (l *Linear) solveAmongFeatures(dw []float64, free []int, sigma float64, g []float64, gb float64) (db float64) {
	d := l.Cols
	l.moments.update(l.Matrix, free)
	hessian := l.zeros(d + 1)
	for j := range d {
		row := hessian.Row(j)
		copy(row[j:], l.moments.gram.Row(j)[j:])
		row[j] = max(row[j], 0) + 1/sigma
		if l.intercept {
			row[d] = l.moments.sum[j]
		}
	}
	hessian.Row(d)[d] = max(1, float64(len(free)))
	l.direction = append(append(slices.Grow(l.direction[:0], d+1), g...), gb)
	direction := l.direction
	kernel.Scale(direction, -1/sigma, direction)
	l.solve(hessian, direction)
	copy(dw, direction)
	return direction[d]
}
