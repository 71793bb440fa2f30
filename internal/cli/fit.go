package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/curvefit"
	"github.com/optmath/optmath/internal/catalog"
	"github.com/optmath/optmath/internal/names"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/model"
)

type fitCommand struct {
	trainingFlags
	problem        problemFlags // for --x0, --st and --let
	options        curvefit.Options
	methods        []string
	loss           string
	weights, sigma string
	confidence     float64
	showCovariance bool
}

var fitMethods = []string{string(curvefit.LevenbergMarquardt), string(curvefit.GaussNewton)}

func newFit() *cobra.Command {
	c := &fitCommand{}
	cmd := &cobra.Command{
		Use:   "fit FILE MODEL",
		Short: "Fit a curve to data, with standard errors and no starting guess",
		Long: `fit finds the parameters of a model that make the sum of its squared residuals least.
Names in the model that are columns of FILE are data, and the others are parameters.
The left side may be a formula too, such as log(y). Without --x0, a start is searched for.`,
		Example: `  optmath fit enzyme.csv "rate = Vmax*conc/(Km + conc)"
  optmath fit enzyme.csv "rate = Vmax*conc/(Km + conc)" --sigma sd --st "Km >= 0" --plot fit.png
  optmath fit decay.csv "y = a*exp(-t/tau) + c" --loss huber:k=0.1 --save decay.json
  optmath fit decay.csv "y = a*exp(-t/tau) + c" --x0 a=1,tau=5,c=0 --method lm --method gauss-newton`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return fmt.Errorf(`fit takes a data file and a model in quotes, as in fit data.csv "y = a*exp(-k*t)", but got %s`, report.Count(len(args), "argument"))
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&c.problem.start, "x0", nil, "the `start`: k=0.1,a=2 by name, or 2,0.1 in the parameters' natural order; what it lacks is searched for")
	flags.StringArrayVar(&c.problem.constraints, "st", nil, "a bound or another `constraint` on the parameters; repeat for more")
	flags.StringArrayVar(&c.problem.lets, "let", nil, "make a name a `constant`, as in R=8.314; repeat for more")
	flags.StringVar(&c.weights, "weights", "", "a `column` of inverse variances, up to a common factor")
	flags.StringVar(&c.sigma, "sigma", "", "a `column` of known standard deviations, which are not rescaled")
	flags.StringVar(&c.loss, "loss", "squares", "the `loss`: squares, or huber:k=SIZE to lessen the pull of residuals beyond that size")
	flags.StringArrayVar(&c.methods, "method", nil, "the `method`: lm (default) or gauss-newton; repeat it to compare")
	flags.IntVar(&c.options.Starts, "starts", 0, "search with this many starts (default: until more stop helping)")
	flags.Float64Var(&c.options.Tolerance, "tol", 0, "the relative accuracy of the parameters (default 1e-10)")
	flags.IntVar(&c.options.MaxIterations, "max-iter", 0, "give up after this many iterations (default 2000)")
	flags.IntVar(&c.options.MaxEvaluations, "max-evals", 0, "give up after this many passes over the rows")
	flags.Float64Var(&c.confidence, "confidence", 0.95, "the `level` of the confidence intervals")
	flags.BoolVar(&c.showCovariance, "covariance", false, "print the covariance matrix of the parameters")
	flags.StringVar(&c.testPath, "test", "", "score the model on this `file`")
	flags.StringVar(&c.savePath, "save", "", "write the model to this JSON `file`, for predict")
	flags.BoolVar(&c.standardize, "standardize", false, "accepted as for the other models; with no penalty, it changes nothing")
	c.registerFormat(cmd)
	c.registerScoring(cmd, regressionMetrics)
	flags.Lookup("seed").Usage = "fixes the search for a start, the held-out rows and the folds"
	cmd.MarkFlagsMutuallyExclusive("weights", "sigma")
	cobra.CheckErr(errors.Join(flags.MarkHidden("index-shift"),
		cmd.RegisterFlagCompletionFunc("method", cobra.FixedCompletions(fitMethods, cobra.ShellCompDirectiveNoFileComp))))
	return solver(cmd, c.run)
}

