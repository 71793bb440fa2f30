package nls

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/deriv"
)

// A descent also ends where a parameter has run so far that rounding hides its slope. The
// profile of the cost, with that parameter held and the others fitted again, shows this:
// it is level on one side, and rises on the other.

const (
	stride  = 4   // the factor between the values of a profile
	clearly = 100 // how many times its rounding a change in the cost must be, to count
)

// trend is what the cost does along one side of a profile.
type trend int

const (
	level trend = iota
	rises
	falls
)

// Runaway is a parameter whose best value is a limit that it cannot reach.
type Runaway struct {
	Parameter int
	Limit     float64 // 0 or ±Inf
}

const outOfRange = "%s has reached %.3g, where float64 can follow it no further: either it runs away, or the model needs other units or a nearer origin"

// outOfRange returns a parameter so large or small that the square of its column is about to be lost, or −1.
func (s *solver) outOfRange() int {
	const margin = 1e10
	for j, v := range s.at.x {
		if s.at.norms[j] < margin*underflow && math.Abs(v)*margin*underflow > s.residualRounding() && math.Abs(v) > 1/epsilon || v != 0 && s.at.norms[j] > 1/(margin*underflow) {
			return j
		}
	}
	return -1
}

// lostRank reports a dependence among the parameters that did not hold elsewhere, and so is no part of the model.
func (s *solver) lostRank(spread Spread) bool {
	return spread.Root.Rows+len(s.boundNormals()) < max(s.mostRank, s.KnownRank)
}

// degenerate reports whether parameters that have an effect have come to depend on each other, although
// they do not elsewhere. The point then lies on a plateau, or where two terms have merged.
func (s *solver) degenerate(spread Spread) bool {
	dependent, accounted := false, spread.Root.Rows
	for j, undetermined := range spread.Undetermined {
		if s.onBound(j) || undetermined && s.at.norms[j]*s.length(j) <= clearly*s.slopeRounding()*s.whole() {
			accounted++
		} else {
			dependent = dependent || undetermined
		}
	}
	if !dependent {
		return false
	}
	p := s.assistant()
	if p == nil {
		return false
	}
	// The other points are beside the start, and of size 1 in case that was on the plateau too.
	x := make([]float64, s.Parameters)
	for k := range 4 {
		for j := range x {
			if x[j] = math.Abs(deriv.Scatter(k*len(x) + j)); k%2 == 0 {
				x[j] *= math.Copysign(s.typical[j], s.at.x[j])
			}
		}
		if p.start(x) && p.spread(nil).Root.Rows > accounted {
			return true
		}
	}
	return false
}

// leaveBounds descends from just inside the bounds at which differences find next to no slope,
// since their error may be all that presses a parameter there. It returns any lower point.
func (s *solver) leaveBounds() []float64 {
	const faint, nudge = 1e-8, 1e-2
	if !s.NoJacobian {
		return nil
	}
	x := slices.Clone(s.at.x)
	for j, v := range x {
		if s.onBound(j) && math.Abs(s.at.slope[j])*s.length(j) <= faint*s.whole()*math.Sqrt(s.at.cost) {
			move, _ := s.stencil(j, v, nudge*s.length(j))
			x[j] += move
		}
	}
	if slices.Equal(x, s.at.x) {
		return nil
	}
	p := s.assistant()
	if p == nil || !p.start(x) {
		return nil
	}
	if p.descend(); p.at.cost < s.at.cost-clearly*s.costRounding() {
		return p.at.x
	}
	return nil
}

// assistant returns a solver for short descents that nobody watches, on its own copy of the problem, or nil if memory is short.
func (s *solver) assistant() *solver {
	const shortDescent = 100
	p, err := newSolver(s.ctx, new(*s.Problem), s.Monitor, s.counts, nil)
	if err != nil {
		return nil
	}
	p.Observer, p.Iterations, p.MaxIterations = nil, 0, shortDescent
	return p
}

