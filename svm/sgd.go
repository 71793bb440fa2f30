package svm

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/firstorder"
	"github.com/optmath/optmath/internal/feature"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/internal/run"
)

// hingeLoss is the primal objective divided by ΣCᵢ, as a mean over the samples:
//
//	½λ‖w‖² + mean of cᵢ·max(0, 1 − yᵢ(w·xᵢ + b)),   λ = 1/ΣCᵢ,  cᵢ = nλCᵢ
//
// Its parameters are w, and then b.
type hingeLoss struct {
	*problem
	x      *feature.Linear
	lambda float64
	at     point // where the loss over all samples was last found
}

// batch returns the loss over some samples, and stores a subgradient. A sample
// adds −cᵢyᵢ(xᵢ, 1) to it if it violates the margin, and nothing if not.
func (h *hingeLoss) batch(grad, parameters []float64, samples []int) float64 {
	return h.sum(grad, parameters, samples, func(i int) float64 { return h.x.Dot(i, parameters[:h.x.Cols]) })
}

// full is batch for all the samples, whose scores it keeps.
func (h *hingeLoss) full(grad, parameters []float64) float64 {
	h.at.w, h.at.b = parameters[:h.x.Cols], parameters[h.x.Cols]
	h.at.squaredNorm, _ = h.x.Scores(h.at.scores, h.all, h.at.w, h.at.w)
	return h.sum(grad, parameters, h.all, func(i int) float64 { return h.at.scores[i] })
}

func (h *hingeLoss) sum(grad, parameters []float64, samples []int, score func(i int) float64) float64 {
	d := h.x.Cols
	w, b := parameters[:d], parameters[d]
	kernel.Scale(grad[:d], h.lambda, w)
	grad[d] = 0
	loss := h.lambda * kernel.Dot(w, w) / 2
	share := h.lambda * float64(h.x.Rows) / float64(len(samples))
	for _, i := range samples {
		hinge := h.hinge(i, h.y[i]-score(i)-b)
		if loss += share * hinge; hinge == 0 {
			continue
		}
		slope := -share * (h.lower[i] + h.upper[i])
		h.x.AddScaled(grad[:d], slope, i)
		if h.intercept {
			grad[d] += slope
		}
	}
	return loss
}

// steps takes a subgradient step for each sample. Each shrinks all of w, so w is
// kept as scale·v, and a step costs only its sample's entries.
func (h *hingeLoss) steps(parameters []float64, samples []int, rates []float64) {
	const smallestScale, stepsAhead = 1e-9, 8
	v, b, scale := parameters[:h.x.Cols], &parameters[h.x.Cols], 1.0
	for k, i := range samples {
		if k+stepsAhead < len(samples) {
			h.prefetch(samples[k+stepsAhead])
		}
		violates := h.y[i]*(scale*h.x.Dot(i, v)+*b) < 1
		if scale *= 1 - rates[k]*h.lambda; math.Abs(scale) < smallestScale {
			kernel.Scale(v, scale, v)
			scale = 1
		}
		if violates {
			step := rates[k] * h.lambda * float64(h.x.Rows) * (h.lower[i] + h.upper[i])
			if h.x.AddScaled(v, step/scale, i); h.intercept {
				*b += step
			}
		}
	}
	kernel.Scale(v, scale, v)
}

func (h *hingeLoss) prefetch(sample int) {
	_, value := h.x.Row(sample)
	kernel.Prefetch(value)
}

// descend is stochastic subgradient descent (Shalev-Shwartz, Singer and Srebro,
// "Pegasos", 2007). It has no multipliers of its own, so the exact solver
// supplies the dual value that its gap is measured from.
func (t *trainer) descend(ctx context.Context, p *problem, x *feature.Linear, monitor *run.Monitor) (*proof, optmath.Outcome, error) {
	unwatched := *monitor
	unwatched.Observer, unwatched.MaxIterations = nil, defaultIterations
	exact := t.newSolver(p, x, &unwatched)
	// Its dual value is a true lower bound even if it ends early.
	_, _ = exact.solve(newCoordinateDescent(exact, x, t.Seed))

	best := newProof(p, x)
	best.dual = exact.best.dual
	h := &hingeLoss{problem: p, x: x, lambda: 1 / p.totalCost(), at: newPoint(x.Rows, 0)}
	options := t.descentOptions(h)
	options.Observer = func(it optmath.Iteration) {
		primal := best.considerHyperplane(&h.at, 1)
		monitor.Iterations = it.Index
		monitor.Observe(optmath.Iteration{F: primal, Gap: 1 - best.dual/primal, Rate: it.Rate})
	}
	loss := firstorder.Loss{Samples: x.Rows, Batch: h.batch, Full: h.full, Steps: h.steps, Prefetch: h.prefetch}
	trained, err := firstorder.Train(ctx, loss, make([]float64, x.Cols+1), options)
	if trained == nil {
		return best, optmath.Outcome{}, fmt.Errorf("%w; lower the rate or the epochs of sgd", err)
	}
	if err != nil {
		return best, trained.Outcome, err
	}
	outcome, err := monitor.Finish(optmath.Stopped, "took %s of subgradient descent; the relative gap to the exact optimum is %.2g",
		report.Count(trained.Iterations, "epoch"), best.relativeGap())
	return best, outcome, err
}

func (t *trainer) descentOptions(h *hingeLoss) *firstorder.Options {
	n, size := float64(h.x.Rows), cmp.Or(t.BatchSize, 1)
	options := &firstorder.Options{Epochs: run.Epochs(t.Epochs, t.MaxIterations), BatchSize: size, Seed: t.Seed}
	// At the default rate, a sample moves its own decision value by about 1.
	meanSquare := kernel.Sum(h.x.SquaredNorms())/n + 1
	rate := cmp.Or(t.Rate, min(math.Sqrt(float64(size))/meanSquare, 1/h.lambda))
	steps := float64(options.Steps(h.x.Rows))
	options.Rule = firstorder.NewSGD(rate)
	// The rate falls as 1/λt, which suits a λ-strongly convex loss, and then on to 0.
	options.Schedule = firstorder.ScheduleFunc(func(step int) float64 {
		return rate / (1 + rate*h.lambda*float64(step)) * (1 - float64(step)/steps)
	})
	return options
}
