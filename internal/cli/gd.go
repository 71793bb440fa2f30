package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/firstorder"
	"github.com/optmath/optmath/inspect"
	"github.com/optmath/optmath/internal/catalog"
)

const (
	defaultGDSteps      = 100
	stepsToReachTol     = 100_000
	firstLineSearchRate = 1
)

type gdCommand struct {
	problem               problemFlags
	methods               []string
	schedule, lineSearch  string
	rate, tolerance, clip float64
	steps                 int
	savePath, resumePath  string
}

func newGD() *cobra.Command {
	g := &gdCommand{problem: problemFlags{fallback: exampleSquare, point: "x0", maximizes: true}}
	cmd := &cobra.Command{
		Use:   "gd [FORMULA]",
		Short: "Take steps of gradient descent, momentum, Adam and their kin",
		Long: `gd takes a fixed number of first-order steps and explains what they did: whether the rate was stable,
which variable oscillated, and how fast the gradient shrank beside what the curvature predicts.

A method or schedule is name:key=value,key=value. The keys are PyTorch's, and lr is always one.

` + catalog.DescribeKeys(),
		Example: `  optmath gd "x^2" --x0 2 --lr 0.1 --steps 100
  optmath gd "0.1x^2 + 2y^2" --x0 -5,-2 --lr 0.6 --steps 20 --method momentum:beta=0.5
  optmath gd --example rosenbrock --method adamw --steps 2000 --schedule cosine:warmup=100 --clip 1
  optmath gd --example valley --line-search exact --tol 1e-6`,
	}
	g.problem.register(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&g.methods, "method", []string{"sgd"}, "the update `rule`; repeat it to compare")
	flags.Float64Var(&g.rate, "lr", catalog.DefaultRate, "the learning rate; a line search tries it first, and then it defaults to 1")
	flags.IntVar(&g.steps, "steps", defaultGDSteps, "the number of steps; with --tol, the most, and then it defaults to 100000")
	flags.Float64Var(&g.tolerance, "tol", 0, "stop once x is within this relative distance of a minimum")
	flags.StringVar(&g.schedule, "schedule", "", "change the rate by this `schedule`")
	flags.Float64Var(&g.clip, "clip", 0, "shorten each gradient to at most this `norm`")
	flags.StringVar(&g.lineSearch, "line-search", "fixed", searchUsage)
	flags.StringVar(&g.savePath, "save", "", "write x and the rule's state to this JSON `file`")
	flags.StringVar(&g.resumePath, "resume", "", "go on from this saved `file`, until --steps steps in all")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("method", cobra.FixedCompletions(catalog.RuleNames(), cobra.ShellCompDirectiveNoFileComp)))
	return solver(cmd, g.run)
}

// gdRun is a finished run with all that is reported of it.
type gdRun struct {
	*optmath.Result
	problem   *problem
	descent   firstorder.Descent
	rule      catalog.UpdateRule
	diagnosis firstorder.Diagnosis
	kind      inspect.PointKind
	seconds   float64
}

func (g *gdCommand) run(inv *invocation, args []string) error {
	p, err := g.problem.load(inv, args)
	if err != nil {
		return err
	}
	if !g.problem.flags.Changed("steps") && g.tolerance > 0 {
		g.steps = stepsToReachTol
	}
	if len(g.methods) > 1 {
		return g.compare(inv, p)
	}
	r := &gdRun{problem: p}
	if err := g.configure(inv.ctx, r); err != nil {
		return err
	}
	rate := rateColumn
	if r.descent.Schedule == nil && r.descent.LineSearch == firstorder.FixedRate {
		rate = rate.titled("")
	}
	h := inv.watch(g.methods[0], p.Variables, objectiveColumn, gradNormColumn, rate, stepColumn.titled(""))
	if err := g.descend(inv, r, inv.settings(h)); err != nil {
		return err
	}

	inv.printf("%s\nfrom %s\n%s\n", p.describe(), p.describePoint(p.start), g.describe(r))
	h.print("step")
	r.printFindings(inv)
	if err := errors.Join(g.save(inv, r), inv.plotDescent(p, h)); err != nil {
		return err
	}
	return inv.finish(r.Outcome, r.json(g.methods[0]))
}

