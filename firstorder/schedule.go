package firstorder

import (
	"cmp"
	"math"
)

// Schedule gives the learning rate as a function of the step.
type Schedule interface {
	// At returns the rate of update number step, counted from 0.
	At(step int) float64
}

// ScheduleFunc makes a function a [Schedule].
type ScheduleFunc func(step int) float64

// At implements [Schedule].
func (f ScheduleFunc) At(step int) float64 { return f(step) }

// StepDecay multiplies the rate by Gamma every Size steps, as PyTorch's StepLR.
type StepDecay struct {
	Rate  float64
	Size  int
	Gamma float64
}

// At implements [Schedule].
func (s StepDecay) At(step int) float64 { return s.Rate * math.Pow(s.Gamma, float64(step/s.Size)) }

// Validate implements [Validator].
func (s StepDecay) Validate() error {
	return cmp.Or(checkRate(s.Rate), require(s.Size > 0, "size", s.Size, "be positive"), positive("gamma", s.Gamma))
}

// ExponentialDecay is Rate·Gammaᵗ, as PyTorch's ExponentialLR.
type ExponentialDecay struct{ Rate, Gamma float64 }

// At implements [Schedule].
func (s ExponentialDecay) At(step int) float64 { return s.Rate * math.Pow(s.Gamma, float64(step)) }

// Validate implements [Validator].
func (s ExponentialDecay) Validate() error {
	return cmp.Or(checkRate(s.Rate), positive("gamma", s.Gamma))
}

// InverseDecay is Rate/(1 + Decay·t), under which stochastic descent converges.
type InverseDecay struct{ Rate, Decay float64 }

// At implements [Schedule].
func (s InverseDecay) At(step int) float64 { return s.Rate / (1 + s.Decay*float64(step)) }

// Validate implements [Validator].
func (s InverseDecay) Validate() error {
	return cmp.Or(checkRate(s.Rate), notNegative("decay", s.Decay))
}

// Cosine rises as Rate·t/Warmup, then falls along half a cosine to Min, which it
// reaches after Steps steps in all, and keeps.
type Cosine struct {
	Rate, Min     float64
	Warmup, Steps int
}

// At implements [Schedule].
func (s Cosine) At(step int) float64 {
	if step < s.Warmup {
		return s.Rate * float64(step) / float64(s.Warmup)
	}
	return halfCosine(s.Rate, s.Min, float64(step-s.Warmup), float64(s.Steps-s.Warmup))
}

// Validate implements [Validator].
func (s Cosine) Validate() error {
	return cmp.Or(checkRate(s.Rate), notNegative("min", s.Min), require(s.Min <= s.Rate, "min", s.Min, "not exceed the rate"),
		require(s.Steps > 0, "steps", s.Steps, "be positive"),
		require(s.Warmup >= 0 && s.Warmup <= s.Steps, "warmup", s.Warmup, "lie between 0 and the number of steps"))
}

// OneCycle rises from Rate/25 to Rate during the fraction PctStart of its Steps,
// then falls to Rate/250,000, each along half a cosine. It is PyTorch's
// OneCycleLR, where PctStart is 0.3, without the cycling of momentum.
type OneCycle struct {
	Rate, PctStart float64
	Steps          int
}

// At implements [Schedule].
func (s OneCycle) At(step int) float64 {
	const startDivisor, finalDivisor = 25, 1e4
	start := s.Rate / startDivisor
	t, peak := float64(step), s.PctStart*float64(s.Steps)-1
	if t <= peak {
		return halfCosine(start, s.Rate, t, peak)
	}
	return halfCosine(s.Rate, start/finalDivisor, t-peak, float64(s.Steps-1)-peak)
}

// Validate implements [Validator].
func (s OneCycle) Validate() error {
	return cmp.Or(checkRate(s.Rate), upToOne("pct_start", s.PctStart), require(s.Steps > 0, "steps", s.Steps, "be positive"))
}

// halfCosine goes from one rate to another as t goes from 0 to length.
func halfCosine(from, to, t, length float64) float64 {
	if t >= length {
		return to
	}
	return to + (from-to)*(1+math.Cos(math.Pi*t/length))/2
}
