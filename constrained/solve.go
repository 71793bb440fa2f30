package constrained

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/nlp"
	"github.com/optmath/optmath/internal/run"
	"github.com/optmath/optmath/internal/sqp"
)

// Method is an algorithm for [Solve].
type Method string

const (
	// SQP is sequential quadratic programming with exact second derivatives, or
	// differences where they are missing.
	SQP Method = "sqp"
	// QuasiNewtonSQP is SQP with a BFGS approximation of the Hessian.
	QuasiNewtonSQP Method = "sqp-bfgs"
	// NonlinearInteriorPoint is a primal-dual interior-point method with a filter line
	// search, for large sparse problems. Without Hessians, it learns the curvature.
	NonlinearInteriorPoint Method = "interior-point"

	// The textbook's methods are simpler and slower, and made to be watched. In
	// the last three, an iteration is a whole unconstrained minimization, and
	// the observer sees its ρ or μ as the rate.

	// ProjectedGradient moves each gradient step to the nearest feasible point. It takes
	// bounds, and one constraint that is linear, or a ball with its Hess.
	ProjectedGradient Method = "projected-gradient"
	// Penalty charges for violations ever more, and arrives from outside.
	Penalty Method = "penalty"
	// Barrier follows the central path, and arrives from inside.
	Barrier Method = "barrier"
	// AugmentedLagrangian is a penalty that learns the multipliers.
	AugmentedLagrangian Method = "augmented-lagrangian"
)

var methods = map[Method]func(j job, start *nlp.Point) (nlp.Candidate, error){
	SQP:            func(j job, start *nlp.Point) (nlp.Candidate, error) { return sqp.Solve(j.Job, start), nil },
	QuasiNewtonSQP: func(j job, start *nlp.Point) (nlp.Candidate, error) { return sqp.SolveQuasiNewton(j.Job, start), nil },

	ProjectedGradient:   solveByProjectedGradient,
	Penalty:             solveByPenalty,
	Barrier:             solveByBarrier,
	AugmentedLagrangian: solveByAugmentedLagrangian,
}

// Methods returns the methods of [Solve], sorted.
func Methods() []Method {
	return slices.Sorted(slices.Values(append(slices.Collect(maps.Keys(methods)), NonlinearInteriorPoint)))
}

// DefaultTolerance is the relative KKT residual that passes, unless settings say otherwise.
const DefaultTolerance = 1e-6

const defaultIterations = 1000

// Options controls [Solve]. The tolerance bounds the relative KKT residuals.
// The default limit is 1,000 iterations for each method that runs.
type Options struct {
	optmath.Settings
	// Method is by default NonlinearInteriorPoint for a large problem, and otherwise SQP
	// if all Hessians are given, else QuasiNewtonSQP. If that gives up, the other is tried.
	Method Method
	// Warm is the solution of a similar problem. The interior-point method starts from its
	// multipliers, and stays close to x0, which is usually Warm.X.
	Warm *Solution
	// Rate fixes the rate of ProjectedGradient. If it is 0, the rate comes from
	// backtracking, whose constants LineSearch may give.
	Rate       float64
	LineSearch optmath.LineSearch
	// OnTableau is called with each tableau of the [Simplex] method.
	OnTableau func(*Tableau)
}

// ErrOutsideDomain marks the bad input of a point where a function of the
// problem, or its gradient, is not finite.
var ErrOutsideDomain = errors.New("at the given point")

// job is a problem with the limits and the observer of one run.
type job struct {
	nlp.Job // which lacks the Vector
	problem Problem
	options *Options // of a solve
}

// Solve finds a local minimum of p from x0, which need not be feasible. It is
// [optmath.Converged] only where the KKT conditions hold and no better point is found
// nearby. [optmath.Infeasible] is a local verdict, unless it is marked as proved.
func Solve(ctx context.Context, p Problem, x0 []float64, options *Options) (*Solution, error) {
	options = cmp.Or(options, &Options{})
	j, err := newJob(ctx, p, x0, &options.Settings)
	if err != nil {
		return nil, err
	}
	j.options, j.Origin = options, new(nlp.Origin)
	first, second, err := j.choose(options.Method)
	if err != nil {
		return nil, err
	}
	start, err := j.warmStart(x0, options.Warm)
	if err != nil {
		return nil, err
	}
	solution, err := j.solveBy(first, start, "")
	if second == "" {
		return solution, err
	}
	return j.tryAgain(second, x0, options.MaxIterations, solution, err)
}

// split returns the job with a dense model of all the constraints.
func (j job) split() (job, error) {
	if err := j.fitsDensely(); err != nil || j.problem.Vector.Outputs == 0 {
		return j, err
	}
	p := j.Problem
	p.Constraints = append((*nlp.Vector)(&j.problem.Vector).Split(j.N), p.Constraints...)
	j.Model = nlp.NewModel(p, j.N, j.Proceed)
	return j, nil
}

