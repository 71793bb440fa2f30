package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/catalog"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/report"
)

var comparedByDefault = []string{"newton", "cg", "bfgs", "lbfgs", "gonum-bfgs", "gonum-lbfgs"}

type compareCommand struct {
	problem  problemFlags
	methods  []string
	limits   optmath.Settings
	steps    int
	rate     float64
	search   optmath.LineSearch
	stepping stepFlags
}

// entrant is one method of a comparison.
type entrant struct {
	*attempt
	bytes uint64 // allocated by its run
}

func newCompare() *cobra.Command {
	c := &compareCommand{problem: problemFlags{fallback: exampleRosenbrock, point: "x0", maximizes: true}}
	cmd := &cobra.Command{
		Use:   "compare [FORMULA]",
		Short: "Run several methods on one problem, side by side",
		Long: `compare gives each method's iterations, evaluations, time, memory and measured order of convergence.
The minimizers are ` + strings.Join(catalog.MinimizerNames(), ", ") + `.
The first-order rules are ` + strings.Join(catalog.RuleNames(), ", ") + ".",
		Example: `  optmath compare
  optmath compare --example rosenbrock --dim 2000
  optmath compare --example valley --steps 50 --method sgd:lr=0.02 --method sgd:lr=0.09 --method adam
  optmath compare --example saddle --plot race.gif`,
	}
	c.problem.register(cmd)
	cmd.Flags().StringArrayVar(&c.methods, "method", comparedByDefault, "a `method`, as name or name:key=value; repeat for more")
	c.stepping.register(cmd, 0, "stop each method after this many steps (default: run to convergence)",
		"the learning rate of rules that have none of their own (default 0.1), or the first step of a line search (default 1)")
	cmd.Flags().Float64Var(&c.limits.Tolerance, "tol", 0, "the relative accuracy (default: each method's own)")
	known := append(catalog.MinimizerNames(), catalog.RuleNames()...)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("method", cobra.FixedCompletions(known, cobra.ShellCompDirectiveNoFileComp)))
	return solver(cmd, c.run)
}

func (c *compareCommand) run(inv *invocation, args []string) error {
	o, err := c.stepping.options()
	if err != nil {
		return err
	}
	c.rate, c.steps, c.search = o.Rate, o.Steps, o.LineSearch
	if pictureFormat(inv.plotPath) == "gif" && len(args) == 0 {
		c.stageRace()
	}
	p, err := c.problem.load(inv, args)
	if err != nil {
		return err
	}
	return c.compare(inv, p)
}

func (c *compareCommand) compare(inv *invocation, p *problem) error {
	methods := make([]optmath.Method, len(c.methods))
	for i, name := range c.methods {
		var err error
		if methods[i], err = (catalog.Options{Rate: c.rate, Steps: c.steps, LineSearch: c.search}).Method(catalog.ParseSpec(name)); err != nil {
			return err
		}
	}
	entrants, attempts, seconds := make([]entrant, len(methods)), make([]*attempt, len(methods)), 0.0
	for i, method := range methods {
		var err error
		if entrants[i], err = c.enter(inv, p, c.methods[i], method); err != nil {
			return err
		}
		attempts[i], seconds = entrants[i].attempt, seconds+entrants[i].seconds
	}

	inv.printf("%s\nfrom %s\n", p.describe(), p.describePoint(p.start))
	inv.table(comparisonTable(entrants))
	for _, e := range entrants {
		if e.Err() != nil {
			inv.printf("  %s: %s\n", e.method, e.Message)
		}
	}
	best := bestAttempt(attempts)
	outcome := summarize(attempts, best)
	o := outcomeJSON(outcome, seconds)
	if inv.json {
		o.Set("objective", p.inUserSense(best.F))
		o.Set("variables", p.Variables)
		o.Set("x", best.X)
		o.Set("runs", runsJSON(inv, entrants))
	}
	if err := inv.plotAttempts(p, attempts); err != nil {
		return err
	}
	return inv.finish(outcome, o)
}

// enter runs one method. A short run is repeated unwatched for its time and
// memory, which watching it would swamp.
func (c *compareCommand) enter(inv *invocation, p *problem, name string, method optmath.Method) (e entrant, err error) {
	const shortRun = 0.1 // seconds
	e.bytes = allocated(func() { e.attempt, err = inv.attempt(p, name, method, c.limits, true) })
	if err != nil {
		return e, err
	}
	if e.seconds < shortRun && inv.ctx.Err() == nil {
		f, settings := p.Objective.Function(), c.limits
		settings.MaxMemory = int64(inv.maxMemory)
		e.bytes = allocated(func() { e.seconds = timed(func() { _, _ = method.Minimize(inv.ctx, f, p.start, &settings) }) })
	}
	return e, nil
}

func allocated(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// bestAttempt prefers an answer to none, then a verdict that ends the search, and
// then the lower objective.
func bestAttempt(attempts []*attempt) *attempt {
	rank := func(a *attempt) int {
		return slices.Index([]optmath.Status{optmath.Canceled, optmath.Stopped, optmath.Converged, optmath.Unbounded}, a.Status)
	}
	return slices.MinFunc(attempts, func(a, b *attempt) int { return cmp.Or(rank(b)-rank(a), cmp.Compare(a.F, b.F)) })
}

// summarize words the outcome of the whole: a comparison fails only if it was cut
// short, or if its best run did.
func summarize(attempts []*attempt, best *attempt) optmath.Outcome {
	counts := map[optmath.Status]int{}
	for _, a := range attempts {
		if a.Status == optmath.Canceled {
			return a.Outcome
		}
		counts[a.Status]++
	}
	methods := report.Count(len(attempts), "method")
	tally := fmt.Sprintf("%d of %s converged", counts[optmath.Converged], methods)
	switch stopped := counts[optmath.Stopped]; {
	case stopped > 0 && counts[optmath.Converged] == 0:
		tally = fmt.Sprintf("%d of %s took the requested steps", stopped, methods)
	case stopped > 0:
		tally += fmt.Sprintf(" and %d took the requested steps", stopped)
	}
	outcome := best.Outcome
	if best.Err() == nil {
		outcome.Message = fmt.Sprintf("%s; the best f is %s, by %s", tally, report.Number(best.problem.inUserSense(best.F)), best.method)
	}
	return outcome
}

func comparisonTable(entrants []entrant) *report.Table {
	const digits, millisecond, kilobyte = 3, 1e-3, 1e3
	var table report.Table
	table.Header("method", "status", "iterations", "f calls", "∇f calls", "∇²f calls", "f", "‖∇f‖", "order", "ms", "kB")
	for _, e := range entrants {
		calls := e.Evaluations
		order, _ := e.order()
		table.Row(e.method, string(e.Status), e.Iterations, calls.Func, calls.Grad, calls.Hess+calls.HessVec,
			e.problem.inUserSense(e.F), report.Numeral(report.Digits(kernel.Norm(e.Gradient), digits)), cmp.Or(string(order), "–"),
			report.Numeral(fmt.Sprintf("%.3f", e.seconds/millisecond)), report.Numeral(fmt.Sprintf("%.1f", float64(e.bytes)/kilobyte)))
	}
	return &table
}

func runsJSON(inv *invocation, entrants []entrant) []report.Object {
	runs := make([]report.Object, len(entrants))
	for i, e := range entrants {
		runs[i] = e.json(e.kind(inv))
		order, _ := e.order()
		runs[i].Set("order", order)
		runs[i].Set("memory_bytes", e.bytes)
	}
	return runs
}
