package firstorder

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/run"
)

const (
	defaultEpochs       = 100
	defaultTrainingRate = 1e-3
)

// Loss is a mean over samples, f(x) = Σ fᵢ(x)/Samples.
type Loss struct {
	Samples int
	// Batch returns the mean of fᵢ(x) over the samples in batch, and stores
	// its gradient in grad. No batch is longer than [Options.BatchSize].
	Batch func(grad, x []float64, batch []int) float64
	// Prefetch, if set, is told of each shuffled sample a little before its
	// batch, so that it can start to bring it into the processor's cache.
	Prefetch func(sample int)
}

// Options controls [Train]. An iteration is an epoch: one pass over the samples.
// With a Tolerance, training converges once the full gradient's norm has fallen
// to that fraction of its first value. A Tolerance or an Observer costs a
// further pass in each epoch, for the loss and gradient over all samples.
type Options struct {
	optmath.Settings
	// Rule is Adam at the rate 0.001 by default. Training starts by emptying
	// the memory of a [Stateful] rule, and leaves its last step there.
	Rule Rule
	// Schedule, if set, gives the rate of each batch. See [Options.Steps].
	Schedule Schedule
	// Clip, if positive, is the largest norm of a batch's gradient.
	Clip float64
	// Epochs is the number of passes, 100 by default. MaxIterations overrides it.
	Epochs int
	// BatchSize is 1 for single samples, and 0 for all of them at once.
	BatchSize int
	// Seed fixes the order of the samples, which is new in each epoch.
	Seed uint64
	// Validation, if set, returns the loss on held-out samples. The parameters
	// of the epoch where it is lowest are the ones returned.
	Validation func(x []float64) float64
	// Patience, if positive, stops after so many epochs without a new lowest
	// validation loss.
	Patience int
	// Resume continues a saved run. Epochs counts those that it has had.
	Resume *State
}

// Steps returns the number of updates in all epochs, for a schedule to span.
func (o *Options) Steps(samples int) int { return o.epochs() * o.stepsPerEpoch(samples) }

func (o *Options) epochs() int { return cmp.Or(o.MaxIterations, o.Epochs, defaultEpochs) }

func (o *Options) batchSize(samples int) int {
	return max(min(cmp.Or(o.BatchSize, samples), samples), 1)
}

func (o *Options) stepsPerEpoch(samples int) int { return (samples-1)/o.batchSize(samples) + 1 }

func (o *Options) validate() error {
	return cmp.Or(notNegative("the number of epochs", float64(o.Epochs)), notNegative("the batch size", float64(o.BatchSize)),
		require(o.Patience >= 0, "the patience", o.Patience, "not be negative"),
		require(o.Patience == 0 || o.Validation != nil, "without a validation loss, the patience", o.Patience, "be 0"))
}

// Trained is the result of [Train].
type Trained struct {
	optmath.Outcome
	// X holds the parameters after Epoch epochs: the last ones, or with
	// validation the best ones.
	X     []float64
	Epoch int
	// Loss is the mean over all samples at X, and Validation the held-out loss.
	Loss, Validation float64
	// State resumes the run. It is nil if the run diverged, or the rule is not
	// [Stateful].
	State *State
}

// Progress is what a [State] remembers of a training run.
type Progress struct {
	Samples   int       `json:"samples"`
	BatchSize int       `json:"batch_size"`
	Seed      uint64    `json:"seed"`
	Best      []float64 `json:"best,omitempty"` // the parameters with the lowest validation loss
	BestEpoch int       `json:"best_epoch"`
	BestLoss  float64   `json:"best_loss"`
}

// Train minimizes a loss from x0 by batch, mini-batch or stochastic descent.
// Each epoch visits every sample once, and its last batch may be short. A
// gradient that is not finite ends the run as diverged, before it reaches the
// parameters or the rule. The options may be nil.
func Train(ctx context.Context, loss Loss, x0 []float64, options *Options) (*Trained, error) {
	t, err := newTrainer(ctx, loss, x0, *cmp.Or(options, &Options{}))
	if err != nil {
		return nil, err
	}
	defer t.stepper.end()

	t.review()
	for !t.overflowed && !t.converged() && !t.outOfPatience() && !t.monitor.Exhausted() {
		if err := t.epoch(); err != nil {
			return nil, err
		}
	}
	return t.result()
}

type trainer struct {
	loss     Loss
	options  Options
	monitor  run.Monitor
	stepper  *stepper
	batches  *batches
	progress Progress

	x, grad    []float64
	safe       []float64 // x at the end of the latest epoch
	steps      int
	overflowed bool

	first, full evaluation // at x0, and at x
	fullIsAtX   bool
}

// evaluation is the loss over all samples.
type evaluation struct {
	loss, norm float64
	grad       []float64
}

