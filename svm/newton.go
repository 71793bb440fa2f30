package svm

import (
	"math"

	"github.com/optmath/optmath/internal/kernel"
)

// proximalNewton is the augmented Lagrangian method on the primal, which is the
// proximal point method on the dual (Yan and Li, "An efficient augmented
// Lagrangian method for support vector machine", 2020). Each round fixes the
// multipliers ā and minimizes the primal with the corners of its hinges rounded:
//
//	φ(w, b) = ½‖w‖² + Σᵢ max over lowerᵢ ≤ aᵢ ≤ upperᵢ of  aᵢrᵢ − (aᵢ − āᵢ)²/2σ
//
// where rᵢ is the residual. The maximum is at aᵢ = clip(āᵢ + σrᵢ), the next
// multiplier. φ is piecewise quadratic, with gradient (w − Σ aᵢxᵢ, −Σ aᵢ), and
// only the free samples enter its Hessian. So Newton's method with an exact
// line search ends after a few steps, however the features are scaled.
type proximalNewton struct {
	*solver
	sigma float64

	active   []int     // the samples of this round; the multipliers of the others stay
	terms    []term    // one for each active sample
	change   []float64 // dw·xᵢ + db, likewise
	gradient []float64 // of φ, in w
	dw       []float64 // the direction
	db       float64
	free     []int
	line     line

	start             point // where the last round began
	startSigma, slack float64

	idleRounds        int
	lastGap, lastDual float64
}

// term is a sample's part of φ.
type term struct {
	anchor       float64 // āᵢ
	unclipped    float64 // āᵢ + σrᵢ
	lower, upper float64
}

func (t *term) clip(a float64) float64 { return min(max(a, t.lower), t.upper) }

const (
	// A round ends when a step gains less than this fraction of what moving the
	// multipliers has gained.
	roundAccuracy = 0.1
	// σ grows by the first factor after an easy round, and the second otherwise.
	fastGrowth, slowGrowth = 10.0, 3.0
	easyRound              = 4
	longestRound           = 50
	// Beyond this multiple of the largest multiplier, σ only amplifies rounding errors.
	largestSigma = 1e9
	// A warm start is trusted no further than if its violations were this large.
	leastViolation = 1e-3
	// The method has stalled after this many rounds without progress.
	mostIdleRounds = 30
	// The next round is expected to move the residuals by this fraction of the last.
	moveFraction = 0.5
)

func newProximalNewton(s *solver) *proximalNewton {
	n, d := len(s.a), len(s.w)
	violations, violators, multipliers, supports := 0.0, 1.0, 0.0, 0.0
	for i, a := range s.a {
		if v := s.violation(i, s.residual(i)); v > 0 {
			violations, violators = violations+v, violators+1
		}
		if a != 0 {
			multipliers, supports = multipliers+math.Abs(a), supports+1
		}
	}
	return &proximalNewton{
		solver: s,
		// With this σ, a typical violation moves a multiplier by its typical size.
		sigma: (multipliers / supports) / max(violations/violators, leastViolation),
		terms: make([]term, n), change: make([]float64, n),
		gradient: make([]float64, d), dw: make([]float64, d),
		lastGap: math.Inf(1), start: newPoint(n, d), slack: math.Inf(1),
	}
}

func (n *proximalNewton) round() {
	n.shrink()
	n.begin()
	steps := 1
	for !n.step() && steps < longestRound && !n.monitor.Canceled() {
		steps++
	}
	n.adaptSigma(steps)
}

// adaptSigma raises σ, which makes the rounds fewer but each of them harder.
func (n *proximalNewton) adaptSigma(steps int) {
	switch {
	case steps <= easyRound:
		n.sigma *= fastGrowth
	case steps < longestRound:
		n.sigma *= slowGrowth
	default:
		n.sigma /= slowGrowth
	}
	if largest := kernel.MaxAbs(n.a); largest > 0 {
		n.sigma = min(n.sigma, largestSigma*largest)
	}
}

