package firstorder

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/run"
)

// trainer is one run of [Train].
type trainer struct {
	loss     Loss
	options  Options
	monitor  run.Monitor
	stepper  *stepper
	batches  *batches
	progress Progress

	x, grad    []float64
	safe       []float64 // x at the end of the latest epoch
	rates      []float64 // of a stretch of steps
	steps      int
	overflowed bool

	first     reference
	full      evaluation
	fullIsAtX bool
}

// evaluation is the loss over all samples.
type evaluation struct {
	loss, norm float64
	grad       []float64
}

func newTrainer(ctx context.Context, loss Loss, x0 []float64, o Options) (*trainer, error) {
	if loss.Batch == nil || loss.Samples <= 0 || len(x0) == 0 {
		return nil, check.BadInput("training needs a Batch function, samples and parameters; got %d samples and %d parameters", loss.Samples, len(x0))
	}
	if o.Rule == nil {
		o.Rule = NewAdam(defaultTrainingRate)
	}
	n, size := len(x0), o.batchSize(loss.Samples)
	monitor, badSettings := run.NewMonitor(ctx, &o.Settings, optmath.Settings{MaxIterations: o.epochs()})
	stepper, badRule := newStepper(o.Rule, o.Schedule, o.Clip, n)
	if err := cmp.Or(o.validate(), badSettings, badRule, check.Vector("x0", x0, n)); err != nil {
		return nil, err
	}
	t := &trainer{
		loss: loss, options: o, monitor: monitor, stepper: stepper, batches: newBatches(loss, size, o.Seed),
		progress: Progress{Samples: loss.Samples, BatchSize: size, Seed: o.Seed},
		x:        slices.Clone(x0), grad: make([]float64, n), safe: make([]float64, n), full: evaluation{grad: make([]float64, n)},
	}
	t.evaluate()
	if t.first = newReference(x0, t.full.loss, t.full.grad); !check.Finite(t.first.f) || !check.Finite(t.first.norm) {
		return nil, check.BadInput("the loss or its gradient is not finite at the starting parameters")
	}
	return t, t.begin(o.Resume)
}

func (t *trainer) begin(resume *State) (err error) {
	if resume != nil {
		saved, now := resume.Training, t.progress
		if saved == nil || saved.Samples != now.Samples || saved.BatchSize != now.BatchSize || saved.Seed != now.Seed {
			return check.BadInput("the state is not from training on %d samples in batches of %d with the seed %d", now.Samples, now.BatchSize, now.Seed)
		}
		t.progress, t.fullIsAtX = *saved, false
		t.progress.Best = slices.Clone(saved.Best)
	}
	t.steps, err = t.stepper.begin(t.x, resume)
	t.monitor.Iterations = t.steps / t.batches.count
	return err
}

// epoch takes the steps that are left of the current epoch.
func (t *trainer) epoch() error {
	t.batches.shuffle(t.monitor.Iterations)
	advance := t.step
	if t.leavesStepsToLoss() {
		advance = t.stepInLoss
	}
	for first := t.monitor.Iterations * t.batches.count; t.steps-first < t.batches.count; {
		if t.monitor.Canceled() {
			return nil
		}
		if err := advance(t.steps - first); err != nil || t.overflowed {
			return err
		}
		t.fullIsAtX = false
	}
	if t.overflowed = !kernel.AllFinite(t.x); !t.overflowed {
		t.monitor.Iterations++
		t.review()
	}
	return nil
}

// step takes step k of the epoch.
func (t *trainer) step(k int) error {
	at, err := t.stepper.prepare(t.steps, t.x)
	if err != nil {
		return err
	}
	t.batchGradient(at, k)
	if t.overflowed = !t.stepper.update(t.x, t.grad); !t.overflowed {
		t.steps++
	}
	return nil
}

func (t *trainer) leavesStepsToLoss() bool {
	sgd, ok := t.options.Rule.(*SGD)
	return ok && sgd.Momentum == 0 && sgd.WeightDecay == 0 && t.options.Clip == 0 && t.batches.size == 1 && t.loss.Steps != nil
}

// stepInLoss has the loss take a stretch of steps, from step k of the epoch on.
func (t *trainer) stepInLoss(k int) error {
	const stretch = 2048
	samples := t.batches.order[k:min(k+stretch, t.batches.count)]
	t.rates = t.rates[:0]
	for range samples {
		if _, err := t.stepper.prepare(t.steps, t.x); err != nil {
			return err
		}
		t.rates, t.steps = append(t.rates, t.stepper.rate), t.steps+1
	}
	t.loss.Steps(t.x, samples, t.rates)
	t.options.Rule.(*SGD).steps = t.steps
	t.overflowed = !kernel.AllFinite(t.x)
	return nil
}

