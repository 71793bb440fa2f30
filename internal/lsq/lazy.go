package lsq

import "github.com/optmath/optmath/internal/kernel"

// LazyTheta is θ during a run of steps on single samples. For a dense x, a step
// is finished in the pass over the coefficients that begins the next. For a sparse
// one, they are kept as coef + meanShare·means, since centring would make every
// step touch all of them.
type LazyTheta struct {
	loss        *Loss
	theta, coef []float64
	intercept   float64
	ones        float64 // the intercept's entry in z: 1, or 0 if there is none
	penalty     []float64

	z       []float64 // the latest dense row, standardized
	pending float64   // the multiple of it that coef still lacks

	index                         []int32 // of the latest sparse row
	value, means                  []float64
	meanShare                     float64
	rowMeans, atMeans, meanSquare float64 // the products of means with that row, θ and itself
}

// Lazy takes θ over until Flush.
func (l *Loss) Lazy(theta []float64) LazyTheta {
	t := LazyTheta{loss: l, theta: theta, coef: theta[:l.x.Cols], ones: float64(l.Unknowns - l.x.Cols), penalty: l.penalty}
	if t.ones > 0 {
		t.intercept = theta[l.x.Cols]
	}
	if l.x.Sparse == nil {
		t.z = l.lanes[0].z.Row(0)
		clear(t.z)
		return t
	}
	if t.means, t.penalty = l.means, l.samplePenalty(); t.means == nil {
		t.means = make([]float64, len(t.coef))
	}
	t.atMeans, t.meanSquare = kernel.Dot(t.means, t.coef), kernel.Dot(t.means, t.means)
	return t
}

// Dot returns zᵢ·θ, and makes i the sample of the next Decay and Add.
func (t *LazyTheta) Dot(i int) float64 {
	l := t.loss
	if l.x.Sparse == nil {
		return kernel.AddScaledStandardizeDot(t.coef, t.pending, t.z, l.x.Dense.Row(i), l.shift, l.inverse) + t.intercept
	}
	t.index, t.value = l.x.Sparse.Row(i)
	t.rowMeans = kernel.SparseDot(t.index, t.value, t.means)
	return kernel.SparseDot(t.index, t.value, t.coef) + (t.meanShare*t.rowMeans - t.atMeans + t.intercept)
}

// Decay steps against the sample's share of the ridge, if there is one.
func (t *LazyTheta) Decay(rate float64) {
	if t.penalty != nil {
		t.decay(rate)
	}
}

func (t *LazyTheta) decay(rate float64) {
	if t.loss.x.Sparse == nil {
		shrink := t.loss.lanes[0].z.Row(1)
		kernel.Mul(shrink, t.penalty, t.coef)
		kernel.AddScaled(t.coef, -rate, shrink)
	}
	for _, j := range t.index {
		shrink := rate * t.penalty[j] * (t.coef[j] + t.meanShare*t.means[j])
		t.coef[j], t.atMeans = t.coef[j]-shrink, t.atMeans-shrink*t.means[j]
	}
}

// Add adds a multiple of the sample to θ.
func (t *LazyTheta) Add(times float64) {
	t.intercept += t.ones * times
	if t.pending = times; t.means != nil {
		t.addSparse()
	}
}

func (t *LazyTheta) addSparse() {
	kernel.SparseAddScaled(t.coef, t.pending, t.index, t.value)
	t.meanShare, t.atMeans = t.meanShare-t.pending, t.atMeans+t.pending*(t.rowMeans-t.meanSquare)
}

// Flush brings θ up to date, after so many steps.
func (t *LazyTheta) Flush(steps int) {
	if t.loss.read += steps; t.loss.x.Sparse == nil {
		kernel.AddScaled(t.coef, t.pending, t.z)
	} else {
		kernel.AddScaled(t.coef, t.meanShare, t.means)
	}
	if t.ones > 0 {
		t.theta[len(t.coef)] = t.intercept
	}
}

// samplePenalty returns the penalty that a sample bears in each column that it
// stores. Those that store a column share all of its penalty, so the mean loss
// is the same (F. Niu and others, "Hogwild!", 2011).
func (l *Loss) samplePenalty() []float64 {
	if l.shared == nil && l.penalty != nil {
		for j, count := range l.x.ColumnCounts() {
			l.shared = append(l.shared, l.penalty[j]*float64(l.Samples)/float64(max(count, 1)))
		}
	}
	return l.shared
}