// shrink sets aside the samples that are settled by more than the residuals
// moved in the last round. If that round's choice was badly wrong, it is undone.
func (n *proximalNewton) shrink() {
	moved, wrong := 0.0, 0.0
	for i, score := range n.scores {
		moved = max(moved, math.Abs(score+n.b-n.start.scores[i]-n.start.b))
		if before := n.y[i] - n.start.scores[i] - n.start.b; n.settled(i, n.start.a[i], before, n.slack) {
			wrong = max(wrong, n.violation(i, n.residual(i)))
		}
	}
	if wrong > n.slack {
		n.set(&n.start)
		n.sigma = n.startSigma
	}
	if n.intercept {
		n.balance(n.a) // which the active samples alone might be unable to do
	}
	n.start.set(&n.point)
	n.startSigma, n.slack = n.sigma, max(moveFraction*moved, n.worstViolation(n.all), 4*wrong)
	n.active = n.unsettled(n.all, n.slack)
}

// begin anchors φ at the current multipliers.
func (n *proximalNewton) begin() {
	n.terms, n.change, n.free = n.terms[:len(n.active)], n.change[:len(n.active)], n.free[:0]
	for k, i := range n.active {
		n.terms[k] = term{anchor: n.a[i], unclipped: n.a[i] + n.sigma*n.residual(i), lower: n.lower[i], upper: n.upper[i]}
		if n.a[i] = n.clip(i, n.terms[k].unclipped); n.room(i, n.a[i]) > 0 {
			n.free = append(n.free, i)
		}
	}
	combine(n.gradient, n.space, n.a)
	kernel.Sub(n.gradient, n.w, n.gradient)
}

// step takes one Newton step on φ, and reports whether the round is over.
func (n *proximalNewton) step() (done bool) {
	gradientB := 0.0
	if n.intercept {
		gradientB = -kernel.Sum(n.a)
	}
	if len(n.free) == 0 && math.Abs(gradientB) > rounding*float64(len(n.a))*kernel.MaxAbs(n.a) {
		// φ is linear in b, so b alone moves until some multiplier comes free.
		clear(n.dw)
		n.db = -math.Copysign(1, gradientB)
	} else {
		n.db = n.space.Direction(n.dw, n.free, n.sigma, n.gradient, gradientB)
	}
	curvature, slope := n.space.Scores(n.change, n.active, n.dw, n.gradient)
	if slope += gradientB * n.db; !(slope < 0) {
		return true
	}
	kernel.Affine(n.change, 1, n.change, n.db)
	t := n.line.minimize(n, slope, curvature)
	distance, crossed := n.move(t)
	gain, gained := -slope*max(t, 1), distance/n.sigma
	return !crossed || t == 1 && gain <= roundAccuracy*gained || gain <= rounding*gained
}

// move goes t along the direction. It returns ‖a − ā‖², and whether any
// multiplier reached or left a bound.
func (n *proximalNewton) move(t float64) (distance float64, crossed bool) {
	kernel.AddScaled(n.w, t, n.dw)
	n.b += t * n.db
	kernel.AddScaled(n.gradient, t, n.dw)
	n.free = n.free[:0]
	for k, i := range n.active {
		term := &n.terms[k]
		term.unclipped -= t * n.sigma * n.change[k]
		a, old := term.clip(term.unclipped), n.a[i]
		distance += (a - term.anchor) * (a - term.anchor)
		if a == term.unclipped {
			n.free = append(n.free, i)
		}
		if a != old {
			n.space.AddSample(n.gradient, old-a, i)
			n.a[i] = a
			crossed = crossed || min(n.room(i, a), n.room(i, old)) == 0
		}
	}
	return distance, crossed
}

// stalled reports whether many rounds in a row have left the gap as it was.
func (n *proximalNewton) stalled() bool {
	const progress = 0.99
	n.idleRounds++
	if gap := n.best.primal - n.best.dual; gap < progress*n.lastGap || n.best.dual > 2*n.lastDual {
		n.lastGap, n.lastDual, n.idleRounds = gap, n.best.dual, 0
	}
	return n.idleRounds > mostIdleRounds
}
