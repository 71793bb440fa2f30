package linreg

import (
	"cmp"
	"errors"
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/lincg"
	"github.com/optmath/optmath/internal/lsq"
)

// conjugateGradients solves the normal equation with products by X and Xᵀ
// alone, one pass for each iteration (M. Hestenes and E. Stiefel, "Methods of
// conjugate gradients for solving linear systems", 1952). Its running gradient
// drifts from the true one, so it checks, and restarts while that helps.
func (f *fitter) conjugateGradients(data lsq.Block, scaling lsq.Scaling) (*Model, error) {
	loss, err := f.newLoss(data, scaling)
	if err != nil {
		return nil, err
	}
	f.monitor.Observer = f.inUserUnits(loss)
	c := &cgRun{fitter: f, loss: loss, theta: make([]float64, loss.Unknowns), grad: make([]float64, loss.Unknowns)}
	c.evaluate()
	f.monitor.Observe(optmath.Iteration{X: c.theta, F: c.value, GradNorm: c.slope})
	for previous := math.Inf(1); c.slope > c.tolerance() && c.slope < previous/2 && !f.monitor.Exhausted(); {
		previous = c.slope
		step, _ := c.newtonStep(f.monitor.Tolerance)
		c.move(step)
	}
	small := c.slope <= c.tolerance()
	proved := small && c.prove()

	m := f.modelAt(loss, data, c.theta, c.value)
	if loss.Scaling != scaling && f.Ridge == 0 {
		m.Note = "; if columns are dependent, the least norm is that of the standardized coefficients"
	}
	const evidence = "the gradient on standardized data is %.2g, %s %.2g"
	switch {
	case proved:
		return f.finish(m, optmath.Converged, evidence, c.slope, "within", c.tolerance())
	case small && f.monitor.Exhausted():
		return f.giveUp(m, "the gradient on standardized data is %.2g, but that does not yet prove the coefficients", c.slope)
	case small:
		return f.finish(m, optmath.Stalled, nearlyDependent, c.slope)
	case f.monitor.Exhausted():
		return f.giveUp(m, evidence+"; a larger ridge or tolerance would end sooner", c.slope, "above", c.tolerance())
	}
	return f.finish(m, optmath.Stalled, evidence, c.slope, "above", c.tolerance())
}

// cgRun is θ, with the loss there, its gradient, and that gradient's norm.
type cgRun struct {
	*fitter
	loss         *lsq.Loss
	theta, grad  []float64
	value, slope float64
}

func (c *cgRun) evaluate() {
	c.value = c.loss.Full(c.grad, c.theta)
	c.slope = c.loss.GradientNorm(c.grad)
}

func (c *cgRun) move(step []float64) {
	kernel.Add(c.theta, c.theta, step)
	c.evaluate()
}

// size is what tolerances are relative to, since rounding in the gradient grows with θ.
func (c *cgRun) size() float64 { return max(1, min(c.loss.Length(c.theta), mostRounding)) }

func (c *cgRun) tolerance() float64 { return c.monitor.Tolerance * c.size() }

// prove shows that the coefficients are right: by the gradient alone, or where
// rounding keeps that too large, by a short step to the solution.
func (c *cgRun) prove() bool {
	const mostSteps, rounding = 3, 1e-16
	goal := c.provingGradient(c.loss) * c.size()
	// Standardizing rounds each entry of X, which moves the gradient by this much however it is summed.
	if goal <= rounding*math.Sqrt(2*c.value/float64(c.loss.Samples)) {
		return false
	}
	for steps := 0; c.slope > goal && steps < mostSteps; steps++ {
		step, solved := c.newtonStep(goal / 2)
		length := c.loss.Length(step)
		if !solved || length > mostRounding*c.size() {
			return false
		}
		if length <= math.Sqrt(c.monitor.Tolerance)*c.size()/2 {
			return c.slope <= c.tolerance()
		}
		c.move(step)
	}
	return c.slope <= goal
}

const nearlyDependent = "the gradient on standardized data is only %.2g, but some columns are so nearly dependent that " +
	"the coefficients may still be far off; a direct method or a ridge settles them"

// provingGradient returns how small the gradient must be to count as converged.
// Where the loss is nearly flat, that is less than the tolerance: the standardized
// coefficients must be right to the tolerance's root as well. It is 0 if no gradient shows that.
func (f *fitter) provingGradient(loss *lsq.Loss) float64 {
	tolerance := f.monitor.Tolerance
	distance := math.Sqrt(tolerance)
	byRidge := distance * loss.LeastCurvature()
	if byRidge >= tolerance {
		return tolerance
	}
	amplification := loss.Amplification(f.Seed, max(f.MaxIterations, cgLimits.MaxIterations), f.monitor.Canceled)
	return min(tolerance, max(byRidge, distance/amplification))
}

// mostRounding limits how far a large θ loosens the tolerance. A θ beyond it
// means columns so nearly dependent that a small gradient proves little.
const mostRounding = 1e3

// newtonStep solves H·step = −gradient by conjugate gradients, until their running gradient is within the goal.
func (c *cgRun) newtonStep(goal float64) (step []float64, solved bool) {
	var cg lincg.Solver
	cg.Start(-1, c.grad)
	slope, value, at := c.slope, c.value, make([]float64, len(c.theta))
	for slope > goal && !c.monitor.Exhausted() {
		before := cg.ResidualSquared
		if !cg.Step(c.loss.HessianProduct) {
			break
		}
		c.monitor.Iterations++
		slope, value = c.loss.GradientNorm(cg.Residual), max(value-cg.Rate*before/2, 0)
		if c.monitor.Watched() {
			kernel.Add(at, c.theta, cg.X)
			c.monitor.Observe(optmath.Iteration{X: at, F: value, GradNorm: slope, Rate: cg.Rate})
		}
	}
	return cg.X, slope <= goal
}

// ridgeIsFirm reports whether the ridge bounds the error of the standardized
// coefficients by 1,000 times the gradient, so that a small gradient proves them.
func (f *fitter) ridgeIsFirm(data lsq.Block) bool {
	const firm = 1e-3
	if f.Ridge == 0 {
		return false
	}
	loss, err := f.newLoss(data, lsq.Uniform)
	return err == nil && loss.LeastCurvature() >= firm
}

// sparseByCG is the automatic method for a sparse X that is better not
// factorized. From 0, conjugate gradients reach the solution of least norm in
// the units that they work in. If they stall, X is factorized after all.
func (f *fitter) sparseByCG(data lsq.Block, reason string) (*Model, error) {
	direct := *f
	f.Method, f.monitor.MaxIterations = CG, cmp.Or(f.MaxIterations, cgLimits.MaxIterations)
	m, err := f.conjugateGradients(data, lsq.Uniform)
	if errors.Is(err, optmath.ErrStalled) {
		if exact, err := direct.direct(direct.inMemory(data)); exact != nil { // unless the factor does not fit in memory
			return exact, err
		}
	}
	if m != nil {
		m.Note = "X is sparse and " + reason + ", so conjugate gradients fitted it, with no rank or standard errors" + m.Note
	}
	return m, err
}
