package quasi

import "github.com/optmath/optmath/internal/kernel"

// fused is a vector whose updates wait for the next dot product, so that one
// pass over memory does both. Calls of dot and add must alternate.
type fused struct {
	entries []float64
	// The vector is factor·(entries + times·pending).
	factor, times float64
	pending       []float64
}

func (f *fused) add(times float64, v []float64) { f.times, f.pending = times, v }

// scale may come only before a dot product.
func (f *fused) scale(factor float64) { f.factor = factor }

func (f *fused) dot(v []float64) (product float64) {
	if f.pending == nil {
		product = kernel.Dot(v, f.entries)
	} else {
		product = kernel.AddScaledDot(f.entries, f.times, f.pending, v)
	}
	if f.factor != 1 {
		kernel.Scale(f.entries, f.factor, f.entries)
	}
	product, f.factor, f.pending = f.factor*product, 1, nil
	return product
}

// finish applies the last update.
func (f *fused) finish() { kernel.AddScaled(f.entries, f.times, f.pending) }
