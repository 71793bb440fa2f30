package nls

import (
	"fmt"
	"math"
	"strings"

	"github.com/optmath/optmath/internal/kernel"
)

// region is where the linear model is trusted: ‖scale·step‖ ≤ radius. The Levenberg–Marquardt
// step is the best one within it (J. J. Moré, "The Levenberg–Marquardt algorithm:
// implementation and theory", 1978).
type region struct {
	scale, damping []float64 // damping is √λ·scale
	radius, lambda float64
	// projecting leaves the linear parameters out of the region, and lets them be solved for
	// afresh after a step. That is variable projection, with Kaufman's Jacobian (BIT 15, 1975).
	projecting bool
}

func (s *solver) resetRegion() {
	const firstShare, leastShare = 0.1, 1e-2 // of the start, and for one near 0 of the residuals
	clear(s.scale)
	s.rescale()
	s.radius, s.lambda = max(firstShare*s.scaledLength(s.at.x), leastShare*math.Sqrt(s.at.cost)), 0
}

// rescale measures each parameter by its effect on the residuals. A scale shrinks only
// slowly, or a parameter that is losing its effect would be free to run off.
func (s *solver) rescale() {
	const memory = 0.5
	for j, norm := range s.at.norms {
		if !s.projecting || !s.linear(j) {
			s.scale[j] = max(norm, memory*s.scale[j])
		}
	}
}

func (s *solver) scaledLength(v []float64) float64 {
	kernel.Mul(s.scratch, s.scale, v)
	return kernel.Norm(s.scratch)
}

// trustStep shrinks the region until a step succeeds, and reports whether one did.
func (s *solver) trustStep() bool {
	const enough, poor, good, short, mostTrials = 1e-4, 0.25, 0.75, 1.5, 60 // gains, as shares of the promised fall
	s.rescale()
	for range mostTrials {
		promised := s.stepWithinRegion()
		length, rounding := s.scaledLength(s.step), s.costRounding()
		if promised < -rounding && length > 0 { // bounds have spoilt the step
			s.radius = length / 4
			continue
		}
		if promised <= rounding && s.lambda > 0 || s.Canceled() {
			return false
		}
		s.try()
		if promised <= rounding { // the cost cannot tell, so the next step will
			return s.acceptIf(s.trial.cost <= s.at.cost+rounding, false)
		}
		projected := s.projecting && s.at.cost-s.trial.cost < poor*promised && s.project(s.trial, s.at.cost)
		if s.Huber > 0 && s.lambda == 0 && !projected && s.at.cost-s.trial.cost > short*promised {
			s.lengthen()
		}
		gain := (s.at.cost - s.trial.cost) / promised
		switch {
		case gain < -1:
			s.radius = length / 4
		case gain < poor:
			s.radius = length / 2
		case gain > good:
			s.radius = max(s.radius, 2*length)
		}
		if gain < poor && s.second.inUse {
			s.second.forget()
			s.findFullStep()
			s.radius = max(s.radius, length)
		}
		if s.acceptIf(gain > enough, projected) || s.radius == 0 {
			return gain > enough
		}
	}
	return false
}

// lengthen doubles the trial step for as long as that helps. Reweighted steps fall short
// where Huber's loss is mostly straight.
func (s *solver) lengthen() {
	for !s.Canceled() {
		cost := s.trial.cost
		kernel.Scale(s.step, 2, s.step)
		if s.try(); !(s.trial.cost < cost) {
			kernel.Scale(s.step, 0.5, s.step)
			s.try()
			return
		}
	}
}

func (s *solver) acceptIf(better, projected bool) bool {
	if !better {
		return false
	}
	note := ""
	if s.Watched() {
		switch {
		case s.lambda > 0:
			note = fmt.Sprintf("damped by λ = %.2g", s.lambda)
		case s.second.inUse:
			note = "with Newton's curvature"
		}
		if projected {
			note = strings.TrimPrefix(note+"; linear parameters solved for", "; ")
		}
	}
	s.accept(1, note)
	return true
}

// stepWithinRegion finds the λ whose step about reaches the edge of the region, by Newton's
// method on 1/length, and returns the fall that the step promises.
func (s *solver) stepWithinRegion() float64 {
	const slack, mostSolves = 0.2, 30
	if s.decrement > -s.costRounding() && s.scaledLength(s.full) <= (1+slack)*s.radius {
		s.lambda = 0
		copy(s.step, s.full)
		return s.decrement
	}
	low, high := 0.0, 0.0
	for j, scale := range s.scale {
		if scale > 0 {
			high = math.Hypot(high, s.at.norms[j]/scale)
		}
	}
	high *= math.Sqrt(s.at.cost) / s.radius // bounds the scaled gradient over the radius
	var promised float64
	for next, solves := s.lambda, 0; solves < mostSolves; solves++ {
		if s.lambda = next; !(low < next && next < high) {
			s.lambda = max(high/1000, math.Sqrt(low*high))
		}
		promised = s.findStep(s.lambda)
		length := s.scaledLength(s.step)
		if math.Abs(length-s.radius) <= slack*s.radius || length == 0 {
			break
		}
		if length > s.radius {
			low = s.lambda
		} else {
			high = s.lambda
		}
		kernel.Mul(s.scratch, s.scale, s.scratch)
		next = s.lambda + (length/s.radius-1)*length*length/s.at.inverseForm(s.scratch)
	}
	return promised
}

// findStep finds the step with the damping λ, and returns the fall that it promises.
func (s *solver) findStep(lambda float64) float64 {
	kernel.Scale(s.damping, math.Sqrt(lambda), s.scale)
	clear(s.held)
	s.solveWithinBounds(s.at)
	if s.second.inUse && s.bend() {
		return s.at.fall(s.step) - s.second.along(s.step)
	}
	return s.at.fall(s.step)
}

// solveWithinBounds holds each parameter that the gradient presses against a bound. One
// whose step would cross a bound is held there, and the others are solved for again.
func (s *solver) solveWithinBounds(at *point) {
	clear(s.step)
	if s.Bounds.Lower == nil && s.Bounds.Upper == nil {
		at.solve(s.step, s.damping, s.held)
		return
	}
	for j := range s.held {
		s.held[j] = s.held[j] || s.pressed(at, j)
	}
	const mostRounds = 8
	for crossed, round := true, 0; crossed && round < mostRounds; round++ {
		at.solve(s.step, s.damping, s.held)
		crossed = false
		for j, step := range s.step {
			lower, upper := s.Bounds.At(j)
			if s.step[j] = min(max(step, lower-at.x[j]), upper-at.x[j]); s.step[j] != step {
				s.held[j], crossed = true, true
			}
		}
	}
}

func (p *Problem) pressed(at *point, j int) bool {
	lower, upper := p.Bounds.At(j)
	return at.x[j] == lower && at.slope[j] >= 0 || at.x[j] == upper && at.slope[j] <= 0
}
