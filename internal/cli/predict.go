package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/dataset"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/model"
	"github.com/optmath/optmath/svm"
)

type predictCommand struct {
	table       tableFlags
	output      string
	interval    float64
	probability bool
}

func newPredict() *cobra.Command {
	var p predictCommand
	cmd := &cobra.Command{
		Use:   "predict MODEL FILE",
		Short: "Apply a saved model to a file, and score it if the target is there",
		Long: `Apply a model that --save or model.Save wrote to each row of FILE.
Columns are matched by name. A row that misses a feature gets an empty prediction.
The predictions are CSV. Without --output they go to standard output, and the
verdict to standard error.`,
		Example: `  optmath linreg houses.csv --target price --save model.json
  optmath predict model.json new.csv --output prices.csv
  optmath predict model.json new.csv --interval 0.95`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return fmt.Errorf("predict takes a saved model and a data file, but got %s", report.Count(len(args), "file"))
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&p.output, "output", "", "write the predictions to this CSV `file`")
	cmd.Flags().Float64Var(&p.interval, "interval", 0, "add the intervals of each prediction at this `level`, such as 0.95")
	cmd.Flags().BoolVar(&p.probability, "probability", false, "add the probability of each class")
	p.table.registerFormat(cmd)
	attach(cmd, func(inv *invocation, args []string) error {
		if cmd.Flags().Changed("interval") && !(0 < p.interval && p.interval < 1) {
			return fmt.Errorf("--interval must lie between 0 and 1, such as 0.95; got %g", p.interval)
		}
		return p.run(inv, args)
	})
	return cmd
}

func (p *predictCommand) run(inv *invocation, args []string) error {
	saved, err := loadModel(inv.ctx, args[0], int64(inv.maxMemory))
	if err != nil {
		return err
	}
	further, err := p.furtherColumns(saved)
	if err != nil {
		return err
	}
	_, measuresDistances := saved.Model.(*svm.Model)
	o := p.table.options
	o.Schema, o.KeepIncomplete, o.KeepUnseen = saved.Schema, true, measuresDistances
	file, err := inv.openData(args[1], o)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()

	out := &predictions{schema: saved.Schema, further: further}
	score := &model.Score{Classifier: saved.Model.Signature().Classes != nil}
	seconds := timed(func() {
		err = out.deliver(inv, p.output, func() error {
			return file.Scan(inv.ctx, func(block *dataset.Table) error { return predictBlock(inv.ctx, saved.Model, block, out, score) })
		})
	})
	if err != nil {
		return err
	}
	return p.report(inv, file, score, out, seconds)
}

func (p *predictCommand) report(inv *invocation, file *dataset.File, score *model.Score, out *predictions, seconds float64) error {
	outcome := optmath.Outcome{Status: optmath.Stopped, Message: "predicted " + report.Count(out.rows-out.skipped, "row")}
	if out.skipped > 0 {
		outcome.Message += fmt.Sprintf(", and left %d empty for a missing value", out.skipped)
	}
	if score.Rows() > 0 {
		outcome.Message += "; " + describeScore(score, "")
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
		out.setJSON(&object)
	}
	if score.Rows() > 0 {
		object.Set("scored_rows", score.Rows())
		setScoreJSON(&object, score)
	}
	return inv.finish(outcome, object)
}