func newTrainer(ctx context.Context, loss Loss, x0 []float64, o Options) (*trainer, error) {
	if loss.Batch == nil || loss.Samples <= 0 || len(x0) == 0 {
		return nil, run.BadInput("training needs a Batch function, samples and parameters; got %d samples and %d parameters", loss.Samples, len(x0))
	}
	if o.Rule == nil {
		o.Rule = NewAdam(defaultTrainingRate)
	}
	n, size := len(x0), o.batchSize(loss.Samples)
	monitor, badSettings := run.NewMonitor(ctx, &o.Settings, optmath.Settings{MaxIterations: o.epochs()})
	stepper, badRule := newStepper(o.Rule, o.Schedule, o.Clip, n)
	if err := cmp.Or(o.validate(), badSettings, badRule, run.CheckVector("x0", x0, n)); err != nil {
		return nil, err
	}
	t := &trainer{
		loss: loss, options: o, monitor: monitor, stepper: stepper, batches: newBatches(loss, size, o.Seed),
		progress: Progress{Samples: loss.Samples, BatchSize: size, Seed: o.Seed},
		x:        slices.Clone(x0), grad: make([]float64, n), safe: make([]float64, n), full: evaluation{grad: make([]float64, n)},
	}
	t.evaluate()
	if t.first = t.full; !run.Finite(t.first.loss) || !run.Finite(t.first.norm) {
		return nil, run.BadInput("the loss or its gradient is not finite at the starting parameters")
	}
	return t, t.begin(o.Resume)
}

func (t *trainer) begin(resume *State) (err error) {
	if resume != nil {
		saved, now := resume.Training, t.progress
		if saved == nil || saved.Samples != now.Samples || saved.BatchSize != now.BatchSize || saved.Seed != now.Seed {
			return run.BadInput("the state is not from training on %d samples in batches of %d with the seed %d", now.Samples, now.BatchSize, now.Seed)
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
	for k := t.steps % t.batches.count; k < t.batches.count; k++ {
		if t.monitor.Canceled() {
			return nil
		}
		at, err := t.stepper.prepare(t.steps, t.x)
		if err != nil {
			return err
		}
		t.batchGradient(at, k)
		if t.overflowed = !t.stepper.update(t.x, t.grad); t.overflowed {
			return nil
		}
		t.steps++
		t.fullIsAtX = false
	}
	if t.overflowed = !allFinite(t.x); !t.overflowed {
		t.monitor.Iterations++
		t.review()
	}
	return nil
}

func (t *trainer) batchGradient(at []float64, k int) {
	if t.fullIsAtX && t.batches.count == 1 && t.stepper.lookAheader == nil {
		copy(t.grad, t.full.grad)
		return
	}
	t.loss.Batch(t.grad, at, t.batches.next(k))
}

// evaluate finds the loss over all samples, with each batch weighted by its size.
func (t *trainer) evaluate() {
	if t.fullIsAtX {
		return
	}
	t.full.loss = 0
	clear(t.full.grad)
	for batch := range t.batches.inOrder() {
		weight := float64(len(batch)) / float64(t.loss.Samples)
		t.full.loss += weight * t.loss.Batch(t.grad, t.x, batch)
		floats.AddScaled(t.full.grad, weight, t.grad)
	}
	t.full.norm, t.fullIsAtX = floats.Norm(t.full.grad, 2), true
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
		if p := &t.progress; run.Finite(heldOut) && (p.Best == nil || heldOut < p.BestLoss) {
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
	if !allFinite(t.x) {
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
	case t.overflowed || !run.Finite(loss):
		return m.Finish(optmath.Diverged, "the loss or its gradient is not finite after %d steps; lower the rate, or clip", t.steps)
	case t.converged():
		return m.Finish(optmath.Converged, "the gradient's norm is %.3g, within %g of its first value %.3g", t.full.norm, m.Tolerance, t.first.norm)
	case t.outOfPatience():
		return m.Finish(optmath.Stopped, "stopped early: the validation loss was lowest at epoch %d, %d epochs ago", t.progress.BestEpoch, t.options.Patience)
	case m.Iterations < m.MaxIterations:
		return m.GiveUp("the loss is %.6g", loss)
	case farAbove(loss, t.first.loss):
		return m.Finish(optmath.Diverged, "the loss rose from %.3g to %.3g; lower the rate", t.first.loss, loss)
	case m.Tolerance > 0:
		return m.GiveUp("the gradient's norm is %.3g, above %g of its first value %.3g", t.full.norm, m.Tolerance, t.first.norm)
	}
	return m.Finish(optmath.Stopped, "took %d epochs; the loss went from %.6g to %.6g", m.Iterations, t.first.loss, loss)
}
