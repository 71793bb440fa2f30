package glm

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/firstorder"
	"github.com/optmath/optmath/internal/cd"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/run"
)

// Lesson is one run of a textbook's method. The method sees the objective per
// unit of weight, as a function of the coefficients v of standardized columns.
// It starts from v = 0, and is judged as the default method is.
type Lesson struct {
	// Rate is the one that the method has used, if any.
	Rate float64

	*Problem
	frame   *frame
	weights cd.Penalty
	optimum float64 // the least loss, where there is no penalty to give a gap

	v, ridged []float64
	at        *point    // the point last evaluated, which v stands for
	latest    []float64 // the last iterate
	ctx       context.Context
	stop      context.CancelFunc
}

// NewLesson prepares a run. Without a penalty, best must be the converged fit.
func (p *Problem) NewLesson(lasso float64, scaled bool, best *Likelihood) *Lesson {
	l := &Lesson{Problem: p, weights: p.penalty(lasso), optimum: math.NaN(), at: p.newPoint(), ridged: make([]float64, p.size())}
	if l.latest = make([]float64, p.size()); best != nil {
		l.optimum = best.Loss * p.perWeight
	}
	l.frame = p.newFrame(func(j int) float64 {
		switch {
		case j == 0:
			return 1
		case !scaled:
			return 1 / p.Scale[j-1]
		}
		return math.Hypot(p.deviation[j-1], math.Sqrt(2*l.weights.Ridge[j]/p.total/p.loss.mostCurvature()))
	})
	if !scaled {
		l.frame.mean = make([]float64, p.x.Cols)
		for j, shift := range p.Shift {
			l.frame.mean[j] = -shift / p.Scale[j]
		}
	}
	p.monitor.Iterations, *p.passes = 0, 0
	return l
}

func (l *Lesson) moveTo(v []float64) {
	if !slices.Equal(v, l.v) {
		l.v = append(l.v[:0], v...)
		l.frame.push(l.at.theta, v)
		l.evaluate(l.at, nil)
	}
}

// withRidge turns a sum over rows of the given share of all weight into the smooth part that a method sees.
func (l *Lesson) withRidge(grad []float64, at *point, share float64) float64 {
	kernel.Mul(l.ridged, l.weights.Ridge, at.theta)
	kernel.AddScaledTo(grad, at.grad, 2*share, l.ridged)
	l.frame.pull(grad, grad)
	kernel.Scale(grad, 1/(share*l.total), grad)
	return (at.loss/share + kernel.Dot(l.ridged, at.theta)) / l.total
}

func (l *Lesson) smooth(grad, v []float64) float64 {
	l.moveTo(v)
	return l.withRidge(grad, l.at, 1)
}

func (l *Lesson) lasso() firstorder.L1 {
	weights := make(firstorder.L1, l.size())
	for c, weight := range l.weights.Lasso {
		weights[c] = min(weight/l.total*l.frame.factor[c%l.width()], math.MaxFloat64)
	}
	return weights
}

func (l *Lesson) bounds() bounds {
	if math.IsNaN(l.optimum) {
		return l.bound(l.at, l.weights)
	}
	return bounds{l.at.loss, min(l.at.loss, l.optimum)}
}

// watch returns the context and the settings under which a method runs until the gap is closed.
func (l *Lesson) watch(ctx context.Context) (context.Context, *optmath.Settings) {
	l.ctx, l.stop = context.WithCancel(ctx)
	return run.Punctual(l.ctx), &optmath.Settings{MaxIterations: l.monitor.MaxIterations, MaxMemory: l.monitor.MaxMemory, Observer: l.see}
}

func (l *Lesson) see(it optmath.Iteration) {
	if l.ctx.Err() != nil {
		return
	}
	l.moveTo(it.X)
	b := l.bounds()
	copy(l.latest, it.X)
	l.monitor.Iterations = it.Index
	l.observe(l.at.theta, optmath.Iteration{F: b.primal, Gap: b.gap(), GradNorm: it.GradNorm, Rate: it.Rate, Note: it.Note})
	if b.gap() <= l.monitor.Tolerance {
		l.stop()
	}
}

// Minimize runs a method for smooth functions. Its own stopping test is set out of reach.
func (l *Lesson) Minimize(ctx context.Context, method optmath.Method) (*Fit, error) {
	ctx, settings := l.watch(ctx)
	settings.Tolerance = deriv.Epsilon
	_, err := method.Minimize(ctx, optmath.Function{FuncGrad: l.smooth}, make([]float64, l.size()), settings)
	return l.judge(err, false)
}

// Proximal runs ISTA or FISTA, at the rate 1/L if none is given. With a number of steps, it may end as stopped.
func (l *Lesson) Proximal(ctx context.Context, accelerate bool, rate float64, steps int) (*Fit, error) {
	ctx, settings := l.watch(ctx)
	if l.Rate = rate; rate == 0 {
		l.Rate = 1 / l.curvature()
	}
	method := firstorder.Proximal{Penalty: l.lasso(), Accelerate: accelerate, Rate: l.Rate}
	_, err := method.Run(ctx, optmath.Function{FuncGrad: l.smooth}, make([]float64, l.size()), l.limit(steps), settings)
	return l.judge(err, steps > 0)
}

