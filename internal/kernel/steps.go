package kernel

import "math"

//go:generate go run -C asm . steps

// This file has the steps of the first-order rules, each one pass over its
// vectors. In all of them d = grad + L2·x is the gradient with its weight decay.

// PlainStep is x ← x − Rate·d.
type PlainStep struct{ L2, Rate float64 }

// MomentumStep is v ← Keep·v + Gain·d, then x ← x − GradRate·d − Rate·v.
type MomentumStep struct{ L2, Keep, Gain, GradRate, Rate float64 }

// RMSStep is s ← Keep·s + Gain·d², then x ← x − Rate·d/(√s + Eps). A mean, if
// given, averages d likewise and centres s. A velocity, if given, gathers the
// quotient with Momentum and takes its place.
type RMSStep struct{ L2, Keep, Gain, Eps, Momentum, Rate float64 }

// DeltaStep is s ← Keep·s + Gain·d², Δ = d/√(s + Eps)·√(u + Eps),
// u ← Keep·u + Gain·Δ², then x ← x − Rate·Δ. The roots are taken apart, since
// the quotient of the squares can underflow.
type DeltaStep struct{ L2, Keep, Gain, Eps, Rate float64 }

// AdamStep averages d into m by Beta1 and d² into s by Beta2, then sets
// x ← Shrink·x − (GradRate·d + Rate·m)/(√s + Eps). A peak, if given, keeps the
// largest s and takes its place.
type AdamStep struct{ L2, Shrink, Beta1, Beta2, Eps, GradRate, Rate float64 }

// Apply takes the step.
func (c PlainStep) Apply(x, grad []float64) {
	checkLength(len(grad) == len(x))
	switch {
	case short(x):
		plainStepGo(x, grad, c.L2, c.Rate)
	case worthSharing(x):
		plainSteps.share(c, stepVectors{x, grad})
	default:
		plainStep(x, grad, c.L2, c.Rate)
	}
}

// Apply takes the step.
func (c MomentumStep) Apply(x, grad, velocity []float64) {
	checkLength(len(grad) == len(x) && len(velocity) == len(x))
	if worthSharing(x) {
		momentumSteps.share(c, stepVectors{x, grad, velocity})
		return
	}
	momentumStep(x, grad, velocity, c.L2, c.Keep, c.Gain, c.GradRate, c.Rate)
}

// Apply takes the step. The mean and the velocity may be nil.
func (c RMSStep) Apply(x, grad, square, mean, velocity []float64) {
	checkLength(len(grad) == len(x) && len(square) == len(x) && nilOrLike(mean, x) && nilOrLike(velocity, x))
	if worthSharing(x) {
		rmsSteps.share(c, stepVectors{x, grad, square, mean, velocity})
		return
	}
	rmsStep(x, grad, square, mean, velocity, c.L2, c.Keep, c.Gain, c.Eps, c.Momentum, c.Rate)
}

// Apply takes the step.
func (c DeltaStep) Apply(x, grad, square, moved []float64) {
	checkLength(len(grad) == len(x) && len(square) == len(x) && len(moved) == len(x))
	if worthSharing(x) {
		deltaSteps.share(c, stepVectors{x, grad, square, moved})
		return
	}
	deltaStep(x, grad, square, moved, c.L2, c.Keep, c.Gain, c.Eps, c.Rate)
}

// Apply takes the step. The peak may be nil.
func (c AdamStep) Apply(x, grad, mean, square, peak []float64) {
	checkLength(len(grad) == len(x) && len(mean) == len(x) && len(square) == len(x) && nilOrLike(peak, x))
	if worthSharing(x) {
		adamSteps.share(c, stepVectors{x, grad, mean, square, peak})
		return
	}
	adamStep(x, grad, mean, square, peak, c.L2, c.Shrink, c.Beta1, c.Beta2, c.Eps, c.GradRate, c.Rate)
}

// Prefetch starts to bring the beginning of x into the cache, where it can.
func Prefetch(x []float64) {
	const mostFetched = 128 // beyond which the processor sees the pattern itself
	prefetch(x[:min(len(x), mostFetched)])
}

func nilOrLike(optional, x []float64) bool { return optional == nil || len(optional) == len(x) }

func plainStepGo(x, grad []float64, l2, rate float64) {
	for i, g := range grad {
		x[i] -= rate * (g + l2*x[i])
	}
}

func momentumStepGo(x, grad, velocity []float64, l2, keep, gain, gradRate, rate float64) {
	for i, g := range grad {
		d := g + l2*x[i]
		velocity[i] = keep*velocity[i] + gain*d
		x[i] = x[i] - gradRate*d - rate*velocity[i]
	}
}

func rmsStepGo(x, grad, square, mean, velocity []float64, l2, keep, gain, eps, momentum, rate float64) {
	for i, g := range grad {
		d := g + l2*x[i]
		s := keep*square[i] + gain*d*d
		square[i] = s
		if mean != nil {
			mean[i] = keep*mean[i] + gain*d
			s = max(s-mean[i]*mean[i], 0) // rounding may take a variance below 0
		}
		move := d / (math.Sqrt(s) + eps)
		if velocity != nil {
			move += momentum * velocity[i]
			velocity[i] = move
		}
		x[i] -= rate * move
	}
}

func deltaStepGo(x, grad, square, moved []float64, l2, keep, gain, eps, rate float64) {
	for i, g := range grad {
		d := g + l2*x[i]
		square[i] = keep*square[i] + gain*d*d
		delta := d / math.Sqrt(square[i]+eps) * math.Sqrt(moved[i]+eps)
		moved[i] = keep*moved[i] + gain*delta*delta
		x[i] -= rate * delta
	}
}

func adamStepGo(x, grad, mean, square, peak []float64, l2, shrink, beta1, beta2, eps, gradRate, rate float64) {
	gain1, gain2 := 1-beta1, 1-beta2
	for i, g := range grad {
		d := g + l2*x[i]
		m, s := beta1*mean[i]+gain1*d, beta2*square[i]+gain2*d*d
		mean[i], square[i] = m, s
		if peak != nil {
			if peak[i] > s {
				s = peak[i]
			}
			peak[i] = s
		}
		x[i] = shrink*x[i] - (gradRate*d+rate*m)/(math.Sqrt(s)+eps)
	}
}

func prefetchGo([]float64) {}
