package duality

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/run"
)

// Problem is a primal problem with what is known of its structure. Its Bounds
// get no multipliers: they confine the x over which L is minimized.
type Problem struct {
	constrained.Problem
	// Start is where the searches over x begin. Its length is that of x.
	Start []float64
	// Negated says that the objective is minus one to be maximized, so that the
	// verdict calls d an upper bound. It changes no number.
	Negated bool

	source *formula.Problem
}

// FromFormula returns a problem that starts from zeros. Its formulas allow
// closed forms and proofs of convexity, which functions alone do not.
func FromFormula(source *formula.Problem) Problem {
	p, _ := constrained.FromFormula(source).Split(len(source.Variables)) // a formula has no faults for it to find
	return Problem{Problem: p, Start: make([]float64, len(source.Variables)), source: source}
}

// Options controls a run, and may be nil. Tolerance, 1e-9 by default, is the
// relative accuracy of the largest d. An iteration tries one λ, and the observer
// sees the best λ so far as X and its d as F.
type Options struct {
	optmath.Settings
	// Seed chooses the scattered starts of a problem that is not convex.
	Seed uint64
}

const defaultTolerance = 1e-9

// analysis is one call's work on a problem.
type analysis struct {
	Problem
	run.Monitor
	ctx context.Context
	// starts lie in the domain of every function, the nearest to Start first.
	starts [][]float64
	forms  []*quadratic // of f and then each g; nil where one is not quadratic

	lambdaGiven bool // and not searched for
}

func newAnalysis(ctx context.Context, p Problem, options *Options) (*analysis, error) {
	if options == nil {
		options = &Options{}
	}
	monitor, err := run.NewMonitor(ctx, &options.Settings, optmath.Settings{
		Tolerance: defaultTolerance, MaxIterations: defaultIterations,
	})
	if err != nil {
		return nil, err
	}
	if p.Problem, err = p.Split(len(p.Start)); err != nil {
		return nil, err
	}
	if err := p.check(); err != nil {
		return nil, err
	}
	p.completeGradients()
	n := len(p.Start)
	if err := monitor.Fits(n+2*len(p.Constraints), n, "the dual function has no method for so many variables"); err != nil {
		return nil, err
	}
	a := &analysis{Problem: p, Monitor: monitor, ctx: ctx, starts: p.scatter(options.Seed), forms: p.quadraticForms()}
	if len(a.starts) == 0 {
		return nil, check.BadInput("the functions are not finite at the start, nor at any point tried around it")
	}
	return a, nil
}

func (p *Problem) check() error {
	missing := func(c constrained.Constraint) bool { return c.Func == nil }
	switch {
	case len(p.Start) == 0:
		return check.BadInput("the start is empty: it needs one entry for each variable")
	case p.Objective.Func == nil || slices.ContainsFunc(p.Constraints, missing):
		return check.BadInput("the objective and each constraint need a Func")
	}
	n := len(p.Start)
	if p.source != nil {
		if n = len(p.source.Variables); len(p.Constraints) != len(p.source.Constraints) {
			return check.BadInput("the constraints are no longer those of the formulas")
		}
	}
	if err := check.Vector("the start", p.Start, n); err != nil {
		return err
	}
	return check.Bounds("x", p.Bounds, n)
}

// completeGradients gives a Grad to each function that has only FuncGrad.
func (p *Problem) completeGradients() {
	complete := func(f *optmath.Function) {
		if both := f.FuncGrad; f.Grad == nil && both != nil {
			f.Grad = func(grad, x []float64) { both(grad, x) }
		}
	}
	complete(&p.Objective)
	p.Constraints = slices.Clone(p.Constraints)
	for i := range p.Constraints {
		complete(&p.Constraints[i].Function)
	}
}

// scatter returns Start and points around it at many scales, where finite. Each
// random offset is also taken with no sign, since domains are often positive.
func (p *Problem) scatter(seed uint64) [][]float64 {
	var starts [][]float64
	try := func(offset func(j int) float64) {
		x := slices.Clone(p.Start)
		for j := range x {
			x[j] += offset(j)
		}
		p.Project(x)
		known := slices.ContainsFunc(starts, func(other []float64) bool { return slices.Equal(x, other) })
		if !known && check.Finite(p.Objective.Func(x)) && kernel.AllFinite(p.constraintValues(x)) {
			starts = append(starts, x)
		}
	}
	try(func(int) float64 { return 0 })
	random := rand.New(rand.NewPCG(seed, 0))
	direction := make([]float64, len(p.Start))
	for _, radius := range []float64{1, 0.1, 2, 0.5, 4, 10, 1e-3, 1e2, 1e4, 1e8} {
		for j := range direction {
			direction[j] = 2*random.Float64() - 1
		}
		try(func(j int) float64 { return radius * math.Abs(direction[j]) })
		try(func(j int) float64 { return radius * direction[j] })
		try(func(j int) float64 { return -radius * direction[j] })
	}
	return starts
}

func (p *Problem) constraintValues(x []float64) []float64 {
	values := make([]float64, len(p.Constraints))
	for i, c := range p.Constraints {
		values[i] = c.Func(x)
	}
	return values
}

// negativeMultiplier returns the first inequality that has one, or −1.
func (p *Problem) negativeMultiplier(lambda []float64) int {
	for i, c := range p.Constraints {
		if !c.Equality && lambda[i] < 0 {
			return i
		}
	}
	return -1
}

// convexAt reports whether L is proved convex in x.
func (p *Problem) convexAt(lambda []float64) bool {
	return p.Convex && p.negativeMultiplier(lambda) < 0 || p.source != nil && p.source.Lagrangian(lambda).Convex()
}

// minimize solves an inner problem, to its solver's own tolerance.
func (a *analysis) minimize(p constrained.Problem, start []float64) (*constrained.Solution, error) {
	return anyEnding(constrained.Solve(a.ctx, p, start, a.innerOptions()))
}

func (a *analysis) innerOptions() *constrained.Options {
	return &constrained.Options{Settings: optmath.Settings{MaxMemory: a.MaxMemory}}
}

// anyEnding keeps an error only for bad input. A solution's Status tells the rest.
func anyEnding(solution *constrained.Solution, err error) (*constrained.Solution, error) {
	if solution == nil {
		return nil, err
	}
	return solution, nil
}
