package svm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/rows"
	"github.com/optmath/optmath/internal/run"
	"github.com/optmath/optmath/model"
)

// Train fits a support vector machine to the rows of x and their labels y. Of
// two labels, the larger is the class +1. More classes are trained one against
// one, in parallel. A *sparse.CSR stays sparse. The options may be nil.
//
// A run that ends early returns its best model, with its real gap, and an error.
func Train(ctx context.Context, x mat.Matrix, y []float64, options *Options) (*Model, error) {
	samples, o, err := checkInput(x, y, options)
	if err != nil {
		return nil, err
	}
	return train(ctx, samples, y, o)
}

func checkInput(x mat.Matrix, y []float64, options *Options) (*rows.Matrix, *Options, error) {
	o, err := options.withDefaults()
	if err != nil {
		return nil, nil, err
	}
	samples, err := rows.Of(x, o.MaxMemory)
	if err != nil {
		return nil, nil, err
	}
	if err := cmp.Or(check.Vector("y", y, samples.Rows), samples.CheckFinite(), checkWidth(o.MaxMemory, samples.Cols)); err != nil {
		return nil, nil, err
	}
	return samples, o, o.checkClasses(model.GroupByLabel(y))
}

// checkWidth refuses so many features that one vector of weights would not fit.
func checkWidth(maxMemory int64, features int) error {
	return check.Fits(maxMemory, 1, features, "leave out the columns that are empty")
}

// A polynomial's feature map is written out if it has few entries. If the
// kernel's values lose the gap to rounding, it may have the most.
const fewMonomials, mostMonomials = 200, 3000

// trainer holds what the pairs of classes share.
type trainer struct {
	*Options
	model.Classes
	given    *rows.Matrix
	x        *rows.Matrix // after scaling
	expanded bool         // x holds a polynomial kernel's feature map
	y        []float64
	scaling  *rows.Standardization // nil if x is as it was given
	monitor  run.Monitor
	workers  int
}

func train(ctx context.Context, x *rows.Matrix, y []float64, options *Options) (*Model, error) {
	o := *options
	monitor, err := run.NewMonitor(ctx, &o.Settings, optmath.Settings{Tolerance: defaultTolerance, MaxIterations: defaultIterations})
	if err != nil {
		return nil, err
	}
	t := &trainer{Options: &o, Classes: model.GroupByLabel(y), given: x, x: x, y: y, monitor: monitor, workers: 1}
	if err := t.prepareFeatures(); err != nil {
		return nil, err
	}
	t.expand(fewMonomials)
	m, err := t.model(ctx)
	if errors.Is(err, optmath.ErrStalled) && t.expand(mostMonomials) {
		t.monitor.Iterations = 0
		return t.model(ctx)
	}
	return m, err
}

// expand replaces the rows by their polynomial feature map, if that has at most so many entries.
func (t *trainer) expand(most float64) bool {
	if t.Kernel != Polynomial || t.expanded {
		return false
	}
	const copies = 3 // a pair's rows, and those centred
	count := t.function().Monomials(t.x.Cols)
	if count > most || count == 0 || t.monitor.Fits(copies*t.x.Rows, int(count), "") != nil {
		return false
	}
	t.x, t.expanded = t.function().Expand(t.x, t.x.Cols), true
	return true
}

// linear reports whether the machines are linear in the rows of t.x.
func (t *trainer) linear() bool { return t.Kernel == Linear || t.expanded }

func (t *trainer) model(ctx context.Context) (*Model, error) {
	m := &Model{
		Classes: t.Labels, Features: t.given.Cols, C: t.C,
		Kernel: t.Kernel, Gamma: t.Gamma, Coef0: t.Coef0, Degree: t.Degree, Expanded: t.expanded, prepared: new(decider),
	}
	var errs []error
	m.Machines, errs = t.trainPairs(ctx)
	for _, err := range errs {
		if errors.Is(err, optmath.ErrBadInput) {
			return nil, err
		}
	}
	worst := m.summarize(errs)
	if t.Kernel != Linear {
		m.scaling = t.scaling
	}
	if !t.linear() {
		m.keepSupportVectors(t.x)
	}
	if m.Status == optmath.Canceled {
		return m, fmt.Errorf("%w (%w)", m.Err(), cmp.Or(ctx.Err(), context.DeadlineExceeded))
	}
	return m, errs[worst]
}

// prepareFeatures standardizes if asked to, and chooses gamma. Distances do not
// depend on the origin, so RBF moves it to the data, where they keep their digits.
func (t *trainer) prepareFeatures() error {
	switch {
	case t.Standardize:
		t.scaling = new(t.x.Standardization(!t.NoIntercept || t.Kernel == RBF))
	case t.Kernel == RBF:
		t.scaling = new(t.x.Centering())
	}
	if t.scaling != nil {
		t.x = t.x.Standardized(*t.scaling)
	}
	norms := t.x.SquaredNorms()
	size := kernel.MaxAbs(norms)
	if t.Kernel != Linear {
		t.Gamma = cmp.Or(t.Gamma, 1/max(kernel.Sum(norms)/float64(len(norms)), 1/largestMagnitude))
		size = math.Pow(t.Gamma*size+t.Coef0, float64(max(t.Degree, 1)))
	}
	if !(size <= largestMagnitude) {
		return check.BadInput("the features are too large: their inner products pass %g; standardize them", largestMagnitude)
	}
	return nil
}

// trainPairs returns a machine for each pair of classes, and its error.
func (t *trainer) trainPairs(ctx context.Context) ([]Machine, []error) {
	list := pairs(len(t.Labels))
	machines, errs := make([]Machine, len(list)), make([]error, len(list))
	if len(list) == 1 {
		machines[0], errs[0] = t.trainPair(ctx, list[0], t.monitor)
		return machines, errs
	}
	unwatched := t.monitor
	unwatched.Observer, t.workers = nil, min(kernel.Workers(), len(list))
	// Many small pairs are handed out in batches, since each report wakes a thread.
	const batchesWanted = 1000
	batches := slices.Collect(slices.Chunk(count(0, len(list)), 1+len(list)/batchesWanted))
	var claimed atomic.Int64
	skipped := sync.OnceValues(func() (optmath.Outcome, error) { return unwatched.GiveUp("training did not begin") })
	done := make(chan []int, len(batches))
	for range t.workers {
		go func() {
			for b := int(claimed.Add(1)) - 1; b < len(batches); b = int(claimed.Add(1)) - 1 {
				for _, k := range batches[b] {
					if unwatched.Canceled() {
						machines[k], errs[k] = t.untrained(list[k], skipped)
					} else {
						machines[k], errs[k] = t.trainPair(ctx, list[k], unwatched)
					}
				}
				done <- batches[b]
			}
		}()
	}
	var total Evidence
	for range batches {
		for _, k := range <-done {
			if total.add(machines[k].Evidence); machines[k].Iterations > 0 {
				t.monitor.Iterations++
				t.monitor.Observe(optmath.Iteration{F: total.Primal, Gap: total.RelativeGap})
			}
		}
	}
	return machines, errs
}

// untrained returns the machine w = 0, b = 0 for a pair that there was no time for.
func (t *trainer) untrained(classes pair, outcome func() (optmath.Outcome, error)) (m Machine, err error) {
	m.Negative, m.Positive = t.Labels[classes.negative], t.Labels[classes.positive]
	m.Primal = t.cost(m.Negative)*float64(len(t.Members[classes.negative])) + t.cost(m.Positive)*float64(len(t.Members[classes.positive]))
	m.RelativeGap = 1
	m.Outcome, err = outcome()
	return m, err
}
