package linreg

import (
	"cmp"
	"math"
	"math/rand/v2"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/firstorder"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/lsq"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/internal/run"
)

const defaultBatchSize = 32

// descend minimizes half the mean squared error by θ ← θ − rate·∇, from θ = 0.
// The gradient ∇ is that of all rows, of a few, or in sgd.go of one (L. Bottou, F. Curtis
// and J. Nocedal, "Optimization methods for large-scale machine learning", 2018).
func (f *fitter) descend(data lsq.Block) (*Model, error) {
	loss, err := f.newLoss(data, f.scaling())
	if err != nil {
		return nil, err
	}
	size := f.batchSize(loss.Samples)
	curvature := f.batchCurvature(loss, size)
	if !check.Finite(curvature) {
		return nil, check.BadInput("the squares of the features overflow, so they must be scaled")
	}
	rate := cmp.Or(f.Rate, 1/cmp.Or(curvature, 1))
	options := &firstorder.Options{Rule: firstorder.NewSGD(rate), BatchSize: size, Seed: f.Seed}
	options.Observer = f.inUserUnits(loss)
	var proving float64
	if f.Method == Batch {
		proving = f.planBatch(options, loss)
	} else {
		f.planStochastic(options, loss, rate)
	}

	samples := firstorder.Loss{Samples: loss.Samples, Batch: loss.Batch, Full: loss.Full, Steps: sgdSteps(loss)}
	if size < loss.Samples {
		samples.Prefetch = loss.Prefetch
	}
	trained, err := firstorder.Train(f.ctx, samples, make([]float64, loss.Unknowns), options)
	if trained == nil {
		return nil, err
	}
	f.monitor.Iterations = trained.Iterations
	if trained.Status == optmath.Diverged { // the start is the best point that is known
		clear(trained.X)
		trained.Loss = loss.Full(make([]float64, loss.Unknowns), trained.X)
	}
	m := f.modelAt(loss, data, trained.X, trained.Loss)
	if m.Rate = rate; trained.Status == optmath.Converged && proving == 0 {
		return f.finish(m, optmath.Stalled, nearlyDependent, f.monitor.Tolerance)
	}
	return f.judgeDescent(m, trained.Status, curvature)
}

func (f *fitter) batchSize(samples int) int {
	switch f.Method {
	case SGD:
		return 1
	case MiniBatch:
		return min(cmp.Or(f.BatchSize, defaultBatchSize), samples)
	}
	return samples
}

// batchCurvature returns the curvature L that steps on random batches must
// allow for: descent is stable at rates below 2/L. It runs from that of the
// steepest row down to that of the whole loss (R. Gower and others, "SGD:
// general analysis and improved rates", 2019).
func (f *fitter) batchCurvature(loss *lsq.Loss, size int) float64 {
	if size == 1 {
		return loss.LargestSampleCurvature()
	}
	whole := f.largestEigenvalue(loss, size)
	if size == loss.Samples {
		return whole
	}
	n, b := float64(loss.Samples), float64(size)
	return (n*(b-1)*whole + (n-b)*loss.LargestSampleCurvature()) / (b * (n - 1))
}

// largestEigenvalue estimates that of the Hessian by the power method. It errs
// low, which the factor of two between 1/L and 2/L absorbs. Many batches'
// worth of rows stand for all, as what they miss is small beside one's own noise.
func (f *fitter) largestEigenvalue(loss *lsq.Loss, batchSize int) float64 {
	const rounds, batches = 15, 128
	random, curve := rand.New(rand.NewPCG(f.Seed, 0)), loss.HessianProduct
	if batchSize < loss.Samples/batches {
		drawn := make([]int, batches*batchSize)
		for k := range drawn {
			drawn[k] = random.IntN(loss.Samples)
		}
		curve = func(dst, v []float64) { loss.BatchHessianProduct(dst, v, drawn) }
	}
	v, product := make([]float64, loss.Unknowns), make([]float64, loss.Unknowns)
	for j := range product {
		product[j] = random.NormFloat64()
	}
	length := kernel.Norm(product)
	for round := 0; round < rounds && length > 0 && !f.monitor.Canceled(); round++ {
		kernel.Scale(v, 1/length, product)
		curve(product, v)
		length = kernel.Norm(product)
	}
	return length
}

