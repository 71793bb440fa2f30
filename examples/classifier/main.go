// Classifier trains one small neural network with six optimizers from the same
// start, and prints their training and validation curves.
//
//	go run ./examples/classifier                        # synthetic spirals
//	go run ./examples/classifier -target species FILE   # a table of your own
//
// Each run has a cosine schedule with warm-up, clips its gradients, and keeps
// the parameters of its best epoch.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/signal"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/dataset"
	"github.com/optmath/optmath/firstorder"
)

type config struct {
	file, plot                          string
	table                               dataset.Options
	hidden, epochs, batchSize, patience int
	clip                                float64
	seed                                uint64
}

func main() {
	var c config
	flag.StringVar(&c.table.Target, "target", "", "the column of classes (default: the last)")
	flag.Func("drop", "a column to leave out; may be repeated", func(name string) error {
		c.table.Drop = append(c.table.Drop, name)
		return nil
	})
	flag.StringVar(&c.table.Encoding, "encoding", "", "the file's text encoding, if not UTF-8 or UTF-16")
	flag.IntVar(&c.hidden, "hidden", 24, "hidden units")
	flag.IntVar(&c.epochs, "epochs", 100, "passes over the training samples")
	flag.IntVar(&c.batchSize, "batch-size", 32, "samples in a batch; 0 for all")
	flag.IntVar(&c.patience, "patience", 0, "stop after so many epochs without a better validation loss")
	flag.Float64Var(&c.clip, "clip", 1, "the largest norm of a gradient; 0 for any")
	flag.Uint64Var(&c.seed, "seed", 1, "the seed of the split, the start and the shuffling")
	flag.StringVar(&c.plot, "plot", "", "draw the curves in this PNG, SVG or PDF `file`")
	flag.Parse()
	c.file = flag.Arg(0)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := errors.New("expected at most one file, after the flags")
	if flag.NArg() <= 1 {
		_, err = compare(ctx, c, os.Stdout)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "classifier:", err)
		os.Exit(2)
	}
}

type optimizer struct {
	name string
	rule interface {
		firstorder.Rule
		firstorder.Rated
	}
}

func optimizers(net *network) []optimizer {
	adamW := firstorder.NewAdamW(0.03)
	adamW.Exempt = []firstorder.Span{net.first.biases, net.second.biases}
	return []optimizer{
		{"momentum", &firstorder.SGD{Rate: 0.2, Momentum: 0.9}},
		{"nesterov", firstorder.NewNAG(0.2)},
		{"adam", firstorder.NewAdam(0.03)},
		{"adamw", adamW},
		{"rmsprop", firstorder.NewRMSProp(0.02)},
		{"adagrad", firstorder.NewAdaGrad(0.3)},
	}
}

// run is one optimizer's training. Its curves have an entry for the start and
// for each epoch.
type run struct {
	*firstorder.Trained
	name              string
	rate, accuracy    float64
	train, validation []float64
}

func compare(ctx context.Context, c config, out io.Writer) ([]run, error) {
	random := rand.New(rand.NewPCG(c.seed, 0))
	d, err := c.load(ctx, random)
	if err := cmp.Or(err, checkPlotName(c.plot)); err != nil {
		return nil, err
	}
	features := len(d.samples[0].features)
	if most := mostNumbers / (features + d.classes); c.hidden < 1 || c.hidden > most || c.epochs < 1 {
		return nil, fmt.Errorf("-hidden must lie between 1 and %d, and -epochs be at least 1", most)
	}
	net := newNetwork(features, c.hidden, d.classes)
	e := experiment{config: c, net: net, start: net.start(random)}
	e.train, e.heldOut = d.split(random)
	fmt.Fprintf(out, "%s: %d samples to train on, %d held out\nnetwork: %d features, %d tanh units, %d classes\n",
		d.name, len(e.train), len(e.heldOut), features, c.hidden, d.classes)

	var runs []run
	for _, o := range optimizers(net) {
		r, err := e.run(ctx, o)
		if errors.Is(err, optmath.ErrBadInput) {
			return nil, err
		}
		runs = append(runs, r) // a run that diverged or was interrupted says so in the report
	}
	return runs, errors.Join(report(out, runs), drawCurves(c.plot, runs))
}

func (c config) load(ctx context.Context, random *rand.Rand) (data, error) {
	if c.file == "" {
		return spirals(random), nil
	}
	return readTable(ctx, c.file, c.table)
}

// experiment is what all runs share.
type experiment struct {
	config
	net            *network
	start          []float64
	train, heldOut []sample
}

func (e experiment) run(ctx context.Context, o optimizer) (r run, err error) {
	const warmUpOneIn = 20
	r = run{name: o.name, rate: o.rule.LearningRate()}
	options := firstorder.Options{Rule: o.rule, Epochs: e.epochs, BatchSize: e.batchSize, Clip: e.clip, Patience: e.patience, Seed: e.seed}
	steps := options.Steps(len(e.train))
	options.Schedule = firstorder.Cosine{Rate: r.rate, Warmup: steps / warmUpOneIn, Steps: steps}
	options.Validation = func(x []float64) float64 {
		loss, _ := e.net.score(x, e.heldOut)
		return loss
	}
	options.Observer = func(epoch optmath.Iteration) {
		r.train, r.validation = append(r.train, epoch.F), append(r.validation, epoch.Validation)
	}
	if r.Trained, err = firstorder.Train(ctx, e.net.loss(e.train), e.start, &options); r.Trained != nil {
		_, r.accuracy = e.net.score(r.X, e.heldOut)
	}
	return r, err
}
