package ipm

import (
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/nlp"
)

// examineViolation goes on from a point that is not feasible, and minimizes the sum of
// the violations as a problem of its own, so that the judge has the word on it. That ends
// at a feasible point to start afresh from, or perhaps at a minimum that is not 0.
func (s *solver) examineViolation() (next *Start, err error) {
	if !s.scale(s.At.X) { // the start's units may be far off
		return nil, nil
	}
	elastic, x0 := s.problem.Elastic(s.At, s.rowScale, s.monitor.MaxMemory)
	if observe := s.monitor.Observer; observe != nil { // its variables are not the problem's
		s.monitor.Observer = nil
		defer func() { s.monitor.Observer = observe }()
	}
	least := &solver{elastic: true}
	if err := least.solve(s.monitor, elastic, Start{X: x0}); err != nil || least.Undefined || s.monitor.Canceled() {
		return nil, err
	}
	before, verdict := s.At, s.Verdict
	verdict.Lambda = slices.Clone(verdict.Lambda)
	if s.At = s.problem.NewPoint(); s.moveTo(least.At.X) {
		if s.measure(make([]float64, s.m)); s.feasible() {
			return &Start{X: slices.Clone(s.At.X)}, nil
		}
		if least.Verdict.Status == optmath.Converged && least.At.F > s.monitor.Tolerance {
			s.End = nlp.Infeasible
			return nil, nil
		}
	}
	s.At, s.Verdict = before, verdict
	return nil, nil
}
