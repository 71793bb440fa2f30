package cli

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/dataset"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/model"
	"github.com/optmath/optmath/svm"
)

func newSVM() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "svm [FILE]",
		Short: "Train a support vector machine, and prove it by its duality gap",
		Long: `Minimize ½‖w‖² + C Σ max(0, 1 − y(w·x + b)) on a CSV or LIBSVM file, until the
duality gap is within the tolerance. The intercept b is not penalized, and the
features are used as they are. More than two classes are trained one against one.`,
		Example: `  optmath svm
  optmath svm flowers.csv --target species --standardize --save model.json
  optmath svm train.txt --kernel rbf --gamma 0.1 --test test.txt
  optmath svm train.txt --kernel rbf --c 1,10,100 --gamma 0.01,0.1 --holdout 0.2
  optmath svm train.txt --method exact --method sgd:epochs=20`,
	}
	flags := &svmFlags{}
	flags.register(cmd)
	return solver(cmd, flags.run)
}

// svmRun is one trained model, with its scores.
type svmRun struct {
	method      string
	model       *svm.Model
	history     *history
	seconds     float64
	samples     []svm.Sample // nil with more than two classes
	train, test *model.Score // nil if there is no such score
}

func fourPoints() *trainingData {
	return &trainingData{
		schema:  model.Columns([]string{"x1", "x2"}, "y"),
		table:   &dataset.Table{X: mat.NewDense(4, 2, []float64{1, 1, 2, 3, -1, -1, -3, -2}), Y: []float64{1, 1, -1, -1}},
		example: "the textbook's four points: (1, 1) and (2, 3) against (−1, −1) and (−3, −2)",
	}
}

func (f *svmFlags) run(inv *invocation, args []string) error {
	methods, err := f.parseMethods(len(args) > 0)
	if err != nil {
		return err
	}
	data, err := f.open(inv, args, fourPoints)
	if err != nil {
		return err
	}
	chosen, err := f.choose(inv, data, func(ctx context.Context, train model.Data, at gridPoint) (model.Predictor, error) {
		return svm.Train(ctx, train.X, train.Y, methods[0].at(at, data.weightsFor(train.Y), inv.settings(nil)))
	})
	if err != nil {
		return err
	}
	var runs []*svmRun
	for _, method := range methods {
		run, err := f.train(inv, data, method, chosen)
		if err != nil {
			return err
		}
		runs = append(runs, run)
	}
	if err := f.saveUnlessWorse(inv, data, runs[0].model); err != nil {
		return err
	}
	if err := inv.plotSVM(data, runs); err != nil {
		return err
	}
	if inv.readable() {
		f.print(inv, data, chosen, runs)
	}
	// The first run that failed gives the verdict, or else the first of all.
	deciding := runs[max(0, slices.IndexFunc(runs, func(r *svmRun) bool { return r.model.Err() != nil }))]
	var object report.Object
	if inv.json {
		object = svmJSON(data, chosen, deciding, runs)
	}
	return inv.finish(deciding.model.Outcome, object)
}

// saveUnlessWorse writes even a model that was cut short, as it has its gap, but never over a file.
func (f *svmFlags) saveUnlessWorse(inv *invocation, data *trainingData, m *svm.Model) error {
	if f.savePath != "" && (math.IsInf(m.Primal, 1) || len(m.Machines) > 1 && notBegun(&m.Machines[len(m.Machines)-1])) {
		m.Message += "; the model is not saved"
		return nil
	}
	if f.savePath != "" && m.Err() != nil && inv.exists(f.savePath) {
		m.Message += "; the model is not saved, as it would replace " + f.savePath
		return nil
	}
	return f.save(inv, data.schema, m)
}

// notBegun reports whether time ran out before a pair of classes had its turn.
func notBegun(m *svm.Machine) bool { return m.Status == optmath.Canceled && m.Iterations == 0 }

// train trains on all rows, and scores the model.
func (f *svmFlags) train(inv *invocation, data *trainingData, method svmMethod, chosen *choice) (_ *svmRun, err error) {
	run := &svmRun{method: method.name, history: inv.watch(method.name, nil, objectiveColumn.titled("primal"), gapColumn)}
	options := method.at(chosen.at, data.classWeights, inv.settings(run.history))
	run.seconds = chosen.seconds + timed(func() { run.model, err = svm.Train(inv.ctx, data.table.X, data.table.Y, options) })
	if run.model == nil {
		return nil, err
	}
	chosen.qualify(&run.model.Outcome)
	return run, f.score(inv.ctx, data, run)
}

func (f *svmFlags) score(ctx context.Context, data *trainingData, r *svmRun) error {
	if r.model.Kernel == svm.Linear && len(r.model.Machines) == 1 {
		ctx = context.WithoutCancel(ctx) // one pass is worth it, even after time has run out
	}
	p, err := r.predict(ctx, dataOf(data.table))
	if errors.Is(err, optmath.ErrCanceled) {
		if r.model.Err() == nil {
			r.model.Status, r.model.Message = optmath.Canceled, r.model.Message+", but the run ended before the model was scored"
		}
		return nil
	} else if err != nil {
		return err
	}
	r.train = &model.Score{Classifier: true}
	r.train.Add(p)
	scores, err := f.scoreTest(ctx, data, r.model)
	r.test = scores[0]
	data.noteUnscored(&r.model.Outcome, r.test)
	return err
}

// predict applies the model to its training rows. With two classes, the same pass gives each row's margin.
func (r *svmRun) predict(ctx context.Context, data model.Data) (p model.Predictions, err error) {
	if len(r.model.Classes) > 2 {
		return model.Predict(ctx, r.model, data)
	}
	r.samples, err = r.model.Samples(ctx, data.X, data.Y)
	p = model.Predictions{Truth: data.Y, Predicted: slices.Repeat(r.model.Classes[:1], len(data.Y))}
	for i, sample := range r.samples {
		if sample.Decision > 0 {
			p.Predicted[i] = r.model.Classes[1]
		}
	}
	return p, err
}
