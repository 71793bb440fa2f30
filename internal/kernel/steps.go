package kernel

import "math"

// The steps of the first-order rules, each one pass over its vectors. In all of
// them d = grad + L2·x is the gradient with its weight decay.

// PlainStep is x ← x − Rate·d.
type PlainStep struct{ L2, Rate float64 }

// Apply takes the step.
func (c PlainStep) Apply(x, grad []float64) {
	for i, g := range grad {
		x[i] -= c.Rate * (g + c.L2*x[i])
	}
}

// MomentumStep is v ← Keep·v + Gain·d, then x ← x − GradRate·d − Rate·v.
type MomentumStep struct{ L2, Keep, Gain, GradRate, Rate float64 }

// Apply takes the step.
func (c MomentumStep) Apply(x, grad, v []float64) {
	for i, g := range grad {
		d := g + c.L2*x[i]
		v[i] = c.Keep*v[i] + c.Gain*d
		x[i] -= c.GradRate*d + c.Rate*v[i]
	}
}

// RMSStep is s ← Keep·s + Gain·d², then x ← x − Rate·d/(√s + Eps).
type RMSStep struct{ L2, Keep, Gain, Eps, Momentum, Rate float64 }

// Apply takes the step.
func (c RMSStep) Apply(x, grad, square, mean, v []float64) {
	for i, g := range grad {
		d := g + c.L2*x[i]
		square[i] = c.Keep*square[i] + c.Gain*d*d
		s := square[i]
		if mean != nil {
			mean[i] = c.Keep*mean[i] + c.Gain*d
			s = max(s-mean[i]*mean[i], 0)
		}
		d /= math.Sqrt(s) + c.Eps
		if v != nil {
			v[i] = c.Momentum*v[i] + d
			d = v[i]
		}
		x[i] -= c.Rate * d
	}
}

// DeltaStep is AdaDelta's step.
type DeltaStep struct{ L2, Keep, Gain, Eps, Rate float64 }

// Apply takes the step.
func (c DeltaStep) Apply(x, grad, square, moved []float64) {
	for i, g := range grad {
		d := g + c.L2*x[i]
		square[i] = c.Keep*square[i] + c.Gain*d*d
		delta := d * math.Sqrt((moved[i]+c.Eps)/(square[i]+c.Eps))
		moved[i] = c.Keep*moved[i] + c.Gain*delta*delta
		x[i] -= c.Rate * delta
	}
}

// AdamStep is the step of the Adam family.
type AdamStep struct{ L2, Shrink, Beta1, Beta2, Eps, GradRate, Rate float64 }

// Apply takes the step.
func (c AdamStep) Apply(x, grad, mean, square, peak []float64) {
	for i, g := range grad {
		d := g + c.L2*x[i]
		mean[i] = c.Beta1*mean[i] + (1-c.Beta1)*d
		square[i] = c.Beta2*square[i] + (1-c.Beta2)*d*d
		s := square[i]
		if peak != nil {
			peak[i] = max(peak[i], s)
			s = peak[i]
		}
		x[i] = c.Shrink*x[i] - (c.GradRate*d+c.Rate*mean[i])/(math.Sqrt(s)+c.Eps)
	}
}
