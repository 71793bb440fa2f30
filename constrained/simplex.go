package constrained

import (
	"context"
	"fmt"
	"math"
	"math/big"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/fraction"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/run"
	"github.com/optmath/optmath/internal/simplex"
)

// Fractions grow, and so does the cost of a pivot. Unless it is asked for, the
// simplex method gets a tableau of this many entries and this many products of
// machine words, about a tenth of a second's worth, before the interior-point method
// takes over. The sensitivity, or a shorter conflict, gets as much work again.
const (
	smallTableau = 1 << 16
	smallWork    = 1 << 25
)

// exactLP is a linear program in fractions.
type exactLP struct {
	simplex.Problem
	rounded bool
	// origin has, for each constraint, its number in the problem as it was given.
	origin []int
	name   func(origin int) string
}

// exact reads a number of the problem.
func (lp *exactLP) exact(v float64) *big.Rat {
	r, typed := fraction.Decimal(v)
	lp.rounded = lp.rounded || !typed
	return r
}

// simplexRun is where the simplex method ended on an exactLP.
type simplexRun struct {
	*simplex.Result
	outcome optmath.Outcome
	err     error
	vertex  *Vertex // at an optimum
}

// solve runs the simplex method. Unless that was asked for, it returns nil, having
// shown nothing to the observers, where another method would serve better.
func (lp *exactLP) solve(ctx context.Context, settings *optmath.Settings, asked bool, onTableau func(*Tableau)) (*simplexRun, error) {
	monitor, err := run.NewMonitor(ctx, settings, optmath.Settings{MaxIterations: 100_000})
	if err != nil {
		return nil, err
	}
	const wordsPerEntry = 6 // of a big.Int, at the least
	rows, columns := lp.Size()
	err = monitor.Fits(wordsPerEntry*rows, columns, "the interior-point method needs no tableau")
	if !asked && (err != nil || rows*columns > smallTableau) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	affordable := func(work int) bool { return (asked || work <= smallWork) && !monitor.Canceled() }
	options := simplex.Options{Proceed: func(pivots, work int) bool { return pivots < monitor.MaxIterations && affordable(work) }}
	var result *simplex.Result
	if !asked {
		if result = simplex.Solve(&lp.Problem, options); !lp.settles(result, &monitor) {
			return nil, nil
		}
	}
	if options.OnStep = lp.watcher(&monitor, onTableau); asked || options.OnStep != nil {
		result = simplex.Solve(&lp.Problem, options)
	}
	monitor.Iterations = result.Pivots

	r := &simplexRun{Result: result}
	switch result.Status {
	case simplex.Infeasible:
		result.ShortenConflict(&lp.Problem, affordable)
	case simplex.Optimal:
		r.vertex = &Vertex{X: fractions(result.X), F: fraction.Of(lp.Objective(result.X)), Rounded: lp.rounded}
		if s := result.Analyze(affordable); s != nil {
			r.vertex.Sensitivity = &Sensitivity{s.Costs, s.Constants, s.Up, s.Down, fractions(s.Other)}
		}
	}
	r.outcome, r.err = lp.conclude(result, &monitor)
	return r, nil
}

// settles reports whether a result is the one to give by default. That a rounded
// problem has no solution may be the rounding's fault, as when supplies and demands
// differ in the last digit, so that is left to a method with a tolerance.
func (lp *exactLP) settles(result *simplex.Result, monitor *run.Monitor) bool {
	if result.Status == simplex.Unfinished {
		return result.Pivots >= monitor.MaxIterations || monitor.Canceled()
	}
	return result.Status == simplex.Optimal || !lp.rounded
}

// watcher shows each tableau and each basic solution. It is nil if nobody looks.
func (lp *exactLP) watcher(monitor *run.Monitor, onTableau func(*Tableau)) func(simplex.Step) {
	if !monitor.Watched() && onTableau == nil {
		return nil
	}
	var previous []float64
	cost := fraction.Floats(lp.Cost)
	return func(step simplex.Step) {
		if onTableau != nil {
			onTableau(newTableau(step))
		}
		if !monitor.Watched() || previous != nil && step.Pivots == monitor.Iterations {
			return // phase 2 starts where phase 1 ended
		}
		x := step.X()
		it := optmath.Iteration{X: fraction.Floats(x), F: fraction.Float(lp.Objective(x)), Gradient: cost, Method: string(Simplex)}
		it.Infeasibility, it.GradNorm = lp.violation(x).Absolute, fraction.Float(step.Gain())
		for j := range previous {
			it.StepLength = math.Hypot(it.StepLength, it.X[j]-previous[j])
		}
		monitor.Iterations, previous = step.Pivots, it.X
		monitor.Observe(it)
	}
}

