package cli

import (
	"fmt"
	"io"
	"math"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/dataset"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/report"
)

type predictCommand struct {
	table  tableFlags
	output string
}

func newPredict() *cobra.Command {
	var p predictCommand
	cmd := &cobra.Command{
		Use:   "predict MODEL FILE",
		Short: "Apply a saved model to a file, and score it if the target is there",
		Long: `Apply a model that linreg or svm wrote with --save to each row of FILE.
Columns are matched by name. A row that misses a feature gets an empty prediction.
The predictions are CSV. Without --output they go to standard output, and the
verdict to standard error.`,
		Example: `  optmath linreg houses.csv --target price --save model.json
  optmath predict model.json new.csv --output prices.csv`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return fmt.Errorf("predict takes a saved model and a data file, but got %s", report.Count(len(args), "file"))
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&p.output, "output", "", "write the predictions to this CSV `file`")
	p.table.registerFormat(cmd)
	attach(cmd, p.run)
	return cmd
}

func (p *predictCommand) run(inv *invocation, args []string) error {
	saved, err := loadModel(inv.ctx, args[0], int64(inv.maxMemory))
	if err != nil {
		return err
	}
	model, err := saved.predictor()
	if err != nil {
		return fmt.Errorf("%s: the model is damaged: %w", args[0], err)
	}
	o := p.table.options
	o.Schema, o.KeepIncomplete, o.KeepUnseen = saved.Schema, true, saved.Kind == svmKind
	file, err := inv.openData(args[1], o)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()

	out := &predictions{schema: saved.Schema}
	seconds := timed(func() {
		err = out.deliver(inv, p.output, func() error {
			return file.Scan(inv.ctx, func(block *dataset.Table) error { return predictBlock(inv, model, block, out) })
		})
	})
	if err != nil {
		return err
	}
	return p.report(inv, file, model, out, seconds)
}

// predictBlock predicts and scores the rows of a block, apart from incomplete ones.
func predictBlock(inv *invocation, model predictor, block *dataset.Table, out *predictions) error {
	incomplete := map[int]bool{}
	if dense, ok := block.X.(*mat.Dense); ok {
		for i := range dense.RawMatrix().Rows {
			if row := dense.RawRowView(i); !kernel.AllFinite(row) {
				clear(row) // models take only finite rows
				incomplete[i] = true
			}
		}
	}
	predicted, err := model.predict(inv.ctx, block.X)
	if err != nil {
		return err
	}
	for i, value := range predicted {
		if !incomplete[i] && block.Y != nil && !math.IsNaN(block.Y[i]) {
			model.score(value, block.Y[i])
		}
		out.add(value, !incomplete[i])
	}
	return nil
}

func (p *predictCommand) report(inv *invocation, file *dataset.File, model predictor, out *predictions, seconds float64) error {
	scores, scoresInWords := model.scores()
	outcome := optmath.Outcome{Status: optmath.Stopped, Message: "predicted " + report.Count(out.rows-out.skipped, "row")}
	if out.skipped > 0 {
		outcome.Message += fmt.Sprintf(", and left %d empty for a missing value", out.skipped)
	}
	if scoresInWords != "" {
		outcome.Message += "; " + scoresInWords
	}
	if out.toStandardOutput {
		inv.progress.clear()
		if !inv.quiet {
			_, _ = io.WriteString(inv.Stderr, describeTable(file))
		}
		_, err := fmt.Fprintln(inv.Stderr, report.Sentence(outcome.Message))
		return err
	}
	inv.printf("%s", describeTable(file))
	object := outcomeJSON(outcome, seconds)
	setTableJSON(&object, file)
	object.Set("incomplete_rows", out.skipped)
	if p.output == "" {
		object.Set("predictions", out.list)
	}
	return inv.finish(outcome, append(object, scores...))
}
