package nls

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/kernel"
)

const finestTolerance = 16 * epsilon

// system is a set of equations c(x) = 0. Its solver sees each one divided by the size of its
// terms, so that their units do not matter.
type system struct {
	*solver
	f         optmath.VectorFunction
	factors   []float64
	tolerance float64

	r, sizes, rounding []float64 // of each equation, as last examined
	frozen             []bool    // whether its value stays the same nearby, whatever its slope says
	worst              float64   // the largest residual beyond rounding, as a share of its terms
}

// Root solves f(x) = 0 from x0. The result's F is the largest residual.
func Root(ctx context.Context, f optmath.VectorFunction, x0 []float64, bounds optmath.Bounds, names []string, settings optmath.Settings) (*optmath.Result, error) {
	factors := slices.Repeat([]float64{1}, max(f.Outputs, 0))
	p, err := FromVector(ctx, f, x0, bounds, factors, settings.MaxMemory)
	if err != nil {
		return nil, err
	}
	p.Names = names
	q := &system{f: f, factors: factors, tolerance: max(settings.Tolerance, finestTolerance)}
	q.r, q.sizes, q.rounding = make([]float64, p.Rows), make([]float64, p.Rows), make([]float64, p.Rows)
	q.frozen = make([]bool, p.Rows)
	watch := settings.Observer
	if watch != nil {
		settings.Observer = func(it optmath.Iteration) {
			it.F, it.Gradient, it.GradNorm = q.largestResidual(it.X), nil, 0
			it.Infeasibility = it.F
			watch(it)
		}
	}
	if settings.Tolerance >= 0 {
		settings.Tolerance = q.tolerance
	}
	if q.solver, err = begin(ctx, p, x0, &settings, nil); err != nil {
		return nil, err
	}
	q.observe(0, "")
	outcome, err := q.solve(slices.Clone(q.at.x))
	return &optmath.Result{Outcome: outcome, X: q.at.x, F: q.largestResidual(q.at.x), Evaluations: *q.counts}, err
}

func (q *system) largestResidual(x []float64) float64 {
	q.f.Func(q.r, x)
	return kernel.MaxAbs(q.r)
}

func (q *system) solve(x0 []float64) (optmath.Outcome, error) {
	if q.seek() {
		return q.found("")
	}
	if q.Exhausted() {
		return q.GiveUp("the largest residual is %.3g", q.largestResidual(q.at.x))
	}
	end := slices.Clone(q.at.x)
	starts, found := q.seekElsewhere(x0)
	if found {
		return q.found("; the first start led to no root, so others were tried")
	}
	q.weigh(func(int) float64 { return 1 })
	if q.start(x0); q.largestResidual(end) <= q.largestResidual(x0) {
		q.moveTo(end)
	}
	// The judge soon finds a way down from a saddle point. To prove a minimum can take it far longer
	// than the search did, since JᵀJ squares the condition, and would bring no root.
	const mostProducts = 2000
	q.gaussNewton, q.floor, q.Tolerance, q.products = false, 0, Defaults.Tolerance, mostProducts
	solution, err := q.minimize(x0)
	if q.isRoot() && solution.Runaways == nil {
		return q.found("")
	}
	tried := ""
	if starts > 0 {
		tried = fmt.Sprintf(", here or from %d other starts", starts)
	}
	switch residual := q.largestResidual(q.at.x); solution.Status {
	case optmath.Converged:
		return q.Finish(optmath.Infeasible, "no root was found%s: this is only a least-squares point, where the largest residual is %.3g", tried, residual)
	case optmath.Diverged:
		return q.Finish(optmath.Diverged, "no root was found%s: %s, and the residuals only level off", tried, q.describeRunaways(solution.Runaways))
	case optmath.Stalled:
		return q.Finish(optmath.Stalled, "no root was found%s: no step lowers the residuals, of which the largest is %.3g", tried, residual)
	}
	return solution.Outcome, err
}

func (q *system) found(remark string) (optmath.Outcome, error) {
	if q.tolerance == finestTolerance {
		q.polish()
	}
	if q.passes != nil && q.spread(nil).Root.Rows < q.Parameters {
		remark += "; the Jacobian is singular, so this root is multiple or one of many"
	}
	if q.worst > finestTolerance {
		return q.Finish(optmath.Converged, "each equation holds to a relative %.2g, within the tolerance %g%s", q.worst, q.tolerance, remark)
	}
	return q.Finish(optmath.Converged, "each equation holds to within its rounding error%s", remark)
}