// curveRun is the fit by one method.
type curveRun struct {
	*curvefit.Model
	history *history
	seconds float64
}

func (c *fitCommand) run(inv *invocation, args []string) error {
	if err := cmp.Or(c.check(true), c.checkFlags()); err != nil {
		return err
	}
	data, err := c.read(inv, args[0], args[1])
	if err != nil {
		return err
	}
	var runs []*curveRun
	for _, method := range c.methods {
		r := &curveRun{history: inv.watch(method, data.typed.Variables, objectiveColumn.titled(c.objectiveTitle()), gradNormColumn.titled(""), stepColumn)}
		r.seconds = timed(func() { r.Model, err = c.fit(inv.ctx, data, method, inv.settings(r.history)) })
		if r.Model == nil {
			return data.explain(err)
		}
		runs = append(runs, r)
	}
	chosen, err := c.choose(inv, data.rowNumbers(c.folds > 0), func(ctx context.Context, train model.Data, _ gridPoint) (model.Predictor, error) {
		return c.fitFold(ctx, data, train, inv.settings(nil))
	})
	if err != nil {
		return err
	}
	return c.report(inv, data, runs, chosen)
}

func (c *fitCommand) checkFlags() error {
	if c.methods == nil {
		c.methods = fitMethods[:1]
	}
	for i, method := range c.methods {
		if c.methods[i] = strings.ToLower(method); !slices.Contains(fitMethods, c.methods[i]) {
			return names.Unknown("method", method, fitMethods)
		}
	}
	for flag, count := range map[string]int{"max-iter": c.options.MaxIterations, "max-evals": c.options.MaxEvaluations, "starts": c.options.Starts} {
		if c.changed(flag) && count < 1 {
			return fmt.Errorf("--%s must be at least 1", flag)
		}
	}
	if !(0 < c.confidence && c.confidence < 1) {
		return fmt.Errorf("--confidence must lie between 0 and 1, such as 0.95; got %g", c.confidence)
	}
	loss := catalog.ParseSpec(c.loss)
	keys, err := catalog.LookUp("loss", loss.Name, map[string]catalog.Keys{"squares": nil, "huber": {"k": &c.options.Huber}})
	if err == nil {
		err = loss.Bind(keys)
	}
	if err == nil && loss.Name == "huber" && c.options.Huber <= 0 {
		err = errors.New("huber needs the size beyond which a residual is an outlier, as in huber:k=0.1; 1.345 times the noise is usual")
	}
	if err != nil {
		return fmt.Errorf("--loss: %w", err)
	}
	return nil
}

func (c *fitCommand) objectiveTitle() string {
	if c.options.Huber > 0 {
		return "Huber's loss"
	}
	return wordIf(c.sigma != "", "χ²", wordIf(c.weights != "", "weighted sum of squares", "sum of squares"))
}

func (c *fitCommand) fit(ctx context.Context, data *curveData, method string, shared optmath.Settings) (*curvefit.Model, error) {
	o := c.options
	o.MaxMemory, o.Observer, o.Method, o.Seed, o.Start = shared.MaxMemory, shared.Observer, curvefit.Method(method), c.seed, data.start
	if c.sigma != "" {
		o.Sigma = data.weights()
	} else {
		o.Weights = data.weights()
	}
	return curvefit.FitFormula(ctx, data.typed, &o)
}

// fitFold fits the rows whose numbers are in train.X.
func (c *fitCommand) fitFold(ctx context.Context, all *curveData, train model.Data, shared optmath.Settings) (model.Predictor, error) {
	part, err := all.subset(train.X)
	if err != nil {
		return nil, err
	}
	m, err := c.fit(ctx, part, c.methods[0], shared)
	if m == nil {
		return nil, err
	}
	return byRowNumber{m, all}, err
}
