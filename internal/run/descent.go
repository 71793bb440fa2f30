package run

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/linesearch"
)

const (
	defaultTolerance      = 1e-10
	differencesTolerance  = 1e-7 // the default where the gradient comes from differences
	defaultIterations     = 20000
	iterationsPerVariable = 20
	// patience is how many iterations may leave f unchanged before the judge is asked.
	patience = 10
	// Beyond extremeGradient, or its reciprocal, products of gradients are at risk.
	extremeGradient = 1e100
)

// Plan is what a Descent must know of its method.
type Plan struct {
	Bounds optmath.Bounds
	// Steps, if positive, is a number of iterations after which the run stops as
	// asked. Unless a tolerance is set too, all are the method's own, and only a
	// fixed point ends the run sooner.
	Steps int
	// LineSearch, if set, takes the place of Backtrack and Wolfe.
	LineSearch optmath.LineSearch
	// Hessian is the method's own, if it has one. The judge shares its memory.
	Hessian *deriv.Hessian
	// Matrices counts the method's other n × n matrices, for the memory limit.
	Matrices int
	// ShortenedNote is the Note of a step that Backtrack had to shorten.
	ShortenedNote string
	// Unguarded keeps the run from moving to the better points that the judge finds.
	Unguarded bool
}

// Descent is the loop that the minimizers share:
//
//	for d.Continue() {
//		// fill d.Direction from d.Grad
//		d.Wolfe(1, curvature)
//	}
//	return d.Result()
//
// A method never decides that it has converged. When its steps become
// negligible or fail, Continue asks the judge (see consult.go), and either ends
// the run or moves on to a better point.
type Descent struct {
	Monitor
	deriv.Point
	Objective *deriv.Objective
	// Previous is the point before the last step, until the next search or
	// Hessian product, which use it as scratch.
	Previous deriv.Point
	// Direction is where the method wants to go.
	Direction []float64
	// Note tells the observer what a safeguard did in the coming step.
	Note string
	// Shown holds what else the observer is to see of that step, such as its Beta.
	Shown optmath.Iteration

	plan    Plan
	bounds  optmath.Bounds // with both sides, or neither
	search  linesearch.Search
	trigger float64 // the relative step that calls for the judge
	consultant
	lowestF  float64
	idle     int  // iterations since f last fell below lowestF
	stuck    bool // whether the method's last attempt failed to move
	slowed   bool // whether the last step was negligible
	diverted bool
	outcome  optmath.Outcome
	err      error
}

// NewDescent checks the input and shows the start to the observer.
func NewDescent(ctx context.Context, f optmath.Function, x0 []float64, s *optmath.Settings, plan Plan) (*Descent, error) {
	monitor, err := NewMonitor(ctx, s, optmath.Settings{
		Tolerance:     defaultTolerance,
		MaxIterations: max(defaultIterations, iterationsPerVariable*len(x0), plan.Steps),
	})
	if err != nil {
		return nil, err
	}
	if err := plan.check(&monitor, len(x0)); err != nil {
		return nil, err
	}
	asked := s != nil && s.Tolerance > 0
	plan.Unguarded = plan.Unguarded || plan.Steps > 0 && !asked
	d := &Descent{Monitor: monitor, plan: plan}
	objective, start, err := d.NewObjective(f, x0, plan.Bounds)
	if err != nil {
		return nil, err
	}
	d.Point, d.Objective, d.search.Objective, d.bounds, d.lowestF = start, objective, objective, objective.Bounds(), start.F
	d.Previous, d.Direction = deriv.NewPoint(len(x0)), make([]float64, len(x0))
	objective.Lend(&d.Previous)
	if plan.Hessian != nil {
		plan.Hessian.Factor.Proceed = func() bool { return !d.Canceled() }
	}
	if !asked && !objective.HasGradient() {
		d.Tolerance = differencesTolerance
	}
	if plan.Steps == 0 || asked {
		d.trigger = d.Tolerance
	}
	d.appointJudge(!asked)
	d.observe(0)
	d.slowed = kernel.MaxAbs(d.Grad) == 0 && !plan.Unguarded
	return d, nil
}

func (p *Plan) check(monitor *Monitor, n int) error {
	if p.Steps < 0 {
		return check.BadInput("the number of steps must not be negative, got %d", p.Steps)
	}
	if err := cmp.Or(check.Bounds("x", p.Bounds, n), linesearch.Check(p.LineSearch)); err != nil {
		return err
	}
	for i := range max(len(p.Bounds.Lower), len(p.Bounds.Upper)) {
		if lower, upper := p.Bounds.At(i); check.Crossed(lower, upper) {
			return check.BadInput("no value of x[%d] lies between its bounds %g and %g", i, lower, upper)
		}
	}
	if p.Hessian != nil {
		p.Matrices += deriv.HessianCopies
	}
	if p.Matrices > 0 {
		return monitor.Fits(p.Matrices*n, n, "lbfgs and newton-cg need no such matrix")
	}
	return nil
}

// Continue reports whether the method should attempt another step.
func (d *Descent) Continue() bool {
	d.diverted = false
	for !d.ended() && d.verdictIsDue() && !d.spent() {
		d.consult()
	}
	if !d.ended() && d.spent() {
		d.endSpent()
	}
	d.stuck = true // until a step is accepted
	return !d.ended()
}

