package nls

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/deriv"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/run"
)

// solver is one descent on a problem. It can be started again without allocating.
type solver struct {
	*Problem
	run.Monitor
	ctx         context.Context
	gaussNewton bool
	counts      *optmath.Evaluations
	passes      *passes // nil for a sparse problem
	at, trial   *point

	full, step []float64 // the undamped step, and the one to try
	decrement  float64   // the fall in the cost that the undamped step promises
	held       []bool
	affine     []bool // the problem's Linear, or those found to be so
	region
	second curvature

	largest  []float64 // the largest size that each parameter has had
	typical  []float64 // its size at the start, or 1 if that was 0
	mostRank int
	floor    float64 // a norm of the residuals that is as good as 0
	products int     // if not 0, the most products with a sparse problem's Hessian that a verdict may take
	scratch  []float64
	room     slab
}

// newBudget returns the count of a run's evaluations, and makes the monitor end the run before
// its costliest pass could take that past Settings.MaxEvaluations.
func (p *Problem) newBudget(monitor *run.Monitor) *optmath.Evaluations {
	counts, reserve := new(p.Spent), p.Parameters
	if p.Sparse != nil {
		reserve = 0
	} else if p.NoJacobian {
		reserve = (p.Parameters+1)*(2*p.Parameters+1) - 1
	}
	monitor.Heed(&optmath.Function{}, func() int { return counts.Func + reserve })
	return counts
}

func newSolver(ctx context.Context, p *Problem, monitor run.Monitor, counts *optmath.Evaluations, room slab) (*solver, error) {
	n := p.Parameters
	s := &solver{Problem: p, Monitor: monitor, ctx: ctx, counts: counts, room: room, held: make([]bool, n), affine: p.Linear}
	for _, v := range []*[]float64{&s.full, &s.step, &s.scale, &s.damping, &s.largest, &s.typical, &s.scratch} {
		*v = s.room.take(n)
	}
	s.at, s.trial = s.newPoint(), s.newPoint()
	if p.Sparse != nil {
		return s, s.useSparse()
	}
	const triangles = 8
	rows := blockRows
	if p.Whole {
		rows = 2 * p.Rows
	}
	if err := s.Fits(rows+triangles*n, n, "a Jacobian with a sparse pattern needs no such matrix"); err != nil {
		return nil, err
	}
	s.passes = newPasses(ctx, p, counts, &s.room)
	s.at.jacobian = &triangle{r: s.room.matrix(n+1, n+1), passes: s.passes}
	s.trial.jacobian = &triangle{r: s.room.matrix(n+1, n+1), passes: s.passes}
	return s, nil
}

func (s *solver) newPoint() *point {
	n := s.Parameters
	return &point{x: s.room.take(n), slope: s.room.take(n), norms: s.room.take(n)}
}

// start begins a descent at the point within the bounds that is nearest to x, and reports
// whether all is finite there.
func (s *solver) start(x []float64) bool {
	copy(s.at.x, x)
	s.Bounds.Project(s.at.x)
	for j, v := range s.at.x {
		s.largest[j], s.typical[j] = 0, cmp.Or(math.Abs(v), 1)
	}
	s.mostRank = 0
	return s.moveTo(s.at.x)
}

func (s *solver) moveTo(x []float64) bool {
	for j, v := range x {
		s.at.x[j], s.largest[j], s.at.norms[j] = v, max(s.largest[j], math.Abs(v)), 0
	}
	s.second.forget()
	s.second.noise = 0
	if s.NoJacobian && s.passes != nil { // a first Jacobian shows which steps suit
		s.sizeDifferences()
		s.at.linearize(s.at)
		s.sizeDifferences()
	}
	s.at.linearize(s.at)
	return s.at.cost <= math.MaxFloat64
}

// descend steps downhill until a further step is negligible, or none succeeds, and reports
// which. That is no verdict.
func (s *solver) descend() (settled bool) {
	s.projecting = slices.Contains(s.affine, true) && !s.gaussNewton
	for {
		if s.projecting {
			s.projectStart()
		}
		before := s.at.cost
		s.resetRegion()
		if settled = s.iterate(); settled || s.Exhausted() || s.gaussNewton || !s.projecting && before-s.at.cost <= s.costRounding() {
			return settled
		}
		s.projecting = false // a fresh region, around all of the parameters, may get further
	}
}

// iterate reports whether the steps became negligible.
func (s *solver) iterate() bool {
	for last, fell := math.Inf(1), math.Inf(1); ; {
		s.findFullStep()
		if s.curvatureIsDue(last, fell) {
			s.measureCurvature(s.nextStep())
			s.findFullStep()
			last = math.Inf(1)
		}
		if s.negligible() || math.Abs(s.decrement) <= s.costRounding() && s.decrement > last/2 {
			return true
		}
		if s.affine == nil && s.passes != nil && !s.gaussNewton && s.Iterations >= slowDescent && s.findLinear() {
			s.projecting = true
			s.resetRegion()
			continue
		}
		before := s.at.cost
		if s.Exhausted() || !s.advance() {
			return false
		}
		last, fell = s.decrement, before-s.at.cost
	}
}

