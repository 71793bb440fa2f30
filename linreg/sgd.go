package linreg

import "github.com/optmath/optmath/internal/lsq"

// sgdSteps moves θ against the gradient of one sample's loss ½wᵢ(zᵢ·θ − yᵢ)² at a
// time, where zᵢ is the standardized row with a 1 for the intercept:
//
//	θ ← θ − rate·(wᵢ(zᵢ·θ − yᵢ)·zᵢ + λθ)
//
// The lazy θ puts off what it can, so that a step costs only its row's stored entries.
func sgdSteps(loss *lsq.Loss) func(theta []float64, samples []int, rates []float64) {
	const stepsAhead = 16 // a row is fetched from memory so long before its step
	return func(start []float64, samples []int, rates []float64) {
		theta := loss.Lazy(start)
		for k, i := range samples {
			if k+stepsAhead < len(samples) {
				loss.Prefetch(samples[k+stepsAhead])
			}
			residual := theta.Dot(i) - loss.Target(i)
			theta.Decay(rates[k])
			theta.Add(-rates[k] * loss.Weight(i) * residual)
		}
		theta.Flush(len(samples))
	}
}
