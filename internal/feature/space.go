// Package feature is the linear algebra of the space in which a support vector
// machine's weights live: that of the features themselves, or that of a kernel.
package feature

// Space holds the samples xᵢ, and vectors such as w that are made from them.
//
// Costs are rough counts of work. The unit is one multiply-add on an entry of a
// sparse row.
type Space interface {
	// Size is the length of the slice that stores a vector.
	Size() int
	// AddSample sets w += times·xᵢ.
	AddSample(w []float64, times float64, i int)
	// Scores sets dst[k] = w·xᵢ for i = samples[k], which are in ascending
	// order. It returns w·w and w·v, which come cheaply with them.
	Scores(dst []float64, samples []int, w, v []float64) (ww, wv float64)
	// SquaredNorm returns ‖w‖².
	SquaredNorm(w []float64) float64

	// Direction finds the Newton direction (dw, db) for the gradient (g, gb) and
	// the Hessian of ½‖w‖² + ½σ Σ (w·xᵢ + b)², summed over the free samples.
	// In a space with no intercept, db is 0.
	Direction(dw []float64, free []int, sigma float64, g []float64, gb float64) (db float64)
	// NewtonCost is the expected cost of finishing by Newton's method, with so
	// many free samples and support vectors.
	NewtonCost(free, support int) float64
}

const (
	// These are the costs of a multiply-add in a dense vector and in a blocked product.
	vectorCost, productCost = 1.0 / 4, 1.0 / 16
	// sampleCost is what a Newton step spends on each sample, beside its score.
	sampleCost = 20
	// stepCost is what a linear one spends whatever the size, on calls and work space.
	stepCost = 3000
	// Newton's method takes about so many steps, of which all but the first few
	// are on a small part of the samples.
	newtonSteps, fullSteps = 20, 5
	// Work is shared among threads from this cost on.
	sharedCost = 1e5
)

func choleskyCost(order int) float64 {
	n := float64(order)
	return n*n*n/6*productCost + 4*n*n
}
