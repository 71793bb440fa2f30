package firstorder

import (
	"cmp"
	"context"
	"math"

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
	// Full, if set, does what Batch would for all samples, where it can be faster.
	Full func(grad, x []float64) float64
	// Steps, if set, does x ← x − rates[k]·∇fᵢ(x) for each i = samples[k] in turn.
	// It replaces Batch for single samples under plain [SGD] with no clipping, so
	// that a step can cost as little as a sparse sample does.
	Steps func(x []float64, samples []int, rates []float64)
	// Prefetch, if set, is told of each shuffled sample a little before its
	// batch, so that it can start to bring it into the processor's cache.
	// With it, more than 65,536 samples are shuffled in a way that is kinder to
	// memory: runs of 32 neighbours first, then within windows of 4,096.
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
	// Epochs is the number of passes, 100 by default. If MaxIterations is set too, the smaller holds.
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
func (o *Options) Steps(samples int) int {
	perEpoch := max(o.stepsPerEpoch(samples), 1)
	return min(o.epochs(), math.MaxInt/perEpoch) * perEpoch
}

func (o *Options) epochs() int { return cmp.Or(run.Epochs(o.Epochs, o.MaxIterations), defaultEpochs) }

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