// nextStep returns the undamped step if the region admits it, and otherwise nil.
func (s *solver) nextStep() []float64 {
	if s.scaledLength(s.full) <= s.radius {
		return s.full
	}
	return nil
}

func (s *solver) advance() bool {
	if s.gaussNewton {
		return s.halveStep()
	}
	return s.trustStep()
}

func (s *solver) findFullStep() {
	s.decrement = s.findStep(0)
	copy(s.full, s.step)
	if t, dense := s.at.jacobian.(*triangle); dense {
		rank := 0
		for j, idle := range t.idle {
			if !idle || s.held[j] {
				rank++
			}
		}
		s.mostRank = max(s.mostRank, rank)
	}
}

// negligible reports whether the undamped step is within the tolerance, or only rounding.
func (s *solver) negligible() bool {
	const finer = 0.5 // than the verdict asks for
	if noise := max(finer*s.residualRounding(), s.floor); math.Abs(s.decrement) <= noise*noise {
		return true
	}
	for j, step := range s.full {
		if math.Abs(step) > finer*s.Tolerance*math.Abs(s.at.x[j]) {
			return false
		}
	}
	return s.decrement <= s.Tolerance*s.at.cost
}

// residualRounding estimates the norm of the error in the residuals: as measured, and at
// least what rounding the data and the parameters does to them.
func (s *solver) residualRounding() float64 {
	return max(s.second.noise, epsilon/2*(s.DataNorm+s.terms()))
}

// terms returns the norm of the parameters, each measured by its effect on the residuals.
func (s *solver) terms() float64 {
	sum := 0.0
	for j, v := range s.at.x {
		sum += (v * s.at.norms[j]) * (v * s.at.norms[j])
	}
	return math.Sqrt(sum)
}

// costRounding returns the change in the cost that may be rounding alone.
func (s *solver) costRounding() float64 {
	noise := 2 * s.residualRounding()
	return noise*(2*math.Sqrt(s.at.cost)+noise) + deriv.ValueRounding*s.at.cost
}

// length returns a distance over which the residuals are likely to be smooth in a parameter.
// That is its size, unless its origin is far off or it happens to be near 0.
func (s *solver) length(j int) float64 {
	size, typical := math.Abs(s.at.x[j]), s.typical[j]
	norm := s.at.norms[j]
	if !(norm > 0 && s.at.cost <= math.MaxFloat64) {
		return max(size, typical)
	}
	whole := s.whole()
	const nearZero, finest = 1e-2, 1e-9
	return max(min(max(size, min(nearZero*whole/norm, typical)), whole/norm), finest*size, underflow)
}

// whole returns the norm of what the residuals are differences of.
func (s *solver) whole() float64 { return max(cmp.Or(s.DataNorm, s.terms()), math.Sqrt(s.at.cost)) }

func (s *solver) sizeDifferences() {
	for j := range s.passes.steps {
		s.passes.steps[j] = centralStep * s.length(j)
	}
}

// try evaluates x + step.
func (s *solver) try() {
	kernel.Add(s.trial.x, s.at.x, s.step)
	s.land(s.trial.x, s.at.x)
	s.trial.linearize(s.trial)
}

// land puts on its bound each parameter whose step from x was cut short there.
func (s *solver) land(next, x []float64) {
	if s.Bounds.Lower == nil && s.Bounds.Upper == nil {
		return
	}
	for j, step := range s.step {
		if lower, upper := s.Bounds.At(j); step <= lower-x[j] {
			next[j] = lower
		} else if step >= upper-x[j] {
			next[j] = upper
		}
	}
	s.Bounds.Project(next)
}

// accept moves to the trial point, which ends an iteration.
func (s *solver) accept(rate float64, note string) {
	s.at, s.trial = s.trial, s.at
	s.Iterations++
	for j, v := range s.at.x {
		s.largest[j] = max(s.largest[j], math.Abs(v))
	}
	if s.NoJacobian && s.passes != nil {
		s.sizeDifferences()
	}
	s.observe(rate, note)
}

func (s *solver) observe(rate float64, note string) {
	if !s.Watched() {
		return
	}
	it := optmath.Iteration{X: s.at.x, F: s.at.cost, Gradient: s.gradient(), Rate: rate, Note: note}
	it.GradNorm = kernel.Norm(it.Gradient)
	if s.Iterations > 0 {
		kernel.Sub(s.scratch, s.at.x, s.trial.x)
		it.StepLength = kernel.Norm(s.scratch)
	}
	s.Observe(it)
}

func (s *solver) gradient() []float64 {
	gradient := slices.Clone(s.at.slope)
	kernel.Scale(gradient, 2, gradient)
	return gradient
}