func (j job) solveDensely(name Method, x0 []float64) (*Solution, error) {
	box := nlp.FindBox(j.Model, name.chargesForConstraints())
	if first, second, found := box.Conflict(); found {
		return j.contradiction(name, x0, first, second)
	}
	reduced := job{Job: nlp.Job{Monitor: j.Monitor, Model: nlp.NewModel(box.Reduce(j.Problem), j.N, j.Proceed)}, options: j.options}
	start, err := reduced.start(x0)
	if err != nil {
		return nil, err
	}
	examiner, c := reduced.NewExaminer(start), nlp.Candidate{At: start, End: nlp.Exhausted}
	if !j.Canceled() {
		if c, err = methods[name](reduced, start); err != nil {
			return nil, err
		}
	}
	verdict, outcome, err := reduced.conclude(c, examiner)
	verdict, values := box.Expand(&j.Problem, verdict, c.At, j.Tolerance)
	solution := newSolution(c.At, values, verdict)
	solution.Outcome, solution.Method, solution.FirstOrderOnly = outcome, name, c.End == nlp.Exhausted || j.Canceled()
	return solution, err
}

// newJob checks a problem, and a point of it.
func newJob(ctx context.Context, p Problem, x []float64, settings *optmath.Settings) (job, error) {
	monitor, err := run.NewMonitor(ctx, settings, optmath.Settings{Tolerance: DefaultTolerance, MaxIterations: defaultIterations})
	if err != nil {
		return job{}, err
	}
	n := len(x)
	if n == 0 {
		return job{}, check.BadInput("the point has no coordinates")
	}
	if p.Variables != nil && len(p.Variables) != n {
		return job{}, check.Vector("x", x, len(p.Variables))
	}
	if p.Objective.Variables > 0 && p.Objective.Variables != n {
		return job{}, check.Vector("x", x, p.Objective.Variables)
	}
	problem := p.internal()
	if p.Objective.Func == nil {
		return job{}, check.BadInput("the objective has no Func")
	}
	if i := slices.IndexFunc(p.Constraints, func(c Constraint) bool { return c.Func == nil }); i >= 0 {
		return job{}, check.BadInput("%s has no Func", problem.ConstraintName(i))
	}
	err = cmp.Or(check.Vector("x", x, n), check.Bounds("x", p.Bounds, n), p.Vector.check(n, monitor.MaxMemory))
	if err != nil {
		return job{}, err
	}
	// A vector that bounds its own rounding is a formula's, whose pattern is derived.
	if v := p.Vector.VectorFunction; v.Outputs > 0 && v.JacobianPattern != nil && v.Rounding == nil {
		if err := deriv.CheckPattern("Vector.JacobianPattern", v, p.Bounds, x, func() bool { return ctx.Err() == nil }); err != nil {
			return job{}, err
		}
	}
	calls := 0
	if monitor.Heed(&p.Objective, func() int { return calls }); monitor.MaxEvaluations > 0 {
		problem.Objective.Func = func(x []float64) float64 {
			calls++
			return p.Objective.Func(x)
		}
		if both := p.Objective.FuncGrad; both != nil {
			problem.Objective.FuncGrad = func(grad, x []float64) float64 {
				calls++
				return both(grad, x)
			}
		}
	}
	return job{Job: nlp.Job{Monitor: &monitor, Model: nlp.NewModel(problem, n, func() bool { return !monitor.Canceled() })}, problem: p}, nil
}

// start reflects x0 in the bounds that it violates, no further than their
// middle, and moves it off the bounds if a function is infinite there.
func (j job) start(x0 []float64) (*nlp.Point, error) {
	const inset = 0.01
	x := slices.Clone(x0)
	for k := range x {
		// A mirror image keeps clear of corners, which hold poor local minima.
		if lower, upper := j.Domain.At(k); x[k] < lower {
			x[k] = min(2*lower-x[k], (lower+upper)/2)
		} else if x[k] > upper {
			x[k] = max(2*upper-x[k], (lower+upper)/2)
		}
	}
	canceled := j.Canceled()
	at, finite := j.PointAt(x)
	if canceled { // one value is taken regardless, so that there is something to report
		at.F = j.Objective.Func(x)
	}
	if finite || j.Canceled() {
		return at, nil
	}
	for k := range x {
		switch lower, upper := j.Domain.At(k); {
		case lower == upper:
		case x[k] == lower:
			x[k] += inset * j.Unit(x, k)
		case x[k] == upper:
			x[k] -= inset * j.Unit(x, k)
		}
	}
	if at, finite = j.PointAt(x); !finite && !j.Canceled() {
		return nil, j.notFinite(at)
	}
	return at, nil
}

func (j job) notFinite(at *nlp.Point) error {
	return check.BadInput("%s %w", j.NotFinite(at), ErrOutsideDomain)
}
