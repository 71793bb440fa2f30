package constrained

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/inspect"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/names"
	"github.com/optmath/optmath/internal/run"
)

// Method is an algorithm for [Solve].
type Method string

const (
	// SQP is sequential quadratic programming with exact second derivatives, or
	// differences where they are missing.
	SQP Method = "sqp"
	// QuasiNewtonSQP is SQP with a BFGS approximation of the Hessian.
	QuasiNewtonSQP Method = "sqp-bfgs"

	// The textbook's methods are simpler and slower, and made to be watched. In
	// the last three, an iteration is a whole unconstrained minimization, and
	// the observer sees its ρ or μ as the rate.

	// ProjectedGradient clamps each gradient step to the bounds, and takes no
	// other constraints.
	ProjectedGradient Method = "projected-gradient"
	// Penalty charges for violations ever more, and arrives from outside.
	Penalty Method = "penalty"
	// Barrier follows the central path, and arrives from inside.
	Barrier Method = "barrier"
	// AugmentedLagrangian is a penalty that learns the multipliers.
	AugmentedLagrangian Method = "augmented-lagrangian"
)

var methods = map[Method]func(j job, x []float64) (candidate, error){
	SQP:            solveBySQP,
	QuasiNewtonSQP: solveByQuasiNewtonSQP,

	ProjectedGradient:   solveByProjectedGradient,
	Penalty:             solveByPenalty,
	Barrier:             solveByBarrier,
	AugmentedLagrangian: solveByAugmentedLagrangian,
}

// Methods returns the methods of [Solve], sorted.
func Methods() []Method { return slices.Sorted(maps.Keys(methods)) }

// DefaultTolerance is the relative KKT residual that passes, unless settings say otherwise.
const DefaultTolerance = 1e-6

// Options controls [Solve]. The tolerance bounds the relative KKT residuals.
// The default limit is 1,000 iterations.
type Options struct {
	optmath.Settings
	// Method is by default SQP if all Hessians are given, else QuasiNewtonSQP.
	Method Method
	// OnTableau is called with each tableau of the [Simplex] method.
	OnTableau func(*Tableau)
}

// ErrOutsideDomain marks the bad input of a point where a function of the
// problem, or its gradient, is not finite.
var ErrOutsideDomain = errors.New("at the given point")

// job is a problem with the limits and the observer of one run.
type job struct {
	ctx context.Context
	*run.Monitor
	*model
}

// candidate is where a method ended. Multipliers that are nil get estimated.
type candidate struct {
	x, lambda, boundLambda []float64
	end                    ending
	// reconsider, if not nil, tries harder. It is called unless the candidate
	// proves to be a minimum.
	reconsider func() candidate
}

// ending is why a method ended.
type ending int

const (
	settled    ending = iota // it has nothing more to gain; the KKT check decides
	exhausted                // out of iterations or time
	infeasible               // at a local minimum of the violation
	unbounded                // feasible points run off while f falls
	receding                 // feasible points run off while f levels out
	adrift                   // feasible points run off until rounding hides the slope
)

// Solve finds a local minimum of p from x0, which need not be feasible. It is
// [optmath.Converged] only where [CheckKKT] passes and finds no saddle point or
// maximum. [optmath.Infeasible] is a local verdict, unless p is convex.
func Solve(ctx context.Context, p Problem, x0 []float64, options *Options) (*Solution, error) {
	options = cmp.Or(options, &Options{})
	j, err := newJob(ctx, p, x0, &options.Settings)
	if err != nil {
		return nil, err
	}
	name, err := j.choose(options.Method)
	if err != nil {
		return nil, err
	}
	if observe := j.Observer; observe != nil {
		j.Observer = func(it optmath.Iteration) {
			it.Method = string(name)
			observe(it)
		}
	}
	box := findBox(j.model, name.chargesForConstraints())
	if first, second, found := box.conflict(); found {
		return j.contradiction(name, x0, first, second)
	}
	j.domain, j.centre = box.Bounds, nil // no probe of the wider domain is kept
	reduced := job{ctx, j.Monitor, newModel(box.reduce(p), j.n, j.proceed)}
	reduced.lastCurvature = j.lastCurvature
	start, err := reduced.start(x0)
	if err != nil {
		return nil, err
	}

	c, err := methods[name](reduced, start)
	if err != nil {
		return nil, err
	}
	solution, err := j.conclude(j.examineReduced(c, reduced.model, box), c.end)
	if proved := err == nil && (p.Convex || solution.Kind == inspect.Minimum && solution.LICQ); !proved && c.reconsider != nil && !j.Canceled() {
		c = c.reconsider()
		solution, err = j.conclude(j.examineReduced(c, reduced.model, box), c.end)
	}
	solution.Method = name
	return solution, err
}

// examineReduced checks, on the problem as it was given, a candidate of the
// problem whose simple constraints were moved into the box.
func (j job) examineReduced(c candidate, reduced *model, box *box) *examination {
	c.x = reduced.withoutSpecks(c.x)
	if c.boundLambda == nil {
		at, _ := reduced.pointAt(c.x)
		c.lambda, c.boundLambda = reduced.examine(at, c.lambda, nil, j.Tolerance).multipliers()
	}
	lambda, boundLambda := box.expand(c.lambda, c.boundLambda)
	at, _ := j.pointAt(c.x)
	return j.examine(at, lambda, boundLambda, j.Tolerance)
}

