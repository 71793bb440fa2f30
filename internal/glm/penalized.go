package glm

import (
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/cd"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/lincg"
)

// MostIterations is the default limit for Newton's method, which needs tens.
const MostIterations = 1000

// solver minimizes a penalized loss by the proximal Newton method: each step
// goes towards the minimum of the loss's quadratic model with the exact penalty
// (J. Lee, Y. Sun and M. Saunders, SIAM J. Optim. 24, 2014). With a ridge alone
// that is Newton's method, and for the squared loss the model is the loss.
type solver struct {
	*Problem
	weights cd.Penalty
	sparse  bool // whether there is a lasso

	working set
	scores  []float64
	hessian hessian
	gram    cd.Gram
	current bool // whether gram holds the Hessian of the working set, or an update that will do
	updates int  // since the Hessian was formed
	columns *columnCopy
	cg      lincg.Solver
	costly  bool          // whether cg has needed many products for a step
	vectors kernel.Matrix // for cg
}

// Penalized minimizes with the problem's ridge and a lasso, of which one must be positive.
func (p *Problem) Penalized(lasso float64) (*Fit, error) {
	s := &solver{Problem: p, weights: p.penalty(lasso), sparse: lasso > 0}
	at := p.nullPoint()
	if p.bound(at, s.weights).gap() > p.goal() {
		if start := p.sampledStart(lasso); start != nil {
			if p.evaluate(start, nil); s.objective(start) < at.loss {
				at = start
			}
		}
	}
	_, fit, err := s.solve(at)
	return fit, err
}

func (s *solver) objective(at *point) float64 { return at.loss + penaltyAt(at.theta, s.weights) }

func (p *Problem) quadratic() bool {
	_, is := p.loss.(*squares)
	return is
}

// solve goes on from a point, which it leaves as it is, until the gap is closed.
func (s *solver) solve(at *point) (*point, *Fit, error) {
	var progress progress
	b, rate := s.bound(at, s.weights), 0.0
	for {
		s.observe(at.theta, optmath.Iteration{F: b.primal, Gap: b.gap(), Rate: rate})
		if b.gap() <= s.goal() || s.monitor.Exhausted() || progress.ended(b.primal, s.violation(at)) {
			break
		}
		next, share := s.step(at, b.gap())
		if next == nil {
			break
		}
		if s.adjustDamping(share); !s.quadratic() {
			s.current = s.updateHessian(at, next)
		}
		at, rate, b = next, share, s.bound(next, s.weights)
		s.monitor.Iterations++
	}
	s.damping = 0
	fit, err := s.conclude(at, b, s.weights)
	return at, fit, err
}

// step returns the next point, or nil, and the share of the way to the model's minimum that it went.
func (s *solver) step(at *point, gap float64) (*point, float64) {
	target := s.target(at, gap)
	if s.outputs > 1 && s.x.Sparse != nil && !s.sparse && !s.hessianPays(len(s.working)) {
		if next := s.restrained(at, target); next != nil {
			return next, 1
		}
	}
	return s.backtrack(at, target, s.weights, nil)
}

// adjustDamping follows Levenberg and Marquardt. Where rows are confidently
// classified the model has no curvature, and one wild coordinate would shorten the whole step.
func (s *solver) adjustDamping(share float64) {
	const first, rise, fall, least = 1e-4, 8, 4, 1e-7
	if share < 1 && !s.quadratic() {
		s.damping = min(max(rise*s.damping, first/math.Sqrt(max(share, first))), s.loss.mostCurvature())
	} else if s.damping /= fall; s.damping < least {
		s.damping = 0
	}
}

// conclude gives the verdict on the point where a method has ended.
func (p *Problem) conclude(at *point, b bounds, weights cd.Penalty) (fit *Fit, err error) {
	m, allowing := p.monitor, ""
	if b.gap() > m.Tolerance && !m.Exhausted() {
		if forgiven := p.bound(p.forgiven(at, weights), weights); forgiven.gap() <= m.Tolerance {
			b, allowing = forgiven, ", allowing for the rounding of the gradient"
		}
	}
	closed := b.gap() <= m.Tolerance
	b.primal += p.roundingCost(at)
	switch fit = p.fitAt(at, b); {
	case !kernel.AllFinite(fit.Coefficients.Data):
		fit.Outcome, err = m.Finish(optmath.Stalled, "a coefficient is too large for float64, so its column must be scaled")
	case b.gap() <= m.Tolerance:
		fit.Outcome, err = m.Finish(optmath.Converged, "the relative duality gap is %.2g%s", b.gap(), allowing)
	case closed:
		fit.Outcome, err = m.Finish(optmath.Stalled, "the data lie so far from 0 that rounding the intercept leaves a relative duality gap of %.2g; centre them", b.gap())
	case m.Iterations >= MostIterations && m.Exhausted() && p.proceed():
		fit.Outcome, err = m.GiveUp("the relative duality gap is %.2g; the penalty may be too slight for columns so nearly dependent", b.gap())
	case m.Exhausted():
		fit.Outcome, err = m.GiveUp("the relative duality gap is %.2g", b.gap())
	default:
		fit.Outcome, err = m.Finish(optmath.Stalled, "no step helps, yet the relative duality gap is %.2g; "+
			"the penalty may be too slight for these columns, or the tolerance too fine for float64", b.gap())
	}
	return fit, err
}

// valueRounding is the share of the objective within which two values count as equal.
const valueRounding = 1e-13

// progress notices when a method has reached the limit that rounding sets.
type progress struct {
	value, residual float64 // the least so far
	started         bool
	idle            int
}

