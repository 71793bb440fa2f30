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
	elastic, x0 := s.problem.Elastic(s.At, s.rowScale, s.monitor.MaxMemory)
	if observe := s.monitor.Observer; observe != nil { // its variables are not the problem's
		s.monitor.Observer = nil
		defer func() { s.monitor.Observer = observe }()
	}
	least := &solver{elastic: true}
	if err := least.solve(s.monitor, elastic, Start{X: x0}); err != nil || least.Undefined || s.monitor.Canceled() {
		return nil, err
	}
	at := s.problem.NewPoint()
	if copy(at.X, least.At.X); !s.problem.Evaluate(at) {
		return nil, nil
	}
	const gain = 0.5
	left := s.totalViolation(at.Values)
	if left < gain*s.totalViolation(s.At.Values) && left <= s.monitor.Tolerance*float64(s.m) {
		return &Start{X: slices.Clone(at.X)}, nil
	}
	if least.Verdict.Status == optmath.Converged && left > s.monitor.Tolerance {
		s.At, s.End = at, nlp.Infeasible
		s.measure(make([]float64, s.m))
	}
	return nil, nil
}

func (s *solver) totalViolation(c []float64) (sum float64) {
	for i, value := range c {
		if s.problem.Rows[i].Equality {
			value = max(value, -value)
		}
		sum += s.rowScale[i] * max(value, 0)
	}
	return sum
}
