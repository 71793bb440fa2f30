package nls

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/run"
)

// Guesser draws parameters of plausible sizes.
type Guesser struct {
	// Draw gives a random value to each entry of x that is NaN.
	Draw func(x []float64, random *rand.Rand)
	// Groups lists parameters that belong together, such as the place and the width of one peak.
	Groups [][]int
	// Draws is the most points from which one start is picked. A cost with many narrow
	// valleys, as a frequency gives it, needs many.
	Draws int
	// Allowed, if not nil, tells the points that meet some constraints. They are preferred among equal fits.
	Allowed func(x []float64) bool
}

// Found is the outcome of a search.
type Found struct {
	// X is the lowest point that a descent reached, or nil if no start was finite.
	X []float64
	// Allowed is the lowest start or end of a descent that was allowed, or nil.
	Allowed []float64
	// Starts counts the descents, and Reached those that ended as low.
	Starts, Reached int
	// Rank is the highest that the Jacobian had.
	Rank        int
	Evaluations optmath.Evaluations
}

// search is a multistart. Each start is the best of several random points, compared once their
// linear parameters are solved for (Golub and Pereyra, SIAM J. Numer. Anal. 10, 1973). Every other
// start keeps most of the best point so far, so a sum of many terms is put right term by term.
type search struct {
	*solver
	Guesser
	random    *rand.Rand
	given     []float64
	nonlinear []int

	best              []float64
	lowest, tie       float64 // its cost, and the difference that makes no other cost better or worse
	allowed           []float64
	lowestAllowed     float64
	strangeness       float64
	rank              int
	costs             []float64
	candidate, chosen []float64
}

// Search looks for a start. The entries of given that are not NaN are part of every one.
// If starts is 0, it goes on until further starts have long stopped helping.
func Search(ctx context.Context, p *Problem, given []float64, g Guesser, starts int, seed uint64, settings optmath.Settings) (Found, error) {
	const roughTolerance, shortDescent = 1e-5, 100
	settings.Tolerance, settings.MaxIterations, settings.Observer = roughTolerance, shortDescent, nil
	monitor, err := run.NewMonitor(ctx, &settings, optmath.Settings{})
	if err != nil {
		return Found{}, err
	}
	s := &search{Guesser: g, random: rand.New(rand.NewPCG(seed, 1)), given: given, lowest: math.Inf(1), lowestAllowed: math.Inf(1)}
	counts := p.newBudget(&monitor)
	if s.solver, err = newSolver(ctx, p, monitor, counts, nil); err != nil {
		return Found{}, err
	}
	s.candidate, s.chosen = slices.Clone(given), slices.Clone(given)
	if s.affine == nil && s.passes != nil {
		s.findLinearAnywhere()
	}
	for j, v := range given {
		if !s.linear(j) && math.IsNaN(v) {
			s.nonlinear = append(s.nonlinear, j)
		}
	}
	s.run(starts)
	found := Found{X: s.best, Allowed: s.allowed, Rank: s.rank, Starts: len(s.costs), Evaluations: *s.counts}
	for _, cost := range s.costs {
		if cost <= s.lowest+s.tie {
			found.Reached++
		}
	}
	return found, nil
}

// findLinearAnywhere takes the most linear parameters that any of a few points show.
func (s *search) findLinearAnywhere() {
	const points = 8
	most := make([]bool, s.Parameters)
	count := func(marks []bool) int {
		return len(slices.DeleteFunc(slices.Clone(marks), func(m bool) bool { return !m }))
	}
	for range points {
		s.affine, s.nonlinear = nil, []int{0}
		if s.pick(false) && s.start(s.chosen) && s.findLinear() && count(s.affine) > count(most) {
			most = s.affine
		}
	}
	s.affine, s.nonlinear = most, nil
}

func (s *search) run(starts int) {
	const perParameter, mostRounds, clearGain = 24, 8, 1e-3
	patience := min(1+perParameter*len(s.nonlinear), 400)
	most := mostRounds * patience
	if starts > 0 {
		patience, most = starts, starts
	}
	for i, lastGain := 0, 0; i < min(most, lastGain+patience) && !s.spent(); i++ {
		before := s.lowest
		if s.pick(s.best != nil && i%2 == 1 && len(s.nonlinear) > 1) {
			s.descendFromChosen()
		}
		if s.lowest < (1-clearGain)*before-s.tie && i > 0 {
			lastGain = i
		}
	}
	if s.best != nil && s.Allowed == nil && s.start(s.best) {
		signs := slices.Clone(s.given)
		for _, j := range s.nonlinear {
			signs[j] = 1
		}
		s.turnSigns(signs, s.tie)
		copy(s.best, s.at.x)
	}
}