// ended takes an iteration's objective and some measure of its distance from
// optimality, and reports whether neither has fallen for a while.
func (p *progress) ended(value, residual float64) bool {
	const patience, fall = 3, 0.9
	if !p.started {
		p.value, p.residual, p.started = value, residual, true
		return false
	}
	if p.idle++; value < p.value*(1-valueRounding) || residual < fall*p.residual {
		p.idle = 0
	}
	p.value, p.residual = min(p.value, value), min(p.residual, residual)
	return p.idle >= patience
}

// violation returns the largest subgradient of a penalized coordinate, beside its penalty.
func (s *solver) violation(at *point) (worst float64) {
	for c, theta := range at.theta {
		g := math.Abs(subgradient(theta, at.grad[c], s.weights, c))
		if g == 0 {
			continue
		}
		if size := s.weights.Lasso[c] + math.Sqrt(s.weights.Ridge[c]); size > 0 && s.used(c%s.width()) {
			worst = max(worst, g/size)
		}
	}
	return worst
}

// target returns the minimum of the quadratic model at a point, over a working set.
func (s *solver) target(at *point, gap float64) []float64 {
	s.chooseSet([]*point{at}, []float64{1})
	theta := slices.Clone(at.theta)
	if formed := s.hessianPays(len(s.working)); formed || s.sparse {
		x, slopes := s.working.of(theta), s.working.of(at.grad)
		if formed {
			s.prepareGram(at)
			s.gram.Minimize(x, slopes, s.workingWeights(s.weights), s.proceed)
		} else {
			s.descendOnColumns(at, x, slopes)
		}
		s.working.put(theta, x)
	} else {
		kernel.Add(theta, theta, s.conjugateGradients(at, gap))
	}
	s.balance(theta, !s.sparse)
	return theta
}

func (s *solver) workingWeights(weights cd.Penalty) cd.Penalty {
	return cd.Penalty{Lasso: s.working.of(weights.Lasso), Ridge: s.working.of(weights.Ridge)}
}

func (s *solver) prepareGram(at *point) {
	if s.current {
		return
	}
	theta := at.theta
	if s.current = s.quadratic(); s.current {
		theta = nil
	}
	s.curve(s.hessian.choose(s.Problem, s.working), theta)
	s.gram.Reset(s.hessian.Matrix)
	s.updates = 0
}

// updateHessian carries the Hessian over a step by the self-scaling BFGS update
// (S. Oren and D. Luenberger, Management Sci. 20, 1974), and reports whether it
// did. On large data, forming every third Hessian costs a step or two, and saves several.
func (s *solver) updateHessian(from, to *point) bool {
	const mostUpdates, mostChange = 2, 4
	h := s.hessian.Matrix
	if h.Rows == 0 || s.sparse || s.small() || s.damping > 0 || s.updates == mostUpdates {
		return false
	}
	step, change, predicted := s.working.of(to.theta), s.working.of(to.grad), make([]float64, h.Rows)
	kernel.Sub(step, step, s.working.of(from.theta))
	kernel.Sub(change, change, s.working.of(from.grad))
	kernel.MulVec(predicted, h, step)
	curvature, expected := kernel.Dot(step, change), kernel.Dot(step, predicted)
	if !(expected < mostChange*curvature && curvature < mostChange*expected) {
		return false
	}
	for i := range h.Rows {
		row := h.Row(i)
		kernel.AddScaled(row, -predicted[i]/expected, predicted)
		kernel.Scale(row, curvature/expected, row)
		kernel.AddScaled(row, change[i]/curvature, change)
	}
	s.gram.Reset(h)
	s.updates++
	return true
}

// balance makes softmax's intercepts sum to 0, and if asked each column's
// coefficients too. That changes no probability, and a ridge is least there.
func (p *Problem) balance(theta []float64, columns bool) {
	if p.outputs == 1 {
		return
	}
	mean := make([]float64, 1)
	if columns {
		mean = make([]float64, p.width())
	}
	for row := range slices.Chunk(theta, p.width()) {
		kernel.AddScaled(mean, 1/float64(p.outputs), row[:len(mean)])
	}
	for row := range slices.Chunk(theta, p.width()) {
		kernel.Sub(row[:len(mean)], row[:len(mean)], mean)
	}
}

const sufficientFall = 1e-4

// promised returns the objective's change at a target if the loss were linear. It leaves the step in p.products.
func (p *Problem) promised(at *point, target []float64, weights cd.Penalty) float64 {
	p.products = append(p.products[:0], target...)
	kernel.Sub(p.products, target, at.theta)
	return min(0, kernel.Dot(at.grad, p.products)+penaltyAt(target, weights)-penaltyAt(at.theta, weights))
}

// backtrack halves the way to a target until the objective falls by a share of
// what the model promised (Armijo's condition). It returns that point, with its
// Hessian in h if there is one, and the share of the way. It may find none.
func (p *Problem) backtrack(at *point, target []float64, weights cd.Penalty, h *hessian) (*point, float64) {
	const mostHalvings = 100
	value, promised := at.loss+penaltyAt(at.theta, weights), p.promised(at, target, weights)
	step, next := p.products, &point{theta: target, grad: make([]float64, p.size())}
	for halvings := 0; halvings < mostHalvings && p.proceed() && kernel.AllFinite(step); halvings++ {
		share := math.Ldexp(1, -halvings)
		if halvings > 0 {
			kernel.AddScaledTo(next.theta, at.theta, share, step)
		}
		p.evaluate(next, h)
		if next.loss+penaltyAt(next.theta, weights) <= value*(1+valueRounding)+sufficientFall*share*promised {
			return next, share
		}
	}
	return nil, 0
}
