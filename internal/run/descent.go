package run

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
)

const (
	defaultTolerance      = 1e-10
	differencesTolerance  = 1e-7 // the default where the gradient comes from differences
	defaultIterations     = 20000
	iterationsPerVariable = 20
	// patience is how many iterations may leave f unchanged before an audit.
	patience = 10
	// Beyond extremeGradient, or its reciprocal, products of gradients are at risk.
	extremeGradient = 1e100
)

// Plan is what a Descent must know of its method.
type Plan struct {
	Bounds optmath.Bounds
	// Steps, if positive, is a number of iterations after which the run stops as
	// asked. Unless a tolerance is set too, only a fixed point ends it sooner.
	Steps int
	// Hessian is the method's own, if it has one. The audit shares it.
	Hessian *Hessian
	// Matrices counts the method's other n × n matrices, for the memory limit.
	Matrices int
	// ShortenedNote is the Note of a step that Backtrack had to shorten.
	ShortenedNote string
	// Unguarded forbids the audit to help the method on.
	Unguarded bool
}

// Descent is the loop that the minimizers share, and their one stopping logic:
//
//	for d.Continue() {
//		// fill d.Direction from d.Grad
//		d.Wolfe(1, curvature)
//	}
//	return d.Result()
//
// A method never decides that it has converged. When its steps become
// negligible or fail, Continue audits the point (see audit.go), and either ends
// the run or moves on to a better point.
type Descent struct {
	Monitor
	Point
	Objective *Objective
	// Previous is the point before the last step, until the next search or
	// Hessian product, which use it as scratch.
	Previous Point
	// Direction is where the method wants to go.
	Direction []float64
	// Note tells the observer what a safeguard did in the coming step.
	Note string

	plan          Plan
	search        LineSearch
	auditor       auditor
	trigger       float64 // the relative step that calls for an audit
	startGradient float64 // its largest entry
	startF        float64
	lowestF       float64
	idle          int  // iterations since f last fell below lowestF
	stuck         bool // whether the method's last attempt failed to move
	slowed        bool // whether the last step was negligible
	diverted      bool
	outcome       optmath.Outcome
	err           error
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
	objective, start, err := NewBoundedObjective(f, x0, plan.Bounds)
	if err != nil {
		return nil, err
	}
	d := &Descent{
		Monitor: monitor, Point: start, Objective: objective, Previous: NewPoint(len(x0)), Direction: make([]float64, len(x0)),
		plan: plan, search: LineSearch{Objective: objective}, startF: start.F, lowestF: start.F,
	}
	objective.spare = &d.Previous
	if plan.Hessian != nil {
		plan.Hessian.factor.Proceed = func() bool { return !d.Canceled() }
	}
	asked := s != nil && s.Tolerance > 0
	if !asked && !objective.HasGradient() {
		d.Tolerance = differencesTolerance
	}
	if plan.Steps == 0 || asked {
		d.trigger = d.Tolerance
	}
	d.observe(0)
	d.startGradient = kernel.MaxAbs(d.Grad)
	d.slowed = d.startGradient == 0 && !plan.Unguarded
	return d, nil
}

func (p *Plan) check(monitor *Monitor, n int) error {
	if p.Steps < 0 {
		return check.BadInput("the number of steps must not be negative, got %d", p.Steps)
	}
	if err := check.Bounds("x", p.Bounds, n); err != nil {
		return err
	}
	for i := range max(len(p.Bounds.Lower), len(p.Bounds.Upper)) {
		if lower, upper := p.Bounds.At(i); check.Crossed(lower, upper) {
			return check.BadInput("no value of x[%d] lies between its bounds %g and %g", i, lower, upper)
		}
	}
	if p.Hessian != nil {
		p.Matrices += hessianCopies
	}
	if p.Matrices > 0 {
		return monitor.Fits(p.Matrices*n, n, "lbfgs and newton-cg need no such matrix")
	}
	return nil
}

// Continue reports whether the method should attempt another step.
func (d *Descent) Continue() bool {
	d.diverted = false
	for !d.ended() && !d.spent() && d.auditIsDue() {
		d.audit()
	}
	if !d.ended() && d.spent() {
		d.endSpent()
	}
	d.stuck = true // until a step is accepted
	return !d.ended()
}

