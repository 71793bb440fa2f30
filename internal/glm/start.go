package glm

import (
	"slices"

	"github.com/optmath/optmath/internal/cd"
	"github.com/optmath/optmath/internal/kernel"
)

// sampledStart fits a sample of the rows, if there are so many that the first
// steps would be wasted on them. It returns a point that is yet to be evaluated, or nil.
func (p *Problem) sampledStart(lasso float64) *point {
	const stride, rowsPerUnknown, roughly = 16, 100, 1e-4
	if p.quadratic() || p.x.Rows/stride < max(rowsPerUnknown*p.size(), 16*p.blockRows) {
		return nil
	}
	sample := *p
	sample.stride, sample.null = stride, nil
	totals := make([]float64, len(p.loss.(*classLoss).totals))
	class := p.loss.(*classLoss).class
	for from := 0; from < p.x.Rows; from += stride * p.blockRows {
		for i := from; i < min(from+p.blockRows, p.x.Rows); i++ {
			totals[class[i]] += p.weight(i)
		}
	}
	if slices.Min(totals) == 0 {
		return nil
	}
	sample.loss = &classLoss{class: class, totals: totals, intercept: p.intercept}
	weights := p.penalty(lasso / stride)
	kernel.Scale(weights.Ridge, 1.0/stride, weights.Ridge)
	return sample.regularized(weights, lasso > 0, 1, roughly)
}

// regularized returns a rough minimum with a further ridge on the standardized
// coefficients, which weighs as much as so many rows. So there always is one.
func (p *Problem) regularized(weights cd.Penalty, sparse bool, rows, tolerance float64) *point {
	const mostIterations = 30
	monitor, rough := *p.monitor, *p
	monitor.Observer, monitor.Iterations, monitor.MaxIterations, monitor.Tolerance = nil, 0, mostIterations, tolerance
	rough.monitor = &monitor
	for c := range weights.Ridge {
		if j := c%p.width() - 1; j >= 0 {
			weights.Ridge[c] += rows * p.total / float64(p.x.Rows) * p.deviation[j] * p.deviation[j] / 2
		}
	}
	s := &solver{Problem: &rough, weights: weights, sparse: sparse}
	at, _, _ := s.solve(rough.nullPoint())
	return at.clone()
}