func (t *trainer) batchGradient(at []float64, k int) {
	if t.fullIsAtX && t.batches.count == 1 && t.stepper.lookAheader == nil {
		copy(t.grad, t.full.grad)
		return
	}
	t.loss.Batch(t.grad, at, t.batches.next(k))
}

// evaluate finds the loss over all samples at x.
func (t *trainer) evaluate() {
	if t.fullIsAtX {
		return
	}
	if t.loss.Full != nil {
		t.full.loss = t.loss.Full(t.full.grad, t.x)
	} else {
		t.full.loss = t.sumBatches(t.full.grad)
	}
	t.full.norm, t.fullIsAtX = kernel.Norm(t.full.grad), true
}

// sumBatches weights each batch by its size, since the last may be short.
func (t *trainer) sumBatches(grad []float64) (loss float64) {
	clear(grad)
	for batch := range t.batches.inOrder() {
		weight := float64(len(batch)) / float64(t.loss.Samples)
		loss += weight * t.loss.Batch(t.grad, t.x, batch)
		kernel.AddScaled(grad, weight, t.grad)
	}
	return loss
}

// review validates the parameters after an epoch, and shows them to the observer.
func (t *trainer) review() {
	copy(t.safe, t.x)
	if t.steps%t.batches.count != 0 {
		return // resumed within an epoch
	}
	var heldOut float64
	if t.options.Validation != nil {
		heldOut = t.options.Validation(t.x)
		if p := &t.progress; check.Finite(heldOut) && (p.Best == nil || heldOut < p.BestLoss) {
			p.Best, p.BestLoss, p.BestEpoch = append(p.Best[:0], t.x...), heldOut, t.monitor.Iterations
		}
	}
	if t.monitor.Watched() || t.monitor.Tolerance > 0 {
		t.evaluate()
		t.monitor.Observe(optmath.Iteration{
			X: t.x, F: t.full.loss, Gradient: t.full.grad, GradNorm: t.full.norm, Rate: t.stepper.rate, Validation: heldOut,
		})
	}
}

func (t *trainer) converged() bool {
	return t.monitor.Tolerance > 0 && t.fullIsAtX && t.full.norm <= t.monitor.Tolerance*t.first.norm
}

func (t *trainer) outOfPatience() bool {
	return t.options.Patience > 0 && t.monitor.Iterations-t.progress.BestEpoch >= t.options.Patience
}

func (t *trainer) result() (*Trained, error) {
	if !kernel.AllFinite(t.x) {
		t.x, t.fullIsAtX, t.overflowed = t.safe, false, true
	}
	t.evaluate()
	outcome, err := t.verdict()
	result := &Trained{Outcome: outcome, X: t.x, Epoch: outcome.Iterations, Loss: t.full.loss}
	if stateful, ok := t.options.Rule.(Stateful); ok && outcome.Status != optmath.Diverged {
		progress := t.progress
		progress.Best = slices.Clone(progress.Best)
		result.State = Capture(stateful, t.x)
		result.State.Training = &progress
	}
	if best := t.progress; best.Best != nil {
		t.x, t.fullIsAtX = best.Best, slices.Equal(t.x, best.Best)
		t.evaluate()
		result.X, result.Epoch, result.Loss, result.Validation = t.x, best.BestEpoch, t.full.loss, best.BestLoss
	} else if t.options.Validation != nil {
		result.Validation = math.NaN()
	}
	return result, err
}

func (t *trainer) verdict() (optmath.Outcome, error) {
	m, loss := &t.monitor, t.full.loss
	switch {
	case t.overflowed || !check.Finite(loss):
		return m.Finish(optmath.Diverged, "the loss or its gradient is not finite after %d steps; lower the rate, or clip", t.steps)
	case t.converged() && t.progress.Best != nil && t.progress.BestEpoch != m.Iterations:
		return m.Finish(optmath.Stopped, "the gradient met the tolerance at epoch %d, but the validation loss was lowest at epoch %d", m.Iterations, t.progress.BestEpoch)
	case t.converged():
		return m.Finish(optmath.Converged, "the gradient's norm is %.3g, within %g of its first value %.3g", t.full.norm, m.Tolerance, t.first.norm)
	case t.outOfPatience():
		return m.Finish(optmath.Stopped, "stopped early: the validation loss was lowest at epoch %d, %d epochs ago", t.progress.BestEpoch, t.options.Patience)
	case m.Iterations < m.MaxIterations:
		return m.GiveUp("the loss is %.6g", loss)
	case t.first.farBelow(loss):
		return m.Finish(optmath.Diverged, "the loss rose from %.3g to %.3g; lower the rate", t.first.f, loss)
	case m.Tolerance > 0:
		return m.GiveUp("the gradient's norm is %.3g, above %g of its first value %.3g", t.full.norm, m.Tolerance, t.first.norm)
	}
	return m.Finish(optmath.Stopped, "took %d epochs; the loss went from %.6g to %.6g", m.Iterations, t.first.f, loss)
}
