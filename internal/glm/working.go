package glm

import (
	"math"
	"slices"

	"github.com/optmath/optmath/internal/cd"
	"github.com/optmath/optmath/internal/kernel"
)

// chooseSet picks the coordinates that the next step may move: those that are
// not 0 at any of some points, and those whose slopes are largest beside their
// lasso weights. The gap looks at all, so a poor choice only costs another step.
func (s *solver) chooseSet(points []*point, weights []cd.Penalty) {
	if !s.sparse {
		s.working, s.current = s.every(0), false
		return
	}
	scores := make([]float64, s.size())
	for k, at := range points {
		for c, slope := range s.centred(at.grad) {
			if at.theta[c] != 0 {
				scores[c] = math.Inf(1)
			} else if slope != 0 {
				scores[c] = max(scores[c], min(math.Abs(slope)/weights[k].Lasso[c], math.MaxFloat64))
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

	// Slopes far below their weights seldom reach them, unless the set is to serve a whole path.
	least := 0.9
	if s.quadratic() {
		least = 0.5
	}
	var candidates []float64
	support := 0
	for _, score := range scores {
		if math.IsInf(score, 1) {
			support++
		} else if score > least {
			candidates = append(candidates, score)
		}
	}
	room := max(s.newcomers(), support/2)
	if len(candidates) > room {
		slices.Sort(candidates)
		least = candidates[len(candidates)-room]
	}
	s.working, s.current, s.columns = nil, false, nil
	ties := room
	for c, score := range scores {
		if score == least {
			ties--
		}
		if score > least || score == least && ties >= 0 {
			s.working = append(s.working, c)
		}
	}
}

// covers reports whether the working set has every coordinate that must be free to move.
func (s *solver) covers(scores []float64) bool {
	outside := slices.Clone(scores)
	s.working.put(outside, make([]float64, len(s.working)))
	return s.working != nil && kernel.MaxAbs(outside) <= 1+cd.Tie
}

// newcomers returns how many coordinates may join at once, however small the
// support: about as many as have a Hessian that costs what one pass does.
func (s *solver) newcomers() int {
	const fewest = 128
	return max(fewest, int(3*math.Sqrt(float64(s.x.Entries())/float64(s.x.Rows))))
}
