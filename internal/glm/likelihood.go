package glm

import (
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/cd"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/ldl"
)

// LikelihoodTolerance is the default bound on the share of the loss that Newton's next step would gain.
const LikelihoodTolerance = 1e-12

const (
	// The columns are examined for dependence if the others leave less of one's square than this share.
	suspectPivot = 1e-9
	// Rounding leaves a Hessian about three digits in a direction with this share of its diagonal.
	leastPivot = 1e-13
)

// Likelihood is a classifier's fit with no penalty. With more than two classes
// the first is the baseline, and its output is 0.
type Likelihood struct {
	Fit
	// Separation is not nil if there is no best fit.
	Separation *Separation
	// Dependent lists the columns that the others span. Their coefficients are 0.
	Dependent []int
	// Root has a column for each entry of Coefficients, and RootᵀRoot is their
	// covariance. Its rows are as many as the free coefficients. It is empty
	// unless the fit converged.
	Root kernel.Matrix
}

// newton maximizes a likelihood by Newton's method, which statisticians know as
// iteratively reweighted least squares.
type newton struct {
	*Problem
	free     set
	hessian  hessian
	cholesky ldl.Cholesky
	result   Likelihood
}

// MaximumLikelihood fits a classifier with no penalty. It calls dependent, which
// lists the columns that others span, only if some seem to be.
func (p *Problem) MaximumLikelihood(dependent func() []int) (*Likelihood, error) {
	n := &newton{Problem: p, free: p.every(p.baseline())}
	n.cholesky.Proceed = p.proceed
	at := p.newPoint()
	at.theta = p.nullTheta()
	if !p.hessianPays(len(n.free)) {
		if separation := p.quickSeparation(); separation != nil {
			p.evaluate(at, nil)
			return n.separated(at, separation)
		}
	}
	if err := p.monitor.Fits(3*len(n.free), len(n.free), "with Options.Ridge, no such matrix is needed"); err != nil {
		return nil, err
	}
	n.hessian.choose(p, n.free)
	if start := p.sampledStart(0); start != nil {
		p.rebase(start.theta)
		if p.evaluate(start, &n.hessian); start.loss < p.loss.null() && factorize(&n.cholesky, n.hessian.Matrix) > suspectPivot {
			return n.iterate(start)
		}
	}
	if p.evaluate(at, &n.hessian); factorize(&n.cholesky, n.hessian.Matrix) <= suspectPivot && p.proceed() {
		for _, j := range dependent() {
			p.deviation[j], p.unused = 0, append(p.unused, j)
		}
		n.free = p.every(p.baseline())
		p.evaluate(at, n.hessian.choose(p, n.free))
	}
	return n.iterate(at)
}

// baseline returns the number of outputs that are held at 0.
func (p *Problem) baseline() int { return min(p.outputs-1, 1) }

// rebase subtracts softmax's first output from all.
func (p *Problem) rebase(theta []float64) {
	for k := p.outputs - 1; k >= 0 && p.outputs > 1; k-- {
		row := theta[k*p.width():][:p.width()]
		kernel.Sub(row, row, theta[:p.width()])
	}
}

// factorize returns the least share of a diagonal entry that the earlier ones
// leave. Where none is left it returns 0, and raises the diagonal until there is a factor.
func factorize(c *ldl.Cholesky, h kernel.Matrix) (pivot float64) {
	if c.Factorize(h, 0) {
		pivot = 1
		for j := range h.Rows {
			pivot = min(pivot, c.U.At(j, j)*c.U.At(j, j)/h.At(j, j))
		}
		return pivot
	}
	factorizeDamped(c, h)
	return 0
}

// factorizeDamped raises the diagonal of h by a small share, so that a solve
// leaves alone the directions in which it has no curvature.
func factorizeDamped(c *ldl.Cholesky, h kernel.Matrix) bool {
	for damping := 10 * leastPivot; damping < 1 && c.Proceed(); damping *= 100 {
		for j := range h.Rows {
			if h.Row(j)[j] *= 1 + damping; h.At(j, j) == 0 {
				h.Row(j)[j] = 1
			}
		}
		if c.Factorize(h, 0) {
			return true
		}
	}
	return false
}

func (n *newton) iterate(at *point) (*Likelihood, error) {
	none := cd.Penalty{Lasso: make([]float64, n.size()), Ridge: make([]float64, n.size())}
	var progress progress
	var s newtonStep
	for rate := 0.0; ; n.monitor.Iterations++ {
		previous := s.gain
		s = n.step(at)
		n.observe(at.theta, optmath.Iteration{F: at.loss, Gap: max(s.gain/at.loss, deriv.Epsilon), Rate: rate})
		if !n.proceed() {
			break
		}
		// Towards a minimum the gains soon fall ever faster. Towards infinity each is about 1/e of the last.
		if slow := n.monitor.Iterations > 1 && s.gain > previous/10; s.reach > 0.5 && (slow || s.gain <= n.monitor.Tolerance*at.loss) {
			if separation := n.findSeparation(at.theta, s.direction); separation != nil {
				return n.separated(at, separation)
			}
		}
		if s.pivot > suspectPivot && s.reach > 0.5 { // a long step that rounding has not made, as when an outlier is left behind
			progress.idle = 0
		}
		if n.settled(at, &s, n.goal()) || n.monitor.Exhausted() || progress.ended(at.loss, s.gain) {
			break
		}
		target := slices.Clone(at.theta)
		kernel.Add(target, target, s.direction)
		next, share := n.backtrack(at, target, none, &n.hessian)
		if next == nil {
			break
		}
		at, rate = next, share
	}
	return n.conclude(at, &s)
}