// compare sets several rules side by side.
func (g *gdCommand) compare(inv *invocation, p *problem) error {
	for _, flag := range []string{"schedule", "clip", "line-search", "save", "resume"} {
		if g.problem.flags.Changed(flag) {
			return fmt.Errorf("--%s takes one --method at a time", flag)
		}
	}
	if g.steps < 1 {
		return errors.New("--steps must be at least 1")
	}
	limits := optmath.Settings{Tolerance: g.tolerance, MaxIterations: g.steps}
	return (&compareCommand{methods: g.methods, limits: limits, steps: g.steps, rate: g.rate}).compare(inv, p)
}

// configure turns the flags into a descent.
func (g *gdCommand) configure(ctx context.Context, r *gdRun) (err error) {
	d := &r.descent
	search, err := catalog.NewLineSearch(catalog.ParseSpec(g.lineSearch))
	if err != nil {
		return err
	}
	*d = catalog.WithSearch(*d, search)
	if !g.problem.flags.Changed("lr") && d.LineSearch != firstorder.FixedRate {
		g.rate = firstLineSearchRate
	}
	method := catalog.ParseSpec(g.methods[0])
	if slices.Contains(catalog.MinimizerNames(), method.Name) {
		return fmt.Errorf("%s is not an update rule: use minimize --method %[1]s", method.Name)
	}
	if r.rule, err = catalog.NewRule(method, g.rate); err != nil {
		return err
	}
	d.Rule, d.Clip = r.rule, g.clip
	if d.Schedule, err = catalog.NewSchedule(catalog.ParseSpec(g.schedule), r.rule.LearningRate(), g.steps); err != nil {
		return err
	}
	if g.savePath != "" && d.LineSearch != firstorder.FixedRate {
		return errors.New("--save: a line search keeps no state; go on from its last point with --x0")
	}
	d.Resume, err = g.loadState(ctx)
	return err
}

func (g *gdCommand) descend(inv *invocation, r *gdRun, settings optmath.Settings) (err error) {
	var watcher firstorder.Watcher
	show := settings.Observer
	settings.Tolerance = g.tolerance
	settings.Observer = func(it optmath.Iteration) {
		if watcher.Observe(it); show != nil {
			it.F = r.problem.inUserSense(it.F)
			show(it)
		}
	}
	f, start := r.problem.Objective.Function(), r.problem.start
	r.seconds = timed(func() { r.Result, err = r.descent.Run(inv.ctx, f, start, g.steps, &settings) })
	if r.Result == nil {
		return err
	}
	if r.diagnosis, err = watcher.Diagnose(inv.ctx, r.descent, f); err != nil {
		return err
	}
	r.explainDivergence()
	// An interrupted run still reports its point, though not the kind.
	kind, _ := inspect.Kind(inv.ctx, r.problem.typed.Function(), r.X, start)
	r.kind = cmp.Or(kind, inspect.Inconclusive)
	return nil
}

func (g *gdCommand) loadState(ctx context.Context) (*firstorder.State, error) {
	if g.resumePath == "" {
		return nil, nil
	}
	state, err := readFile(ctx, g.resumePath, firstorder.LoadState)
	if err != nil {
		return nil, fmt.Errorf("--resume: %w", err)
	}
	if state.Steps >= g.steps {
		return nil, fmt.Errorf("--resume %s has taken %d steps, and --steps counts those too: ask for more than %[2]d", g.resumePath, state.Steps)
	}
	return state, nil
}

// save leaves an old file alone if the run diverged: that is the state to go back to.
func (g *gdCommand) save(inv *invocation, r *gdRun) error {
	if g.savePath == "" {
		return nil
	}
	if r.Status == optmath.Diverged {
		r.Message += "; nothing was saved"
		return nil
	}
	return inv.writeFile(g.savePath, firstorder.Capture(r.rule, r.X).Save)
}
