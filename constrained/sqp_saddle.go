package constrained

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/optmath/optmath/inspect"
	"github.com/optmath/optmath/internal/kernel"
)

const (
	// Where the curvature is inconclusive, this many directions are probed.
	probes = 8
	// A probe starts this many units long, and shrinks tenfold down to the shortest.
	longestProbe, shortestProbe = 0.5, 1e-9
	// A KKT point stands after this many descents from beside it found no better.
	mostDescents = 3
)

// leaveSaddle looks beside the current point, if it is a KKT point but not
// proved a minimum, for a lower Lagrangian, and descends from there. It reports
// whether that led to a better point.
func (s *sqp) leaveSaddle() (candidate, bool) {
	if s.Convex {
		return candidate{}, false
	}
	e := s.examination()
	if !e.kkt.Holds(s.Tolerance) {
		return candidate{}, false
	}
	nearby := e.nearbyPoint()
	licq := e.licq(nearby)
	curvature := e.classify(nearby, licq)
	if curvature.kind == inspect.Minimum && licq {
		return candidate{}, false
	}

	clearlyLower := s.at.f - roundoff*math.Abs(s.at.f) - s.hiddenNoise()
	directions := curvature.directions()
	for _, direction := range directions {
		kernel.Mul(direction, direction, curvature.scale)
	}
	if s.parent != nil && curvature.descent != nil && s.parent.slopeAt(s.at.x, directions[0]) > 0 {
		slices.Reverse(directions) // either way restores feasibility, so let the objective choose
	}
	if !licq {
		// Where the feasible set pinches to a point, it may widen again downhill.
		downhill := make([]float64, s.n)
		kernel.Scale(downhill, -1, s.at.gradient)
		directions = slices.Insert(directions, 0, downhill)
	}
	for _, x := range e.lowerNeighbours(directions, s.at.f-clearlyLower) {
		if s.Exhausted() {
			return s.candidate(exhausted), curvature.kind != inspect.Inconclusive
		}
		kernel.Sub(s.scratch, x, s.at.x)
		s.restartAt(x)
		s.Iterations++
		s.note = "left a point that may be no minimum"
		s.observe(kernel.Norm(s.scratch), 1)
		end := s.descend()
		if next := s.examination(); next.kkt.PrimalFeasibility.Within(s.Tolerance) && s.at.f+next.gainFromViolation() < clearlyLower {
			return s.candidate(end), true
		}
	}
	return candidate{}, false
}

// gainFromViolation bounds how much lower f is for what the constraints are off by.
func (e *examination) gainFromViolation() (gain float64) {
	for i, l := range e.limits[:len(e.Constraints)] {
		gain += penaltyMargin * math.Abs(l.lambda*e.Constraints[i].violation(l.value))
	}
	return gain
}

// slopeAt returns the objective's derivative along a direction.
func (s *sqp) slopeAt(x, direction []float64) float64 {
	s.gradientOf(&s.Objective, s.scratch, x)
	return kernel.Dot(s.scratch, direction)
}

// lowerNeighbours returns a few points along the directions where the
// Lagrangian is lower by more than noise.
func (e *examination) lowerNeighbours(directions [][]float64, noise float64) (found [][]float64) {
	lambda, _ := e.multipliers()
	lagrangian := func(at *point) float64 { return at.f + kernel.Dot(lambda, at.values) }
	for _, l := range e.limits[:len(lambda)] {
		noise += roundoff * math.Abs(l.lambda) * l.size
	}
	trial := e.newPoint()
	for _, direction := range directions {
		length := 0.0
		for j, d := range direction {
			length = max(length, math.Abs(d)/e.unit(e.at.x, j))
		}
		for probe := longestProbe; probe >= shortestProbe && length > 0; probe /= 10 {
			kernel.AddScaledTo(trial.x, e.at.x, probe/length, direction)
			e.Project(trial.x)
			if e.evaluate(trial) && lagrangian(trial) < lagrangian(e.at)-noise && e.differentiate(trial) {
				if found = append(found, slices.Clone(trial.x)); len(found) == mostDescents {
					return found
				}
			}
		}
	}
	return found
}

// directions returns the direction of negative curvature if there is one, and
// otherwise a fixed sample of the critical cone that leans into its interior.
func (c secondOrder) directions() (sample [][]float64) {
	if c.descent != nil {
		opposite := make([]float64, c.critical.N)
		kernel.Scale(opposite, -1, c.descent)
		return [][]float64{c.descent, c.critical.Project(opposite)}
	}
	random := rand.New(rand.NewPCG(1, 1))
	v := make([]float64, c.critical.N)
	for range probes / 2 {
		for j := range v {
			v[j] = 2*random.Float64() - 1
		}
		for range 2 {
			leaning := slices.Clone(v)
			for _, normal := range c.critical.Loose {
				if length := kernel.Norm(normal); length > 0 {
					kernel.AddScaled(leaning, -1/length, normal)
				}
			}
			if inside := c.critical.Project(leaning); kernel.MaxAbs(inside) > shortestProbe {
				sample = append(sample, inside)
			}
			kernel.Scale(v, -1, v)
		}
	}
	return sample
}