// newtonStep is the way to the minimum of the quadratic model at a point.
type newtonStep struct {
	direction []float64
	gain      float64 // what the model falls by: half the squared Newton decrement
	reach     float64 // a bound on how far any row's log-odds move
	measured  bool    // whether reach comes from the rows themselves
	pivot     float64 // the least of the Hessian, as factorize returns it
}

func (n *newton) step(at *point) newtonStep {
	s := newtonStep{direction: make([]float64, n.size()), pivot: factorize(&n.cholesky, n.hessian.Matrix)}
	x := n.free.of(at.grad)
	ldl.SolveUpperTrans(n.cholesky.U, x)
	s.gain = kernel.Dot(x, x) / 2
	ldl.SolveUpper(n.cholesky.U, x)
	kernel.Scale(x, -1, x)
	n.free.put(s.direction, x)
	for row := range slices.Chunk(s.direction, n.width()) {
		terms, _, _ := kernel.Magnitudes(row[1:], n.largest)
		s.reach = max(s.reach, float64(1+n.baseline())*(math.Abs(row[0])+terms))
	}
	return s
}

// settled reports whether a step is too small to matter. If it moves no log-odds
// by as much as 1, the probabilities that it predicts are all positive and
// balance every column, which proves that the classes overlap.
func (n *newton) settled(at *point, s *newtonStep, tolerance float64) bool {
	if !(s.pivot > 0) || !(s.gain <= tolerance*at.loss) {
		return false
	}
	allowed := min(0.5, 100*math.Sqrt(tolerance))
	if s.reach > allowed && !s.measured {
		s.reach, s.measured = n.reach(at.theta, s.direction), true
	}
	return s.reach <= allowed
}

// reach returns the most that a step changes a row's log-odds between two classes,
// of those whose odds have not underflowed, as an outlier's may.
func (p *Problem) reach(theta, direction []float64) float64 {
	pieces, f := p.pieces(0), p.predictor(direction)
	most := make([]float64, pieces)
	p.eachTerms(theta, pieces, func(piece int, b *block) {
		b.predict(f) // which leaves the curvatures as they are
		for i := range b.rows {
			low, high := math.Inf(1), math.Inf(-1)
			if p.outputs == 1 {
				low, high = 0, 0
			}
			for k := range p.outputs {
				if b.own.At(k, i) > 0 {
					low, high = min(low, b.eta.At(k, i)), max(high, b.eta.At(k, i))
				}
			}
			most[piece] = max(most[piece], high-low)
		}
	})
	return slices.Max(most)
}

func (n *newton) conclude(at *point, s *newtonStep) (result *Likelihood, err error) {
	m, result := n.monitor, &n.result
	result.Dependent = slices.Compact(slices.Sorted(slices.Values(n.unused)))
	share := s.gain / at.loss
	settled, inflation := n.proceed() && n.settled(at, s, m.Tolerance), math.Inf(1)
	if s.pivot > 0 && n.proceed() {
		inflation = n.invert()
	}
	if settled && share <= LikelihoodTolerance { // the model is now exact to rounding, so its step is free
		at = at.clone()
		kernel.Add(at.theta, at.theta, s.direction)
		at.loss -= s.gain
	}
	switch result.Fit = *n.fitAt(at, bounds{at.loss, math.NaN()}); {
	case !kernel.AllFinite(result.Coefficients.Data):
		result.Outcome, err = m.Finish(optmath.Stalled, "a coefficient is too large for float64, so its column must be scaled")
	case settled && inflation <= 1/leastPivot:
		result.Outcome, err = m.Finish(optmath.Converged, "the classes overlap, and Newton's last step gained only %.2g of the objective", share)
	case m.Exhausted():
		result.Outcome, err = m.GiveUp("the objective is %.6g", result.Objective)
	case inflation > 1/suspectPivot:
		result.Outcome, err = m.Finish(optmath.Stalled, "the Hessian is singular to float64: some columns are nearly dependent, "+
			"or the classes nearly separated; drop a column, or set Options.Ridge")
	case s.reach > 0.5:
		result.Outcome, err = m.Finish(optmath.Stalled, "the objective no longer falls, yet Newton's steps still move some log-odds; "+
			"look for an entry far outside its column's range, or set Options.Ridge")
	default:
		result.Outcome, err = m.Finish(optmath.Stalled, "no step helps, yet Newton's promises %.2g of the objective; the tolerance may be too fine for float64", share)
	}
	if err != nil {
		result.Root = kernel.Matrix{}
	}
	return result, err
}

// invert sets the root of the covariance, and returns the largest variance
// inflation factor, Hⱼⱼ·(H⁻¹)ⱼⱼ.
func (n *newton) invert() (inflation float64) {
	size := len(n.free)
	inverse, variances := kernel.NewMatrix(size, size), make([]float64, size)
	ldl.InvertUpperTrans(inverse, n.cholesky.U)
	kernel.ColumnSquares(variances, inverse)
	n.result.Root = kernel.NewMatrix(size, n.size())
	theta := make([]float64, n.size())
	for j, variance := range variances {
		pivots := 0.0 // the Hessian itself may be that of a step that was refused
		for i := range j + 1 {
			pivots += n.cholesky.U.At(i, j) * n.cholesky.U.At(i, j)
		}
		inflation = max(inflation, variance*pivots)
		n.free.put(theta, inverse.Row(j))
		kernel.Scale(n.result.Root.Row(j), math.Sqrt(n.perWeight), n.coefficients(theta).Data)
	}
	return inflation
}

func (n *newton) separated(at *point, separation *Separation) (result *Likelihood, err error) {
	result = &Likelihood{Fit: *n.fitAt(at, bounds{at.loss, math.NaN()}), Separation: separation}
	result.Outcome, err = n.monitor.Finish(optmath.Diverged, "the classes are separated")
	return result, err
}