// runaways profiles the suspects. If that finds a lower point, it returns that point too.
func (s *solver) runaways(suspects *suspects) (found []Runaway, lower []float64) {
	const outwards, inwards = 2, 28
	if len(suspects.left) == 0 {
		return nil, nil
	}
	p := s.assistant()
	if p == nil {
		return nil, nil
	}
	for len(suspects.left) > 0 && !s.Canceled() {
		j := suspects.next()
		out := s.profile(p, j, stride, outwards)
		if out == falls {
			return []Runaway{{j, math.Copysign(math.Inf(1), s.at.x[j])}}, p.at.x
		}
		in := s.profile(p, j, 1.0/stride, inwards)
		switch {
		case in == falls:
			return nil, p.at.x
		case out == rises && in == rises:
			suspects.pin(j)
		case out == level && in == rises:
			found = append(found, Runaway{j, math.Copysign(math.Inf(1), s.at.x[j])})
		case in == level && s.fadesTowardsZero(p, j):
			if out = s.profile(p, j, stride, inwards); out == falls {
				return nil, p.at.x
			} else if out == rises {
				found = append(found, Runaway{j, 0})
			}
		}
	}
	slices.SortFunc(found, func(a, b Runaway) int { return a.Parameter - b.Parameter })
	return found, nil
}

// profile multiplies parameter j by a factor again and again, and lets p fit the others.
func (s *solver) profile(p *solver, j int, factor float64, strides int) trend {
	const patience, mostDrowned = 20, 3
	lower, upper := s.Bounds.At(j)
	held := optmath.Bounds{Lower: make([]float64, s.Parameters), Upper: make([]float64, s.Parameters)}
	for k := range s.Parameters {
		held.Lower[k], held.Upper[k] = s.Bounds.At(k)
	}
	x, drowned := slices.Clone(s.at.x), 0
	for i := range strides {
		if i >= patience && p.Iterations == 0 { // a vast plateau
			factor *= factor
		}
		if x[j] = min(max(factor*x[j], lower), upper); math.Abs(x[j]) < underflow || math.Abs(x[j]) > 1/underflow {
			break
		}
		held.Lower[j], held.Upper[j], p.Bounds, p.Iterations = x[j], x[j], held, 0
		if !p.start(x) {
			if factor > 1 && (i > 0 || s.idle(j)) { // it has run as far as float64 can follow
				break
			}
			return rises
		}
		p.descend()
		switch change := p.at.cost - s.at.cost; {
		case change > clearly*s.costRounding() && p.drownsInRounding(change, s.Bounds):
			if drowned++; drowned == mostDrowned { // the rounding grows as fast as the cost
				return level
			}
		case change > clearly*s.costRounding():
			return rises
		case change < -clearly*s.costRounding():
			return falls
		case x[j] == lower || x[j] == upper: // a limit that can be reached
			return rises
		}
		copy(x, p.at.x)
	}
	return level
}

// drownsInRounding reports whether the rounding at this point may be all there is to a rise in the cost.
func (s *solver) drownsInRounding(rise float64, bounds optmath.Bounds) bool {
	s.Bounds = bounds // the held parameter may be the one that shows it
	s.measureCurvature(nil)
	return rise <= clearly*s.costRounding()
}

// idle reports whether the whole of a parameter has no more effect than rounding does.
func (s *solver) idle(j int) bool {
	return s.at.norms[j]*math.Abs(s.at.x[j]) <= s.residualRounding() || s.second.unheard != nil && s.second.unheard[j]
}

// fadesTowardsZero reports whether a parameter loses its effect faster than any power as
// it shrinks, as τ does in exp(−t/τ). Any other may as well be 0.
func (s *solver) fadesTowardsZero(p *solver, j int) bool {
	const shrinking, fading = 1e-2, 1e-20
	x := slices.Clone(s.at.x)
	x[j], p.Bounds = -x[j], s.Bounds
	if p.start(x) && p.at.x[j] == x[j] && p.at.cost <= s.at.cost+clearly*s.costRounding() {
		return false
	}
	x[j] = shrinking * s.at.x[j]
	return !p.start(x) || p.at.norms[j] <= fading*s.at.norms[j]
}

func (p *Problem) name(j int) string {
	if p.Names == nil {
		return fmt.Sprintf("x[%d]", j)
	}
	return p.Names[j]
}

func (s *solver) describeRunaways(found []Runaway) string {
	parts := make([]string, len(found))
	for i, r := range found {
		limit := map[float64]string{math.Inf(-1): "−∞", 0: "0", math.Inf(1): "∞"}[r.Limit]
		parts[i] = fmt.Sprintf("%s runs away towards %s (it is now %.3g)", s.name(r.Parameter), limit, s.at.x[r.Parameter])
	}
	return strings.Join(parts, ", and ")
}
