package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/internal/catalog"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/neldermead"
)

type minimizeCommand struct {
	problem  problemFlags
	methods  []string
	limits   optmath.Settings
	stepping stepFlags
	many     startsFlags
	asked    catalog.Options // what those flags say
}

func newMinimize() *cobra.Command {
	m := &minimizeCommand{problem: problemFlags{fallback: exampleRosenbrock, point: "x0", constrained: true, maximizes: true}}
	cmd := &cobra.Command{
		Use:   "minimize [FORMULA]",
		Short: "Solve a problem to convergence, with or without constraints",
		Long: `minimize finds a local minimum of a formula, and says how it knows.
It picks the method from the problem, unless --method names one. Without constraints, the methods are
` + strings.Join(catalog.MinimizerNames(), ", ") + ".\nWith --st, they are " + constrainedMethodNames() + ".",
		Example: `  optmath minimize "100(y - x^2)^2 + (1 - x)^2" --x0 -1.2,1
  optmath minimize --example rosenbrock --dim 2000 --method lbfgs:memory=5
  optmath minimize "x^2 + 4y^2" --x0 4,1 --method dfp:h0=identity --line-search exact --steps 2
  optmath minimize "x*y" --maximize --st "x + y <= 10" --x0 1,1
  optmath minimize "x^2 + 10sin(3x)" --st "-5 <= x <= 5" --starts 30`,
	}
	m.register(cmd)
	return solver(cmd, m.run)
}

func (m *minimizeCommand) register(cmd *cobra.Command) {
	m.problem.register(cmd)
	cmd.Flags().StringArrayVar(&m.methods, "method", nil, "the `method`, as name or name:key=value; repeat it to compare")
	cmd.Flags().Float64Var(&m.limits.Tolerance, "tol", 0, "the relative accuracy (default: the method's own)")
	cmd.Flags().IntVar(&m.limits.MaxIterations, "max-iter", 0, "give up after this many iterations (default: the method's own)")
	cmd.Flags().IntVar(&m.limits.MaxEvaluations, "max-evals", 0, "give up after this many evaluations of the formula, over all starts")
	m.many.register(cmd)
	m.stepping.register(cmd, 0, "take this many steps of the method alone, and stop (default: run to convergence)",
		"the rate of a first-order method, or the first step of a line search")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("method", cobra.FixedCompletions(catalog.MinimizerNames(), cobra.ShellCompDirectiveNoFileComp)))
}

func (m *minimizeCommand) run(inv *invocation, args []string) error {
	p, err := m.problem.load(inv, args)
	if err != nil {
		return err
	}
	return m.minimize(inv, p)
}

func (m *minimizeCommand) minimize(inv *invocation, p *problem) (err error) {
	switch m.asked, err = m.stepping.options(); {
	case err != nil:
		return err
	case m.limits.MaxIterations < 1 && m.problem.flags.Changed("max-iter"):
		return errors.New("--max-iter must be at least 1")
	case m.bySimplexSearch() && m.takesConstraints(p):
		return errors.New("nelder-mead takes bounds, such as 0 <= x <= 1, but no other constraints")
	case len(p.Constraints) > 0 && len(m.methods) > 1:
		return errors.New("a problem with constraints takes one --method at a time")
	}
	return m.fromBestStart(inv, p, m.local(inv, p), func() error { return m.minimizeOnce(inv, p) })
}

func (m *minimizeCommand) bySimplexSearch() bool {
	return len(m.methods) == 1 && catalog.ParseSpec(m.methods[0]).Name == "nelder-mead"
}

// takesConstraints reports whether the problem goes to package constrained.
func (m *minimizeCommand) takesConstraints(p *problem) bool {
	if m.bySimplexSearch() {
		_, onlyBounds := constraintSet{p.Problem}.onlyBounds()
		return !onlyBounds
	}
	named := len(m.methods) == 1 && isConstrainedMethod(constrained.Method(m.methods[0]))
	return len(p.Constraints) > 0 || named || p.Kinked() && m.methods == nil && m.asked == catalog.Options{}
}

func (m *minimizeCommand) newMethod(p *problem, name string) (optmath.Method, error) {
	method, err := m.asked.Method(catalog.ParseSpec(name))
	if search, takesBounds := method.(*neldermead.Method); takesBounds && len(p.Constraints) > 0 {
		search.Bounds = p.Bounds()
	}
	return method, err
}

func (m *minimizeCommand) minimizeOnce(inv *invocation, p *problem) error {
	switch {
	case m.takesConstraints(p):
		return minimizeConstrained(inv, p, strings.Join(m.methods, ""), m.limits, m.asked)
	case len(m.methods) > 1:
		return (&compareCommand{methods: m.methods, limits: m.limits, rate: m.asked.Rate, steps: m.asked.Steps, search: m.asked.LineSearch}).compare(inv, p)
	}
	attempts, err := m.solve(inv, p)
	if err != nil {
		return err
	}

	a := bestAttempt(attempts)
	kind := a.kind(inv)
	inv.printf("%s\nby %s%s\n", p.describe(), a.method, wordIf(a.confined, "", ", from "+p.describePoint(p.start)))
	for _, other := range attempts {
		if other != a {
			inv.printf("(%s was tried too: %s)\n", other.method, other.Message)
		}
	}
	a.printEnd(inv, "iteration", kind)
	inv.printf("It took %s and %s of f.\n", report.Count(a.Iterations, "iteration"), report.Count(a.Evaluations.Func, "evaluation"))
	if err := inv.plotAttempts(p, attempts); err != nil {
		return err
	}
	return a.finish(inv, a.json(kind))
}

// solve tries the candidate methods until one settles the matter.
func (m *minimizeCommand) solve(inv *invocation, p *problem) ([]*attempt, error) {
	var attempts []*attempt
	for _, name := range m.candidates(inv, len(p.start)) {
		method, err := m.newMethod(p, name)
		if err != nil {
			return nil, err
		}
		if m.asked.Rate != 0 && m.asked.LineSearch.Rule == "" && !catalog.HasRate(catalog.ParseSpec(name)) {
			return nil, errIdleRate
		}
		if m.methods != nil || m.asked != (catalog.Options{}) {
			method = lesson{method}
		}
		a, err := inv.attempt(p, name, method, m.limits, false)
		if err != nil {
			return nil, err
		}
		attempts = append(attempts, a)
		if a.Err() == nil || a.Status == optmath.Unbounded || a.Status == optmath.Canceled {
			break
		}
	}
	return attempts, nil
}

// candidates prefers Newton's method while its matrix is cheap. From a far start
// it can lose its way where L-BFGS, which takes another path, does not.
func (m *minimizeCommand) candidates(inv *invocation, n int) []string {
	const mostForNewton, newtonMatrices = 300, 2
	switch {
	case len(m.methods) > 0:
		return m.methods
	case n > mostForNewton || check.Fits(int64(inv.maxMemory), newtonMatrices*n, n, "") != nil:
		return []string{"lbfgs"}
	case m.limits.MaxIterations > 0 || m.limits.MaxEvaluations > 0 || m.asked != catalog.Options{}:
		return []string{"newton"}
	}
	return []string{"newton", "lbfgs"}
}
