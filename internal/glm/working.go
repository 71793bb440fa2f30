package glm

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/cd"
	"github.com/optmath/optmath/internal/kernel"
)

// chooseSet picks the coordinates that the next step may move: those that are
// not 0 at any of some points, and those whose slopes are largest beside their
// lasso weights, times a share for each point. The gap looks at all, so a poor choice only costs another step.
func (s *solver) chooseSet(points []*point, shares []float64) {
	if !s.sparse {
		if s.working == nil {
			s.working = s.every(0)
		}
		return
	}
	s.scores = append(s.scores[:0], make([]float64, s.size())...)
	scores := s.scores
	for k, at := range points {
		for c, slope := range s.centred(at.grad) {
			if at.theta[c] != 0 {
				scores[c] = math.Inf(1)
			} else if weight := shares[k] * s.weights.Lasso[c]; math.Abs(slope) > scores[c]*weight {
				scores[c] = min(math.Abs(slope)/weight, math.MaxFloat64)
			}
		}
	}
	for k := range s.outputs {
		if s.intercept {
			scores[k*s.width()] = math.Inf(1)
		}
	}
	if s.quadratic() && s.covers(scores) {
		return // with what has been computed for it
	}

	// Slopes far below their weights seldom reach them, but the squared loss keeps its set for many steps.
	least := 0.9
	if s.quadratic() {
		least = 0
	}
	candidates := s.products[:0]
	support := 0
	for _, score := range scores {
		if math.IsInf(score, 1) {
			support++
		} else if score > least {
			candidates = append(candidates, score)
		}
	}
	room := max(s.newcomers(), support/2)
	if outgrown := s.quadratic() && s.working != nil; outgrown && s.size() <= min(4*(support+room), s.x.Rows/4) && s.hessianPays(s.size()) {
		s.working, s.current = s.every(0), false // for less than a few more sets would cost
		return
	}
	if len(candidates) > room {
		least = kthLargest(candidates, room)
	}
	s.working, s.current, s.columns = nil, false, nil
	ties := room
	for c, score := range scores {
		if score == least {
			ties--
		}
		if score > least || score == least && least > 0 && ties >= 0 {
			s.working = append(s.working, c)
		}
	}
}

// kthLargest counts from 1, and reorders the values. Sorting only those above a
// sample's estimate takes a fraction of the time.
func kthLargest(values []float64, k int) float64 {
	const stride, margin = 16, 8
	var sample []float64
	for i := 0; i < len(values); i += stride {
		sample = append(sample, values[i])
	}
	slices.Sort(sample)
	floor, above := sample[max(0, len(sample)-margin-2*k/stride)], 0
	for i, v := range values {
		if v >= floor {
			values[i], values[above], above = values[above], v, above+1
		}
	}
	if above >= k {
		values = values[:above]
	}
	slices.Sort(values)
	return values[len(values)-k]
}

// covers reports whether the working set has every coordinate that must be free to move.
func (s *solver) covers(scores []float64) bool {
	s.products = append(s.products[:0], scores...)
	s.working.put(s.products, make([]float64, len(s.working)))
	return s.working != nil && kernel.MaxAbs(s.products) <= 1+cd.Tie
}

// newcomers returns how many coordinates may join at once, however small the
// support: about as many as have a Hessian that costs what one pass does.
func (s *solver) newcomers() int {
	const fewest = 128
	return max(fewest*s.outputs, int(3*math.Sqrt(float64(s.x.Entries())/float64(s.x.Rows))))
}