// Diverted reports whether Continue has just asked the judge, so that
// Direction and Previous no longer describe the method's last step.
func (d *Descent) Diverted() bool { return d.diverted }

// FollowedJudge reports whether it has also moved to the judge's point, from Previous.
func (d *Descent) FollowedJudge() bool { return d.diverted && d.judged > 0 && d.judged == d.Iterations }

// SteepestDescent points Direction down the gradient of the free variables, and
// returns a multiple of it to try first.
func (d *Descent) SteepestDescent() float64 {
	kernel.Scale(d.Direction, -1, d.Grad)
	d.dropPressed(d.Direction)
	if size := kernel.MaxAbs(d.Direction); size > extremeGradient || size < 1/extremeGradient {
		kernel.Scale(d.Direction, 1/size, d.Direction) // or the slope would overflow or vanish
	}
	return linesearch.FirstStep(d.X, d.Direction)
}

// acceptIf takes a step that a search found. A method's step that is only
// rounding, or a negligible first one, goes to the judge instead: a start at the
// solution takes no iterations, and Newton's method one on a quadratic.
func (d *Descent) acceptIf(taken float64, ok bool) float64 {
	if !ok {
		return 0
	}
	slowed := d.stepWithin(d.trigger)
	if slowed && d.stuck && (d.Iterations == 0 || d.stepWithin(0)) {
		return 0
	}
	d.accept(taken, slowed)
	return taken
}

// Negligible reports whether Direction is too short to count as a step.
func (d *Descent) Negligible() bool {
	for i, step := range d.Direction {
		if !d.negligible(i, step, d.trigger) {
			return false
		}
	}
	return true
}

// Accept moves to the point last tried, at the given multiple of Direction.
func (d *Descent) Accept(rate float64) { d.accept(rate, d.stepWithin(d.trigger)) }

func (d *Descent) accept(rate float64, slowed bool) {
	d.stuck, d.slowed = false, slowed
	d.Point, d.Previous = d.Previous, d.Point
	d.Iterations++
	d.idle++
	if d.F < d.lowestF-d.Objective.Rounding(d.F) {
		d.lowestF, d.idle = d.F, 0
	}
	d.Objective.NoteSizes(d.X)
	d.observe(rate)
}

// stepWithin reports whether X and Previous.X agree to a relative tolerance, or to rounding.
func (d *Descent) stepWithin(tolerance float64) bool {
	for i, x := range d.X {
		if step := x - d.Previous.X[i]; math.Abs(step) > tolerance*math.Abs(x) && !d.negligible(i, step, tolerance) {
			return false
		}
	}
	return true
}

func (d *Descent) negligible(i int, step, tolerance float64) bool {
	step = math.Abs(step)
	return !(step > 2*deriv.Epsilon*math.Abs(d.X[i])) || tolerance > 0 && step <= tolerance*d.Objective.Scale(d.X, i)
}

func (d *Descent) observe(rate float64) {
	if d.Watched() {
		it := d.Shown
		it.X, it.F, it.Gradient, it.GradNorm, it.Rate, it.Note = d.X, d.F, d.Grad, d.gradientNorm(), rate, d.Note
		if d.Iterations > d.judged {
			it.Direction = d.Direction
		}
		if d.Iterations > 0 {
			it.StepLength = floats.Distance(d.X, d.Previous.X, 2)
		}
		d.Observe(it)
		d.Shown = optmath.Iteration{}
	}
	d.Note = ""
}

// End ends the run with a status and the evidence for it.
func (d *Descent) End(status optmath.Status, format string, args ...any) {
	d.outcome, d.err = d.Finish(status, format, args...)
}

func (d *Descent) ended() bool { return d.outcome.Status != "" }

func (d *Descent) tookSteps() bool { return d.plan.Steps > 0 && d.Iterations >= d.plan.Steps }

func (d *Descent) spent() bool { return d.tookSteps() || d.Exhausted() }

func (d *Descent) endSpent() {
	if d.tookSteps() {
		d.End(optmath.Stopped, "%s; the gradient norm is %.3g", TookSteps(d.Iterations), d.gradientNorm())
		return
	}
	d.outcome, d.err = d.GiveUp("%s", GradientNorm(d.gradientNorm()))
}

// Result returns where the run ended.
func (d *Descent) Result() (*optmath.Result, error) {
	d.judge.Release()
	return &optmath.Result{Outcome: d.outcome, X: d.X, F: d.F, Gradient: d.Grad, Kind: d.kind, Evaluations: d.Objective.Evaluations}, d.err
}

// TookSteps is the message of a run that stopped as asked.
func TookSteps(steps int) string {
	if steps == 1 {
		return "took the requested step"
	}
	return fmt.Sprintf("took the %d requested steps", steps)
}

// UsablePair reports whether a step s and the change y in the gradient over it may
// update an inverse Hessian, which stays positive definite only if sᵀy > 0.
func UsablePair(sy, yy float64) bool { return sy/yy > 0 && check.Finite(sy/yy) && check.Finite(1/sy) }