// withoutSpecks clears the coordinates that are only rounding beside the largest,
// if the point is then no worse in any way.
func (m *model) withoutSpecks(x []float64) []float64 {
	cleared, speck := slices.Clone(x), roundoff*kernel.MaxAbs(x)
	for j := range x {
		if math.Abs(x[j]) < speck {
			cleared[j] = 0
		}
	}
	if m.Project(cleared); slices.Equal(cleared, x) {
		return x
	}
	before, _ := m.pointAt(x)
	after, finite := m.pointAt(cleared)
	for i, c := range m.Constraints {
		if g := before.values[i]; math.Abs(after.values[i]) > math.Abs(g) && (c.Equality || after.values[i] > 0) {
			return x
		}
	}
	if !finite || after.f > before.f || !floats.EqualApprox(after.gradient, before.gradient, roundoff) {
		return x
	}
	return cleared
}

// newJob checks a problem, and a point of it.
func newJob(ctx context.Context, p Problem, x []float64, settings *optmath.Settings) (job, error) {
	monitor, err := run.NewMonitor(ctx, settings, optmath.Settings{Tolerance: DefaultTolerance, MaxIterations: 1000})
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
	if p.Objective.Func == nil {
		return job{}, check.BadInput("the objective has no Func")
	}
	if i := slices.IndexFunc(p.Constraints, func(c Constraint) bool { return c.Func == nil }); i >= 0 {
		return job{}, check.BadInput("%s has no Func", p.constraintName(i))
	}
	// The work arrays come to about this many Hessians and Jacobians.
	const hessians, jacobians = 12, 6
	err = cmp.Or(check.Vector("x", x, n), check.Bounds("x", p.Bounds, n),
		monitor.Fits(hessians*n+jacobians*len(p.Constraints), n, "only a convex QP can be solved without dense matrices"))
	if err != nil {
		return job{}, err
	}
	return job{ctx, &monitor, newModel(p, n, func() bool { return !monitor.Canceled() })}, nil
}

func (j job) choose(name Method) (Method, error) {
	if name == "" {
		if name = SQP; !j.hasHessians() {
			name = QuasiNewtonSQP
		}
	}
	if methods[name] != nil {
		return name, nil
	}
	var known []string
	for _, method := range Methods() {
		known = append(known, string(method))
	}
	return "", check.BadInput("%w", names.Unknown("method", string(name), known))
}

// start reflects x0 in the bounds that it violates, no further than their
// middle, and moves it off the bounds if a function is infinite there.
func (j job) start(x0 []float64) ([]float64, error) {
	const inset = 0.01
	x := slices.Clone(x0)
	for k := range x {
		// A mirror image keeps clear of corners, which hold poor local minima.
		if lower, upper := j.domain.At(k); x[k] < lower {
			x[k] = min(2*lower-x[k], (lower+upper)/2)
		} else if x[k] > upper {
			x[k] = max(2*upper-x[k], (lower+upper)/2)
		}
	}
	if _, finite := j.pointAt(x); finite {
		return x, nil
	}
	for k := range x {
		switch lower, upper := j.domain.At(k); {
		case lower == upper:
		case x[k] == lower:
			x[k] += inset * j.unit(x, k)
		case x[k] == upper:
			x[k] -= inset * j.unit(x, k)
		}
	}
	if at, finite := j.pointAt(x); !finite {
		return nil, j.notFinite(at)
	}
	return x, nil
}

// contradiction ends a run whose bounds leave no point to evaluate.
func (j job) contradiction(method Method, x0 []float64, first, second int) (solution *Solution, err error) {
	at := j.newPoint()
	copy(at.x, x0)
	j.Project(at.x)
	j.evaluate(at)
	j.differentiate(at)
	solution = j.examine(at, make([]float64, len(j.Constraints)), make([]float64, j.n), j.Tolerance).solution()
	solution.Method = method
	solution.Outcome, err = j.Finish(optmath.Infeasible, "%s contradicts %s", j.constraintName(first), j.constraintName(second))
	return solution, err
}

// conclude gives the verdict on where a method ended.
func (j job) conclude(e *examination, end ending) (solution *Solution, err error) {
	solution = e.solution()
	failure, violated := e.failure(), e.kkt.PrimalFeasibility
	switch {
	case end == unbounded:
		solution.Outcome, err = j.Finish(optmath.Unbounded, "the objective improves without limit along feasible points")
	case end == receding:
		solution.Outcome, err = j.Finish(optmath.Diverged,
			"the objective levels out as |x| grows, to %.3g so far; its best value seems not to be attained", kernel.MaxAbs(e.at.x))
	case end == adrift:
		solution.Outcome, err = j.Finish(optmath.Stalled, run.LostInValley, kernel.MaxAbs(e.at.x))
	case end == exhausted || j.Canceled():
		solution.Outcome, err = j.GiveUp("%s", cmp.Or(failure, "the point is still moving"))
	case end == infeasible && !violated.Within(j.Tolerance):
		scope := "no point near this one is feasible, though another start may find one"
		if j.Convex {
			scope = "no point is feasible"
		}
		solution.Outcome, err = j.Finish(optmath.Infeasible, "%s; where the constraints are violated least, %s is off by %.3g",
			scope, j.constraintName(violated.Index), violated.Absolute)
	case failure != "" && !solution.LICQ:
		solution.Outcome, err = j.Finish(optmath.Stalled,
			"%s; the active constraints have dependent gradients, so a minimum here may have no multipliers", failure)
	case failure != "":
		solution.Outcome, err = j.Finish(optmath.Stalled, "no step makes progress, and %s", failure)
	case solution.Kind == inspect.Saddle || solution.Kind == inspect.Maximum:
		solution.Outcome, err = j.Finish(optmath.Stalled, "the KKT conditions hold, but the curvature shows a better point nearby")
	default:
		solution.Outcome, err = j.Finish(optmath.Converged, "%s", e.success())
	}
	return solution, err
}