// planBatch runs at a constant rate until the gradient is small. On unscaled
// columns a small gradient proves nothing, so that run has a fixed length.
func (f *fitter) planBatch(o *firstorder.Options, loss *lsq.Loss) (proving float64) {
	if f.NoScaling {
		o.Epochs = cmp.Or(f.requestedEpochs(), affordableEpochs(loss, mostEpochs, stochasticWork))
		return 0
	}
	o.Epochs = cmp.Or(f.requestedEpochs(), affordableEpochs(loss, f.monitor.MaxIterations, batchWork))
	grad := make([]float64, loss.Unknowns)
	loss.Full(grad, make([]float64, loss.Unknowns))
	proving = f.provingGradient(loss)
	tolerance := cmp.Or(proving, f.monitor.Tolerance)
	o.Tolerance = tolerance / max(kernel.Norm(grad), tolerance) // training measures against the first gradient
	return proving
}

// planStochastic lowers the rate linearly to 0, which averages out the noise of
// the batches. By default the rates add up to enough for a curvature of 1e-3.
func (f *fitter) planStochastic(o *firstorder.Options, loss *lsq.Loss, rate float64) {
	const rateSum = 1e4
	perEpoch := (loss.Samples-1)/o.BatchSize + 1
	wanted := int(min(math.Ceil(2*rateSum/rate/float64(perEpoch)), mostEpochs))
	o.Epochs = cmp.Or(f.requestedEpochs(), affordableEpochs(loss, wanted, stochasticWork))

	fall := rate / (float64(o.Epochs) * float64(perEpoch))
	lastShare := float64(loss.Samples-(perEpoch-1)*o.BatchSize) / float64(o.BatchSize)
	o.Schedule = firstorder.ScheduleFunc(func(step int) float64 {
		now := max(rate-fall*float64(step), 0)
		if lastShare < 1 && (step+1)%perEpoch == 0 { // a short batch is steeper, and takes a shorter step
			return lastShare * now
		}
		return now
	})
}

func (f *fitter) requestedEpochs() int { return run.Epochs(f.Epochs, f.MaxIterations) }

// The default length of a run is bounded in epochs, and in entries of X read.
const (
	fewestEpochs, mostEpochs  = 5, 2000
	stochasticWork, batchWork = 5e8, 1e11
)

func affordableEpochs(loss *lsq.Loss, wanted int, work float64) int {
	const rowOverhead = 20 // in entries
	return max(fewestEpochs, int(min(float64(wanted), work/float64(loss.Samples)/float64(loss.Unknowns+rowOverhead))))
}

func (f *fitter) judgeDescent(m *Model, status optmath.Status, curvature float64) (*Model, error) {
	switch {
	case status == optmath.Diverged:
		return f.finish(m, status, "the loss grew at the rate %.3g, so the coefficients are those of the start; rates below 2/L = %.3g are stable", m.Rate, 2/curvature)
	case status == optmath.Converged:
		return f.finish(m, status, "the gradient on standardized data fell below %g in %s", f.monitor.Tolerance, report.Count(f.monitor.Iterations, "epoch"))
	case status == optmath.Canceled:
		return f.giveUp(m, "the objective is %.6g", m.Objective)
	case status == optmath.IterationLimit && f.Epochs == 0:
		return f.giveUp(m, "the gradient on standardized data is still above %g; the default method solves this directly", f.monitor.Tolerance)
	}
	return f.finish(m, optmath.Stopped, "took %s from the rate %.3g; the objective is %.6g", report.Count(f.monitor.Iterations, "epoch"), m.Rate, m.Objective)
}

func (f *fitter) newLoss(data lsq.Block, scaling lsq.Scaling) (*lsq.Loss, error) {
	if err := f.fitsTerms(data); err != nil {
		return nil, err
	}
	return f.problem(lsq.Automatic).NewLoss(data, scaling)
}

func (f *fitter) scaling() lsq.Scaling {
	if f.NoScaling {
		return lsq.Unscaled
	}
	return lsq.Standardized
}

// inUserUnits returns an observer of the loss that passes on what it sees in
// the user's units, or nil if nobody watches.
func (f *fitter) inUserUnits(loss *lsq.Loss) func(optmath.Iteration) {
	if f.Observer == nil {
		return nil
	}
	all := make([]float64, 1+f.terms.Count)
	return func(it optmath.Iteration) {
		all[0] = loss.Unscale(all[1:], it.X)
		it.X, it.F, it.Gradient = all[len(all)-loss.Unknowns:], loss.Objective(it.F), nil
		f.Observer(it)
	}
}

// modelAt returns the model at θ, where the loss has the given value.
func (f *fitter) modelAt(loss *lsq.Loss, data lsq.Block, theta []float64, value float64) *Model {
	m := f.newModel()
	m.Intercept, m.Passes = loss.Unscale(m.Coef, theta), loss.Passes()
	residualNorm, totalNorm := loss.Norms(theta, value)
	f.summarize(m, data.Counted(), loss.Unknowns, residualNorm, totalNorm)
	return m
}
