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

	control
}

// term is a sample's part of φ.
type term struct {
	anchor       float64 // āᵢ
	unclipped    float64 // āᵢ + σrᵢ
	lower, upper float64
}

func (t *term) clip(a float64) float64 { return min(max(a, t.lower), t.upper) }

// A round ends when a step gains less than this fraction of what moving the
// multipliers has gained.
const roundAccuracy = 0.1

func newProximalNewton(s *solver) *proximalNewton {
	n, d := len(s.a), len(s.w)
	return &proximalNewton{
		solver: s, sigma: s.firstSigma(), control: control{start: newPoint(n, d), slack: math.Inf(1), lastGap: math.Inf(1)},
		terms: make([]term, n), change: make([]float64, n), gradient: make([]float64, d), dw: make([]float64, d),
		free: make([]int, 0, n), line: line{moving: make([]int, 0, n)},
	}
}

func (n *proximalNewton) round() {
	n.noteProgress()
	n.shrink()
	n.begin()
	steps := 1
	for !n.step() && steps < longestRound && !n.monitor.Canceled() {
		steps++
	}
	n.adaptSigma(steps)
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

// step takes one Newton step on φ, and reports whether the round is over: if
// it stayed on one quadratic piece, or has little left to gain.
func (n *proximalNewton) step() (done bool) {
	slope, curvature := n.findDirection()
	if !(slope < 0) {
		return true
	}
	t := n.line.minimize(n, slope, curvature)
	distance, crossed := n.move(t)
	gain, gained := -slope*max(t, 1), distance/n.sigma
	return !crossed || t == 1 && gain <= roundAccuracy*gained || gain <= rounding*gained
}

// findDirection sets dw, db and change. It returns φ's slope that way, and ‖dw‖².
func (n *proximalNewton) findDirection() (slope, curvature float64) {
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
	curvature, slope = n.space.Scores(n.change, n.active, n.dw, n.gradient)
	kernel.Affine(n.change, 1, n.change, n.db)
	return slope + gradientB*n.db, curvature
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