// polish takes Newton's steps for as long as they shrink. Where the Jacobian is ill conditioned,
// they still gain digits after the residuals have sunk into their rounding.
func (q *system) polish() {
	const mostSteps, shrinking, slight = 3, 0.1, 1e-4
	q.second.forget()
	for i, last := 0, slight*q.terms(); i < mostSteps && !q.Exhausted(); i++ {
		q.findStep(0)
		kernel.Mul(q.scratch, q.step, q.at.norms)
		length := kernel.Norm(q.scratch)
		if !(length < shrinking*last && length > finestTolerance*q.terms()) {
			return
		}
		q.try()
		q.at, q.trial = q.trial, q.at
		better := q.isRoot()
		if q.at, q.trial = q.trial, q.at; !better {
			q.isRoot()
			return
		}
		last = length
		q.accept(1, "")
	}
}

// seek is Newton's method with two guards. A step is halved until the residuals fall, and
// where that fails, as at a singular Jacobian, Levenberg and Marquardt's damping takes over.
func (q *system) seek() bool {
	const rounds, newtonSteps, dampedSteps = 5, 50, 100
	limit := q.MaxIterations
	defer func() { q.MaxIterations = limit }()
	for round := 0; round < rounds && !q.Canceled(); round++ {
		if q.isRoot() || q.rootAtZeros() {
			return !q.hasRunAway()
		}
		q.weigh(func(i int) float64 { return 1 / (q.sizes[i] + math.Abs(q.r[i])) })
		q.floor = epsilon * epsilon * math.Sqrt(q.at.cost) // a multiple root at 0 is approached for ever
		q.gaussNewton, q.MaxIterations = round%2 == 0, min(limit, q.Iterations+newtonSteps)
		if !q.gaussNewton {
			q.MaxIterations = min(limit, q.Iterations+dampedSteps)
		}
		q.descend()
	}
	return (q.isRoot() || q.rootAtZeros()) && !q.hasRunAway()
}

// weigh gives each equation a new factor, which is rounded to a power of 2.
func (q *system) weigh(factor func(i int) float64) {
	for i := range q.factors {
		if f := factor(i); f > 0 && f < 1/underflow {
			q.factors[i] = powerOfTwo(f)
		}
	}
	q.moveTo(q.at.x)
}

// seekElsewhere tries starts ever further from x0, if the system is small. It reports how many.
func (q *system) seekElsewhere(x0 []float64) (starts int, found bool) {
	const mostStarts, mostVariables = 24, 50
	watch, iterations := q.Observer, q.Iterations
	random, x := rand.New(rand.NewPCG(0, 0)), slices.Clone(x0)
	for q.Observer = nil; !found && starts < mostStarts && len(x0) <= mostVariables && !q.Exhausted(); starts++ {
		for j, v := range x0 {
			lower, upper := q.Bounds.At(j)
			x[j] = v + max(math.Abs(v), 1)*math.Pow(1.3, float64(starts))*random.NormFloat64()
			if upper-lower < math.Inf(1) {
				x[j] = lower + random.Float64()*(upper-lower)
			} else if x[j] < lower || x[j] > upper {
				x[j] = 2*v - x[j]
			}
		}
		q.weigh(func(int) float64 { return 1 })
		found = q.start(x) && q.seek()
		q.Iterations = iterations
	}
	if q.Observer = watch; found {
		q.Iterations++
		q.observe(0, "the root that another start led to")
	}
	return starts, found
}

// hasRunAway reports whether the residuals are 0 only because rounding has cut off an asymptote.
func (q *system) hasRunAway() bool {
	if q.passes == nil {
		return false
	}
	q.second.noise = 0
	clear(q.second.unheard)
	for i, factor := range q.factors {
		if q.second.noise = math.Hypot(q.second.noise, factor*q.rounding[i]); q.frozen[i] {
			q.second.noise = math.Hypot(q.second.noise, factor*q.sizes[i])
		}
	}
	found, _ := q.runaways(q.suspects(q.spread(nil), q.at.x, true))
	return found != nil
}

// rootAtZeros sets to 0 each variable that has all but vanished, if that gives a root.
func (q *system) rootAtZeros() bool {
	const vanished = 1e-10
	x, zeroed := slices.Clone(q.at.x), slices.Clone(q.at.x)
	for j, v := range x {
		if lower, upper := q.Bounds.At(j); math.Abs(v) <= vanished*q.largest[j] && lower <= 0 && 0 <= upper {
			zeroed[j] = 0
		}
	}
	if slices.Equal(x, zeroed) {
		return false
	}
	if q.moveTo(zeroed); q.isRoot() {
		return true
	}
	q.moveTo(x)
	return q.isRoot()
}
