package nls

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/kernel"
)

// slowDescent is the number of iterations after which it pays to look for linear parameters.
const slowDescent = 10

func (s *solver) linear(j int) bool { return s.affine != nil && s.affine[j] }

// findLinear gathers parameters for as long as the residuals are affine along a long step in
// all of them, and reports whether there are any. They guide the steps, and never the verdict.
func (s *solver) findLinear() bool {
	const straight = 1e-10
	n := s.Parameters
	s.affine = make([]bool, n)
	x, rows := kernel.NewMatrix(3, n), s.passes.blockSize()
	r := kernel.NewMatrix(3, rows)
	for k := range 3 {
		copy(x.Row(k), s.at.x)
	}
	for j, v := range s.at.x {
		step, _ := s.stencil(j, v, s.length(j)/(2+math.Sin(float64(j))))
		x.Row(1)[j], x.Row(2)[j] = v+step/2, v+step
		bend := 0.0
		for from := 0; from < s.Rows; from += rows * (1 + s.Rows/laneRows) {
			size := min(rows, s.Rows-from)
			for k := range 3 {
				s.Evaluate(r.Row(k)[:size], nil, x.Row(k), from)
			}
			for i := range size {
				bend = math.Hypot(bend, r.At(0, i)-2*r.At(1, i)+r.At(2, i))
			}
		}
		s.counts.Func += 3
		if s.affine[j] = bend < straight*math.Abs(step)*s.at.norms[j]; !s.affine[j] {
			x.Row(1)[j], x.Row(2)[j] = v, v
		}
	}
	return slices.Contains(s.affine, true)
}

// linearStep finds the step that solves for the linear parameters alone, and returns its fall.
func (s *solver) linearStep(at *point) float64 {
	clear(s.damping)
	for j := range s.held {
		s.held[j] = !s.linear(j)
	}
	s.solveWithinBounds(at)
	return at.fall(s.step)
}

// project solves for the linear parameters of a point, if that brings its cost below a limit.
func (s *solver) project(at *point, limit float64) bool {
	if math.IsInf(at.cost, 1) {
		return false
	}
	const cancellation = 1e-12 // of a cost that the fall all but removes
	if fall := s.linearStep(at); !(fall > 0 && (1-cancellation)*at.cost-fall < limit) {
		return false
	}
	copy(s.scratch, at.x)
	kernel.Add(at.x, at.x, s.step)
	s.land(at.x, s.scratch)
	at.linearize(at)
	return true
}

// projectStart solves for the linear parameters, where they explain much of the cost.
func (s *solver) projectStart() {
	const worthwhile = 0.5
	for !s.Exhausted() && s.linearStep(s.at) > max(worthwhile*s.at.cost, s.costRounding()) {
		if s.try(); !(s.trial.cost < (1-worthwhile/2)*s.at.cost) {
			return
		}
		s.accept(1, "linear parameters solved for")
	}
}

// turnSigns gives each parameter the sign that it has in a reference, where that raises the cost by no
// more than a tie. A width that only occurs squared then stays positive. It reports whether any turned.
func (s *solver) turnSigns(reference []float64, tie float64) (turned bool) {
	for j, wanted := range reference {
		if lower, upper := s.Bounds.At(j); !(wanted*s.at.x[j] < 0) || s.linear(j) || -s.at.x[j] < lower || -s.at.x[j] > upper || s.Canceled() {
			continue
		}
		copy(s.trial.x, s.at.x)
		s.trial.x[j] *= -1
		if s.trial.linearize(s.trial); s.trial.cost > s.at.cost+tie && s.affine != nil {
			s.project(s.trial, s.at.cost+tie)
		}
		if s.trial.cost <= s.at.cost+tie {
			s.at, s.trial, turned = s.trial, s.at, true
			s.second.forget()
		}
	}
	return turned
}
