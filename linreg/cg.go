package linreg

import (
	"cmp"
	"errors"
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/lsq"
	"github.com/optmath/optmath/internal/run"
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
	theta, grad := make([]float64, loss.Unknowns), make([]float64, loss.Unknowns)
	value := loss.Full(grad, theta)
	slope := loss.GradientNorm(grad)
	f.monitor.Observe(optmath.Iteration{X: theta, F: value, GradNorm: slope})

	// Rounding in the gradient grows with θ, so the tolerance does too.
	size := func() float64 { return max(1, min(loss.Length(theta), mostRounding)) }
	descendTo := func(tolerance float64) bool {
		for previous := math.Inf(1); slope > tolerance*size() && slope < previous/2 && !f.monitor.Exhausted(); {
			f.runCG(loss, theta, grad, value, tolerance)
			value = loss.Full(grad, theta)
			slope, previous = loss.GradientNorm(grad), slope
		}
		return slope <= tolerance*size()
	}
	tolerance := f.monitor.Tolerance
	converged := descendTo(tolerance)
	if converged {
		tolerance = f.provingGradient(loss)
		converged = tolerance > 0 && descendTo(tolerance)
	}

	m := f.modelAt(loss, data, theta, value)
	if loss.Scaling != scaling && f.Ridge == 0 {
		m.Note = "; if columns are dependent, the least norm is that of the standardized coefficients"
	}
	const evidence = "the gradient on standardized data is %.2g, %s %.2g"
	switch {
	case converged:
		return f.finish(m, optmath.Converged, evidence, slope, "within", tolerance*size())
	case f.monitor.Exhausted():
		return f.giveUp(m, evidence+"; a larger ridge or tolerance would end sooner", slope, "and must fall to", tolerance*size())
	case tolerance < f.monitor.Tolerance:
		return f.finish(m, optmath.Stalled, nearlyDependent, slope)
	}
	return f.finish(m, optmath.Stalled, evidence, slope, "above", tolerance*size())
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

// runCG moves θ, where the loss has the given gradient and value, until the
// running gradient is within the tolerance.
func (f *fitter) runCG(loss *lsq.Loss, theta, grad []float64, value, tolerance float64) {
	var cg run.LinearCG
	cg.Start(-1, grad)
	slope, at := loss.GradientNorm(grad), make([]float64, len(theta))
	for slope > tolerance && !f.monitor.Exhausted() {
		before := cg.ResidualSquared
		if !cg.Step(loss.HessianProduct) {
			break
		}
		f.monitor.Iterations++
		slope, value = loss.GradientNorm(cg.Residual), max(value-cg.Rate*before/2, 0)
		if f.monitor.Watched() {
			kernel.Add(at, theta, cg.X)
			f.monitor.Observe(optmath.Iteration{X: at, F: value, GradNorm: slope, Rate: cg.Rate})
		}
	}
	kernel.Add(theta, theta, cg.X)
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