// spent reports whether the context or the budget of evaluations has ended.
func (s *search) spent() bool {
	s.Iterations = 0
	return s.Exhausted()
}

// pick chooses a start, and reports whether it is finite. The number of points that it is
// picked from varies, since the lowest of very many tend to lie in one valley.
func (s *search) pick(nearBest bool) bool {
	base := slices.Clone(s.given)
	if nearBest {
		copy(base, s.best)
		s.loosen(base)
	}
	draws := int(math.Pow(float64(s.Draws), math.Sqrt(s.random.Float64())))
	if len(s.nonlinear) == 0 {
		draws = 1
	}
	lowest := math.Inf(1)
	for i := 0; (i < draws || math.IsInf(lowest, 1) && i < s.Draws) && !s.spent(); i++ {
		copy(s.candidate, base)
		s.Draw(s.candidate, s.random)
		if cost := s.screen(s.candidate); cost < lowest {
			lowest = cost
			copy(s.chosen, s.candidate)
		}
	}
	return lowest < math.Inf(1)
}

// loosen marks one or two groups, or a single parameter, to be drawn again.
func (s *search) loosen(x []float64) {
	for j := range x {
		if s.linear(j) {
			x[j] = math.NaN()
		}
	}
	for range 1 + s.random.IntN(3)/2 {
		loose := []int{s.nonlinear[s.random.IntN(len(s.nonlinear))]}
		if len(s.Groups) > 1 && s.random.IntN(4) > 0 {
			loose = s.Groups[s.random.IntN(len(s.Groups))]
		}
		for _, j := range loose {
			x[j] = s.given[j]
		}
	}
}

// screen moves x into the bounds, solves for its linear parameters, and returns its cost.
func (s *search) screen(x []float64) float64 {
	for j, v := range x {
		lower, upper := s.Bounds.At(j)
		switch {
		case s.linear(j):
			x[j] = 0
		case lower < v && v < upper:
		case lower < -v && -v < upper:
			x[j] = -v
		case upper-lower < math.Inf(1):
			x[j] = lower + s.random.Float64()*(upper-lower)
		case v <= lower:
			x[j] = lower + max(math.Abs(v), math.Abs(lower)*s.random.Float64())
		default:
			x[j] = upper - max(math.Abs(v), math.Abs(upper)*s.random.Float64())
		}
	}
	s.Bounds.Project(x)
	if !slices.Contains(s.affine, true) && s.passes != nil {
		return s.passes.cost(x)
	}
	if !s.start(x) {
		return math.Inf(1)
	}
	if s.Huber > 0 { // the weights must first settle
		s.project(s.at, math.Inf(1))
		s.project(s.at, math.Inf(1))
	}
	fall := s.linearStep(s.at)
	for j, step := range s.step {
		x[j] = s.at.x[j] + step
	}
	return s.at.cost - fall
}

func (s *search) descendFromChosen() {
	if s.Iterations = 0; !s.start(s.chosen) {
		return
	}
	s.noteIfAllowed()
	s.descend()
	s.costs, s.rank = append(s.costs, s.at.cost), max(s.rank, s.mostRank)
	// Of equal fits, the plainest wins: few negative values, and none far from where it was drawn.
	const farthest = 3
	strangeness := 0.0
	if !s.noteIfAllowed() {
		strangeness = (1 + farthest) * float64(s.Parameters)
	}
	for j, v := range s.at.x {
		if v < 0 {
			strangeness++
		}
		if !s.linear(j) && v != s.chosen[j] {
			strangeness += min(math.Abs(v/s.chosen[j]-1), farthest)
		}
	}
	if s.at.cost < s.lowest-s.tie || s.at.cost <= s.lowest+s.tie && strangeness < s.strangeness {
		s.best, s.lowest, s.strangeness = slices.Clone(s.at.x), s.at.cost, strangeness
		s.tie = nearly*s.at.cost + 100*s.costRounding()
	}
}

func (s *search) noteIfAllowed() bool {
	if s.Allowed == nil || !s.Allowed(s.at.x) {
		return s.Allowed == nil
	}
	if s.at.cost < s.lowestAllowed {
		s.allowed, s.lowestAllowed = slices.Clone(s.at.x), s.at.cost
	}
	return true
}