// excess is the left side of constraint i less its constant.
func (lp *exactLP) excess(i int, x []*big.Rat) *big.Rat {
	value := lp.Constraints[i].Value(x)
	return value.Sub(value, lp.Constraints[i].Constant)
}

func (lp *exactLP) violation(x []*big.Rat) (worst Residual) {
	for i, c := range lp.Constraints {
		if excess := lp.excess(i, x); excess.Sign() != -int(c.Relation) {
			size := math.Abs(fraction.Float(excess))
			judge.Record(&worst, lp.origin[i], size, 0, size+math.Abs(fraction.Float(c.Constant)))
		}
	}
	return worst
}

// kkt returns the residuals of a run. At a proved optimum they are exactly 0.
func (lp *exactLP) kkt(r *simplexRun) (k KKT) {
	if r.outcome.Status != optmath.Converged {
		k.PrimalFeasibility = lp.violation(r.X)
		for j, cost := range fraction.Floats(lp.Cost) { // with no multipliers to balance it
			judge.Record(&k.Stationarity, j, cost, 0, math.Abs(cost))
		}
	}
	return k
}

func (lp *exactLP) conclude(result *simplex.Result, monitor *run.Monitor) (outcome optmath.Outcome, err error) {
	switch {
	case result.Status == simplex.Unfinished && lp.violation(result.X).Absolute > 0:
		return monitor.GiveUp("no feasible vertex has been reached")
	case result.Status == simplex.Unfinished:
		return monitor.GiveUp("the point is feasible, but not shown to be optimal")
	case !result.Proves(&lp.Problem):
		return monitor.Finish(optmath.Stalled, "the certificate of the last tableau does not check")
	case result.Status == simplex.Optimal && !kernel.AllFinite(fraction.Floats(append([]*big.Rat{lp.Objective(result.X)}, result.X...))):
		return monitor.Finish(optmath.Diverged, "the optimum lies beyond the range of float64")
	case result.Status == simplex.Optimal:
		return monitor.Finish(optmath.Converged, "the KKT conditions hold and the duality gap is 0, in exact arithmetic")
	case result.Status == simplex.Infeasible:
		conflict, together := lp.conflict(result), " together"
		if len(conflict) == 1 {
			together = ""
		}
		outcome, err = monitor.Finish(optmath.Infeasible, "no point satisfies %s%s", listNames(conflict, lp.name), together)
	default:
		var moving []int
		for j, rate := range result.Ray {
			if rate.Sign() != 0 {
				moving = append(moving, j)
			}
		}
		outcome, err = monitor.Finish(optmath.Unbounded, "the objective improves without limit along a feasible ray that moves %s",
			listNames(moving, func(j int) string { return lp.Variables[j] }))
	}
	if outcome.Proved = true; lp.rounded {
		outcome.Message = fmt.Sprint(outcome.Message, ", if its rounded numbers are taken as exact")
	}
	return outcome, err
}

// conflict lists the constraints of a proof of infeasibility, as they were given.
func (lp *exactLP) conflict(result *simplex.Result) (given []int) {
	for _, i := range result.Conflict() {
		if k := lp.origin[i]; len(given) == 0 || given[len(given)-1] != k {
			given = append(given, k)
		}
	}
	return given
}

// multipliers returns minus the prices of the count constraints that were given.
// They are 0 unless they prove an optimum or infeasibility.
func (lp *exactLP) multipliers(r *simplexRun, count int) []float64 {
	multipliers := make([]float64, count)
	if r.Status == simplex.Optimal || r.Status == simplex.Infeasible {
		for i, price := range r.Prices {
			multipliers[lp.origin[i]] -= fraction.Float(price)
		}
	}
	return multipliers
}