func (d *Descent) auditIsDue() bool {
	return d.stuck || d.slowed || d.trigger > 0 && (d.idle >= patience || d.crawling())
}

// crawling reports whether a run has gone on for so long that a dense Newton step
// now and then costs little. It carries a method through scaling that it cannot learn.
func (d *Descent) crawling() bool {
	const longRun, interval = 300, 50
	n := len(d.X)
	if d.plan.Hessian != nil {
		n = 0 // the method's own steps cost as much
	}
	return d.Iterations >= longRun && n <= denseIfNeeded && d.Iterations >= n*n/2 && d.Iterations-d.auditor.iteration >= max(interval, 2*n)
}

// Diverted reports whether Continue has just audited the point, so that
// Direction and Previous no longer describe the method's last step.
func (d *Descent) Diverted() bool { return d.diverted }

// SteepestDescent points Direction down the gradient of the free variables, and
// returns a multiple of it to try first.
func (d *Descent) SteepestDescent() float64 {
	kernel.Scale(d.Direction, -1, d.Grad)
	d.dropPinned(d.Direction)
	if size := kernel.MaxAbs(d.Direction); size > extremeGradient || size < 1/extremeGradient {
		kernel.Scale(d.Direction, 1/size, d.Direction) // or the slope would overflow or vanish
	}
	return FirstStep(d.X, d.Direction)
}

// Backtrack steps along Direction by [LineSearch.Backtrack], and returns the
// multiple of it taken: 0 if it found no lower point.
func (d *Descent) Backtrack(step float64) float64 {
	taken, ok := d.search.Backtrack(&d.Previous, &d.Point, d.Direction, step)
	if ok && taken < step {
		d.Note = d.plan.ShortenedNote
	}
	return d.acceptIf(taken, ok)
}

// Wolfe is like Backtrack, by [LineSearch.Wolfe].
func (d *Descent) Wolfe(step, curvature float64) float64 {
	return d.acceptIf(d.search.Wolfe(&d.Previous, &d.Point, d.Direction, step, curvature))
}

// acceptIf takes a step that a search found. A method's step that is only
// rounding, or a negligible first one, goes to the audit instead: a start at the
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

// Try evaluates X + Direction, and returns the change in f: +Inf outside the domain.
func (d *Descent) Try() float64 {
	change, _ := d.tryStep(1)
	return change
}

func (d *Descent) tryStep(step float64) (change, slope float64) {
	d.search.begin(&d.Previous, &d.Point, d.Direction, step)
	return d.search.try(step)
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
	if d.F < d.lowestF-d.search.Rounding(d.F) {
		d.lowestF, d.idle = d.F, 0
	}
	d.Objective.noteSizes(d.X)
	d.Objective.noteMoves(d.X)
	d.observe(rate)
	d.checkRunaway()
}

// stepWithin reports whether X and Previous.X agree to a relative tolerance, or to rounding.
func (d *Descent) stepWithin(tolerance float64) bool {
	for i, x := range d.X {
		if !d.negligible(i, x-d.Previous.X[i], tolerance) {
			return false
		}
	}
	return true
}

func (d *Descent) negligible(i int, step, tolerance float64) bool {
	step = math.Abs(step)
	return !(step > 2*Epsilon*math.Abs(d.X[i])) || tolerance > 0 && step <= tolerance*d.Objective.Scale(d.X, i)
}

func (d *Descent) observe(rate float64) {
	if d.Watched() {
		it := optmath.Iteration{X: d.X, F: d.F, Gradient: d.Grad, GradNorm: d.gradientNorm(), Rate: rate, Note: d.Note}
		if d.Iterations > 0 {
			it.StepLength = floats.Distance(d.X, d.Previous.X, 2)
		}
		d.Observe(it)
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
	d.outcome, d.err = d.GiveUp("the gradient norm is %.3g", d.gradientNorm())
}

// Result returns where the run ended.
func (d *Descent) Result() (*optmath.Result, error) {
	return &optmath.Result{Outcome: d.outcome, X: d.X, F: d.F, Gradient: d.Grad, Evaluations: d.Objective.Evaluations}, d.err
}