func (l *Lesson) limit(steps int) int {
	return min(cmp.Or(steps, math.MaxInt), l.monitor.MaxIterations)
}

// curvature estimates L, the most that the smooth part has anywhere, by the
// power method. That errs low, so it adds a margin.
func (l *Lesson) curvature() float64 {
	const rounds, margin = 30, 1.05
	random, product, at := rand.New(rand.NewPCG(1, 2)), make([]float64, l.size()), l.newPoint()
	for c := range product {
		product[c] = random.NormFloat64()
	}
	length := kernel.Norm(product)
	for round := 0; round < rounds && length > 0 && l.proceed(); round++ {
		kernel.Scale(product, 1/length, product)
		l.frame.push(at.theta, product)
		l.pass(steepest{l.loss}, at.theta, at.grad, nil)
		l.withRidge(product, at, 1)
		length = kernel.Norm(product)
	}
	return margin * cmp.Or(length, 1)
}

// Descend runs gradient descent: on all rows at a constant rate if the batch
// size is 0, and otherwise on random batches at a rate that falls to 0. Zeros in
// the options ask for a safe rate and a fair number of epochs.
func (l *Lesson) Descend(ctx context.Context, o firstorder.Options, rate float64) (*Fit, error) {
	const fewestEpochs, mostEpochs, work, rowOverhead = 5, 200, 5e8, 100
	ctx, settings := l.watch(ctx)
	fixed, curvature := o.Epochs > 0 || o.BatchSize > 0, l.curvature()
	if o.BatchSize > 0 {
		// A batch is steeper than the whole, by a row's share of the Hessian's trace.
		trace := 0.0
		for j, factor := range l.frame.factor[1:] {
			trace += math.Pow(factor*math.Hypot(l.deviation[j], l.mean[j]-l.frame.mean[j]), 2)
		}
		curvature += l.loss.mostCurvature() * (1 + trace) / float64(o.BatchSize)
		o.Epochs = cmp.Or(o.Epochs, max(fewestEpochs, min(mostEpochs, int(work/float64(l.x.Rows)/float64(l.size()+rowOverhead)))))
	}
	l.Rate, o.Epochs, o.Observer = cmp.Or(rate, 1/curvature), l.limit(o.Epochs), settings.Observer
	if o.Rule = firstorder.NewSGD(l.Rate); o.BatchSize > 0 {
		steps := float64(o.Steps(l.x.Rows))
		o.Schedule = firstorder.ScheduleFunc(func(step int) float64 { return l.Rate * (1 - float64(step)/steps) })
	}
	_, err := firstorder.Train(ctx, firstorder.Loss{Samples: l.x.Rows, Full: l.smooth, Batch: l.batch()}, make([]float64, l.size()), &o)
	return l.judge(err, fixed)
}

func (l *Lesson) batch() func(grad, v []float64, batch []int) float64 {
	at, b := l.newPoint(), l.newBlock()
	f := &predictor{theta: l.byOutput(at.theta)}
	return func(grad, v []float64, batch []int) float64 {
		if len(batch) == l.x.Rows {
			return l.smooth(grad, v)
		}
		l.frame.push(at.theta, v)
		clear(at.grad)
		b.losses = append(b.losses[:0], 0)
		for _, i := range batch {
			b.load(i, 1)
			b.predict(f)
			l.loss.terms(b)
			b.addGradient(l.byOutput(at.grad))
		}
		share := float64(len(batch)) / float64(l.x.Rows)
		at.loss, *l.passes = b.losses[0], *l.passes+share
		return l.withRidge(grad, at, share)
	}
}

// judge gives the verdict on the last iterate, whatever the method made of it.
func (l *Lesson) judge(ended error, fixedLength bool) (fit *Fit, err error) {
	if l.stop(); errors.Is(ended, optmath.ErrBadInput) {
		return nil, ended
	}
	l.moveTo(l.latest)
	m, b, at, measure := l.monitor, l.bounds(), l.at.clone(), "the relative duality gap is"
	if math.IsNaN(l.optimum) {
		l.balance(at.theta, false)
	} else {
		l.rebase(at.theta)
		measure = "the objective is above that of Newton's method by a share of"
	}
	switch fit = l.fitAt(at, b); {
	case b.gap() <= m.Tolerance && kernel.AllFinite(fit.Coefficients.Data):
		fit.Outcome, err = m.Finish(optmath.Converged, "%s %.2g", measure, b.gap())
	case errors.Is(ended, optmath.ErrDiverged):
		fit.Outcome, err = m.Finish(optmath.Diverged, "the objective grew at the rate %.3g; rates up to 1/L = %.3g are safe", l.Rate, 1/l.curvature())
	case fixedLength && ended == nil:
		fit.Outcome, err = m.Finish(optmath.Stopped, "after %d iterations, %s %.2g", m.Iterations, measure, b.gap())
	case m.Exhausted():
		fit.Outcome, err = m.GiveUp("%s %.2g; the default method is much faster", measure, b.gap())
	default:
		fit.Outcome, err = m.Finish(optmath.Stalled, "the method gets no further, and %s %.2g", measure, b.gap())
	}
	return fit, err
}
